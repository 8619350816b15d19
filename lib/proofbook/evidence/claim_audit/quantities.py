"""A number as a report writes it: with a unit, and with the precision that its digits promise."""

import operator
import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from proofbook.base.spellings import parse_number

MAX_CHARACTERS = 200

_WRITTEN = re.compile(
    r"[~≈±]?\s*(?P<sign>[+−-]?)[$€£¥]?\s*(?P<digits>[.,]?\d(?:[\d.,'’_\s]*\d)?(?:e[+-]?\d+)?)"
    r"\s*(?P<unit>(?:[%$€£¥×°]|[^\W\d]).*)?",
    re.IGNORECASE,
)
_MULTIPLES: dict[str, Decimal | int] = {
    "%": Decimal("0.01"),
    "percent": Decimal("0.01"),
    "k": 10**3,
    "K": 10**3,
    "M": 10**6,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
}
_BYTES = {"kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}

# How far from "about 135" a value may be, as a share of 135.
ABOUT = Decimal("0.05")

COMPARISONS = {
    "<=": operator.le,
    "≤": operator.le,
    ">=": operator.ge,
    "≥": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_QUALIFIERS = {
    "~": ("about", "around", "roughly", "approximately", "approx.", "circa", "nearly", "almost", "~", "≈"),
    ">=": ("at least", "no fewer than", "no less than", ">=", "≥"),
    "<=": ("at most", "no more than", "up to", "<=", "≤"),
    ">": ("more than", "over", "above", ">"),
    "<": ("less than", "fewer than", "under", "below", "<"),
}
_RELATIONS = {word: relation for relation, words in _QUALIFIERS.items() for word in words}
QUALIFIER = "|".join(map(re.escape, _RELATIONS))
OPEN_END = r" or (?:(more|higher|above)|fewer|less|lower|below)\b(?! than)"
_FRACTION = re.compile(r"(\d[\d,. ]*?)(?: ?/ ?| of | out of )(\d[\d,.]*(?: \d{3})*)(?: ([^\d%]*))?")


@dataclass(frozen=True)
class Quantity:
    """`number` is as written, and one of its units is worth `scale`."""

    number: Decimal
    unit: str
    scale: Decimal

    @property
    def value(self) -> Decimal:
        return self.number * self.scale

    @property
    def is_percent(self) -> bool:
        return self.scale < 1

    @property
    def rounding(self) -> Decimal:
        """Half of the last digit written: how far a value may be and still be written so."""
        return Decimal(5).scaleb(int(self.number.as_tuple().exponent) - 1) * self.scale


@dataclass(frozen=True)
class Claimed:
    """What a report asserts: that the true value stands in `relation` to `quantity`, where "~" means about."""

    quantity: Quantity
    relation: str = "="
    out_of: Decimal | None = None  # the 13 of 12/13

    def holds_for(self, gap: Decimal, tolerance: Decimal | None) -> bool:
        """`gap` is the measured value less the claimed one."""
        if self.relation not in ("=", "~"):
            slack = (tolerance or 0) * (1 if self.relation.startswith(">") else -1)
            return bool(COMPARISONS[self.relation](gap + slack, 0))
        leeway = ABOUT * abs(self.quantity.value) if self.relation == "~" else 0
        return abs(gap) <= (max(self.quantity.rounding, leeway) if tolerance is None else tolerance)


def read_claimed(
    text: str, *, count: bool = False, size: bool = False, decimal: str | None = None
) -> Claimed:
    """As `read_quantity`, and also "about 135", "135+", "4 or more", "under 2 s" and "12/13"."""
    text, relation = " ".join(text.split()), "="
    if qualifier := re.match(QUALIFIER, text, re.IGNORECASE):
        text, relation = text[qualifier.end() :].strip(), _RELATIONS[qualifier[0].casefold()]
    if plus := re.search(r"(?<=[\w%])\+(?!\d)", text):
        text, relation = text[: plus.start()] + text[plus.end() :], ">="
    if end := re.search(OPEN_END, text, re.IGNORECASE):
        text, relation = text[: end.start()] + text[end.end() :], ">=" if end[1] else "<="
    if parts := read_fraction(text):
        return Claimed(Quantity(parts[0], "", Decimal(1)), relation, parts[1])
    return Claimed(read_quantity(text, count=count, size=size, decimal=decimal), relation)


def read_fraction(text: str) -> tuple[Decimal, Decimal] | None:
    """The two numbers of "12/13 tests" or "12 of 13"."""
    match = _FRACTION.fullmatch(text.strip()) if len(text) <= MAX_CHARACTERS else None
    if not match:
        return None
    part, whole = (read_quantity(each, count=True).number for each in match.group(1, 2))
    return (part, whole) if whole else None


def is_size_unit(word: str) -> bool:
    return word.casefold() in ("b", "byte", "bytes", *_BYTES)


def read_quantity(
    text: str, *, count: bool = False, size: bool = False, decimal: str | None = None
) -> Quantity:
    """Against a `count`, a lone mark before three digits groups thousands. A `size` is in bytes."""
    match = _WRITTEN.fullmatch(" ".join(text.split())) if len(text) <= MAX_CHARACTERS else None
    if not match or re.search(r"(?<![^\W\d])\d", match["unit"] or ""):
        raise ValueError("is not one number with an optional unit, such as 8,679 B or 92%")
    digits, unit = match["sign"] + match["digits"], match["unit"] or ""
    word = unit.partition(" ")[0]
    scale = _MULTIPLES.get(word) or _MULTIPLES.get(word[:1] if word[:1] == "%" else word.casefold(), 1)
    if size and word.casefold() in _BYTES:
        scale = _BYTES[word.casefold()]
    if scale == 1 and (count or word in ("B", "byte", "bytes")):
        with suppress(ValueError):
            return Quantity(parse_number(digits, count=True), unit, Decimal(1))
    return Quantity(parse_number(digits, decimal=decimal), unit, Decimal(scale))


def check_spelling(text: str) -> str:
    """`text`, if it is a quantity under some decimal mark. Which one is settled once it is measured."""
    read_quantity(text, decimal=".")
    return text

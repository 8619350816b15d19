"""A number as a report writes it: with a unit, and with the precision that its digits promise."""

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
}
_MULTIPLES |= {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_BYTES = {"kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}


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

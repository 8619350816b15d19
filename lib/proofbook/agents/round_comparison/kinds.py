"""What is compared: each measure's kind, which way is good, and how much worse would not matter."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from proofbook.base.errors import InputError, unknown
from proofbook.base.files import field_name
from proofbook.base.findings import Direction
from proofbook.base.phrases import shown
from proofbook.base.spellings import parse_number

# Time and tokens are `logarithmic`, since they change by a factor rather than by an amount.
Kind = Literal["rate", "count", "logarithmic"]
Tolerance = float | str | Mapping[str, float | str]

OUTCOMES = ("resolved", "correct", "passed", "success", "score")
BUILT_IN: dict[str, tuple[Direction, Kind]] = {
    "wall_seconds": ("lower", "logarithmic"),
    "invented_codes": ("lower", "count"),
    "guessed_paths": ("lower", "count"),
    "no_requirement": ("lower", "count"),
    "key_documents_opened": ("higher", "count"),
    "concepts_named": ("higher", "count"),
    "tokens": ("lower", "logarithmic"),
    "rounds_spent": ("lower", "count"),
}
RATE_TOLERANCE = 0.05
RELATIVE_TOLERANCE = 0.10

_TIME_OR_TOKENS = re.compile(r"(^|_)(time|latency|duration|seconds|minutes|ms|tokens)($|_)")


@dataclass(frozen=True)
class Measure:
    """An outcome says whether a task was done well, where other measures say how it was done."""

    name: str
    better: Direction
    kind: Kind
    is_outcome: bool = False
    given_tolerance: tuple[float, bool] | None = None  # with whether it is a share of the earlier value

    @property
    def sign(self) -> int:
        """Of a change for the better."""
        return 1 if self.better == "higher" else -1

    @property
    def words(self) -> str:
        return "time" if self.name == "wall_seconds" else self.name.replace("_", " ")

    @property
    def file_name(self) -> str:
        """For its figure, since a measure may be called `pass@1` or `eval/f1`."""
        return re.sub(r"\W", "_", self.name)

    @property
    def averaged(self) -> str:
        """The words for what is compared. The mean of logarithms is the geometric mean, called typical."""
        return f"typical {self.words}" if self.kind == "logarithmic" else self.words

    @property
    def unit(self) -> str:
        """Empty for a rate alone, so that a count of 0 or 1 is not shown as one."""
        return "" if self.kind == "rate" else "seconds" if self.name == "wall_seconds" else "a run"

    def tolerance(self, before: float) -> float:
        """In the measure's own units."""
        if self.kind == "rate":
            return self.given_tolerance[0] if self.given_tolerance else RATE_TOLERANCE
        size, is_share = self.given_tolerance or (RELATIVE_TOLERANCE, True)
        return size * abs(before) if is_share else size

    def scaled(self, values: pd.Series) -> pd.Series:
        """On the scale of its test. Nothing takes no time or no tokens, so such a 0 was not measured."""
        numbers = values.astype(float)
        return np.log(numbers.where(numbers > 0)) if self.kind == "logarithmic" else numbers

    def unscaled(self, values: pd.Series) -> pd.Series:
        return np.exp(values).round(9) if self.kind == "logarithmic" else values

    def shown(self, value: float) -> str:
        if self.kind == "rate":
            return f"{value * 100:.2g}%" if 0 < value < 0.001 else f"{value:.1%}"
        return shown(float(value)) + (" s" if self.name == "wall_seconds" else "")


def directions(measures: Mapping[str, str] | None) -> dict[str, Direction]:
    """The parameter `measures`, checked."""
    if not isinstance(measures, Mapping | None):
        raise InputError("measures: give each with its direction, as in {cost: lower, f1: higher}")
    known: dict[str, Direction] = {"higher": "higher", "lower": "lower"}
    found = {}
    for name, better in (measures or {}).items():
        if (word := field_name(str(better))) not in known:
            raise InputError(f"measures, {name}: {unknown('direction', str(better), known)}")
        found[field_name(name)] = known[word]
    return found


def measures_in(
    runs: pd.DataFrame, scores: list[str], named: Mapping[str, Direction], tolerance: Tolerance | None
) -> tuple[dict[str, Measure], Measure]:
    """Each measure that some run has, outcomes first, and the share of runs that die or are left unfinished.

    `scores` are the columns that are not built in.
    """
    present = [name for name in dict.fromkeys([*scores, *BUILT_IN]) if runs[name].notna().any()]
    if not isinstance(tolerance, Mapping):
        tolerance = {} if tolerance is None else dict.fromkeys(present, tolerance)
    given = {field_name(name): each for name, each in tolerance.items()}
    for parameter, names, known in [
        ("measures", named, present),
        ("tolerance", given, [*present, "failures"]),
    ]:
        for name in names:
            if name not in known:
                raise InputError(f"{parameter}: {unknown('measure', name, known)}")
    found = []
    for name in present:
        better = named.get(name, BUILT_IN[name][0] if name in BUILT_IN else "higher")
        kind = BUILT_IN[name][1] if name in BUILT_IN else _kind(name, better, runs[name].dropna())
        is_outcome = name not in BUILT_IN and (kind == "rate" or better == "higher")
        found.append(Measure(name, better, kind, is_outcome, _tolerance(name, kind, given.get(name))))
    failures = Measure(
        "failures", "lower", "rate", False, _tolerance("failures", "rate", given.get("failures"))
    )
    return {each.name: each for each in sorted(found, key=lambda each: not each.is_outcome)}, failures


def _kind(name: str, better: Direction, values: pd.Series) -> Kind:
    if better == "lower" and _TIME_OR_TOKENS.search(name) and not name.endswith("rate"):
        return "logarithmic"
    # A cost in dollars may lie between 0 and 1 too.
    may_be_share = better == "higher" or name.endswith("rate") or values.isin([0, 1]).all()
    return "rate" if may_be_share and values.between(0, 1).all() else "count"


def _tolerance(name: str, kind: Kind, given: float | str | None) -> tuple[float, bool] | None:
    if given is None:
        return None
    is_share = (text := str(given).strip()).endswith("%")
    try:
        size = float(parse_number(text.removesuffix("%").strip(), decimal=".")) / (100 if is_share else 1)
    except ValueError as error:
        raise InputError(f"tolerance, {name}: {text!r} {error}") from None
    if size < 0:
        raise InputError(f"tolerance, {name}: must be 0 or more, whichever way is good")
    if kind == "rate" and size >= 1:
        raise InputError(f"tolerance, {name}: this is a rate, so write 5 points as 0.05")
    return size, is_share

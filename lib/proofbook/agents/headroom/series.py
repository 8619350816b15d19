"""A series of headroom: its steps, its direction, and how long the room would last.

A frame of points has `label`, `headroom`, and either `checkpoint` or `day` to place each in time.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from proofbook.agents.loading import checkpoints
from proofbook.base.errors import InputError
from proofbook.base.files import read_table
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed, shown
from proofbook.base.spellings import date_order, parse_date, parse_number

MAX_POINTS = 500_000
MAX_TOKENS = 10**12

_ALIASES = {"checkpoint": "label", "measured_headroom": "headroom", "headroom_tokens": "headroom"}
_ORDER = ["label", "date", "headroom", "step", "step_per_checkpoint", "bytes", "tokens", "source"]
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")


def token_count(text: str) -> int:
    """`176.696` and `176,696` are the same count."""
    count = parse_number(re.sub(r"(?i)tok(ens?)?$", "", text), count=True)
    if abs(count) > MAX_TOKENS:
        raise ValueError(f"is over the limit of {MAX_TOKENS:,}")
    return int(count)


def signed(value: float) -> str:
    return f"{value:+,.0f}".replace("-", "−") if round(value) else "0"


def only_source(**sources: str | None) -> str | None:
    """The name of the one source that was given."""
    given = [name for name, value in sources.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"{listed(given)} are each a source of the series; give one of them")
    return given[0] if given else None


def read_points(path: Path) -> pd.DataFrame:
    """A table of `label` and `headroom`, in the order of its checkpoints or dates, or else as written."""
    table = read_table(path, ["label", "headroom"], _ALIASES, MAX_POINTS)
    if table.empty:
        raise InputError(f"{path}: has 0 rows; add a row for each point")
    labels, values = table["label"].tolist(), []
    for line, label, text in zip(table.index, labels, table["headroom"], strict=True):
        if not label:
            raise InputError(f"{path}, line {line}: the label is empty; name the point or remove the row")
        if _SUMMARY.fullmatch(label):
            raise InputError(
                f"{path}, line {line}: {label!r} sums up the points and is not one; remove the row"
            )
        try:
            values.append(token_count(text))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: the headroom {text!r} {error}") from None
    points = pd.DataFrame({"label": labels, "headroom": values}, index=table.index)
    if all(map(_DATE.match, labels)):
        points = points.assign(**_days(path, table["label"]))
    else:
        points["checkpoint"] = checkpoints.numbers(labels) or range(len(labels))
    place = position(points)
    if (twice := points["label"].duplicated() | points[place].duplicated()).any():
        line = twice.idxmax()
        raise InputError(f"{path}, line {line}: {points['label'][line]!r} is given twice; keep one")
    return points.sort_values(place).reset_index(drop=True)


def _days(path: Path, labels: pd.Series) -> dict[str, object]:
    order, dates = date_order(labels), []
    for line, text in labels.items():
        try:
            dates.append(parse_date(text, order))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: the label {text!r} {error}") from None
    days = np.array(dates, "datetime64[D]").astype(int)
    return {"date": dates, "day": days - days.min()}


def position(points: pd.DataFrame) -> str:
    return "day" if "day" in points else "checkpoint"


def with_steps(points: pd.DataFrame) -> pd.DataFrame:
    """Adds each `step`, that step spread over the checkpoints it spans, and whether it is a `reversal`."""
    step = points["headroom"].diff()
    # A series that ends where it began has no direction, so the rarer kind of step counts as the reversal.
    direction = np.sign(step.sum()) or np.sign(np.sign(step).sum()) or -1
    series = points.assign(step=step.astype("Int64"), reversal=step * direction < 0)
    if "checkpoint" in points:
        series["step_per_checkpoint"] = (step / points["checkpoint"].diff()).round().astype("Int64")
    return series


def for_reading(series: pd.DataFrame) -> pd.DataFrame:
    return series[[name for name in _ORDER if name in series]]


def monotonic(series: pd.DataFrame, expect: Literal["falling", "rising"] | None) -> Check:
    """A step of nothing breaks neither direction."""
    if expect is None:
        return Check("n/a", "No direction was expected; set expect to falling or rising.")
    if len(series) < 2:
        return Check("n/a", "One point has no direction.")
    against = series[(series["step"] > 0 if expect == "falling" else series["step"] < 0).fillna(False)]
    steps, other = counted(len(series) - 1, "step"), "rises" if expect == "falling" else "falls"
    if against.empty:
        return Check("pass", f"Headroom never {other} in {steps}.")
    where = listed(f"{row.label} ({signed(row.step)})" for row in against.itertuples())
    return Check("fail", f"Headroom {other} in {len(against):,} of {steps}: at {where}.")


@dataclass(frozen=True)
class Outlook:
    """`runway` is in `unit`s, and is `None` when headroom is not falling or is already past the target."""

    headroom: int
    target: int | None
    unit: str
    mean_fall: float | None

    @property
    def shortfall(self) -> int | None:
        return None if self.target is None else max(0, self.target - self.headroom)

    @property
    def runway(self) -> float | None:
        room = self.headroom - (self.target or 0)
        return room / self.mean_fall if self.mean_fall and self.mean_fall > 0 and room >= 0 else None

    @property
    def sentence(self) -> str:
        goal = "zero" if self.target is None else "the target"
        if self.runway is not None:
            return (
                f"At the mean fall of {shown(self.mean_fall)} tokens a {self.unit}, headroom would reach "
                f"{goal} in {self.runway:,.1f} {self.unit}s. That is an extrapolation, not a forecast."
            )
        if self.headroom < (self.target or 0):
            return f"There is no runway: headroom is already below {goal}."
        cause = "the series spans no time" if self.mean_fall is None else "headroom is not falling"
        return f"There is no runway to extrapolate: {cause}."


def outlook(series: pd.DataFrame, target_tokens: int | None) -> Outlook:
    unit, first, last = position(series), series.iloc[0], series.iloc[-1]
    span = last[unit] - first[unit]
    fall = float((first["headroom"] - last["headroom"]) / span) if span else None
    return Outlook(int(last["headroom"]), target_tokens, unit, fall)


def on_target(ahead: Outlook, estimate: tuple[int, int] | None = None) -> Check:
    if ahead.target is None:
        return Check("n/a", "No target_tokens was set.")
    gap = f"{abs(ahead.headroom - ahead.target):,} {'short of' if ahead.shortfall else 'above'}"
    doubt = estimate and estimate[0] < ahead.target <= estimate[1]
    return Check(
        "fail" if ahead.shortfall else "pass",
        f"The last point, {ahead.headroom:,} tokens, is {gap} the target of {ahead.target:,}."
        + (" That is within the error of the ratio; a tokenizer would settle it." if doubt else ""),
    )


def trend(series: pd.DataFrame) -> str:
    """The finding in a sentence, without its full stop."""
    first, last = series.iloc[0], series.iloc[-1]
    name = "date" if "date" in series else "label"
    if len(series) == 1:
        return f"Headroom is {last['headroom']:,} tokens at {last[name]}, the only point"
    change, reversals = last["headroom"] - first["headroom"], int(series["reversal"].sum())
    moved = (
        f"{'fell' if change < 0 else 'rose'} from {first['headroom']:,} to"
        if change
        else "ended as it began, at"
    )
    when = f"on {last[name]}" if first[name] == last[name] else f"between {first[name]} and {last[name]}"
    turns = counted(reversals, "reversal") if reversals else "no reversal"
    return f"Headroom {moved} {last['headroom']:,} tokens {when}, with {turns}"

"""A series of headroom: its steps, its direction, and how long the room would last.

A frame of points has `loader`, `label`, `headroom`, and either `checkpoint` or `day` to place each in time.
Days count from 1970.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from proofbook.agents.loading import checkpoints
from proofbook.base.errors import InputError
from proofbook.base.phrases import shown
from proofbook.base.spellings import date_order, parse_date, parse_number
from proofbook.base.tables import TableLike, read_table

Direction = Literal["falling", "rising"]

MAX_POINTS = 500_000
MAX_TOKENS = 10**12

_ALIASES = {"checkpoint": "label", "measured_headroom": "headroom", "headroom_tokens": "headroom"}
_ORDER = (
    *("loader", "label", "date", "headroom", "step", "step_per_checkpoint", "bytes", "tokens", "lost_bytes"),
    *("source", "reversal", "checkpoint", "day"),
)
# A line counts as level while it stays within this share of its last size.
_LEVEL_WITHIN = 0.05
_SIGNS = {"falling": -1, "rising": 1}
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


def read_points(path: TableLike) -> pd.DataFrame:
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


def _days(path: TableLike, labels: pd.Series) -> dict[str, object]:
    order, dates = date_order(labels), []
    for line, text in labels.items():
        try:
            dates.append(parse_date(text, order))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: the label {text!r} {error}") from None
    return {"date": dates, "day": np.array(dates, "datetime64[D]").astype(int)}


def dated(seconds: Sequence[float]) -> dict[str, object]:
    """The `date` and `day` of Unix times. A wrong clock or a rebase can date a point before the one ahead."""
    times = np.array(seconds, float)
    dates = times.astype(int).astype("datetime64[s]").astype("datetime64[D]").astype(str)
    return {"date": dates, "day": np.maximum.accumulate(times) / 86_400}


def position(points: pd.DataFrame) -> str:
    return "day" if "day" in points else "checkpoint"


def with_steps(points: pd.DataFrame, expect: Direction | None = None) -> pd.DataFrame:
    """Adds each `step` of a loader's line, its share for each checkpoint, and whether it is a `reversal`.

    A reversal goes against `expect`, or else against the line's own overall direction.
    """
    step = points["headroom"].astype(float).groupby(points["loader"]).diff()
    direction = _SIGNS[expect] if expect else step.groupby(points["loader"]).transform(_direction)
    series = points.assign(step=step.astype("Int64"), reversal=step * direction < 0)
    if "checkpoint" in points:
        series["step_per_checkpoint"] = (step / points["checkpoint"].diff()).round().astype("Int64")
    return series[[name for name in _ORDER if name in series]]


def _direction(steps: pd.Series) -> float:
    """A line that ends where it began has no direction, so the rarer kind of step counts as the reversal."""
    return float(np.sign(steps.sum()) or np.sign(np.sign(steps).sum()) or -1)


def tightest(series: pd.DataFrame) -> str | None:
    """The loader with the least headroom at its last point."""
    last = series.groupby("loader", sort=False)["headroom"].last()
    return str(last.idxmin()) if len(last) else None


def flat_since(line: pd.DataFrame) -> pd.Series | None:
    """The point after which what loads has stayed level only because a cap cut what was added, if there is one."""
    lost, loaded = line["lost_bytes"].to_numpy()[::-1], line["bytes"].to_numpy()[::-1]
    swing = np.maximum.accumulate(loaded) - np.minimum.accumulate(loaded)
    back = int(lost[swing <= _LEVEL_WITHIN * loaded[0]].argmin())
    return line.iloc[-1 - back] if lost[0] - lost[back] > swing[back] else None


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

"""The figures of `headroom`."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import DateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofbook.agents.headroom.series import signed, trend
from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.rows import ends, row_canvas
from proofbook.base.theme import BLUE, GREY, INK, ORANGE, RED

MOST_ROWS = 15
MOST_MARKERS = 60
_TICK_CHARACTERS = 72
_DOTS_ACROSS = 1_000


def level(
    series: pd.DataFrame,
    target: int | None = None,
    omitted: Collection[str] = (),
    estimate: tuple[int, int] | None = None,
) -> Figure:
    """Headroom at each point. `estimate` is the range of the last one."""
    figure, axes = theme.canvas(trend(series))
    x, y = _times(series), series["headroom"].to_numpy()
    few = len(series) <= MOST_MARKERS
    # Between two commits the size is known not to change; between two checkpoints it is unknown.
    axes.plot(
        x, y, marker="o" if few else "", ms=5, drawstyle="steps-post" if "bytes" in series else "default"
    )
    if (turned := series["reversal"].to_numpy()).any():
        mark = "^" if series["step"][turned].iloc[0] > 0 else "v"
        axes.plot(x[turned], y[turned], mark, color=ORANGE, ms=8 if few else 4, label="Reversal")
    if (left_out := series["label"].isin(omitted).to_numpy()).any():
        name = theme.label(next(iter(omitted)), 14) if len(omitted) == 1 else counted(len(omitted), "point")
        style = {"mfc": "none", "mec": RED, "mew": 2, "ms": 13 if few else 7}
        axes.plot(x[left_out], y[left_out], "o", label=f"Left out of the claim: {name}", **style)
    if target is not None:
        axes.axhline(target, color=INK, ls="--", lw=1.2, label=f"Target, {target:,}")
    if estimate:
        axes.plot([x[-1]] * 2, estimate, color=GREY, marker="_", ms=8, lw=1.2, label="If tokens are ±30%")
    _time_axis(axes, series, "Headroom (tokens)")
    theme.legend_below(figure, columns=2 if len(axes.get_legend_handles_labels()[0]) > 3 else 3)
    return figure


def steps(series: pd.DataFrame) -> Figure:
    """The change at each point. Over checkpoints a bar is as wide as its gap, so its area is the step."""
    spread = "step_per_checkpoint" in series
    x = _times(series)
    heights = series["step_per_checkpoint" if spread else "step"].to_numpy(float, na_value=0)
    steepest = series.iloc[max(1, int(np.abs(heights).argmax()))]
    largest = signed(heights[np.abs(heights).argmax()])
    figure, axes = theme.canvas(
        f"The steepest change is {largest} tokens{' a checkpoint' * spread}, at {steepest['label']}"
        if heights.any()
        else "No step changed the headroom",
        height=2.9,
    )
    colours = np.where(series["reversal"], ORANGE, BLUE)
    if spread and len(series) <= MOST_MARKERS:
        axes.bar(x[:-1], heights[1:], np.diff(x), align="edge", color=colours[1:], edgecolor="white")
    else:
        seen = _tallest(x, heights)
        axes.vlines(
            x[seen], 0, heights[seen], colors=colours[seen], lw=2 if len(series) <= MOST_MARKERS else 1
        )
    axes.axhline(0, color=GREY, lw=0.8)
    _time_axis(axes, series, "Tokens a checkpoint" if spread else "Step (tokens)")
    return figure


def _tallest(x: Any, heights: Any) -> Any:
    """The steps that can be seen: of those that share a dot of the picture, the highest and the lowest."""
    by_dot = pd.Series(heights).groupby(np.digitize(x, np.linspace(x[0], x[-1], _DOTS_ACROSS)))
    return np.union1d(by_dot.idxmin(), by_dot.idxmax())


def room_taken(files: pd.DataFrame, noun: str) -> Figure:
    """The `bytes` of each `path`, largest first."""
    top, total = files.nlargest(MOST_ROWS, "bytes"), files["bytes"].sum()
    share = top["bytes"].iloc[0] / max(1, total)
    title = f"The largest of {counted(len(files), noun)} takes {share:.0%} of {total:,} bytes"
    title = title if len(files) > 1 else f"One {noun} takes all {total:,} bytes"
    figure, axes = _file_rows(title, list(map(_tail, top["path"])), len(files))
    axes.bar_label(
        axes.barh(range(len(top)), top["bytes"]), [f"{each:,}" for each in top["bytes"]], padding=3
    )
    axes.set(xlabel="Bytes", xlim=(0, 1.18 * max(1, top["bytes"].max())))
    axes.xaxis.set(major_formatter=theme.grouped_digits(), major_locator=MaxNLocator(4, integer=True))
    return figure


def _times(series: pd.DataFrame) -> Any:
    if "day" not in series:
        return series["checkpoint"].to_numpy()
    return date2num(np.datetime64(series["date"].iloc[0])) + series["day"].to_numpy()


def _time_axis(axes: Axes, series: pd.DataFrame, measure: str) -> None:
    x = _times(series)
    if "day" in series:
        days = MaxNLocator(5, integer=True, min_n_ticks=1)
        axes.xaxis.set(major_locator=days, major_formatter=DateFormatter("%Y-%m-%d"))
        margin = max(0.03 * (x[-1] - x[0]), 0.5)
        axes.set(xlabel="Date (UTC)", xlim=(x[0] - margin, x[-1] + margin))
    else:
        # Ticks at points of the series, as many as have room for their labels.
        names = series["label"].to_numpy()
        room = (x[-1] - x[0]) * (min(14, max(map(len, names))) + 1.5) / _TICK_CHARACTERS
        rows = [len(x) - 1]
        while room and (row := int(np.searchsorted(x, x[rows[-1]] - room, "right")) - 1) >= 0:
            rows.append(row)
        axes.set_xticks(x[rows], [theme.label(name, 14) for name in names[rows]])
        axes.set_xlabel("Checkpoint")
    ticks = MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    axes.yaxis.set(major_formatter=theme.grouped_digits(), major_locator=ticks, label_text=measure)
    axes.grid(axis="y")


def _file_rows(title: str, names: list[str], total: int, extra: float = 0) -> tuple[Figure, Axes]:
    return row_canvas(title, names, 1.4 + extra + 0.27 * len(names), file=(len(names), total))


def _tail(path: str, width: int = 40) -> str:
    short = path.removeprefix(".claude/agent-memory/").replace("/.claude/agent-memory/", "/…/")
    return ends(short, width, head=0)

"""The figures of the three memory studies."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.theme import BLUE, GREY, INK, ORANGE, RED
from proofbook.memory.series import position, signed, trend

MOST_ROWS = 15
MOST_MARKERS = 60
_TICK_CHARACTERS = 72


def level(
    series: pd.DataFrame,
    target: int | None = None,
    omitted: Collection[str] = (),
    estimate: tuple[int, int] | None = None,
) -> Figure:
    """Headroom at each point. `estimate` is the range of the last one."""
    figure, axes = theme.canvas(trend(series))
    x, y = series[position(series)].to_numpy(), series["headroom"].to_numpy()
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
    _legend(figure, axes)
    return figure


def steps(series: pd.DataFrame) -> Figure:
    """The change at each point. Over checkpoints a bar is as wide as its gap, so its area is the step."""
    spread = "step_per_checkpoint" in series
    x = series[position(series)].to_numpy()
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
        axes.vlines(x, 0, heights, colors=colours, lw=2 if len(series) <= MOST_MARKERS else 1)
    axes.axhline(0, color=GREY, lw=0.8)
    _time_axis(axes, series, "Tokens a checkpoint" if spread else "Step (tokens)")
    return figure


def room_taken(files: pd.DataFrame) -> Figure:
    """The hot files at the last point, largest first."""
    top, total = files.head(MOST_ROWS), max(1, files["bytes"].sum())
    share = top["bytes"].iloc[0] / total
    title = f"The largest of {counted(len(files), 'hot file')} takes {share:.0%} of {total:,} bytes"
    figure, axes = _rows(title, top["path"].tolist(), len(files))
    axes.bar_label(
        axes.barh(range(len(top)), top["bytes"]), [f"{each:,}" for each in top["bytes"]], padding=3
    )
    axes.set(xlabel="Bytes loaded", xlim=(0, 1.18 * max(1, top["bytes"].max())))
    axes.xaxis.set(major_formatter=theme.grouped_digits(), major_locator=MaxNLocator(4, integer=True))
    return figure


def _time_axis(axes: Axes, series: pd.DataFrame, measure: str) -> None:
    """Ticks at points of the series, as many as have room for their labels."""
    x = series[position(series)].to_numpy()
    names = series["date" if "date" in series else "label"].to_numpy()
    width = min(14, max(map(len, names))) + 1.5
    room = (x[-1] - x[0]) * width / _TICK_CHARACTERS
    rows = [len(x) - 1]
    while room and (row := int(np.searchsorted(x, x[rows[-1]] - room, "right")) - 1) >= 0:
        rows.append(row)
    axes.set_xticks(x[rows], [theme.label(name, 14) for name in names[rows]], size=9)
    axes.set(xlabel="Date" if "date" in series else "Checkpoint", ylabel=measure)
    axes.yaxis.set(major_formatter=theme.grouped_digits(), major_locator=MaxNLocator(5, integer=True))
    axes.grid(axis="y")


def _rows(title: str, names: list[str], total: int, extra: float = 0) -> tuple[Figure, Axes]:
    """A canvas with a named row for each of the first `names` of `total`."""
    shown = f" (the first {len(names)} of {total:,} are drawn)" * (total > len(names))
    figure, axes = theme.canvas(title + shown, height=1.4 + extra + 0.27 * len(names))
    axes.set_yticks(range(len(names)), [theme.label(_tail(name), 40) for name in names], size=9)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    return figure, axes


def _tail(path: str, width: int = 38) -> str:
    """Paths differ at their ends."""
    short = path.removeprefix(".claude/agent-memory/")
    return short if len(short) <= width else "…" + short[1 - width :]


def _legend(figure: Figure, axes: Axes) -> None:
    if count := len(axes.get_legend_handles_labels()[0]):
        figure.legend(loc="outside lower center", ncols=count if count < 4 else 2)

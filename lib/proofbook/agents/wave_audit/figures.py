"""The figures of `wave-audit`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import DateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofbook.base import theme
from proofbook.base.findings import Check
from proofbook.base.rows import ends, name_rows
from proofbook.base.theme import BLUE, GREY, ORANGE

MOST_ROWS = 15
MOST_MARKERS = 60
_TICK_CHARACTERS = 72
_DOTS_ACROSS = 1_000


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


def wave_trail(subs: pd.DataFrame, changes: pd.DataFrame, checks: Mapping[str, Check], title: str) -> Figure:
    """The five checks, then each sub file's way into memory, then what changed outside the wave."""
    marks = {"pass": "o", "open": "D", "fail": "X", "n/a": "_"}
    steps = ["written", "known_role", "in_harvest", "in_memory"]
    subs = subs.iloc[np.argsort(subs[steps].all(axis=1).to_numpy(), kind="stable")]
    counts = changes.groupby(["status", "counts_as"], sort=False).size()
    panels: list[tuple[str, list[str], list[str], list[list[str]]]] = [
        ("", ["Checks"], list(checks), [[check.status for check in checks.values()]])
    ]
    if len(subs):
        cells = np.where(subs[steps].head(MOST_ROWS), "pass", "fail").tolist()
        more = f" (the first {MOST_ROWS} of {len(subs):,})" * (len(subs) > MOST_ROWS)
        columns = ["not empty", "known role", "in the harvest", "in memory"]
        panels.append((f"Each sub-agent's file{more}", subs["file"].head(MOST_ROWS).tolist(), columns, cells))
    heights = [len(names) + 0.6 for _, names, _, _ in panels] + [len(counts) + 0.6] * bool(len(counts))
    figure, column = theme.canvas(
        title,
        0.9 + 0.27 * sum(heights) + 0.55 * len(heights),
        len(heights),
        height_ratios=heights,
        squeeze=False,
    )
    for axes, (heading, names, columns, cells) in zip(column[:, 0], panels, strict=False):
        for status, mark in marks.items():
            rows, places = np.nonzero(np.array(cells) == status)
            axes.plot(
                places, rows, mark, color=theme.STATUS[status], ms=11, mew=2 * (mark == "_"), label=status
            )
        name_rows(axes, list(map(_tail, names)))
        axes.set_xticks(range(len(columns)), columns, size=9)
        axes.set_xlim(-0.5, len(columns) - 0.5)
        axes.set_xlabel(heading, labelpad=8)
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.grid(axis="y")
    if len(counts):
        axes = column[-1, 0]
        colours = [theme.STATUS[counts_as] for _, counts_as in counts.index]
        axes.bar_label(axes.barh(range(len(counts)), counts, 0.7, color=colours), fmt="{:,.0f}", padding=3)
        name_rows(axes, [status for status, _ in counts.index])
        axes.set(xlabel="Files changed outside the wave folder", xticks=[], xlim=(0, 1.15 * counts.max()))
    theme.legend_below(figure, column[0, 0].get_legend_handles_labels()[0])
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


def _tail(path: str, width: int = 40) -> str:
    short = path.removeprefix(".claude/agent-memory/").replace("/.claude/agent-memory/", "/…/")
    return ends(short, width, head=0)

"""The lead figure: headroom over time, with its steps beneath it on the same axis."""

import textwrap
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofbook.agents.headroom.axes import (
    EndLabel,
    checkpoint_axis,
    date_axis,
    label_ends,
    times,
    token_axis,
)
from proofbook.agents.headroom.series import signed
from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.theme import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY, spread

if TYPE_CHECKING:
    from proofbook.agents.headroom.result import Headroom

MOST_MARKERS = 40
MOST_TOTALS = 24

_DOTS_ACROSS = 1_000
_LEAST_DAYS = 0.01
_NOTE_CHARACTERS = 84
_UPRIGHT_GAP = 0.034  # of the axes' width
# Where lines coincide, as those of agents that read one file do, each shows through the gaps of the next.
_OTHER_STYLES = [
    (GREEN, (0, (6, 2))),
    (PURPLE, (0, (4, 1.5, 1, 1.5))),
    (SKY, (0, (2, 2))),
    (GREY, (0, (9, 5))),
    (INK, (0, (1, 4))),
    (RED, (0, (3, 7))),
]


def draw(result: "Headroom", title: str, note: str) -> Figure:
    line = result.line
    notes = [
        theme.label(each, _NOTE_CHARACTERS) for each in textwrap.wrap(note, _NOTE_CHARACTERS, max_lines=4)
    ]
    ratios = [2.9, 1.5] if len(line) > 1 else [2.9]
    height = sum(ratios) + 2.2 + 0.17 * len(notes)
    figure, panels = theme.canvas(
        title, height, len(ratios), sharex=True, squeeze=False, height_ratios=ratios
    )
    top, bottom = panels[0, 0], panels[-1, 0]
    if notes:
        top.set_title("\n".join(notes), size=9.5)
    _time_axis(bottom, result)
    _levels(top, result)
    if len(line) > 1:
        _steps(bottom, line, result.whose(result.tightest) if result.has_several else "")
        figure.align_ylabels()
    handles = top.get_legend_handles_labels()[0]
    agents_first = sorted(handles, key=lambda each: each.get_label() not in result.names.values())
    theme.legend_below(figure, agents_first, columns=3)
    return figure


def _time_axis(axes: Axes, result: "Headroom") -> None:
    """With a margin on the left, where the first value is printed."""
    x = times(result.series)
    span, margin = np.ptp(x) and max(np.ptp(x), _LEAST_DAYS), 0.23 if result.has_several else 0.18
    axes.set_xlim(*((x.min() - margin * span, x.min() + 1.03 * span) if span else (x[0] - 2, x[0] + 2)))
    if "day" in result.series:
        date_axis(axes)
    else:
        checkpoint_axis(axes, result.line, "Conversation" if len(result.turns) else "Checkpoint")


def _levels(axes: Axes, result: "Headroom") -> None:
    line, end = result.line, times(result.series).max()
    x, y = times(line), line["headroom"].to_numpy()
    labels = []
    styles = cycle(_OTHER_STYLES)
    for loader, rows in result.series.groupby("loader", sort=False):
        last, is_tightest = rows["headroom"].iloc[-1], loader == result.tightest
        colour, dashes = (BLUE, "-") if is_tightest else next(styles)
        if is_tightest:
            _tightest(axes, rows, end, has_gaps="checkpoint" in rows and not len(result.turns))
            axes.plot([], [], color=colour, label=result.names[loader] if result.has_several else "")
        else:
            _other(axes, rows, end, color=colour, ls=dashes, gid=loader, label=result.names[loader])
        name = f" {result.names[loader]}" if result.has_several else ""
        labels.append(EndLabel(last, f"{last:,}{name}", colour if is_tightest else INK, is_tightest))
        _cut(axes, rows, end)
    if len(line) > 1:
        first: dict[str, Any] = {"ha": "right", "va": "center", "color": BLUE, "size": 9.5, "weight": "bold"}
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.annotate(f"{y[0]:,}", (x[0], y[0]), (-7, 0), textcoords="offset points", bbox=box, **first)
    _claim(axes, line, result.claim)
    if (target := result.target_tokens) is not None:
        axes.axhline(target, color=INK, lw=1, gid="target")
        labels.append(EndLabel(target, f"{target:,} target"))
        if y[-1] < target:
            arrow = {"arrowstyle": "<->", "color": RED, "lw": 1.4, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", (1, y[-1]), (1, target), axes.get_yaxis_transform(), arrowprops=arrow)
            labels.append(EndLabel((y[-1] + target) / 2, f"{target - y[-1]:,} short", RED, True))
    axes.autoscale_view(scalex=False)
    low, high = axes.get_ylim()
    margin = max(0.03 * (high - low), 1)
    axes.set_ylim(low - margin, high + margin)
    token_axis(axes, "Headroom (tokens)")
    label_ends(axes, labels, gap=0.068)


def _path(rows: pd.DataFrame, values: Any, end: float) -> tuple[Any, Any, str]:
    """Between two commits the size is known not to change; between two other points it is unknown."""
    if "bytes" not in rows:
        return times(rows), np.asarray(values), "default"
    return np.append(times(rows), end), np.append(values, np.asarray(values)[-1]), "steps-post"


def _other(axes: Axes, rows: pd.DataFrame, end: float, **style: Any) -> None:
    x, y, drawstyle = _path(rows, rows["headroom"], end)
    marker = "s" if len(rows) <= MOST_MARKERS else ""
    axes.plot(
        x,
        y,
        drawstyle=drawstyle,
        lw=1.2,
        marker=marker,
        ms=2.5,
        markevery=slice(len(rows)),
        zorder=2.2,
        **style,
    )


def _tightest(axes: Axes, rows: pd.DataFrame, end: float, has_gaps: bool) -> None:
    x, y = times(rows), rows["headroom"].to_numpy()
    is_few = len(rows) <= MOST_MARKERS
    width = 2.0 if is_few else 1.4
    # A commit's step is the upright part of its line.
    starts = np.column_stack([x[1:] if "bytes" in rows else x[:-1], y[:-1]])
    segments = np.stack([starts, np.column_stack([x[1:], y[1:]])], axis=1)
    spans_gap = np.diff(x) > 1 if has_gaps and is_few else np.zeros(len(segments), bool)
    turned = rows["reversal"].to_numpy()[1:]

    path_x, path_y, drawstyle = _path(rows, y, end)
    line_style = "" if spans_gap.any() else "-"
    marks: dict[str, Any] = {"marker": "o" if is_few else "", "ms": 5, "markevery": slice(len(rows))}
    axes.plot(path_x, path_y, color=BLUE, lw=width, ls=line_style, drawstyle=drawstyle, gid="level", **marks)
    if spans_gap.any():
        axes.add_collection(
            LineCollection(list(segments[~spans_gap & ~turned]), color=BLUE, lw=width, gid="read")
        )
        dashed: dict[str, Any] = {"color": BLUE, "lw": width, "ls": (0, (3, 1.6)), "gid": "unread"}
        label = "Across checkpoints with no reading"
        axes.add_collection(LineCollection(list(segments[spans_gap & ~turned]), label=label, **dashed))
    if turned.any():
        dashes = [(0, (2, 1)) if each else "-" for each in spans_gap[turned]] if spans_gap.any() else "-"
        style: dict[str, Any] = {"color": ORANGE, "lw": 1.6 * width, "ls": dashes, "zorder": 2.5}
        axes.add_collection(LineCollection(list(segments[turned]), gid="reversals", **style))
        is_rise = rows["step"][rows["reversal"]].iloc[0] > 0
        style = {"color": ORANGE, "mec": INK, "mew": 0.6, "ms": 7, "zorder": 3}
        mark = ("^" if is_rise else "v") if turned.sum() <= MOST_MARKERS else ""
        axes.plot(x[1:][turned], y[1:][turned], marker=mark, ls="", **style)
        axes.plot(
            [], [], marker=mark, lw=1.6 * width, label=f"Reversal: a {'rise' if is_rise else 'fall'}", **style
        )


def _cut(axes: Axes, rows: pd.DataFrame, end: float) -> None:
    """Marks the stretches of a line in which a cap was cutting text."""
    if "lost_bytes" not in rows or not rows["lost_bytes"].any():
        return
    x, y, _ = _path(rows, rows["headroom"], end)
    held = np.stack([np.column_stack([x[:-1], y[:-1]]), np.column_stack([x[1:], y[:-1]])], axis=1)
    is_first = not any(each.get_gid() == "cut" for each in axes.collections)
    style: dict[str, Any] = {
        "color": "#f3c3a4",
        "lw": 9,
        "capstyle": "projecting",
        "zorder": 1.5,
        "gid": "cut",
    }
    stretches = list(held[rows["lost_bytes"].to_numpy() > 0])
    axes.add_collection(LineCollection(stretches, label="Text is being cut" if is_first else "", **style))


def _claim(axes: Axes, line: pd.DataFrame, claim: pd.DataFrame) -> None:
    """The claim as it was told, over the line, with a ring round each point that it left out."""
    known = claim[claim["status"] != "unknown"]
    if known.empty:
        return
    x = pd.Series(times(line), line["label"])[known["label"]].to_numpy()
    omitted = (known["status"] == "omitted").to_numpy()
    is_few = len(known) <= MOST_MARKERS
    # A wide, clear stroke, through which the true line and its dashes still show.
    style: dict[str, Any] = {"color": (PURPLE, 0.4), "lw": 5, "mec": INK, "mew": 0.8, "mfc": "none"}
    told = known["claimed"][~omitted].to_numpy(int)
    axes.plot(x[~omitted], told, marker="s", ms=9 if is_few else 4, label="As claimed", zorder=1.8, **style)
    if omitted.any():
        labels = known["label"][omitted]
        name = theme.label(labels.iloc[0], 14) if len(labels) == 1 else counted(len(labels), "point")
        style = {
            "mfc": "none",
            "mec": RED,
            "mew": 1.8 if is_few else 0.8,
            "ms": 13 if is_few else 5,
            "zorder": 3,
        }
        axes.plot(
            x[omitted], known["headroom"][omitted].to_numpy(int), "o", label=f"Left out: {name}", **style
        )


def _steps(axes: Axes, line: pd.DataFrame, whose: str) -> None:
    """Over checkpoints a bar is as wide as its gap, so that its area is its total."""
    x, totals = times(line), line["step"].to_numpy(float, na_value=0)[1:]
    colours = np.where(line["reversal"], ORANGE, BLUE)[1:]
    has_gaps = "checkpoint" in line and bool((np.diff(x) > 1).any())
    heights = totals / np.diff(x) if has_gaps else totals
    if "checkpoint" in line and len(line) <= MOST_MARKERS:
        places = (x[:-1] + x[1:]) / 2
        axes.bar(places, heights, np.diff(x), color=colours, edgecolor="white", lw=0.8)
    else:
        places, seen = x[1:], _tallest(x[1:], heights)
        width = 3 if len(line) <= MOST_MARKERS else 1.2
        axes.vlines(places[seen], 0, heights[seen], colors=colours[seen], lw=width)
    axes.axhline(0, color=GREY, lw=0.8)

    left, right = axes.get_xlim()
    across = (places - left) / (right - left)
    # Labels that would have to stand far from their bars could not be told apart.
    has_all = len(totals) <= MOST_TOTALS and np.abs(spread(across, _UPRIGHT_GAP) - across).max() < 0.08
    rows = np.arange(len(totals)) if has_all else np.union1d(totals.argmin(), totals.argmax())
    labels = line["label"].to_numpy()[1:]
    texts = [signed(totals[row]) + ("" if has_all else f" at {theme.label(labels[row], 14)}") for row in rows]
    reach = min(0, heights.min()), max(0, heights.max())
    _totals(axes, across[rows], heights[rows], texts, reach)
    token_axis(axes, "Tokens per\ncheckpoint" if has_gaps else "Step (tokens)")
    ticks = MaxNLocator(3, integer=True, steps=[1, 2, 4, 5, 10], min_n_ticks=2).tick_values(*reach)
    margin = 0.04 * (reach[1] - reach[0])
    axes.set_yticks([each for each in ticks if reach[0] - margin <= each <= reach[1] + margin] or [0])
    which = "each total" if has_all else "the extremes"
    area = "; a bar's area is that total" if has_gaps and len(line) <= MOST_MARKERS else ""
    axes.set_title(f"Steps{f' in {whose}' if whose else ''}, with {which} beneath{area}", size=9.5)


def _totals(axes: Axes, places: Any, heights: Any, texts: list[str], reach: tuple[float, float]) -> None:
    """In a row under the bars, where they cover nothing. They stand upright when they would crowd."""
    flat_gap = 0.017 * max(map(len, texts)) + 0.01
    is_upright = len(texts) > 2 and np.diff(places).min() < flat_gap
    share = 0.42 if is_upright else 0.2
    height = (reach[1] - reach[0] or 1) / (0.93 - share)
    axes.set_ylim(reach[0] - (share + 0.03) * height, reach[1] + 0.04 * height)
    leader = {
        "arrowstyle": "-",
        "color": GREY,
        "lw": 0.5,
        "relpos": (0.5, 1),
        "shrinkA": 0,
    }
    for at, end, moved, text in zip(
        places, heights, spread(places, _UPRIGHT_GAP if is_upright else flat_gap), texts, strict=True
    ):
        style: dict[str, Any] = {"ha": "center", "va": "top", "size": 9, "rotation": 90 if is_upright else 0}
        axes.annotate(
            text,
            (at, min(0, end)),
            (moved, share - 0.05),
            ("axes fraction", "data"),
            "axes fraction",
            leader,
            **style,
        )


def _tallest(x: Any, heights: Any) -> Any:
    """The steps that can be seen: of those that share a dot of the picture, the highest and the lowest."""
    by_dot = pd.Series(heights).groupby(np.digitize(x, np.linspace(x[0], x[-1], _DOTS_ACROSS)))
    return np.union1d(by_dot.idxmin(), by_dot.idxmax())

"""The figures of `round-comparison`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from proofbook.agents.round_comparison.comparison import BETTER, MANY_SETS, NOT_COMPARABLE, WORSE, gains_of
from proofbook.agents.round_comparison.kinds import Measure
from proofbook.base.phrases import counted, shown
from proofbook.base.rows import ends, name_rows, remarks, row_canvas
from proofbook.base.theme import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    canvas,
    grouped_digits,
    label,
    legend_below,
)

MAX_MEASURES = 6

_COLOURS = {WORSE: RED, BETTER: GREEN, NOT_COMPARABLE: GREY}
_BINS = 20


def _axis(measure: Measure, before: float) -> tuple[float, str]:
    """The factor from a measure's own units to those in which its change is drawn, and their name."""
    if measure.kind == "logarithmic":
        return 100 / before, "%"
    return (100, " points") if measure.kind == "rate" else (1, "")


def _signed(unit: str) -> FuncFormatter:
    return FuncFormatter(
        lambda value, _: (
            f"{'+' if value > 0 else '−'}{shown(abs(float(value)))}{unit}" if round(value, 9) else "0"
        )
    )


def overall(tests: pd.DataFrame, measures: Mapping[str, Measure], title: str) -> Figure:
    """Each measure's change and interval on its own scale, beside the losses that are past its tolerance."""
    drawn = tests.head(MAX_MEASURES)
    figure, panels = canvas(title, 1.6 + 0.8 * max(len(drawn), 1), rows=max(len(drawn), 1), squeeze=False)
    if drawn.empty:
        panels[0, 0].set_axis_off()
        return figure
    for axes, row in zip(panels[:, 0], drawn.itertuples(), strict=True):
        measure, colour = measures[row.measure], _COLOURS.get(row.change, INK)
        factor, unit = _axis(measure, row.before)
        value, low, high = np.array([row.difference, row.low, row.high]) * factor
        limit = -measure.sign * row.tolerance * factor
        # A wild interval runs off the panel, so that the change and the tolerance can still be seen.
        least = max(abs(value), abs(limit)) or 1
        reach = 1.25 * min(np.nanmax([least, abs(low), abs(high)]), 8 * least)
        axes.plot([low, high], [0, 0], color=colour, lw=2.4, solid_capstyle="butt")
        axes.plot([value], [0], "o", color=colour, ms=8)
        axes.axvline(0, color=GREY, lw=1)
        axes.axvspan(limit, -measure.sign * reach, color=PALE, lw=0, zorder=0)
        axes.set_xlim(-reach, reach)
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(4, symmetric=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(_signed(unit))
        name_rows(axes, [f"{ends(measure.words, 24)}\n({measure.better} is better)"])
        remark = f"{row.change}\n{row.gained:,} gained, {row.lost:,} lost"
        remarks(axes, [remark + ("\ntoo few for an interval" if np.isnan(low) else "")], [colour])
    if len(drawn) < len(tests):
        panels[0, 0].set_title(f"Drawn: {len(drawn)} of {len(tests):,} measures", color=GREY, size=9)
    keys = [
        Line2D([], [], marker="o", color=INK, label="after less before, with 95% interval"),
        Patch(color=PALE, label="a loss past the tolerance"),
    ]
    legend_below(figure, keys)
    return figure


def task_changes(changes: pd.DataFrame, measure: Measure, noun: str, title: str) -> Figure:
    """How many tasks changed by how much. Those that did not change are counted, but would dwarf the rest."""
    rows = changes[changes["measure"].eq(measure.name) & changes["difference"].notna()]
    gains = gains_of(rows["before"], rows["after"], measure)
    is_ratio = measure.kind == "logarithmic"
    sizes = np.log2(rows["after"] / rows["before"]) if is_ratio else rows["difference"] * _axis(measure, 1)[0]
    figure, axes = canvas(title, 3.6)
    reach = np.abs(sizes.to_numpy(float)).max(initial=0) or 1
    edges = np.linspace(-reach, reach, _BINS + 1)
    for name, kept, colour, hatch in (("lost", gains < 0, RED, "//"), ("gained", gains > 0, GREEN, "")):
        axes.hist(
            sizes[kept], edges, color=colour, hatch=hatch, edgecolor="white", label=f"{kept.sum():,} {name}"
        )
    axes.axvline(0, color=GREY, lw=1)
    axes.set_title(f"Not drawn: {counted(int((gains == 0).sum()), noun)} with no change", color=GREY, size=9)
    axes.xaxis.set_major_locator(MaxNLocator(6, symmetric=True, steps=[1, 2, 5, 10]))
    ratios = FuncFormatter(lambda power, _: f"×{shown(float(f'{2**power:.3g}'))}")
    axes.xaxis.set_major_formatter(ratios if is_ratio else _signed(_axis(measure, 1)[1]))
    axes.set_xlabel(f"Change in a {noun}'s {label(measure.words)}")
    axes.set_ylim(0, max(axes.get_ylim()[1], 1))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_formatter(grouped_digits())
    axes.set_ylabel(f"{noun.capitalize()}s")
    legend_below(figure)
    return figure


def runs_by_set(runs: pd.DataFrame, changes: pd.DataFrame, measure: Measure | None, title: str) -> Figure:
    """Every run's value of one measure, a row for each set, with the verdict beside it."""
    if measure is None or changes.empty:
        figure, axes = canvas(title, 1.2)
        axes.set_axis_off()
        return figure
    judged = changes[changes["measure"] == measure.name]
    drawn = judged.head(MANY_SETS - 1)
    names = [ends(name, 26) for name in drawn["set"]]
    figure, axes = row_canvas(title, names, 1.9 + 0.5 * max(len(names), 2), set=(len(names), len(judged)))
    points = runs.assign(row=runs["label"].map({name: row for row, name in enumerate(drawn["set"])}))
    points = points.dropna(subset=["row", measure.name])
    has_repeats = (points.groupby(["row", "side"]).size() > 1).any()
    points = points.drop_duplicates(["row", "side", "unfinished", measure.name])
    handles = []
    for side, colour, shift, marker in (("before", ORANGE, -0.15, "o"), ("after", BLUE, 0.15, "D")):
        own = points[points["side"] == side].sort_values("unfinished", ascending=False, kind="stable")
        faces = ["white" if unfinished else colour for unfinished in own["unfinished"]]
        axes.scatter(
            own[measure.name],
            own["row"] + shift,
            np.where(own["unfinished"], 110, 42),  # So that a finished run of the same value hides none.
            marker=marker,
            facecolors=faces,
            edgecolors=colour,
            lw=1.4,
            clip_on=False,
        )
        handles.append(Line2D([], [], ls="", marker=marker, color=colour, label=f"a run {side}"))
    if has_repeats:
        # Equal counts cover each other, so the points alone do not show where most runs lie.
        rows = np.arange(len(drawn))
        means = pd.concat([drawn["before"], drawn["after"]])
        handles += axes.plot(
            means,
            [*rows - 0.15, *rows + 0.15],
            "|",
            color=INK,
            ms=11,
            mew=1.4,
            label="typical" if measure.kind == "logarithmic" else "mean",
        )
    if points["unfinished"].any():
        handles.append(Line2D([], [], ls="", marker="o", color=GREY, mfc="white", label="left unfinished"))
    axes.hlines(
        np.arange(len(drawn) - 1) + 0.5, 0, 1, transform=axes.get_yaxis_transform(), color=PALE, lw=0.8
    )
    texts = [
        row.change
        + ("" if pd.isna(row.repeats_needed) else f"\nneeds {shown(int(row.repeats_needed))} runs a side")
        for row in drawn.itertuples()
    ]
    remarks(axes, texts, [_COLOURS.get(change, INK) for change in drawn["change"]])
    axes.set_xlim(left=min(axes.get_xlim()[0], -0.03 * axes.get_xlim()[1]))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=measure.kind == "count"))
    axes.xaxis.set_major_formatter(grouped_digits())
    axes.set_xlabel(
        "Wall time (seconds)"
        if measure.name == "wall_seconds"
        else f"{label(measure.words).capitalize()} in a run"
    )
    legend_below(figure, handles)
    return figure

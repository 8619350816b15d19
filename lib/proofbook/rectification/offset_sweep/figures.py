"""The figures of `offset-sweep`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.theme import canvas, label, legend_below

MAX_LINES = 6

_OFFSET_AXIS = "reported less recorded time (minutes)"
_MEANINGS = {
    "in_window": "in the window",
    "top_1": "ranked first",
    "top_3": "in the first three",
    "top_1_tied": "tied for first",
    "top_3_tied": "tied for three",
    "mae_minutes": "mean error",
    "coverage": "in the top span",
    "width_minutes": "top span",
}
_MARKERS = "osD^vP"
_CHANCE = Line2D([], [], color=theme.GREY, ls=":", label="chance")


def _line(axes: Axes, rows: pd.DataFrame, name: str, colour: str, **style: Any) -> Line2D:
    """A measure against offset with its interval: a band, or a bar when there is only one offset."""
    offsets, low, high = rows["offset_minutes"], rows[f"{name}_low"], rows[f"{name}_high"]
    if len(rows) > 1:
        axes.fill_between(offsets, low, high, color=colour, alpha=0.12, lw=0)
    else:
        axes.vlines(offsets, low, high, color=colour, alpha=0.4, lw=4)
    return axes.plot(offsets, rows[name], color=colour, **style)[0]


def _chance(axes: Axes, rows: pd.DataFrame, name: str, colour: str) -> None:
    axes.plot(
        rows["offset_minutes"],
        rows[f"{name}_chance"],
        ":" if len(rows) > 1 else "_",
        color=colour,
        lw=1.3,
        ms=14,
    )


def _scale(axes: Axes, name: str) -> None:
    axes.set_title(f"{name}: {_MEANINGS[name]}")
    axes.grid(axis="y")
    axes.set_ylim(bottom=-0.03 * axes.get_ylim()[1])
    if name.endswith("minutes"):
        axes.set_ylabel("minutes")
    else:
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if axes.get_ylim()[1] > 0.05 else 1))
        axes.set_ylabel("share of cases")


def _sensitivity(sweep: pd.DataFrame, names: Sequence[str], title: str) -> Figure:
    radii = sweep["radius_minutes"].unique()
    drawn = radii[np.unique(np.linspace(0, len(radii) - 1, MAX_LINES).round().astype(int))]
    figure, grid = canvas(title, 5.4, 2, 2, sharex=True)
    for axes, name in zip(grid.flat, names, strict=True):
        lines = []
        for number, radius in enumerate(drawn):
            rows, colour = sweep[sweep["radius_minutes"] == radius], theme.SERIES[number]
            # Markers shrink with the radius, so that lines which coincide can all be seen.
            size = 2.5 + (len(drawn) - 1 - number) * (1.5 if name == "in_window" else 0.3)
            lines.append(
                _line(
                    axes, rows, name, colour, marker=_MARKERS[number], ms=size, lw=1.4, label=f"±{radius} min"
                )
            )
            _chance(axes, rows, name, colour)
        _scale(axes, name)
    for axes in grid[-1]:
        axes.set_xlabel(_OFFSET_AXIS)
    some = f" ({len(drawn)} of {len(radii)} drawn)" * (len(drawn) < len(radii))
    caption = f"window radius{some}; bands are 95% intervals over {counted(sweep['n'].iloc[0], 'case')}"
    legend_below(figure, [*lines, _CHANCE], title=caption, title_fontsize=9)
    return figure


def sensitivity(sweep: pd.DataFrame, radius: int) -> Figure:
    title = f"Past {radius} minutes of error, a ±{radius} minute window cannot find the birth"
    if sweep["offset_minutes"].abs().max() <= radius:
        title = f"Every swept error leaves the recorded minute inside ±{radius} minutes"
    return _sensitivity(sweep, ("in_window", "top_1", "coverage", "mae_minutes"), title)


def looser_measures(sweep: pd.DataFrame, home: pd.Series) -> Figure:
    title = (
        f"Counting ties as hits takes top_1 from {home['top_1']:.0%} to {home['top_1_tied']:.0%}, "
        f"and its chance level from {home['top_1_chance']:.0%} to {home['top_1_tied_chance']:.0%}"
    )
    return _sensitivity(sweep, ("top_3", "top_1_tied", "top_3_tied", "width_minutes"), title)


def heat_map(sweep: pd.DataFrame) -> Figure:
    shares = sweep.assign(share=sweep["top_1"].where(sweep["in_window"] > 0))
    table = shares.pivot(index="radius_minutes", columns="offset_minutes", values="share")
    title = f"The recorded minute comes first in at most {sweep['top_1'].max():.1%} of cases in any cell"
    figure, axes = canvas(title, 1.7 + 0.36 * min(len(table), 10))
    top = max(sweep["top_1"].max(), 0.01)
    colours = colormaps["Blues"].with_extremes(bad=theme.PALE)
    mesh = axes.pcolormesh(
        np.ma.masked_invalid(table), cmap=colours, vmin=0, vmax=top, edgecolors="white", lw=0.5
    )
    for axis, values, form, most in (
        (axes.xaxis, table.columns, "{:+}", 16),
        (axes.yaxis, table.index, "±{}", 10),
    ):
        every = slice(None, None, -(-len(values) // most))
        axis.set_ticks(
            (np.arange(len(values)) + 0.5)[every],
            [form.format(each).replace("-", "−").replace("+0", "0") for each in values[every]],
            size=9,
        )
    if len(table) <= 10 and len(table.columns) <= 16:
        for (row, column), share in np.ndenumerate(table):
            text = "out" if np.isnan(share) else f"{share * 100:.{1 if top < 0.995 else 0}f}"
            axes.text(
                column + 0.5,
                row + 0.5,
                text,
                ha="center",
                va="center",
                size=8,
                color="white" if share > 0.6 * top else theme.INK,
            )
    axes.set(xlabel=f"{_OFFSET_AXIS}; grey: truth outside the window", ylabel="radius (minutes)")
    figure.colorbar(mesh, label="top_1", format=PercentFormatter(1), pad=0.015, aspect=12)
    return figure


def beside_controls(controls: pd.DataFrame, standing: pd.DataFrame) -> Figure:
    ours, radius = controls["scorer"].iloc[0], controls["radius_minutes"].iloc[0]
    title = f"No swept offset keeps the recorded minute within ±{radius} minutes"
    for best in standing.head(1).itertuples():
        title = (
            f"Within ±{radius} minutes, the scorer finds {best.scorer_top_1:.1%} of recorded minutes "
            f"and the best control, {best.control}, finds {best.control_top_1:.1%}"
        )
    figure, pair = canvas(title, 3.7, 1, 2)
    for axes, name in zip(pair, ("top_1", "mae_minutes"), strict=True):
        lines = [
            _line(
                axes,
                rows,
                name,
                colour,
                marker=marker,
                ms=3.5,
                lw=2.4 if scorer == ours else 1.2,
                label=label(scorer, 28),
            )
            for (scorer, rows), colour, marker in zip(
                controls.groupby("scorer", sort=False), theme.SERIES, _MARKERS, strict=False
            )
        ]
        _chance(axes, controls[controls["scorer"] == ours], name, theme.INK)
        _scale(axes, name)
        axes.set_xlabel(_OFFSET_AXIS)
    legend_below(figure, [*lines, _CHANCE])
    return figure


def case_scores(scores: pd.DataFrame, case_id: str) -> Figure:
    first = scores.loc[scores["rank"].idxmin()]
    figure, axes = canvas(
        f"Case {case_id}: the first candidate is {first['minute']:+.0f} minutes from the record", 3.2
    )
    axes.step(scores["minute"], scores["score"], where="mid", label="score")
    axes.plot(first["minute"], first["score"], "o", color=theme.ORANGE, label="first candidate")
    axes.axvline(0, color=theme.INK, ls="--", lw=1, label="recorded time")
    axes.set(xlabel="candidate less recorded time (minutes)", ylabel="score (the scorer's points)")
    legend_below(figure)
    return figure

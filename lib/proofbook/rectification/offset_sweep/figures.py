"""The figures of `offset-sweep`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter

from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.theme import canvas, label, legend_below
from proofbook.rectification.offset_sweep.choices import ZONES
from proofbook.rectification.offset_sweep.tables import error_standing

MAX_COLUMNS = 4

_OFFSET_AXIS = "error in the reported time (minutes)"
_AXIS_WORDS = {
    "top_1": "recorded minute\nranked first",
    "top_3": "recorded minute\nin the first three",
    "top_1_tied": "recorded minute\ntied for first",
    "coverage": "recorded minute\nin the top span",
    "mae_minutes": "mean error\n(minutes)",
    "width_minutes": "width of the top\nspan (minutes)",
}
_BAND: dict[str, Any] = {"color": theme.BLUE, "alpha": 0.2, "lw": 0}
_GUESSING: dict[str, Any] = {"color": theme.GREY, "ls": (0, (3.5, 1.5)), "lw": 1.3, "zorder": 2.5}
_OUTSIDE: dict[str, Any] = {
    "facecolor": "#f4f5f7",
    "edgecolor": "#c9ced5",
    "hatch": "////",
    "lw": 0,
    "zorder": 0,
}
_STANDINGS: dict[str, dict[str, Any]] = {
    "worse": {"marker": "^", "color": theme.RED},
    "better": {"marker": "v", "color": theme.GREEN},
}
_MOST_MARKERS = 25


def sensitivity(sweep: pd.DataFrame, choices: pd.DataFrame, production_radius: int, title: str) -> Figure:
    """Hits, error and the place of the first choice, each against guessing, with a column for each radius."""
    radii = _drawn_radii(sweep, production_radius)
    figure, grid = canvas(
        title, 7.0, 3, len(radii), sharey="row", squeeze=False, height_ratios=[0.9, 1.3, 0.75]
    )
    hits, errors, positions = grid
    for row, name in ((hits, "top_1"), (errors, "mae_minutes")):
        for axes, radius in zip(row, radii, strict=True):
            _panel(axes, sweep[sweep["radius_minutes"] == radius], name)
        _value_axis(row[0], name)
    for axes, radius in zip(hits, radii, strict=True):
        role = " (production)" if radius == production_radius and len(radii) > 1 else ""
        axes.set_title(f"±{radius} min{role}", size=10, loc="center")
        axes.tick_params(labelbottom=False)
    handles = _key(sweep[sweep["radius_minutes"].isin(radii)])
    standings = sweep.assign(standing=error_standing(sweep))
    for side, style in _STANDINGS.items():
        marked = standings[standings["standing"] == side]
        for axes, radius in zip(errors, radii, strict=True):
            rows = marked[marked["radius_minutes"] == radius]
            size = 5 if sweep["offset_minutes"].nunique() <= _MOST_MARKERS else 2.5
            axes.plot(
                rows["offset_minutes"], rows["mae_minutes"], ls="", ms=size, zorder=4, gid=side, **style
            )
        if marked["radius_minutes"].isin(radii).any():
            handles.append(Line2D([], [], ls="", ms=6, label=f"error {side} than guessing", **style))
    for axes, radius in zip(positions, radii, strict=True):
        _positions(axes, choices[choices["radius_minutes"] == radius])
    positions[0].set_ylabel("share of\nfirst choices")
    _as_percent(positions[0])
    _label_row(errors, _OFFSET_AXIS)
    _label_row(positions, "where in its window the first choice falls")
    figure.align_ylabels()
    swept = sweep["radius_minutes"].nunique()
    note = f"{len(radii)} of the {swept} radii are drawn" if len(radii) < swept else None
    legend_below(figure, handles, 4 if len(handles) == 4 else 3, title=note)
    return figure


def looser_measures(sweep: pd.DataFrame, reference: pd.Series) -> Figure:
    """At the radius of `reference`, which is the row of `sweep` that the title quotes."""
    title = (
        f"Counting ties as hits takes the hit rate from {reference['top_1']:.1%} to {reference['top_1_tied']:.1%}, "
        f"and guessing's from {reference['top_1_chance']:.1%} to {reference['top_1_tied_chance']:.1%} "
        f"(±{reference['radius_minutes']:.0f} minutes, offset {reference['offset_minutes']:.0f})"
    )
    rows = sweep[sweep["radius_minutes"] == reference["radius_minutes"]]
    figure, grid = canvas(title, 4.8, 2, 2, sharex=True)
    for axes, name in zip(grid.flat, ("top_1_tied", "top_3", "coverage", "width_minutes"), strict=True):
        _panel(axes, rows, name)
        _value_axis(axes, name)
    _label_row(grid[-1], _OFFSET_AXIS)
    figure.align_ylabels()
    legend_below(figure, _key(rows), 4)
    return figure


def _drawn_radii(sweep: pd.DataFrame, production_radius: int) -> list[int]:
    """The production radius, and others spread over the range."""
    others = sorted(set(sweep["radius_minutes"]) - {production_radius})
    chosen = np.linspace(0, len(others) - 1, min(len(others), MAX_COLUMNS - 1)).round().astype(int)
    return sorted([production_radius, *(others[each] for each in chosen)])


def _panel(axes: Axes, rows: pd.DataFrame, name: str) -> None:
    _offset_axis(axes, rows)
    _measure(axes, rows, name, theme.BLUE, marker="o")
    _guessing(axes, rows, name)


def _key(rows: pd.DataFrame, lines: Sequence[Line2D] = ()) -> list[Any]:
    """What a legend must explain in panels of these rows."""
    scorer = f"scorer, on {counted(rows['n'].iloc[0], 'case')}"
    handles: list[Any] = [*lines] or [Line2D([], [], color=theme.BLUE, marker="o", ms=3, label=scorer)]
    handles += [Patch(label="95% interval", **_BAND), Line2D([], [], label="guessing", **_GUESSING)]
    if not rows["in_window"].all():
        handles.append(Patch(label="truth outside the window", **_OUTSIDE))
    return handles


def _offset_axis(axes: Axes, rows: pd.DataFrame) -> None:
    """Shaded from the radius outwards, which is exactly where the window loses the truth."""
    offsets, radius = rows["offset_minutes"], rows["radius_minutes"].iloc[0]
    margin = max((offsets.max() - offsets.min()) * 0.06, 1)
    left, right = offsets.min() - margin, offsets.max() + margin
    if offsets.min() < -radius:
        axes.axvspan(left, min(-radius, right), **_OUTSIDE)
    if offsets.max() > radius:
        axes.axvspan(max(radius, left), right, **_OUTSIDE)
    axes.set_xlim(left, right)
    if len(offsets) <= 3:
        axes.set_xticks(offsets)
    else:
        axes.xaxis.set_major_locator(
            MaxNLocator(5 if right - left < 150 else 3, integer=True, steps=[1, 1.5, 2, 3, 5, 10])
        )
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _signed(value)))
    axes.tick_params(labelsize=9)
    axes.grid(axis="y")


def _measure(
    axes: Axes, rows: pd.DataFrame, name: str, colour: str, band: bool = True, **style: Any
) -> Line2D:
    """A rate is joined up only while the truth is in the window. Outside it, it is nought for certain."""
    possible = _possible(rows, name)
    offsets, low, high = (possible[each] for each in ("offset_minutes", f"{name}_low", f"{name}_high"))
    if band and len(possible) > 1:
        axes.fill_between(offsets, low, high, **_BAND)
    elif band:
        axes.vlines(offsets, low, high, color=_BAND["color"], alpha=_BAND["alpha"], lw=9)
    (line,) = axes.plot(offsets, possible[name], color=colour, lw=1.4, zorder=3, gid="scorer")
    line.set(ms=3 if len(rows) <= _MOST_MARKERS else 0)
    line.set(**style)
    lost = rows.drop(possible.index)
    axes.plot(
        lost["offset_minutes"], lost[name], color=colour, marker=style["marker"], ls="", ms=3, gid="lost"
    )
    return line


def _guessing(axes: Axes, rows: pd.DataFrame, name: str) -> None:
    rows = _possible(rows, name)
    marker = "_" if len(rows) == 1 else ""
    axes.plot(
        rows["offset_minutes"], rows[f"{name}_chance"], gid="guessing", marker=marker, ms=24, **_GUESSING
    )


def _possible(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    return rows if name.endswith("minutes") else rows[rows["in_window"] > 0]


def _value_axis(axes: Axes, name: str) -> None:
    axes.set_ylabel(_AXIS_WORDS[name])
    top = max(axes.get_ylim()[1] * 1.03, 0.01)
    axes.set_ylim(-0.04 * top, top)
    if name.endswith("minutes"):
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        _as_percent(axes)


def _as_percent(axes: Axes) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if axes.get_ylim()[1] > 0.05 else 1))


def _positions(axes: Axes, bins: pd.DataFrame) -> None:
    outer = np.isin(np.arange(len(bins)), ZONES["edges"])
    colours = np.where(outer, theme.BLUE, "#a6cde4")
    bars = [
        [(left, 0), (left, share), (right, share), (right, 0)]
        for left, right, share in bins[["position_from", "position_to", "share"]].to_numpy()
    ]
    # One artist, where `bar` would make twenty to lay out and draw.
    drawn = PolyCollection(bars, facecolors=colours, edgecolors="white", linewidths=0.4, snap=True)
    drawn.sticky_edges.y.append(0)
    axes.add_collection(drawn)
    axes.axhline(bins["chance"].iloc[0], gid="guessing", **_GUESSING)
    note = f"outer tenth: {bins['share'][outer].sum():.0%}"
    axes.text(0.5, 0.98, note, transform=axes.transAxes, ha="center", va="top", size=9, color=theme.BLUE)
    axes.margins(y=0.25)
    axes.set_xlim(-1.12, 1.12)
    axes.set_xticks([-1, 0, 1], ["start", "middle", "end"])
    axes.get_xticklabels()[0].set_horizontalalignment("left")
    axes.get_xticklabels()[-1].set_horizontalalignment("right")
    axes.tick_params(labelsize=9)


def _label_row(row: Sequence[Axes], text: str) -> None:
    """One label, centred under a row of panels."""
    row[(len(row) - 1) // 2].set_xlabel(text, x=0.5 if len(row) % 2 else 1)


def _signed(value: float) -> str:
    return f"{value:+.0f}".replace("-", "−") if round(value) else "0"


def heat_map(sweep: pd.DataFrame) -> Figure:
    """Hits by offset and radius, coloured by how far they are from what guessing gives."""
    cases = int(sweep["n"].iloc[0])
    cells = sweep.assign(
        hits=(sweep["top_1"] * cases).round(),
        excess=(100 * (sweep["top_1"] - sweep["top_1_chance"])).where(sweep["in_window"] > 0),
    )
    excess, hits = (
        cells.pivot(index="offset_minutes", columns="radius_minutes", values=each)
        for each in ("excess", "hits")
    )
    title = "No swept offset leaves the recorded minute inside its window"
    for best in cells.dropna(subset="excess").nlargest(1, "excess").itertuples():
        edge = (
            ", with the truth at the window's very edge,"
            if abs(best.offset_minutes) == best.radius_minutes
            else ""
        )
        title = (
            f"At best{edge} the recorded minute comes first in {best.hits:,.0f} of {counted(cases, 'case')}, "
            f"where guessing gives {best.top_1_chance * cases:,.1f}"
        )
    figure, axes = canvas(title, 2.2 + 0.2 * np.clip(len(excess), 6, 21))
    # The scale spans at least five standard errors of guessing, so that luck alone stays pale.
    rate = sweep["top_1_chance"].max()
    limit = max(np.abs(excess.fillna(0)).max(axis=None), 500 * (rate * (1 - rate) / cases) ** 0.5, 0.1)
    colours = LinearSegmentedColormap.from_list("excess", [theme.RED, "white", theme.BLUE])
    axes.add_patch(Rectangle((0, 0), 1, 1, transform=axes.transAxes, **_OUTSIDE))
    mesh = axes.pcolormesh(np.ma.masked_invalid(excess), cmap=colours, vmin=-limit, vmax=limit)
    guessing = cells.groupby("radius_minutes")["top_1_chance"].max() * cases
    has_room = len(excess) <= 21 and len(excess.columns) <= 6
    columns = [
        f"±{radius}" + (f"\nguessing: {each:,.1f}" if has_room else "") for radius, each in guessing.items()
    ]
    for axis, names, most in ((axes.xaxis, columns, 10), (axes.yaxis, list(map(_signed, excess.index)), 21)):
        every = slice(None, None, -(-len(names) // most))
        axis.set_ticks((np.arange(len(names)) + 0.5)[every], names[every], size=9)
    for (row, column), value in np.ndenumerate(excess if has_room else np.empty((0, 0))):
        if not np.isnan(value):
            colour = "white" if abs(value) > 0.7 * limit else theme.INK
            text = f"{hits.iat[row, column]:,.0f}"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=9, color=colour)
    axes.set(xlabel="window radius (minutes)", ylabel="error in the reported\ntime (minutes)")
    figure.colorbar(mesh, label="hit rate less guessing's\n(percentage points)", pad=0.015, aspect=18)
    if excess.isna().any(axis=None):
        legend_below(figure, [Patch(label="truth outside the window", **_OUTSIDE)])
    return figure


def beside_controls(controls: pd.DataFrame, against_controls: pd.DataFrame) -> Figure:
    """The scorer and the controls at the production radius."""
    ours, radius = controls["scorer"].iloc[0], controls["radius_minutes"].iloc[0]
    title = f"No swept offset keeps the recorded minute within ±{radius} minutes"
    for best in against_controls.head(1).itertuples():
        title = (
            f"Within ±{radius} minutes, the scorer finds {best.scorer_top_1:.1%} of recorded minutes "
            f"and the best control, {best.control}, finds {best.control_top_1:.1%}"
        )
    figure, pair = canvas(title, 4.0, 1, 2)
    own = controls[controls["scorer"] == ours]
    looks = list(zip(controls.groupby("scorer", sort=False), theme.SERIES, "osD^", strict=False))
    for axes, name in zip(pair, ("top_1", "mae_minutes"), strict=True):
        _offset_axis(axes, own)
        lines = [
            _measure(
                axes,
                rows,
                name,
                colour,
                band=scorer == ours,
                marker=marker,
                ms=4,
                markevery=len(rows) // _MOST_MARKERS + 1,
                lw=2.2 if scorer == ours else 1,
                label=label(scorer.rpartition("/")[2], 24),
            )
            for (scorer, rows), colour, marker in looks
        ]
        _guessing(axes, own, name)
        _value_axis(axes, name)
        axes.set_xlabel(_OFFSET_AXIS)
    legend_below(figure, _key(own, lines), 4)
    return figure


def case_scores(scores: pd.DataFrame, case_id: str) -> Figure:
    first = scores.loc[scores["rank"].idxmin()]
    distance = counted(abs(int(first["minute"])), "minute")
    where = f"{distance} {'before' if first['minute'] < 0 else 'after'} the" if first["minute"] else "the"
    figure, axes = canvas(f"Case {case_id}: the first choice is {where} recorded time", 3.2)
    axes.step(scores["minute"], scores["score"], where="mid", label="score")
    axes.plot(first["minute"], first["score"], "o", color=theme.ORANGE, label="first choice")
    axes.axvline(0, color=theme.INK, ls="--", lw=1, label="recorded time")
    axes.set(xlabel="minutes from the recorded time", ylabel="score (the scorer's points)")
    legend_below(figure)
    return figure

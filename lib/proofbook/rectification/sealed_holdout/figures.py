"""The figures of `sealed-holdout`."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.theme import canvas, legend_below
from proofbook.rectification.seal.gates import passes_by_construction
from proofbook.rectification.sealed_holdout.words import LABELS, UNITS

_PASSING: dict[str, Any] = {"color": theme.GREEN, "alpha": 0.25, "lw": 0}
_CHANCE: dict[str, Any] = {
    "color": theme.ORANGE,
    "marker": "D",
    "ms": 7,
    "mec": theme.INK,
    "mew": 0.6,
    "ls": "",
}


def outcome(gates: pd.DataFrame) -> str:
    """The finding that the headline, the figure's title and its caption share."""
    failed = int((gates["status"] == "fail").sum())
    return f"fails {failed} of the {len(gates)} gates" if failed else "fails no gate"


def gate_chart(gates: pd.DataFrame, is_blind: bool = False) -> Figure:
    """Each gate's value, interval and chance level, against the range that passes."""
    title = f"The scorer {outcome(gates)}, in a {'blind' if is_blind else 'diagnostic'} evaluation"
    figure, column = canvas(title, 5.6, len(gates))
    for axes, row in zip(column, gates.itertuples(), strict=True):
        _draw_gate(axes, row)
    keys = [
        Line2D([], [], color=theme.INK, marker="o", label="measured, with 95% interval"),
        Line2D([], [], **_CHANCE, label="chance"),
        Patch(**_PASSING, label="passes the gate"),
    ]
    legend_below(figure, keys)
    return figure


def _draw_gate(axes: Axes, row: Any) -> None:
    in_minutes = row.Index in UNITS
    end = 1.1 * np.nanmax([row.value, row.high, row.chance, row.threshold]) if in_minutes else 1

    def worded(value: float) -> str:
        return f"{value:.3g} min" if in_minutes else f"{round(value * 100, 1):g}%"

    axes.axvspan(*((row.threshold, end) if row.rule == "at least" else (0, row.threshold)), **_PASSING)
    axes.axvline(row.threshold, color=theme.GREEN, lw=1.5)
    if row.n:
        axes.plot([row.low, row.high], [0, 0], color=theme.INK, lw=2)
        axes.plot(row.value, 0, "o", color=theme.INK, ms=7, gid="value")
    if row.n and not passes_by_construction(row):
        axes.plot(row.chance, -0.6, **_CHANCE, gid="chance")
    verdict = {"pass": "passes", "fail": "fails"}.get(row.status, "not judged")
    if passes_by_construction(row):
        verdict += " by construction"
    measured = worded(row.value) if row.n else "none confirmed"
    axes.set_title(
        f"{LABELS[row.Index]}: {verdict}", size=10, weight="bold" if row.status == "fail" else "normal"
    )
    axes.set_title(f"{measured}; needs {row.rule} {worded(row.threshold)}", loc="right", size=10)
    axes.set(xlim=(-0.015 * end, 1.015 * end), ylim=(-1.2, 0.8), yticks=[])
    axes.tick_params(axis="x", labelsize=9)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_formatter("{x:g} min" if in_minutes else PercentFormatter(1))


def placed_and_centred(measures: pd.DataFrame) -> Figure:
    """Each rate on placed and on truth-centred windows, with its chance level."""
    rates = measures[~measures["measure"].isin(UNITS)]
    top = rates[rates["measure"] == "top_1"].set_index("windows")["value"]
    figure, axes = canvas(
        f"The recorded minute is first in {top['placed']:.0%} of placed windows, and in "
        f"{top['truth-centred']:.0%} of those centred on it",
        4,
    )
    for (windows, rows), shift, marker in zip(rates.groupby("windows"), (-0.12, 0.12), "os", strict=True):
        places = np.arange(len(rows)) + shift
        errors = [rows["value"] - rows["low"], rows["high"] - rows["value"]]
        axes.errorbar(places, rows["value"], errors, fmt=marker, label=f"{windows}, with 95% interval")
        (chance,) = axes.plot(places, rows["chance"], "_", color=theme.INK, ms=16, mew=1.5)
    chance.set_label("chance")
    axes.set_xticks(range(len(rows)), [textwrap.fill(LABELS[name], 16) for name in rows["measure"]], size=9.5)
    axes.set(ylabel="share of cases", ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    legend_below(figure)
    return figure


def shuffle_histogram(shuffles: pd.DataFrame, observed: float) -> Figure:
    """The recorded minute's mean percentile under each shuffle, against that with the cases' own events."""
    means = shuffles["mean_percentile"]
    as_good = int((means >= observed - 1e-12).sum())
    figure, axes = canvas(
        f"{as_good:,} of {counted(len(means), 'shuffle')} did as well as the cases' own events", 3.2
    )
    edges = np.linspace(np.min([*means, observed]) - 0.005, np.max([*means, observed]) + 0.005, 31)
    axes.stairs(
        np.histogram(means, edges)[0], edges, fill=True, color=theme.SKY, label="other people's events"
    )
    axes.axvline(observed, color=theme.INK, label="own events")
    axes.set(
        xlabel="mean percentile of the recorded minute (50% is the middle of the order)", ylabel="shuffles"
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    legend_below(figure)
    return figure

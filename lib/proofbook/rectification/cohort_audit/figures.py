"""The figures of `cohort-audit`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.rectification.cohort_audit.sample_sizes import SIZES

_COUNTED = {
    "events": "Events of a case that are dated well enough",
    "domains": "Domains that those events are in",
    "sources": "Sources independent of the birth's",
}
_ENOUGH: dict[str, Any] = {"facecolor": theme.BLUE}
_TOO_FEW: dict[str, Any] = {"facecolor": theme.ORANGE, "hatch": "///", "edgecolor": "white", "linewidth": 0}


def protocol_chart(cases: pd.DataFrame, needs: Mapping[str, int], title: str) -> Figure:
    """For each thing that a case needs, how many cases have how much of it."""
    figure, panels = theme.canvas(title, 1.1 + 1.5 * len(needs), len(needs), squeeze=False)
    for axes, (name, needed) in zip(panels[:, 0], needs.items(), strict=True):
        tally = cases[name].value_counts().sort_index()
        for part, style in ((tally[tally.index < needed], _TOO_FEW), (tally[tally.index >= needed], _ENOUGH)):
            axes.bar(part.index, part, **style)
        axes.axvline(needed - 0.5, color=theme.INK, ls="--", lw=1)
        axes.set(
            title=f"{(cases[name] >= needed).sum():,} of {len(cases):,} have the {needed} {name} asked for",
            xlabel=_COUNTED[name],
            ylabel="Cases",
            xlim=(-0.7, max(needed, tally.index.max()) + 0.7),
        )
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
        axes.yaxis.set(major_locator=MaxNLocator(3, integer=True), major_formatter=theme.grouped_digits())
    figure.align_ylabels()
    theme.legend_below(figure, [Patch(label="too few", **_TOO_FEW), Patch(label="enough", **_ENOUGH)])
    return figure


def rounding_title(rounding: pd.DataFrame) -> str:
    role, minutes = next(iter(rounding.groupby("of", sort=False)))
    return f"{minutes['share'].iloc[:-1].sum():.1%} of the {role}'s times end in 0 or 5; exact times would give 20%"


def rounding_chart(rounding: pd.DataFrame) -> Figure:
    """The share of recorded minutes of each kind, beside that of exact times."""
    groups = list(rounding.groupby("of", sort=False))
    kinds = groups[0][1]
    figure, axes = theme.canvas(rounding_title(rounding), 3.6)
    width, places = 0.8 / (len(groups) + 1), np.arange(len(kinds))
    for number, (role, rows) in enumerate(groups):
        errors = [rows["share"] - rows["low"], rows["high"] - rows["share"]]
        label = f"{role} of {rows['n'].iloc[0]:,}"
        axes.bar(places + number * width, rows["share"], width, yerr=errors, ecolor=theme.INK, label=label)
    axes.bar(
        places + len(groups) * width, kinds["chance"], width, fc="white", ec=theme.GREY, label="exact times"
    )
    axes.set_xticks(places + len(groups) * width / 2, kinds["minute"])
    axes.set(xlabel="Recorded minute", ylabel="Share of births (95% interval)", ylim=(0, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    theme.legend_below(figure)
    return figure


def precision_title(precision: pd.DataFrame, cases: int) -> str:
    row = precision.set_index("cases").loc[cases or SIZES[0]]
    span = f"{row['low']:.0%} to {row['high']:.0%}"
    return f"With {counted(row.name, 'case')}, a top-1 rate of {row['rate']:.0%} could be {span}"


def precision_chart(precision: pd.DataFrame, cases: int) -> Figure:
    """The interval of a rate that just meets its gate, by the number of cases, with `cases` marked."""
    row = precision.set_index("cases").loc[cases or SIZES[0]]
    figure, axes = theme.canvas(precision_title(precision, cases), 3.2)
    axes.fill_between(
        precision["cases"], precision["low"], precision["high"], color=theme.SKY, alpha=0.35, lw=0
    )
    axes.plot([row.name] * 2, row[["low", "high"]], color=theme.INK, marker="_", ms=10)
    axes.plot(precision["cases"], precision["rate"], marker="o", ms=4)
    axes.set(xscale="log", xlabel="Cases in the holdout", ylabel="Top-1 rate (95% interval)", ylim=(0, 1))
    ticks = [
        size for size in (1, 5, *SIZES, 10_000, 100_000) if axes.get_xlim()[0] <= size <= axes.get_xlim()[1]
    ]
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="y")
    return figure

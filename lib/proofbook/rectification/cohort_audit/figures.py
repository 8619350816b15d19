"""The figures of `cohort-audit`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.theme import canvas


def protocol_chart(cases: pd.DataFrame, needs: dict[str, int], protocol: str) -> Figure:
    title = (
        f"{cases['meets'].sum():,} of {counted(len(cases), 'case')} have all that {protocol} asks of a case"
    )
    figure, row = canvas(title, 3.1, 1, len(needs), sharey=True)
    for axes, (name, needed) in zip(row, needs.items(), strict=True):
        tally = cases[name].value_counts()
        axes.bar(tally.index, tally, color=np.where(tally.index >= needed, theme.BLUE, theme.ORANGE))
        axes.axvline(needed - 0.5, color=theme.INK, ls="--", lw=1)
        axes.set(
            title=f"{(cases[name] >= needed).sum():,} reach {needed} {name}",
            xlabel=f"usable {name} of a case",
        )
        axes.set_xlim(-0.7, max(needed, tally.index.max()) + 0.7)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    row[0].set_ylabel("cases")
    row[0].yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def rounding_chart(rounding: pd.DataFrame) -> Figure:
    groups = list(rounding.groupby("of", sort=False))
    role, last = groups[-1]
    title = (
        f"{1 - last['share'].iloc[-1]:.1%} of the {role}'s times end in 0 or 5; exact times would give 20%"
    )
    figure, axes = canvas(title, 3.4)
    width, places = 0.8 / (len(groups) + 1), np.arange(len(last))
    for number, (role, rows) in enumerate(groups):
        errors = [rows["share"] - rows["low"], rows["high"] - rows["share"]]
        axes.bar(
            places + number * width,
            rows["share"],
            width,
            yerr=errors,
            ecolor=theme.INK,
            label=f"{role} of {rows['n'].iloc[0]:,}",
        )
    axes.bar(
        places + len(groups) * width,
        last["chance"],
        width,
        color=theme.PALE,
        ec=theme.GREY,
        label="exact times",
    )
    axes.set_xticks(places + len(groups) * width / 2, last["minute"])
    axes.set(xlabel="recorded minute", ylabel="share of births, with 95% interval")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(loc="upper center", ncols=3)
    axes.set_ylim(0, 1.1)
    return figure


def precision_chart(precision: pd.DataFrame, cases: int) -> Figure:
    row = precision.set_index("cases").loc[cases or 20]
    span = f"anything from {row['low']:.2f} to {row['high']:.2f}"
    title = f"With {counted(row.name, 'case')}, a top_1 of {row['rate']:.2f} could be {span}"
    figure, axes = canvas(title, 3.0)
    axes.fill_between(
        precision["cases"], precision["low"], precision["high"], color=theme.SKY, alpha=0.35, lw=0
    )
    axes.plot([row.name] * 2, row[["low", "high"]], color=theme.INK, marker="_", ms=10)
    axes.plot(precision["cases"], precision["rate"], marker="o", ms=4)
    axes.set(xscale="log", xlabel="cases in the holdout", ylabel="top_1, with 95% interval", ylim=(0, 1))
    axes.set_xticks([20, 50, 100, 200, 500, 1000], ["20", "50", "100", "200", "500", "1,000"])
    axes.minorticks_off()
    axes.grid(axis="y")
    return figure

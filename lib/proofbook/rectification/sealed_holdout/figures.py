"""The figures of `sealed-holdout`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.theme import canvas, legend_below


def gate_chart(gates: pd.DataFrame) -> Figure:
    failed = int((gates["status"] == "fail").sum())
    title = f"The scorer fails {failed} of the {len(gates)} gates" if failed else "The scorer fails no gate"
    figure, column = canvas(title, 4.4, len(gates))
    for axes, row in zip(column, gates.itertuples(), strict=True):
        minutes = row.Index == "mae_minutes"
        end = 1.1 * np.nanmax([row.value, row.high, row.chance, row.threshold]) if minutes else 1
        axes.axvspan(
            *((row.threshold, end) if row.rule == "at least" else (0, row.threshold)),
            color=theme.GREEN,
            alpha=0.2,
            lw=0,
        )
        if row.n:
            axes.plot([row.low, row.high], [0, 0], color=theme.INK, lw=2)
            axes.plot(row.chance, 0, "|", color=theme.ORANGE, ms=22, mew=2.5)
            axes.plot(row.value, 0, "o", color=theme.INK, ms=7)
        else:
            axes.text(0.5, 0, "nothing was confirmed", ha="center", va="center", color=theme.GREY)
        axes.set(xlim=(-0.015 * end, 1.015 * end), ylim=(-1, 1))
        axes.set_yticks([0], [f"{row.Index}\n{row.status}"])
        axes.tick_params(axis="y", length=0)
        axes.tick_params(axis="x", labelsize=8.5)
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_formatter("{x:g} min" if minutes else PercentFormatter(1))
    keys = [
        Line2D([], [], color=theme.INK, marker="o", label="measured, with 95% interval"),
        Line2D([], [], color=theme.ORANGE, marker="|", ms=12, mew=2.5, ls="", label="chance"),
        Patch(color=theme.GREEN, alpha=0.2, lw=0, label="passes the gate"),
    ]
    legend_below(figure, keys)
    return figure


def placed_and_centred(both: pd.DataFrame) -> Figure:
    rates = both[~both["measure"].str.endswith("minutes")]
    top = rates[rates["measure"] == "top_1"].set_index("windows")["value"]
    title = (
        f"top_1 is {top['placed']:.0%} on placed windows, and {top['truth-centred']:.0%} centred on the truth"
    )
    figure, axes = canvas(title, 3.4)
    for (windows, rows), shift, marker in zip(rates.groupby("windows"), (-0.12, 0.12), "os", strict=True):
        places, errors = (
            np.arange(len(rows)) + shift,
            [rows["value"] - rows["low"], rows["high"] - rows["value"]],
        )
        axes.errorbar(places, rows["value"], errors, fmt=marker, label=f"{windows}, with 95% interval")
        (chance,) = axes.plot(places, rows["chance"], "_", color=theme.INK, ms=16, mew=1.5)
    chance.set_label("chance")
    axes.set_xticks(range(len(rows)), rows["measure"])
    axes.set(ylabel="share of cases", ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    legend_below(figure)
    return figure


def shuffle_histogram(shuffles: pd.DataFrame, observed: float) -> Figure:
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
        xlabel="mean percentile of the recorded minute (0.5 is the middle of the order)", ylabel="shuffles"
    )
    legend_below(figure)
    return figure

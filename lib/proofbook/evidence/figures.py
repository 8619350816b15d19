"""The figures of `repro-layers`, `claim-audit` and `mutation-table`."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from proofbook.base.phrases import counted, shown
from proofbook.base.rows import ends, remarks, row_canvas
from proofbook.base.theme import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, label, legend_below

MAX_ROWS = 30
MAX_TESTS = MAX_ROWS  # So that each mutation that is drawn can have a witness drawn.

_LAYER_NAMES = ("L0\nnone", "L1\ndata", "L2\n+ split", "L3\n+ metric")
_ARROWS = {"up": "↑", "down": "↓", "unknown": "?", "none": "✗"}
# Worst first, which is the order in which rows are kept when there are too many to draw.
_VERDICTS = {
    "broke": (RED, "X"),
    "circular": (PURPLE, "o"),
    "unmeasured": (GREY, "s"),
    "clock": (ORANGE, "D"),
    "held": (GREEN, "o"),
}
_OUTCOMES = {"survived": RED, "invalid": GREY, "timeout": GREY, "killed": INK}


def _worst_rows(frame: pd.DataFrame, rank: pd.Series) -> pd.DataFrame:
    """At most `MAX_ROWS`, in their own order."""
    return frame.loc[rank.sort_values(kind="stable").index[:MAX_ROWS]].sort_index().reset_index(drop=True)


def layer_ladder(numbers: pd.DataFrame) -> Figure:
    unpaid = numbers["cap"].fillna("") != numbers["layer"]
    full = (numbers["layer"] == "L3").sum()
    title = f"{full:,} of {counted(len(numbers), 'number')} can be compared with the original in full"
    if unpaid.any():
        title += f"; the layer claimed is not paid for in {unpaid.sum():,}"
    level = numbers["layer"].str[1].astype(int)
    rows = _worst_rows(numbers.assign(level=level, unpaid=unpaid), level - 4 * unpaid)
    several = numbers["manifest"].nunique() > 1
    names = []
    for row in rows.itertuples():
        where = ends(row.manifest.removesuffix("/manifest.json").removesuffix(".json"), 27)
        names.append(f"{ends(row.id, 19)} = {label(row.value, 11)}" + f"\n{where}" * several)
    title = title if len(numbers) else "No number could be read"
    figure, axes = row_canvas(title, names, 2.1 + 0.42 * max(len(rows), 2), number=(len(rows), len(numbers)))
    remarks(
        axes, [textwrap.fill(each, 24) for each in rows["lifted_by"]], heading="What would lift it one layer"
    )
    for row in rows.itertuples():
        arrows = [_ARROWS[word] for word in row.gaps.split(", ") if word]
        marks = " ".join(arrows) if len(arrows) <= 3 else f"{len(arrows)} gaps"
        axes.annotate(
            marks,
            (row.level, row.Index),
            (9, 3),
            textcoords="offset points",
            weight="bold",
            annotation_clip=False,
        )
    axes.hlines(rows.index, 0, rows["level"], color=BLUE, linewidth=3)
    axes.scatter(rows["level"], rows.index, 70, BLUE, zorder=3, label="paid for")
    over = rows[rows["unpaid"] & rows["cap"].notna()]
    if len(over):
        claimed = over["cap"].str[1].astype(int)
        axes.hlines(over.index, over["level"], claimed, color=RED, linestyle=":")
        axes.scatter(claimed, over.index, 70, "white", edgecolors=RED, zorder=3, label="claimed only")
    axes.set_xticks(range(4), _LAYER_NAMES)
    axes.set(xlim=(-0.25, 3.7), xlabel="Aligned with the original")
    axes.grid(axis="x")
    key = Line2D([], [], linestyle="", label="gaps push it: ↑ up  ↓ down  ? unknown  ✗ not said")
    legend_below(figure, [*axes.get_legend_handles_labels()[0], key], handletextpad=0.2, columnspacing=1)
    return figure


def claim_verdicts(entries: pd.DataFrame) -> Figure:
    """Each entry in the column of its verdict, with what was claimed and what was found."""
    order = {verdict: at for at, verdict in enumerate(_VERDICTS)}
    nouns = {False: ("claim", "claims"), True: ("attempt or rerun", "attempts and reruns")}
    rows = _worst_rows(entries, entries["verdict"].map(order))
    groups = entries["verdict"].groupby(entries["kind"] != "claim")
    title = "; ".join(
        f"{(verdicts == 'held').sum():,} of {counted(len(verdicts), *nouns[is_other])} held"
        for is_other, verdicts in groups
    )
    names, height = [ends(name, 23) for name in rows["id"]], 1.7 + 0.3 * max(len(rows), 5)
    figure, axes = row_canvas(f"Measured again, {title}", names, height, row=(len(rows), len(entries)))
    columns = ["held", "broke", "circular", "clock", "unmeasured"]
    for at, verdict in enumerate(columns):
        colour, marker = _VERDICTS[verdict]
        chosen = rows.index[rows["verdict"] == verdict]
        face = "white" if verdict == "circular" else colour
        axes.scatter(
            [at] * len(chosen), chosen, 70, face, marker=marker, edgecolors=colour, linewidths=1.5, zorder=3
        )
    remarks(axes, [_change(row) for row in rows.itertuples()], heading="Claimed → measured")
    axes.set_xticks(range(5), columns, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, 4.5)
    axes.grid(axis="y")
    return figure


def _change(row: Any) -> str:
    if row.measured is None:
        return label(row.claimed or "", 14)
    if row.kind == "rerun":
        return counted(row.measured, "cell differs", "cells differ")
    # More digits than a table shows, or a near miss would look like the number claimed.
    measured = f"{row.measured:,.6g}" if isinstance(row.measured, float) else shown(row.measured)
    measured += "%" * ("%" in row.claimed)
    return f"{label(row.claimed, 12)} → {label(measured, 13)}"


def mutation_matrix(mutations: pd.DataFrame, witnesses: pd.DataFrame) -> Figure:
    """Mutations against the tests that they turned red. Test functions of one name share a column."""
    order = {outcome: at for at, outcome in enumerate(_OUTCOMES)}
    rows = _worst_rows(mutations, mutations["outcome"].map(order) - 1 / (2 + mutations["red"]))
    functions = witnesses["test"].str.replace(r"(?s)\[.*", "", regex=True).str.replace(".*::", "", regex=True)
    pairs = witnesses.assign(test=functions)[witnesses["id"].isin(rows["id"])].drop_duplicates()
    # Each mutation's first witness comes before any second one, so no kill is drawn as an empty row.
    firsts = pairs.groupby("id").cumcount().sort_values(kind="stable").index
    kept = pairs.loc[firsts, "test"].unique()[:MAX_TESTS]
    drawn = pairs[pairs["test"].isin(kept)]
    tests = list(drawn["test"].unique())
    names = [ends(test.removeprefix("test_"), 31) for test in tests]

    outcomes = mutations["outcome"].value_counts()
    survived = outcomes.get("survived", 0)
    title = f"The tests caught {outcomes.get('killed', 0):,} of {counted(len(mutations), 'mutation')}"
    height = 1.7 + 0.28 * len(rows) + 0.07 * max(map(len, names), default=0)
    figure, axes = row_canvas(
        title + f"; {survived:,} survived" * bool(survived),
        [ends(name, 27) for name in rows["id"]],
        height,
        mutation=(len(rows), len(mutations)),
        red_test_function=(len(tests), functions.nunique()),
    )
    fates = [f"{row.red:,} red" if row.red else row.outcome for row in rows.itertuples()]
    remarks(axes, fates, rows["outcome"].map(_OUTCOMES))
    for at, outcome in enumerate(rows["outcome"]):
        if outcome != "killed":
            axes.axhspan(at - 0.42, at + 0.42, color=_OUTCOMES[outcome], alpha=0.18, linewidth=0)
    y = drawn["id"].map({name: at for at, name in enumerate(rows["id"])}).to_numpy(int)
    x, alone = np.array(list(map(tests.index, drawn["test"]))), rows["single_witness"].to_numpy(bool)[y]
    axes.scatter(x[~alone], y[~alone], 55, BLUE, zorder=3, label="went red")
    axes.scatter(x[alone], y[alone], 50, ORANGE, marker="D", zorder=3, label="the only test that went red")
    axes.set_xticks(range(len(tests)), names, rotation=90, fontsize=9)
    axes.set(xlim=(-0.6, max(len(tests), 1) - 0.4), xlabel="Test")
    axes.grid()
    legend_below(figure)
    return figure

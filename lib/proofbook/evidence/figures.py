"""The figures of `repro-layers`, `claim-audit` and `mutation-table`."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from proofbook.base.phrases import counted, shown
from proofbook.base.theme import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, canvas, label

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


def _row_labels(axes: Any, left: Sequence[str], right: Sequence[str]) -> Any:
    """Names down the left, and remarks down the right, whose axis is returned."""
    axes.set_yticks(range(len(left)), left)
    axes.set_ylim(max(len(left), 1) - 0.5, -0.5)
    remarks = axes.secondary_yaxis("right")
    remarks.set_yticks(range(len(right)), right, fontsize=9)
    for side, name in (axes, "left"), (remarks, "right"):
        side.tick_params(axis="y", length=0)
        side.spines[name].set_visible(False)
    return remarks


def _note_left_out(figure: Figure, *parts: tuple[int, int, str]) -> None:
    cut = [f"{drawn} of {counted(total, noun)}" for drawn, total, noun in parts if drawn < total]
    if cut:
        figure.axes[0].set_title(f"Drawn: {' and '.join(cut)}", color=GREY, size=9)


def _ends(text: str, width: int) -> str:
    """Names that are too long keep both ends, since they often differ only in the last."""
    half = (width - 1) // 2
    return label(text if len(text) <= width else f"{text[:half]}…{text[-half:]}", width)


def layer_ladder(numbers: pd.DataFrame) -> Figure:
    unpaid = numbers["cap"].fillna("") != numbers["layer"]
    full = (numbers["layer"] == "L3").sum()
    title = f"{full:,} of {counted(len(numbers), 'number')} can be compared with the original in full"
    if unpaid.any():
        title += f"; the layer claimed is not paid for in {unpaid.sum():,}"
    level = numbers["layer"].str[1].astype(int)
    rows = _worst_rows(numbers.assign(level=level, unpaid=unpaid), level - 4 * unpaid)
    figure, axes = canvas(
        title if len(numbers) else "No number could be read", 2.1 + 0.42 * max(len(rows), 2)
    )
    several = numbers["manifest"].nunique() > 1
    names, remarks = [], []
    for row in rows.itertuples():
        where = _ends(row.manifest.removesuffix("/manifest.json").removesuffix(".json"), 27)
        names.append(f"{_ends(row.id, 19)} = {label(row.value, 11)}" + f"\n{where}" * several)
        remarks.append("\n".join(textwrap.wrap(row.lifted_by, 24)))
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
    _row_labels(axes, names, remarks).set_ylabel("What would lift it one layer", color=GREY, labelpad=10)
    axes.tick_params(axis="y", labelsize=9)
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
    figure.legend(
        handles=[*axes.get_legend_handles_labels()[0], key],
        loc="outside lower center",
        ncols=3,
        handletextpad=0.2,
        columnspacing=1,
    )
    _note_left_out(figure, (len(rows), len(numbers), "number"))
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
    figure, axes = canvas(f"Measured again, {title}", 1.7 + 0.3 * max(len(rows), 5))
    columns = ["held", "broke", "circular", "clock", "unmeasured"]
    for at, verdict in enumerate(columns):
        colour, marker = _VERDICTS[verdict]
        chosen = rows.index[rows["verdict"] == verdict]
        face = "white" if verdict == "circular" else colour
        axes.scatter(
            [at] * len(chosen), chosen, 70, face, marker=marker, edgecolors=colour, linewidths=1.5, zorder=3
        )
    remarks = _row_labels(
        axes, [_ends(name, 23) for name in rows["id"]], [_change(row) for row in rows.itertuples()]
    )
    remarks.set_ylabel("Claimed → measured", color=GREY, labelpad=10)
    axes.set_xticks(range(5), columns, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_xlim(-0.5, 4.5)
    axes.grid(axis="y")
    _note_left_out(figure, (len(rows), len(entries), "row"))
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
    names = [_ends(test.removeprefix("test_"), 31) for test in tests]

    outcomes = mutations["outcome"].value_counts()
    survived = outcomes.get("survived", 0)
    title = f"The tests caught {outcomes.get('killed', 0):,} of {counted(len(mutations), 'mutation')}"
    height = 1.7 + 0.28 * len(rows) + 0.07 * max(map(len, names), default=0)
    figure, axes = canvas(title + f"; {survived:,} survived" * bool(survived), height)
    fates = [f"{row.red:,} red" if row.red else row.outcome for row in rows.itertuples()]
    remarks = _row_labels(axes, [_ends(name, 27) for name in rows["id"]], fates)
    for at, (text, outcome) in enumerate(zip(remarks.get_yticklabels(), rows["outcome"], strict=True)):
        text.set_color(_OUTCOMES[outcome])
        if outcome != "killed":
            axes.axhspan(at - 0.42, at + 0.42, color=_OUTCOMES[outcome], alpha=0.18, linewidth=0)
    y = drawn["id"].map({name: at for at, name in enumerate(rows["id"])}).to_numpy(int)
    x, alone = np.array(list(map(tests.index, drawn["test"]))), rows["single_witness"].to_numpy(bool)[y]
    axes.scatter(x[~alone], y[~alone], 55, BLUE, zorder=3, label="went red")
    axes.scatter(x[alone], y[alone], 50, ORANGE, marker="D", zorder=3, label="the only test that went red")
    axes.set_xticks(range(len(tests)), names, rotation=90, fontsize=9)
    axes.set(xlim=(-0.6, max(len(tests), 1) - 0.4), xlabel="Test")
    axes.grid()
    figure.legend(loc="outside lower center", ncols=2)
    _note_left_out(
        figure,
        (len(rows), len(mutations), "mutation"),
        (len(tests), functions.nunique(), "red test function"),
    )
    return figure

"""The figures of `claim-audit`."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from proofbook.base.phrases import counted, shown
from proofbook.base.rows import ends, remarks, row_canvas
from proofbook.base.theme import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, label
from proofbook.evidence.claim_audit.checks import finding, report_finding
from proofbook.evidence.entries import rows_to_draw

# Worst first, which is the order in which rows are kept when there are too many to draw.
_VERDICTS = {
    "broke": (RED, "X"),
    "circular": (PURPLE, "o"),
    "unmeasured": (GREY, "s"),
    "clock": (ORANGE, "D"),
    "held": (GREEN, "o"),
}


def claim_verdicts(entries: pd.DataFrame) -> Figure:
    """Each entry in the column of its verdict, with what was claimed and what was found."""
    order = {verdict: at for at, verdict in enumerate(_VERDICTS)}
    rows = rows_to_draw(entries, entries["verdict"].map(order))
    names, height = [_name(row) for row in rows.itertuples()], 1.9 + 0.3 * max(len(rows), 5)
    figure, axes = row_canvas(finding(entries), names, height, row=(len(rows), len(entries)))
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


def report_numbers(numbers: pd.DataFrame) -> Figure:
    """Where in the report its numbers stand, and for which of them the draft proposes a measure."""
    groups = {
        "measure proposed": (numbers["proposed"].notna(), BLUE),
        "needs a measure": (numbers["proposed"].isna(), GREY),
    }
    figure, axes = row_canvas(report_finding(numbers), list(groups), 2.4)
    for at, (chosen, colour) in enumerate(groups.values()):
        axes.scatter(numbers.loc[chosen, "line"], [at] * chosen.sum(), 260, colour, marker="|")
    remarks(axes, [counted(chosen.sum(), "number") for chosen, _ in groups.values()])
    axes.set(xlabel="Line of the report", xlim=(0, 1.03 * max([1, *numbers["line"]]) + 1))
    axes.locator_params(axis="x", integer=True)
    return figure


def _name(row: Any) -> str:
    """Attempts and reruns are marked, since the title counts only the claims."""
    return ends(row.id, 23) if row.kind == "claim" else f"{ends(row.id, 19)} ({row.kind})"


def _change(row: Any) -> str:
    if row.measured is None:
        return label(row.claimed or "", 14)
    if row.kind == "rerun":
        return counted(row.measured, "cell differs", "cells differ")
    # More digits than a table shows, or a near miss would look like the number claimed.
    measured = f"{row.measured:,.6g}" if isinstance(row.measured, float) else shown(row.measured)
    if "%" in row.claimed:
        measured += "%"
    return f"{label(row.claimed, 12)} → {label(measured, 13)}"

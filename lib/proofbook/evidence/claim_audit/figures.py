"""The figures of `claim-audit`."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from proofbook.base.phrases import counted, shown
from proofbook.base.rows import ends, remarks, row_canvas
from proofbook.base.theme import GREEN, GREY, ORANGE, PURPLE, RED, label

MAX_ROWS = 30
# Worst first, which is the order in which rows are kept when there are too many to draw.
_VERDICTS = {
    "broke": (RED, "X"),
    "circular": (PURPLE, "o"),
    "unmeasured": (GREY, "s"),
    "clock": (ORANGE, "D"),
    "held": (GREEN, "o"),
}


def _worst_rows(frame: pd.DataFrame, rank: pd.Series) -> pd.DataFrame:
    """At most `MAX_ROWS`, in their own order."""
    return frame.loc[rank.sort_values(kind="stable").index[:MAX_ROWS]].sort_index().reset_index(drop=True)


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

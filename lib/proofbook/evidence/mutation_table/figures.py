"""The figures of `mutation-table`."""

from os.path import commonprefix

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from proofbook.base.rows import ends, remarks, row_canvas
from proofbook.base.theme import BLUE, GREY, INK, ORANGE, RED, legend_below
from proofbook.evidence.entries import MAX_DRAWN, rows_to_draw
from proofbook.evidence.mutation_table.checks import finding
from proofbook.evidence.mutation_table.junit import short_names

MAX_TESTS = MAX_DRAWN  # So that each mutation that is drawn can have a witness drawn.
_OUTCOMES = {"survived": RED, "invalid": GREY, "timeout": GREY, "killed": INK}


def mutation_matrix(mutations: pd.DataFrame, witnesses: pd.DataFrame) -> Figure:
    """Mutations against the tests that they turned red. The cases of a parametrized test share a column."""
    order = {outcome: at for at, outcome in enumerate(_OUTCOMES)}
    rows = rows_to_draw(mutations, mutations["outcome"].map(order) - 1 / (2 + mutations["red"]))
    functions = witnesses["test"].str.replace(r"(?s)(?<=\w)\[.*\]$", "", regex=True)
    pairs = witnesses.assign(test=functions)[witnesses["id"].isin(rows["id"])].drop_duplicates()
    # Each mutation's first witness comes before any second one, so no kill is drawn as an empty row.
    firsts = pairs.groupby("id").cumcount().sort_values(kind="stable").index
    kept = pairs.loc[firsts, "test"].unique()[:MAX_TESTS]
    drawn = pairs[pairs["test"].isin(kept)]
    tests = list(drawn["test"].unique())
    # In JavaScript each name starts with its suite's title, which would crowd out what differs.
    shared = commonprefix(tests).rpartition(" ")[0] if len(tests) > 1 else ""  # noqa: RUF071 (no paths)
    names = [
        ends(name.removeprefix(shared).removeprefix("test_"), 31) for name in short_names(tests).values()
    ]

    height = 1.7 + 0.28 * len(rows) + 0.07 * max(map(len, names), default=0)
    figure, axes = row_canvas(
        finding(mutations),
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

"""The figures of `repro-layers`."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from proofbook.base.rows import ends, remarks, row_canvas
from proofbook.base.theme import BLUE, RED, label, legend_below
from proofbook.evidence.entries import rows_to_draw
from proofbook.evidence.repro_layers.checks import finding

_LAYER_NAMES = ("L0\nnone", "L1\ndata", "L2\n+ split", "L3\n+ metric")
_ARROWS = {"up": "↑", "down": "↓", "unknown": "?", "none": "✗"}


def layer_ladder(numbers: pd.DataFrame) -> Figure:
    """Each number at the layer that its digests support, with the directions of its gaps."""
    overclaimed = numbers["cap"].fillna("") != numbers["layer"]
    title = finding(numbers)
    if overclaimed.any():
        title += f"; the digests fall short of the claim for {overclaimed.sum():,}"
    level = numbers["layer"].str[1].astype(int)
    rows = rows_to_draw(numbers.assign(level=level, overclaimed=overclaimed), level - 4 * overclaimed)
    several = numbers["manifest"].nunique() > 1
    names = []
    for row in rows.itertuples():
        where = ends(row.manifest.removesuffix("/manifest.json").removesuffix(".json"), 27)
        name = f"{ends(row.id, 19)} = {label(row.value, 11)}"
        names.append(f"{name}\n{where}" if several else name)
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
    axes.scatter(rows["level"], rows.index, 70, BLUE, zorder=3, label="supported")
    over = rows[rows["overclaimed"] & rows["cap"].notna()]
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

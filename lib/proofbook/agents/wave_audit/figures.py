"""The figures of `wave-audit`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from proofbook.base import theme
from proofbook.base.findings import Check
from proofbook.base.rows import ends, name_rows

MOST_ROWS = 15


def wave_trail(subs: pd.DataFrame, changes: pd.DataFrame, checks: Mapping[str, Check], title: str) -> Figure:
    """The five checks, then each sub file's way into memory, then what changed outside the wave."""
    marks = {"pass": "o", "open": "D", "fail": "X", "n/a": "_"}
    steps = ["written", "known_role", "in_harvest", "in_memory"]
    subs = subs.iloc[np.argsort(subs[steps].all(axis=1).to_numpy(), kind="stable")]
    counts = changes.groupby(["status", "counts_as"], sort=False).size()
    panels: list[tuple[str, list[str], list[str], list[list[str]]]] = [
        ("", ["Checks"], list(checks), [[check.status for check in checks.values()]])
    ]
    if len(subs):
        cells = np.where(subs[steps].head(MOST_ROWS), "pass", "fail").tolist()
        more = f" ({MOST_ROWS} of {len(subs):,}, faults first)" if len(subs) > MOST_ROWS else ""
        columns = ["not empty", "known role", "in the harvest", "in memory"]
        panels.append((f"Each sub-agent's file{more}", subs["file"].head(MOST_ROWS).tolist(), columns, cells))
    heights = [len(names) + 0.6 for _, names, _, _ in panels]
    if len(counts):
        heights.append(len(counts) + 0.6)
    figure, column = theme.canvas(
        title,
        0.9 + 0.27 * sum(heights) + 0.55 * len(heights),
        len(heights),
        height_ratios=heights,
        squeeze=False,
    )
    for axes, (heading, names, columns, cells) in zip(column[:, 0], panels, strict=False):
        for status, mark in marks.items():
            rows, places = np.nonzero(np.array(cells) == status)
            edge = 2 if status == "n/a" else 0
            axes.plot(places, rows, mark, color=theme.STATUS[status], ms=11, mew=edge, label=status)
        name_rows(axes, [ends(name, 40) for name in names])
        axes.set_xticks(range(len(columns)), columns, size=9)
        axes.set_xlim(-0.5, len(columns) - 0.5)
        axes.set_xlabel(heading, labelpad=8)
        axes.xaxis.tick_top()
        axes.xaxis.set_label_position("top")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.grid(axis="y")
    if len(counts):
        axes = column[-1, 0]
        colours = [theme.STATUS[counts_as] for _, counts_as in counts.index]
        labels = [f"{count:,} ({counts_as})" for (_, counts_as), count in counts.items()]
        axes.bar_label(axes.barh(range(len(counts)), counts, 0.7, color=colours), labels, padding=3)
        name_rows(axes, [status for status, _ in counts.index])
        axes.set(xlabel="Files changed outside the wave folder", xticks=[], xlim=(0, 1.3 * counts.max()))
    theme.legend_below(figure, column[0, 0].get_legend_handles_labels()[0])
    return figure

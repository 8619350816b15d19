"""The figures of `memory-audit`."""

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofbook.agents.loading.figures import MOST_ROWS, file_rows, short_path
from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.theme import BLUE, GREY, INK, ORANGE, PURPLE, RED, SKY

MOST_MARKERS = 60
_FATES = {
    "preamble": (GREY, "Preamble"),
    "move": (ORANGE, "Would move"),
    "protected": (PURPLE, "Protected"),
    "stays": (SKY, "Stays"),
    "newest": (BLUE, "Newest"),
}


def against_cap(files: pd.DataFrame) -> Figure:
    """Each capped file's share of its tightest limit, fullest first."""
    capped = files.dropna(subset="share_of_cap").sort_values("share_of_cap", ascending=False, kind="stable")
    top, over = capped.head(MOST_ROWS), int((capped["share_of_cap"] > 1).sum())
    title = f"{over:,} of {counted(len(capped), 'capped file')} {'is' if over == 1 else 'are'} over the cap"
    figure, axes = file_rows(title, list(map(short_path, top["path"])), len(capped), extra=0.3)
    share, rows = 100 * top["share_of_cap"].to_numpy(float), range(len(top))
    axes.barh(rows, np.minimum(share, 100), color=BLUE, label="Within the cap")
    if over:
        axes.barh(rows, np.maximum(share - 100, 0), left=100, color=RED, label="Past it")
    for row, each, line in zip(rows, share, top["first_lost_line"], strict=True):
        text = f"{each:,.0f}%" + ("" if pd.isna(line) else f", from line {line:,}")
        axes.annotate(text, (max(each, 100), row), (4, 0), textcoords="offset points", va="center", size=9)
    axes.axvline(100, color=INK, ls="--", lw=1)
    axes.set(
        xlabel="Share of the tightest limit (%)", xlim=(0, max(100, share.max()) * (1.5 if over else 1.15))
    )
    theme.legend_below(figure)
    return figure


def archive_plan(parts: pd.DataFrame, plan: pd.DataFrame) -> Figure:
    """Each file that is over its cap, span by span, coloured by what the plan would do."""
    top, fits = plan.head(MOST_ROWS), int(plan["status"].isin(["propose", "watch"]).sum())
    title = f"Archiving old entries would bring {fits:,} of {counted(len(plan), 'file')} within the cap"
    names = [f"{short_path(row.path, 26)} ({row.status})" for row in top.itertuples()]
    figure, axes = file_rows(title, names, len(plan), extra=0.4)
    drawn = parts.assign(
        row=parts["path"].map({path: row for row, path in enumerate(top["path"])}),
        end=parts.groupby("path")["bytes"].cumsum(),
    ).dropna(subset="row")
    # Past this many spans the lines between them would hide their colour.
    edge = 0.6 if drawn["path"].value_counts().max() <= MOST_MARKERS else 0
    for fate, (colour, name) in _FATES.items():
        if len(some := drawn[drawn["fate"] == fate]):
            x = np.array([some["end"] - some["bytes"], some["end"]])[[0, 1, 1, 0]].T
            y = some["row"].to_numpy()[:, None] + [-0.38, -0.38, 0.38, 0.38]
            boxes = PolyCollection(
                list(np.dstack([x, y])), facecolor=colour, edgecolor="white", lw=edge, label=name
            )
            axes.add_collection(boxes, autolim=False)
    axes.set(xlabel="Bytes from the top of the file", xlim=(0, 1.04 * top["bytes"].max()))
    axes.xaxis.set(major_formatter=theme.grouped_digits(), major_locator=MaxNLocator(5, integer=True))
    theme.legend_below(figure, handlelength=1.2)
    return figure

"""The figures of `memory-audit`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.rows import ends, row_canvas
from proofbook.base.theme import BLUE, GREY, INK, ORANGE, PURPLE, RED, SKY

MOST_ROWS = 15
MOST_MARKERS = 60
_FATES = {
    "preamble": (GREY, "Preamble"),
    "move": (ORANGE, "Would move"),
    "protected": (PURPLE, "Protected"),
    "stays": (SKY, "Stays"),
    "newest": (BLUE, "Newest"),
}


def room_taken(files: pd.DataFrame, noun: str) -> Figure:
    """The `bytes` of each `path`, largest first."""
    top, total = files.nlargest(MOST_ROWS, "bytes"), files["bytes"].sum()
    share = top["bytes"].iloc[0] / max(1, total)
    title = f"The largest of {counted(len(files), noun)} takes {share:.0%} of {total:,} bytes"
    title = title if len(files) > 1 else f"One {noun} takes all {total:,} bytes"
    figure, axes = _file_rows(title, list(map(_tail, top["path"])), len(files))
    axes.bar_label(
        axes.barh(range(len(top)), top["bytes"]), [f"{each:,}" for each in top["bytes"]], padding=3
    )
    axes.set(xlabel="Bytes", xlim=(0, 1.18 * max(1, top["bytes"].max())))
    axes.xaxis.set(major_formatter=theme.grouped_digits(), major_locator=MaxNLocator(4, integer=True))
    return figure


def against_cap(files: pd.DataFrame) -> Figure:
    """Each capped file's share of its tightest limit, fullest first."""
    capped = files.dropna(subset="share_of_cap").sort_values("share_of_cap", ascending=False, kind="stable")
    top, over = capped.head(MOST_ROWS), int((capped["share_of_cap"] > 1).sum())
    title = f"{over:,} of {counted(len(capped), 'capped file')} {'is' if over == 1 else 'are'} over the cap"
    figure, axes = _file_rows(title, list(map(_tail, top["path"])), len(capped), extra=0.3)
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
    names = [f"{_tail(row.path, 26)} ({row.status})" for row in top.itertuples()]
    figure, axes = _file_rows(title, names, len(plan), extra=0.4)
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


def _file_rows(title: str, names: list[str], total: int, extra: float = 0) -> tuple[Figure, Axes]:
    return row_canvas(title, names, 1.4 + extra + 0.27 * len(names), file=(len(names), total))


def _tail(path: str, width: int = 40) -> str:
    short = path.removeprefix(".claude/agent-memory/").replace("/.claude/agent-memory/", "/…/")
    return ends(short, width, head=0)

"""What the figures of memory files share."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofbook.base import theme
from proofbook.base.phrases import counted
from proofbook.base.rows import ends, row_canvas

MOST_ROWS = 15


def room_taken(files: pd.DataFrame, noun: str) -> Figure:
    """The `bytes` of each `path`, largest first."""
    top, total = files.nlargest(MOST_ROWS, "bytes"), files["bytes"].sum()
    share = top["bytes"].iloc[0] / max(1, total)
    title = f"The largest of {counted(len(files), noun)} takes {share:.0%} of {total:,} bytes"
    title = title if len(files) > 1 else f"One {noun} takes all {total:,} bytes"
    figure, axes = file_rows(title, list(map(short_path, top["path"])), len(files))
    axes.bar_label(
        axes.barh(range(len(top)), top["bytes"]), [f"{each:,}" for each in top["bytes"]], padding=3
    )
    axes.set(xlabel="Bytes", xlim=(0, 1.18 * max(1, top["bytes"].max())))
    axes.xaxis.set(major_formatter=theme.grouped_digits(), major_locator=MaxNLocator(4, integer=True))
    return figure


def file_rows(title: str, names: list[str], total: int, extra: float = 0) -> tuple[Figure, Axes]:
    return row_canvas(title, names, 1.4 + extra + 0.27 * len(names), file=(len(names), total))


def short_path(path: str, width: int = 40) -> str:
    short = path.removeprefix(".claude/agent-memory/").replace("/.claude/agent-memory/", "/…/")
    return ends(short, width, head=0)

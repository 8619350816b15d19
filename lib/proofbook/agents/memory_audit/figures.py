"""The figures of `memory-audit`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofbook.agents.loading.figures import MOST_ROWS, file_rows, room_taken, short_path
from proofbook.agents.loading.loaders import TITLES
from proofbook.base import theme
from proofbook.base.phrases import counted, is_or_are
from proofbook.base.rows import ends, remarks, row_canvas
from proofbook.base.theme import BLUE, INK, ORANGE, PALE, PURPLE, RED, SKY

MOST_SUBAGENTS = 5
MOST_EDGES = 60

# Hatching keeps the parts apart in greyscale.
_CUT: dict[str, Any] = {"facecolor": "white", "edgecolor": RED, "hatch": "////", "linewidth": 1}
_PARTS = {"Instructions": BLUE, "Descriptions": SKY, "Sub-agent's memory": INK}
_FATES = {
    "standing": (PALE, "", "Standing text"),
    "move": (ORANGE, "////", "Would move"),
    "protected": (PURPLE, "....", "Protected"),
    "stays": (SKY, "", "Stays"),
    "newest": (BLUE, "", "Newest"),
}


def startup(agents: pd.DataFrame, subagents: pd.DataFrame, files: pd.DataFrame, title: str) -> Figure:
    """What each agent and the fullest sub-agents start with, and what is cut from that."""
    is_list = files["path"].str.fullmatch(r"\(.* descriptions\)").astype(bool)
    described = files[is_list].groupby("loader")["loaded_bytes"].sum()
    fullest = subagents.sort_values(["lost_bytes", "memory_bytes"], ascending=False).head(MOST_SUBAGENTS)
    rows = []
    for agent in agents.sort_values("startup_bytes", ascending=False, kind="stable").itertuples():
        lists = described.get(agent.loader, 0)
        shared = [agent.startup_bytes - lists, lists]
        rows.append((TITLES[str(agent.loader)], *shared, 0, agent.startup_lost_bytes, agent.startup_tokens))
        rows += [
            (
                f"as {ends(str(each.agent), 18)}",
                *shared,
                each.memory_bytes,
                agent.startup_lost_bytes + each.lost_bytes,
                each.startup_tokens,
            )
            for each in fullest[fullest["loader"] == agent.loader].itertuples()
        ]
    bars = pd.DataFrame(rows, columns=["name", *_PARTS, "Cut", "tokens"])
    if (agents["loader"] == "bytes").any():
        bars["Cut"] = 0  # A house rule cuts nothing, so those bytes are drawn among the loaded.
    figure, axes = row_canvas(
        title, list(bars["name"]), 2.2 + 0.32 * len(bars), **{"sub-agent": (len(fullest), len(subagents))}
    )
    end = np.zeros(len(bars))
    styles: dict[str, dict[str, Any]] = {name: {"color": colour} for name, colour in _PARTS.items()} | {
        "Cut": _CUT
    }
    for part, style in styles.items():
        if (drawn := bars[part].to_numpy() > 0).any():
            axes.barh(bars.index[drawn], bars[part][drawn], 0.7, left=end[drawn], label=part, **style)
        end += bars[part].to_numpy(float)
    remarks(axes, [counted(each, "token") for each in bars["tokens"]])
    _byte_axis(axes, "Bytes at start-up", end.max(initial=1))
    theme.legend_below(figure)
    return figure


def largest_files(files: pd.DataFrame) -> Figure:
    """What takes the room at the start-up of the agent that loads the most."""
    first = files[files["loads"] == "start-up"]
    loader = first.groupby("loader")["loaded_bytes"].sum().idxmax()
    own = first[first["loader"] == loader].assign(bytes=first["loaded_bytes"])
    return room_taken(own, f"{TITLES[str(loader)]} start-up file")


def against_cap(files: pd.DataFrame) -> Figure:
    """Each capped file's share of its tightest limit, fullest first. A label says which limit that is."""
    capped = files.dropna(subset="share_of_cap").sort_values("share_of_cap", ascending=False, kind="stable")
    top, over = capped.head(MOST_ROWS), int((capped["lost_bytes"] > 0).sum())
    title = f"{over:,} of {counted(len(capped), 'capped file')} {is_or_are(over)} over the cap"
    if not over:
        title = f"No file is over its cap, and the fullest is at {top['share_of_cap'].iloc[0]:.0%}"
    figure, axes = file_rows(title, _names(top, 34), len(capped), extra=0.4)
    share, rows = 100 * top["share_of_cap"].to_numpy(float), np.arange(len(top))
    axes.barh(rows, np.minimum(share, 100), color=BLUE, label="Within the cap")
    if (past := share > 100).any():
        axes.barh(rows[past], share[past] - 100, left=100, label="Past it", **_CUT)
    axes.axvline(100, color=INK, ls="--", lw=1, zorder=0.9)
    for row, each, limit, line in zip(rows, share, top["limit"], top["first_lost_line"], strict=True):
        text = f"{each:,.0f}% by {limit}"
        axes.annotate(
            text if pd.isna(line) else f"{text}, from line {line:,}",
            (each, row),
            (4, 0),
            textcoords="offset points",
            va="center",
            size=9,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
        )
    axes.set(xlabel="Share of the tightest limit (%)", xlim=(0, max(100, share.max()) * 1.05))
    axes.xaxis.set(major_formatter=theme.grouped_digits(), major_locator=MaxNLocator(5, steps=[1, 2, 5, 10]))
    theme.legend_below(figure)
    return figure


def archive_plan(fates: pd.DataFrame, plan: pd.DataFrame) -> Figure:
    """Each log that is over its cap, span by span, coloured by what the plan would do."""
    logs = plan[plan["status"] != "not a log"]
    top, fits = logs.head(MOST_ROWS), int(plan["status"].isin(["propose", "watch"]).sum())
    title = f"Archiving old entries would bring {fits:,} of {counted(len(plan), 'file')} within the cap"
    figure, axes = file_rows(title, _names(top, 30), len(logs), extra=0.4)
    remarks(axes, list(top["status"]))
    key = ["loader", "path"]
    drawn = fates.assign(end=fates.groupby(key)["bytes"].cumsum()).merge(top[key].assign(row=range(len(top))))
    # Past this many spans the lines between them would hide their colour.
    edge = 0.6 if drawn["row"].value_counts().max() <= MOST_EDGES else 0
    for fate, (colour, hatch, name) in _FATES.items():
        if len(some := drawn[drawn["fate"] == fate]):
            x = np.array([some["end"] - some["bytes"], some["end"]])[[0, 1, 1, 0]].T
            y = some["row"].to_numpy()[:, None] + [-0.38, -0.38, 0.38, 0.38]
            boxes = PolyCollection(
                list(np.dstack([x, y])), facecolor=colour, edgecolor="white", hatch=hatch, lw=edge, label=name
            )
            axes.add_collection(boxes, autolim=False)
    _byte_axis(axes, "Bytes from the top of the file", top["bytes"].max())
    theme.legend_below(figure, handlelength=1.4)
    return figure


def _names(rows: pd.DataFrame, width: int) -> list[str]:
    """With its agent, where the rows are of several."""
    if rows["loader"].nunique() == 1:
        return [short_path(path, width) for path in rows["path"]]
    agents = rows["loader"].map(TITLES)
    return [
        f"{agent}: {short_path(path, width - 8)}" for agent, path in zip(agents, rows["path"], strict=True)
    ]


def _byte_axis(axes: Axes, name: str, most: float) -> None:
    axes.set(xlabel=name, xlim=(0, 1.02 * most))
    axes.xaxis.set(major_formatter=theme.grouped_digits(), major_locator=MaxNLocator(4, integer=True))

"""The finding in words: what start-up costs, and what is lost."""

from collections.abc import Iterator

import pandas as pd

from proofbook.agents.loading.loaders import TITLES
from proofbook.base.phrases import counted, listed

MOST_NAMED = 3

TERMS = {
    "loader": "The rules by which one coding agent finds and reads a project's instruction files.",
    "start-up": "What an agent reads before any work, and so pays for in every session.",
    "on demand": "Read only when the agent opens a matching file, or works in that folder.",
    "token": "The unit in which a model's context window is counted.",
    "window": "All the text that a model can hold at once: instructions, the task and its own work.",
    "checkpoint": "A numbered stage of a team's work, written like S153.",
    "cap": "A limit past which the agent drops text, mostly without telling anyone.",
    "sub-agent": "An agent that Claude Code starts for one task. It may have a MEMORY.md of its own.",
    "pointer": "A link, an @path import, or a quotation in an archive's index.",
    "span": "A section under a level 2 or 3 heading or, in a file with none, a list item.",
}


def cost(agents: pd.DataFrame, window_tokens: int, is_estimate: bool) -> str:
    """Without its full stop."""
    ranked = agents[agents["startup_bytes"] > 0].sort_values("startup_tokens", ascending=False, kind="stable")
    names = [TITLES[name] for name in ranked["loader"]]
    if ranked.empty:
        return f"Nothing loads at start-up for {listed(TITLES[name] for name in agents['loader'])}"
    most, *others = ranked["startup_tokens"]
    share = f"{most / window_tokens:.0%}" if most >= window_tokens / 100 else "under 1%"
    first = f"{names[0]} starts with {'about ' if is_estimate else ''}{counted(most, 'token')} ({share} of the window)"
    if len(names) > MOST_NAMED:
        spread = f"{others[-1]:,} to {others[0]:,}" if others[0] > others[-1] else f"{others[0]:,}"
        return f"{first}, and {len(others)} other agents with {spread}"
    return listed(
        [first, *(f"{name} with {tokens:,}" for name, tokens in zip(names[1:], others, strict=True))]
    )


def subagent_cost(subagents: pd.DataFrame) -> str:
    """A sentence and a space, or nothing."""
    if subagents.empty:
        return ""
    row = subagents.loc[subagents["startup_tokens"].idxmax()]
    who = "the fullest sub-agent" if len(subagents) > 1 else "the sub-agent"
    return f"With its memory {who}, {row['agent']}, starts with {row['startup_tokens']:,}. "


def loss(files: pd.DataFrame, most_named: int = 2) -> str:
    """Without its full stop."""
    cut = files[files["lost_bytes"] > 0]
    if (files["loader"] == "bytes").any():
        if cut.empty:
            return "Nothing is over the house rule's caps"
        over = f"{len(cut):,} of {counted(files['share_of_cap'].count(), 'capped file')}"
        return (
            f"The house rule finds {over} over the cap, by {counted(cut['lost_bytes'].sum(), 'byte')} in all"
        )
    by_agent = cut.groupby("loader")["lost_bytes"].sum()
    if len(by_agent) > most_named:
        worst = f"{TITLES[str(by_agent.idxmax())]} drops the most, {by_agent.max():,} bytes"
        return f"Text is cut for {len(by_agent)} agents; {worst}"
    return listed(_losses(cut)) or "Nothing is cut"


def _losses(cut: pd.DataFrame) -> Iterator[str]:
    for loader, rows in sorted(cut.groupby("loader"), key=lambda group: -group[1]["lost_bytes"].sum()):
        agent, lost, path = TITLES[str(loader)], rows["lost_bytes"].sum(), rows["path"].iloc[0]
        if len(rows) == 1:
            what = f"its {path.strip('()')}" if pd.isna(rows["first_lost_line"].iloc[0]) else path
            yield f"{agent} drops {lost:,} of the {rows['bytes'].iloc[0]:,} bytes of {what}"
        else:
            lists = rows["path"][rows["first_lost_line"].isna()]
            parts = [counted(len(rows) - len(lists), "file"), *(f"its {each.strip('()')}" for each in lists)]
            yield f"{agent} drops {lost:,} bytes from {listed(parts)}"


def nothing_found(loader: str) -> str:
    if loader == "auto":
        return "No coding agent's instruction files are here."
    return f"There is no file here that the {loader} loader reads."

"""The sentences that the finding, the lead figure's title and its caption are all made of."""

import pandas as pd

from proofbook.agents.headroom.series import Direction, flat_since
from proofbook.base.phrases import counted, listed


def trend(line: pd.DataFrame, subject: str, expect: Direction | None, with_span: bool = True) -> str:
    """Where a line began and ended, and how steadily it got there. It has no full stop."""
    if line.empty:
        return "No conversation was logged from its start, so start-up was not measured"
    first, last = line.iloc[0], line.iloc[-1]
    name = "date" if "date" in line else "label"
    subject = subject[0].upper() + subject[1:]
    if len(line) == 1:
        return f"{subject} is {last['headroom']:,} tokens at {last[name]}, the only point"
    change, reversals = last["headroom"] - first["headroom"], int(line["reversal"].sum())
    moved = (
        f"{'fell' if change < 0 else 'rose'} from {first['headroom']:,} to"
        if change
        else "ended as it began, at"
    )
    span = f" on {last[name]}" if first[name] == last[name] else f" between {first[name]} and {last[name]}"
    if not reversals:
        steadiness = "no reversal"
    elif expect is None:
        steadiness = f"{counted(reversals, 'reversal')}; no direction was expected"
    elif (change < 0) == (expect == "falling"):
        steadiness = counted(reversals, "reversal")
    else:
        steadiness = f"{counted(reversals, 'step')} the wrong way"
    return f"{subject} {moved} {last['headroom']:,} tokens{span if with_span else ''}, with {steadiness}"


def cost(agents: pd.DataFrame, subagents: pd.DataFrame, names: dict[str, str], how: str) -> str:
    """What the largest start-up takes. `how` qualifies the count, as "about" does."""
    if agents.empty:
        return ""
    top = agents.loc[agents["startup_tokens"].idxmax()]
    opening = f"{names[top['loader']]} starts with" if top["loader"] in names else "These files take"
    text = f"{opening} {how}{counted(top['startup_tokens'], 'token')}"
    others = agents[(agents["loader"] != top["loader"]) & (agents["startup_tokens"] > 0)]
    if len(others):
        is_tie = (others["startup_tokens"] == top["startup_tokens"]).all()
        text += (
            f", like {listed(others['loader'].map(names))}"
            if is_tie
            else f", the most of {len(others) + 1} agents"
        )
    if len(subagents):
        fullest = subagents.loc[subagents["startup_tokens"].idxmax()]
        owner = "its" if fullest["loader"] == top["loader"] else f"{names[fullest['loader']]}'s"
        text += f", and {owner} sub-agent {fullest['agent']} with {fullest['startup_tokens']:,}"
    return f"{text}."


def losses(series: pd.DataFrame, names: dict[str, str]) -> str:
    """What each loader's caps cut at the last point, and whether that is what keeps its line flat."""
    if "lost_bytes" not in series:
        return ""
    clauses = []
    for loader, line in series.groupby("loader", sort=False):
        if lost := int(line["lost_bytes"].iloc[-1]):
            clause = f"{names[loader]} drops {counted(lost, 'byte')}"
            if (since := flat_since(line)) is not None:
                clause += f" (its curve has been flat since {since['date']} because new text is being cut)"
            clauses.append(clause)
    return f"{listed(clauses, 3)}." if clauses else ""


def largest(steps: pd.DataFrame) -> str:
    nouns = {"rise": "rise in cost", "clean-up": "clean-up"}
    clauses = [
        f"largest {nouns[row.change]} was {counted(abs(row.tokens), 'token')} at {row.commit}"
        for row in steps.itertuples()
    ]
    return f"The {', and the '.join(clauses)}." if clauses else ""


def fullest_turn(turns: pd.DataFrame) -> str:
    """The least room at any of these turns. It has no full stop."""
    least = turns.loc[turns["headroom"].idxmin()]
    conversations = counted(turns["conversation"].nunique(), "conversation")
    compactions = int(turns["after_compaction"].sum())
    summarised = counted(compactions, "compaction") if compactions else "no compaction"
    return (
        f"In {counted(len(turns), 'turn')} of {conversations}, headroom fell as low as {least['headroom']:,} of "
        f"{least['window_tokens']:,} tokens, with {summarised}"
    )


def estimate_share(estimates: pd.DataFrame) -> str:
    """How much of the last measured start-up the repository's files explain. It has no full stop."""
    known = estimates.dropna(subset="estimated_tokens") if len(estimates) else estimates
    if known.empty:
        return ""
    last = known.iloc[-1]
    share = last["estimated_tokens"] / last["measured_tokens"]
    return (
        f"The repository's files explain about {last['estimated_tokens']:,} of the {last['measured_tokens']:,} "
        f"tokens ({share:.0%}) measured at start-up on {last['date']}"
    )


def terms(series: pd.DataFrame, has_turns: bool, has_claim: bool) -> dict[str, str]:
    meanings = {
        "headroom": "The tokens of an agent's context window that are still free for work.",
        "reversal": "A step against the expected direction or, if none was given, against the overall one.",
        "runway": "How long the headroom would last at its mean fall so far.",
    }
    if has_claim:
        meanings["claim"] = "The points that someone quoted as the trend. They are held to the whole series."
    if "checkpoint" in series and not has_turns:
        meanings["checkpoint"] = "A numbered stage of a team's work, such as S153."
    if "lost_bytes" in series:
        meanings["loader"] = "An agent's rules for which files it reads at start-up, and how much of each."
        meanings["lost bytes"] = (
            "Text of a start-up file that lies past the agent's cap, and so is never read."
        )
    if has_turns:
        meanings["turn"] = "One request from the agent to its model."
        meanings["compaction"] = "The agent's replacing of its conversation so far by a summary, to win room."
    return meanings

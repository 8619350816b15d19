"""The result of `headroom`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure

from proofbook.agents.headroom import figures, wording
from proofbook.agents.headroom import transcripts as agent_logs
from proofbook.agents.headroom.series import Direction, Outlook, outlook, tightest
from proofbook.agents.loading import budget, tokens
from proofbook.base.findings import Check
from proofbook.base.results import Result


@dataclass(frozen=True, repr=False, eq=False)
class Headroom(Result):
    """What `headroom` found. `TABLES` says what a row of each table is; one that does not apply is empty.

    Attributes
    ----------
    names
        Each loader's name in words. A series that is no loader's has the name of its source as `loader`.
    is_shallow
        Whether the repository is a shallow clone.
    commits
        How many commits changed what loads at start-up.
    projects
        In how many folders the agents of the transcripts worked.

    Examples
    --------
    >>> result = pb.headroom()
    >>> result.outlook.shortfall
    75427
    """

    TABLES: ClassVar[dict[str, str]] = {
        "series": "headroom at start-up, at each point of each agent's line",
        "agents": "what each agent starts with, at the last point",
        "subagents": "the same for each sub-agent",
        "files": "each file that an agent starts with, at the last commit",
        "largest_steps": "the commits that added and removed the most",
        "claim": "each point in the span of the claim",
        "readings": "each value printed in the logs",
        "turns": "each request to the model in the transcripts",
        "estimates": "each measured start-up, beside the estimate from the repository",
        "unread": "each transcript that could not be read whole",
    }

    series: pd.DataFrame
    scope: dict[str, Any]
    expect: Direction | None = None
    target_tokens: int | None = None
    agents: pd.DataFrame = field(default_factory=pd.DataFrame)
    subagents: pd.DataFrame = field(default_factory=pd.DataFrame)
    files: pd.DataFrame = field(default_factory=pd.DataFrame)
    largest_steps: pd.DataFrame = field(default_factory=pd.DataFrame)
    claim: pd.DataFrame = field(default_factory=pd.DataFrame)
    readings: pd.DataFrame = field(default_factory=pd.DataFrame)
    turns: pd.DataFrame = field(default_factory=pd.DataFrame)
    estimates: pd.DataFrame = field(default_factory=pd.DataFrame)
    unread: pd.DataFrame = field(default_factory=pd.DataFrame)
    names: dict[str, str] = field(default_factory=dict)
    is_estimate: bool = False
    is_shallow: bool = False
    commits: int = 0
    projects: int = 0

    @cached_property
    def tightest(self) -> str | None:
        """The loader with the least headroom at its last point."""
        return tightest(self.series)

    @cached_property
    def line(self) -> pd.DataFrame:
        """That loader's rows of `series`. The finding, the claim and the runway are about them."""
        return self.series[self.series["loader"] == self.tightest].reset_index(drop=True)

    @property
    def has_several(self) -> bool:
        """Whether `series` has more than one agent's line."""
        return bool(self.series["loader"].nunique() > 1)

    @property
    def outlook(self) -> Outlook | None:
        """The last `headroom`, with its `shortfall` and `runway`; `None` if no start-up was measured."""
        return outlook(self.line, self.target_tokens) if len(self.line) else None

    @property
    def estimate_range(self) -> tuple[int, int] | None:
        """The last headroom if the true count is 30% more or fewer; `None` unless it was estimated."""
        if not self.is_estimate:
            return None
        last = self.line.iloc[-1]
        error = math.ceil(int(last["tokens"]) * tokens.RATIO_ERROR)
        return int(last["headroom"]) - error, int(last["headroom"]) + error

    @property
    def main_turns(self) -> pd.DataFrame:
        """The main agent's rows of `turns`, or all where the transcripts are of sub-agents only."""
        main = self.turns[self.turns["agent"] == agent_logs.MAIN]
        return main if len(main) else self.turns

    def whose(self, loader: str | None) -> str:
        """What to call a loader's line in a sentence."""
        noun = "start-up headroom" if len(self.turns) else "headroom"
        return f"{self.names[loader]}'s {noun}" if loader in self.names else noun

    @property
    def trend(self) -> str:
        """Where the tightest line began and ended, without a full stop."""
        return wording.trend(self.line, self.whose(self.tightest), self.expect)

    @property
    def finding(self) -> str:
        if len(self.turns):
            last = agent_logs.last_startups(self.main_turns)
            sentences = [
                wording.cost(last[last["agent"] == agent_logs.MAIN], last[:0], self.names, "a measured "),
                f"{self.trend}." if len(self.series) != 1 else "",
                f"{wording.fullest_turn(self.main_turns)}.",
                f"{share}." if (share := wording.estimate_share(self.estimates)) else "",
            ]
        else:
            sentences = [
                wording.cost(self.agents, self.subagents, self.names, "about " if self.is_estimate else ""),
                wording.losses(self.series, self.names),
                f"{self.trend}.",
                wording.largest(self.largest_steps),
            ]
        return " ".join(filter(None, sentences))

    @property
    def terms(self) -> dict[str, str]:
        """The study's own words that this result uses, with their meanings."""
        return wording.terms(self.series, has_turns=bool(len(self.turns)), has_claim=bool(len(self.claim)))

    def for_reading(self) -> pd.DataFrame:
        """`series` without the columns that only place or mark a point."""
        hidden = ["reversal", "checkpoint", "day"] + ([] if self.names else ["loader"])
        return self.series.drop(columns=hidden, errors="ignore")

    def costs(self) -> pd.DataFrame:
        """`startup_tokens` and `lost_bytes` over all agents, then of each agent and sub-agent, a row each."""
        return budget.costs(self.agents, self.subagents)

    def plot(self, checks: Iterable[Check] = ()) -> Figure:
        """Headroom at start-up above its steps, or through the conversation if there was only one.

        The title names those of `checks` that failed.
        """
        if len(self.turns) and len(self.series) < 2:
            return figures.conversations(self, checks)
        return figures.level(self, checks)

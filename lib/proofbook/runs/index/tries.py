"""A check that passes on a small p-value, judged with the other tries that a batch made at it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from proofbook.base.findings import Status, worst
from proofbook.runs.executors import Outcome
from proofbook.study.folder import Run


class Try(NamedTuple):
    """A check that passed on its own."""

    run: int
    check: str
    tries: int
    p: float
    adjusted: float
    holds: bool


def by_notebook(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    """A batch's grids. Runs that it lists one by one were tried just the same."""
    grids: dict[Path, list[Outcome]] = {}
    for outcome in outcomes:
        grids.setdefault(outcome.job.notebook.path, []).append(outcome)
    return list(grids.values())


def adjusted_verdicts(outcomes: Sequence[Outcome]) -> list[tuple[Run, Status]]:
    """Each finished run, with its verdict among the other tries."""
    found = []
    for grid in by_notebook(outcomes):
        runs = [outcome.run for outcome in grid if outcome.run]
        lucky = {each.run for each in passes(runs) if not each.holds}
        found += [(run, verdict(run, at in lucky)) for at, run in enumerate(runs)]
    return found


def verdict(run: Run, may_be_luck: bool) -> Status:
    return worst([run.verdict, "open"]) if may_be_luck else run.verdict


def passes(runs: Sequence[Run]) -> list[Try]:
    """Each pass of a check that several runs tried, with Holm's adjustment over those runs."""
    tried: dict[str, dict[int, float]] = {}
    for at, run in enumerate(runs):
        for name, check in run.results["checks"].items():
            if "p" in check:
                tried.setdefault(name, {})[at] = check["p"]
    if not (tried := {name: each for name, each in tried.items() if len(each) > 1}):
        return []
    from proofbook.base.paired import ALPHA, holm

    return [
        Try(at, name, len(p_values), p, float(adjusted), bool(adjusted < ALPHA))
        for name, p_values in tried.items()
        for (at, p), adjusted in zip(p_values.items(), holm([*p_values.values()]), strict=True)
        if runs[at].results["checks"][name]["status"] == "pass"
    ]

"""The call `wave_audit`, and its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal

import pandas as pd
from matplotlib.figure import Figure

from proofbook.agents.loading import examples, loaders
from proofbook.agents.loading.projects import checked_globs
from proofbook.agents.wave_audit import adoption, checks, containment, figures, harvests, ignores, waves
from proofbook.agents.wave_audit.counters import counter_table
from proofbook.agents.wave_audit.ignores import Mode
from proofbook.base import globs, uses
from proofbook.base.errors import InputError, unknown
from proofbook.base.findings import Check, Status, headline
from proofbook.base.results import Result
from proofbook.base.schemas import validated

WORKFLOW = (
    ".claude/agents/**/*.md",
    ".claude/commands/**/*.md",
    ".claude/skills/*/SKILL.md",
    ".claude/workflows/*.md",
    ".claude/workflows/*.js",
    ".claude/agent-memory/*/MEMORY.md",
)

Access = Literal["write", "read-only"]


@dataclass(frozen=True, repr=False, eq=False)
class WaveAudit(Result):
    """What a wave wrote and changed. Its `checks`, `level` and `report` follow from the other tables."""

    TABLES: ClassVar[dict[str, str]] = {
        "sub_files": "How far each sub file got",
        "changes": "Changes outside the wave since the base",
        "ignore_rules": "Git's answer for each path",
        "unharvested": "Every wave with a sub file that no harvest cites",
        "counters": "Outside stores",
        "report": "The report in five parts",
    }

    sub_files: pd.DataFrame
    changes: pd.DataFrame
    ignore_rules: pd.DataFrame
    unharvested: pd.DataFrame
    counters: pd.DataFrame
    wave: waves.Wave
    roles: Mapping[str, Access]
    allowed: Sequence[str]
    mode: Mode
    workflow_files: Sequence[str]

    def with_rule(self, counts_as: Mapping[str, Status]) -> "WaveAudit":
        """The same audit, with each kind of change judged by this mapping in place of `COUNTS_AS`."""
        rule = validated(dict[str, Status], counts_as, "with_rule")
        for kind in rule:
            if kind not in containment.COUNTS_AS:
                raise InputError(unknown("kind of change", kind, containment.COUNTS_AS))
        judged = self.changes["status"].map(containment.COUNTS_AS | rule)
        return replace(self, changes=self.changes.assign(counts_as=judged))

    @cached_property
    def checks(self) -> dict[str, Check]:
        return {
            "scaffold": checks.scaffold(self.wave, self.sub_files, self.roles),
            "ignored": checks.ignored(self.wave, self.ignore_rules, self.mode),
            "contained": checks.contained(self.wave, self.changes),
            "harvested": checks.harvested(self.wave, self.sub_files, self.unharvested),
            "counters": checks.counters(self.counters),
        }

    @property
    def level(self) -> str:
        """How far the team has got with waves: one of `LEVELS`."""
        return adoption.level(self.wave, self.checks, self.workflow_files)

    @property
    def report(self) -> pd.DataFrame:
        return adoption.report(self.wave, self.checks, self.level, self.roles, self.allowed, self.mode)

    @property
    def scope(self) -> dict[str, Any]:
        return {
            "wave": self.wave.folder if self.wave.is_named else "none",
            "mode": self.mode,
            "level": self.level,
        }

    @property
    def finding(self) -> str:
        return f"{adoption.finding(self.wave, self.checks)}."

    @property
    def summary(self) -> str:
        """The finding, with the cause of each check that does not pass."""
        return headline(self.finding, self.checks.values())

    def plot(self) -> Figure:
        return figures.wave_trail(self.sub_files, self.changes, self.checks, self.summary.removesuffix("."))


def wave_audit(
    repo: str | Path | None = None,
    wave: str | Path | None = None,
    base: str | None = None,
    roles: Mapping[str, Access] | None = None,
    allowed: str | Sequence[str] | None = None,
    mode: Mode = "ignored",
    counters: Mapping[str, Mapping[str, int] | Sequence[int]] | None = None,
    workflow: str | Sequence[str] = WORKFLOW,
) -> WaveAudit:
    """Audits one wave of sub-agents after it has run. It only reads the work tree and git's state.

    Parameters
    ----------
    repo
        The top of the work tree in which the wave ran. By default, an invented example.
    wave
        The wave's folder, as a path from there or by its name. Before the first wave, leave it out.
    base
        The commit before the wave.
    roles
        Each role, as "write" or "read-only".
    allowed
        Git globs of the files that the wave was meant to change.
    mode
        Whether git should have the wave's folder "ignored" or "tracked".
    counters
        Each outside store's count `before` and `after`.
    workflow
        Git globs of the workflow's own files, which no rule may ignore.

    Examples
    --------
    >>> audit = pb.wave_audit()
    >>> audit.changes.query("counts_as == 'fail'")["path"].tolist()
    ['notes-on-refunds.md']
    """
    if mode not in ("ignored", "tracked"):
        raise InputError(unknown("mode", mode, ["ignored", "tracked"]))
    team = validated(dict[str, Access], roles or {}, "roles")
    root, given = (
        repo,
        {"wave": wave, "base": base, "roles": team or None, "allowed": allowed, "counters": counters},
    )
    if root is None:
        root, usual = examples.built(uses.path("example", None, or_example="wave_audit/repository.yaml"))
        given = {name: usual.get(name) if value is None else value for name, value in given.items()}
    audit = _measure(root, mode, checked_globs("workflow", workflow), **given)
    if repo is not None:
        uses.files("repo", audit.wave.root, audit.wave.tree.files_read)
        uses.listing(
            "repo", audit.wave.root, [f"{globs.escaped(audit.wave.folder)}/*", f"{loaders.STORE}/**/*.md"]
        )
        uses.never_reuse("it reads a work tree")
        if base:
            uses.repository("base", audit.wave.root, base)
    return audit


def _measure(root: str | Path, mode: Mode, workflow: list[str], **given: Any) -> WaveAudit:
    wave = waves.open_wave(root, given["wave"] and str(given["wave"]), given["base"])
    roles, allowed = given["roles"] or {}, checked_globs("allowed", given["allowed"])
    workflow_files = ignores.workflow_files(wave, workflow)
    return WaveAudit(
        sub_files=harvests.sub_files(wave, roles),
        changes=containment.changes(wave, allowed),
        ignore_rules=ignores.ask(wave, mode, workflow_files, roles),
        unharvested=harvests.unharvested(wave),
        counters=counter_table(given["counters"]),
        wave=wave,
        roles=roles,
        allowed=allowed,
        mode=mode,
        workflow_files=workflow_files,
    )

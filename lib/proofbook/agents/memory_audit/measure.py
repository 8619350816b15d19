"""The call `memory_audit`, and its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import pandas as pd
from matplotlib.figure import Figure

from proofbook.agents.loading import examples, projects, rules
from proofbook.agents.loading.figures import room_taken
from proofbook.agents.memory_audit import archive, figures, loaded, pointers, upkeep
from proofbook.base import uses
from proofbook.base.files import read_json
from proofbook.base.findings import Check
from proofbook.base.results import Result

PROTECT = ("gotcha #", "anti-pattern", "recurring", "guard", "root-cause", "role baseline")


@dataclass(frozen=True, repr=False, eq=False)
class MemoryAudit(Result):
    """What an agent loads of a project's memory."""

    TABLES: ClassVar[dict[str, str]] = {
        "files": "Every file that the loader reads",
        "lost_headings": "Headings past the cap",
        "plan": "Files over their cap",
        "moves": "The spans that would move",
        "pointers": "Links, imports and quotations",
        "required": "Required phrases",
        "drift": "Bytes against the baseline",
        "cadence": "Recurring duties",
        "spans": "Every span, in bytes",
    }

    files: pd.DataFrame
    lost_headings: pd.DataFrame
    plan: pd.DataFrame
    moves: pd.DataFrame
    fates: pd.DataFrame
    pointers: pd.DataFrame
    required: pd.DataFrame
    drift: pd.DataFrame
    cadence: pd.DataFrame
    spans: pd.DataFrame
    checks: dict[str, Check]
    scope: dict[str, Any]
    cuts: str

    @property
    def finding(self) -> str:
        return self.cuts

    def plot(self) -> Figure:
        if self.files["share_of_cap"].notna().any():
            return figures.against_cap(self.files)
        return room_taken(self.files, "file")


def memory_audit(
    repo: str | Path | None = None,
    revision: str | None = None,
    loader: str = "claude-code",
    cap_bytes: int = 25_600,
    soft_cap_bytes: int = 30_720,
    index_cap_bytes: int = 20_480,
    keep_newest: int = 5,
    newest: Literal["bottom", "top"] = "bottom",
    protect: Sequence[str] = PROTECT,
    previous: str | None = None,
    required: Mapping[str, Sequence[str]] | None = None,
    baseline: Mapping[str, int] | None = None,
    cadence: Sequence[Any] | Mapping[str, Any] | None = None,
    as_of: Sequence[int | str] | None = None,
) -> MemoryAudit:
    """Measures how much of each memory file an agent loads.

    Examples
    --------
    >>> len(pb.memory_audit().plan)
    2
    """
    root, settings = repo, {}
    if root is None:
        root, settings = examples.built(uses.path("example", None, or_example="memory_audit/repository.yaml"))
    project = projects.open_project(root, revision)
    rule = rules.loader(loader, cap_bytes, soft_cap_bytes, index_cap_bytes)
    memory = loaded.measure(project.tree, rule)
    paths = [file.source.real for file in memory]
    if previous and Path(previous, "results.json").is_file():
        run = uses.path("previous", previous)
        earlier = pd.read_csv(run / "tables" / "files.csv")
        over_before = archive.over_in_run(read_json(run / "results.json"), earlier, rule)
    else:
        before = (
            uses.repository("previous", project.root, previous) if previous else project.commit_before(paths)
        )
        over_before = archive.over_at(project, before, rule, memory)
    plan = archive.plan(memory, over_before, protect, keep_newest, newest)
    followed = pointers.follow(project.tree, memory)
    if repo and project.files_on_disk is None:
        uses.repository("repo", project.root, revision)
    elif repo:
        uses.files("repo", project.root, project.files_on_disk or [])
        uses.never_reuse("it reads a work tree")
    sizes = baseline or settings.get("baseline")
    return MemoryAudit(
        files=loaded.files_table(memory, project.committed(paths)),
        lost_headings=loaded.lost_headings(memory),
        plan=plan.files,
        moves=plan.moves,
        fates=plan.parts,
        pointers=pointers.faults_first(followed),
        required=upkeep.coverage(memory, required or settings.get("required", {})),
        drift=upkeep.drift(memory, sizes) if sizes else pd.DataFrame(),
        cadence=upkeep.duties(cadence or settings.get("cadence", []), as_of or settings.get("as_of")),
        spans=loaded.spans_table(memory),
        checks={
            "within_cap": loaded.within_cap(memory),
            "pointers": pointers.all_resolve(followed),
            "stores": loaded.one_store_each(project.tree),
            "encoding": loaded.in_utf8(memory),
        },
        scope={
            "loader": rule.name,
            "version": rule.version,
            "limits": rules.described(rule.rule),
            "read": project.state,
        },
        cuts=loaded.finding(memory, rule),
    )

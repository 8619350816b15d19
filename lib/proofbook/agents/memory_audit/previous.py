"""Which files were over their cap at the audit before this one."""

from pathlib import Path

from proofbook.agents.loading import trees
from proofbook.agents.loading.parts import Loader
from proofbook.agents.loading.projects import Project
from proofbook.agents.loading.survey import Survey
from proofbook.agents.memory_audit import loaded
from proofbook.agents.memory_audit.loaded import MemoryFile
from proofbook.base import git, uses
from proofbook.base.errors import InputError
from proofbook.base.files import read_json
from proofbook.base.phrases import listed
from proofbook.base.tables import read_table

Over = set[tuple[str, str]]  # loader and path


def over_before(
    previous: str | Path | None, project: Project, chosen: list[Loader], files: list[MemoryFile]
) -> tuple[Over, str | None]:
    """Also says what that audit was, if there is one. `previous` is a run folder or a git revision."""
    if previous and Path(previous, "results.json").is_file():
        return _in_run(uses.path("previous", previous), chosen)
    if previous:
        commit: str | None = uses.repository("previous", project.root, str(previous))
    else:
        commit = project.commit_before([file.source.real for file in files])
    if not commit:
        return set(), None
    cutting = {file.loader.name for file in files if file.load.lost_bytes}
    try:
        tree = trees.at_commit(project.root, commit) if cutting else project.tree
        earlier = loaded.measure(
            [Survey(tree, each, everywhere=True) for each in chosen if each.name in cutting]
        )
    except git.PartialCloneError:
        if previous:
            raise
        return set(), None  # Like a shallow clone, it has no earlier commit to read.
    return {(file.loader.name, file.path) for file in earlier if file.load.lost_bytes}, f"commit {commit:.10}"


def _in_run(folder: Path, chosen: list[Loader]) -> tuple[Over, str]:
    results = read_json(folder / "results.json")
    if not isinstance(results, dict) or results.get("study") != "memory-audit":
        raise InputError("previous: that is no run of memory-audit; name another")
    earlier, names = results["scope"]["loader"], [each.name for each in chosen]
    if earlier not in ("auto", *names):
        raise InputError(
            f"previous: that run audited the loader {earlier}, not {listed(names)}; name another"
        )
    table = read_table(folder / "tables" / "files.csv", ["path", "status"])
    over = table[table["status"].isin(loaded.OVER)]
    # A run of format 1 had one loader, and no column for it.
    owners = over["loader"] if "loader" in over else [earlier] * len(over)
    return set(zip(owners, over["path"], strict=True)), f"the run in {folder.name}"

"""How fast a history is read, against a git call for each commit, and how the audit grows with its files.

python benchmarks/memory_speed.py [REPOSITORY]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from memory_workloads import STORE, headroom, memories, memory_audit, working_history, write_history
from proofbook.base import git
from timing import best_seconds

COMMITS = 10_000
HOT = ["CLAUDE.md", "docs/building.md", ".claude/rules", STORE]


def by_ls_tree(repo: Path) -> list[int]:
    """The baseline: the hot files' bytes at each first-parent commit, by one `git ls-tree` for each."""
    totals = []
    for commit in git.git_text(repo, "rev-list", "--first-parent", "--reverse", "HEAD").split():
        command = ["git", "-C", str(repo), "ls-tree", "-r", "--format=%(objectsize)", commit, "--", *HOT]
        totals.append(sum(map(int, subprocess.run(command, capture_output=True, check=True).stdout.split())))
    return totals


def time_history(repo: Path) -> None:
    totals: list[int] = []
    baseline = best_seconds(lambda: totals.extend(by_ls_tree(repo)), repeats=1)
    print(f"{len(totals):,} commits, one git ls-tree each: {baseline:.2f} s")
    globs = {"repo": repo, "files": HOT}
    if _levels(headroom(globs)["bytes"].tolist()) != _levels(totals):
        raise SystemExit("the series differs from the baseline's")
    for name, parameters in (("the same files' sizes", globs), ("what the loader reads", {"repo": repo})):
        seconds = best_seconds(lambda parameters=parameters: headroom(parameters))
        print(f"  {name}: {seconds:.2f} s, {baseline / seconds:.1f} times as fast (goal: at least 30)")


def _levels(totals: list[int]) -> list[int]:
    return [total for before, total in zip([0, *totals], totals, strict=False) if total != before]


def time_audit(folder: Path) -> None:
    repos = [write_history(folder / str(count), memories(count)) for count in (100, 1_000)]
    few, many = (best_seconds(lambda repo=repo: memory_audit({"repo": repo})) for repo in repos)
    print(f"Audit of 100 memory files: {few:.2f} s; of 1,000: {many:.2f} s")
    print(f"  {many / few:.1f} times as long (goal: at most 12)")


if __name__ == "__main__":
    if sys.argv[1:]:
        time_history(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            time_history(write_history(Path(scratch, "history"), working_history(COMMITS)))
            time_audit(Path(scratch))

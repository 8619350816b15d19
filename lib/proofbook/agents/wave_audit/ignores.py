"""Whether git ignores a wave's scratch files, and keeps the workflow's own. Only git is asked."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Literal

import pandas as pd

from proofbook.agents.loading import loaders
from proofbook.agents.wave_audit.waves import PLAN, Wave
from proofbook.base import git, globs

TEAMS = ".claude/agent-teams"

Mode = Literal["ignored", "tracked"]


def workflow_files(wave: Wave, patterns: Sequence[str]) -> list[str]:
    """The files that match these git globs, ignored or not, outside every wave."""
    pathspecs = globs.pathspecs(patterns)
    found = (
        git.git_paths(wave.root, "ls-files", "-z", "--cached", "--others", "--", *pathspecs)
        if pathspecs
        else []
    )
    return sorted(
        {path for path in found if posixpath.dirname(path) not in wave.waves and wave.tree.is_file(path)}
    )


def ask(wave: Wave, mode: Mode, workflow: list[str], roles: Iterable[str]) -> pd.DataFrame:
    """A row for each path that matters, with the rule that decides it and any `fault`.

    A folder is judged by the files in it, or by one that it would hold: a rule such as `wave-*/` matches
    only folders, and git cannot tell that a path which is not there yet would be one.
    """
    tracked = set(git.git_paths(wave.root, "ls-files", "-z"))
    present = {*tracked, *wave.tree.under(wave.folder), *wave.tree.under(TEAMS)}
    in_wave = sorted(filter(wave.holds, present)) or [f"{wave.folder}/{PLAN}"]
    in_teams = sorted(path for path in present if path.startswith(TEAMS + "/")) or [
        f"{TEAMS}/team/config.json"
    ]
    own = sorted({*workflow, *(f"{loaders.STORE}/{role}/MEMORY.md" for role in roles)})
    wanted = (
        dict.fromkeys(own, "not ignored") | dict.fromkeys(in_teams, "ignored") | dict.fromkeys(in_wave, mode)
    )

    # Without --no-index git says nothing of a tracked file. Its exit code is no answer: `!name` matches too.
    asked = os.fsencode("".join(f"./{wave.tree.resolve(path) or path}\0" for path in wanted))
    options = ("-z", "--stdin", "--verbose", "--non-matching", "--no-index")
    fields = git.git_paths(wave.root, "check-ignore", *options, stdin=asked, ok=(0, 1))
    rows = []
    for (path, should), source, line, pattern in zip(
        wanted.items(), fields[::4], fields[1::4], fields[2::4], strict=True
    ):
        is_ignored = bool(pattern) and not pattern.startswith("!")
        if should == "ignored":
            fault = "not ignored" if not is_ignored else "force-added" if path in tracked else None
        else:
            is_left_out = should == "tracked" and path in present and path not in tracked
            fault = "ignored" if is_ignored else "not tracked" if is_left_out else None
        file = f"the user's {PurePath(source).name}" if PurePath(source).is_absolute() else source
        rows.append((path, should, fault, f"{file}:{line}: {pattern}" if pattern else None))
    return pd.DataFrame(rows, columns=["path", "should_be", "fault", "rule"], dtype=object)

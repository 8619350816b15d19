"""The one place that calls git. No call here refreshes an index, starts a monitor or fetches."""

import os
import subprocess
from collections.abc import Container, Mapping
from pathlib import Path

from proofbook.base.errors import InputError

_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "log.showSignature=false", "color.ui=false")
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Inside a git hook these point at the hook's repository, not at the one that was asked for.
REDIRECTS = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}


def git(
    repo: str | Path,
    *arguments: str,
    stdin: bytes = b"",
    ok: Container[int] = (0,),
    env: Mapping[str, str] | None = None,
) -> bytes:
    """Git's output, or an `InputError` with its complaint when the exit code is not in `ok`."""
    command = ["git", "-C", str(repo), *(part for each in _SETTINGS for part in ("-c", each)), *arguments]
    inherited = {name: value for name, value in os.environ.items() if name not in REDIRECTS}
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env={**inherited, **_ENVIRONMENT, **(env or {})}
        )
    except FileNotFoundError:
        raise InputError("git is not installed, or not on the PATH") from None
    if done.returncode not in ok:
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        if complaint.startswith("not a git repository"):
            complaint = "not a git repository; name a work tree or a bare repository"
        raise InputError(f"{repo}: {complaint or f'git {arguments[0]} failed'}")
    return done.stdout


def git_text(repo: str | Path, *arguments: str, ok: Container[int] = (0,)) -> str:
    return os.fsdecode(git(repo, *arguments, ok=ok)).rstrip("\n")


def git_paths(repo: str | Path, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,)) -> list[str]:
    """The fields of a command that was given `-z`."""
    return os.fsdecode(git(repo, *arguments, stdin=stdin, ok=ok)).split("\0")[:-1]


def resolve_commit(repo: str | Path, revision: str | None = None) -> str:
    name = revision or "HEAD"
    commit = git_text(
        repo, "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}", ok=(0, 1)
    )
    if not commit:
        cause = "the history is empty; make a commit first" if name == "HEAD" else f"no commit named {name!r}"
        raise InputError(f"{repo}: {cause}")
    return commit


def work_tree(folder: str | Path) -> Path | None:
    """The top of the work tree that holds `folder`, if there is one."""
    try:
        return Path(git_text(folder, "rev-parse", "--show-toplevel"))
    except InputError:
        return None


def checkout_state(folder: Path) -> dict[str, str | bool] | None:
    """The commit and whether tracked files differ from it; `None` outside a work tree with a commit."""
    try:
        lines = git_text(folder, "status", "--porcelain=v2", "--branch", "--untracked-files=no").split("\n")
    except InputError:
        return None
    commit = lines[0].split()[-1]
    dirty = any(not line.startswith("#") for line in lines)
    return None if commit == "(initial)" else {"commit": commit, "dirty": dirty}

"""The one place that calls git. No call here refreshes an index, starts a monitor or fetches."""

import os
import subprocess
from collections.abc import Container, Mapping
from pathlib import Path

from proofbook.base.errors import InputError

# Each of these would change an answer, or start a program. The settings that say how a checkout was made, such
# as core.autocrlf, must stay, and so must safe.directory. Git reads /dev/null as an empty file on Windows too.
_SETTINGS = (
    "color.ui=false",
    "color.diff=false",
    "color.status=false",
    "core.attributesFile=/dev/null",
    "core.excludesFile=/dev/null",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.useReplaceRefs=false",
    "diff.ignoreSubmodules=none",
    "diff.orderFile=/dev/null",
    "diff.relative=false",
    "diff.renames=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "status.renames=false",
)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Inside a git hook these point at the hook's repository, not at the one that was asked for.
REDIRECTS = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}
_NOT_INHERITED = REDIRECTS | {f"GIT_{mode}_PATHSPECS" for mode in ("GLOB", "NOGLOB", "LITERAL", "ICASE")}

_MOST_LINES = 10
_PARTIAL_CLONE = (
    "this partial clone lacks contents that are needed, and proofbook never fetches; "
    "run `git fetch --refetch --no-filter`, or clone without --filter"
)


class NoHistoryError(InputError):
    """There is no repository, no commit or no git. Unlike a refusal by git, that may suit the caller."""


class PartialCloneError(InputError):
    """The clone was made with `--filter`, and lacks an object."""


def git(
    repo: str | Path,
    *arguments: str,
    stdin: bytes = b"",
    ok: Container[int] = (0,),
    env: Mapping[str, str] | None = None,
) -> bytes:
    """Git's output, or an `InputError` with its complaint when the exit code is not in `ok`."""
    command = ["git", "-C", str(repo), *(part for each in _SETTINGS for part in ("-c", each)), *arguments]
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env={**inherited, **_ENVIRONMENT, **(env or {})}
        )
    except FileNotFoundError:
        raise NoHistoryError("git is not installed, or not on the PATH") from None
    if done.returncode not in ok:
        raise _complaint(repo, done.stderr.decode(errors="replace"), arguments[0])
    return done.stdout


def _complaint(repo: str | Path, stderr: str, command: str) -> InputError:
    """All that git said, since its remedy comes after the first line."""
    if "not a git repository" in stderr:
        return NoHistoryError(f"{repo}: not a git repository; name a work tree or a bare repository")
    if "promisor remote" in stderr or "lazy fetching disabled" in stderr:
        return PartialCloneError(f"{repo}: {_PARTIAL_CLONE}")
    lines = [line.strip().removeprefix("fatal: ") for line in stderr.splitlines() if line.strip()]
    return InputError(f"{repo}: " + ("\n".join(lines[-_MOST_LINES:]) or f"git {command} failed"))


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
    if not commit and name == "HEAD":
        raise NoHistoryError(f"{repo}: the history is empty; make a commit first")
    if not commit:
        remedy = "; this clone is shallow, so fetch that commit, or run `git fetch --deepen=1` for a parent"
        raise InputError(f"{repo}: no commit named {name!r}{remedy if is_shallow(repo) else ''}")
    return commit


def is_shallow(repo: str | Path) -> bool:
    return git_text(repo, "rev-parse", "--is-shallow-repository") == "true"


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

"""The one glob dialect, which is git's `:(glob)`: `*` stays inside a folder, and `**` crosses folders.

A pattern starts at the root. One without a wildcard also matches all that is under the folder it names.
Braces, as in `*.{md,txt}`, stand for one pattern each. In `matching`, a pattern that starts with `!` leaves files out.
"""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from proofbook.base.digests import files_under
from proofbook.base.errors import InputError

MAX_EXPANSIONS = 1_000

_WILDCARD = re.compile(r"[*?\[\\]")


def expanded(patterns: Iterable[str]) -> list[str]:
    """Without braces, which git itself does not read."""
    import bracex

    try:
        return [
            each.removeprefix("./")
            for pattern in patterns
            for each in bracex.expand(pattern, keep_escapes=True, limit=MAX_EXPANSIONS)
        ]
    except bracex.ExpansionLimitException:
        raise InputError(f"the braces of a glob stand for over {MAX_EXPANSIONS:,} patterns") from None


def pathspecs(patterns: Iterable[str]) -> list[str]:
    """For git to match."""
    return [f":(glob){each}" for each in expanded(patterns)]


def escaped(name: str) -> str:
    """A pattern that matches this path alone."""
    return re.sub(r"[*?\[\\{}]", r"\\\g<0>", name)


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A test of POSIX paths from the root."""
    from wcmatch import glob

    plain = expanded(patterns)
    folders = [f"{each.rstrip('/')}/**" for each in plain if not _WILDCARD.search(each)]
    return glob.compile(plain + folders, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX, limit=0).match


def matching(root: Path, patterns: Iterable[str], follow_links: bool = False) -> list[str]:
    """The files under `root` that match, sorted. Only the folders that a pattern can reach are walked."""
    found: set[str] = set()
    by_start: dict[str, list[str]] = {}
    patterns = expanded(patterns)
    is_left_out = matcher(each[1:] for each in patterns if each.startswith("!"))
    for pattern in (each for each in patterns if not each.startswith("!")):
        fixed = _WILDCARD.split(pattern)[0]
        by_start.setdefault(fixed.rstrip("/") if fixed == pattern else fixed.rpartition("/")[0], []).append(
            pattern
        )
    for start, group in by_start.items():
        if (root / start).is_file():
            names = [start]
        else:
            is_deep = any("**" in each or not _WILDCARD.search(each) for each in group)
            depth = (
                None if is_deep else max(each.removeprefix(start).lstrip("/").count("/") for each in group)
            )
            skips = partial(_is_left_out, is_left_out, start)
            names = [
                f"{start}/{name}".lstrip("/")
                for name in files_under(root / start, depth, follow_links, skips)
            ]
        found.update(filter(matcher(group), names))
    return sorted(name for name in found if not is_left_out(name))


def _is_left_out(matches: Callable[[str], bool], start: str, folder: str) -> bool:
    """Whether any file in it would be."""
    return matches(f"{start}/{folder}/_".lstrip("/"))

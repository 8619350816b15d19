"""What each agent starts with at every commit that changed it, from one pass over the history."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from proofbook.agents.headroom.series import dated
from proofbook.agents.loading import tokens
from proofbook.agents.loading.loaders import Loader
from proofbook.agents.loading.startup import Loaded, Startup
from proofbook.agents.loading.trees import ABSENT, LINK, SUBMODULE, Blobs, GitTree
from proofbook.base import git, globs
from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import listed, printable

MAX_COMMITS = 500_000
LABEL_DIGITS = 10
# In the place of a loader's name, for files that were named by globs.
NAMED_FILES = "files"

Count = Callable[[bytes], int]


class _Commit(NamedTuple):
    id: str
    time: int
    subject: str
    changes: list[tuple[str, str, str]]  # path, new mode, new object id


class _Size(NamedTuple):
    bytes: int
    tokens: int | None  # where a tokenizer counts
    lost_bytes: int = 0


_NOTHING = _Size(0, None)


class _Point(NamedTuple):
    commit: _Commit
    size: _Size
    shared: _Size  # without any sub-agent's memory
    source: str


class _Line(NamedTuple):
    """A loader's points, and what it loads at the last commit."""

    points: list[_Point]
    shared: dict[str, _Size]
    memories: dict[str, tuple[str, _Size]]  # each sub-agent's file


@dataclass(frozen=True)
class History:
    """`points` has a row for each loader and commit. The other tables are of the last commit."""

    points: pd.DataFrame
    agents: pd.DataFrame
    subagents: pd.DataFrame
    files: pd.DataFrame
    is_shallow: bool


def read_history(
    repo: Path,
    commit: str,
    loaders: Sequence[Loader],
    files: Sequence[str] | None = None,
    *,
    agent: str | None = None,
    folder: str = "",
    window_tokens: int,
    bytes_per_token: float,
    count_tokens: Count | None = None,
) -> History:
    """Follows the files that match the git globs `files`, or else what each loader reads at start-up.

    A sub-agent starts with its own memory only, so one memory counts: that of `agent`, or else the largest.
    """
    count = cache(count_tokens) if count_tokens else None
    if files:
        lines = {NAMED_FILES: _named_line(repo, commit, files, count)}
    else:
        log = _log(repo, commit, [])
        tree = _Replay(Blobs(repo), log)
        tree.prefetch(path for path in list(tree.versions) if any(each.may_read(path) for each in loaders))
        followers = {
            each.name: _Follower(Startup(tree, each, folder, window_tokens), agent, count) for each in loaders
        }
        lines = _loader_lines(tree, log, followers)
        known = set().union(*(each.agents for each in followers.values()))
        if agent and agent not in known:
            raise InputError(unknown("agent", agent, known))
    if not any(line.points for line in lines.values()):
        if not files and not loaders:
            raise InputError(
                f"{repo}: no agent's files are in this commit; set `loader`, or name them in `files`"
            )
        names = listed(each.name for each in loaders)
        wanted = f"matches {listed(files)}" if files else f"is read by {names} at start-up"
        remedy = "check the globs" if files else "check `loader` and `folder`, or name the files in `files`"
        raise InputError(f"{repo}: no committed file {wanted}; {remedy}")
    return _tables(lines, bytes_per_token, git.is_shallow(repo))


def _tables(lines: dict[str, _Line], bytes_per_token: float, is_shallow: bool) -> History:
    def in_tokens(size: _Size) -> int:
        return tokens.estimated(size.bytes, bytes_per_token) if size.tokens is None else size.tokens

    def cost(sizes: Iterable[_Size]) -> tuple[int, int]:
        total = _sum(sizes)
        return total.bytes, in_tokens(total)

    points, agents, subagents, files = [], [], [], []
    for name, (line, shared, memories) in lines.items():
        columns = {
            "loader": name,
            "label": [each.commit.id[:LABEL_DIGITS] for each in line],
            **dated([each.commit.time for each in line]),
            "bytes": [each.size.bytes for each in line],
            "tokens": [in_tokens(each.size) for each in line],
            "lost_bytes": [each.size.lost_bytes for each in line],
            "shared_tokens": [in_tokens(each.shared) for each in line],
            "source": [each.source for each in line],
            "subject": [printable(each.commit.subject) for each in line],
        }
        if line:
            points.append(pd.DataFrame(columns))
        lost = line[-1].size.lost_bytes if line else 0
        agents.append((name, *cost(shared.values()), lost))
        subagents += [
            (name, who, *cost([*shared.values(), size]), size.lost_bytes)
            for who, (_, size) in memories.items()
        ]
        fullest = sorted(memories.values(), key=lambda each: -each[1].bytes)[:1]
        largest_first = sorted([*shared.items(), *fullest], key=lambda each: (-each[1].bytes, each[0]))
        files += [(name, path, size.bytes, size.lost_bytes) for path, size in largest_first]
    sizes = ["startup_bytes", "startup_tokens", "lost_bytes"]
    return History(
        pd.concat(points, ignore_index=True),
        pd.DataFrame(agents, columns=["loader", *sizes]),
        pd.DataFrame(sorted(subagents), columns=["loader", "agent", *sizes]),
        pd.DataFrame(files, columns=["loader", "path", "bytes", "lost_bytes"]),
        is_shallow,
    )


def _sum(sizes: Iterable[_Size]) -> _Size:
    size = lost = 0
    counted = None
    for each in sizes:
        size, lost = size + each.bytes, lost + each.lost_bytes
        if each.tokens is not None:
            counted = (counted or 0) + each.tokens
    return _Size(size, counted, lost)


def _log(repo: Path, commit: str, pathspecs: list[str]) -> list[_Commit]:
    """Oldest first. A merge shows what it brought to the main line; a rename is a removal and an addition."""
    options = "--raw -z --first-parent --diff-merges=first-parent --relative --no-abbrev"
    shape = "--format=%H %ct %s", f"--max-count={MAX_COMMITS + 1}"
    fields = iter(git.git_paths(repo, "log", *options.split(), *shape, commit, "--", *pathspecs))
    log = []
    changes: list[tuple[str, str, str]] = []
    for field in fields:
        if field.startswith((":", "\n:")):
            _, mode, _, object_id, _ = field.split()
            changes.append((next(fields), mode, object_id))
        else:
            commit_id, time, subject = field.split(" ", 2)
            log.append(_Commit(commit_id, int(time), subject, changes := []))
    if len(log) > MAX_COMMITS:
        raise InputError(f"{repo}: over the limit of {MAX_COMMITS:,} commits; measure a shallow clone")
    return log[::-1]


class _Replay(GitTree):
    """A tree that moves through the history.

    A folder lists every name that it ever held, so a loader looks for its files before they are there.
    """

    def __init__(self, blobs: Blobs, log: list[_Commit]) -> None:
        self.versions: dict[str, list[str]] = defaultdict(list)
        links = []
        for commit in log:
            for path, mode, object_id in commit.changes:
                if mode == LINK:
                    links.append((object_id, path))
                elif mode not in (ABSENT, SUBMODULE):
                    self.versions[path].append(object_id)
        blobs.fetch(dict(links))
        super().__init__(blobs, {}, {*self.versions, *(path for _, path in links)})
        self.fetched: set[str] = set()

    def apply(self, path: str, mode: str, object_id: str) -> None:
        self.entries.pop(path, None)
        if mode not in (ABSENT, SUBMODULE):
            self.entries[path] = mode, object_id

    def prefetch(self, paths: Iterable[str]) -> None:
        """Every version at once, so git is called for each new file at most, never for each commit."""
        if new := [path for path in paths if path not in self.fetched]:
            self.fetched.update(new)
            self.blobs.fetch({object_id: path for path in new for object_id in self.versions[path]})


class _Follower:
    """Keeps one loader's line as the tree moves."""

    def __init__(self, startup: Startup, agent: str | None, count: Count | None) -> None:
        self.startup, self.agent = startup, agent
        self.agents: set[str] = set()
        self.points: list[_Point] = []
        self.shared, self.memories = _Sizes(count), _Sizes(count)
        self.shared_total = self.fullest = _NOTHING

    def follow(self, commit: _Commit, changed: set[str]) -> None:
        self.startup.update(changed)
        memories = self.startup.memories
        if self.agent:
            self.agents.update(memories)
            memories = {who: each for who, each in memories.items() if who == self.agent}
        if moved := self.shared.update(self.startup.shared):
            self.shared_total = _sum(self.shared.sizes.values())
        if moved_memories := self.memories.update(memories):
            own = self.memories.sizes.values()
            largest = max(own, key=_weight, default=_NOTHING)
            self.fullest = _Size(largest.bytes, largest.tokens, sum([each.lost_bytes for each in own]))
        if moved or moved_memories:
            total = _sum([self.shared_total, self.fullest])
            self.points.append(_Point(commit, total, self.shared_total, max(moved + moved_memories)[1]))

    @property
    def line(self) -> _Line:
        memories = {who: (self.memories.loaded[who].path, size) for who, size in self.memories.sizes.items()}
        return _Line(self.points, self.shared.sizes, memories)


class _Sizes:
    """The size of each thing that a loader loads. Only what has changed is weighed again."""

    def __init__(self, count: Count | None) -> None:
        self.count = count
        self.loaded: dict[str, Loaded] = {}
        self.sizes: dict[str, _Size] = {}

    def update(self, now: dict[str, Loaded]) -> list[tuple[int, str]]:
        """Returns each file that came, went or was edited, after the bytes by which it grew or shrank."""
        if now == self.loaded:
            return []
        before, self.loaded = self.loaded, dict(now)
        moved = []
        for key, each in now.items():
            if each != before.get(key):
                old = self.sizes.get(key, _NOTHING)
                new = _Size(len(each.text), self.count(each.text) if self.count else None, each.lost_bytes)
                self.sizes[key] = new
                moved.append((abs(new.bytes + new.lost_bytes - old.bytes - old.lost_bytes), each.path))
        return moved + [(self.sizes.pop(key).bytes, before[key].path) for key in before.keys() - now.keys()]


def _weight(size: _Size) -> int:
    return size.bytes if size.tokens is None else size.tokens


def _loader_lines(tree: _Replay, log: list[_Commit], followers: dict[str, _Follower]) -> dict[str, _Line]:
    for commit in log:
        for change in commit.changes:
            tree.apply(*change)
        paths = [path for path, _, _ in commit.changes]
        for follower in followers.values():
            if changed := follower.startup.watched.intersection(paths):
                follower.follow(commit, changed)
    return {name: follower.line for name, follower in followers.items()}


def _named_line(repo: Path, commit: str, patterns: Sequence[str], count: Count | None) -> _Line:
    """Files count whole. The target of a matching link counts once, whether or not it matches too."""
    log = _log(repo, commit, globs.pathspecs(patterns))
    matched = {path for each in log for path, _, _ in each.changes}
    if any(mode == LINK for each in log for _, mode, _ in each.changes):
        log = _log(repo, commit, [])  # A link's target may be anywhere.
    blobs = Blobs(repo)
    tree = _Replay(blobs, log)
    measured: set[str] = set()

    def prepare(paths: set[str]) -> None:
        if count:
            tree.prefetch(sorted(paths))
        blobs.measure(each for path in paths - measured for each in tree.versions[path])
        measured.update(paths)

    prepare(matched)
    points = []
    size = counted = 0
    objects: dict[str, str] = {}  # of the files that count
    links: set[str] = set()
    targets: set[str] = set()
    for each in log:
        changed = []
        for path, mode, object_id in each.changes:
            tree.apply(path, mode, object_id)
            if path in matched or path in targets:
                changed.append(path)
                (links.add if mode == LINK and path in matched else links.discard)(path)
        if links or targets:
            before, targets = targets, {real for link in links if (real := tree.file(link))} - matched
            prepare(targets)
            changed += sorted(before ^ targets)
        for path in changed:
            counts = tree.is_file(path) and (path in matched or path in targets)
            old, new = objects.pop(path, None), tree.entries[path][1] if counts else None
            for sign, blob in ((-1, old), (1, new)):
                if blob:
                    size += sign * blobs.sizes[blob]
                    counted += sign * count(blobs.contents[blob]) if count else 0
            if new:
                objects[path] = new
        if changed:
            total = _Size(size, counted if count else None)
            points.append(_Point(each, total, total, changed[0]))
    last = {
        path: _Size(blobs.sizes[blob], count(blobs.contents[blob]) if count else None)
        for path, blob in objects.items()
    }
    return _Line(points, last, {})

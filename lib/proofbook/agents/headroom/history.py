"""The size of the hot files at every commit that changed them, from one pass over the history."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from proofbook.agents.loading import loaders, references, rules
from proofbook.agents.loading.loaders import Source
from proofbook.agents.loading.rules import Loader
from proofbook.agents.loading.trees import ABSENT, LINK, SUBMODULE, Blobs, GitTree
from proofbook.base import git
from proofbook.base.errors import InputError, unknown
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed

MAX_COMMITS = 500_000
LABEL_DIGITS = 10

Count = Callable[[bytes], int]


class _Commit(NamedTuple):
    id: str
    time: int
    changes: list[tuple[str, str, str]]  # path, new mode, new object id


# A commit, the total after it, and a hot file that it changed.
_Point = tuple[_Commit, int, str]


@dataclass(frozen=True)
class History:
    """`points` has a row a commit, and `files` a row for each file that is hot at the last."""

    points: pd.DataFrame
    files: pd.DataFrame
    is_shallow: bool


def read_history(
    repo: Path,
    commit: str,
    loader: Loader,
    files: Sequence[str] | None = None,
    *,
    agent: str | None = None,
    folder: str = "",
    count_tokens: Count | None = None,
) -> History:
    """The hot files are those that match the git globs `files`, or else what `loader` reads at start-up.

    An agent starts with its own memory only, so one memory counts: that of `agent`, or else the largest.
    """
    log = _log(repo, commit, [f":(glob){glob}" for glob in files or ()])
    matched = {path for each in log for path, _, _ in each.changes} if files else set()
    if files and any(mode == LINK for each in log for _, mode, _ in each.changes):
        log = _log(repo, commit, [])  # A link's target may be anywhere.
    blobs = Blobs(repo)

    def replay(count: Count | None) -> tuple[list[_Point], dict[str, int]]:
        tree = _Replay(blobs, log)
        if files:
            return _matching(tree, log, matched, count)
        return _Startup(tree, loader, agent, folder, count or len).replay(log)

    points, last = replay(None)
    if not points:
        wanted = f"matches {listed(files)}" if files else f"is read by {loader.name} at start-up"
        raise InputError(
            f"{repo}: no committed file {wanted}; check `loader`, or name the hot files in `files`"
        )
    commits, sizes, paths = zip(*points, strict=True)
    times = np.array([each.time for each in commits])
    frame = pd.DataFrame(
        {
            "label": [each.id[:LABEL_DIGITS] for each in commits],
            "date": times.astype("datetime64[s]").astype("datetime64[D]").astype(str),
            # A rebase or a wrong clock can date a commit before its parent.
            "day": (np.maximum.accumulate(times) - times[0] // 86_400 * 86_400) / 86_400,
            "bytes": sizes,
            "source": paths,
        }
    )
    if count_tokens:
        frame["tokens"] = [total for _, total, _ in replay(count_tokens)[0]]
    largest = pd.DataFrame(
        sorted(last.items(), key=lambda each: (-each[1], each[0])), columns=["path", "bytes"]
    )
    return History(frame, largest, git.git_text(repo, "rev-parse", "--is-shallow-repository") == "true")


def whole_history(history: History) -> Check:
    commits = counted(len(history.points), "commit")
    if history.is_shallow:
        return Check(
            "open",
            f"The history is cut: this is a shallow clone, which shows only {commits} of the hot files. "
            "Run git fetch --unshallow for the rest.",
        )
    return Check("pass", f"The clone has its whole history, with {commits} that changed the hot files.")


def _log(repo: Path, commit: str, pathspecs: list[str]) -> list[_Commit]:
    """Oldest first. A merge shows what it brought to the main line; a rename is a removal and an addition."""
    options = "--raw -z --first-parent --diff-merges=first-parent --root --relative --no-renames --no-abbrev"
    limit = f"--max-count={MAX_COMMITS + 1}"
    fields = iter(
        git.git_paths(
            repo, "log", *options.split(), "--no-follow", "--format=%H %ct", limit, commit, "--", *pathspecs
        )
    )
    log = []
    changes: list[tuple[str, str, str]] = []
    for field in fields:
        parts = field.split()
        if len(parts) == 2:
            changes = []
            log.append(_Commit(parts[0], int(parts[1]), changes))
        else:
            changes.append((next(fields), parts[1], parts[3]))
    if len(log) > MAX_COMMITS:
        raise InputError(f"{repo}: over the limit of {MAX_COMMITS:,} commits; measure a shallow clone")
    return log[::-1]


class _Replay(GitTree):
    """A tree that moves through the history, and remembers which files were looked for.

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
        self.sought: set[str] = set()
        self.fetched: set[str] = set()

    def apply(self, path: str, mode: str, object_id: str) -> tuple[str, str] | None:
        """Makes a change, and returns the entry that it replaced."""
        old = self.entries.pop(path, None)
        if mode not in (ABSENT, SUBMODULE):
            self.entries[path] = mode, object_id
        return old

    def is_file(self, real: str) -> bool:
        self.sought.add(real)
        return super().is_file(real)

    def prefetch(self, paths: Iterable[str]) -> None:
        """Every version at once, so git is called for each new hot file at most, never for each commit."""
        if new := [path for path in paths if path not in self.fetched]:
            self.fetched.update(new)
            self.blobs.fetch({object_id: path for path in new for object_id in self.versions[path]})


def _matching(
    tree: _Replay, log: list[_Commit], matched: set[str], count: Count | None
) -> tuple[list[_Point], dict[str, int]]:
    """Files count whole. The target of a matching link counts once, whether or not it matches too."""
    blobs = tree.blobs
    measured: set[str] = set()

    def prepare(paths: set[str]) -> None:
        if count:
            tree.prefetch(sorted(paths))
        blobs.measure(each for path in paths - measured for each in tree.versions[path])
        measured.update(paths)

    weigh = cache(lambda object_id: count(blobs.contents[object_id])) if count else blobs.sizes.__getitem__
    prepare(matched)
    points, total = [], 0
    weights: dict[str, int] = {}
    links: set[str] = set()
    targets: dict[str, str] = {}
    for commit in log:
        changed = None
        for path, mode, object_id in commit.changes:
            tree.apply(path, mode, object_id)
            if path in matched:
                changed = changed or path
                total -= weights.pop(path, 0)
                links.discard(path)
                if mode == LINK:
                    links.add(path)
                elif mode not in (ABSENT, SUBMODULE):
                    weights[path] = weigh(object_id)
                    total += weights[path]
        if links or targets:
            reals = {real for link in links if (real := tree.file(link)) and real not in matched}
            now = {real: tree.entries[real][1] for real in reals}
            if now != targets:
                prepare(reals)
                changed, targets = changed or min(now.items() ^ targets.items())[0], now
        if changed:
            points.append((commit, total + sum(map(weigh, targets.values())) if targets else total, changed))
    return points, weights | {real: weigh(object_id) for real, object_id in targets.items()}


@lru_cache(maxsize=256)
def _leads_to(data: bytes) -> tuple[list[str], bool]:
    """All that an instruction file's text has to do with which files load."""
    return [each.target for each in references.imports(data)], references.is_scoped(data)


class _Startup:
    """Follows what a loader reads. It looks for the files again only when the set may have changed."""

    def __init__(self, tree: _Replay, loader: Loader, agent: str | None, folder: str, count: Count) -> None:
        self.tree, self.loader, self.agent, self.folder = tree, loader, agent, folder
        self.count = count if count is len else cache(count)
        self.sources: dict[str, Source] = {}
        self.shared: dict[str, int] = {}
        self.memories: dict[str, int] = {}
        self.agents: set[str] = set()
        self.other_agents: set[str] = set()  # the memory files that `agent` leaves out

    def replay(self, log: list[_Commit]) -> tuple[list[_Point], dict[str, int]]:
        tree = self.tree
        tree.prefetch(path for path in list(tree.versions) if loaders.may_start(self.loader, path))
        self._search()
        points = []
        for commit in log:
            edited, search = [], False
            for path, mode, object_id in commit.changes:
                old = tree.apply(path, mode, object_id)
                if mode == LINK or (old and old[0] == LINK):
                    search = True
                elif old and old[0] == mode and self._keeps_the_set(path, old[1]):
                    edited += [path] if path in self.sources else []
                elif path in tree.sought:
                    search = True
            if search:
                before = {(source.path, real) for real, source in self.sources.items()}
                self._search()
                moved = before ^ {(source.path, real) for real, source in self.sources.items()}
                edited = [path for path, _, _ in commit.changes if path in self.sources]
                edited += sorted(real for _, real in moved)
            elif edited:
                self._weigh([self.sources[path] for path in edited])
            if edited:
                total = sum(self.shared.values()) + max(self.memories.values(), default=0)
                points.append((commit, total, edited[0]))
        if self.agent and self.agent not in self.agents:
            raise InputError(unknown("agent", self.agent, self.agents))
        fullest = sorted(self.memories.items(), key=lambda each: -each[1])[:1]
        return points, self.shared | dict(fullest)

    def _keeps_the_set(self, path: str, old_id: str) -> bool:
        """Whether an edit in place leaves the same files hot, and the others' sizes as they were."""
        source = self.sources.get(path)
        if source is None or source.rule.shared_cap:
            return path in self.other_agents or path not in self.tree.fetched
        if source.importers is None:
            return True
        old, new = self.tree.blobs.contents[old_id], self.tree.read(path)
        return _leads_to(old) == _leads_to(new)

    def _search(self) -> None:
        found = loaders.at_start(self.tree, self.loader, self.folder)
        self.agents.update(each.agent for each in found if each.agent)
        if self.agent:
            self.other_agents = {each.real for each in found if each.agent not in (None, self.agent)}
            found = [each for each in found if each.real not in self.other_agents]
        self.sources = {each.real: each for each in found}
        self.shared, self.memories = {}, {}
        if self.loader.rule.shared_cap:
            for source, (load, _) in loaders.loads(self.tree, found).items():
                self.shared[source.path] = self.count(load.kept(self.tree.read(source.real)))
        else:
            self._weigh(found)

    def _weigh(self, sources: list[Source]) -> None:
        for source in sources:
            data = self.tree.read(source.real)
            if source.agent and self.loader.cuts:
                data = rules.load(data, source.rule).kept(data)
            (self.memories if source.agent else self.shared)[source.path] = self.count(data)

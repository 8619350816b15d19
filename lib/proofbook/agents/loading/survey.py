"""Which files a loader reads in a tree, in which order, and which it passes over."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from proofbook.agents.loading import cuts, headers, listings
from proofbook.agents.loading.cuts import Load
from proofbook.agents.loading.parts import Entry, Loader, Never, Place, Source, When, is_readme
from proofbook.agents.loading.tokens import WINDOW_TOKENS
from proofbook.agents.loading.trees import Tree
from proofbook.base import globs
from proofbook.base.errors import InputError

MAX_SOURCES = 50_000
MAX_REPEATED_BYTES = 100_000_000


class Survey:
    """What `loader` reads when it is started in `folder` or, with `everywhere`, at any time.

    Attributes
    ----------
    sources
        The files, by real path, in the order in which they load.
    memories
        Sub-agents' own files. One that is also imported is in `sources` too.
    listings
        The lists of skills and sub-agents.
    unloaded
        The files that it comes upon and does not load, by path.
    """

    def __init__(
        self,
        tree: Tree,
        loader: Loader,
        folder: str = "",
        window_tokens: int = WINDOW_TOKENS,
        everywhere: bool = False,
    ) -> None:
        self.tree = tree
        self.loader = loader = loader.configure(loader, tree) if loader.configure else loader
        self.sources: dict[str, Source] = {}
        self.memories: list[Source] = []
        self.unloaded: dict[str, Never] = {}
        self._times: Counter[str] = Counter()
        self._visits = 0
        self._in_folder: dict[str, list[tuple[Place, str, str]]] = {}
        self._last_in: dict[str, str | None] = {}

        way = _way_to(folder)
        later = [found for each in way for found in self._enter(each, way, "start-up")]
        if everywhere:
            for source in later:
                self._add(source)
            for each in sorted(self._folders() - set(way)):
                for source in self._enter(each, _way_to(each), "on demand"):
                    self._add(source)
            self._add_strays()
        for found in loader.memories(tree, everywhere) if loader.memories else ():
            if isinstance(found, Source):
                self.memories.append(found)
            else:
                self.unloaded.setdefault(*found)
        self.listings = list(self._listings(way if loader.reads_folders else [""], window_tokens))
        if everywhere:
            listed = (path for each in self.listings for path in each.entries)
            read = {*self.sources, *(each.real for each in self.memories), *map(tree.file, listed)}
            self.unloaded = {path: why for path, why in self.unloaded.items() if tree.file(path) not in read}

    def loads(self, sources: Iterable[Source]) -> Iterator[tuple[Source, Load, int]]:
        """Each source's load, and how much of its shared budget was used before it."""
        spent: dict[str | None, int] = {None: 0}
        seen: set[bytes] = set()
        for source in sources:
            data, used = self.tree.read(source.real), spent[source.after]
            load = cuts.load(data, source.rule, used)
            spent[source.path] = used + load.spent
            if self.loader.counts_copies_once and source.when == "start-up":
                load = Load(b"") if data in seen else load
                seen.add(data)
            if (times := self._times.get(source.real, 1)) > 1:
                if times * len(load.text) > MAX_REPEATED_BYTES:
                    raise InputError(
                        f"{source.path}: imported {times:,} times, over the limit of {MAX_REPEATED_BYTES:,} bytes"
                    )
                load = load._replace(text=load.text * times)
            yield source, load, used

    def _candidates(self, folder: str) -> list[tuple[Place, str, str]]:
        if folder not in self._in_folder:
            self._in_folder[folder] = [
                (place, path, real)
                for place in self.loader.places
                if not (folder and place.only_at_top)
                for path, real in self.tree.existing(
                    self.tree.matching([posixpath.join(globs.escaped(folder), place.pattern)])
                )
            ]
        return self._in_folder[folder]

    def _enter(self, folder: str, way: list[str], when: When) -> list[Source]:
        """Adds what loads with the folder, and returns what waits for a file to be opened."""
        span = way if self.loader.ranks_span == "the path" else [folder]
        ranked = [
            (place.rank, path, real)
            for each in span
            for place, path, real in self._candidates(each)
            if place.rank is not None
        ]
        best = min(ranked, default=None)
        above = (self._last_in[each] for each in reversed(way) if each in self._last_in)
        after = next(above, None)
        later = []
        for place, path, real in self._candidates(folder):
            timing = self.tree.parsed(real, place.when) if place.when else when
            importers = () if place.has_imports else None
            if best and place.rank is not None and place.rank > best[0]:
                self._hide(path, best[1], best[2], when)
            elif isinstance(timing, Never):
                self.unloaded[path] = timing
            elif "on demand" in (timing, when) and place.rule.shared_cap is None:
                later.append(Source(path, real, place.rule, "on demand", importers=importers))
            elif place.rule.shared_cap is None:
                self._add(Source(path, real, place.rule, when, importers=importers))
            elif not self.tree.parsed(real, _is_blank):
                # Loaders with a shared budget read a file again under each of its names.
                self.sources[path if real in self.sources else real] = Source(
                    path, real, place.rule, when, after=after
                )
                after = path
        self._last_in[folder] = after
        return later

    def _hide(self, path: str, winner: str, winner_real: str, when: When) -> None:
        if self.tree.parsed(winner_real, _is_blank):
            self.unloaded[path] = Never(f"{winner} is blank, and is read in its place")
        elif when == "start-up":
            self.unloaded[path] = Never(f"{winner} is read in its place", "by design")

    def _add(self, root: Source) -> None:
        """Depth first, as the agents go: a file counts its hops along the first chain that reaches it."""
        imports, ahead = self.loader.imports, [root]
        while ahead:
            source = ahead.pop()
            self._visits += 1
            if self._visits > MAX_SOURCES:
                raise InputError(f"repo: over the limit of {MAX_SOURCES:,} memory files and imports")
            if never := self.loader.excludes and self.loader.excludes(source.path):
                self.unloaded[source.path] = never
                continue
            first = self.sources.setdefault(source.real, source)
            if first is not source and not (imports and imports.repeat and source.importers):
                continue
            if first.when == source.when:
                self._times[source.real] += 1
            if imports and source.importers is not None:
                ahead += reversed(list(self._imported_by(source)))

    def _imported_by(self, source: Source) -> Iterator[Source]:
        imports = self.loader.imports
        assert imports
        chain = (*(source.importers or ()), source.real)
        paths = [beside(source.real, target) for target in self.tree.parsed(source.real, imports.targets)]
        found = [
            (path, real) for path in paths if path and (real := self.tree.file(path)) and real not in chain
        ]
        wanted = []
        for path, real in found:
            if imports.skips(path):
                extension = posixpath.splitext(path)[1]
                self.unloaded[real] = Never(f"{source.path} imports it, but a {extension} file is skipped")
            elif imports.max_hops is not None and len(chain) > imports.max_hops:
                self.unloaded[real] = Never(f"it is more than {imports.max_hops} imports deep")
            else:
                wanted.append(real)
        self.tree.prefetch(wanted)
        return (Source(real, real, imports.rule, source.when, importers=chain) for real in wanted)

    def _folders(self) -> set[str]:
        """Those that have something in one of the loader's places."""
        starts = {place.pattern.partition("/*")[0] for place in self.loader.places if not place.only_at_top}
        if not starts:
            return set()
        holds = re.compile(f"/(?:{'|'.join(map(re.escape, sorted(starts)))})(?:/|$)")
        return {name[: match.start()] for name in self.tree.under("") if (match := holds.search(name))}

    def _add_strays(self) -> None:
        for pattern, never in self.loader.strays:
            for path in self.tree.matching([pattern]):
                if self.tree.file(path) and not is_readme(path):
                    self.unloaded.setdefault(path, never)
        for path in self.loader.settings:
            if path.endswith((".json", ".jsonc", ".toml")) and (
                fault := headers.settings(self.tree, path).fault
            ):
                self.unloaded[path] = Never(f"{fault}, so the default settings were assumed")

    def _listings(self, folders: list[str], window_tokens: int) -> Iterator[listings.Listing]:
        for catalog in self.loader.catalogs:
            found = listings.entries_of(self.tree, catalog, folders)
            self.unloaded |= {path: each for path, each in found.items() if isinstance(each, Never)}
            if entries := {path: each for path, each in found.items() if isinstance(each, Entry)}:
                yield listings.listing(catalog, entries, window_tokens)


def beside(real: str, target: str) -> str | None:
    """Where a path written in the file `real` leads; `None` for a path from the home folder or the root."""
    return None if target.startswith(("~/", "/")) else posixpath.join(posixpath.dirname(real), target)


def _way_to(folder: str) -> list[str]:
    """The folders from the top down to `folder`."""
    parts = [part for part in folder.split("/") if part not in ("", ".")]
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]


def _is_blank(data: bytes) -> bool:
    return not data or data.isspace()

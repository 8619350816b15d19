"""What an agent starts with, kept up to date while a tree moves through a history."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from proofbook.agents.loading.parts import Loader, Source
from proofbook.agents.loading.survey import Survey
from proofbook.agents.loading.tokens import WINDOW_TOKENS
from proofbook.agents.loading.trees import Tree

_T = TypeVar("_T")


class Loaded(NamedTuple):
    """`text` reaches the context, and `lost_bytes` are cut."""

    path: str
    text: bytes
    lost_bytes: int


class Startup:
    """What `loader` reads before any work, when it is started in `folder`.

    Attributes
    ----------
    shared
        What every session starts with, by path or by the label of a list of descriptions.
    memories
        Each sub-agent's own memory, by its name.
    watched
        The paths whose change can matter. A file that is yet to come is among them only if the tree lists it.
    """

    def __init__(
        self, tree: Tree, loader: Loader, folder: str = "", window_tokens: int = WINDOW_TOKENS
    ) -> None:
        self.tree, self.loader, self.folder, self.window_tokens = tree, loader, folder, window_tokens
        self._scan()

    def update(self, paths: Iterable[str]) -> None:
        """Follows a change of these paths. Files are looked for again only if an answer that led to them changed."""
        edited: list[Source] = []
        for path in paths:
            if not self._notes.still_hold(path):
                self._scan()
                return
            edited += self._by_real.get(path, ())
        if any(source.rule.shared_cap is not None or self.loader.counts_copies_once for source in edited):
            edited = [*self._survey.sources.values(), *self._survey.memories]
        if edited:
            self._weigh(edited)

    def _scan(self) -> None:
        self._notes = _NotedTree(self.tree)
        survey = self._survey = Survey(self._notes, self.loader, self.folder, self.window_tokens)
        self.watched = {*self._notes.links, *self._notes.files}
        self.shared: dict[str, Loaded] = {}
        self.memories: dict[str, Loaded] = {}
        self._by_real: dict[str, list[Source]] = defaultdict(list)
        sources = [*survey.sources.values(), *survey.memories]
        for source in sources:
            self._by_real[source.real].append(source)
        for each in survey.listings:
            self.shared[each.label] = Loaded(each.label, each.load.text, each.load.lost_bytes)
        self._weigh(sources)

    def _weigh(self, sources: list[Source]) -> None:
        for source, load, _ in self._survey.loads(sources):
            loaded = Loaded(source.path, load.text, load.lost_bytes)
            if load.lost_bytes and not self.loader.cuts:
                loaded = Loaded(source.path, self.tree.read(source.real), 0)
            if source.agent:
                self.memories[source.agent] = loaded
            else:
                self.shared[source.path] = loaded


class _NotedTree(Tree):
    """Another tree, with a note of each answer that it gave."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.links: dict[str, str | None] = {}
        self.files: dict[str, bool] = {}
        self.readings: dict[str, dict[Callable[[bytes], Any], Any]] = defaultdict(dict)

    def still_hold(self, path: str) -> bool:
        if path in self.links and self.links[path] != self.tree.link(path):
            return False
        if path in self.files and self.files[path] != self.tree.is_file(path):
            return False
        return all(self.tree.parsed(path, parse) == old for parse, old in self.readings.get(path, {}).items())

    def link(self, path: str) -> str | None:
        target = self.links[path] = self.tree.link(path)
        return target

    def is_file(self, real: str) -> bool:
        answer = self.files[real] = self.tree.is_file(real)
        return answer

    def parsed(self, real: str, parse: Callable[[bytes], _T]) -> _T:
        answer = self.readings[real][parse] = self.tree.parsed(real, parse)
        return answer

    def is_folder(self, real: str) -> bool:
        return self.tree.is_folder(real)

    def read(self, real: str) -> bytes:
        return self.tree.read(real)

    def under(self, real: str) -> list[str]:
        return self.tree.under(real)

    def prefetch(self, paths: Iterable[str]) -> None:
        self.tree.prefetch(paths)

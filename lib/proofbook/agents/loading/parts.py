"""The parts that a loader is described with. Each module of `loaders/` fills them in for one agent."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from proofbook.agents.loading import headers
from proofbook.agents.loading.cuts import WHOLE, Rule, Unit
from proofbook.agents.loading.headers import Header
from proofbook.agents.loading.references import Reference
from proofbook.agents.loading.trees import Tree, matcher

When = Literal["start-up", "its agent", "on demand"]
Intent = Literal["meant to load", "unclear", "by design"]


class Never(NamedTuple):
    """Why a file does not load, and whether its author can have wanted that."""

    reason: str
    intent: Intent = "meant to load"
    may_be_reference: bool = False  # If a file that loads names it, it is there to be opened.


def is_readme(path: str) -> bool:
    """Whether a file among rules or sub-agents is by its name a note or a template, and not one of them."""
    return posixpath.basename(path).lower().startswith(("readme", "_"))


class Source(NamedTuple):
    """A file that a loader reads: `path` as it finds it, and `real` once links are followed."""

    path: str
    real: str
    rule: Rule = WHOLE
    when: When = "start-up"
    agent: str | None = None
    after: str | None = None  # the path of the file before it in a shared budget
    importers: tuple[str, ...] | None = None  # outermost first; None where `@path` is only text


@dataclass(frozen=True)
class Place:
    """Where a loader looks in each folder: a name, or a git glob.

    Of the places that have a `rank`, only the lowest rank that has a file loads.
    """

    pattern: str
    rule: Rule = WHOLE
    rank: int | None = None
    only_at_top: bool = False
    has_imports: bool = False
    when: Callable[[bytes], When | Never] | None = None  # for a file that says so itself


@dataclass(frozen=True, eq=False)
class Imports:
    find: Callable[[bytes], list[Reference]]
    max_hops: int | None = None
    extensions: frozenset[str] | None = None  # Any other is skipped.
    repeat: bool = False  # whether a file that is imported twice loads twice
    rule: Rule = WHOLE

    def targets(self, data: bytes) -> list[str]:
        return [each.target for each in self.find(data)]

    def skips(self, path: str) -> bool:
        extension = posixpath.splitext(path)[1].lower()
        return bool(extension) and self.extensions is not None and extension not in self.extensions


class Entry(NamedTuple):
    """A skill or a sub-agent, as its list shows it."""

    name: str
    description: str
    tools: str = ""


def skill_entry(path: str, header: Header) -> Entry | Never:
    if description := header.text("description"):
        return Entry(header.text("name") or posixpath.basename(posixpath.dirname(path)), description)
    return Never(header.fault or "it has no description in its front matter")


@dataclass(frozen=True)
class Catalog:
    """A list of skills or sub-agents that an agent is given at start-up."""

    patterns: tuple[str, ...]
    kind: Literal["skill", "sub-agent"] = "skill"
    line: str = "- {name}: {description}\n"
    header: Callable[[bytes], Header] = headers.front_matter_past_a_bom
    entry: Callable[[str, Header], Entry | Never] = skill_entry
    heeds_opt_out: bool = False  # whether `disable-model-invocation` keeps a skill off the list
    skips_nested: bool = False  # whether a skill inside another's folder is passed over
    unit: Unit = "UTF-16 units"
    max_description: int | None = None
    max_entries: int | None = None
    budget: int | None = None
    window_share: float | None = None  # a budget of this share of the window, at four units a token
    # Over the budget, all descriptions are cut to one length: the longest that fits, or else an even share.
    shares_evenly: bool = False
    shortened_to: range = range(1_000_000)  # the lengths allowed then; under the least, only names are left
    warn_above: int | None = None


@dataclass(frozen=True)
class Loader:
    """How one agent finds its instructions."""

    name: str
    title: str
    version: str
    signs: tuple[str, ...]  # git globs, of which one matches where the agent is in use
    places: tuple[Place, ...]
    ranks_span: Literal["a folder", "the path"] = "the path"
    imports: Imports | None = None
    catalogs: tuple[Catalog, ...] = ()
    strays: tuple[tuple[str, Never], ...] = ()  # git globs of files that look as if they load
    settings: tuple[str, ...] = ()  # the files that `configure` reads
    configure: Callable[["Loader", Tree], "Loader"] | None = None
    excludes: Callable[[str], Never | None] | None = None  # set by `configure`
    # Sub-agents' own files. The second argument asks for those of every folder, not only the top's.
    memories: Callable[[Tree, bool], Iterable[Source | tuple[str, Never]]] | None = None
    memory_patterns: tuple[str, ...] = ()
    gives_way_to: str | None = None  # the loader whose signs overrule this one's
    counts_copies_once: bool = False
    cuts: bool = True  # A house rule sets a cap, but nothing stops at it.

    @property
    def has_subagents(self) -> bool:
        return self.memories is not None

    @property
    def reads_folders(self) -> bool:
        return not all(place.only_at_top for place in self.places)

    @cached_property
    def patterns(self) -> tuple[str, ...]:
        """Git globs of all that it may read by name alone, in any folder."""
        return (
            *(place.pattern if place.only_at_top else f"**/{place.pattern}" for place in self.places),
            *(f"**/{pattern}" for catalog in self.catalogs for pattern in catalog.patterns),
            *self.settings,
            *self.memory_patterns,
        )

    @cached_property
    def may_read(self) -> Callable[[str], bool]:
        """A test of paths by name alone. Imports, links and settings can lead to more."""
        return matcher(self.patterns)

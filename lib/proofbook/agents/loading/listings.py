"""The lists of skills and sub-agents that an agent starts with, and what their budgets leave of them."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from proofbook.agents.loading import cuts
from proofbook.agents.loading.cuts import Limit, Load
from proofbook.agents.loading.headers import Header
from proofbook.agents.loading.parts import Catalog, Entry, Never
from proofbook.agents.loading.trees import Tree
from proofbook.base import globs

UNITS_A_TOKEN = 4


@dataclass(frozen=True)
class Listing:
    """`entries` are by path. `lengths` has the characters listed of each description; one left out has none."""

    catalog: Catalog
    entries: dict[str, Entry]
    lengths: dict[str, int]
    budget: int | None
    whole: bytes  # the list if nothing were cut
    load: Load

    @property
    def label(self) -> str:
        return f"({self.catalog.kind} descriptions)"


def headers_of(tree: Tree, catalog: Catalog, folders: Sequence[str] = ("",)) -> Iterator[tuple[str, Header]]:
    """Each file of the catalog once, however it is linked."""
    patterns = [
        posixpath.join(globs.escaped(folder), each) for folder in folders for each in catalog.patterns
    ]
    by_real = {real: path for path, real in reversed(tree.existing(tree.matching(patterns)))}
    for real, path in reversed(by_real.items()):
        yield path, tree.parsed(real, catalog.header)


def entries_of(tree: Tree, catalog: Catalog, folders: Sequence[str]) -> dict[str, Entry | Never]:
    """By path. Of two with one name, the first is listed."""
    found: dict[str, Entry | Never] = {}
    named: dict[str, str] = {}
    files = dict(headers_of(tree, catalog, folders))
    for path, header in files.items():
        entry = catalog.entry(path, header)
        above = (
            (f"{folder}/SKILL.md" for folder in PurePosixPath(path).parents[1:])
            if catalog.skips_nested
            else ()
        )
        if outer := next((each for each in above if each in files), None):
            entry = Never(f"it lies inside the skill {posixpath.dirname(outer)}", "unclear")
        if catalog.heeds_opt_out and header.text("disable-model-invocation").lower() == "true":
            continue
        if isinstance(entry, Entry) and named.setdefault(entry.name, path) != path:
            same = f"{named[entry.name]} has the same name, and only one of them is listed"
            entry = Never(same, "by design" if entry == found[named[entry.name]] else "unclear")
        found[path] = entry
    return found


def listing(catalog: Catalog, entries: dict[str, Entry], window_tokens: int) -> Listing:
    budget = catalog.budget
    if catalog.window_share is not None:
        budget = max(1, int(window_tokens * UNITS_A_TOKEN * catalog.window_share))

    def text(paths: Sequence[str], length: int | None) -> bytes:
        lines = (
            catalog.line.format(path=path, name=name, description=description[:length], tools=tools)
            for path in paths
            for name, description, tools in [entries[path]]
        )
        return "".join(lines).encode("utf-8", "replace")

    def size(paths: Sequence[str], length: int | None) -> int:
        return cuts.measure(text(paths, length).removesuffix(b"\n"), catalog.unit)

    everything = sorted(entries, key=lambda path: entries[path].name.casefold())
    paths, length = everything[: catalog.max_entries], catalog.max_description
    wanted = size(everything, length)
    if budget and size(paths, length) > budget:
        lengths = catalog.shortened_to[: length and length + 1]
        if catalog.shares_evenly:
            length = min((budget - size(paths, 0)) // len(paths), lengths[-1])
        else:
            paths = paths[
                : bisect_left(range(len(paths)), True, key=lambda n: size(paths[: n + 1], 0) > budget)
            ]
            length = lengths.start - 1 + bisect_left(lengths, True, key=lambda n: size(paths, n) > budget)
        length = length if length >= lengths.start else 0

    whole, listed = text(everything, None), text(paths, length)
    longest = max(len(each.description) for each in entries.values())
    limits: dict[Limit, tuple[int, int | None]] = {
        "size": (wanted, budget),
        "entries": (len(entries), catalog.max_entries),
        "longest description": (longest, catalog.max_description),
    }
    shares = {name: amount / most for name, (amount, most) in limits.items() if most}
    limit = max(shares, key=shares.__getitem__, default=None)
    load = Load(listed, shares[limit] if limit else None, limit, wanted, lost_bytes=len(whole) - len(listed))
    lengths_listed = {path: len(entries[path].description[:length]) for path in paths}
    return Listing(catalog, entries, lengths_listed, budget, whole, load)

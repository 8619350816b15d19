"""Which files each loader reads, in which order, and how much of each."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from proofbook.agents.loading import references, rules
from proofbook.agents.loading.rules import WHOLE, Load, Loader, Rule
from proofbook.agents.loading.trees import Tree

MAX_HOPS = 4
STORE = ".claude/agent-memory"
INDEX = "archive/_INDEX.md"
ROOT_AGENT = "main"

_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_CLAUDE_RULES = ".claude/rules"
_CODEX_FILES = ("AGENTS.override.md", "AGENTS.md")
_OPENCLAW_FILES = tuple(
    f"{name}.md"
    for name in ("AGENTS", "SOUL", "TOOLS", "IDENTITY", "USER", "HEARTBEAT", "BOOTSTRAP", "MEMORY")
)
_RULE_FILE = re.compile(r"(^|/)\.claude/rules/.*\.md$")
_IN_STORE = re.compile(r"(?:^|/)\.claude/agent-memory(?:-local)?/([^/]+)/")

When = Literal["start-up", "its agent", "on demand"]


@dataclass(frozen=True)
class Source:
    """A file that a loader reads: `path` as it finds it, and `real` once links are followed."""

    path: str
    real: str
    rule: Rule = WHOLE
    when: When = "start-up"
    agent: str | None = None
    after: str | None = None  # the path of the file before it in a shared budget
    importers: tuple[str, ...] | None = None  # outermost first; None where `@path` is only text


def may_start(loader: Loader, path: str) -> bool:
    """Whether the loader looks for this path at start-up, by its name alone."""
    if loader.name == "codex":
        return posixpath.basename(path) in _CODEX_FILES
    if loader.name == "openclaw":
        return path in _OPENCLAW_FILES
    is_rule = path.startswith(_CLAUDE_RULES + "/") and path.endswith(".md")
    return is_rule or path in (*_CLAUDE_FILES, "MEMORY.md") or _is_own_memory(path)


def at_start(tree: Tree, loader: Loader, folder: str = "") -> list[Source]:
    """What is read before any work, with the memory of every agent. `folder` is where Codex starts."""
    if loader.name == "codex":
        parts = [part for part in folder.split("/") if part not in ("", ".")]
        return _codex(tree, loader, ["/".join(parts[:depth]) for depth in range(len(parts) + 1)])
    if loader.name == "openclaw":
        return _openclaw(tree, loader)
    always = [
        each for each in _existing(tree, _rule_files(tree)) if not references.is_scoped(tree.read(each[1]))
    ]
    found: dict[str, Source] = {}
    _add_with_imports(tree, found, [*_existing(tree, _CLAUDE_FILES), *always], "start-up")
    memories = _memories(tree, loader, ["MEMORY.md", *filter(_is_own_memory, tree.walk(STORE))])
    return [*found.values(), *(each for each in memories if each.real not in found)]


def everywhere(tree: Tree, loader: Loader) -> list[Source]:
    """Every file that the loader reads at some time, from whichever folder it is started."""
    if loader.name == "openclaw":
        return _openclaw(tree, loader)
    names = sorted({*tree.under(""), *tree.walk(".claude")})
    if loader.name == "codex":
        folders = {posixpath.dirname(name) for name in names if posixpath.basename(name) in _CODEX_FILES}
        return _codex(tree, loader, sorted(folders))

    def named(*endings: str) -> list[str]:
        return [name for name in names if f"/{name}".endswith(tuple(f"/{each}" for each in endings))]

    instructions = _existing(tree, [*named(*_CLAUDE_FILES), *filter(_RULE_FILE.search, names)])
    found = {each.real: each for each in at_start(tree, loader) if each.agent is None}
    _add_with_imports(tree, found, instructions, "on demand")
    for memory in _memories(tree, loader, sorted(named("MEMORY.md"), key=lambda name: not store_of(name))):
        # An import loads a file whole, but an agent still gets its own memory through the cut.
        if memory.real not in found or store_of(memory.path):
            found[memory.real] = memory
    for path, real in _existing(tree, named(INDEX)):
        if store_of(path) or tree.file(path.removesuffix(INDEX) + "MEMORY.md"):
            found.setdefault(real, Source(path, real, loader.index_rule, "on demand"))
    return list(found.values())


def stray_links(tree: Tree) -> list[str]:
    """Symbolic links that stand where a loader looks, and lead to nothing in the project."""
    names = {*_CLAUDE_FILES, *_CODEX_FILES, "MEMORY.md", ".claude"}
    return [
        path
        for path in tree.under("")
        if (
            posixpath.basename(path) in names
            or path in (STORE, _CLAUDE_RULES)
            or store_of(path + "/")
            or _RULE_FILE.search(path)
        )
        and tree.link(path) is not None
        and not tree.exists(path)
    ]


def loads(tree: Tree, sources: Iterable[Source]) -> dict[Source, tuple[Load, int]]:
    """Each source's load, and how much of its shared budget was used before it."""
    spent: dict[str | None, int] = {None: 0}
    found = {}
    for source in sources:
        load = rules.load(tree.read(source.real), source.rule, spent[source.after])
        found[source] = load, spent[source.after]
        spent[source.path] = spent[source.after] + load.loaded_size
    return found


def store_of(path: str) -> tuple[str, str] | None:
    """The agent whose memory folder holds `path`, and that folder."""
    match = _IN_STORE.search(path)
    return (match[1], path[: match.end()]) if match else None


def beside(real: str, target: str) -> str | None:
    """Where a path written in the file `real` leads; `None` for a path from the home folder or the root."""
    return None if target.startswith(("~/", "/")) else posixpath.join(posixpath.dirname(real), target)


def _is_own_memory(path: str) -> bool:
    return path.startswith(STORE + "/") and path.endswith("/MEMORY.md") and path.count("/") == 3


def _rule_files(tree: Tree) -> list[str]:
    return [name for name in tree.walk(_CLAUDE_RULES) if name.endswith(".md")]


def _existing(tree: Tree, paths: Iterable[str]) -> list[tuple[str, str]]:
    found = [(path, real) for path in paths if (real := tree.file(path))]
    tree.prefetch(real for _, real in found)
    return found


def _memories(tree: Tree, loader: Loader, paths: list[str]) -> list[Source]:
    found: dict[str, Source] = {}
    for path, real in _existing(tree, paths):
        agent = posixpath.basename(posixpath.dirname(path)) or ROOT_AGENT
        found.setdefault(real, Source(path, real, loader.rule, "its agent", agent))
    return list(found.values())


def _add_with_imports(tree: Tree, found: dict[str, Source], roots: list[tuple[str, str]], when: When) -> None:
    """Breadth first, so each file is met by its shortest chain, and once however it is linked or imported."""
    ahead = [Source(path, real, when=when, importers=()) for path, real in roots]
    for source in ahead:
        if found.setdefault(source.real, source) is not source:
            continue
        chain = (*(source.importers or ()), source.real)
        if len(chain) <= MAX_HOPS:
            paths = [beside(source.real, each.target) for each in references.imports(tree.read(source.real))]
            imported = _existing(tree, filter(None, paths))
            ahead += [Source(real, real, when=when, importers=chain) for _, real in imported]


def _codex(tree: Tree, loader: Loader, folders: list[str]) -> list[Source]:
    """`folders` come parents first."""
    _existing(tree, (posixpath.join(folder, name) for folder in folders for name in _CODEX_FILES))
    found: dict[str, Source] = {}
    for folder in folders:
        for path, real in _existing(tree, (posixpath.join(folder, name) for name in _CODEX_FILES))[:1]:
            above = folder
            while above and above not in found:
                above = posixpath.dirname(above)
            if tree.read(real).strip():
                after = found[above].path if above in found else None
                found[folder] = Source(
                    path, real, loader.rule, "on demand" if folder else "start-up", after=after
                )
    return list(found.values())


def _openclaw(tree: Tree, loader: Loader) -> list[Source]:
    found: list[Source] = []
    for path, real in _existing(tree, _OPENCLAW_FILES):
        source = Source(path, real, loader.rule)
        found.append(replace(source, after=found[-1].path) if found else source)
    return found

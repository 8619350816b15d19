"""Claude Code's sub-agents: their definitions, and the memory that each starts with."""

import posixpath
import re
from collections.abc import Iterator

from proofbook.agents.loading import cuts, headers, listings
from proofbook.agents.loading.cuts import Rule
from proofbook.agents.loading.headers import Header
from proofbook.agents.loading.parts import Catalog, Entry, Never, Source, is_readme
from proofbook.agents.loading.trees import Tree

STORE = ".claude/agent-memory"
INDEX = "archive/_INDEX.md"
RULE = Rule(trim="both ends", unit="UTF-16 units", cap=25_000, max_lines=200, cut=cuts.at_a_newline)

_AT_TOP = (f"{STORE}/*/MEMORY.md", f"{STORE}-local/*/MEMORY.md")
PATTERNS = (*(f"**/{each}" for each in _AT_TOP), f"**/{INDEX}")

_NO_SETTING = "sets neither `memory: project` nor `memory: local`"
_IN_STORE = re.compile(r"(?:^|/)\.claude/agent-memory(?:-local)?/([^/]+)/")


def store_of(path: str) -> tuple[str, str] | None:
    """The agent whose memory folder holds `path`, and that folder."""
    match = _IN_STORE.search(path)
    return (match[1], path[: match.end()]) if match else None


def _subagent(path: str, header: Header) -> Entry | Never:
    name, description = header.text("name"), header.text("description")
    if name and description:
        return Entry(name, description.replace("\\n", "\n"), ", ".join(header.texts("tools")) or "All tools")
    if header.fault or header.fields:
        return Never(header.fault or f"its front matter has no {'description' if name else 'name'}")
    return Never(
        "it has no front matter, so it defines no sub-agent",
        "by design" if is_readme(path) else "unclear",
        True,
    )


SUBAGENTS = Catalog(
    (".claude/agents/**/*.md",),
    kind="sub-agent",
    line="- {name}: {description} (Tools: {tools})\n",
    header=headers.front_matter,
    entry=_subagent,
    warn_above=15_000 * listings.UNITS_A_TOKEN,
)


def memory_files(tree: Tree, everywhere: bool) -> list[tuple[str, str]]:
    """The path and the real path of each sub-agent's MEMORY.md."""
    paths = tree.matching(_AT_TOP)
    if everywhere:
        paths += tree.matching(PATTERNS[:2])
    return tree.existing(dict.fromkeys(paths))


def indexes(tree: Tree, memories: list[Source], rule: Rule = cuts.WHOLE) -> Iterator[Source]:
    """The index of each archive, which an agent opens to find what was moved out of its memory."""
    folders = {posixpath.dirname(each.path) for each in memories}
    paths = {
        *tree.matching([f"{{,**/}}{STORE}{{,-local}}/*/{INDEX}"]),
        *(posixpath.join(each, INDEX) for each in folders),
    }
    return (Source(path, real, rule, "on demand") for path, real in tree.existing(sorted(paths)))


def _speaks_of_memory(definition: bytes) -> bool:
    return b"agent-memory" in definition


def of_subagents(tree: Tree, everywhere: bool) -> Iterator[Source | tuple[str, Never]]:
    """A memory that no definition here speaks of is taken to load: its agent may be a user's or a plugin's."""
    files = memory_files(tree, everywhere)
    read: set[str] = set()
    why_not: dict[str, Never] = {}
    for path, header in listings.headers_of(tree, SUBAGENTS) if files else ():
        entry, stem = _subagent(path, header), posixpath.basename(path).removesuffix(".md")
        if isinstance(entry, Never):
            why_not.setdefault(header.text("name") or stem, Never(f"its sub-agent, {path}, does not load"))
            continue
        folder = re.sub(r"[^\w-]", "-", entry.name, flags=re.ASCII)
        store = {"project": STORE, "local": f"{STORE}-local"}.get(header.text("memory"))
        if store:
            read.add(f"{store}/{folder}/")
            reason = Never(f"the sub-agent {entry.name} reads {store}/{folder}")
        elif tree.parsed(tree.file(path) or path, _speaks_of_memory):
            reason = Never(f"{path} {_NO_SETTING}, though its text speaks of that folder", "unclear")
        else:
            reason = Never(f"{path} {_NO_SETTING}")
        why_not |= dict.fromkeys((entry.name, folder), reason)

    memories = []
    for path, real in files:
        agent, store = store_of(path) or ("", "")
        if agent in why_not and store[store.rindex(STORE) :] not in read:
            yield path, why_not[agent]
        else:
            memories.append(Source(path, real, RULE, "its agent", agent))
    yield from memories
    if everywhere:
        yield from indexes(tree, memories)

"""The loader `bytes`: Claude Code's files, with a team's own caps on each MEMORY.md and archive index."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from proofbook.agents.loading.cuts import Rule
from proofbook.agents.loading.loaders import agent_memory, claude_code
from proofbook.agents.loading.parts import Loader, Source
from proofbook.agents.loading.trees import Tree
from proofbook.base.errors import InputError

CAP_BYTES, SOFT_CAP_BYTES, INDEX_CAP_BYTES = 25_600, 30_720, 20_480
TOP_AGENT = "main"


def loader(
    cap_bytes: int = CAP_BYTES, soft_cap_bytes: int = SOFT_CAP_BYTES, index_cap_bytes: int = INDEX_CAP_BYTES
) -> Loader:
    if min(cap_bytes, soft_cap_bytes, index_cap_bytes) < 1:
        raise InputError("cap_bytes, soft_cap_bytes and index_cap_bytes must be at least 1")
    rule = Rule(cap=cap_bytes, soft_cap=soft_cap_bytes)

    def memories(tree: Tree, everywhere: bool) -> Iterator[Source]:
        others = tree.existing(tree.matching(["**/MEMORY.md" if everywhere else "MEMORY.md"]))
        by_real: dict[str, Source] = {}
        for path, real in agent_memory.memory_files(tree, everywhere) + others:
            agent = posixpath.basename(posixpath.dirname(path)) or TOP_AGENT
            by_real.setdefault(real, Source(path, real, rule, "its agent", agent))
        yield from by_real.values()
        if everywhere:
            yield from agent_memory.indexes(tree, list(by_real.values()), Rule(cap=index_cap_bytes))

    return replace(
        claude_code.LOADER,
        name="bytes",
        title="the house rule",
        version="house rule",
        memories=memories,
        memory_patterns=("**/MEMORY.md", f"**/{agent_memory.INDEX}"),
        cuts=False,
    )

"""Following a tree as it changes gives what a fresh look gives."""

from random import Random

import pytest

import proofbook as pb
from proofbook.agents.loading import loaders, trees
from proofbook.agents.loading.startup import Startup
from support import write_files

_TEXTS = ["", "one", "one\n" * 9_000, "@a.md", "@docs/b.md @a.md", "<!-- x -->\n\ntwo"]
_HEADERS = ["", "---\npaths: a\nalwaysApply: true\napplyTo: '**'\n---\nx", "---\nglobs: a\n---\n@../../a.md"]
_DESCRIBED = [
    f"---\nname: a\ndescription: {text}\n---\n" for text in ("x", "y" * 2_000, "x\nmemory: project")
]
VERSIONS = {
    **dict.fromkeys(["CLAUDE.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", "USER.md"], _TEXTS),
    **dict.fromkeys(["a.md", "docs/b.md", ".claude/agent-memory/a/MEMORY.md"], _TEXTS),
    **dict.fromkeys(
        [".claude/rules/r.md", ".cursor/rules/r.mdc", ".github/instructions/r.instructions.md"], _HEADERS
    ),
    **dict.fromkeys(
        [".claude/agents/a.md", ".claude/skills/a/SKILL.md", ".agents/skills/a/SKILL.md"], _DESCRIBED
    ),
    ".codex/config.toml": ["", "project_doc_max_bytes = 2"],
    ".cursorignore": ["", "*.mdc"],
    ".gemini/settings.json": ["{}", '{"context": {"fileName": "AGENTS.md"}}'],
    "opencode.json": ["{}", '{"instructions": ["docs/*.md"]}'],
}


class MovingTree(trees.Tree):
    """It lists every name that it will ever hold, as the replay of a history does."""

    def __init__(self):
        self.files, self.links = {}, {}

    def link(self, path):
        return self.links.get(path)

    def is_file(self, real):
        return real in self.files

    def is_folder(self, real):
        return bool(self.under(real))

    def read(self, real):
        return self.files[real]

    def under(self, real):
        return sorted(name for name in VERSIONS if name.startswith(f"{real}/".lstrip("/")))


@pytest.mark.parametrize("loader", loaders.LOADERS.values(), ids=loaders.LOADERS)
def test_updates_agree_with_a_fresh_scan(loader):
    chance, tree = Random(0), MovingTree()
    followed, sizes = Startup(tree, loader), set()
    for _ in range(400):
        path, action = chance.choice(list(VERSIONS)), chance.random()
        tree.files.pop(path, None)
        tree.links.pop(path, None)
        if action < 0.8:
            tree.files[path] = chance.choice(VERSIONS[path]).encode()
        elif action < 0.85:
            tree.links[path] = chance.choice(["AGENTS.md", "a.md"])
        if path in followed.watched:
            followed.update([path])
        fresh = Startup(tree, loader)
        assert (followed.shared, followed.memories) == (fresh.shared, fresh.memories)
        sizes.add(sum(len(each.text) for each in followed.shared.values()))
    assert len(sizes) > 5


def test_startup_is_what_the_audit_reports_for_every_agent():
    root = write_files(
        "repo", {path: versions[-1] for path, versions in VERSIONS.items()} | {"AGENTS.md": _TEXTS[2]}
    )
    for name, loader in loaders.LOADERS.items():
        found = Startup(trees.DiskTree(root), loader).shared.values()
        [row] = pb.memory_audit(root, loader=name).agents.itertuples()
        assert row.startup_bytes == sum(len(each.text) for each in found)
        assert row.startup_lost_bytes == sum(each.lost_bytes for each in found)

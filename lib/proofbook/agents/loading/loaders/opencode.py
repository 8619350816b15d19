"""opencode, from its npm package at 1.19.6 and its source file instruction.ts."""

from dataclasses import replace

from proofbook.agents.loading import headers
from proofbook.agents.loading.parts import Loader, Place
from proofbook.agents.loading.trees import Tree


def _configured(loader: Loader, tree: Tree) -> Loader:
    """Web addresses and paths outside the project are not followed."""
    patterns = [
        each.removeprefix("./")
        for path in loader.settings
        for each in headers.settings(tree, path).texts("instructions")
        if "://" not in each and not each.startswith(("~", "/"))
    ]
    own = tuple(Place(each, only_at_top=True) for each in patterns)
    return replace(loader, places=loader.places + own) if own else loader


LOADER = Loader(
    "opencode",
    "opencode",
    "1.19.6",
    signs=("opencode.json", "opencode.jsonc", ".opencode"),
    places=(Place("AGENTS.md", rank=0), Place("CLAUDE.md", rank=1), Place("CONTEXT.md", rank=2)),
    settings=("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
    configure=_configured,
)

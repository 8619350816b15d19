"""Codex, from openai/codex: core/src/agents_md.rs at 03da653, and ext/skills/src/render.rs at 03478b4."""

from collections.abc import Sequence
from dataclasses import replace

from proofbook.agents.loading import headers
from proofbook.agents.loading.cuts import Rule
from proofbook.agents.loading.parts import Catalog, Loader, Never, Place
from proofbook.agents.loading.trees import Tree
from proofbook.base import globs

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_BUDGET_BYTES = 32_768


def _places(names: Sequence[str], budget: int) -> tuple[Place, ...]:
    rule = Rule(shared_cap=budget)
    return tuple(Place(globs.escaped(name), rule, rank) for rank, name in enumerate(dict.fromkeys(names)))


def _configured(loader: Loader, tree: Tree) -> Loader:
    config = headers.settings(tree, loader.settings[0])
    budget = config.number("project_doc_max_bytes")
    names = [*_NAMES, *config.texts("project_doc_fallback_filenames")]
    return replace(loader, places=_places(names, _BUDGET_BYTES if budget is None else int(budget)))


LOADER = Loader(
    "codex",
    "Codex",
    "03da653",
    signs=("**/AGENTS.md", "**/AGENTS.override.md", ".codex"),
    gives_way_to="openclaw",
    places=_places(_NAMES, _BUDGET_BYTES),
    ranks_span="a folder",
    catalogs=(
        Catalog(
            (".agents/skills/**/SKILL.md",),
            line="- {name}: {description} (file: {path})\n",
            unit="bytes",
            max_description=1_024,
            window_share=0.02,
        ),
    ),
    strays=(("{agents.md,Agents.md,AGENTS.MD}", Never("on Linux, only AGENTS.md is found", "unclear")),),
    settings=(".codex/config.toml",),
    configure=_configured,
)

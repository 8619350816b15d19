"""The agents' loaders. A new one is a module here, and its name in `Name` and `AGENTS`."""

from typing import Literal

from proofbook.agents.loading.loaders import (
    claude_code,
    codex,
    copilot,
    cursor,
    gemini_cli,
    house_rule,
    openclaw,
    opencode,
)
from proofbook.agents.loading.loaders.agent_memory import STORE, store_of
from proofbook.agents.loading.parts import Loader
from proofbook.agents.loading.trees import Tree, matcher
from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import listed

__all__ = ["AGENTS", "LOADERS", "STORE", "TITLES", "Loader", "Name", "chosen", "refuse_ignored", "store_of"]

Name = Literal[
    "auto", "claude-code", "codex", "openclaw", "gemini-cli", "cursor", "copilot", "opencode", "bytes"
]

AGENTS = tuple(each.LOADER for each in (claude_code, codex, openclaw, gemini_cli, cursor, copilot, opencode))
LOADERS = {each.name: each for each in (*AGENTS, house_rule.loader())}
# Each loader's agent, as its makers write it. The house rule reads what Claude Code does.
TITLES = {name: each.title for name, each in LOADERS.items()} | {"bytes": claude_code.LOADER.title}


def chosen(name: str, tree: Tree) -> list[Loader]:
    """The loader of this name or, for "auto", that of each agent which the project uses."""
    if name in LOADERS:
        return [LOADERS[name]]
    if name != "auto":
        raise InputError(unknown("loader", name, ["auto", *LOADERS]))
    signs = tuple(sign for each in AGENTS for sign in each.signs)
    found = list(filter(matcher(signs), tree.under("")))
    used = [each.name for each in AGENTS if any(map(matcher(each.signs), found))]
    return [each for each in AGENTS if each.name in used and each.gives_way_to not in used]


def refuse_ignored(name: str, loaders: list[Loader], **changed: object) -> None:
    """Refuses each parameter that is set, and would change nothing for any of `loaders`."""
    for parameter, value in changed.items():
        heeding = [each.name for each in LOADERS.values() if _heeds(each, parameter)]
        if value and not any(each.name in heeding for each in loaders):
            here = (
                f"auto finds {listed(each.name for each in loaders) or 'no agent'} here, which"
                if name == "auto"
                else name
            )
            raise InputError(
                f"{parameter}: the loader {here} would ignore it; remove it, or set loader to {' or '.join(heeding)}"
            )


def _heeds(loader: Loader, parameter: str) -> bool:
    return {"agent": loader.has_subagents, "folder": loader.reads_folders}.get(parameter, not loader.cuts)

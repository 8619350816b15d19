"""Cursor, from the npm package @cursor/sdk at 1.5.3. The editor's own loader is not published."""

import re
from dataclasses import replace

from proofbook.agents.loading import headers
from proofbook.agents.loading.cuts import Rule
from proofbook.agents.loading.parts import Catalog, Loader, Never, Place, When
from proofbook.agents.loading.trees import Tree

_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?\s*+---(.*?)\n---\s*", re.DOTALL)
# Cursor reads front matter line by line, not as YAML, so a quoted "true" is not true.
_ALWAYS = re.compile(rb"^[ \t]*alwaysApply[ \t]*:[ \t]*(\S*)(?:[ \t]+#.*|[ \t\r]*)$", re.MULTILINE)


def _front_matter(data: bytes) -> list[range]:
    match = _FRONT_MATTER.match(data)
    return [range(match.end())] if match else []


def _rule_loads(data: bytes) -> When | Never:
    if not (match := _FRONT_MATTER.match(data)):
        return Never("a rule without front matter is dropped")
    always = _ALWAYS.findall(match[1])[-1:]
    if always in ([b'"true"'], [b"'true'"]) and not re.search(
        rb"(?m)^(globs|description):[ \t]*\S", match[1]
    ):
        return Never("its alwaysApply is in quotes, so it loads only when someone names it")
    return "start-up" if always == [b"true"] else "on demand"


def _configured(loader: Loader, tree: Tree) -> Loader:
    if not (is_hidden := headers.ignore_rules(tree, loader.settings[0])):
        return loader
    never = Never(".cursorignore hides it", "by design")
    return replace(loader, excludes=lambda path: never if is_hidden(path) else None)


LOADER = Loader(
    "cursor",
    "Cursor",
    "SDK 1.5.3",
    signs=(".cursorrules", "**/.cursor/rules", "**/.cursor/rules/**"),
    places=(
        Place(".cursorrules", only_at_top=True),
        Place(".cursor/rules/**/*.mdc", Rule(strip=_front_matter), when=_rule_loads),
        Place("AGENTS.md", Rule(cap=102_400)),
    ),
    catalogs=(
        Catalog(
            (".cursor/skills/**/SKILL.md", ".agents/skills/**/SKILL.md"),
            heeds_opt_out=True,
            max_description=1_536,
        ),
    ),
    strays=(
        ("**/.cursor/rules/**/*.{md,mdx,txt}", Never("only .mdc files are rules", may_be_reference=True)),
        ("*/**/.cursorrules", Never("a .cursorrules file is read only at the top", "unclear")),
    ),
    settings=(".cursorignore",),
    configure=_configured,
)

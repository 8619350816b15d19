"""Claude Code, from its npm package at 2.1.112 and its changelog and docs up to 2.1.277."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from proofbook.agents.loading import cuts, headers, references
from proofbook.agents.loading.cuts import Rule
from proofbook.agents.loading.headers import Header
from proofbook.agents.loading.loaders import agent_memory
from proofbook.agents.loading.parts import Catalog, Entry, Imports, Loader, Never, Place, Source, When
from proofbook.agents.loading.trees import Tree, matcher
from proofbook.base import globs

_TEXT_EXTENSIONS = """
    adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd conf config cpp cs css csv cts cxx dart
    diff edn ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h hbs hpp hrl hs htm html hxx
    ini jade java js json jsx kt kts latex less lhs lock log lua make makefile md mjs ml mli mts org patch php
    pl pm properties proto ps1 pug py pyi pyw r rake rb rs rst sass sbt scala scss sh sql svelte swift tex text
    toml ts tsx txt vue xml yaml yml zsh
"""
_FIRST_LINE = re.compile(rb"\s*#*[ \t]*(.*)")
_FIRST_LINE_CHARACTERS = 100


def _front_matter_and_comments(data: bytes) -> list[range]:
    header = headers.front_matter_range(data)
    return header + references.block_comments(data, header[0].stop if header else 0)


def _rule_loads(data: bytes) -> When:
    # A comma inside braces belongs to the glob.
    listed = [
        each.strip()
        for text in headers.front_matter(data).texts("paths")
        for each in re.split(r",(?![^{},]*(?:,[^{},]*){0,50}})", text)
    ]
    scopes = {each.removesuffix("/**") for each in globs.expanded(listed)}
    return "start-up" if scopes <= {"", "**"} else "on demand"


def _skill_header(data: bytes) -> Header:
    """Without a description, the first line of the text stands in."""
    header = headers.front_matter(data)
    if header.text("description"):
        return header
    line = _FIRST_LINE.match(cuts.without(data, headers.front_matter_range(data)))
    first = line[1].decode("utf-8", "replace")[:_FIRST_LINE_CHARACTERS] if line else ""
    return header._replace(fields={**header.fields, "description": first})


def _skill(path: str, header: Header) -> Entry | Never:
    """A skill goes by its folder's name, and a command by its path."""
    if header.fault:
        return Never(f"{header.fault}, so its description is not listed")
    inside = re.split(r"\.claude/(?:skills|commands)/", path)[-1]
    name = inside.removesuffix("/SKILL.md").removesuffix(".md").replace("/", ":")
    return Entry(name, " - ".join(filter(None, map(header.text, ("description", "when_to_use")))))


def _configured(loader: Loader, tree: Tree) -> Loader:
    files = [headers.settings(tree, path) for path in loader.settings]
    merged = Header({key: value for each in files for key, value in each.fields.items()})
    skills = replace(
        _SKILLS,
        max_description=int(merged.number("skillListingMaxDescChars") or 0) or _SKILLS.max_description,
        window_share=merged.number("skillListingBudgetFraction") or _SKILLS.window_share,
    )
    # The globs are matched against absolute paths, so one that starts from the project's top drops nothing.
    patterns = tuple(
        each for file in files for each in file.texts("claudeMdExcludes") if each.startswith("**")
    )

    def excludes(path: str) -> Never | None:
        return Never("claudeMdExcludes drops it", "by design") if matcher(patterns)(path) else None

    return replace(loader, catalogs=(skills, agent_memory.SUBAGENTS), excludes=excludes if patterns else None)


_INSTRUCTIONS = Rule(strip=_front_matter_and_comments, unit="UTF-16 units", warn_above=40_000)
_AUTO_MEMORY = replace(agent_memory.RULE, strip=_front_matter_and_comments)
_SKILLS = Catalog(
    (".claude/skills/*/SKILL.md", ".claude/commands/**/*.md"),
    header=_skill_header,
    entry=_skill,
    heeds_opt_out=True,
    max_description=1_536,
    window_share=0.01,
    shares_evenly=True,
    shortened_to=range(20, 1_000_000),
)
_AUTO_MEMORIES = "**/projects/*/memory/MEMORY.md"


def _memories(tree: Tree, everywhere: bool) -> Iterator[Source | tuple[str, Never]]:
    yield from agent_memory.of_subagents(tree, everywhere)
    for path, real in tree.existing(tree.matching([_AUTO_MEMORIES]) if everywhere else ()):
        yield Source(path, real, _AUTO_MEMORY, "its agent", posixpath.basename(path.rsplit("/", 2)[0]))


LOADER = Loader(
    "claude-code",
    "Claude Code",
    "2.1.277",
    signs=("**/CLAUDE.md", "**/CLAUDE.local.md", "**/.claude", "**/.claude/**", _AUTO_MEMORIES),
    places=(
        Place("CLAUDE.md", _INSTRUCTIONS, rank=0, has_imports=True),
        Place(".claude/CLAUDE.md", _INSTRUCTIONS, rank=0, has_imports=True),
        Place("AGENTS.md", _INSTRUCTIONS, rank=1, has_imports=True),
        Place(".claude/AGENTS.md", _INSTRUCTIONS, rank=1, has_imports=True),
        Place(".claude/rules/**/*.md", _INSTRUCTIONS, has_imports=True, when=_rule_loads),
        Place("CLAUDE.local.md", _INSTRUCTIONS, rank=0, has_imports=True),
    ),
    imports=Imports(
        references.imports,
        max_hops=4,
        extensions=frozenset(f".{each}" for each in _TEXT_EXTENSIONS.split()),
        rule=_INSTRUCTIONS,
    ),
    catalogs=(_SKILLS, agent_memory.SUBAGENTS),
    strays=(
        ("{,.claude/}MEMORY.md", Never("a MEMORY.md here is read only if it is imported", "unclear", True)),
        ("{,.claude/}{claude.md,Claude.md,CLAUDE.MD}", Never("on Linux, only CLAUDE.md is found", "unclear")),
        (
            ".claude/rules/**/*.{mdc,mdx,markdown,txt}",
            Never("only .md files are rules", may_be_reference=True),
        ),
        (".claude/skills/*.md", Never("a skill is a folder that holds a SKILL.md", may_be_reference=True)),
        (
            ".claude/skills/*/{skill.md,Skill.md,SKILL.MD}",
            Never("on Linux, only SKILL.md is found", "unclear"),
        ),
        (".claude/skills/*/*/SKILL.md", Never("skills are found only one folder down", "unclear", True)),
    ),
    settings=(".claude/settings.json", ".claude/settings.local.json"),
    configure=_configured,
    memories=_memories,
    memory_patterns=(*agent_memory.PATTERNS, _AUTO_MEMORIES),
)

# For an audit of the auto memory's own folder, which lies outside the project that it is for.
AUTO_MEMORY_FOLDER = replace(LOADER, places=(Place("MEMORY.md", _AUTO_MEMORY, only_at_top=True),))

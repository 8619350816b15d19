"""GitHub Copilot, from github/docs at 16e1b80: the page on custom instructions for the CLI."""

from proofbook.agents.loading import headers, references
from proofbook.agents.loading.parts import Imports, Loader, Never, Place, When


def _instructions_load(data: bytes) -> When | Never:
    """One that applies to every file counts as start-up, since no work is done without it."""
    header = headers.front_matter_past_a_bom(data)
    scopes = {each.strip() for text in header.texts("applyTo") for each in text.split(",")}
    if scopes & {"**", "**/*"}:
        return "start-up"
    if scopes or header.text("description"):
        return "on demand"
    return Never(
        header.fault or "it has no applyTo, so no file brings it in", "unclear", may_be_reference=True
    )


LOADER = Loader(
    "copilot",
    "Copilot",
    "docs at 16e1b80",
    signs=(".github/copilot-instructions.md", ".github/instructions"),
    places=(
        Place(".github/copilot-instructions.md", has_imports=True),
        Place("AGENTS.md", has_imports=True),
        Place("CLAUDE.md", has_imports=True),
        Place(".claude/CLAUDE.md", has_imports=True),
        Place("GEMINI.md"),
        Place(".github/instructions/**/*.instructions.md", when=_instructions_load),
    ),
    imports=Imports(references.imports),
    counts_copies_once=True,
    strays=(
        (
            ".github/instructions/**/*.md",
            Never("its name must end in .instructions.md", may_be_reference=True),
        ),
    ),
)

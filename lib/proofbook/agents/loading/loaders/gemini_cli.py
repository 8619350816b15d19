"""Gemini CLI, from google-gemini/gemini-cli at 5411f11: memoryDiscovery.ts and memoryImportProcessor.ts."""

import re
from dataclasses import replace

from proofbook.agents.loading import headers
from proofbook.agents.loading.parts import Catalog, Imports, Loader, Never, Place
from proofbook.agents.loading.references import Reference
from proofbook.agents.loading.trees import Tree
from proofbook.base import globs

# Whatever stands between two like runs of backticks is passed over, however Markdown would read it.
_CODE_OR_IMPORT = re.compile(rb"(`{1,20}).*?\1|@(?<![^ \t\r\n]@)(?=([./A-Za-z][^ \t\r\n]*))", re.DOTALL)


def _imports(data: bytes) -> list[Reference]:
    found: list[Reference] = []
    line, counted_to, last = 1, 0, data.rfind(b"@")
    for match in _CODE_OR_IMPORT.finditer(data) if last >= 0 else ():
        if match.start() > last:
            break
        if match[2]:
            line, counted_to = line + data.count(b"\n", counted_to, match.start()), match.start()
            found.append(Reference(line, match[2].decode("utf-8", "replace")))
    return found


def _configured(loader: Loader, tree: Tree) -> Loader:
    """The names in the setting come before GEMINI.md, and do not replace it."""
    names = headers.settings(tree, loader.settings[0]).texts("context", "fileName")
    own = tuple(Place(globs.escaped(name.strip()), has_imports=True) for name in names)
    return replace(loader, places=tuple(dict.fromkeys(own + loader.places))) if own else loader


LOADER = Loader(
    "gemini-cli",
    "Gemini CLI",
    "5411f11",
    signs=("**/GEMINI.md", ".gemini"),
    places=(Place("GEMINI.md", has_imports=True),),
    imports=Imports(_imports, max_hops=5, repeat=True),
    catalogs=(
        Catalog(
            (".agents/skills/{,*/}SKILL.md", ".gemini/skills/{,*/}SKILL.md"),
            line="  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n"
            "    <location>{path}</location>\n  </skill>\n",
        ),
    ),
    strays=(("{gemini.md,Gemini.md,GEMINI.MD}", Never("on Linux, only GEMINI.md is found", "unclear")),),
    settings=(".gemini/settings.json",),
    configure=_configured,
)

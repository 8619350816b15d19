"""Whether what a memory file points to is there: its links, its imports and its archive's quotations."""

import posixpath
import re
from collections.abc import Iterator

import pandas as pd
from ahocorasick_rs import AhoCorasick

from proofbook.agents.loading import loaders, references
from proofbook.agents.loading.trees import Tree
from proofbook.agents.memory_audit.loaded import MemoryFile
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed, shortened

RESOLVED = ("resolved", "cycle")
FAILED = ("unresolved", "too deep")
# Neither resolved nor failed: a path out of the project is not read, and `@name` is mostly a person or a package.
UNJUDGED = ("outside", "mention")

_SUBSTRING = re.compile(r'substring: ?(?:"((?:[^"\\\n]|\\.)+)"|“([^“”\n]+)”)')
_FILE_LIKE = re.compile(r"^\.\.?/|\.[a-z]\w{0,9}\W*$", re.IGNORECASE)
_LINE_SUFFIX = re.compile(r":\d+(-\d+)?$")

_Row = tuple[int | None, str, str, str]


def follow(tree: Tree, files: list[MemoryFile]) -> pd.DataFrame:
    loaded = {file.source.real for file in files}
    rows = [
        (file.path, *row)
        for file in files
        for found in (_links(tree, file), _imports(tree, file, loaded), _substrings(tree, file))
        for row in found
    ]
    # Where a link points is left out, since it may be a path of this machine.
    rows += [
        (path, None, "symlink", posixpath.basename(path), _missing(tree, path))
        for path in loaders.stray_links(tree)
    ]
    return pd.DataFrame(rows, columns=["path", "line", "kind", "target", "status"]).astype({"line": "Int64"})


def _missing(tree: Tree, path: str | None) -> str:
    return "outside" if path is None or tree.resolve(path) is None else "unresolved"


def _row(line: int, kind: str, target: str, status: str) -> _Row:
    """A path from the root of someone's machine is cut to its last name, since reports get passed on."""
    is_private = status == "outside" and target.startswith("/")
    return line, kind, f"…/{posixpath.basename(target)}" if is_private else target, status


def _links(tree: Tree, file: MemoryFile) -> Iterator[_Row]:
    for line, target in references.links(file.document):
        path = loaders.beside(file.source.real, target)
        # A code host reads a leading slash as the top of the repository.
        found = tree.exists(path or target) or tree.exists(_LINE_SUFFIX.sub("", path or target))
        if not found and path is None and _starts_in_a_folder(tree, "", target.removeprefix("/")):
            path = target
        yield _row(line, "link", target, "resolved" if found else _missing(tree, path))


def _imports(tree: Tree, file: MemoryFile, loaded: set[str]) -> Iterator[_Row]:
    source = file.source
    if source.importers is None:
        return
    for line, target in references.imports(file.data):
        path = loaders.beside(source.real, target)
        real = tree.file(path) if path else None
        if real in (source.real, *source.importers):
            status = "cycle"
        elif real:
            status = "resolved" if real in loaded else "too deep"
        elif path and not _FILE_LIKE.search(target) and not _starts_in_a_folder(tree, source.real, target):
            status = "mention"
        else:
            status = _missing(tree, path)
        yield _row(line, "import", target, status)


def _starts_in_a_folder(tree: Tree, real: str, target: str) -> bool:
    first, slash, _ = target.partition("/")
    return bool(first and slash) and tree.exists(posixpath.join(posixpath.dirname(real), first))


def _substrings(tree: Tree, file: MemoryFile) -> Iterator[_Row]:
    if not f"/{file.path}".endswith(f"/{loaders.INDEX}"):
        return
    quoted = [
        (line, re.sub(r'\\(["\\])', r"\1", straight) or curly)
        for line, text in enumerate(file.data.decode("utf-8", "replace").split("\n"), 1)
        for straight, curly in _SUBSTRING.findall(text)
    ]
    folder = posixpath.dirname(file.path)
    names = [name for name in tree.walk(folder) if name.endswith(".md") and posixpath.dirname(name) == folder]
    archives = [real for name in names if (real := tree.file(name)) and real != file.source.real]
    tree.prefetch(archives)
    search = AhoCorasick(sorted({phrase for _, phrase in quoted}))
    found = {
        phrase
        for real in archives
        for phrase in search.find_matches_as_strings(
            tree.read(real).decode("utf-8", "replace"), overlapping=True
        )
    }
    yield from (
        (line, "substring", phrase, "resolved" if phrase in found else "unresolved")
        for line, phrase in quoted
    )


def tally(pointers: pd.DataFrame) -> dict[str, int]:
    resolved, failed = (int(pointers["status"].isin(kinds).sum()) for kinds in (RESOLVED, FAILED))
    return {"total": resolved + failed, "resolved": resolved, "failed": failed}


def faults_first(pointers: pd.DataFrame) -> pd.DataFrame:
    order = [*FAILED, "cycle", *UNJUDGED, "resolved"]
    return pointers.sort_values("status", key=lambda status: status.map(order.index), kind="stable")


def all_resolve(pointers: pd.DataFrame) -> Check:
    def places(*kinds: str) -> str:
        rows = pointers[pointers["status"].isin(kinds)].itertuples()
        return listed(
            (
                f"{row.path}{'' if pd.isna(row.line) else f':{row.line}'} ({shortened(row.target, 50)})"
                for row in rows
            ),
            3,
        )

    notes = {
        "Unresolved": places("unresolved"),
        f"More than {loaders.MAX_HOPS} imports deep, so never loaded": places("too deep"),
        "An import cycle, whose files load once": places("cycle"),
        "Outside the project, and not followed": places("outside"),
    }
    count = tally(pointers)
    opening = f"{count['resolved']:,} of {counted(count['total'], 'pointer')} resolve."
    sentences = [opening if count["total"] else "There is no link, import or quotation to follow."]
    sentences += [f"{kind}: {where}." for kind, where in notes.items() if where]
    if ((pointers["kind"] == "import") & (pointers["status"] == "unresolved")).any():
        sentences.append("An import starts from the folder of its own file, and runs to the next space.")
    unread = ((pointers["kind"] == "symlink") & (pointers["status"] == "outside")).any()
    return Check(
        "fail" if count["failed"] else "open" if unread else "pass" if count["total"] else "n/a",
        " ".join(sentences),
    )

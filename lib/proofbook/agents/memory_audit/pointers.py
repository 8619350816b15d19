"""Whether what a memory file points to is there: its links, its imports and its archive's quotations."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property
from urllib.parse import unquote

import pandas as pd
from ahocorasick_rs import AhoCorasick

from proofbook.agents.loading import headers, references
from proofbook.agents.loading.loaders.agent_memory import INDEX
from proofbook.agents.loading.parts import Never
from proofbook.agents.loading.survey import Survey, beside
from proofbook.agents.loading.trees import Tree
from proofbook.agents.memory_audit.loaded import MemoryFile, distinct
from proofbook.base import markdown

RESOLVED = ("resolved", "cycle")
BROKEN = ("unresolved", "too deep", "skipped")
# These are listed and not judged: the file may be built or ignored, or the text may be an example.
DOUBTFUL = ("not found", "no such anchor")
UNJUDGED = ("outside", "submodule", "ignored", "mention")

_SUBSTRING = re.compile(r'substring: ?(?:"((?:[^"\\\n]|\\.)+)"|“([^“”\n]+)”)')
_DOCUMENT = re.compile(r"\.(md|mdc|mdx|markdown|txt|rst)\W*$", re.IGNORECASE)
_EXTENSION = re.compile(r"\.[a-z]\w{0,9}\W*$", re.IGNORECASE)
_STAND_IN = re.compile(r"[{}<>$*]|\.\.\.|YYYY|XX|NNN")
_LINE_SUFFIX = re.compile(r":\d+(-\d+)?$")
_HTML_ANCHOR = re.compile(rb"""\b(?:id|name)=["']([^"'\n]+)|\{#([\w-]+)\}""")
_SUBMODULE = re.compile(r"^[ \t]*path[ \t]*=[ \t]*(.*\S)", re.MULTILINE)
_PUNCTUATION = ".,:;!?)]\"'。，：；）"
_MOST_SPACES, _LONGEST_PATH = 4, 255

_Row = tuple[int | None, str, str, str]


def follow(tree: Tree, surveys: list[Survey], files: list[MemoryFile]) -> pd.DataFrame:
    """A row for each pointer, faults first. A file that a broken import was meant to load joins `unloaded`."""
    project = _Project(tree)
    rows: list[tuple[str, int | None, str, str, str]] = []
    for file in distinct(files):
        # An import may be of code, whose brackets are no links.
        if file.path.endswith((".md", ".mdc", "rules")):
            rows += [(file.path, *row) for row in project.links(file.path, file.document)]
            rows += [(file.path, *row) for row in project.paths(file.path, file.document)]
        rows += [(file.path, *row) for row in _substrings(tree, file)]
    for survey in surveys:
        for file in (each for each in files if each.loader.name == survey.loader.name):
            rows += [(file.path, *row) for row in project.imports(survey, file)]
    skills = {
        tree.file(path) or path for survey in surveys for each in survey.listings for path in each.entries
    }
    for real in sorted(skills):
        if b"](" in (data := tree.read(real)) and real.endswith(".md"):
            found = project.links(real, markdown.parse(data))
            # A skill is often a template, whose links are to files that it has the agent write.
            rows += [(real, *row[:3], "not found" if row[3] == "unresolved" else row[3]) for row in found]
    # Where a link points is left out, since it may be a path of this machine.
    rows += [
        (path, None, "symlink", posixpath.basename(path), project.missing(path))
        for path in _dead_links(tree, surveys)
    ]
    order = [*BROKEN, *DOUBTFUL, "cycle", *UNJUDGED, "resolved"]
    rows = sorted(dict.fromkeys(rows), key=lambda row: order.index(row[-1]))
    return pd.DataFrame(rows, columns=["path", "line", "kind", "target", "status"]).astype({"line": "Int64"})


class _Project:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._anchors = cache(self._anchors_in)
        self._lines = cache(lambda real: tree.read(real).decode("utf-8", "replace").split("\n"))

    def links(self, path: str, document: markdown.Document) -> Iterator[_Row]:
        for line, address in references.links(document):
            target, anchor = unquote(re.split("[#?]", address)[0]), unquote(address.partition("#")[2])
            places = self._places(path, target) + self._places(path, _LINE_SUFFIX.sub("", target))
            if found := next(filter(self.tree.exists, places), None):
                if anchor and self._lacks_anchor(found, anchor):
                    yield line, "link", f"{target}#{anchor}", "no such anchor"
                else:
                    yield line, "link", target, "resolved"
            elif not re.search(r"[./]\w|/$", target) or _STAND_IN.search(target):
                yield line, "link", target, "mention"  # a stand-in, as in [title](url)
            elif target.startswith(("/", "~/")) and not self._starts_in_a_folder("", target[1:]):
                yield _row(line, "link", target, "outside")
            else:
                yield line, "link", target, self.missing(*places)

    def paths(self, path: str, document: markdown.Document) -> Iterator[_Row]:
        """Only a path that starts in a folder of the project, and is nowhere in it, gets a row."""
        folder = posixpath.dirname(path)
        for line, target in references.paths_in_code(document):
            places = self._places(path, target)
            if (
                (self._starts_in_a_folder(folder, target) or self._starts_in_a_folder("", target))
                and not any(map(self.tree.exists, places))
                and not any(
                    name.endswith(f"/{target}") for name in self._by_name.get(posixpath.basename(target), ())
                )
                and self.missing(*places) == "unresolved"
                and not _STAND_IN.search(target)
            ):
                yield line, "path", target, "not found"

    def imports(self, survey: Survey, file: MemoryFile) -> Iterator[_Row]:
        source, rules = file.source, survey.loader.imports
        if source.importers is None or rules is None:
            return
        for line, target in rules.find(file.data):
            path = beside(source.real, target)
            real = self.tree.file(path) if path else None
            if real in (source.real, *source.importers):
                status = "cycle"
            elif real and (
                real in survey.sources or survey.unloaded.get(real, Never("")).intent == "by design"
            ):
                status = "resolved"
            elif real:
                status = "skipped" if rules.skips(target) else "too deep"
            elif path is None:
                status = "outside"
            elif meant := self._meant(source.real, line, target):
                status = "mention" if meant[0] in survey.sources else "unresolved"
                if status == "unresolved":
                    survey.unloaded.setdefault(
                        meant[0], Never(f"the import at {file.path}:{line} {meant[1]}")
                    )
            else:
                status = self.missing(path) if self._is_a_path(source.real, target) else "mention"
            yield _row(line, "import", target, status)

    def missing(self, *places: str) -> str:
        """Why there is nothing at the first of these places."""
        reals = [self.tree.resolve(each) for each in places]
        if any(f"{real}/".startswith(self._submodules) for real in reals if real):
            return "submodule"
        if reals[0] is None:
            return "outside"
        return (
            "ignored"
            if self._is_ignored(reals[0] + ("/" if places[0].endswith("/") else ""))
            else "unresolved"
        )

    def _is_ignored(self, path: str) -> bool:
        """What git ignores is each user's own, or is built, so a checkout may well lack it."""
        for start in [0, *(slash.end() for slash in re.finditer("/(?=.)", path))]:
            rules = headers.ignore_rules(self.tree, f"{path[:start]}.gitignore")
            if rules and rules(path[start:]):
                return True
        return False

    def _places(self, path: str, target: str) -> list[str]:
        """Where an agent would look: beside the file, beside a link to it, and from the project's top."""
        folders = [posixpath.dirname(self.tree.file(path) or path), posixpath.dirname(path), ""]
        return [posixpath.join(folder, target) for folder in dict.fromkeys(folders)]

    def _meant(self, real: str, line: int, target: str) -> tuple[str, str] | None:
        """The file that a mistyped import was for, and what went wrong."""
        folder = posixpath.dirname(real)
        text = self._lines(real)[line - 1]
        end = text.find(f"@{target}") + 1 + len(target)
        words = text[end : end + _LONGEST_PATH].split(" ")
        guesses = {
            posixpath.join(
                folder, target.rstrip(_PUNCTUATION)
            ): "takes the punctuation after it into its path"
        }
        for count in range(2, _MOST_SPACES + 2) if words[0] == "" else ():
            whole = (target + " ".join(words[:count])).rstrip(_PUNCTUATION + "\r")
            guesses.setdefault(posixpath.join(folder, whole), "ends at the space in its path")
        if _DOCUMENT.search(target):
            guesses.setdefault(target.rstrip(_PUNCTUATION), "starts from that file's own folder")
        # `Ask @alex.` means no file called alex.
        found = ((self.tree.file(path), why) for path, why in guesses.items() if _EXTENSION.search(path))
        return next(((file, why) for file, why in found if file), None)

    def _is_a_path(self, real: str, target: str) -> bool:
        """As against a person, a decorator or a package, which are written with an @ too."""
        bare = target.rstrip(_PUNCTUATION)
        if any(map(self.tree.exists, self._places(real, bare))):
            return False  # It names a folder, or code from the project's top.
        in_a_folder = self._starts_in_a_folder(posixpath.dirname(real), target) and _EXTENSION.search(target)
        return bool(target.startswith(("./", "../")) or _DOCUMENT.search(target) or in_a_folder)

    def _starts_in_a_folder(self, folder: str, target: str) -> bool:
        first, slash, _ = target.partition("/")
        return bool(first and slash) and self.tree.exists(posixpath.join(folder, first))

    def _lacks_anchor(self, path: str, anchor: str) -> bool:
        real = self.tree.file(path)
        if not real or not real.endswith(".md") or re.match(r"L\d", anchor):
            return False
        anchors = self._anchors(real)
        return _letters(anchor) not in anchors and _letters(re.sub(r"-\d+$", "", anchor)) not in anchors

    def _anchors_in(self, real: str) -> set[str]:
        data = self.tree.read(real)
        headings = [re.sub(r"\]\([^()]*\)|\{#.*", "", each.text) for each in markdown.parse(data).headings]
        named = [b"".join(each).decode("utf-8", "replace") for each in _HTML_ANCHOR.findall(data)]
        return set(map(_letters, headings + named))

    @cached_property
    def _submodules(self) -> tuple[str, ...]:
        real = self.tree.file(".gitmodules")
        text = self.tree.read(real).decode("utf-8", "replace") if real else ""
        return tuple(f"{path}/" for path in _SUBMODULE.findall(text))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.tree.under(""):
            paths.setdefault(posixpath.basename(path), []).append(path)
        return paths


def _letters(text: str) -> str:
    """Code hosts differ in how they make an anchor of a heading, but all keep its letters and digits."""
    return re.sub(r"[\W_]", "", text.casefold())


def _row(line: int, kind: str, target: str, status: str) -> _Row:
    """A path from the root of someone's machine is cut to its last name, since reports get passed on."""
    is_private = status == "outside" and target.startswith("/")
    return line, kind, f"…/{posixpath.basename(target)}" if is_private else target, status


def _dead_links(tree: Tree, surveys: list[Survey]) -> list[str]:
    """Symbolic links that stand where a loader looks, and lead to nothing in the project."""
    patterns = {pattern.removeprefix("**/") for survey in surveys for pattern in survey.loader.patterns}
    names = {
        pattern.partition("/")[0] for pattern in patterns if "/" not in pattern or pattern.startswith(".")
    }
    return [
        path
        for path in tree.under("")
        if not names.isdisjoint(path.split("/")) and tree.link(path) is not None and not tree.exists(path)
    ]


def _substrings(tree: Tree, file: MemoryFile) -> Iterator[_Row]:
    if not f"/{file.path}".endswith(f"/{INDEX}"):
        return
    quoted = [
        (line, re.sub(r'\\(["\\])', r"\1", straight) or curly)
        for line, text in enumerate(file.data.decode("utf-8", "replace").split("\n"), 1)
        for straight, curly in _SUBSTRING.findall(text)
    ]
    folder = posixpath.dirname(file.path)
    names = [name for name in tree.walk(folder) if name.endswith(".md") and posixpath.dirname(name) == folder]
    archives = [real for _, real in tree.existing(names) if real != file.source.real]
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

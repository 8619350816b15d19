"""Proposes a measure for a number whose sentence names a file, folder or run.

A proposal follows from the words alone. Choosing the field that equals the number would make every claim hold.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from proofbook.evidence.claim_audit.evidence_files import FILE_SUFFIX, EvidenceFiles, Unmeasured
from proofbook.evidence.claim_audit.quantities import is_size_unit
from proofbook.evidence.claim_audit.reports import Mention, words
from proofbook.evidence.claim_audit.reruns import json_leaves

Proposal = dict[str, Any]

MAX_FIELDS = 2_000  # of a JSON file, that are searched for one that the sentence names

_PATH = re.compile(r"(?:[\w.*/\\@-]|\{[\w.,*/-]+\})+")
# What starts a test in Python, JavaScript, Go, Rust and Java.
_TEST = r"^\s*((async )?def test|(it|test)\(|func Test|#\[test\]|@Test)"
# "12 lines added" is a difference, which the file as it stands cannot show.
_CHANGE = re.compile(r"\+|[^,;()|]{0,24}\b(added|removed|changed|modified|deleted|fewer|more)\b")


class Proposer:
    """`folder` is the report's own, from the root, since a report may name files from either."""

    def __init__(self, files: EvidenceFiles, folder: str) -> None:
        self._files, self._folder = files, folder
        self._paths: dict[str, list[tuple[int, str]]] = {}
        self._fields: dict[str, dict[str, Proposal]] = {}

    def measure(self, mention: Mention) -> Proposal | None:
        """From the nearest path before the number, or else the first after it, or else one that it stands under."""
        paths = self._paths_in(mention.sentence)
        if paths:
            before = [path for start, path in paths if start < mention.start]
            path = before[-1] if before else paths[0][1]
            return self._of_extent(mention, path) or self._of_content(mention, path)
        above = next(filter(None, map(self._paths_in, mention.context)), [])
        return self._of_extent(mention, above[0][1]) if len(above) == 1 else None

    def _of_extent(self, mention: Mention, path: str) -> Proposal | None:
        noun = mention.noun.removesuffix("s")
        if "%" in mention.claimed or _CHANGE.match(mention.sentence, mention.start):
            return None
        is_many = self._is_many(path)
        if noun in ("line", "loc"):
            return {"count": path, "pattern": r"\n"} if is_many else {"lines": path}
        if noun in ("test", "case") and "test" in words(
            mention.sentence.replace("tests", "test") + " " + noun
        ):
            return {"count": path, "pattern": _TEST}
        if is_many:
            return {"files": path} if noun == "file" else None
        if is_size_unit(mention.noun) or noun == "size":
            return {"size": path}
        if noun in ("row", "record") and path.endswith((".csv", ".tsv")):
            return {"expression": "lines - 1", "of": {"lines": {"lines": path}}}
        return None

    def _of_content(self, mention: Mention, path: str) -> Proposal | None:
        if path not in self._fields:
            self._fields[path] = {}
            with suppress(Unmeasured, RecursionError):
                self._fields[path] = dict(self._fields_of(path))
        if field := _named_field(self._fields[path], mention):
            return self._fields[path][field]
        noun = re.escape(mention.noun.removesuffix("s"))
        if not noun or _CHANGE.match(mention.sentence, mention.start):
            return None
        if self._is_many(path):
            return None if "%" in mention.claimed else {"files": path}
        if path.endswith(".log") and "%" not in mention.claimed:
            return {"count": path, "pattern": f"(?i){noun}"}
        return {"text": path, "pattern": rf"(?i){noun}s?\W+(\d[\d.,]*%?)"}

    def _fields_of(self, path: str) -> Iterator[tuple[str, Proposal]]:
        """A run's metrics, a table's columns or the numbers of a JSON file, each with its measure."""
        if self._is_many(path) or path.endswith("results.json"):
            with suppress(Unmeasured, LookupError, TypeError):
                results = path if path.endswith("results.json") else f"{path}/results.json"
                document = self._files.json(self._files.name(results))
                if "study" in document:
                    yield from ((name, {"run": path, "metric": name}) for name in document["metrics"])
                    return
        if path.endswith((".csv", ".tsv", ".xlsx")):
            for column in self._files.table(path):
                yield column, {"csv": path, "column": column, "row": -1}
        elif path.endswith(".json"):
            for place, value in islice(json_leaves(self._files.json(path)), MAX_FIELDS):
                if place and type(value) in (int, float):
                    pointer = "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in place)
                    yield str(place[-1]), {"json": path, "at": pointer}

    def _is_many(self, path: str) -> bool:
        with suppress(Unmeasured):
            return bool(self._files.globs_of(path))
        return "*" in path

    def _paths_in(self, text: str) -> list[tuple[int, str]]:
        if text not in self._paths:
            found = ((match.start(), self._path(match, text)) for match in _PATH.finditer(text))
            self._paths[text] = [(start, path) for start, path in found if path]
        return self._paths[text]

    def _path(self, match: re.Match[str], text: str) -> str | None:
        """Where a word leads. A file that is plainly named but missing is kept, so that the audit says so."""
        word = match[0].rstrip(".").replace("\\", "/")
        is_code = text[match.start() - 1 : match.start()] == "`"
        if not re.search(r"[^\W\d]", word) or not (is_code or set(word) & set("./")):
            return None
        with suppress(Unmeasured):
            for typed in (word, f"{self._folder}/{word}"):
                name = self._files.name(typed)
                if self._files.exists(name):
                    return name
            if "*" in word or "{" in word:
                return word
            if FILE_SUFFIX.search(word) or word.endswith("/"):
                with suppress(Unmeasured):
                    if len(known := self._files.ending_in(word)) == 1:
                        return known[0]
                return word if is_code or "/" in word or word.islower() else None
        return None


def _named_field(fields: Iterable[str], mention: Mention) -> str | None:
    """The field that is named in full nearest to the number, looking back before looking on."""
    clause = re.split(r"[,;] | and ", mention.sentence[: mention.start])[-1]
    for text in (f"{clause} {mention.noun}", mention.sentence):
        said = words(text)
        if named := [field for field in fields if words(field) and words(field) <= said]:
            return max(named, key=lambda field: len(words(field)))
    return None

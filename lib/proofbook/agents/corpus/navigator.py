"""Two tools for an agent: windowed listings of a bundle, and its documents."""

import json
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from proofbook.agents.corpus.bundle import Bundle, Document, composed, load_bundle
from proofbook.base.errors import nearest
from proofbook.base.phrases import counted, shortened

DEFAULT_LIMIT = 10
MAX_LIMIT = 50

# Name, reference and title share this room, so that ten entries stay within 1,500 characters of JSON.
_ENTRY_CHARACTERS = 90
_REFERENCE_CHARACTERS = 24
_LEAST_TITLE_CHARACTERS = 16
_SPELLING_NEIGHBOURS = 10


class Navigator:
    """Serves a bundle's documents. Both tools return plain dictionaries, ready for `json.dumps`.

    The folder is read once, here. No call touches the file system, so no path can lead out of it.

    Parameters
    ----------
    corpus
        A folder of Markdown documents. Verdicts, `index.md`, `log.md` and symbolic links are never served.

    Examples
    --------
    >>> from pathlib import Path
    >>> Path("specs").mkdir()
    >>> _ = Path("specs/doors.md").write_text("# Fire doors")
    >>> navigator = pb.Navigator("specs")
    >>> navigator.read_dir(filter="fire")["entries"]
    [{'name': 'doors.md', 'title': 'Fire doors'}]
    >>> navigator.read_file("door.md")["did_you_mean"]
    'doors.md'
    """

    def __init__(self, corpus: str | Path | Bundle) -> None:
        self.bundle = corpus if isinstance(corpus, Bundle) else load_bundle(corpus)
        self._documents = {document.path: document for document in self.bundle.documents}
        self._sizes = Counter(folder for path in self._documents for folder in _ancestors(path))
        children = defaultdict(list)
        for path in [*sorted(self._sizes.keys() - {""}), *sorted(self._documents)]:
            children[path.rpartition("/")[0]].append(path)
        self._levels = dict(children)

    def __repr__(self) -> str:
        return f"<Navigator of {counted(len(self.bundle), 'document')}>"

    def read_dir(
        self, path: str = "", filter: str | None = None, offset: int = 0, limit: int = DEFAULT_LIMIT
    ) -> dict[str, Any]:
        """List one page of a directory: first its directories, whose names end in "/", then its documents.

        Args:
            path: The directory, from the top of the bundle. Empty for the top itself.
            filter: Keep the entries whose name, title or reference number holds this text, in any case.
            offset: How many entries to skip. An answer's `next_offset` leads to the next page.
            limit: How many entries to return, from 1 to 50.
        """
        folder = clean_path(path)
        if folder not in self._levels:
            return self._refusal(folder)
        try:
            start = max(int(offset or 0), 0)
            size = DEFAULT_LIMIT if limit is None else min(max(int(limit), 1), MAX_LIMIT)
        except (TypeError, ValueError, OverflowError):
            return {"refused": "bad_window", "advice": "Give offset and limit as whole numbers."}
        level = self._levels[folder]
        wanted = "" if filter is None else _folded(str(filter))
        matches = [each for each in level if wanted in self._searchable[each]] if wanted else level
        return {
            "total": len(level),
            "total_matches": len(matches),
            "offset": start,
            "next_offset": start + size if start + size < len(matches) else None,
            "entries": [self._entry(each) for each in matches[start : start + size]],
        }

    def read_file(self, path: str) -> dict[str, Any]:
        """Read one document.

        Args:
            path: The document's directory and name, from the top of the bundle, such as "specs/doors.md".
        """
        name = clean_path(path)
        if name not in self._documents:
            return self._refusal(name)
        return {"path": name, "text": self._documents[name].text}

    @property
    def directories(self) -> list[str]:
        """Every directory with a document somewhere below it. The top is the empty path."""
        return sorted(self._levels)

    def document(self, path: str) -> Document | None:
        return self._documents.get(clean_path(path))

    @cached_property
    def _searchable(self) -> dict[str, str]:
        """What a filter is matched against, for every entry."""
        folders = {path: _folded(_name(path) + "/") for path in self._levels}
        return folders | {
            path: _folded("\0".join([_name(path), document.title, document.reference]))
            for path, document in self._documents.items()
        }

    def _entry(self, path: str) -> dict[str, Any]:
        name = _name(path)
        if (document := self._documents.get(path)) is None:
            return {"name": name + "/", "documents": self._sizes[path]}
        reference = shortened(document.reference, _REFERENCE_CHARACTERS)
        room = max(_ENTRY_CHARACTERS - len(name) - len(reference), _LEAST_TITLE_CHARACTERS)
        about = {"title": shortened(document.title, room), "reference": reference}
        return {"name": name} | {key: text for key, text in about.items() if text}

    def _refusal(self, path: str) -> dict[str, Any]:
        if path in self._levels:
            return {"refused": "is_directory", "advice": "List it with read_dir."}
        if path in self._documents:
            return {"refused": "is_document", "advice": "Read it with read_file."}
        folder = ""
        for ancestor in _ancestors(path):
            if ancestor not in self._levels:
                break
            folder = ancestor
        return {
            "refused": "unknown_path",
            "nearest_directory": folder,
            "did_you_mean": self._close_spelling(path),
            "advice": "List the nearest directory with read_dir, and use a name that it gives.",
        }

    def _close_spelling(self, path: str) -> str | None:
        """A slip leaves the start or the end of a path intact, so only its neighbours by either are tried."""
        close = []
        for step, order in self._alphabets.items():
            at = bisect(order, (path.casefold()[::step], ""))
            close += [
                each for _, each in order[max(at - _SPELLING_NEIGHBOURS, 0) : at + _SPELLING_NEIGHBOURS]
            ]
        best = nearest(path, close)
        # A shared directory and suffix make any two paths look alike, so the names must be close too.
        return best if best and nearest(_stem(path), [_stem(best)]) else None

    @cached_property
    def _alphabets(self) -> dict[int, list[tuple[str, str]]]:
        """Every path in the order of its spelling, read forwards (1) and backwards (-1)."""
        paths = [*self._documents, *filter(None, self._levels)]
        return {step: sorted((path.casefold()[::step], path) for path in paths) for step in (1, -1)}


def characters(answer: dict[str, Any]) -> int:
    """What an answer costs the agent that gets it as JSON."""
    return len(json.dumps(answer, ensure_ascii=False))


def clean_path(path: object) -> str:
    """Without `./` and spare slashes. `..` and a leading slash stay, so such a path names nothing."""
    text = "" if path is None else composed(str(path))
    inner = "/".join(part for part in text.split("/") if part not in ("", "."))
    return "/" + inner if inner and text.startswith("/") else inner


def _ancestors(path: str) -> Iterator[str]:
    yield ""
    yield from (path[:at] for at, character in enumerate(path) if character == "/")


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _stem(path: str) -> str:
    return _name(path).removesuffix(".md")


def _folded(text: str) -> str:
    return composed(text).casefold()

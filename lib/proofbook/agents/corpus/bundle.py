"""A bundle: a folder of Markdown documents with optional YAML front matter, loaded once."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proofbook.base.digests import files_under
from proofbook.base.errors import InputError
from proofbook.base.files import field_name, parse_yaml, read_text
from proofbook.base.markdown import split_front_matter

MAX_DOCUMENTS = 100_000
MAX_DOCUMENT_BYTES = 20_000_000
MAX_BUNDLE_BYTES = 1_000_000_000

SUFFIXES = (".md", ".markdown")
FILE_PATTERNS = ["**/*" + "".join(f"[{each}{each.upper()}]" for each in suffix) for suffix in SUFFIXES]

_NOT_DOCUMENTS = {"index.md", "log.md"}
_REFERENCE_KEYS = ("reference", "reference_number", "ref", "req_number", "number", "id", "code")
_TITLE = re.compile(r"^# +(\S.*)", re.MULTILINE)
_LOOSE_VERDICT = re.compile(r"\btype\b.{0,80}\s{0,80}\bverdict\b", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    path: str  # from the top of the bundle, with `/` between the parts
    type: str
    title: str
    reference: str
    text: str


@dataclass(frozen=True, repr=False)
class Bundle:
    documents: tuple[Document, ...]
    name: str = ""  # of its folder
    withheld: frozenset[str] = frozenset()  # the paths of its verdicts

    @property
    def texts(self) -> list[str]:
        return [document.text for document in self.documents]

    def __len__(self) -> int:
        return len(self.documents)

    def __repr__(self) -> str:
        return f"<Bundle of {len(self)}>"


def composed(text: str) -> str:
    """With each accent joined to its letter, so that both ways of storing `é` are equal."""
    return unicodedata.normalize("NFC", text)


def is_document_name(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name.endswith(SUFFIXES) and name not in _NOT_DOCUMENTS


def load_bundle(corpus: str | Path) -> Bundle:
    """The documents of a folder, or of one file. Verdicts and symbolic links are left out here, for good."""
    root = Path(corpus).expanduser()
    if not root.exists():
        raise InputError(f"{corpus}: no such folder; check the path")
    folder, names = (root, files_under(root)) if root.is_dir() else (root.parent, [root.name])
    files = {
        name: file for name in names if is_document_name(name) and not (file := folder / name).is_symlink()
    }
    if len(files) > MAX_DOCUMENTS or sum(file.stat().st_size for file in files.values()) > MAX_BUNDLE_BYTES:
        raise InputError(
            f"{corpus}: over the limit of {MAX_DOCUMENTS:,} documents or {MAX_BUNDLE_BYTES:,} bytes; "
            "name a smaller folder"
        )
    loaded = {name: _document(name, read_text(file, MAX_DOCUMENT_BYTES)) for name, file in files.items()}
    if not (documents := tuple(filter(None, loaded.values()))):
        raise InputError(
            f"{corpus}: holds no documents; name a folder of Markdown files "
            "(index.md, log.md, verdicts and symbolic links do not count)"
        )
    withheld = frozenset(composed(name) for name, document in loaded.items() if document is None)
    return Bundle(documents, folder.resolve().name, withheld)


def _document(path: str, text: str) -> Document | None:
    """`None` for a verdict."""
    plain = text.lstrip().replace("\r\n", "\n").replace("\r", "\n")
    header, body = split_front_matter(plain)
    fields = _fields(header)
    if _is_verdict(fields.get("type")):
        return None
    # Front matter that is broken, or was never closed, must not serve the agent the answer.
    if not fields and plain.startswith("---") and _LOOSE_VERDICT.search(header or plain):
        return None
    words = {key: value.strip() for key, value in fields.items() if isinstance(value, str)}
    title = words.get("title") or (heading[1] if (heading := _TITLE.search(body)) else "")
    reference = next((words[key] for key in _REFERENCE_KEYS if key in words), "")
    return Document(composed(path), words.get("type", "").casefold(), title, reference, text)


def _fields(header: str) -> dict[str, Any]:
    """Empty when the YAML is broken, which costs a document its metadata but not its place."""
    try:
        parsed = parse_yaml(header, "front matter") if header else None
    except InputError:
        return {}
    if not isinstance(parsed, dict):
        return {}
    fields = {field_name(str(key)): value for key, value in parsed.items()}
    return fields if len(fields) == len(parsed) else {}


def _is_verdict(kind: object) -> bool:
    return any(
        str(each).strip().casefold() == "verdict" for each in (kind if isinstance(kind, list) else [kind])
    )

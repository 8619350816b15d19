"""The files and imports that code names. Libraries written in C or Rust open files where no hook sees."""

import dis
import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from types import CodeType

MAX_NAMED_FILES = 10_000
_MAX_TEXT = 10_000
_MAX_PATH = 1_000
_MAX_FOLDERS = 20

_URL = re.compile(r"(?:[\w+]+:///|file:)([^?]+)")
_QUERY = re.compile(r"""(?i)\b(from|join|attach|read_\w+)\W+['"]""")
_INNER = re.compile(r"""(?<=['"`])[^'"`\n]+(?=['"`])|[^\s'"`=<>|;?]+""")
_REST_OF_A_PATH = re.compile(r"""[/\\]([^'"`]+)""")
_FILE_LIKE = re.compile(r"\w\.\w{1,10}$|\w[/\\]\w")
_DATA_SET = re.compile(r"\.(parquet|arrow|feather|ipc|orc|avro)$|^\w+=")
_IMPORT_NAME = dis.opmap["IMPORT_NAME"]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _nested(each)


def imports_in(code: CodeType) -> set[str]:
    return {
        step.argval.partition(".")[0]
        for each in _nested(code)
        if _IMPORT_NAME in each.co_code[::2]
        for step in dis.get_instructions(each)
        if step.opcode == _IMPORT_NAME
    } - {""}


def asks_what_exists(code: CodeType) -> bool:
    return any({"exists", "isfile", "is_file"}.intersection(each.co_names) for each in _nested(code))


def is_file_name(text: str) -> bool:
    return bool(re.fullmatch(r"[\w./\\-]*\w\.[A-Za-z]\w{0,9}", text))


def strings_in(code: CodeType) -> set[str]:
    found: set[str] = set()
    for each in _nested(code):
        for value in each.co_consts:
            values = value if isinstance(value, tuple | frozenset) else [value]
            found.update(text for text in values if isinstance(text, str) and 0 < len(text) < _MAX_TEXT)
    return found


def paths_named(texts: Iterable[str], folders: list[str], is_command: bool = False) -> Iterator[str]:
    """Paths that may exist, from the working directory or from `folders`, which gains those that are named.

    Words are taken apart only in SQL and commands: a sentence that mentions a file does not read it.
    """
    names = []
    for text in texts:
        if url := _URL.match(text):
            names.append(url[1])
        names += [text, *(_INNER.findall(text) if is_command or _QUERY.search(text) else [])]
    names = [each for each in names if len(each) < _MAX_PATH and each.isprintable()]
    # The rest of an f-string that starts with a folder, such as f"{folder}/a.csv".
    names += [match[1] for name in names if (match := _REST_OF_A_PATH.match(name))]
    for name in (
        each for _ in range(2) for each in names if each.strip("./\\~")
    ):  # A folder may be in another.
        for path in _joined(name, folders):
            if path not in folders and len(folders) < _MAX_FOLDERS and os.path.isdir(path):
                folders.append(path)
                yield from _data_set(path)
    for name in filter(_FILE_LIKE.search, names):
        yield from _joined(name, folders)
    for name in names:
        if "*" in name and re.fullmatch(r"[^\s*]*[^/\\\s*][/\\]\S*\.\w+|\*\.\w+", name):
            yield from map(os.path.abspath, islice(glob.iglob(name, recursive=True), MAX_NAMED_FILES))


def _joined(name: str, folders: list[str]) -> list[str]:
    return [os.path.abspath(os.path.join(start, os.path.expanduser(name))) for start in ["", *folders]]


def _data_set(folder: str) -> Iterator[str]:
    """The parts of a table that is kept as a folder, as Arrow keeps one."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in islice(entries, MAX_NAMED_FILES):
            if _DATA_SET.search(entry.name):
                yield from _data_set(entry.path) if entry.is_dir(follow_symlinks=False) else [entry.path]

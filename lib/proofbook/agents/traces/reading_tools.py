"""Which files a call to a coding agent's own tools opens."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import groupby
from pathlib import PureWindowsPath
from typing import Any

MAX_COMMAND_CHARACTERS = 10_000

# Each tool with the argument that names its file.
_READERS = {
    "Read": "file_path",
    "NotebookRead": "notebook_path",
    "read_file": "file_path",
    "view_image": "path",
}
_EDITORS = {"str_replace_based_edit_tool", "str_replace_editor", "text_editor"}
_SHELLS = {"bash", "shell", "shell_command", "exec_command", "local_shell", "container.exec"}
# Each program that prints files, with its options that take a value.
_PRINTERS = {
    "cat": (),
    "head": ("-n", "-c"),
    "tail": ("-n", "-c"),
    "nl": ("-b", "-w", "-s", "-v"),
    "sed": ("-e", "-f"),
}
_SEPARATOR = re.compile(r"[|&;()\n]+")
_NOT_A_PATH = re.compile(r"^-|^$|[*?$`]")


def files_read(tool: str, arguments: dict[str, Any], folder: str | None = None) -> tuple[str, ...]:
    """POSIX paths, which start from `folder` where they lie under it."""
    if tool in _READERS:
        paths = [arguments.get(_READERS[tool])]
    elif tool in _EDITORS and arguments.get("command") == "view":
        paths = [arguments.get("path")]
    elif tool.casefold() in _SHELLS:
        start = arguments.get("workdir") or arguments.get("working_directory") or ""
        scripts = arguments.get("commands") or [arguments.get("command") or arguments.get("cmd")]
        scripts = scripts if isinstance(scripts, list) else [scripts]
        paths = [path for script in scripts for path in _printed(_words(script), str(start))]
    else:
        return ()
    return tuple(dict.fromkeys(_relative(path, folder) for path in paths if path and isinstance(path, str)))


def _relative(path: str, folder: str | None) -> str:
    parsed = PureWindowsPath(posixpath.normpath(path))  # which also reads forward slashes
    return (parsed.relative_to(folder) if folder and parsed.is_relative_to(folder) else parsed).as_posix()


def _words(command: Any) -> list[str]:
    if isinstance(command, list):
        words = list(map(str, command))
        return _words(words[2]) if len(words) == 3 and words[1] in ("-c", "-lc") else words
    if not isinstance(command, str):
        return []
    # What follows `<<` is a document, whose lines are no commands.
    script = command[:MAX_COMMAND_CHARACTERS].partition("<<")[0]
    lexer = shlex.shlex(script, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    try:
        return list(lexer)
    except ValueError:
        return []


def _printed(words: list[str], start: str) -> Iterator[str]:
    for _, group in groupby(words, lambda word: bool(_SEPARATOR.fullmatch(word))):
        program, *rest = group
        if program == "cd" and rest:
            start = posixpath.join(start, rest[0])
        elif (program := posixpath.basename(program)) in _PRINTERS:
            yield from (posixpath.join(start, path) for path in _operands(program, rest))


def _operands(program: str, words: list[str]) -> list[str]:
    operands = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_redirection = ">" in before + word or word == "<" or (word.isdigit() and ">" in after)
        if not is_redirection and before not in _PRINTERS[program] and not word.startswith("-"):
            operands.append(word)
    if program == "sed":
        if any(word.startswith(("-i", "--in-place")) for word in words):
            return []
        operands = operands if {"-e", "-f"} & set(words) else operands[1:]
    return [word for word in operands if not _NOT_A_PATH.search(word)]

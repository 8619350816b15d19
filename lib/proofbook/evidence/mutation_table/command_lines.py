"""The test command as a person types it, and advice for when it cannot import what it needs."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from proofbook.base.errors import InputError
from proofbook.evidence.commands import on_this_interpreter

_SETTING = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_PYTHON_MODULE = re.compile(r"No module named '?([\w.]+)")
_NODE_MODULE = re.compile(r"Cannot find (?:module|package) '(\w[^']*|@[^']*)'")
_NODE_TOOL = re.compile(r"([\w.-]+)(?:: (?:command )?not found|' is not recognized)")


@dataclass(frozen=True)
class Command:
    words: list[str]
    settings: dict[str, str]  # of the environment, from `NAME=value` before the program


def read_command(command: str | Sequence[str] | None) -> Command:
    words = _split(command) if isinstance(command, str) else list(map(str, command or []))
    settings = {}
    while words and (setting := _SETTING.fullmatch(words[0])):
        settings[setting[1]] = setting[2]
        del words[0]
    return Command(on_this_interpreter(words or ["pytest"]), settings)


def _split(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""  # There a backslash parts folders.
    try:
        return list(lexer)
    except ValueError as error:
        raise InputError(f"command: {error}; give it as a list of arguments") from None


def missing_dependency(output: str, command: Command, repo: Path) -> str | None:
    """What to do, when `output` shows that something is not installed."""
    is_node = (repo / "package.json").exists()
    if package := _NODE_MODULE.search(output) or (is_node and _NODE_TOOL.search(output)):
        return f"{package[1]} is not installed; install the project's packages first, as with npm install"
    module = _PYTHON_MODULE.search(output)
    if module is None:
        return None
    if command.words[0] != sys.executable:
        return f"{module[1]} is not installed; install it in the environment that the command uses"
    program = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    environment = min((each.parent.name for each in repo.glob("*/pyvenv.cfg")), default=".venv")
    return (
        f"{module[1]} is not installed for proofbook's own Python; use the project's own interpreter, "
        f'as in -p command "{environment}/{program} -m pytest"'
    )

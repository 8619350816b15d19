"""Keeps this machine's paths out of outputs."""

import os
import re
import site
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any

from proofbook.base.places import EXAMPLES, LIBRARY, absolute, public_name


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """`value` with `change` applied to every string in it."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Mapping):
        return {key: each_text(each, change) for key, each in value.items()}
    return [each_text(each, change) for each in value] if isinstance(value, list | tuple) else value


class Redactor:
    """Takes this machine's paths out of text: those of Python, the user, the inputs and the parameters."""

    def __init__(self, cwd: Path, parameters: Mapping[str, Any], inputs: Iterable[Path] = ()) -> None:
        installed = [*site.getsitepackages(), sysconfig.get_path("stdlib"), sys.prefix, sys.base_prefix]
        names = {tempfile.gettempdir(): "<temp>", str(Path.home()): "~", str(LIBRARY): "proofbook"}
        names |= dict.fromkeys(installed, "<python>") | {str(EXAMPLES): "<example>", str(cwd): "."}
        outside = [path for path in inputs if not path.is_relative_to(EXAMPLES)]

        def note(text: str) -> str:
            # The part before a colon, as in `/src/scorer.py:score`; a drive letter's colon is no such colon.
            given = re.sub(r"(?<=..):\w+$", "", text).rstrip("/\\")
            path = (
                absolute(given, cwd)
                if given.startswith(("~/", "..")) or PurePath(given).is_absolute()
                else None
            )
            if path and "\n" not in given and (os.path.lexists(path) or len(path.parts) > 2):
                root = next((each for each in outside if path.is_relative_to(each)), path)
                inside = path.is_relative_to(cwd)
                name = public_name(path, cwd) if inside else path.relative_to(root.parent).as_posix()
                names.update(dict.fromkeys({given, str(path)} - {".."}, name))
            return text

        names |= {str(path): public_name(path, cwd) for path in outside}
        each_text(parameters, note)
        self._names = {path: name for path, name in names.items() if PurePath(path).name}
        longest_first = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        # A path may follow a terminal colour code, as it does in a traceback.
        self._pattern = re.compile(rf"(?:(?<![\w.~-])|(?<=\dm))({longest_first})(?![\w-])([/\\]?)")

    def __call__(self, value: Any) -> Any:
        return each_text(value, lambda text: self._pattern.sub(self._replacement, text))

    def _replacement(self, match: re.Match[str]) -> str:
        name = self._names[match[1]]
        return "" if name == "." and match[2] else name + match[2]

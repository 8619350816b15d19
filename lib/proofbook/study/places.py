"""Where things are on this machine, and how outputs avoid saying so."""

import os
import re
import site
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any

from platformdirs import user_cache_path

LIBRARY = Path(__file__).resolve().parents[1]
# A wheel carries notebooks/ and params/ inside the package; a checkout has them beside lib/.
SHIPPED = LIBRARY if (LIBRARY / "notebooks").is_dir() else LIBRARY.parents[1]
EXAMPLES = SHIPPED / "params" / "inputs"


def cache_file(kind: str, name: str) -> Path:
    folder = Path(os.environ.get("PROOFBOOK_CACHE") or user_cache_path("proofbook")) / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def absolute(path: str | Path, start: Path) -> Path:
    """Without following links, so that a link which is pointed elsewhere later shows as a change."""
    return Path(os.path.normpath(start / Path(path).expanduser()))


def public_name(path: Path, cwd: Path) -> str:
    """The relative path of something under the working directory, and only the name of anything else."""
    return path.relative_to(cwd).as_posix() if path.is_relative_to(cwd) and cwd != cwd.parent else path.name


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

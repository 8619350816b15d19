"""Keeps this machine's paths, and secrets, out of outputs."""

import html
import json
import os
import re
import site
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote, quote_plus

from proofbook.base.places import EXAMPLES, LIBRARY, absolute, public_name
from proofbook.base.secrets import MASK

# A shorter secret is masked only as a whole word.
_LONG_SECRET = 6

# As pandas shortens a long one.
_CUT_PATH = re.compile(r"""(?<![\w.~/-])(?:/|[A-Z]:\\)[^\s'"<>…]{5,500}?(?=\.\.\.|…)""")
_CUT_WORD = re.compile(r"(?<![\w+/=-])[\w+/=-]{5,500}(?=\.\.\.|…)")
_PYTHON = (*site.getsitepackages(), sysconfig.get_path("stdlib"), sys.prefix, sys.base_prefix)


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """`value` with `change` applied to every string in it."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, Mapping):
        return {each_text(key, change): each_text(each, change) for key, each in value.items()}
    return [each_text(each, change) for each in value] if isinstance(value, list | tuple) else value


class Redactor:
    """Takes out the paths of Python, the user, the inputs and the parameters, and masks `secrets`.

    `root` is where the command was typed, and `cwd` where the notebook runs, if that is elsewhere.
    """

    def __init__(
        self,
        root: Path,
        parameters: Mapping[str, Any] | None = None,
        paths: Iterable[Path] = (),
        secrets: Iterable[str] = (),
        cwd: Path | None = None,
    ) -> None:
        names = {tempfile.gettempdir(): "<temp>", str(Path.home()): "~", str(LIBRARY): "proofbook"}
        names |= dict.fromkeys(_PYTHON, "<python>") | {str(EXAMPLES): "<example>", str(root): "."}
        outside = [
            path
            for path in paths
            if not path.is_relative_to(EXAMPLES) and not root.is_relative_to(path) and path != Path.home()
        ]
        names |= {
            str(path): path.name
            for path in outside
            if public_name(path, root) == path.name and path.parent != root
        }

        def note(text: str) -> str:
            # The part before a colon, as in `/src/scorer.py:score`; a drive letter's colon is no such colon.
            given = re.sub(r"(?<=..):\w+$", "", text).rstrip("/\\")
            if given.isprintable() and (given.startswith(("~/", "..")) or PurePath(given).is_absolute()):
                path = absolute(given, cwd or root)
                if path.is_relative_to(root) and root != root.parent:
                    return text
                top = next((each for each in outside if path.is_relative_to(each)), None)
                if top or _is_on_this_machine(path):
                    name = path.relative_to((top or path).parent).as_posix()
                    names.update(
                        dict.fromkeys({each for each in (given, str(path)) if each.strip("./\\")}, name)
                    )
            return text

        each_text(parameters or {}, note)
        # Claude Code names each project's folder of logs after its path, with hyphens.
        self._flat_home = re.sub(r"\W", "-", str(Path.home())) + "-" if len(Path.home().parts) > 2 else None
        self._names = {
            spelling: name
            for path, name in names.items()
            if os.path.basename(path)  # noqa: PTH119
            for spelling in (path, path.replace("\\", "/"), path.replace("\\", "\\\\"), html.escape(path))
        }
        self._spellings = sorted(self._names, key=len, reverse=True)
        self._values = set(secrets)
        self._secrets = _secret_pattern(self._values)

    def __call__(self, value: Any) -> Any:
        return each_text(value, self.text)

    def text(self, text: str, quoted: Callable[[str], str] = str) -> str:
        text = self.masked(text).replace(self._flat_home, "-home-") if self._flat_home else self.masked(text)
        if "..." in text or "…" in text:
            text = _CUT_PATH.sub(lambda cut: "" if self._is_start_of_a_path(cut[0]) else cut[0], text)
        if not (present := [each for each in self._spellings if each in text]):
            return text

        def replacement(match: re.Match[str]) -> str:
            name = self._names[match[1]]
            return "" if name == "." and match[2] else quoted(name) + match[2]

        # A path may follow a terminal colour code, as it does in a traceback.
        pattern = rf"(?:(?<![\w.~-])|(?<=\dm))({'|'.join(map(re.escape, present))})(?![\w-])(/|\\{{0,2}})"
        return re.sub(pattern, replacement, text)

    def _is_start_of_a_path(self, text: str) -> bool:
        return any(each.startswith(text) and each != text for each in self._spellings)

    def markup(self, text: str) -> str:
        """For HTML and SVG."""
        return self.text(text, html.escape)

    def masked(self, text: str) -> str:
        if not self._secrets:
            return text
        if "..." in text or "…" in text:
            text = _CUT_WORD.sub(
                lambda cut: MASK if any(each.startswith(cut[0]) for each in self._values) else cut[0], text
            )
        return self._secrets.sub(MASK, text)


def _is_on_this_machine(path: Path) -> bool:
    """`/api/v1/users` and `/home` are as likely the parts of a web address, unless the run opened them."""
    return any(os.path.lexists(each) for each in (path, *path.parents) if len(each.parts) > 2)


def _secret_pattern(secrets: Iterable[str]) -> re.Pattern[str] | None:
    spellings = {
        spelling
        for each in secrets
        for spelling in (
            each,
            html.escape(each),
            html.escape(each, False),
            quote(each, ""),
            quote_plus(each),
            json.dumps(each)[1:-1],
            repr(each)[1:-1],
        )
    }
    whole = [
        re.escape(each) if len(each) >= _LONG_SECRET else rf"(?:(?<!\w)|(?<=\dm)){re.escape(each)}(?!\w)"
        for each in sorted(spellings, key=len, reverse=True)
    ]
    return re.compile("|".join(whole)) if whole else None

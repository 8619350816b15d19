"""The command that makes a run again."""

import json
import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from proofbook.base.errors import InputError
from proofbook.base.secrets import MASK
from proofbook.study.given import typed_word
from proofbook.study.parameters import Parameter


def command(
    notebook: str, values: Mapping[str, Any], declared: Mapping[str, Parameter], **options: str | None
) -> str:
    """For a POSIX shell. A secret is taken from the variable of its name in capitals."""
    words = ["proofbook", "run", shlex.quote(notebook)]
    for name, value in values.items():
        if MASK in str(value):
            variable = f"${name.upper()}"
            words += (
                ["-r", name, f'"{variable}"'] if isinstance(value, str) else ["-y", f'"{name}: {variable}"']
            )
        else:
            words += map(shlex.quote, _option(declared.get(name, Parameter(name)), value))
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", shlex.quote(value)] if value else []
    return " ".join(words)


def _option(parameter: Parameter, value: Any) -> list[str]:
    """The plainest spelling that gives back this very value."""
    as_json = json.dumps(value, ensure_ascii=False)
    text = value if isinstance(value, str) else as_json if parameter.annotation else str(value)
    for flag, given in (("-p", typed_word(text)), ("-r", text)):
        with suppress(InputError):
            if repr(parameter.read(given)) == repr(value) and (
                parameter.annotation or not isinstance(value, list | dict)
            ):
                return [flag, parameter.name, text]
    import yaml

    style: dict[str, Any] = {
        "default_flow_style": True,
        "allow_unicode": True,
        "sort_keys": False,
        "width": 10**9,
    }
    return ["-y", yaml.safe_dump({parameter.name: value}, **style).strip()]

"""The command that makes a run again."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from proofbook.study.given import typed_word
from proofbook.study.parameters import Parameter
from proofbook.study.secrets import MASK


def command(
    notebook: str, values: Mapping[str, Any], declared: Mapping[str, Parameter], **options: str | None
) -> str:
    """For a POSIX shell. A secret is taken from the variable of its name in capitals."""
    words = ["proofbook", "run", shlex.quote(notebook)]
    for name, value in values.items():
        is_annotated = name in declared and bool(declared[name].annotation)
        words += (
            ["-r", name, f'"${name.upper()}"']
            if value == MASK
            else map(shlex.quote, _option(name, value, is_annotated))
        )
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", shlex.quote(value)] if value else []
    return " ".join(words)


def _option(name: str, value: Any, is_annotated: bool) -> list[str]:
    if is_annotated:
        return ["-p", name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)]
    if isinstance(value, list | dict):
        import yaml

        return [
            "-y",
            yaml.safe_dump(
                {name: value}, default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**9
            ).strip(),
        ]
    return ["-p" if typed_word(str(value)).value == value else "-r", name, str(value)]

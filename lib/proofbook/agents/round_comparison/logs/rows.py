"""What every evaluation tool's log is read into: a row for each attempt at a task."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from proofbook.agents.round_comparison.run_table import RESERVED, Parameters
from proofbook.agents.traces.parts import decoded
from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.files import field_name

T = TypeVar("T")
Json = bytes | msgspec.Raw

_decoder: Callable[[Any], Any] = cache(msgspec.json.Decoder)


@dataclass
class Log:
    """One model's results on one benchmark. `name` is that of its round, where the file's name is not."""

    tool: str
    benchmark: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    limits: dict[str, Any] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)
    name: str = ""
    unread: set[str] = field(default_factory=set)  # the scores that are no numbers

    def add(self, task: object, scores: Mapping[str, float | None], **facts: Any) -> None:
        row = {"set": str(task), "parameters": (), "note": ""} | facts
        for name, value in scores.items():
            if value is not None and math.isfinite(value):
                row[_column(name)] = value
        self.rows.append(row)


@cache
def _column(score: str) -> str:
    name = field_name(score.replace(",", "_"))
    return f"{name}_score" if name in RESERVED else name


def content(*parts: object) -> Parameters:
    """What a task asks and expects. It pairs only with a task that has the same."""
    return (("content", digest_value(parts)[:12]),)


def read_as(kind: type[T], data: Json, source: str | Path) -> T:
    try:
        found: T = decoded(bytes(data), _decoder(kind))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not a log that can be read ({error})") from None
    return found

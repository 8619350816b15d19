"""Headroom as past runs printed it, with the file and line of every reading."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from proofbook.agents.headroom.series import token_count
from proofbook.agents.loading import checkpoints
from proofbook.base import globs
from proofbook.base.errors import InputError
from proofbook.base.files import decode, read_bytes
from proofbook.base.phrases import counted

_READING = re.compile(
    r"measured_headroom[ \t*`\"']{0,40}[:=][ \t*`\"'~]{0,40}"
    r"([-−]?\d[\d.,'’_ \xa0\u202f]{0,24}k?)[ \t*`]{0,9}tok",
    re.IGNORECASE,
)
DOUBTS = {
    "conflict": "differs from another value of its checkpoint",
    "unlabelled": "is in no folder that names a checkpoint",
    "unreadable": "is not a whole count",
}


def patterns(log_files: Sequence[str] | None) -> list[str]:
    """Git globs that find each of these at any depth."""
    return [f"**/{each}" for each in log_files or ["*"]]


def read_logs(folder: Path, log_files: Sequence[str] | None = None) -> pd.DataFrame:
    """Every reading, with its `status`: `point`, `repeat`, `quotation`, or a doubt."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; `logs` is the folder that holds the run folders")
    names = globs.matching(folder, patterns(log_files))
    rows = [row for name in names if (folder / name).is_file() for row in _readings(folder, name)]
    usable = sorted((row for row in rows if not row["status"]), key=lambda row: row["checkpoint"])
    if not usable:
        cause = f"{rows[0]['source']} {DOUBTS[rows[0]['status']]}" if rows else "none has such a line"
        raise InputError(
            f"{folder}: no `measured_headroom : N tok` in a run folder named like S153 "
            f"({counted(len(names), 'file')} read; {cause})"
        )
    _settle(usable)
    frame = pd.DataFrame([*usable, *(row for row in rows if row["status"] in ("unlabelled", "unreadable"))])
    return frame.astype({"headroom": "Int64", "checkpoint": "Int64"})


def _readings(folder: Path, name: str) -> Iterator[dict[str, Any]]:
    data = read_bytes(folder / name)
    try:
        text = decode(data, name)
    except InputError:
        # A picture, or a terminal capture with stray bytes, whose readings must not be lost.
        text = data.decode(errors="replace")
    numbers = map(checkpoints.in_name, name.split("/")[:-1])
    number = next((each for each in numbers if each is not None), None)
    line, seen = 1, 0
    for match in _READING.finditer(text):
        line, seen = line + text.count("\n", seen, match.start()), match.start()
        try:
            value, status = token_count(match[1]), "unlabelled" if number is None else ""
        except ValueError:
            value, status = None, "unreadable"
        label = None if number is None else f"S{number}"
        yield {
            "label": label,
            "checkpoint": number,
            "headroom": value,
            "status": status,
            "source": f"{name}:{line}",
        }


def _settle(rows: list[dict[str, Any]]) -> None:
    """Gives each checkpoint one point. In a conflict that is the last value printed."""
    earlier: dict[int, int] = {}
    for number, group in groupby(rows, lambda row: row["checkpoint"]):
        readings = list(group)
        values = [row["headroom"] for row in readings]
        own = [value for value in values if value not in earlier]
        chosen = own[-1] if own else max(values, key=earlier.__getitem__)
        for row in readings:
            is_quoted = own and row["headroom"] in earlier
            row["status"] = (
                "repeat" if row["headroom"] == chosen else "quotation" if is_quoted else "conflict"
            )
        readings[values.index(chosen)]["status"] = "point"
        earlier |= dict.fromkeys(own or [chosen], number)


def points(readings: pd.DataFrame) -> pd.DataFrame:
    chosen = readings[readings["status"] == "point"].drop(columns="status")
    return chosen.astype({"headroom": int, "checkpoint": int}).reset_index(drop=True)

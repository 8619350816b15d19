"""Compares two JSON or CSV outputs cell by cell."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from proofbook.base.spellings import parse_number
from proofbook.evidence.claim_audit.evidence_files import EvidenceFiles, Unmeasured
from proofbook.evidence.claim_audit.quantities import Quantity

ABSENT = "(absent)"


@dataclass(frozen=True)
class Difference:
    cell: str
    first: str
    second: str


def compare(
    files: EvidenceFiles, names: list[str], tolerance: Quantity | None, decimal: str | None
) -> tuple[int, list[Difference]]:
    """How many cells there are, and those that differ. A cell that only one file has differs."""
    formats = {name.casefold().endswith(".json") for name in names}
    if len(formats) > 1:
        raise Unmeasured("one file is JSON and the other is not")
    is_json = formats.pop()
    try:
        first, second = (
            dict(json_leaves(files.json(name)) if is_json else _cells(files.table(name))) for name in names
        )
    except RecursionError:
        raise Unmeasured(f"{names[0]} or {names[1]} is nested too deeply") from None
    places = list(first | second)
    if not any(places):
        raise Unmeasured("neither file holds a cell to compare")

    def number(cell: Any) -> Decimal | None:
        if type(cell) in (int, float) and (value := Decimal(repr(cell))).is_finite():
            return value
        # Text such as 007 is an id, and in JSON all text is.
        if not is_json and cell is not None and not (cell[:1] == "0" and cell[1:2].isdigit()):
            with suppress(ValueError):
                return parse_number(cell, decimal=decimal or ".")
        return None

    def same(place: tuple[Any, ...]) -> bool:
        if place not in first or place not in second:
            return False
        if repr(first[place]) == repr(second[place]):
            return True
        one, other = number(first[place]), number(second[place])
        if one is None or other is None:
            return False
        allowed = tolerance.value * (abs(one) if tolerance.is_percent else 1) if tolerance else Decimal(0)
        return abs(one - other) <= abs(allowed)

    return len(places), [
        Difference(
            ("." if is_json else ", ").join(map(str, place)),
            str(first.get(place, ABSENT)),
            str(second.get(place, ABSENT)),
        )
        for place in places
        if not same(place)
    ]


def json_leaves(value: Any, place: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(value, dict | list) and value:
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from json_leaves(each, (*place, key))
    else:
        yield place, value


def _cells(table: dict[str, list[str]]) -> Iterator[tuple[tuple[Any, ...], Any]]:
    for column, cells in table.items():
        for row, cell in enumerate(cells, 1):
            yield (f"row {row}", column), cell

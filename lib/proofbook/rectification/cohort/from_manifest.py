"""The cases of a JSON manifest, as the Jyotisha project writes it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from proofbook.base.errors import InputError
from proofbook.base.files import read_json
from proofbook.rectification.cohort.cases import (
    PRECISION_USED,
    Birth,
    Case,
    CaseReader,
    Event,
    Invalid,
    WrittenBirth,
    WrittenEvent,
)


def read_manifest(path: Path) -> tuple[dict[str, Any], list[Any]]:
    """What it says of itself, with the `radii` that its cases ask for, and its cases."""
    manifest = read_json(path)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("cases"), list):
        raise InputError(f"{path}: a JSON cohort is an object with a list of `cases`")
    entries = manifest.pop("cases")
    radii = {
        str(radius): radius for radius in (_part(entry, "candidate_radius_minutes") for entry in entries)
    }
    return manifest | {"radii": [radius for radius in radii.values() if radius is not None]}, entries


def cases_in(entries: list[Any], reader: CaseReader) -> Iterator[Case | Invalid]:
    for number, entry in enumerate(entries, 1):
        case_id, born = _text(entry, "case_id"), _part(entry, "birth")
        birth, events = None, []
        try:
            if not case_id:
                raise ValueError("case_id is empty")
            birth = reader.birth(_written_birth(born))
        except ValueError as error:
            yield Invalid(case_id, f"entry {number}", str(error))
        listed = _part(entry, "events")
        for count, event in enumerate(listed if isinstance(listed, list) else [], 1):
            try:
                events.append(_event(event, birth, _text(born, "calendar"), reader))
            except ValueError as error:
                yield Invalid(case_id, f"event {count}", str(error))
        if birth:
            source = _part(born, "source")
            rating, record = _text(source, "rodden_rating").upper(), _text(source, "record_type")
            yield Case(case_id, birth, tuple(sorted(events)), _text(entry, "subject_label"), rating, record)


def _written_birth(born: Any) -> WrittenBirth:
    hours = _part(born, "timezone_offset")
    zone = (
        hours if isinstance(hours, int | float) else _text(born, "timezone_offset") or _text(born, "timezone")
    )
    day, clock, *rest = (
        _text(born, key) for key in ("date", "time", "latitude", "longitude", "calendar", "dst")
    )
    return WrittenBirth(day, clock, zone, *rest)


def _event(entry: Any, birth: Birth | None, calendar: str, reader: CaseReader) -> Event:
    source = _part(entry, "source")
    independent = _part(source, "independent_of_birth_source") is True
    publisher = (_text(source, "publisher") or _text(source, "url")) if independent else ""
    written = WrittenEvent(*(_text(entry, key) for key in ("date", "domain", "precision", "calendar")))
    event = reader.event(written, publisher, birth, calendar)
    reader.moved.discard(PRECISION_USED)  # A manifest's precision always was.
    return event


def _part(entry: Any, key: str) -> Any:
    return entry.get(key) if isinstance(entry, dict) else None


def _text(entry: Any, key: str) -> str:
    return "" if (value := _part(entry, key)) is None else str(value).strip()

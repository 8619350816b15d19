"""A cohort, read from a CSV with a row for each event or from a JSON manifest."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from proofbook.base.digests import digest_bytes, digest_file, digest_value
from proofbook.base.errors import InputError
from proofbook.base.files import read_json
from proofbook.base.phrases import counted, shortened
from proofbook.base.spellings import DateOrder, date_order
from proofbook.base.tables import NamedFrame, TableLike, read_table
from proofbook.rectification.cohort.cases import MAX_EVENTS, Birth, Case, Event, read_birth, read_event
from proofbook.rectification.cohort.events import PRECISIONS, TEXT_LENGTHS, Days, Events, Indices
from proofbook.rectification.cohort.windows import Windows

MAX_CASES = 100_000
MAX_LISTED_PROBLEMS = 200

EXAMPLE_CREDIT = (
    "These are AA-rated births from the stellium project. Their events were gathered by a model, are "
    "unverified and have been studied before: an open cohort, not a holdout."
)

_BIRTH_COLUMNS = ["birth_date", "birth_time", "timezone", "latitude", "longitude"]
_EVENT_COLUMNS = ["event_date", "event_domain"]
_OPTIONAL_COLUMNS = ["event_source", "birth_source", "name", "rating"]


class Invalid(NamedTuple):
    case_id: str
    place: str
    reason: str


@dataclass(frozen=True, repr=False)
class Cohort:
    """The valid cases, in order of id. Nothing that prints it shows a birth."""

    path: Path | None  # None for a DataFrame
    file_digest: str
    cases: tuple[Case, ...]
    problems: tuple[Invalid, ...]
    benchmark_id: str
    manifest: dict[str, Any] = field(default_factory=dict)  # what a JSON cohort says of itself

    def __len__(self) -> int:
        return len(self.cases)

    def __repr__(self) -> str:
        return f"<Cohort of {counted(len(self), 'case')}>"

    @cached_property
    def ids(self) -> list[str]:
        return [case.id for case in self.cases]

    @cached_property
    def events(self) -> Events:
        return Events.of([[event[:2] for event in case.events] for case in self.cases])

    @cached_property
    def born(self) -> Days:
        return (self.births.start + self.births.utc_offset).astype("datetime64[s]").astype("datetime64[D]")

    @cached_property
    def births(self) -> Windows:
        """A window for each case that holds the recorded minute alone."""
        local, offset, latitude, longitude = zip(*(case.birth for case in self.cases), strict=True)
        seconds = pd.DatetimeIndex(local, dtype="datetime64[s]").to_numpy().astype(np.int64)
        return Windows(seconds - offset, np.zeros(1, np.int64), *map(np.array, (latitude, longitude, offset)))

    @cached_property
    def digest(self) -> str:
        """Of the births and events as read, so the same for every way of saving the file."""
        arrays: list[NDArray[Any]] = [
            self.births.start,
            self.births.utc_offset,
            self.births.latitude,
            self.births.longitude,
        ]
        arrays += [self.events.bounds, self.events.domain, self.events.precision, self.events.day.astype(int)]
        return digest_value([self.ids, *(array.tolist() for array in arrays)])

    @property
    def invalid(self) -> pd.DataFrame:
        return pd.DataFrame(self.problems, columns=list(Invalid._fields))

    @property
    def left_out(self) -> int:
        return len({problem.case_id or problem.place for problem in self.problems})

    def description(self, domains: Collection[str]) -> str:
        """Its size, and what a scorer that knows only `domains` is not given."""
        events = len(self.events.day)
        unknown = events - len(self.events.within(domains).day)
        text = f"The cohort has {counted(len(self), 'case')} with {counted(events, 'event')}."
        text += f" Left out as invalid: {counted(self.left_out, 'more case')}." * bool(self.problems)
        return (
            text
            + f" Left out, in domains that the scorer does not know: {counted(unknown, 'event')}."
            * bool(unknown)
        )

    def shuffled_events(self, events: Events, donors: Indices, to: Indices) -> Events:
        """The donors' events, moved to the same ages in the lives of the cases `to`. Own events stay put."""
        own = events.sets(donors)
        moved = own.moved(self.born[donors], self.born[to])
        return replace(own, day=np.where((donors == to)[own.owner], own.day, moved.day))


def read_cohort(
    path: TableLike, *, skip_invalid: bool = False, benchmark_id: str = "proofbook", need_events: bool = True
) -> Cohort:
    """Stops at invalid cases with every problem listed, unless `skip_invalid` keeps them in `problems`."""
    path = NamedFrame("cohort", path) if isinstance(path, pd.DataFrame) else path
    file = None if isinstance(path, NamedFrame) else Path(path)
    manifest = _manifest(file) if file and file.suffix.lower() == ".json" else {}
    entries = manifest.pop("cases", None)
    found = list(_csv_cases(path, need_events) if entries is None else _json_cases(entries, manifest))
    problems = [each for each in found if isinstance(each, Invalid)]
    repeats = Counter(each.id for each in found if isinstance(each, Case))
    for case in (each for each in found if isinstance(each, Case)):
        if repeats[case.id] > 1:
            problems.append(Invalid(case.id, "", "the case_id is used more than once"))
        elif (need_events and not case.events) or len(case.events) > MAX_EVENTS:
            problems.append(
                Invalid(case.id, "", f"has more than {MAX_EVENTS} events" if case.events else "has no events")
            )
    problems = list(dict.fromkeys(problems))
    spoilt = {problem.case_id for problem in problems}
    cases = sorted(
        (each for each in found if isinstance(each, Case) and each.id not in spoilt), key=lambda c: c.id
    )
    if problems and not (skip_invalid and cases):
        raise InputError(_complaint(path, problems, bool(cases)))
    if not cases:
        raise InputError(f"{path}: holds no cases")
    benchmark = str(manifest.get("benchmark_id") or benchmark_id)
    digest = digest_bytes(path.as_csv().encode()) if isinstance(path, NamedFrame) else digest_file(Path(path))
    return Cohort(file, digest, tuple(cases), tuple(problems), benchmark, manifest)


def _complaint(path: TableLike, problems: list[Invalid], any_valid: bool) -> str:
    lines = [
        f"{', '.join(filter(None, [case_id and f'case {shortened(case_id, 60)}', place]))}: {reason}"
        for case_id, place, reason in problems[:MAX_LISTED_PROBLEMS]
    ]
    lines += [f"and {len(problems) - len(lines):,} more"] * (len(problems) > len(lines))
    advice = "; correct the file, or set skip_invalid to leave those cases out" * any_valid
    return f"{path}: {counted(len(problems), 'problem')}{advice}\n  " + "\n  ".join(lines)


def _check_size(count: int, path: TableLike) -> None:
    if count > MAX_CASES:
        raise InputError(f"{path}: {count:,} cases is over the limit of {MAX_CASES:,}; split the cohort")


def _csv_cases(path: TableLike, need_events: bool) -> Iterator[Case | Invalid]:
    table = read_table(
        path, ["case_id", *_BIRTH_COLUMNS, *_EVENT_COLUMNS * need_events], {"time_zone": "timezone"}
    )
    _check_size(table["case_id"].nunique(), path)
    table = table.reindex(
        columns=["case_id", *_BIRTH_COLUMNS, *_EVENT_COLUMNS, *_OPTIONAL_COLUMNS], fill_value=""
    )
    order = date_order([*table["birth_date"], *table["event_date"]])
    rows = defaultdict(list)
    for line, (case_id, *cells) in zip(table.index, table.to_numpy().tolist(), strict=True):
        rows[case_id].append((f"line {line}", cells))
    yield from (Invalid("", place, "case_id is empty") for place, _ in rows.pop("", []))
    for case_id, own in rows.items():
        yield from _csv_case(case_id, own, order)


def _csv_case(
    case_id: str, rows: list[tuple[str, list[str]]], order: DateOrder | None
) -> Iterator[Case | Invalid]:
    # People often give the birth on one row of a case and leave it blank on the others.
    usual = [max(column) for column in zip(*(cells for _, cells in rows), strict=True)]
    birth_source, name, rating = usual[8:]
    spellings = {
        tuple(cell or usual[at] for at, cell in enumerate(cells[:5])): place for place, cells in rows[::-1]
    }
    births: dict[Birth, str] = {}
    for (day, clock, zone, latitude, longitude), place in spellings.items():
        try:
            births[read_birth(day, clock, zone, latitude, longitude, order)] = place
        except ValueError as error:
            yield Invalid(case_id, place, str(error))
    if len(births) > 1:
        yield Invalid(case_id, " and ".join(sorted(births.values())[:2]), "its rows disagree about the birth")
    birth = next(iter(births), None)
    events = []
    for place, cells in rows:
        day, domain, source = cells[5:8]
        shared = birth_source and birth_source.casefold() in source.casefold()
        try:
            events += (
                [read_event(day, domain, "" if shared else source, birth, order)] if day or domain else []
            )
        except ValueError as error:
            yield Invalid(case_id, place, str(error))
    if birth:
        yield Case(case_id, birth, tuple(sorted(events)), name, rating.upper(), birth_source)


def _manifest(path: Path) -> dict[str, Any]:
    manifest = read_json(path)
    if not isinstance(manifest, dict) or not isinstance(manifest.get("cases"), list):
        raise InputError(f"{path}: a JSON cohort is an object with a list of `cases`")
    _check_size(len(manifest["cases"]), path)
    return manifest


def _json_cases(entries: list[Any], manifest: dict[str, Any]) -> Iterator[Case | Invalid]:
    manifest["radii"] = []
    for number, entry in enumerate(entries, 1):
        case_id, born = _text(entry, "case_id"), _part(entry, "birth")
        place, birth, events = f"entry {number}", None, []
        if (radius := _part(entry, "candidate_radius_minutes")) not in [None, *manifest["radii"]]:
            manifest["radii"].append(radius)
        try:
            if not case_id:
                raise ValueError("case_id is empty")
            hours = _part(born, "timezone_offset")
            zone = (
                hours
                if isinstance(hours, int | float)
                else _text(born, "timezone_offset") or _text(born, "timezone")
            )
            birth = read_birth(
                _text(born, "date"),
                _text(born, "time"),
                zone,
                _text(born, "latitude"),
                _text(born, "longitude"),
            )
        except ValueError as error:
            yield Invalid(case_id, place, str(error))
        listed = _part(entry, "events")
        for count, event in enumerate(listed if isinstance(listed, list) else [], 1):
            try:
                events.append(_json_event(event, birth))
            except ValueError as error:
                yield Invalid(case_id, f"event {count}", str(error))
        if birth:
            source = _part(born, "source")
            rating, record = _text(source, "rodden_rating").upper(), _text(source, "record_type")
            yield Case(case_id, birth, tuple(sorted(events)), _text(entry, "subject_label"), rating, record)


def _json_event(entry: Any, birth: Birth | None) -> Event:
    source = _part(entry, "source")
    independent = _part(source, "independent_of_birth_source") is True
    publisher = (_text(source, "publisher") or _text(source, "url")) * independent
    day, stated = (
        read_event(_text(entry, "date"), _text(entry, "domain"), "", None).date,
        _text(entry, "precision"),
    )
    # A manifest may pad a rough date to a whole one. Its stated precision is then the truth.
    length = dict(zip(PRECISIONS, TEXT_LENGTHS, strict=True)).get(stated.lower()) if stated else len(day)
    if length is None or length > len(day):
        raise ValueError("precision is not day, month or year, or is finer than the date")
    return read_event(day[:length], _text(entry, "domain"), publisher, birth)


def _part(entry: Any, key: str) -> Any:
    return entry.get(key) if isinstance(entry, dict) else None


def _text(entry: Any, key: str) -> str:
    return "" if (value := _part(entry, key)) is None else str(value).strip()

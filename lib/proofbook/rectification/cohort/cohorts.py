"""A cohort, read from a table with a row for each event or from a JSON manifest."""

import gc
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.files import field_name
from proofbook.base.phrases import counted, listed, shortened
from proofbook.base.tables import NamedFrame, TableLike
from proofbook.rectification.cohort import from_manifest, from_table, zones
from proofbook.rectification.cohort.cases import MAX_CASES, MAX_EVENTS, Case, CaseReader, Invalid
from proofbook.rectification.cohort.events import DOMAINS, Days, Events, Indices
from proofbook.rectification.cohort.windows import Windows

MAX_LISTED_PROBLEMS = 200

EXAMPLE_CREDIT = (
    "These are AA-rated births from the stellium project. Their events were gathered by a model, are "
    "unverified and have been studied before: an open cohort, not a holdout."
)


@dataclass(frozen=True, repr=False)
class Cohort:
    """The valid cases, in order of id. Nothing that prints it shows a birth."""

    source: Path | NamedFrame
    cases: tuple[Case, ...]
    problems: tuple[Invalid, ...]
    benchmark_id: str
    manifest: dict[str, Any] = field(default_factory=dict)  # what a JSON cohort says of itself
    unused_columns: tuple[str, ...] = ()
    # Why births or events are not what they were when seals had format 1. Empty when all are.
    moved_since_format_1: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.cases)

    def __repr__(self) -> str:
        return f"<Cohort of {counted(len(self), 'case')}>"

    @property
    def path(self) -> Path | None:
        """None for a DataFrame."""
        return self.source if isinstance(self.source, Path) else None

    @cached_property
    def ids(self) -> list[str]:
        return [case.id for case in self.cases]

    @cached_property
    def events(self) -> Events:
        return Events.of([case.events for case in self.cases])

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
        own_domains = self.events.domain_names[len(DOMAINS) :]
        return digest_value([self.ids, *(array.tolist() for array in arrays), *own_domains])

    @property
    def invalid(self) -> pd.DataFrame:
        return pd.DataFrame(self.problems, columns=list(Invalid._fields))

    @property
    def left_out(self) -> int:
        return len({problem.case_id or problem.place for problem in self.problems})

    def description(self, domains: Collection[str] | None = None) -> str:
        """Its size, what was not used, and what a scorer that knows only `domains` is not given."""
        events = len(self.events.day)
        parts = [f"The cohort has {counted(len(self), 'case')} with {counted(events, 'event')}."]
        if self.problems:
            parts.append(f"Left out as invalid: {counted(self.left_out, 'more case')}.")
        if domains is not None and (unknown := events - len(self.events.within(domains).day)):
            parts.append(f"Left out, in domains that the scorer does not know: {counted(unknown, 'event')}.")
        if self.unused_columns:
            parts.append(f"Columns that were not used: {listed(self.unused_columns, 30)}.")
        return " ".join([*parts, f"Named time zones follow {zones.DATA_VERSION}."])

    def shuffled_events(self, events: Events, donors: Indices, to: Indices) -> Events:
        """The donors' events, moved to the same ages in the lives of the cases `to`. Own events stay put."""
        own = events.sets(donors)
        moved = own.moved(self.born[donors], self.born[to])
        return replace(own, day=np.where((donors == to)[own.owner], own.day, moved.day))


@contextmanager
def _uncollected() -> Iterator[None]:
    """Reading makes many small objects and no cycles, and the collector would search them again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_uncollected()
def read_cohort(
    path: TableLike,
    *,
    skip_invalid: bool = False,
    benchmark_id: str = "proofbook",
    need_events: bool = True,
    domains: Collection[str] | None = (),
    format_1_seal: bool = False,
) -> Cohort:
    """Reads and checks a cohort. Invalid cases stop it, with every problem listed.

    Parameters
    ----------
    path
        A CSV, `.xlsx` or JSON file, or a DataFrame with the columns of the CSV.
    skip_invalid
        Leave invalid cases out, and list them in `invalid`.
    benchmark_id
        The name that ties are broken by, unless a JSON cohort has its own.
    need_events
        Whether a case without events is invalid.
    domains
        Event domains to accept beside the seven usual ones. `None` accepts any.
    format_1_seal
        The file was sealed before clocks and calendars were checked, so no case is refused for those.

    Examples
    --------
    >>> birth = dict(birth_date="1930-01-15", birth_time="12:00", timezone="Europe/Amsterdam")
    >>> event = dict(event_domain="career", event_date="1955")
    >>> rows = pd.DataFrame([dict(case_id="a", latitude="52n22", longitude="4e54", **birth, **event)])
    >>> pb.read_cohort(rows).cases[0].birth.utc_offset_seconds
    1172
    """
    if isinstance(path, pd.DataFrame):
        path = NamedFrame("cohort", path)
    source = path if isinstance(path, NamedFrame) else Path(path)
    reader = CaseReader(None if domains is None else _with_usual(domains), format_1_seal)
    manifest: dict[str, Any] = {}
    unused: tuple[str, ...] = ()
    if isinstance(source, Path) and source.suffix.lower() == ".json":
        manifest, entries = from_manifest.read_manifest(source)
        count, found = len(entries), from_manifest.cases_in(entries, reader)
    else:
        table = from_table.read_rows(source, need_events)
        unused = tuple(name for name in table if name not in from_table.COLUMNS)
        count, found = table["case_id"].nunique(), from_table.cases_in(table, reader)
    if count > MAX_CASES:
        raise InputError(f"{source}: {count:,} cases is over the limit of {MAX_CASES:,}; split the cohort")
    cases, problems = _valid_and_not(list(found), need_events)
    if problems and not (skip_invalid and cases):
        raise InputError(_complaint(source, problems, bool(cases)))
    if not cases:
        raise InputError(f"{source}: holds no cases")
    return Cohort(
        source=source,
        cases=tuple(cases),
        problems=tuple(problems),
        benchmark_id=str(manifest.get("benchmark_id") or benchmark_id),
        manifest=manifest,
        unused_columns=unused,
        moved_since_format_1=tuple(sorted(reader.moved)),
    )


def _with_usual(domains: Collection[str]) -> tuple[str, ...]:
    own = [domains] if isinstance(domains, str) else domains
    return tuple(dict.fromkeys([*DOMAINS, *map(field_name, own)]))


def _valid_and_not(found: list[Case | Invalid], need_events: bool) -> tuple[list[Case], list[Invalid]]:
    problems = [each for each in found if isinstance(each, Invalid)]
    cases = [each for each in found if isinstance(each, Case)]
    spoilt, repeats = {problem.case_id for problem in problems}, Counter(case.id for case in cases)
    for case in cases:
        if repeats[case.id] > 1:
            problems.append(Invalid(case.id, "", "the case_id is used more than once"))
        elif len(case.events) > MAX_EVENTS:
            problems.append(Invalid(case.id, "", f"has more than {MAX_EVENTS} events"))
        elif need_events and not case.events and case.id not in spoilt:
            problems.append(Invalid(case.id, "", "has no events"))
    spoilt = {problem.case_id for problem in problems}
    valid = sorted((case for case in cases if case.id not in spoilt), key=lambda case: case.id)
    return valid, list(dict.fromkeys(problems))


def _complaint(path: TableLike, problems: list[Invalid], any_valid: bool) -> str:
    lines = [
        f"{', '.join(filter(None, [case_id and f'case {shortened(case_id, 60)}', place]))}: {reason}"
        for case_id, place, reason in problems[:MAX_LISTED_PROBLEMS]
    ]
    if len(problems) > len(lines):
        lines.append(f"and {len(problems) - len(lines):,} more")
    advice = "; correct the file, or set skip_invalid to leave those cases out" if any_valid else ""
    return f"{path}: {counted(len(problems), 'problem')}{advice}\n  " + "\n  ".join(lines)

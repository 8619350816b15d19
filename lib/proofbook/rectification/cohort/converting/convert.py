"""From charts to the rows of a cohort, with an account of all that was left out."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern
from typing import ClassVar

import pandas as pd

from proofbook.base.digests import files_under
from proofbook.base.errors import InputError
from proofbook.base.phrases import counted, listed, shortened
from proofbook.base.spellings import parse_date
from proofbook.base.tables import TableLike
from proofbook.rectification.cohort.cases import (
    MAX_CASES,
    MAX_EVENTS,
    Birth,
    Case,
    CaseReader,
    Event,
    WrittenBirth,
    WrittenEvent,
)
from proofbook.rectification.cohort.converting import aaf, astro_databank, jagannatha_hora
from proofbook.rectification.cohort.converting.charts import Chart, CodedEvent, Unusable
from proofbook.rectification.cohort.converting.event_tables import EventTables, person_key
from proofbook.rectification.cohort.events import DOMAINS
from proofbook.rectification.cohort.offsets import written

MAX_REASONS_SHOWN = 25

_READERS: dict[str, Callable[[Path], Iterable[Chart | Unusable]]] = {
    ".xml": astro_databank.read,
    ".aaf": aaf.read,
    ".jhd": jagannatha_hora.read,
}
_CASE_COLUMNS = [
    "case_id",
    "name",
    "birth_date",
    "birth_time",
    "timezone",
    "latitude",
    "longitude",
    "calendar",
]
_COLUMNS = [*_CASE_COLUMNS, "rating", "birth_source", "event_date", "event_domain", "event_source"]


@dataclass(frozen=True, repr=False, eq=False)
class Conversion:
    """What `convert_charts` returns. Printing it gives the account, which names nobody.

    Attributes
    ----------
    cohort
        A row for each event, which `read_cohort` and the studies take.
    remarks
        A row for each chart or event that was left out or is in doubt, with its file, place and reason.
    """

    cohort: pd.DataFrame
    remarks: pd.DataFrame

    CHART: ClassVar = "chart left out"
    EVENT: ClassVar = "event left out"
    DOUBT: ClassVar = "chart kept, with a doubt"

    def __repr__(self) -> str:
        domains = self.cohort["event_domain"][self.cohort["event_domain"] != ""]
        lines = [
            f"{counted(self.cohort['case_id'].nunique(), 'case')} with {counted(len(domains), 'event')}."
        ]
        if len(self.cohort) and not len(domains):
            lines.append("Without events it can be audited or used as a pool, but not scored.")
        if own := sorted(set(domains) - set(DOMAINS)):
            lines.append(f"Only a scorer that declares them will take the domains {listed(own, 10)}.")
        for kind, remarks in self.remarks.groupby("what"):
            lines.append(f"{counted(len(remarks), kind, kind.replace(' ', 's ', 1))}:")
            reasons = sorted(remarks.groupby("reason"), key=lambda group: -len(group[1]))
            for reason, rows in reasons[:MAX_REASONS_SHOWN]:
                first = ", ".join(filter(None, rows.iloc[0][["file", "place"]]))
                lines.append(f"{len(rows):>9,}  {reason} ({'first: ' if len(rows) > 1 else ''}{first})")
            if rest := reasons[MAX_REASONS_SHOWN:]:
                lines.append(f"{sum(len(rows) for _, rows in rest):>9,}  for {len(rest):,} other reasons")
        return "\n".join(lines)


def convert_charts(
    files: str | Path | Sequence[str | Path],
    events: TableLike | Sequence[TableLike] = (),
    *,
    ratings: str | Collection[str] = (),
    keep_eventless: bool = False,
    names: bool = False,
) -> Conversion:
    """Converts Astro-Databank XML, AAF and Jagannatha Hora files into a cohort. It writes nothing.

    Parameters
    ----------
    files
        Files, or folders of `.xml`, `.aaf` and `.jhd` files.
    events
        Tables of dated events (`name`, `event_domain`, `event_date`), or of Astro-Databank's event codes
        (`code`, `domain`) to use in place of the usual one.
    ratings
        Keep only births with these Rodden ratings.
    keep_eventless
        Keep people without events, though others have some. Scoring then needs `skip_invalid`.
    names
        Add a `name` column. Ids name nobody either way.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("a.aaf").write_text("#A93:Roe,Jane,f,9.7.1961,9:42,Boston,US\\n#B93:*,42n22,71w04,5hw00,1")
    >>> events = pd.DataFrame({"name": ["Jane Roe"], "event_domain": "career", "event_date": "1988"})
    >>> pb.convert_charts("a.aaf", events).cohort.loc[0, ["case_id", "timezone", "event_date"]].tolist()
    ['c1', 'UTC-04:00', '1988']
    """
    tables = list(events) if isinstance(events, list | tuple) else [events]
    wanted = {rating.upper() for rating in ([ratings] if isinstance(ratings, str) else ratings)}
    converter = _Converter(EventTables(tables))
    people = converter.people(_chart_files([files] if isinstance(files, str | Path) else files), wanted)
    found = converter.cases(people)
    any_events = any(case.events for *_, case in found)
    cases = []
    for file, place, case in found:
        if len(case.events) > MAX_EVENTS:
            converter.remark(Conversion.CHART, file, place, f"it has more than {MAX_EVENTS} events")
        elif case.events or keep_eventless or not any_events:
            cases.append(case)
        else:
            converter.remark(
                Conversion.CHART, file, place, "it has no usable event; --keep-eventless keeps it"
            )
    if len(cases) > MAX_CASES:
        raise InputError(
            f"{len(cases):,} cases is over a cohort's limit of {MAX_CASES:,}; convert fewer at once"
        )
    cohort = pd.DataFrame(_rows(cases), columns=_COLUMNS, dtype=object)
    remarks = pd.DataFrame(converter.remarks, columns=["what", "file", "place", "reason"], dtype=object)
    return Conversion(cohort if names else cohort.drop(columns="name"), remarks)


@dataclass
class _Converter:
    tables: EventTables
    reader: CaseReader = field(default_factory=lambda: CaseReader(domains=None))
    remarks: list[tuple[str, str, str, str]] = field(default_factory=list)

    def remark(self, what: str, file: str, place: str, reason: object) -> None:
        self.remarks.append((what, file, place, intern(str(reason))))

    def people(self, paths: Iterable[Path], ratings: set[str]) -> list[tuple[str, Chart, Birth]]:
        people: dict[tuple[str, Birth], tuple[str, Chart, Birth]] = {}
        for path in paths:
            file = str(path)
            for chart in _READERS.get(path.suffix.lower(), aaf.read)(path):
                try:
                    if isinstance(chart, Unusable):
                        raise ValueError(chart.reason)
                    if ratings and chart.rating not in ratings:
                        raise ValueError(f"its rating is not {' or '.join(sorted(ratings))}")
                    birth = self.reader.birth(_in_utc_if_zero(chart.birth))
                    if (key := (person_key(chart.name), birth)) in people:
                        raise ValueError("it repeats an earlier chart")
                    people[key] = file, chart, birth
                except ValueError as error:
                    self.remark(Conversion.CHART, file, chart.place, error)
        return list(people.values())

    def cases(self, people: list[tuple[str, Chart, Birth]]) -> list[tuple[str, str, Case]]:
        namesakes = Counter(person_key(chart.name) for _, chart, _ in people)
        for key, dated in self.tables.by_person.items():
            if not key or namesakes[key] != 1:
                reason = (
                    "several charts have its name"
                    if key and namesakes[key]
                    else "no usable chart has its name"
                )
                for event in dated:
                    self.remark(Conversion.EVENT, event.file, event.place, reason)
        found = []
        for file, chart, birth in people:
            events = list(self._coded_events(file, chart, birth))
            key = person_key(chart.name)
            for own in self.tables.by_person.get(key, []) if key and namesakes[key] == 1 else []:
                try:
                    events.append(self.reader.event(own.written, own.source, birth))
                except ValueError as error:
                    self.remark(Conversion.EVENT, own.file, own.place, error)
            if chart.doubt:
                self.remark(Conversion.DOUBT, file, chart.place, chart.doubt)
            case = Case("", birth, tuple(sorted(events)), chart.name, chart.rating, chart.source)
            found.append((file, chart.place, case))
        return found

    def _coded_events(self, file: str, chart: Chart, birth: Birth) -> Iterator[Event]:
        died = _death(chart.events)
        seen = set()
        for code, day, calendar in chart.events:
            try:
                if not (domain := self.tables.domain_of(code)):
                    raise ValueError(f"no domain for the code {shortened(code, 60)!r}")
                event = self.reader.event(WrittenEvent(day, domain, "", calendar), chart.source, birth)
                if died and event.date[: len(died)] > died:
                    raise ValueError("it is after the person's death")
                if event in seen:
                    raise ValueError("it has the date and domain of another event")
                seen.add(event)
                yield event
            except ValueError as error:
                self.remark(Conversion.EVENT, file, chart.place, error)


def _death(events: Iterable[CodedEvent]) -> str:
    for code, day, calendar in events:
        if astro_databank.is_own_death(code):
            with suppress(ValueError):
                return parse_date(day, julian=calendar == "julian")
    return ""


def _in_utc_if_zero(birth: WrittenBirth) -> WrittenBirth:
    """These formats write a time that is given in UTC as one at an offset of zero."""
    return birth._replace(timezone="UTC") if birth.timezone == 0 else birth


def _chart_files(given: Sequence[str | Path]) -> Iterator[Path]:
    for path in (Path(each).expanduser() for each in given):
        if path.is_dir():
            inside = [path / name for name in files_under(path) if Path(name).suffix.lower() in _READERS]
            if not inside:
                raise InputError(f"{path}: holds no {listed(_READERS)} files")
            yield from inside
        elif not path.is_file():
            raise InputError(f"{path}: no such file or folder; check the path")
        elif path.suffix.lower() in (".zip", ".gz"):
            raise InputError(f"{path}: is an archive; unpack it first")
        else:
            yield path


def _rows(cases: list[Case]) -> Iterator[tuple[str, ...]]:
    for number, case in enumerate(cases, 1):
        local, offset, latitude, longitude = case.birth
        about = (
            f"c{number:0{len(str(len(cases)))}}",
            case.name,
            local.date().isoformat(),
            local.time().isoformat("seconds" if local.second else "minutes"),
            f"UTC{written(offset)}" if offset else "UTC",  # A spreadsheet takes +05:30 for a formula.
            f"{latitude:.6f}",
            f"{longitude:.6f}",
            "gregorian",
            case.rating,
            case.source_type,
        )
        yield from ((*about, *event) for event in case.events or [("", "", "")])

"""The cases of a table with a row for each event."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from proofbook.base.spellings import date_order
from proofbook.base.tables import TableLike, read_table
from proofbook.rectification.cohort.cases import Birth, Case, CaseReader, Invalid, WrittenBirth, WrittenEvent

CASE_COLUMNS = [*WrittenBirth._fields, "birth_source", "name", "rating"]
EVENT_COLUMNS = [*WrittenEvent._fields, "event_source"]
COLUMNS = ["case_id", *CASE_COLUMNS, *EVENT_COLUMNS]

# A line, with its cells in `CASE_COLUMNS` and in `EVENT_COLUMNS`.
_Row = tuple[int, tuple[str, ...], tuple[str, ...]]


def read_rows(source: TableLike, need_events: bool) -> pd.DataFrame:
    required = ["case_id", *CASE_COLUMNS[:5], *(EVENT_COLUMNS[:2] if need_events else [])]
    return read_table(source, required, {"time_zone": "timezone"})


def cases_in(table: pd.DataFrame, reader: CaseReader) -> Iterator[Case | Invalid]:
    cells = {name: table[name].tolist() if name in table else [""] * len(table) for name in COLUMNS}
    reader.order = date_order(cells["birth_date"] + cells["event_date"])
    about_case, about_event = (
        zip(*(cells[name] for name in names), strict=True) for names in (CASE_COLUMNS, EVENT_COLUMNS)
    )
    rows: dict[str, list[_Row]] = defaultdict(list)
    for case_id, row in zip(
        cells["case_id"], zip(table.index, about_case, about_event, strict=True), strict=True
    ):
        rows[case_id].append(row)
    yield from (Invalid("", f"line {line}", "case_id is empty") for line, *_ in rows.pop("", []))
    for case_id, own in rows.items():
        yield from _case(case_id, own, reader)


def _case(case_id: str, rows: list[_Row], reader: CaseReader) -> Iterator[Case | Invalid]:
    first_lines = {cells: line for line, cells, _ in reversed(rows)}
    # People often give the birth on one row of a case and leave it blank on the others.
    usual = rows[0][1] if len(first_lines) == 1 else tuple(map(max, *first_lines))
    *_, calendar, _, birth_source, name, rating = usual
    spellings = {
        WrittenBirth._make(cells[:-3] if cells == usual else _filled(cells[:-3], usual)): line
        for cells, line in first_lines.items()
    }
    births: dict[Birth, int] = {}
    for written, line in spellings.items():
        try:
            births[reader.birth(written)] = line
        except ValueError as error:
            yield Invalid(case_id, f"line {line}", str(error))
    if len(births) > 1:
        places = " and ".join(f"line {line}" for line in sorted(births.values())[:2])
        yield Invalid(case_id, places, "its rows disagree about the birth")
    birth = next(iter(births), None)
    events = []
    for line, _, (day, domain, precision, own_calendar, source) in rows:
        if birth_source and birth_source.casefold() in source.casefold():
            source = ""
        try:
            if day or domain:
                events.append(
                    reader.event(WrittenEvent(day, domain, precision, own_calendar), source, birth, calendar)
                )
        except ValueError as error:
            yield Invalid(case_id, f"line {line}", str(error))
    if birth:
        yield Case(case_id, birth, tuple(sorted(events)), name, rating.upper(), birth_source)


def _filled(cells: tuple[str, ...], usual: tuple[str, ...]) -> list[str]:
    return [cell or blank for cell, blank in zip(cells, usual, strict=False)]

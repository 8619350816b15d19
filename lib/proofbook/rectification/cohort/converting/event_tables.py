"""The tables that give converted charts their events: a user's dated events, and domains for codes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from proofbook.base.errors import InputError
from proofbook.base.spellings import date_order, parse_date
from proofbook.base.tables import TableLike, read_table
from proofbook.rectification.cohort.cases import WrittenEvent

USUAL_CODES = Path(__file__).parents[1] / "data" / "astro_databank_events.csv"

_ALIASES = {name: f"event_{name}" for name in ("date", "domain", "precision", "calendar", "source")} | {
    "event_code": "code",
    "sevcode": "code",
}


class DatedEvent(NamedTuple):
    file: str
    place: str
    written: WrittenEvent
    source: str


class EventTables:
    """Each table is known by its columns. A table of codes replaces the usual one."""

    def __init__(self, tables: Sequence[TableLike]) -> None:
        self.by_person: dict[str, list[DatedEvent]] = defaultdict(list)
        self._domains: dict[str, str] = {}
        for table in tables:
            self._add(table)
        if not self._domains:
            self._add(USUAL_CODES)

    def domain_of(self, code: str) -> str:
        """That of the code itself, or else of its group, which is the part before the colon."""
        key = _code_key(code)
        return self._domains.get(key, self._domains.get(key.partition(":")[0], ""))

    def _add(self, table: TableLike) -> None:
        rows = read_table(table, ["event_domain"], _ALIASES)
        label = str(table) if isinstance(table, str | Path) else "the events DataFrame"
        if {"name", "event_date"} <= set(rows):
            rows = rows.reindex(columns=["name", "event_source", *WrittenEvent._fields], fill_value="")
            order = date_order(rows["event_date"])
            for line, name, source, day, *rest in rows.itertuples():
                with suppress(ValueError):  # The cause is given when the event is read.
                    day = parse_date(day, order)
                event = DatedEvent(label, f"line {line}", WrittenEvent(day, *rest), source)
                self.by_person[person_key(name)].append(event)
        elif "code" in rows and len(rows):
            for line, code, domain in rows[["code", "event_domain"]].itertuples():
                if self._domains.setdefault(_code_key(code), domain) != domain:
                    raise InputError(f"{label}, line {line}: this code has another domain above; keep one")
        else:
            raise InputError(
                f"{label}: give rows of name, event_domain and event_date for dated events, "
                "or of code and domain for Astro-Databank's codes"
            )


def person_key(name: str) -> str:
    """The same for 'Jane Roe', 'Roe, Jane' and the file JaneRoe.jhd."""
    last, _, first = normalize("NFC", name).casefold().removesuffix(".jhd").partition(",")
    return re.sub(r"\[adb\]|[\s_.,'’-]+", "", first + last)


def _code_key(code: str) -> str:
    return "".join(code.casefold().split())

"""A team's own rules for its memory: phrases it must hold, sizes it started from, and duties that recur."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import pandas as pd
from pydantic import NonNegativeInt

from proofbook.agents.loading import checkpoints
from proofbook.agents.memory_audit.loaded import MemoryFile
from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, folded, listed
from proofbook.base.schemas import Entry, validated
from proofbook.base.spellings import parse_date

_PERIOD = re.compile(r"([1-9]\d{0,5}) *(?:(day|checkpoint)s?)?", re.IGNORECASE)


def _by_agent(files: list[MemoryFile]) -> dict[str, MemoryFile]:
    """Where an agent has two stores, the one nearest the top is its memory."""
    stores = defaultdict(list)
    for file in files:
        if file.source.agent:
            stores[file.source.agent.casefold()].append(file)
    return {agent: min(each, key=lambda file: file.path.count("/")) for agent, each in stores.items()}


def coverage(files: list[MemoryFile], required: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """A row a phrase. Letter case and line wrapping do not count. A file's path may stand for an agent."""
    owners = {file.path.casefold(): file for file in files} | _by_agent(files)
    rows = []
    for agent, phrases in required.items():
        file = owners.get(agent.casefold())
        data, lost = (file.data, file.load.lost) if file else (b"", range(0))
        whole, head, tail = (
            folded(part.decode("utf-8", "replace")) for part in (data, data[: lost.start], data[lost.stop :])
        )
        for phrase in phrases:
            if not (words := folded(phrase)):
                raise InputError(f"required, {agent}: a phrase is empty; remove it")
            miss = "never loads" if words in whole else "missing" if file else "no memory file"
            rows.append((agent, phrase, "loads" if words in head or words in tail else miss))
    table = pd.DataFrame(rows, columns=["agent", "phrase", "status"])
    return table.assign(
        in_file=table["status"].isin(["loads", "never loads"]), loads=table["status"] == "loads"
    )


def all_covered(phrases: pd.DataFrame) -> Check:
    if phrases.empty:
        return Check("n/a", "No phrase is required.")
    misses = listed(
        f"{row.phrase!r} ({row.agent}: {row.status})" for row in phrases[~phrases["loads"]].itertuples()
    )
    return Check(
        "fail" if misses else "pass",
        f"Of {counted(len(phrases), 'required phrase')}, {phrases['in_file'].sum():,} in the file and "
        f"{phrases['loads'].sum():,} in the part that loads. "
        + f"Not loaded: {misses}. " * bool(misses)
        + "Padding a file with the phrases raises this share without teaching the agent anything.",
    )


def drift(files: list[MemoryFile], baseline: Mapping[str, Any]) -> pd.DataFrame:
    """A baseline of zero is a placeholder: growth from it would only be the file's whole size."""
    memories = _by_agent(files)
    rows: list[tuple[str | None, int | None, int | None, int | None, str]] = []
    for agent, before in validated(dict[str, NonNegativeInt], baseline, "baseline").items():
        file = memories.pop(agent.casefold(), None)
        size = len(file.data) if file else None
        if size is None or not before:
            rows.append((agent, before, size, None, "missing" if size is None else "placeholder"))
        else:
            rows.append((agent, before, size, size - before, "measured"))
    rows += [(file.source.agent, None, len(file.data), None, "no baseline") for file in memories.values()]
    table = pd.DataFrame(rows, columns=["agent", "baseline", "bytes", "drift", "status"])
    return table.astype(dict.fromkeys(["baseline", "bytes", "drift"], "Int64"))


def drift_sentence(table: pd.DataFrame) -> str:
    count = table["status"].value_counts()
    agents, zeros = (
        counted(count.get("measured", 0), "agent"),
        counted(count.get("placeholder", 0), "placeholder"),
    )
    return (
        f"The drift is {table['drift'].sum():+,} bytes over {agents}. Counted apart: {zeros} of zero, "
        f"{count.get('missing', 0):,} with no memory file and {count.get('no baseline', 0):,} with no baseline."
    )


class Duty(Entry):
    duty: str
    period: int | str
    last: int | str


def duties(cadence: Sequence[Any] | Mapping[str, Any], as_of: Sequence[int | str] | None) -> pd.DataFrame:
    """`as_of` holds a date, a checkpoint or one of each. The clock is never read."""
    if isinstance(cadence, Mapping):
        cadence = [{"duty": name, **rest} for name, rest in cadence.items()]
    now = dict(_moment(each, "as_of") for each in as_of or ())
    if len(now) < len(as_of or ()):
        raise InputError("as_of: give one date, one checkpoint or one of each")
    rows = []
    for each in validated(list[Duty], cadence, "cadence"):
        place = f"cadence, {each.duty}"
        unit, last = _moment(each.last, place)
        if not (period := _PERIOD.fullmatch(str(each.period).strip())):
            raise InputError(f"{place}: write the period like `15 checkpoints` or `30 days`")
        if (period[2] or unit).lower() != unit:
            raise InputError(
                f"{place}: a period in days needs a date as `last`, and one in checkpoints a label like S153"
            )
        if unit not in now:
            example = "a date" if unit == "day" else "a checkpoint like S185"
            raise InputError(f"{place}: it is counted in {unit}s, so give {example} in `as_of`")
        if last > now[unit]:
            raise InputError(f"{place}: it was last done after `as_of`; correct one of them")
        elapsed = now[unit] - last
        rows.append(
            (each.duty, str(each.last), elapsed, int(period[1]), f"{unit}s", elapsed > int(period[1]))
        )
    return pd.DataFrame(rows, columns=["duty", "last", "elapsed", "period", "unit", "overdue"])


def _moment(value: int | str, place: str) -> tuple[str, int]:
    if number := checkpoints.numbers([str(value)]):
        return "checkpoint", number[0]
    try:
        day = parse_date(str(value))
    except ValueError as error:
        raise InputError(f"{place}: {value!r} is no checkpoint, and {error}") from None
    if day.count("-") < 2:
        raise InputError(f"{place}: {value!r} has no day; write it as YYYY-MM-DD")
    return "day", date.fromisoformat(day).toordinal()


def none_overdue(table: pd.DataFrame) -> Check:
    if table.empty:
        return Check("n/a", "No duty is listed.")
    late = [
        f"{row.duty} ({row.elapsed:,} {row.unit} against {row.period:,})"
        for row in table.itertuples()
        if row.overdue
    ]
    if late:
        return Check(
            "fail", f"Overdue, {len(late):,} of {counted(len(table), 'duty', 'duties')}: {listed(late)}."
        )
    return Check("pass", f"Nothing is overdue among {counted(len(table), 'duty', 'duties')}.")

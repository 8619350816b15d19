"""A team's own rules for its memory: phrases it must hold, sizes it started from, and duties that recur."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import pandas as pd
from pydantic import NonNegativeInt

from proofbook.agents.loading import checkpoints, loaders
from proofbook.agents.loading.survey import Survey
from proofbook.agents.memory_audit.loaded import MemoryFile, memory_by_agent
from proofbook.base.errors import InputError
from proofbook.base.phrases import counted, folded
from proofbook.base.schemas import Entry, validated
from proofbook.base.spellings import parse_date

_PERIOD = re.compile(r"([1-9]\d{0,5}) *(?:(day|checkpoint)s?)?", re.IGNORECASE)


def as_list(given: object) -> list[Any]:
    """One value may stand where a list belongs."""
    return list(given) if isinstance(given, list | tuple | set) else [] if given is None else [given]


def _by_agent(files: list[MemoryFile]) -> dict[str, MemoryFile]:
    return {agent.casefold(): file for agent, file in memory_by_agent(files).items()}


def coverage(
    surveys: list[Survey], files: list[MemoryFile], required: Mapping[str, str | Sequence[str]]
) -> pd.DataFrame:
    """A row for each phrase and each loader that reads its file. Letter case and line wrapping do not count.

    A key is a sub-agent, a path, or a loader, which stands for all that it starts with.
    """
    required = validated(dict[str, Any], required, "required")
    owners: dict[str, dict[str, tuple[bytes, bytes]]] = defaultdict(dict)  # The file, and what loads of it.
    for survey in surveys:
        name = survey.loader.name
        own = [file for file in files if file.loader.name == name]
        first = [file for file in own if file.source.when == "start-up"]
        owners[name][name] = b"\n".join(f.data for f in first), b"\n".join(f.load.text for f in first)
        for key, file in [*((file.path.casefold(), file) for file in own), *_by_agent(own).items()]:
            owners[key][name] = file.data, file.load.text
    keys = {key.casefold() for key in required} - owners.keys()
    for survey in surveys:
        for path in survey.unloaded:
            for key in keys & {path.casefold(), (loaders.store_of(path) or [""])[0].casefold()}:
                owners[key][survey.loader.name] = survey.tree.read(survey.tree.file(path) or path), b""

    rows: list[tuple[str, str, str | None, str]] = []
    for key, given in required.items():
        phrases = validated(list[str], as_list(given), f"required, {key}")
        if not all(map(folded, phrases)):
            raise InputError(f"required, {key}: a phrase is empty; remove it")
        if not owners[key.casefold()]:
            rows += [(key, phrase, None, "no memory file") for phrase in phrases]
        for name, texts in owners[key.casefold()].items():
            whole, loads = (folded(text.decode("utf-8", "replace")) for text in texts)
            for phrase in phrases:
                miss = "never loads" if folded(phrase) in whole else "missing"
                rows.append((key, phrase, name, "loads" if folded(phrase) in loads else miss))
    table = pd.DataFrame(rows, columns=["agent", "phrase", "loader", "status"])
    return table.assign(
        in_file=table["status"].isin(["loads", "never loads"]), loads=table["status"] == "loads"
    )


def drift(files: list[MemoryFile], baseline: Mapping[str, Any]) -> pd.DataFrame:
    """A baseline of zero is a placeholder: growth from it would only be the file's whole size."""
    memories = _by_agent(files) if baseline else {}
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
    """The table `drift` in words."""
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
    last: int | str | date


def duties(
    cadence: Sequence[Any] | Mapping[str, Any] | pd.DataFrame, as_of: int | str | Sequence[int | str] | None
) -> pd.DataFrame:
    """`as_of` holds a date, a checkpoint or one of each. The clock is never read."""
    if isinstance(cadence, pd.DataFrame):
        cadence = cadence.astype(str).to_dict("records")
    elif isinstance(cadence, Mapping):
        cadence = [
            {"duty": name, **rest}
            for name, rest in validated(dict[str, dict[str, Any]], cadence, "cadence").items()
        ]
    now = dict(_moment(each, "as_of") for each in as_list(as_of))
    if len(now) < len(as_list(as_of)):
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


def _moment(value: int | str | date, place: str) -> tuple[str, int]:
    if number := checkpoints.numbers([str(value)]):
        return "checkpoint", number[0]
    try:
        day = parse_date(str(value))
    except ValueError as error:
        raise InputError(f"{place}: {value!r} is no checkpoint, and {error}") from None
    if day.count("-") < 2:
        raise InputError(f"{place}: {value!r} has no day; write it as YYYY-MM-DD")
    return "day", date.fromisoformat(day).toordinal()

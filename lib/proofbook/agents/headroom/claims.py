"""Sets the points that someone cited beside the whole series."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from proofbook.agents.headroom.series import token_count
from proofbook.base.errors import InputError

Claimed: TypeAlias = Mapping[str, Any] | Sequence[Any] | pd.DataFrame | pd.Series | int

_ID = re.compile(r"[0-9a-f][0-9a-f-]{6,63}")


def compare(series: pd.DataFrame, claimed: Claimed | None) -> pd.DataFrame:
    """A row for each point in the claim's span: `cited`, `omitted`, `misquoted` or `unknown`.

    `claimed` maps labels to the values quoted, or lists labels, values or `label: value` pairs.
    """
    columns = ["label", "headroom", "claimed", "status"]
    if not (entries := _entries(claimed)):
        return pd.DataFrame(columns=columns)
    labels, values = series["label"].tolist(), series["headroom"].tolist()
    by_label = {label.casefold(): row for row, label in enumerate(labels)}
    by_value = {value: row for row, value in reversed(list(enumerate(values)))}
    cited: dict[int, int] = {}
    unknown = []
    for label, quoted in _pairs(entries, by_label):
        row = _row_of(label, by_label)
        if row is None and quoted is None and re.fullmatch(r"[-\d.,_ ]+", label):
            row = by_value.get(_count(label, label))
        if row is None:
            unknown.append([label, None, quoted, "unknown"])
        elif row in cited:
            raise InputError(f"claimed: {labels[row]} is cited twice; keep one")
        else:
            cited[row] = values[row] if quoted is None else quoted

    span = range(min(cited), max(cited) + 1) if cited else range(0)
    rows = [[labels[row], values[row], cited.get(row), _status(cited.get(row), values[row])] for row in span]
    return pd.DataFrame(rows + unknown, columns=columns).astype({"headroom": "Int64", "claimed": "Int64"})


def _status(quoted: int | None, value: int) -> str:
    return "omitted" if quoted is None else "cited" if quoted == value else "misquoted"


def _entries(claimed: Claimed | None) -> list[Any]:
    if isinstance(claimed, pd.DataFrame):
        if "label" not in claimed:
            raise InputError("claimed: the DataFrame needs a column `label`, and may have `headroom`")
        return list(claimed.astype(object).where(claimed.notna(), None).to_dict("records"))
    if isinstance(claimed, pd.Series):
        # Values by label, or else a column of labels or of values.
        return [claimed.to_dict()] if pd.api.types.is_string_dtype(claimed.index) else claimed.tolist()
    if not claimed:
        return []
    return [claimed] if isinstance(claimed, Mapping | str | int) else list(claimed)


def _pairs(entries: list[Any], labels: Container[str]) -> Iterator[tuple[str, int | None]]:
    for entry in entries:
        if isinstance(entry, str) and entry.casefold() in labels:  # It may hold a colon of its own.
            entry = {entry: None}
        elif not isinstance(entry, Mapping):
            label, *value = re.split(r"\s*[:=]\s*", str(entry).strip(), maxsplit=1)
            entry = {label: value[0] if value else None}
        elif "label" in entry:
            entry = {entry["label"]: entry.get("headroom")}
        for label, text in entry.items():
            yield str(label).strip(), None if text is None else _count(label, text)


def _count(label: str, text: object) -> int:
    try:
        return token_count(str(text))
    except ValueError as error:
        raise InputError(f"claimed, {label}: {text!r} {error}") from None


def _row_of(label: str, by_label: dict[str, int]) -> int | None:
    """A commit or conversation may be cited by more digits than its label has, or by fewer."""
    name = label.casefold()
    if name in by_label or not _ID.fullmatch(name):
        return by_label.get(name)
    rows = [
        row
        for each, row in by_label.items()
        if _ID.fullmatch(each) and each[: len(name)] == name[: len(each)]
    ]
    return rows[0] if len(rows) == 1 else None

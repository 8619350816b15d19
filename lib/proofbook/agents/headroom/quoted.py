"""Sets the points that someone cited beside the whole series."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from proofbook.agents.headroom.series import signed, token_count
from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed

Claimed = Mapping[str, Any] | Sequence[Any]

_COMMIT = re.compile(r"[0-9a-f]{7,64}")


@dataclass(frozen=True)
class Comparison:
    """`points` has a row for each point in the claim's span: `cited`, `omitted`, `misquoted` or `unknown`."""

    points: pd.DataFrame
    check: Check
    summary: str = ""

    def labels(self, status: str) -> list[str]:
        return list(self.points["label"][self.points["status"] == status])


def compare(series: pd.DataFrame, claimed: Claimed | None) -> Comparison:
    """`claimed` maps labels to the values quoted, or lists labels, values or `label: value` pairs."""
    columns = ["label", "headroom", "claimed", "status"]
    if not claimed:
        return Comparison(pd.DataFrame(columns=columns), Check("n/a", "No claimed points were given."))
    labels, values = series["label"].tolist(), series["headroom"].tolist()
    by_label = {label.casefold(): row for row, label in enumerate(labels)}
    by_value = {value: row for row, value in reversed(list(enumerate(values)))}
    cited: dict[int, int] = {}
    unknown = []
    for label, quoted in _pairs(claimed, by_label):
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
    points = pd.DataFrame(rows + unknown, columns=columns).astype({"headroom": "Int64", "claimed": "Int64"})
    return _judged(points)


def _status(quoted: int | None, value: int) -> str:
    return "omitted" if quoted is None else "cited" if quoted == value else "misquoted"


def _pairs(claimed: Claimed, labels: Container[str]) -> Iterator[tuple[str, int | None]]:
    for entry in [claimed] if isinstance(claimed, Mapping) else claimed:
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
    """A commit may be cited by more digits than its label has, or by fewer."""
    name = label.casefold()
    if name in by_label or not _COMMIT.fullmatch(name):
        return by_label.get(name)
    rows = [
        row
        for each, row in by_label.items()
        if _COMMIT.fullmatch(each) and each[: len(name)] == name[: len(each)]
    ]
    return rows[0] if len(rows) == 1 else None


def _shape(values: pd.Series) -> tuple[int, bool]:
    """The overall direction, and whether no step goes against it."""
    steps = np.diff(values.dropna().to_numpy(int))
    return int(np.sign(steps.sum())), not (steps.max(initial=0) > 0 > steps.min(initial=0))


def _in_words(direction: int, steady: bool) -> str:
    overall = ("ends where it began", "rises", "falls")[direction]
    return (
        overall
        if not direction
        else f"{overall} {'without a reversal' if steady else 'overall, with reversals'}"
    )


def _judged(points: pd.DataFrame) -> Comparison:
    status, span = points["status"], points[points["status"] != "unknown"]
    faults = [
        f"{words} {listed(points['label'][status == kind], 3)}{after}"
        for kind, words, after in (
            ("omitted", "leaves out", ""),
            ("misquoted", "misquotes", ""),
            ("unknown", "cites", ", which the series does not have"),
        )
        if (status == kind).any()
    ]
    if span.empty:
        summary = f"The claim {faults[0]}."
        return Comparison(points, Check("fail", summary), summary)
    ends = f"from {span['label'].iloc[0]} to {span['label'].iloc[-1]}"
    if not faults:
        summary = f"The claim cites every point {ends}, {len(span):,} of {len(span):,}."
        return Comparison(points, Check("pass", summary), summary)

    told, true = _shape(span["claimed"]), _shape(span["headroom"])
    stands = told == true or (told[0] == true[0] and not told[1])
    conclusion = (
        f"Its conclusion stands: headroom {_in_words(*true)}."
        if stands
        else f"That changes its conclusion: as cited, headroom {_in_words(*told)}, but it {_in_words(*true)}."
    )
    right = f"{(status == 'cited').sum():,} of {counted(len(span), 'point')}"
    opening = f"The claim has {right} {ends}: it {listed(faults)}."
    wrong = [
        f"{row.label} is {row.headroom:,}, not {row.claimed:,}."
        for row in span[span["status"] == "misquoted"].itertuples()
    ]
    detail = " ".join([opening, *wrong[:3], *islice(_merged_steps(span), 3), conclusion])
    return Comparison(points, Check("fail", detail), f"{opening} {conclusion}")


def _merged_steps(span: pd.DataFrame) -> Iterator[str]:
    """Each claimed step that passes over a point, with the steps that it is made of."""
    cited = np.flatnonzero(span["status"] != "omitted")
    for gap in np.flatnonzero(np.diff(cited) > 1):
        part = span.iloc[cited[gap] : cited[gap + 1] + 1]
        step = signed(part["claimed"].iloc[-1] - part["claimed"].iloc[0])
        yield f"The claimed step of {step} is really {listed(map(signed, part['headroom'].diff()[1:]))}."

"""A comparison in words: for a terminal, as Markdown and as JSON."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from proofbook.base.phrases import counted, listed, shortened, shown
from proofbook.runs.comparing.differences import CAUSES, changed_lines
from proofbook.runs.comparing.metrics import BETTER, SAME, WITHIN_NOISE, WORSE
from proofbook.study.cells import markdown_text
from proofbook.study.findings import plain
from proofbook.study.summary import worded

if TYPE_CHECKING:
    from proofbook.runs.comparing.comparison import Comparison

# Of each kind. `--json` and the frames have them all.
_MOST_LINES = 20
_HEADINGS = {"parameter": "Parameters", "scope": "Scope", "input": "Inputs", "software": "Software"}


def finding(comparison: "Comparison") -> str:
    if comparison.obstacles:
        return f"Not comparable: {'; '.join(comparison.obstacles)}."
    return f"{_subject(comparison.differences)} {outcome(comparison)}."


def outcome(comparison: "Comparison") -> str:
    """What became of the metrics, as a sentence without its full stop."""
    if comparison.obstacles:
        return "The runs cannot be compared"
    names = comparison.metrics.groupby("change")["metric"].agg(list).to_dict()
    moved = [f"{change} in {listed(names[change], 3)}" for change in (WORSE, BETTER) if change in names]
    if moved:
        return f"The new run is {', and '.join(moved)}"
    if WITHIN_NOISE in names:
        return "No metric is better or worse by more than noise"
    other = comparison.differences["kind"].isin(["table", "output"]).any()
    if other or names.keys() - {SAME} or not _changed_checks(comparison).empty:
        return "The results differ, but no metric is better or worse" if names else "The results differ"
    return "The results are the same"


def regressions(comparison: "Comparison") -> list[str]:
    found = [
        f"{row.check} went from {row.before} to {row.after}"
        for row in comparison.checks.query("regression").itertuples()
    ]
    for row in comparison.metrics.query("regression").itertuples():
        beyond = f", over its tolerance of {shown(row.tolerance)}" if row.tolerance else ""
        found.append(f"{row.metric} is worse by {_amount(abs(row.difference), row.unit)}{beyond}")
    return found


def as_text(comparison: "Comparison") -> str:
    lines = [finding(comparison)]
    sections = {"Metrics": list(map(_metric_line, _changed_metrics(comparison).itertuples()))}
    for heading, body in (sections | _sections(comparison)).items():
        lines += [f"{heading}:", *(f"  {line}" for line in _cut(body))] if body else []
    return "\n".join([*lines, f"Gate: {comparison.gate.status}. {comparison.gate.detail}"])


def as_markdown(comparison: "Comparison") -> str:
    """A comment for a task or a pull request."""
    base, new, gate = comparison.base.stamp, comparison.new.stamp, comparison.gate
    title = {"fail": "regression", "open": "not comparable"}.get(gate.status, "no regression")
    parts = [f"## {markdown_text(new.study)}: {title}", markdown_text(finding(comparison))]
    parts.append(f"**Gate: {gate.status}.** {markdown_text(gate.detail)}")
    if not (table := metric_table(comparison)).empty:
        rows = [table.columns, *table.head(_MOST_LINES).to_numpy()]
        header, *body = ("| " + " | ".join(map(markdown_text, row)) + " |" for row in rows)
        parts.append("\n".join([header, "|---" * len(table.columns) + "|", *body]))
        parts += [f"And {counted(len(table) - len(body), 'more metric')}."] if len(table) > len(body) else []
    for heading, lines in _sections(comparison).items():
        if lines and heading.startswith("Output"):
            parts += [f"{heading}:", "\n".join(f"    {line}" for line in _cut(lines))]
        elif lines:
            parts += [
                f"{heading}:",
                "\n".join(f"- {markdown_text(line.replace(' -> ', ' → '))}" for line in _cut(lines)),
            ]
    return "\n\n".join([*parts, f"Base run {base.id}, new run {new.id}. A difference is new less base."])


def as_json(comparison: "Comparison") -> str:
    document = {
        "study": comparison.new.stamp.study,
        "base": comparison.base.stamp.id,
        "new": comparison.new.stamp.id,
        "finding": finding(comparison),
        "comparable": not comparison.obstacles,
        "gate": comparison.gate.status,
        "metrics": comparison.metrics.set_index("metric").to_dict("index"),
        "checks": comparison.checks.set_index("check").to_dict("index"),
        "differences": comparison.differences.to_dict("records"),
    }
    return json.dumps(plain(document), indent=2)


def metric_table(comparison: "Comparison") -> pd.DataFrame:
    """The metrics as text, regressions first, without the columns that none of them fills."""
    rows = [
        {
            "metric": row.metric,
            "change": _change(row),
            "base": _amount(row.before, row.unit),
            "new": _amount(row.after, row.unit),
            "difference": _difference(row),
            "p": _p(row.p),
            "adjusted p": _p(row.p_adjusted) if comparison.metrics["p_adjusted"].count() > 1 else "",
            "cases": _cases(row),
        }
        for row in _by_urgency(comparison.metrics).itertuples()
    ]
    table = pd.DataFrame(rows)
    return table.loc[:, table.ne("").any()]


def _subject(differences: pd.DataFrame) -> str:
    """What was compared. A study's scope follows from its parameters, so it is named only when they are alike."""
    settings = "parameter" if differences["kind"].eq("parameter").any() else "scope"
    rows = differences[differences["kind"].isin([settings, "input", "software"])].drop_duplicates("name")
    named = [
        f"{row.name} ({shortened(row.before, 40)} → {shortened(row.after, 40)})"
        if row.kind == settings
        else row.name
        for row in rows.itertuples()
    ]
    return (
        f"The runs differ in {listed(named, 4)}."
        if named
        else "The runs have the same parameters, inputs and software."
    )


def _sections(comparison: "Comparison") -> dict[str, list[str]]:
    differences = comparison.differences
    sections = {"Checks": list(map(_check_line, _changed_checks(comparison).itertuples()))}
    for kind in CAUSES:
        sections[_HEADINGS[kind]] = [
            f"{row.name}: {shortened(row.before, 100)} -> {shortened(row.after, 100)}"
            for row in differences[differences["kind"].eq(kind)].itertuples()
        ]
    if tables := listed(differences.loc[differences["kind"].eq("table"), "name"], _MOST_LINES):
        sections["Tables that differ"] = [tables]
    for row in differences[differences["kind"].eq("output")].itertuples():
        sections[f"Output of {row.name}"] = [line[:200] for line in changed_lines(row.before, row.after)]
    return sections


def _changed_checks(comparison: "Comparison") -> pd.DataFrame:
    return comparison.checks.query("before != after")


def _changed_metrics(comparison: "Comparison") -> pd.DataFrame:
    return _by_urgency(comparison.metrics[comparison.metrics["change"].ne(SAME)])


def _by_urgency(metrics: pd.DataFrame) -> pd.DataFrame:
    rank = metrics["change"].map({WORSE: 1, BETTER: 2, SAME: 4}).fillna(3).mask(metrics["regression"], 0)
    return metrics.loc[rank.sort_values(kind="stable").index]


def _check_line(row: Any) -> str:
    luck = "" if pd.isna(row.p) else f" (p = {_p(row.p)}, so not gated)"
    return f"{row.check}: {row.before} -> {row.after}{luck}. {row.detail}".strip()


def _metric_line(row: Any) -> str:
    facts = [_difference(row), _cases(row)]
    if not pd.isna(row.p):
        adjusted = "" if _p(row.p_adjusted) in ("", _p(row.p)) else f", adjusted {_p(row.p_adjusted)}"
        facts.append(f"p = {_p(row.p)}{adjusted}")
    values = f"{_amount(row.before, None)} -> {_amount(row.after, row.unit)}"
    return "; ".join(filter(None, [f"{row.metric}: {values}", _change(row), *facts]))


def _change(row: Any) -> str:
    return (
        "worse, but not shown beyond its tolerance"
        if row.change == WORSE and not row.regression
        else str(row.change)
    )


def _amount(value: Any, unit: Any) -> str:
    value = plain(value)
    return "n/a" if value is None else f"{shown(value)} {unit}" if isinstance(unit, str) else shown(value)


def _difference(row: Any) -> str:
    if pd.isna(row.difference):
        return ""
    value, interval, _ = worded(
        plain({"value": row.difference, "low": row.low, "high": row.high, "unit": ""})
    )
    return ("+" if row.difference > 0 else "") + value + (f" ({interval})" if interval else "")


def _cases(row: Any) -> str:
    return "" if pd.isna(row.n) else f"{row.gained:,} gained, {row.lost:,} lost of {row.n:,}"


def _p(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.2g}"


def _cut(lines: list[str]) -> Iterator[str]:
    yield from lines[:_MOST_LINES]
    if len(lines) > _MOST_LINES:
        yield f"and {len(lines) - _MOST_LINES:,} more"

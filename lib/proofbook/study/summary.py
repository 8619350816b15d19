"""The small files made from a run's findings: `results.json`, `report.md` and `manifest.json`."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.findings import worst
from proofbook.base.phrases import counted, listed, shown
from proofbook.study.cells import markdown_text
from proofbook.study.folder import write_json, write_text
from proofbook.study.inputs import Input
from proofbook.study.origins import Origins
from proofbook.study.stamp import Stamp

# Of `results.json` and `manifest.json`, which have only gained optional fields.
FORMAT = 1

EXAMPLE_NOTE = "This is the bundled example, not your data."
MEANINGS = {
    "pass": "every check that applies was met",
    "open": "no check failed, but the evidence leaves a question unsettled",
    "fail": "at least one check was not met",
    "n/a": "there was nothing to check",
}
MAX_COMPACT_ROWS = 20
MAX_COMPACT_COLUMNS = 8

_REPEAT = "\n\nRun "


def results(origins: Origins, headline: str, **findings: Any) -> dict[str, Any]:
    """`findings` are the `scope`, `metrics` and `checks`, the lead `figure`, and whatever else there is."""
    verdict = worst(check["status"] for check in findings.get("checks", {}).values())
    about = {
        "format": FORMAT,
        "study": origins.study,
        "headline": headline,
        "verdict": verdict,
        "example": origins.example,
    }
    return about | {"scope": {}, "metrics": {}, "checks": {}, "figure": None} | findings


def write_summaries(
    folder: Path, results: dict[str, Any], stamp: Stamp, table: Sequence[Sequence[str]] = ()
) -> None:
    """`table` starts with its header."""
    write_json(folder / "results.json", results)
    write_json(folder / "manifest.json", _layer_manifest(results, stamp))
    write_text(folder / "report.md", _markdown_report(results, table) + _how_to_repeat(stamp))
    write_text(folder / ".gitattributes", "* -text\n")


def rewrite_summaries(folder: Path, results: dict[str, Any], stamp: Stamp) -> None:
    """For a stamp that has since learnt its notebook and parameters."""
    text = (folder / "report.md").read_text(encoding="utf-8").rpartition(_REPEAT)[0]
    write_text(folder / "report.md", text + _how_to_repeat(stamp))
    write_json(folder / "manifest.json", _layer_manifest(results, stamp))


def outside_inputs(stamp: Stamp) -> list[Input]:
    """What a repeat needs from beyond the project's folder."""
    return list(
        {
            (each.name, each.kind == "commit"): each
            for each in reversed(stamp.inputs)
            if each.origin == "outside" and each.digest
        }.values()
    )[::-1]


def metric_rows(metrics: dict[str, dict[str, Any]]) -> list[list[str]]:
    """A header and a row for each metric, without the columns that no metric fills."""
    rows = [
        [each.get("label", name.replace("_", " ")), *worded(each), shown(each.get("n"))]
        for name, each in metrics.items()
    ]
    header = ["metric", "value", "95% interval", "by chance", "n"]
    filled = [index for index in range(len(header)) if any(row[index] for row in rows)]
    return [[row[index] for index in filled] for row in [header, *rows]] if rows else []


def worded(metric: dict[str, Any]) -> list[str]:
    """Its value, interval and chance level, with no more digits than the interval can support."""
    given: list[Any] = [metric.get(key) for key in ("value", "low", "high", "chance")]
    value, low, high, chance = given
    if not isinstance(value, int | float):
        return [shown(value) or "n/a", "", ""]
    has_interval = low is not None and high is not None
    hits = value * metric.get("n", math.pi)
    is_rate = (
        has_interval and "unit" not in metric and 0 <= low <= high <= 1 and abs(hits - round(hits)) < 1e-6
    )
    scale, sign = (100, "%") if is_rate else (1, "")
    width = (high - low) * scale if has_interval else 0

    def number(each: float) -> str:
        if not width > 0:
            return (shown(each * scale) + sign).replace("-", "−")
        decimals = min(max(1 if is_rate else 0, 1 - math.floor(math.log10(width / 2))), 12)
        return f"{each * scale:z,.{decimals}f}{sign}".replace("-", "−")

    return [
        f"{number(value)} {metric.get('unit', '')}".strip(),
        f"{number(low)} to {number(high)}" if has_interval else "",
        "" if chance is None else number(chance),
    ]


def take_terms(unexplained: dict[str, str], texts: Iterable[str]) -> dict[str, str]:
    """Takes out the terms that these texts use."""
    text = " ".join(texts).replace("_", " ") if unexplained else ""
    used = [
        term
        for term in unexplained
        if re.search(rf"(?<!\w){re.escape(term.replace('_', ' '))}(e?s|e?d)?(?!\w)", text, re.IGNORECASE)
    ]
    return {term: unexplained.pop(term) for term in used}


def _markdown_report(results: dict[str, Any], table: Sequence[Sequence[str]]) -> str:
    scope = "; ".join(
        f"{name.replace('_', ' ')}: {shown(value) or 'none'}" for name, value in results["scope"].items()
    )
    checks = [
        f"- **{check['status']}** "
        + markdown_text(f"{name.replace('_', ' ')}: {check['detail']}").removesuffix(":")
        for name, check in results["checks"].items()
    ]
    kept = [row[:MAX_COMPACT_COLUMNS] for row in table[: MAX_COMPACT_ROWS + 1]]
    kept[:1] = [[name.replace("_", " ") for name in header] for header in kept[:1]]
    rows = ["| " + " | ".join(map(markdown_text, row)) + " |" for row in kept]
    more = {"row": len(table) - len(kept), "column": len(table[0]) - len(kept[0])} if table else {}
    left_out = listed(counted(count, f"more {noun}") for noun, count in more.items() if count)
    parts = [
        f"## {results['study']}: {results['verdict']}",
        markdown_text(results["headline"]),
        f"The verdict is **{results['verdict']}**: {MEANINGS[results['verdict']]}.",
        f"*{EXAMPLE_NOTE}*" if results["example"] else "",
        f"Scope: {markdown_text(scope)}" if scope else "",
        "\n".join(checks),
        "\n".join([rows[0], "|---" * len(kept[0]) + "|", *rows[1:]]) if len(rows) > 1 else "",
        f"The full report has {left_out}." if left_out else "",
    ]
    terms = take_terms(dict(results.get("terms", {})), [results["headline"], *checks])
    meanings = [f"- *{markdown_text(term)}*: {markdown_text(each)}" for term, each in terms.items()]
    parts += ["Terms:", "\n".join(meanings)] if terms else []
    return "\n\n".join(filter(None, parts))


def _how_to_repeat(stamp: Stamp) -> str:
    at = f", at commit {str(stamp.git['commit'])[:12]}" if stamp.git else ""
    command = "\n".join(f"    {line}" for line in stamp.command.splitlines())
    needs = [f"{markdown_text(each.name)} (`{(each.digest or '')[:12]}`)" for each in outside_inputs(stamp)]
    outside = (
        f"\nOn another machine, first put in the working folder: {listed(needs, 10)}.\n" if needs else ""
    )
    version = stamp.versions.get("proofbook")
    tool = f"proofbook {version}, a tool that runs a notebook and stamps its results"
    return f"{_REPEAT}{stamp.id} of {tool}. To repeat it{at}:\n\n{command}\n{outside}"


def _layer_manifest(results: dict[str, Any], stamp: Stamp) -> dict[str, Any]:
    """The run's numbers at L3, paid for by the digests of its inputs, parameters and source."""
    return {
        "format": FORMAT,
        "artifact": f"{stamp.study}/{stamp.id}",
        "evidence": {
            "data": {
                "processed_manifest_sha256": stamp.inputs_digest,
                "split_file_sha256": digest_value(stamp.parameters),
            },
            "metric": {"name": stamp.study, "ref": f"proofbook:{stamp.study}", "sha256": stamp.code_digest},
        },
        "rows": [
            {"id": name, "value": each["value"], "cap": "L3", "gap": []}
            for name, each in results["metrics"].items()
            if each["value"] is not None
        ],
    }

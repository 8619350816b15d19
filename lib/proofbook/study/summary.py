"""The small files made from a run's findings: `results.json`, `report.md` and `manifest.json`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.findings import worst
from proofbook.base.phrases import counted, shown
from proofbook.study.cells import markdown_text
from proofbook.study.folder import write_json, write_text
from proofbook.study.stamp import FORMAT, Stamp

EXAMPLE_NOTE = "This is the bundled example, not your data."
MAX_COMPACT_ROWS = 20


def results(stamp: Stamp, headline: str, **findings: Any) -> dict[str, Any]:
    """`findings` are the `scope`, `metrics` and `checks`, and the lead `figure` with its path and alt text."""
    verdict = worst(check["status"] for check in findings.get("checks", {}).values())
    about = {
        "format": FORMAT,
        "study": stamp.study,
        "headline": headline,
        "verdict": verdict,
        "example": stamp.example,
    }
    return about | {"scope": {}, "metrics": {}, "checks": {}, "figure": None} | findings


def write_summaries(
    folder: Path, results: dict[str, Any], stamp: Stamp, table: Sequence[Sequence[str]] = ()
) -> None:
    """`table` starts with its header."""
    write_json(folder / "results.json", results)
    write_json(folder / "manifest.json", _layer_manifest(results, stamp))
    write_text(folder / "report.md", _markdown_report(results, stamp, table))
    write_text(folder / ".gitattributes", "* -text\n")


def metric_rows(metrics: dict[str, dict[str, Any]]) -> list[list[str]]:
    """A header and a row for each metric, without the columns that no metric fills."""
    rows = [
        [
            name,
            "n/a" if each["value"] is None else f"{shown(each['value'])} {each.get('unit', '')}".strip(),
            f"{shown(each['low'])} to {shown(each['high'])}" if "low" in each and "high" in each else "",
            shown(each.get("chance")),
            shown(each.get("n")),
        ]
        for name, each in metrics.items()
    ]
    header = ["metric", "value", "interval", "chance", "n"]
    filled = [index for index in range(len(header)) if any(row[index] for row in rows)]
    return [[row[index] for index in filled] for row in [header, *rows]] if rows else []


def _markdown_report(results: dict[str, Any], stamp: Stamp, table: Sequence[Sequence[str]]) -> str:
    figure = results["figure"]
    scope = "; ".join(f"{name}: {shown(value)}" for name, value in results["scope"].items())
    checks = [
        f"- **{check['status']}** {markdown_text(name)}: {markdown_text(check['detail'])}"
        for name, check in results["checks"].items()
    ]
    rows = ["| " + " | ".join(map(markdown_text, row)) + " |" for row in table[: MAX_COMPACT_ROWS + 1]]
    left_out = len(table) - len(rows)
    parts = [
        f"## {stamp.study}: {results['verdict']}",
        markdown_text(results["headline"]),
        f"*{EXAMPLE_NOTE}*" if stamp.example else "",
        f"Scope: {markdown_text(scope)}" if scope else "",
        "\n".join(checks),
        "\n".join([rows[0], "|---" * len(table[0]) + "|", *rows[1:]]) if rows else "",
        f"And {counted(left_out, 'more row')}." if left_out else "",
        f"![{markdown_text(figure['alt'])}]({figure['path']})" if figure else "",
        f"Run {stamp.id}. To repeat it:",
        "\n".join(f"    {line}" for line in stamp.command.splitlines()),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _layer_manifest(results: dict[str, Any], stamp: Stamp) -> dict[str, Any]:
    """The run's numbers at L3, paid for by the digests of its inputs, parameters and source."""
    values = {name: each["value"] for name, each in results["metrics"].items() if each["value"] is not None}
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
            {"id": name, "value": value, "cap": "L3", "gap": []}
            for name, value in (values or {"verdict": results["verdict"]}).items()
        ],
    }

"""Two runs side by side: first whether they can be compared, then what differs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from proofbook.base.phrases import listed, shown
from proofbook.runs import pages
from proofbook.study.folder import Run, altered_outputs, load_run


def _load(path: Path) -> tuple[Run, list[str]]:
    """A run, and those of its files that are not as they were written."""
    if path.suffix == ".html":
        return pages.embedded_run(path), [path.name] * pages.is_altered(path)
    run = load_run(path)
    return run, altered_outputs(run.stamp, run.folder)


def _changes(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {
        name: (first.get(name), second.get(name))
        for name in {**first, **second}
        if first.get(name) != second.get(name)
    }


def _facts(run: Run) -> dict[str, dict[str, Any]]:
    stamp, results = run.stamp, run.results
    inputs: dict[str, list[str]] = {}
    for each in stamp.inputs:
        inputs.setdefault(each.role, []).append((each.digest or "missing")[:12])
    return {
        "Scope": results["scope"],
        "Parameters": stamp.parameters,
        "Inputs": inputs,
        "Software": {"proofbook's source": stamp.library[:12], **stamp.versions},
        "Metrics": results["metrics"],
        "Checks": {"verdict": run.verdict}
        | {name: each["status"] for name, each in results["checks"].items()},
        "Tables": {
            name: (digest or "")[:12] for name, digest in stamp.outputs.items() if name.startswith("tables/")
        },
    }


def _worded(section: str, before: Any, after: Any) -> str:
    def one(value: Any) -> str:
        if section != "Metrics" or value is None:
            return shown(value) or "none"
        interval = (
            f" ({shown(value['low'])} to {shown(value['high'])})" if {"low", "high"} <= value.keys() else ""
        )
        return (shown(value["value"]) or "n/a") + interval + (f" of {value['n']:,}" if "n" in value else "")

    return f"{one(before)} -> {one(after)}"


def comparison(first: Path, second: Path) -> list[str]:
    (one, edited), (other, also_edited) = _load(first), _load(second)
    if one.stamp.study != other.stamp.study:
        return [f"Not comparable: one is a run of {one.stamp.study}, the other of {other.stamp.study}."]
    before, after = _facts(one), _facts(other)
    changes = {section: _changes(before[section], after[section]) for section in before}
    if edited or also_edited:
        verdict = f"Not comparable: {listed(edited + also_edited)} was altered after the run."
    elif changes["Scope"]:
        verdict = f"Not comparable: the runs differ in scope ({listed(changes['Scope'])})."
    else:
        causes = [section.lower() for section in ("Parameters", "Inputs", "Software") if changes[section]]
        verdict = "Comparable: the same study and scope" + (
            f", with different {listed(causes)}." if causes else "."
        )
    lines = [verdict]
    for section, changed in changes.items():
        lines += [f"{section}:"] * bool(changed) + [
            f"  {name}: {_worded(section, *pair)}" for name, pair in changed.items()
        ]
    return lines + ["The results are the same."] * (
        not any(changes[each] for each in ("Metrics", "Checks", "Tables"))
    )

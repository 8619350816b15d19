"""All that differs between two runs besides their metrics and checks."""

import difflib
from collections import Counter
from typing import Any

import pandas as pd

from proofbook.runs.history import setting_text
from proofbook.study.folder import Run

CAUSES = ("parameter", "scope", "input", "software")


def differences(base: Run, new: Run) -> pd.DataFrame:
    """A row for each parameter, fact of scope, input, package, table and cell output that is not the same."""
    roles = Counter(each.role for each in base.stamp.inputs) | Counter(each.role for each in new.stamp.inputs)
    before, after = _facts(base, roles), _facts(new, roles)
    rows = [
        (kind, name, *(_worded(kind, side[kind].get(name)) for side in (before, after)))
        for kind in before
        for name in before[kind] | after[kind]
        if before[kind].get(name) != after[kind].get(name)
        # A stamp lists the packages that were imported, and one that only one run needed has not changed.
        and (kind != "software" or (name in before[kind] and name in after[kind]))
    ]
    frame = pd.DataFrame(rows, columns=["kind", "name", "before", "after"])
    # A study's scope mostly repeats its parameters.
    return frame.drop_duplicates(["name", "before", "after"], ignore_index=True)


def changed_lines(before: str, after: str) -> list[str]:
    """Of a cell's output, each after `-` or `+`."""
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))
    return [line for line in lines[2:] if not line.startswith("@@")]


def _facts(run: Run, roles: Counter[str]) -> dict[str, dict[str, Any]]:
    stamp = run.stamp
    outputs: dict[str, list[str]] = {}
    for each in run.results.get("outputs", []):
        outputs.setdefault(f"cell {each['cell']}", []).append(each["text"])
    return {
        "parameter": stamp.parameters,
        "scope": run.results["scope"],
        # The only input in its role is the same input under any name.
        "input": {
            each.role if roles[each.role] == 1 else f"{each.name} ({each.role})": _short(each.digest)
            for each in stamp.inputs
        },
        "software": {"proofbook's source": _short(stamp.library), **stamp.versions},
        "table": {name: _short(stamp.outputs[f"tables/{name}.csv"]) for name in run.tables},
        "output": {cell: "\n".join(texts) for cell, texts in outputs.items()},
    }


def _worded(kind: str, value: Any) -> str:
    return value or "" if kind == "output" else setting_text(value)


def _short(digest: str | None) -> str:
    return (digest or "missing")[:12]

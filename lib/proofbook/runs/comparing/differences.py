"""All that differs between two runs besides their metrics and checks."""

import difflib
from typing import Any

import pandas as pd

from proofbook.base.phrases import setting_text
from proofbook.study.folder import Run
from proofbook.study.inputs import Input

CAUSES = ("parameter", "scope", "input", "software")


def differences(base: Run, new: Run) -> pd.DataFrame:
    """A row for each parameter, fact of scope, input, package, table and cell output that is not the same."""
    before, after = _facts(base), _facts(new)
    before["input"], after["input"] = _inputs(base.stamp.inputs, new.stamp.inputs)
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


def _facts(run: Run) -> dict[str, dict[str, Any]]:
    stamp = run.stamp
    outputs: dict[str, list[str]] = {}
    for each in run.results.get("outputs", []):
        outputs.setdefault(f"cell {each['cell']}", []).append(each["text"])
    return {
        "parameter": stamp.parameters,
        "scope": run.results["scope"],
        "input": {},
        "software": {"proofbook's source": _short(stamp.library), **stamp.versions},
        "table": {name: _short(stamp.outputs[f"tables/{name}.csv"]) for name in run.tables},
        "output": {cell: "\n".join(texts) for cell, texts in outputs.items()},
    }


def _inputs(*sides: list[Input]) -> list[dict[str, str]]:
    """Each side's digests, by file where both stamps name the files of a folder."""
    groups: dict[tuple[str, str], list[list[Input]]] = {}
    for at, inputs in enumerate(sides):
        for each in inputs:
            groups.setdefault((each.role, each.kind), [[] for _ in sides])[at].append(each)
    digests: list[dict[str, str]] = [{} for _ in sides]
    for (role, kind), group in groups.items():
        # The only input in a role that the study named is the same input under any name.
        alone = all(len(side) <= 1 for side in group)
        by_file = kind != "listing" and all(each.members for side in group for each in side)
        for found, side in zip(digests, group, strict=True):
            for each in side:
                name = role if alone and role not in ("code", "read") else each.name
                if by_file:
                    found |= {
                        f"{name}/{file}".removeprefix("./"): _short(digest)
                        for file, digest in each.members.items()
                    }
                else:
                    found[f"{name} ({kind})" if kind in ("listing", "commit") else name] = _short(each.digest)
    return digests


def _worded(kind: str, value: Any) -> str:
    return value or "" if kind == "output" else setting_text(value)


def _short(digest: str | None) -> str:
    return (digest or "missing")[:12]

"""The gate's outcomes for one manifest or a folder of them, as tables, checks and a headline."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path, PurePosixPath

import pandas as pd

from proofbook.base.digests import digest_file, files_under
from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed, shown
from proofbook.evidence.repro_layers.gate import LAYERS, PRICES, Number, Outcome, gate_file

MAX_MANIFESTS = 5_000
MANIFEST_PATTERNS = ["**/*.[jJ][sS][oO][nN]"]

Outcomes = Mapping[str, Outcome]

_GATES = {
    "G1": "Each number has its own layer, and those under the floor are named.",
    "G2": "Each gap has a direction.",
    "G3": "The split is paid for wherever it is claimed.",
    "G4": "The data is paid for wherever it is claimed.",
    "G5": "The metric's definition is paid for wherever it is claimed.",
}
_LIFTS = ("a digest of the processed data", "a digest of the split", "the metric's definition and its digest")
# The manifest already holds the digest, so what keeps the row down is its own alignment.
_MATCHES = tuple(f"a rerun with the manifest's {what}" for what in ("data", "split", "metric"))


def gate_all(path: Path, require_files: bool = False) -> dict[str, Outcome]:
    """By name from the folder: its JSON files, and each `manifest.json` further down, as runs write them."""
    if not path.is_dir():
        return {path.name: gate_file(path, require_files)}
    files = files_under(path)
    is_run = {"manifest.json", "provenance.json"} <= set(files)
    names = [
        name
        for name in files
        if PurePosixPath(name).name == "manifest.json"
        or (not is_run and "/" not in name and name.casefold().endswith(".json"))
    ]
    if len(names) > MAX_MANIFESTS:
        raise InputError(f"{path}: over the limit of {MAX_MANIFESTS:,} manifests; name a smaller folder")
    digest_once = cache(digest_file)  # Many manifests may cite one large file.
    outcomes = {name: gate_file(path / name, require_files, digest_once) for name in names}
    # A split that is kept as JSON is evidence, not a broken manifest.
    cited = set(evidence_files(outcomes))
    outcomes = {name: each for name, each in outcomes.items() if each.artifact or name not in cited}
    if not outcomes:
        raise InputError(f"{path}: holds no .json file and no manifest.json below it; check the path")
    return outcomes


def evidence_files(outcomes: Outcomes) -> list[str]:
    cited = {PurePosixPath(name).parent / file for name, each in outcomes.items() for file in each.files}
    return sorted(map(str, cited))


def manifest_table(outcomes: Outcomes) -> pd.DataFrame:
    rows = [
        {
            "manifest": name,
            "verdict": each.verdict,
            "numbers": len(each.rows),
            "red_gates": ", ".join(sorted({failure.gate for failure in each.failures})),
            "open": len(each.open),
            "not_compared": "; ".join(each.not_compared),
        }
        for name, each in outcomes.items()
    ]
    return pd.DataFrame(rows)


def _layer(row: Number) -> str:
    """The lower of what a row claims and what it has paid for."""
    return LAYERS[len(row.aligned_by)]


def _lift(row: Number) -> str:
    if row.cap is None:
        return "a valid cap"
    level = len(row.aligned_by)
    if level == len(PRICES):
        return ""
    return _LIFTS[level] if row.paid_up_to == _layer(row) else _MATCHES[level]


def number_table(outcomes: Outcomes) -> pd.DataFrame:
    rows = [
        (name, row.id, shown(row.value), row.cap, _layer(row), _directions(row), _lift(row))
        for name, each in outcomes.items()
        for row in each.rows
    ]
    return pd.DataFrame(rows, columns=["manifest", "id", "value", "cap", "layer", "gaps", "lifted_by"])


def _directions(row: Number) -> str:
    return ", ".join(gap.direction or "none" for gap in row.gaps)


def gap_table(outcomes: Outcomes) -> pd.DataFrame:
    rows = [
        (name, row.id, gap.direction or "none", gap.text)
        for name, each in outcomes.items()
        for row in each.rows
        for gap in row.gaps
    ]
    return pd.DataFrame(rows, columns=["manifest", "id", "direction", "gap"])


def failure_table(outcomes: Outcomes) -> pd.DataFrame:
    rows = [
        (name, failure.gate, failure.row, failure.detail)
        for name, each in outcomes.items()
        for failure in each.failures
    ]
    return pd.DataFrame(rows, columns=["manifest", "gate", "row", "detail"])


def checks(outcomes: Outcomes) -> dict[str, Check]:
    rows = [row for each in outcomes.values() for row in each.rows]
    highest = max((row.cap or "L0" for row in rows), default="L0")
    unread = [name for name, each in outcomes.items() if each.artifact is None]
    has_gaps = any(row.gaps for row in rows)
    applies = {
        "G1": bool(rows),
        "G2": has_gaps,
        "G3": highest >= "L2",
        "G4": highest >= "L1",
        "G5": highest == "L3",
    }
    found = {"readable": Check("pass", f"Read {counted(len(outcomes), 'manifest')}.")}
    if unread:
        found["readable"] = Check("fail", f"Not a manifest that can be read: {listed(unread, 3)}.")
    for gate, promise in _GATES.items():
        red = [(name, one) for name, each in outcomes.items() for one in each.failures if one.gate == gate]
        if red:
            name, first = red[0]
            place = ", ".join(filter(None, [name, first.row]))
            more = f" And {len(red) - 1:,} more." if red[1:] else ""
            found[gate] = Check("fail", f"{place}: {first.detail}.{more}")
        elif applies[gate]:
            found[gate] = Check("pass", promise)
        else:
            found[gate] = Check("n/a", "No number calls on this gate.")
    if questions := [row for each in outcomes.values() for row, _ in each.open]:
        detail = f"The direction of a gap is unknown for {listed(dict.fromkeys(questions))}."
        return found | {"open_questions": Check("open", detail)}
    settled = Check("pass", "No gap is marked unknown.") if has_gaps else Check("n/a", "No gap is listed.")
    return found | {"open_questions": settled}


def layer_counts(numbers: pd.DataFrame) -> dict[str, int]:
    return {layer: int((numbers["layer"] == layer).sum()) for layer in LAYERS}


def headline(outcomes: Outcomes, numbers: pd.DataFrame) -> str:
    red = sum(each.verdict == "fail" for each in outcomes.values())
    questions = sum(len(each.open) for each in outcomes.values())
    spread = [f"{count:,} at {layer}" for layer, count in reversed(layer_counts(numbers).items()) if count]
    if len(outcomes) == 1:
        gate = f"The manifest {'fails' if red else 'passes'} the gate"
    else:
        gate = (
            f"The gate {'fails' if red else 'passes'} {red or len(outcomes):,} of {len(outcomes):,} manifests"
        )
    return (
        gate
        + f", with {counted(questions, 'open question')}" * bool(questions)
        + "."
        + f" {counted(len(numbers), 'number')}, by the layer paid for: {listed(spread)}." * bool(spread)
    )

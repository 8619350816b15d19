"""The gate's outcomes for one manifest or a folder of them, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from proofbook.base import globs, uses
from proofbook.base.digests import digest_file
from proofbook.base.errors import InputError
from proofbook.base.phrases import shown
from proofbook.base.results import Result
from proofbook.evidence.repro_layers import checks
from proofbook.evidence.repro_layers.gate import Number, Outcome, gate_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_MANIFESTS = 5_000

_PATTERNS = ["*.[jJ][sS][oO][nN]", "**/manifest.json"]
_MISSING_DIGEST = {
    "L0": "a digest of the processed data",
    "L1": "a digest of the split",
    "L2": "the metric's definition and its digest",
}
_ALIGNED_NEXT = {"L0": "data", "L1": "split", "L2": "metric"}


@dataclass(frozen=True, repr=False, eq=False)
class ReproLayers(Result):
    """What `repro_layers` found. `scope` says what the tables hold for.

    Parameters
    ----------
    numbers
        The `cap` that each number claims, and the `layer` that its digests support.
    gaps
        Each known difference from the original, with its `direction`.
    manifests
        Each manifest's `verdict` from the gate.
    failures
        Each reason for which a `gate` is red.

    Examples
    --------
    >>> pb.repro_layers().gaps.groupby("direction").size().to_dict()
    {'down': 3, 'unknown': 1, 'up': 1}
    """

    TABLES: ClassVar[dict[str, str]] = {
        "numbers": "each number at its layer",
        "gaps": "each known difference from the original",
        "manifests": "each manifest, with the gate's verdict",
        "failures": "each reason for a red gate",
    }

    numbers: pd.DataFrame
    gaps: pd.DataFrame
    manifests: pd.DataFrame
    failures: pd.DataFrame
    scope: dict[str, Any]

    @property
    def finding(self) -> str:
        return f"{checks.finding(self.numbers)}."

    def plot(self) -> "Figure":
        from proofbook.evidence.repro_layers import figures

        return figures.layer_ladder(self.numbers)


def repro_layers(manifest: str | Path | None = None, *, require_files: bool = False) -> ReproLayers:
    """How far each reproduced number can be compared with its original.

    Parameters
    ----------
    manifest
        A layer manifest, or a folder of them. By default the bundled example.
    require_files
        Whether a digest with no file to compare it with is a failure.

    Examples
    --------
    >>> pb.repro_layers().numbers["layer"].tolist()
    ['L3', 'L3', 'L2', 'L1', 'L0']
    """
    path = uses.path("manifest", manifest, or_example="repro_layers", patterns=_PATTERNS)
    outcomes = _gate_all(path, require_files)
    uses.files("evidence", path if path.is_dir() else path.parent, _cited_files(outcomes))
    return ReproLayers(
        _number_table(outcomes),
        _gap_table(outcomes),
        _manifest_table(outcomes),
        _failure_table(outcomes),
        {"manifests": len(outcomes), "require_files": require_files},
    )


def _gate_all(path: Path, require_files: bool) -> dict[str, Outcome]:
    """By name. Of a folder: its JSON files, and each `manifest.json` further down, as runs write them."""
    if not path.is_dir():
        return {path.name: gate_file(path, require_files)}
    names = globs.matching(path, _PATTERNS)
    if {"manifest.json", "provenance.json"} <= set(names):
        names = [name for name in names if PurePosixPath(name).name == "manifest.json"]
    if len(names) > MAX_MANIFESTS:
        raise InputError(f"{path}: over the limit of {MAX_MANIFESTS:,} manifests; name a smaller folder")
    digest_once = cache(digest_file)  # Many manifests may cite one large file.
    outcomes = {name: gate_file(path / name, require_files, digest_once) for name in names}
    # A split that is kept as JSON is evidence, not a broken manifest.
    cited = set(_cited_files(outcomes))
    outcomes = {name: each for name, each in outcomes.items() if each.artifact or name not in cited}
    if not outcomes:
        raise InputError(f"{path}: holds no .json file and no manifest.json below it; check the path")
    return outcomes


def _cited_files(outcomes: Mapping[str, Outcome]) -> list[str]:
    cited = {PurePosixPath(name).parent / file for name, each in outcomes.items() for file in each.files}
    return sorted(map(str, cited))


def _number_table(outcomes: Mapping[str, Outcome]) -> pd.DataFrame:
    rows = [
        (
            name,
            row.id,
            shown(row.value),
            row.cap,
            row.layer,
            ", ".join(gap.direction or "none" for gap in row.gaps),
            _lifted_by(row),
        )
        for name, each in outcomes.items()
        for row in each.rows
    ]
    return pd.DataFrame(rows, columns=["manifest", "id", "value", "cap", "layer", "gaps", "lifted_by"])


def _lifted_by(row: Number) -> str:
    if row.cap is None:
        return "a valid cap"
    if row.layer == "L3":
        return ""
    if row.layer == row.supported:
        return _MISSING_DIGEST[row.layer]
    # The manifest already holds the digest, so what keeps the row down is its own alignment.
    return f"a rerun with the manifest's {_ALIGNED_NEXT[row.layer]}"


def _gap_table(outcomes: Mapping[str, Outcome]) -> pd.DataFrame:
    rows = [
        (name, row.id, gap.direction or "none", gap.text)
        for name, each in outcomes.items()
        for row in each.rows
        for gap in row.gaps
    ]
    return pd.DataFrame(rows, columns=["manifest", "id", "direction", "gap"])


def _manifest_table(outcomes: Mapping[str, Outcome]) -> pd.DataFrame:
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


def _failure_table(outcomes: Mapping[str, Outcome]) -> pd.DataFrame:
    rows = [
        (name, failure.gate, failure.row, failure.detail)
        for name, each in outcomes.items()
        for failure in each.failures
    ]
    return pd.DataFrame(rows, columns=["manifest", "gate", "row", "detail"])

"""A comparison as a stamped run of its own."""

from collections.abc import Mapping
from pathlib import Path

from proofbook.base.errors import InputError
from proofbook.study.folder import Run

NOTEBOOK = Path(__file__).with_name("comparison.ipynb")


def write_report(base: Path, new: Path, tolerance: Mapping[str, str], out: Path) -> Run:
    from proofbook.runs.runner import run

    for given in (base, new):
        compared, target = given.resolve(), out.resolve()
        if compared.is_relative_to(target) or target.is_relative_to(compared):
            raise InputError(f"--out {out} would write over or into {given}; choose another folder")
    return run(NOTEBOOK, {"base": str(base), "new": str(new), "tolerance": dict(tolerance) or None}, out=out)

"""Notebook studies that attach a number to a task and have it survive review.

The names below load on first use, so that light commands never pay for pandas or matplotlib.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Check": "base.findings",
    "InputError": "base.errors",
    "Navigator": "agents.navigator",
    "Run": "study.folder",
    "Study": "study.record",
    "canvas": "base.theme",
    "inspect_case": "rectification.inspection",
    "label": "base.theme",
    "load_run": "study.folder",
    "read_cohort": "rectification.cohorts",
    "read_table": "base.files",
    "run": "runs.runner",
    "run_batch": "runs.batch",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'proofbook' has no attribute {name!r}")
    return getattr(import_module(f"proofbook.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""A batch file, expanded into jobs whose parameters have all been checked."""

import math
from collections.abc import Mapping
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from proofbook.base.errors import InputError, unknown
from proofbook.base.places import absolute
from proofbook.base.schemas import Entry, validated
from proofbook.runs.jobs import Job
from proofbook.study.given import read_yaml_words
from proofbook.study.notebook import Notebook, find_notebook
from proofbook.study.parameters import find

MAX_RUNS = 10_000


class _Runs(Entry):
    study: str
    params: dict[str, Any] | None = None
    grid: dict[str, list[Any]] | None = None
    reuse: bool | None = None
    kernel: str | None = None
    cwd: str | None = None
    timeout: float | None = None
    log_output: bool | None = None


class _Batch(Entry):
    runs: list[_Runs]


def read_batch(
    file: Path, overrides: Mapping[str, Any], root: Path, outputs: Path, controls: Mapping[str, Any]
) -> list[Job]:
    """`overrides` reach every run that declares the name, and `controls` every entry that sets none of its own.

    A run that is asked for twice is made once.
    """
    entries = validated(_Batch, read_yaml_words(file), file).runs
    total = sum(math.prod(map(len, (entry.grid or {}).values())) for entry in entries)
    if not 0 < total <= MAX_RUNS:
        raise InputError(f"{file}: asks for {total:,} runs, and a batch takes from 1 to {MAX_RUNS:,}")
    notebook_for = cache(lambda study: find_notebook(study, root))
    jobs: list[Job] = []
    for number, entry in enumerate(entries, 1):
        try:
            notebook = notebook_for(entry.study)
            own = {**controls, **entry.model_dump(exclude={"study", "params", "grid"}, exclude_none=True)}
            own["cwd"] = own.get("cwd") and absolute(own["cwd"], root)
            jobs += [
                Job(notebook, values, root, outputs, quiet=True, **own)
                for values in _expanded(entry, notebook, overrides)
            ]
        except InputError as error:
            raise InputError(f"{file}, entry {number}: {error}") from None
    declared = {
        name: each for entry in entries for name, each in notebook_for(entry.study).parameters.items()
    }
    for name in overrides:
        if not find(declared, name):
            raise InputError(f"{file}: {unknown('parameter', name, declared)}")
    return list({job.key: job for job in jobs}.values())


def _expanded(entry: _Runs, notebook: Notebook, overrides: Mapping[str, Any]) -> list[dict[str, Any]]:
    declared, fixed, grid = notebook.parameters, entry.params or {}, entry.grid or {}
    for name, values in grid.items():
        if name in fixed or not values:
            raise InputError(f"grid {name!r} {'is in params too; keep one' if values else 'has no values'}")
    own = {known: value for name, value in overrides.items() if (known := find(declared, name))}
    combinations = (fixed | dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    return [
        notebook.checked(
            {name: value for name, value in each.items() if find(declared, name) not in own} | own
        )
        for each in combinations
    ]

"""Makes a stamped run again, aside, and says what came out differently."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from proofbook.base.errors import InputError
from proofbook.base.secrets import MASK
from proofbook.runs.jobs import Job
from proofbook.runs.locating import Found
from proofbook.study.folder import Run
from proofbook.study.given import Exact, unpacked, yaml_words
from proofbook.study.notebook import find_notebook
from proofbook.study.redaction import each_text


def differences(run: Run, found: Found) -> list[str]:
    """The names of the files that differ."""
    from proofbook.runs.runner import RunFailed, execute

    stamp = run.stamp
    places = {
        each.name: place
        for each, place in zip(stamp.inputs, found.places, strict=True)
        if place and each.origin != "shipped"
    }
    own = stamp.notebook and (places.get(stamp.notebook.name) or Path(stamp.notebook.name).stem)
    notebook = find_notebook(own or stamp.study, found.root)
    cwd = (
        Path(found.seen.notebook_cwd)
        if found.seen and found.is_as_it_ran and found.seen.notebook_cwd
        else found.root / stamp.cwd
    )
    given = notebook.checked({name: Exact(value) for name, value in _given(run, found, places)})
    with tempfile.TemporaryDirectory() as scratch:
        try:
            again = execute(
                Job(notebook, given, found.root, Path(scratch), verifying=True, kernel=stamp.kernel, cwd=cwd)
            )
        except RunFailed as failure:
            raise InputError(f"running it again failed: {failure.cause}") from None
    names = sorted(name for name in stamp.outputs | again.stamp.outputs if name.startswith("tables/"))
    # A later release may record more about each result, but must give all that an earlier one did.
    same = (
        _holds_all(again.results, run.results)
        if stamp.format < again.stamp.format
        else again.results == run.results
    )
    return ([] if same else ["results.json"]) + [
        name for name in names if stamp.outputs.get(name) != again.stamp.outputs.get(name)
    ]


def _given(run: Run, found: Found, places: dict[str, Path]) -> Iterator[tuple[str, Any]]:
    stamp, seen = run.stamp, found.seen
    is_unmoved = (
        seen
        and found.is_as_it_ran
        and all(
            str(place) == was or each.origin == "shipped"
            for each, place, was in zip(stamp.inputs, found.places, seen.paths, strict=False)
        )
    )
    moved = {name: place for name, place in places.items() if place != found.root / name}

    def relocated(text: str) -> str:
        for name in sorted(moved, key=len, reverse=True):
            if text == name or text.startswith((f"{name}/", f"{name}:")):
                return str(moved[name]) + text[len(name) :]
        return text

    for name, value in unpacked(stamp.repeat).items():
        if MASK not in str(value):
            yield (
                name,
                unpacked(seen.parameters)[name] if seen and is_unmoved else each_text(value, relocated),
            )
        elif name.upper() in os.environ:
            text = os.environ[name.upper()]
            yield name, text if isinstance(value, str) else yaml_words(text, f"the variable {name.upper()}")
        else:
            raise InputError(
                f"the parameter {name} is a secret, and was not kept; set the variable {name.upper()} to it"
            )


def _holds_all(now: Any, then: Any) -> bool:
    if isinstance(now, dict) and isinstance(then, dict):
        return all(key in now and _holds_all(now[key], each) for key, each in then.items())
    return bool(now == then)

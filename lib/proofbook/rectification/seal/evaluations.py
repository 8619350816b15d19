"""An evaluation as seals and ledgers hold it, and what sets two apart."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from proofbook.base.phrases import listed, setting_text
from proofbook.base.secrets import masked
from proofbook.rectification.scoring import packages
from proofbook.rectification.scoring.implementation import BUILT_IN, BUILT_IN_ROOT, Implementation

HOLDOUT = "sealed-holdout"

# Seals are shared, so they name neither a home folder nor where Python is installed.
_HOME, _INSTALLED = "<home>", "<installed>"

Evaluation = dict[str, Any]


def described(
    study: str, folder: Path, cohort_digest: str, code: Implementation, settings: Mapping[str, Any]
) -> Evaluation:
    """`folder` is the seal's, from which the scorer's root is given. Seals are shared, so secrets are masked."""
    return {
        "study": study,
        "cohort_sha256": cohort_digest,
        "implementation_sha256": code.digest,
        "root": _root_from(folder.resolve(), code.root),
        "files": code.files,
        "packages": code.packages,
        "settings": _with_prefix_replaced(masked(json.loads(json.dumps(settings))), str(Path.home()), _HOME),
    }


def settings_of(evaluation: Evaluation) -> dict[str, Any]:
    """As a run on this machine would give them."""
    return dict(_with_prefix_replaced(evaluation["settings"], _HOME, str(Path.home())))


def differences(this: Evaluation, other: Evaluation) -> list[str]:
    """What sets two evaluations apart. Where the scorer is kept does not."""
    if this["study"] != other["study"]:
        return ["the study"]
    found = [] if this["cohort_sha256"] == other["cohort_sha256"] else ["the cohort"]
    ours, theirs = this["settings"], other["settings"]
    if ours["scorer"] == theirs["scorer"]:
        if this["implementation_sha256"] != other["implementation_sha256"]:
            found.append(f"the scorer ({listed(_changed(this['files'], other['files']), 3)})")
        found += _package_changes(this.get("packages", {}), other.get("packages", {}))
    return found + [
        f"the setting {name} ({setting_text(ours.get(name))} instead of {setting_text(theirs.get(name))})"
        for name in _changed(ours, theirs)
    ]


def present_scorer(evaluation: Evaluation, folder: Path, root: Path | None = None) -> Implementation | None:
    """Its scorer as it is now, if that can be found. Nothing is imported."""
    if evaluation["root"] is None:
        return BUILT_IN[evaluation["settings"]["scorer"]]
    root = root or _root_of(evaluation, folder)
    if not root or not root.is_dir():
        return None
    code = Implementation.of(root, evaluation["files"], evaluation["files"])
    return replace(code, packages=packages.releases(evaluation.get("packages", ())))


def scorer_changes(present: Implementation, evaluation: Evaluation) -> list[str]:
    changed_files = _changed(present.files, evaluation["files"])
    return changed_files + _package_changes(present.packages, evaluation.get("packages", {}))


def _changed(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    return sorted(key for key in one.keys() | other.keys() if one.get(key) != other.get(key))


def _package_changes(ours: Mapping[str, str | None], theirs: Mapping[str, str | None]) -> list[str]:
    return [
        f"the package {name} ({setting_text(ours[name])} instead of {setting_text(theirs[name])})"
        for name in sorted(ours.keys() & theirs.keys())
        if ours[name] != theirs[name]
    ]


def _root_from(folder: Path, root: Path) -> str | None:
    home = Path.home().resolve()
    if root == BUILT_IN_ROOT:
        return None
    if root.name in ("site-packages", "dist-packages"):
        return _INSTALLED
    if root.is_relative_to(home) and not folder.is_relative_to(home):
        return (_HOME / root.relative_to(home)).as_posix()
    # Windows has no relative path from one drive to another.
    return (Path(os.path.relpath(root, folder)) if root.anchor == folder.anchor else root).as_posix()


def _root_of(evaluation: Evaluation, folder: Path) -> Path | None:
    if evaluation["root"] != _INSTALLED:
        return folder / str(_with_prefix_replaced(evaluation["root"], _HOME, str(Path.home())))
    top = evaluation["settings"]["scorer"].partition(":")[0].partition("/")[0].removesuffix(".py")
    spec = PathFinder.find_spec(top)
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).parent if spec else None


def _with_prefix_replaced(value: Any, old: str, new: str) -> Any:
    """In every text that is a path starting with `old`, however deep in `value`."""
    match value:
        case dict():
            return {key: _with_prefix_replaced(each, old, new) for key, each in value.items()}
        case list():
            return [_with_prefix_replaced(each, old, new) for each in value]
        case str() if value == old or value.startswith((f"{old}/", f"{old}\\")):
            return new + value.removeprefix(old)
    return value

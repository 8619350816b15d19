"""A seal on disk, and the state of its holdout, which is derived each time and never typed.

`verify` comes through here, so this module imports neither pandas nor any scorer.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_file, digest_value
from proofbook.base.errors import InputError
from proofbook.base.files import read_json
from proofbook.base.formats import check_format
from proofbook.base.phrases import counted, listed
from proofbook.rectification.scoring.implementation import BUILT_IN, BUILT_IN_ROOT, Implementation
from proofbook.rectification.seal.ledger import Ledger, lock, read_ledger

FORMAT = 1
SUFFIX = ".seal.json"
HOLDOUT = "sealed-holdout"

_PARTS = {"format", "cohort", "evaluation", "gates", "manifest"}


@dataclass(frozen=True)
class Seal:
    path: Path
    content: dict[str, Any]

    @property
    def evaluation(self) -> dict[str, Any]:
        """The one evaluation that can be blind, as `described` gives it."""
        sealed: dict[str, Any] = self.content["evaluation"]
        return sealed

    @property
    def ledger_path(self) -> Path:
        return self.path.with_name(self.path.name.removesuffix(SUFFIX) + ".ledger.jsonl")

    def ledger(self) -> Ledger:
        return read_ledger(self.ledger_path, digest_value(self.content))


def seal_path(cohort: Path) -> Path:
    """Beside the cohort or, when that is a link, beside the file that it leads to."""
    beside, linked = (path.with_name(path.stem + SUFFIX) for path in (cohort, cohort.resolve()))
    return linked if linked.exists() and not beside.exists() else beside


def read_seal(path: Path) -> Seal:
    content = read_json(path)
    if (
        not isinstance(content, dict)
        or not content.keys() >= _PARTS
        or not isinstance(content["format"], int)
    ):
        raise InputError(f"{path}: not a proofbook seal; restore it from version control")
    check_format(content["format"], FORMAT, path)
    return Seal(path, content)


def find_seal(cohort: Path) -> Seal | None:
    return read_seal(seal_path(cohort)) if seal_path(cohort).exists() else None


def described(
    study: str, cohort: Path, cohort_digest: str, code: Implementation, settings: dict[str, Any]
) -> dict[str, Any]:
    """An evaluation as seals and ledgers hold it. The scorer's root is a path from the seal, or null if built in."""
    folder = seal_path(cohort).resolve().parent
    return {
        "study": study,
        "cohort_sha256": cohort_digest,
        "implementation_sha256": code.digest,
        "root": None if code.root == BUILT_IN_ROOT else Path(os.path.relpath(code.root, folder)).as_posix(),
        "files": code.files,
        "settings": json.loads(json.dumps(settings)),
    }


def differences(one: dict[str, Any], other: dict[str, Any]) -> list[str]:
    """What sets two evaluations apart. Where the scorer is kept does not."""
    if one["study"] != other["study"]:
        return ["the study"]
    found = ["the cohort"] * (one["cohort_sha256"] != other["cohort_sha256"])
    if one["implementation_sha256"] != other["implementation_sha256"]:
        found.append(f"the scorer ({listed(_changed(one['files'], other['files']), 3)})")
    return found + [f"the setting {name}" for name in _changed(one["settings"], other["settings"])]


def _changed(one: dict[str, Any], other: dict[str, Any]) -> list[str]:
    return sorted(key for key in one.keys() | other.keys() if one.get(key) != other.get(key))


def audit_passed(status: object) -> bool:
    return str(status).startswith("passed")


def manifest_objections(manifest: dict[str, Any]) -> list[str]:
    """What a cohort says of itself that rules out a blind evaluation."""
    objections = []
    if manifest.get("truth_hidden_from_ranker") in (False, "false"):
        objections.append("the manifest says that the scorer saw the truth")
    if (status := manifest.get("source_audit_status")) is not None and not audit_passed(status):
        objections.append(f"its source audit is {status}")
    return objections


def check_unsealed(cohort: Path) -> Seal:
    blank = Seal(seal_path(cohort), {})
    for path in (blank.path, blank.ledger_path):
        if path.exists():
            raise InputError(f"{path} exists: the cohort has been sealed, and a seal is never overwritten")
    return blank


def write_seal(
    cohort: Path, evaluation: dict[str, Any], gates: dict[str, float], manifest: dict[str, Any]
) -> Seal:
    content = {
        "format": FORMAT,
        "cohort": cohort.name,
        "evaluation": evaluation,
        "gates": gates,
        "manifest": manifest,
    }
    with lock(check_unsealed(cohort).ledger_path):
        seal = Seal(check_unsealed(cohort).path, content)
        seal.path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8", newline="\n")
        Ledger(seal.ledger_path, [], []).appended({"seal": digest_value(content)})
    return seal


def _blind_run(seal: Seal, looks: list[dict[str, Any]]) -> str:
    if objections := manifest_objections(seal.content["manifest"]):
        return f"ruled out, because {listed(objections)}"
    if not looks:
        return "not run yet"
    return "spent by another look" if differences(looks[0], seal.evaluation) else "ledger entry 1"


def verify_seal(path: Path, inputs: Path | None = None) -> tuple[int, list[str]]:
    """An exit code, and lines that give the state. `inputs` is the scorer's root, if that has moved."""
    seal = read_seal(path)
    ledger, sealed = seal.ledger(), seal.evaluation
    if ledger.fault:
        return 3, [f"altered: {ledger.fault} ({seal.ledger_path.name})"]
    looks = [entry["evaluation"] for entry in ledger.entries[1:]]
    # A look with a built-in says nothing of the user's scorer, and must not stand in for its last evaluation.
    own = [
        each
        for each in looks
        if each["study"] == HOLDOUT and (each["root"] is None) == (sealed["root"] is None)
    ]
    last = own[-1] if own else sealed
    root = BUILT_IN_ROOT if last["root"] is None else inputs or path.resolve().parent / last["root"]
    present = (
        BUILT_IN[last["settings"]["scorer"]]
        if last["root"] is None
        else Implementation.of(root, last["files"])
    )
    cohort = path.with_name(seal.content["cohort"])

    missing = [cohort.name] * (not cohort.is_file()) + ["the scorer's folder"] * (not root.is_dir())
    moved = _changed(present.files, last["files"]) if root.is_dir() else []
    moved += [cohort.name] * (cohort.is_file() and digest_file(cohort) != last["cohort_sha256"])
    since = "the last evaluation" if own else "sealing"
    if moved:
        code, state = 3, f"stale: {listed(moved, 50)} changed since {since}"
    elif missing:
        code, state = (
            2,
            f"missing: {listed(missing)} is not there to compare; pass --inputs if the scorer has moved",
        )
    else:
        code, state = 0, f"intact: the scorer and the cohort are as they were at {since}"
    facts = {
        "scorer": last["settings"]["scorer"],
        "sealed": sealed["implementation_sha256"],
        "last evaluated": last["implementation_sha256"] if own else "never",
        "present": present.digest if root.is_dir() else "not found",
        "manifest's own": seal.content["manifest"].get("frozen_scoring", {}).get("implementation_sha256"),
        "source audit": seal.content["manifest"].get("source_audit_status", "not stated"),
        "blind run": _blind_run(seal, looks),
        "evaluations": counted(len(looks), "entry", "entries"),
    }
    history = [
        f"  {entry['number']}. {entry['at']} {each['study']} {each['settings']['scorer']} "
        + each["implementation_sha256"][:16]
        for entry, each in zip(ledger.entries[1:], looks, strict=True)
    ]
    return code, [state, *(f"{name + ':':<16}{value}" for name, value in facts.items() if value), *history]

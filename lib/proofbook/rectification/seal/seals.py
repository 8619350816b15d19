"""A seal on disk, and the state of its holdout, which is derived each time and never typed.

`verify` comes through here, so this module imports neither pandas nor any scorer.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.files import read_bytes, read_json
from proofbook.base.formats import check_format
from proofbook.base.observing import unobserved
from proofbook.base.phrases import counted, listed
from proofbook.rectification.scoring.implementation import line_ending_forms
from proofbook.rectification.seal import evaluations
from proofbook.rectification.seal.evaluations import HOLDOUT, Evaluation
from proofbook.rectification.seal.ledger import Ledger, lock, read_ledger

FORMAT = 2
SUFFIX = ".seal.json"

_PARTS = {"format", "cohort", "evaluation", "gates", "manifest"}
_EVALUATION_PARTS = {"study", "cohort_sha256", "implementation_sha256", "root", "files", "settings"}


@dataclass(frozen=True)
class Seal:
    path: Path
    content: dict[str, Any]

    @property
    def ledger_path(self) -> Path:
        return self.path.with_name(self.path.name.removesuffix(SUFFIX) + ".ledger.jsonl")

    @property
    def cohort_digest(self) -> str:
        return str(self.content["evaluation"]["cohort_sha256"])

    @property
    def cases_digest(self) -> str | None:
        """Of the births and events as read, however they were saved. Format 1 has none."""
        return self.content.get("cases_sha256")

    def ledger(self) -> Ledger:
        return read_ledger(self.ledger_path, digest_value(self.content))

    def evaluation(self, ledger: Ledger) -> Evaluation:
        """The one evaluation that can be blind: the sealed one, as last amended."""
        amended: list[Evaluation] = [entry["amendment"] for entry in ledger.of_kind("amendment")]
        return amended[-1] if amended else self.content["evaluation"]


def cohort_digests(cohort: Path) -> list[str]:
    """Those by which a cohort file is known. A new seal takes the first, which is of its form with LF."""
    return list(line_ending_forms(read_bytes(cohort)))


def seal_path(cohort: Path) -> Path:
    """Beside the cohort or, when that is a link, beside the file that it leads to."""
    if cohort.is_dir():
        raise InputError(f"{cohort} is a folder; name the cohort's file")
    beside, linked = (path.with_name(path.stem + SUFFIX) for path in (cohort, cohort.resolve()))
    return linked if linked.exists() and not beside.exists() else beside


@unobserved()
def read_seal(path: Path) -> Seal:
    content = read_json(path)
    if (
        not isinstance(content, dict)
        or not content.keys() >= _PARTS
        or not isinstance(content["format"], int)
        or not isinstance(content["evaluation"], dict)
        or not content["evaluation"].keys() >= _EVALUATION_PARTS
    ):
        raise InputError(f"{path}: not a proofbook seal; restore it from version control")
    check_format(content["format"], FORMAT, path)
    return Seal(path, content)


def seals_in(folder: Path) -> Iterator[Seal]:
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        with suppress(InputError):  # A damaged seal stops its own cohort, and no other.
            yield read_seal(path)


def find_seal(cohort: Path) -> Seal | None:
    """The seal of its name, or else one in its folder that was made for the same content."""
    if seal_path(cohort).exists():
        return read_seal(seal_path(cohort))
    others = [*seals_in(cohort.parent), *(seals_in(cohort.resolve().parent) if cohort.is_symlink() else [])]
    digests = cohort_digests(cohort) if others else []
    return next((seal for seal in others if seal.cohort_digest in digests), None)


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


def write_seal(cohort: Path, facts: dict[str, Any]) -> Seal:
    content = {"format": FORMAT, "cohort": cohort.name, **facts}
    with lock(check_unsealed(cohort).ledger_path):
        seal = Seal(check_unsealed(cohort).path, content)
        seal.path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8", newline="\n")
        Ledger(seal.ledger_path, [], []).appended({"seal": digest_value(content)})
    return seal


def verify_seal(path: Path, inputs: Path | None = None) -> tuple[int, list[str]]:
    """An exit code, and lines that give the state. `inputs` is the scorer's root, if that has moved."""
    seal = read_seal(path)
    ledger = seal.ledger()
    if ledger.fault:
        return 3, [f"altered: {ledger.fault} ({seal.ledger_path.name})"]
    sealed = seal.evaluation(ledger)
    # A look with a built-in says nothing of the user's scorer, and must not stand in for its last evaluation.
    own = [
        each
        for each in (entry["evaluation"] for entry in ledger.evaluations)
        if each["study"] == HOLDOUT and (each["root"] is None) == (sealed["root"] is None)
    ]
    last = own[-1] if own else sealed
    present = evaluations.present_scorer(last, path.resolve().parent, inputs)
    cohort = _cohort_file(seal)

    missing = [] if cohort.is_file() else [cohort.name]
    missing += [] if present else ["the scorer's folder"]
    changed = evaluations.scorer_changes(present, last) if present else []
    if cohort.is_file() and last["cohort_sha256"] not in cohort_digests(cohort):
        changed.append(cohort.name)
    since = "the last evaluation" if own else "sealing"
    if changed:
        code, state = 3, f"stale: {listed(changed, 50)} changed since {since}"
    elif missing:
        advice = "" if present else "; pass --inputs if the scorer has moved"
        code, state = 2, f"missing: {listed(missing)} is not there to compare{advice}"
    else:
        code, state = 0, f"intact: the scorer and the cohort are as they were at {since}"
    facts = {
        "scorer": last["settings"]["scorer"],
        "packages": ", ".join(f"{name} {release}" for name, release in last.get("packages", {}).items()),
        "sealed": sealed["implementation_sha256"],
        "last evaluated": last["implementation_sha256"] if own else "never",
        "present": present.digest if present else "not found",
        "manifest's own": seal.content["manifest"].get("frozen_scoring", {}).get("implementation_sha256"),
        "source audit": seal.content["manifest"].get("source_audit_status", "not stated"),
        "blind run": _blind_run(seal, ledger),
        "evaluations": counted(len(ledger.evaluations), "entry", "entries"),
    }
    return code, [
        state,
        *(f"{name + ':':<16}{value}" for name, value in facts.items() if value),
        *_history(ledger),
    ]


def _cohort_file(seal: Seal) -> Path:
    """By the name that it was sealed under, or else by its content."""
    named = seal.path.with_name(seal.content["cohort"])
    others = [] if named.is_file() else sorted(named.parent.glob(f"*{named.suffix}"))
    for path in others:
        with suppress(InputError):
            if seal.cohort_digest in cohort_digests(path):
                return path
    return named


def _blind_run(seal: Seal, ledger: Ledger) -> str:
    if objections := manifest_objections(seal.content["manifest"]):
        return f"ruled out, because {listed(objections)}"
    if not ledger.evaluations:
        return "not run yet"
    first = ledger.evaluations[0]
    if "seen_under" in first:
        return f"spent by a look under {first['seen_under']}"
    if evaluations.differences(first["evaluation"], seal.evaluation(ledger)):
        return "spent by another look"
    return f"ledger entry {first['number']}"


def _history(ledger: Ledger) -> Iterator[str]:
    remarks = {
        "evaluation": "",
        "attempt": " (an attempt, which showed no result)",
        "amendment": " (amended)",
    }
    for entry in ledger.entries:
        for kind in remarks.keys() & entry.keys():
            each = entry[kind]
            scores = f" scores {entry['scores_sha256'][:8]}" if "scores_sha256" in entry else ""
            yield (
                f"  {entry['number']}. {entry['at']} {each['study']} {each['settings']['scorer']} "
                f"{each['implementation_sha256'][:16]}{scores}{remarks[kind]}"
            )

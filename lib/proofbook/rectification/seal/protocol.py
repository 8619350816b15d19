"""The rules of a sealed holdout: what a seal freezes, which looks are let in, and which one is blind."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import listed
from proofbook.rectification.cohort.cohorts import Cohort, read_cohort
from proofbook.rectification.cohort.windows import window_minutes
from proofbook.rectification.scoring.implementation import BUILT_IN
from proofbook.rectification.scoring.scorers import Scorer, load_scorer
from proofbook.rectification.seal import ledger, seals
from proofbook.rectification.seal.gates import manifest_gates
from proofbook.rectification.seal.seals import HOLDOUT, Seal

DIAGNOSTIC = "diagnostic: not a release metric"

_DEFAULTS = {
    "radius": 10,
    "step_minutes": 1,
    "ayanamsa": "lahiri",
    "node": "mean",
    "seed": 0,
    "benchmark_id": "proofbook",
    "skip_invalid": False,
}
_SHOWN_FROM_MANIFEST = ("frozen_scoring", "source_audit_status", "truth_hidden_from_ranker")


@dataclass(frozen=True, repr=False)
class Holdout:
    """A cohort and a scorer, ready to be sealed or evaluated."""

    cohort: Cohort
    scorer: Scorer
    settings: dict[str, Any]  # all that affects results, the scorer's name included
    gates: dict[str, float]


@dataclass(frozen=True)
class Look:
    """A study's standing with a cohort's seal. Without one, only `objections` is set."""

    objections: list[str]  # why it is not blind
    seal: Seal | None = None
    ledger_size: int = 0  # up to its own entry; 0 when it could not be entered
    number: int | None = None


def prepare(
    cohort: str | Path,
    scorer: str | None = None,
    scorer_root: str | None = None,
    scorer_files: list[str] | None = None,
    **given: Any,
) -> Holdout:
    """A setting left as `None` is the seal's, else the default, so that forgetting one cannot spend the seal."""
    seal = seals.find_seal(Path(cohort))
    sealed = seal.evaluation["settings"] if seal else {}
    settings = {
        name: sealed.get(name, default) if given.get(name) is None else given[name]
        for name, default in _DEFAULTS.items()
    }
    spec = scorer or sealed.get("scorer", "dasha")
    if not scorer and spec not in BUILT_IN:
        # A seal may come from someone else, so the code that it names is never run unasked.
        raise InputError(f"{cohort} is sealed for the scorer {spec}; name it with -p scorer")
    people = read_cohort(cohort, skip_invalid=settings["skip_invalid"], benchmark_id=settings["benchmark_id"])
    if given.get("radius") is None and not seal and (radii := people.manifest.get("radii")):
        if len(radii) > 1 or not isinstance(radii[0], int):
            raise InputError(
                f"{cohort}: its cases do not share one whole candidate_radius_minutes; set radius"
            )
        settings["radius"] = radii[0]
    model = load_scorer(
        spec,
        people,
        window_minutes(0, settings["radius"], settings["step_minutes"]),
        root=scorer_root,
        files=scorer_files or sealed.get("scorer_files"),
        **{name: settings[name] for name in ("ayanamsa", "node", "seed")},
    )
    settings |= {"scorer": model.name, "benchmark_id": people.benchmark_id}
    if model.source and (scorer_files or sealed.get("scorer_files")):
        settings["scorer_files"] = list(model.implementation.files)
    return Holdout(people, model, settings, seal.content["gates"] if seal else manifest_gates(people))


def seal_cohort(cohort: str | Path, **parameters: Any) -> Seal:
    """Takes the parameters of `prepare`."""
    seals.check_unsealed(Path(cohort))
    holdout = prepare(cohort, **parameters)
    if holdout.scorer.strays:
        raise InputError(f"not sealed. {holdout.scorer.hash_check().detail}")
    people = holdout.cohort
    evaluation = seals.described(
        HOLDOUT, people.path, people.file_digest, holdout.scorer.implementation, holdout.settings
    )
    own = {key: people.manifest[key] for key in _SHOWN_FROM_MANIFEST if key in people.manifest}
    return seals.write_seal(people.path, evaluation, holdout.gates, own)


def guard(cohort: str | Path, spend_seal: bool) -> None:
    """Keeps other studies off a sealed cohort until its blind run. Call it before any scorer sees a case."""
    seal = seals.find_seal(Path(cohort))
    if seal and not spend_seal:
        with ledger.lock(seal.ledger_path):
            book = seal.ledger()
        if book.fault or len(book.entries) < 2:
            raise InputError(
                f"{cohort} is sealed, and {book.fault or 'its blind run has not been made'}; "
                f"run {HOLDOUT} first, or set spend_seal to give the blind run up"
            )


def enter(
    study: str, cohort: Cohort, scorer: Scorer, settings: dict[str, Any], *, verifying: bool = False
) -> Look:
    """Puts an evaluation on record before it is made. One that is on record already adds nothing."""
    objections = seals.manifest_objections(cohort.manifest)
    seal = seals.find_seal(cohort.path)
    if seal is None:
        return Look(["the cohort is not sealed", *objections])
    this = seals.described(
        study, cohort.path, cohort.file_digest, scorer.implementation, settings | {"scorer": scorer.name}
    )
    with ledger.lock(seal.ledger_path):
        book = seal.ledger()
        if book.fault:
            return Look([book.fault, *objections], seal)
        earlier = [
            entry["number"] for entry in book.entries[1:] if not seals.differences(entry["evaluation"], this)
        ]
        if not earlier and verifying:
            raise InputError("this evaluation is not in the ledger, and verifying never adds one")
        book = book if earlier else book.appended({"evaluation": this})
    number = earlier[0] if earlier else len(book.entries) - 1
    if changes := seals.differences(this, seal.evaluation):
        objections.insert(0, f"{listed(changes)} differ{'s' * (len(changes) == 1)} from the seal")
    elif number > 1:
        objections.insert(
            0, f"the ledger's first look was another, by {book.entries[1]['evaluation']['study']}"
        )
    return Look(objections, seal, book.ends[number], number)


def blindness(look: Look) -> Check:
    if look.objections:
        return Check("open", f"{DIAGNOSTIC.capitalize()}, because {listed(look.objections)}.")
    return Check(
        "pass", "Cohort, scorer and settings match the seal, and this is the ledger's first evaluation."
    )


def hashes(holdout: Holdout, look: Look) -> pd.DataFrame:
    """Every hash that claims to be the scorer, side by side."""
    frozen = holdout.cohort.manifest.get("frozen_scoring")
    found = {
        "present, used in this run": holdout.scorer.implementation.digest,
        "sealed": look.seal and look.seal.evaluation["implementation_sha256"],
        "the manifest's own frozen_scoring": isinstance(frozen, dict) and frozen.get("implementation_sha256"),
    }
    return pd.DataFrame([each for each in found.items() if each[1]], columns=["implementation", "sha256"])

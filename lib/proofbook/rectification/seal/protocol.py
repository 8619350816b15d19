"""The rules of a sealed holdout: which settings it has, and what sealing and amending freeze."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from proofbook.base.errors import InputError
from proofbook.base.phrases import listed
from proofbook.base.tables import TableLike
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.cohort.events import Events
from proofbook.rectification.cohort.windows import Whole, Windows, window_minutes
from proofbook.rectification.scoring.chance import placed_offsets
from proofbook.rectification.scoring.scorers import Scorer
from proofbook.rectification.seal import seals
from proofbook.rectification.seal.evaluations import HOLDOUT, Evaluation, differences
from proofbook.rectification.seal.gates import manifest_gates
from proofbook.rectification.seal.ledger import Ledger, lock
from proofbook.rectification.seal.looks import Subject, prepare
from proofbook.rectification.seal.seals import Seal
from proofbook.rectification.seal.settings import DEFAULTS, whole_number

DEFAULT_RADIUS = 10
PARAMETERS = ("scorer", "scorer_root", "radius", "step_minutes", "jobs", *DEFAULTS)  # that sealing takes

_SHOWN_FROM_MANIFEST = ("frozen_scoring", "source_audit_status", "truth_hidden_from_ranker")
_REPAIRABLE = ("scorer", "scorer_files", "scorer_options")


@dataclass(frozen=True, repr=False)
class Holdout:
    """A cohort and a scorer, ready to be sealed or evaluated."""

    subject: Subject
    radius: int
    step_minutes: int

    @property
    def settings(self) -> dict[str, int]:
        return {"radius": self.radius, "step_minutes": self.step_minutes}

    @property
    def minutes(self) -> Whole:
        return window_minutes(0, self.radius, self.step_minutes)

    @property
    def gates(self) -> dict[str, float]:
        seal = self.subject.seal
        return dict(seal.content["gates"]) if seal else manifest_gates(self.subject.cohort)


def prepare_holdout(
    cohort: TableLike | None,
    scorer: str | None = None,
    radius: int | None = None,
    step_minutes: int | None = None,
    **given: Any,
) -> Holdout:
    """A setting left as `None` is the seal's, else the default. `given` are the other arguments of `prepare`."""
    asked = {"radius": radius, "step_minutes": step_minutes}
    chosen = {name: whole_number(name, value) for name, value in asked.items() if value is not None}

    def first_window(subject: Subject, sealed: dict[str, Any]) -> Whole:
        if "radius" not in chosen:
            chosen["radius"] = sealed.get("radius") or _manifest_radius(subject.cohort)
        chosen.setdefault("step_minutes", sealed.get("step_minutes", 1))
        centred = window_minutes(0, chosen["radius"], chosen["step_minutes"])
        placed: Whole = centred + placed_offsets(subject.cohort, centred, subject.scorer.seed)[0]
        return placed

    subject = prepare(HOLDOUT, cohort, scorer, first_window, **given)
    return Holdout(subject, **chosen)


def seal_cohort(cohort: str | Path, jobs: int | None = None, **parameters: Any) -> Seal:
    """Takes the parameters of `prepare_holdout`."""
    path = seals.check_unsealed(Path(cohort)).path
    holdout = prepare_holdout(cohort, **parameters, purpose="seal")
    evaluation, writes = _tried_on_every_case(holdout, path, jobs)
    people = holdout.subject.cohort
    facts = {
        "cases_sha256": people.digest,
        "evaluation": evaluation,
        "gates": holdout.gates,
        "manifest": {key: people.manifest[key] for key in _SHOWN_FROM_MANIFEST if key in people.manifest},
        "writes": writes,
    }
    return seals.write_seal(Path(cohort), facts)


def amend_seal(cohort: str | Path, jobs: int | None = None, **parameters: Any) -> Seal:
    """Puts a repaired scorer in the sealed one's place, by an entry in the ledger. The seal stays as it is."""
    seal = seals.find_seal(Path(cohort))
    if not seal:
        raise InputError(f"{cohort} has no seal to amend; leave --amend out")
    with lock(seal.ledger_path):
        ledger = _open_to_amendment(seal)
        holdout = prepare_holdout(cohort, **parameters, purpose="amend")
        evaluation, writes = _tried_on_every_case(holdout, seal.path, jobs)
        sealed = seal.evaluation(ledger)
        if changes := differences(_without_scorer(evaluation), _without_scorer(sealed)):
            raise InputError(
                f"not amended: only the scorer may be repaired, and this changes {listed(changes)}"
            )
        if evaluation != sealed or writes:
            ledger.appended({"amendment": evaluation, "writes": writes})
    return seal


def _open_to_amendment(seal: Seal) -> Ledger:
    ledger = seal.ledger()
    if ledger.fault:
        raise InputError(f"not amended: {ledger.fault}; restore it from version control")
    if ledger.evaluations:
        raise InputError("not amended: a result has been seen, so a changed scorer needs a new holdout")
    return ledger


def _without_scorer(evaluation: Evaluation) -> Evaluation:
    settings = evaluation["settings"] | dict.fromkeys(_REPAIRABLE)
    return evaluation | {"implementation_sha256": None, "packages": {}, "settings": settings}


def _tried_on_every_case(holdout: Holdout, seal_path: Path, jobs: int | None) -> tuple[Evaluation, list[str]]:
    """The evaluation to seal, and the marks of the files that its scorer writes for itself.

    The windows are placed, so that they do not give the truth away, and no score is kept or looked at.
    """
    subject = holdout.subject
    cohort, scorer = subject.cohort, subject.scorer
    if scorer.source:
        events = cohort.events.within(scorer.domains)
        windows = cohort.births.at(holdout.minutes, placed_offsets(cohort, holdout.minutes, scorer.seed))
        parts = [
            ([cohort.ids[row] for row in rows], windows.rows(rows), events.sets(rows))
            for rows in scorer.batches(len(cohort), len(holdout.minutes))
        ]
        try:
            scorer.map(_try, parts, len(parts), jobs)
        except InputError as error:
            raise InputError(f"not sealed: {error}") from None
        scorer = scorer.hashed(subject.settings.get("scorer_files"))
    if scorer.strays:
        raise InputError(f"not sealed. {scorer.hash_check().detail}")
    return replace(subject, scorer=scorer).described(holdout.settings, seal_path), sorted(scorer.writes)


def _try(scorer: Scorer, part: tuple[list[str], Windows, Events]) -> None:
    ids, windows, events = part
    scorer.on(windows, ids)(events)


def _manifest_radius(cohort: Cohort) -> int:
    radii = cohort.manifest.get("radii") or [DEFAULT_RADIUS]
    if len(radii) > 1 or not isinstance(radii[0], int):
        raise InputError("the cohort's cases do not share one whole candidate_radius_minutes; set radius")
    return radii[0]

"""How every study comes to score a cohort, and so the one place that guards and enters its seal."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from proofbook.base import uses
from proofbook.base.errors import InputError
from proofbook.base.phrases import listed, setting_text
from proofbook.base.secrets import masked
from proofbook.base.tables import NamedFrame, TableLike
from proofbook.rectification.cohort.cohorts import EXAMPLE_CREDIT, Cohort, read_cohort
from proofbook.rectification.cohort.windows import Whole
from proofbook.rectification.scoring.scorers import Scorer, tried
from proofbook.rectification.seal import evaluations, seals
from proofbook.rectification.seal.evaluations import HOLDOUT, Evaluation, differences
from proofbook.rectification.seal.ledger import Ledger, lock
from proofbook.rectification.seal.seals import Seal
from proofbook.rectification.seal.settings import scorer_and_settings

EXAMPLE = "rectification/cohort.csv"

T = TypeVar("T")


@dataclass(frozen=True)
class Look:
    """How an evaluation stands with its cohort's seal."""

    objections: list[str]  # why it is not blind
    number: int | None = None  # of its ledger entry
    earlier: list[dict[str, Any]] = field(default_factory=list, repr=False)  # the entries before that

    def count(self, kind: str) -> int:
        """Of the earlier entries that are an "attempt", or an "amendment"."""
        return sum(kind in entry for entry in self.earlier)


@dataclass(frozen=True, repr=False)
class Subject:
    """A cohort and a scorer, ready for one study."""

    study: str
    cohort: Cohort
    scorer: Scorer
    settings: dict[str, Any]  # those that every study has
    seal: Seal | None
    spend_seal: bool = False
    is_example: bool = False

    @property
    def description(self) -> str:
        text = self.cohort.description(self.scorer.domains)
        return f"{text} {EXAMPLE_CREDIT}" if self.is_example else text

    @property
    def scope(self) -> dict[str, Any]:
        options = masked(self.scorer.options)
        return {
            "scorer": self.scorer.name,
            **self.scorer.scope,
            **({"scorer_options": setting_text(options)} if options else {}),
            "cohort": self.cohort.digest[:16],
            "implementation": self.scorer.implementation.digest[:16],
        }

    def described(self, settings: Mapping[str, Any], seal_path: Path) -> Evaluation:
        """This cohort and scorer, with a study's own `settings`, as a seal or a ledger holds them."""
        code, settings = self.scorer.implementation, {**self.settings, **settings}
        return evaluations.described(self.study, seal_path.parent, self._cohort_digest, code, settings)

    @property
    def _cohort_digest(self) -> str:
        """The seal's, when this is the sealed cohort in another form."""
        seal, path = self.seal, self.cohort.path
        digests = seals.cohort_digests(path) if path else [self.cohort.digest]
        if seal and (seal.cohort_digest in digests or _is_copy(self.cohort, seal)):
            return seal.cohort_digest
        return digests[0]

    def look(
        self,
        settings: Mapping[str, Any],
        measure: Callable[[Scorer], T],
        judged_on: Callable[[T], Iterable[ArrayLike]],
    ) -> tuple[T, Look]:
        """Calls `measure`, which does all the scoring, and puts its result on record before returning it.

        `settings` are the study's own. `judged_on` gives the arrays of a result whose digest the ledger keeps.
        """
        if self.seal:
            result, look = self._entered(self.seal, settings, measure, judged_on)
        else:
            result, look = self.scorer.run(measure, cached=True), Look(["the cohort is not sealed"])
        if self.scorer.source:
            uses.files("scorer", self.scorer.implementation.root, self.scorer.implementation.files)
        for stray in self.scorer.strays:
            uses.path("unlisted", stray)
        return result, replace(
            look, objections=look.objections + seals.manifest_objections(self.cohort.manifest)
        )

    @contextmanager
    def attempt(self, settings: Mapping[str, Any]) -> Iterator[None]:
        """Enters an attempt in the ledger, if there is one, when the block fails."""
        try:
            yield
        except BaseException:
            if self.seal and not uses.is_verifying():
                with lock(self.seal.ledger_path):
                    if not (ledger := self.seal.ledger()).fault:
                        ledger.appended({"attempt": self.described(settings, self.seal.path)})
            raise

    def _entered(
        self,
        seal: Seal,
        settings: Mapping[str, Any],
        measure: Callable[[Scorer], T],
        judged_on: Callable[[T], Iterable[ArrayLike]],
    ) -> tuple[T, Look]:
        this = self.described(settings, seal.path)
        with lock(seal.ledger_path):
            ledger = seal.ledger()
            changes = differences(this, seal.evaluation(ledger))
            if uses.is_verifying() and not ledger.fault and not _alike(this, ledger):
                raise InputError("this evaluation is not in the ledger, and verifying never adds one")
            if not ledger.fault and not ledger.evaluations:
                if changes and not self.spend_seal:
                    raise InputError(
                        f"{seal.path.name}: {_differing(changes)}, and the blind run has not been made. "
                        "Nothing was spent. Put that right, or set spend_seal to give the blind run up"
                    )
                # The first look keeps the lock, so that no other look and no amendment can come between.
                with ledger.attempting(this):
                    result = self.scorer.run(measure, cached=bool(changes))
                return result, self._recorded(seal, this, scores_digest(judged_on(result)))
        with self.attempt(settings):
            result = self.scorer.run(measure, cached=bool(changes))
        with lock(seal.ledger_path):
            return result, self._recorded(seal, this, scores_digest(judged_on(result)))

    def _recorded(self, seal: Seal, this: Evaluation, scores: str) -> Look:
        """A repeat with the same scores adds nothing, and nor does verifying. The caller holds the lock."""
        ledger = seal.ledger()
        if ledger.fault:
            return Look([ledger.fault])
        # Format 1 kept no scores, so its entry stands for any repeat that has no reason to differ.
        accepted = [scores] if self._moved_since_format_1 else [scores, None]
        same = [entry for entry in _alike(this, ledger) if ledger.scores_of(entry) in accepted]
        facts: dict[str, Any] = {"scores_sha256": scores}
        if written := self.scorer.writes - _writes(seal, ledger):
            facts["writes"] = sorted(written)
        if not same and uses.is_verifying():
            return Look(["its scores are not those in the ledger"])
        if not same:
            if not ledger.evaluations and (twin := _seen_under(seal, this, scores)):
                facts["seen_under"] = twin
            ledger = ledger.appended({"evaluation": this, **facts})
        elif self.scorer.source and not ledger.scores_of(same[0]) and not uses.is_verifying():
            ledger = ledger.appended({"repeat_of": same[0]["number"], **facts})
        number = (same[0] if same else ledger.evaluations[-1])["number"]
        uses.path("seal", seal.path)
        uses.log("ledger", seal.ledger_path, ledger.ends[number])

        objection = self._objection(seal, ledger, this, number)
        return Look([objection] if objection else [], number, ledger.entries[:number])

    def _objection(self, seal: Seal, ledger: Ledger, this: Evaluation, number: int) -> str | None:
        """Why the evaluation in that entry of the ledger is not blind."""
        first = ledger.evaluations[0]
        if changes := differences(this, seal.evaluation(ledger)):
            return _differing(changes)
        if "seen_under" in first:
            return f"the same cohort was looked at before, under {first['seen_under']}"
        if number == first["number"]:
            return None
        if differences(first["evaluation"], this):
            return f"the ledger's first look was another, by {first['evaluation']['study']}"
        blind_run = f"the blind run, ledger entry {first['number']}"
        if ledger.scores_of(first):
            return f"its scores differ from those of {blind_run}"
        return f"{blind_run}, stands, and since then {listed(self._moved_since_format_1)}"

    @property
    def _moved_since_format_1(self) -> list[str]:
        """Why this release may score the cohort otherwise than the one that wrote format 1."""
        reasons = list(self.cohort.moved_since_format_1)
        if self.scorer.source and not self.cohort.events.within(self.scorer.domains).counts.all():
            reasons.append("a case with no event in the scorer's domains is no longer put to it")
        return reasons


def prepare(
    study: str,
    cohort: TableLike | Cohort | None,
    scorer: str | Scorer | None,
    minutes: Whole | Callable[[Subject, dict[str, Any]], Whole],
    *,
    scorer_root: str | Path | None = None,
    spend_seal: bool = False,
    purpose: Literal["look", "seal", "amend"] = "look",
    **given: Any,
) -> Subject:
    """Reads a cohort (the example for `None`), guards its seal, and loads a scorer for it.

    A user's scorer is tried at `minutes`, which may follow from the cohort and the sealed settings. `given`
    are any of `settings.DEFAULTS`. In a holdout, one left as `None` is the seal's, so that it cannot be forgotten.
    """
    source = cohort if isinstance(cohort, Cohort) else uses.table("cohort", cohort, or_example=EXAMPLE)
    path = source.path if isinstance(source, Cohort) else source if isinstance(source, Path) else None

    def under(seal: Seal | None) -> tuple[Subject, Evaluation | None]:
        sealed = seal.evaluation(seal.ledger()) if seal else None
        if seal and study != HOLDOUT and not spend_seal:
            _guard(seal)
        inherited = evaluations.settings_of(sealed) if sealed and study == HOLDOUT else {}
        model, settings = scorer_and_settings(scorer, scorer_root, given, inherited)
        people = _read(source, model, settings, seal)
        settings |= {"scorer": model.name, "benchmark_id": people.benchmark_id}
        # Format 1 had no options, and its seals must go on matching.
        settings = {name: each for name, each in settings.items() if each or not name.startswith("scorer_")}
        return Subject(study, people, model, settings, seal, spend_seal, is_example=cohort is None), sealed

    subject, sealed = under(seals.find_seal(path) if path and purpose != "seal" else None)
    # A DataFrame, or a file that was saved again, is known only once it is read.
    if not sealed and purpose != "seal" and (seal := _seal_of_cases(subject.cohort)):
        subject, sealed = under(seal)

    model, files = subject.scorer, subject.settings.get("scorer_files")
    if subject.seal and model.usage:
        model.usage.written_before |= _writes(subject.seal, subject.seal.ledger())
    window = minutes(subject, sealed["settings"] if sealed else {}) if callable(minutes) else minutes
    with subject.attempt({}) if purpose == "look" else nullcontext():
        model = tried(model, subject.cohort, window, files)
    if sealed and sealed["settings"]["scorer"] == model.name and purpose == "look":
        model = model.hashed(files, sealed)
    hashed_files = {"scorer_files": list(model.implementation.files)} if files else {}
    return replace(subject, scorer=model, settings=subject.settings | hashed_files)


def scores_digest(arrays: Iterable[ArrayLike]) -> str:
    """To nine significant digits, so that the last bits of another machine's arithmetic make no difference."""
    whole = hashlib.sha256()
    for array in arrays:
        fraction, exponent = np.frexp(np.asarray(array, float))
        rounded = np.ldexp(np.round(fraction * 2**30), exponent - 30) + 0.0
        whole.update(np.where(np.isnan(rounded), np.inf, rounded).astype("<f8").tobytes())
    return whole.hexdigest()


def _guard(seal: Seal) -> None:
    """Keeps other studies off a sealed cohort until its blind run, before any scorer sees a case."""
    ledger = seal.ledger()
    if ledger.fault or not ledger.evaluations:
        raise InputError(
            f"the cohort is sealed by {seal.path.name}, and {ledger.fault or 'its blind run has not been made'}; "
            f"run {HOLDOUT} first, or set spend_seal to give the blind run up"
        )


def _read(
    source: Path | NamedFrame | Cohort, scorer: Scorer, settings: dict[str, Any], seal: Seal | None
) -> Cohort:
    if isinstance(source, Cohort):
        return source
    return read_cohort(
        source,
        skip_invalid=settings["skip_invalid"],
        benchmark_id=settings["benchmark_id"],
        domains=scorer.domains,
        format_1_seal=bool(seal and seal.content["format"] == 1),
    )


def _seal_of_cases(cohort: Cohort) -> Seal | None:
    nearby = seals.seals_in(cohort.path.parent if cohort.path else Path.cwd())
    return next((seal for seal in nearby if seal.cases_digest == cohort.digest), None)


def _is_copy(cohort: Cohort, seal: Seal) -> bool:
    """The sealed cases, as a DataFrame or another file.

    The sealed file itself is held to its bytes, and so is a manifest, which says more than its cases do.
    """
    is_sealed_file = cohort.path and cohort.path.name == seal.content["cohort"]
    has_manifest = cohort.manifest or seal.content["manifest"]
    return seal.cases_digest == cohort.digest and not (is_sealed_file or has_manifest)


def _seen_under(seal: Seal, this: Evaluation, scores: str) -> str | None:
    """Another seal of the same cohort in this folder, under which some other answer has been seen."""
    for other in seals.seals_in(seal.path.parent):
        has_same_cases = other.cases_digest and other.cases_digest == seal.cases_digest
        if other.cohort_digest == seal.cohort_digest or has_same_cases:
            for first in other.ledger().evaluations[:1]:
                theirs = first["evaluation"] | {"cohort_sha256": this["cohort_sha256"]}
                if differences(this, theirs) or first.get("scores_sha256") != scores:
                    return other.path.name
    return None


def _alike(this: Evaluation, ledger: Ledger) -> list[dict[str, Any]]:
    return [entry for entry in ledger.evaluations if not differences(entry["evaluation"], this)]


def _writes(seal: Seal, ledger: Ledger) -> set[str]:
    """Marks of the files that the scorer is known to write for itself."""
    return {mark for record in [seal.content, *ledger.entries] for mark in record.get("writes", [])}


def _differing(changes: Sequence[str]) -> str:
    return f"{listed(changes)} {'differs' if len(changes) == 1 else 'differ'} from the seal"

"""The call `sealed_holdout`, and its result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import pandas as pd
from matplotlib.figure import Figure

from proofbook.base import uses
from proofbook.base.phrases import counted, listed
from proofbook.base.results import Result
from proofbook.base.tables import TableLike
from proofbook.rectification.scoring.chance import PermutationTest, check_shuffles, permutation_test
from proofbook.rectification.scoring.scorers import Scorer
from proofbook.rectification.scoring.workers import check_jobs
from proofbook.rectification.seal.gates import judged
from proofbook.rectification.seal.looks import Look, Subject
from proofbook.rectification.seal.protocol import prepare_holdout
from proofbook.rectification.seal.settings import whole_number
from proofbook.rectification.sealed_holdout import figures
from proofbook.rectification.sealed_holdout.evaluation import Evaluation, evaluate
from proofbook.rectification.sealed_holdout.words import DIAGNOSTIC


@dataclass(frozen=True, repr=False, eq=False)
class SealedHoldout(Result):
    """A scorer's result on a holdout, as `sealed_holdout` returns it.

    Attributes
    ----------
    gates, measures, trials, hashes, shuffles, invalid
        The tables. `trials` is empty for a control, whose errors can give a birth minute away.
    summary
        Every measure on the placed windows, with its interval, chance level and denominator.
    events
        The test of whether the events mattered, with its `p` and `effect`.
    objections
        Why this evaluation is not blind. Empty when it is.

    Examples
    --------
    >>> result = pb.sealed_holdout(scorer="centre", shuffles=0)
    >>> result.objections
    ['the cohort is not sealed']
    >>> result.measures.pivot(index="measure", columns="windows", values="value").loc["top_1", "truth-centred"].item()
    1.0
    """

    TABLES: ClassVar[dict[str, str]] = {
        "gates": "each release gate, on placed windows",
        "measures": "each measure, on placed and on truth-centred windows",
        "trials": "each case on its placed window",
        "hashes": "each hash that claims to be the scorer",
        "shuffles": "each shuffle of the events between cases",
        "invalid": "each problem of a case that was left out",
    }

    gates: pd.DataFrame
    measures: pd.DataFrame
    trials: pd.DataFrame
    hashes: pd.DataFrame
    shuffles: pd.DataFrame
    invalid: pd.DataFrame
    summary: pd.DataFrame
    events: PermutationTest
    look: Look
    scorer: Scorer
    description: str
    scope: dict[str, Any]

    @property
    def objections(self) -> list[str]:
        return self.look.objections

    @property
    def warning(self) -> str:
        """What every figure of a run that is not blind must carry."""
        return DIAGNOSTIC if self.objections else ""

    @property
    def finding(self) -> str:
        top = self.gates.loc["top_1"]
        standing = f"This is {DIAGNOSTIC}" if self.objections else "Blind evaluation"
        if self.look.count("amendment"):
            standing += ". The scorer was amended after sealing, before any result was seen"
        failed = self.gates.index[self.gates["status"] == "fail"]
        names = f" ({listed(failed)})" if len(failed) else ""
        return (
            f"{standing}. On {counted(int(top['n']), 'case')}, {self.scorer.name} {figures.outcome(self.gates)}"
            f"{names}: it puts the recorded minute first in {top['value']:.0%} of windows "
            f"({top['low']:.0%} to {top['high']:.0%}), where chance gives {top['chance']:.0%}."
        )

    def plot(self) -> Figure:
        return figures.gate_chart(self.gates, is_blind=not self.objections)


def sealed_holdout(
    cohort: TableLike | None = None,
    scorer: str | None = None,
    *,
    scorer_options: Mapping[str, Any] | None = None,
    scorer_root: str | Path | None = None,
    scorer_files: Sequence[str] | str | None = None,
    radius: int | None = None,
    step_minutes: int | None = None,
    ayanamsa: str | None = None,
    node: Literal["mean", "true"] | None = None,
    skip_invalid: bool | None = None,
    benchmark_id: str | None = None,
    seed: int | None = None,
    shuffles: int = 199,
    spend_seal: bool = False,
    jobs: int | None = None,
) -> SealedHoldout:
    """Judges a rectification scorer by its release gates. On a sealed cohort, the look goes in the ledger.

    A setting left as `None` is the seal's, and without a seal the default given here.

    Parameters
    ----------
    cohort
        A file or DataFrame of births and events; the unsealed example when not given.
    scorer
        A built-in ("dasha"), "module:function" or "path/to/file.py:function". Your own is named every time.
    scorer_options
        Reaches the scorer as `request.options`. For `dasha`, its weights.
    scorer_root, scorer_files
        Where your scorer's imports start, and the files to hash in place of those that it is seen to use.
    radius, step_minutes
        Minutes either side of a window's middle (the manifest's, else 10), and between candidates (1).
    ayanamsa, node
        For `dasha` alone: "lahiri" and "mean".
    skip_invalid
        List invalid cases instead of stopping.
    benchmark_id, seed
        They place the windows, break ties and shuffle the events.
    shuffles
        How many times events are shuffled between cases.
    spend_seal
        Run though something differs from the seal, which gives the blind run up.
    jobs
        Processes; by default every core for a slow scorer of your own.

    Examples
    --------
    >>> result = pb.sealed_holdout(radius=10, shuffles=19)
    >>> result.gates.loc["top_1", "status"]
    'fail'
    """
    check_jobs(jobs)
    shuffles = whole_number("shuffles", shuffles)
    holdout = prepare_holdout(
        cohort,
        scorer,
        radius,
        step_minutes,
        scorer_options=scorer_options,
        scorer_root=scorer_root,
        scorer_files=scorer_files,
        ayanamsa=ayanamsa,
        node=node,
        skip_invalid=skip_invalid,
        benchmark_id=benchmark_id,
        seed=seed,
        spend_seal=spend_seal,
    )
    subject, window = holdout.subject, (holdout.radius, holdout.step_minutes)
    check_shuffles(shuffles, len(subject.cohort))

    def measure(running: Scorer) -> tuple[Evaluation, PermutationTest]:
        return (
            evaluate(subject.cohort, running, *window, jobs, keep_scores=bool(subject.seal)),
            permutation_test(subject.cohort, running, *window, shuffles, jobs),
        )

    (evaluation, events), look = subject.look(holdout.settings, measure, lambda both: both[0].judged_on)
    if look.number is None:
        uses.never_reuse("it is in no ledger, and sealing the cohort or mending the ledger would change that")
    standing = {"evaluation": "diagnostic" if look.objections else "blind"}
    summary = evaluation.summary
    return SealedHoldout(
        gates=judged(summary, holdout.gates),
        measures=evaluation.both_ways,
        trials=evaluation.trials,
        hashes=_hashes(subject, look),
        shuffles=pd.DataFrame({"mean_percentile": events.shuffles}),
        invalid=subject.cohort.invalid,
        summary=summary,
        events=events,
        look=look,
        scorer=subject.scorer,
        description=subject.description,
        scope=standing | subject.scope | holdout.settings | evaluation.rules,
    )


def _hashes(subject: Subject, look: Look) -> pd.DataFrame:
    frozen = subject.cohort.manifest.get("frozen_scoring")
    amendments = [entry["amendment"] for entry in look.earlier if "amendment" in entry]
    found = {
        "present, used in this run": subject.scorer.implementation.digest,
        "sealed": subject.seal and subject.seal.content["evaluation"]["implementation_sha256"],
        "amended": amendments and amendments[-1]["implementation_sha256"],
        "the manifest's own frozen_scoring": isinstance(frozen, dict) and frozen.get("implementation_sha256"),
    }
    return pd.DataFrame([each for each in found.items() if each[1]], columns=["implementation", "sha256"])

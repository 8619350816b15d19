"""One window of one case, for exploring why a scorer chose what it chose."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from proofbook.base.errors import InputError, unknown
from proofbook.base.tables import TableLike
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.cohort.events import PRECISIONS
from proofbook.rectification.cohort.windows import Floats, window_minutes
from proofbook.rectification.offset_sweep import figures
from proofbook.rectification.scoring import trials
from proofbook.rectification.scoring.scorers import Scorer
from proofbook.rectification.seal.looks import prepare
from proofbook.rectification.seal.settings import whole_number


@dataclass(frozen=True, repr=False, eq=False)
class Inspection:
    """What `inspect_case` returns. In a notebook it shows its figure and `events`.

    Attributes
    ----------
    scores
        `score` and `rank` at each `minute` from the recorded time.
    events
        For each event, what happens when it is left out.
    figure
        The scores across the window.
    """

    scores: pd.DataFrame
    events: pd.DataFrame
    figure: Figure

    def __repr__(self) -> str:
        return " ".join(self.figure.get_suptitle().split())

    def _ipython_display_(self) -> None:
        from IPython.display import Image, display

        self.figure.savefig(image := io.BytesIO(), format="png")
        display(Image(image.getvalue()), self.events)


def inspect_case(
    cohort: TableLike | Cohort | None,
    case_id: str,
    scorer: Scorer | str = "dasha",
    *,
    offset: int = 0,
    radius: int = 15,
    step_minutes: int = 1,
    root: str | Path | None = None,
    files: Sequence[str] | None = None,
    **settings: Any,
) -> Inspection:
    """Scores one window of one case, with all its events and with each left out.

    On a sealed cohort this is a look like any other, and goes in the ledger.

    Parameters
    ----------
    cohort, scorer
        As for `offset_sweep`, or its result's `cohort` and `scorer`. `None` is the example cohort.
    case_id
        The case to look at.
    offset, radius, step_minutes
        The window.
    root, files
        `offset_sweep`'s `scorer_root` and `scorer_files`.
    **settings
        `scorer_options`, `ayanamsa`, `node`, `seed`, `skip_invalid`, `benchmark_id` and `spend_seal`.

    Examples
    --------
    >>> case = pb.inspect_case(None, "s23", offset=10)
    >>> case.scores["minute"].agg(["min", "max"]).tolist()
    [-5, 25]
    """
    window = {"offset": offset, "radius": radius, "step_minutes": step_minutes}
    minutes = window_minutes(*(whole_number(name, value) for name, value in window.items()))
    settings = {"scorer_root": root, "scorer_files": files} | settings
    subject = prepare("inspect_case", cohort, scorer, minutes, **settings)
    people, case_id = subject.cohort, str(case_id)
    if case_id not in people.ids:
        raise InputError(unknown("case", case_id, people.ids[:1000]))
    if subject.scorer.name == "round":
        raise InputError(
            "the scores of `round` would show the birth minute; it is reported only in aggregate"
        )
    row = np.array([people.ids.index(case_id)])
    windows, events = (
        people.births.rows(row).at(minutes),
        people.events.sets(row).within(subject.scorer.domains),
    )

    def with_and_without(ready: Scorer) -> Floats:
        score = ready.on(windows, [case_id])
        return np.concatenate([score(events).scores, score(events.each_left_out(), events.owner).scores])

    scores, _ = subject.look({"case": case_id} | window, with_and_without, judged_on=lambda found: [found])
    copies = windows.rows(np.zeros(len(scores), np.intp))
    ties = trials.tie_breaks(people.benchmark_id, [case_id] * len(scores), copies)
    ranks = trials.Order.of(scores, ties).place.T.astype(int) + 1
    truth = trials.truth_index(minutes) if abs(offset) <= radius else None
    effects = pd.DataFrame(
        {
            "event": [f"e{position + 1}" for position in events.position],
            "domain": np.take(events.domain_names, events.domain),
            "precision": np.take(PRECISIONS, events.precision),
            "effect_on_truth": np.nan if truth is None else scores[0, truth] - scores[1:, truth],
            "truth_rank_without": np.nan if truth is None else ranks[1:, truth],
            "first_minute_without": minutes[ranks[1:].argmin(axis=1)],
        }
    )
    table = pd.DataFrame({"minute": minutes, "score": scores[0], "rank": ranks[0]})
    return Inspection(table, effects, figures.case_scores(table, case_id))

"""One window of one case, for exploring why a scorer chose what it chose."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from proofbook.base.errors import InputError, unknown
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.cohort.events import DOMAINS, PRECISIONS
from proofbook.rectification.cohort.windows import window_minutes
from proofbook.rectification.offset_sweep import figures
from proofbook.rectification.scoring import trials
from proofbook.rectification.scoring.scorers import Scorer
from proofbook.rectification.seal.looks import prepare


@dataclass(frozen=True, repr=False)
class Inspection:
    scores: pd.DataFrame  # `score` and `rank` at each `minute` from the recorded time
    events: pd.DataFrame  # for each event, what happens when it is left out
    figure: Figure

    def _ipython_display_(self) -> None:
        import io

        from IPython.display import Image, display

        self.figure.savefig(image := io.BytesIO(), format="png")
        display(Image(image.getvalue()), self.events)


def inspect_case(
    cohort: Cohort | str | Path,
    case_id: str,
    scorer: Scorer | str = "dasha",
    *,
    offset: int = 0,
    radius: int = 15,
    step_minutes: int = 1,
    spend_seal: bool = False,
    **scorer_options: Any,
) -> Inspection:
    """Scores one window alone. `scorer_options` are `root`, `files`, `ayanamsa`, `node` and `seed`.

    On a sealed cohort this is a look like any other, and goes in the ledger.
    """
    minutes = window_minutes(offset, radius, step_minutes)
    given = {
        f"scorer_{name}" if name in ("root", "files") else name: each for name, each in scorer_options.items()
    }
    subject = prepare("inspect_case", cohort, scorer, minutes, spend_seal=spend_seal, **given)
    people, model = subject.cohort, subject.scorer
    if case_id not in people.ids:
        raise InputError(unknown("case", case_id, people.ids[:1000]))
    row = np.array([people.ids.index(case_id)])
    if model.name == "round":
        raise InputError(
            "the scores of `round` would show the birth minute; it is reported only in aggregate"
        )
    settings = {"case": case_id, "offset": offset, "radius": radius, "step_minutes": step_minutes}
    window, events = people.births.rows(row).at(minutes), people.events.sets(row).within(model.domains)

    def measure(running: Scorer) -> list[Any]:
        score = running.on(window, [case_id])
        return [score(events).scores, score(events.each_left_out(), events.owner).scores]

    (whole, without), _ = subject.look(settings, measure, list)
    scores = np.concatenate([whole, without])
    ties = trials.tie_breaks(people.benchmark_id, [case_id], window).repeat(len(scores), axis=0)
    ranks = trials.Order.of(scores, ties).place.T.astype(int) + 1
    truth = trials.truth_index(minutes) if abs(offset) <= radius else None
    effects = pd.DataFrame(
        {
            "event": [f"e{position + 1}" for position in events.position],
            "domain": np.take(DOMAINS, events.domain),
            "precision": np.take(PRECISIONS, events.precision),
            "effect_on_truth": np.nan if truth is None else whole[0, truth] - without[:, truth],
            "truth_rank_without": np.nan if truth is None else ranks[1:, truth],
            "first_minute_without": minutes[ranks[1:].argmin(axis=1)],
        }
    )
    table = pd.DataFrame({"minute": minutes, "score": whole[0], "rank": ranks[0]})
    return Inspection(table, effects, figures.case_scores(table, case_id))

"""Measures each change between two rounds against noise."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from proofbook.agents.round_comparison import noise
from proofbook.agents.round_comparison.pairing import Pair, Runs
from proofbook.agents.round_comparison.run_table import Parameters
from proofbook.agents.traces.unknowns import UNKNOWN
from proofbook.base.phrases import counted

BETTER, WORSE, WITHIN_NOISE, NOT_COMPARABLE = "better", "worse", "within noise", "not comparable"
DIED = "dead on the token cap"

# The sign of a change for the better.
MEASURES = {
    "wall_seconds": -1,
    "invented_codes": -1,
    "guessed_paths": -1,
    "no_requirement": -1,
    "key_documents_opened": 1,
    "concepts_named": 1,
    "tokens": -1,
    "rounds_spent": -1,
}
_VERDICT_COLUMNS = ["p", "change", "repeats_needed", "note"]


def changes(pairs: list[Pair]) -> pd.DataFrame:
    """A row for each pair and each measure that some run has, with the regressions on top."""
    rows = []
    for measure in MEASURES:
        values = [pair.values(measure) for pair in pairs]
        if any(len(side) for sides in values for side in sides):
            repeats = [
                side for pair, sides in zip(pairs, values, strict=True) if not pair.obstacle for side in sides
            ]
            elsewhere = noise.scatter(repeats)
            rows += [_change(pair, measure, elsewhere) for pair in pairs]
    columns = ["set", "measure", "before", "after", "difference", "low", "high"]
    frame = pd.DataFrame(rows, columns=[*columns, *_VERDICT_COLUMNS]).astype({"repeats_needed": "Int64"})
    order = [WORSE, BETTER, WITHIN_NOISE, NOT_COMPARABLE]
    return frame.sort_values("change", key=lambda column: column.map(order.index), kind="stable")


def _change(pair: Pair, measure: str, elsewhere: float) -> dict[str, Any]:
    before, after = pair.values(measure)
    row: dict[str, Any] = {"set": pair.label, "measure": measure, "change": NOT_COMPARABLE}
    row |= {name: side.mean() for name, side in (("before", before), ("after", after)) if len(side)}
    if pair.obstacle:
        return row | {"note": "other parameters" if pair.before and pair.after else pair.obstacle}
    if not (len(before) and len(after)):
        return row | {"note": "unknown in every run of a round"}
    found = noise.difference_of_means(before, after)
    row |= {"difference": found.value, "low": found.low, "high": found.high, "p": found.p}
    stopped = [sum(run["unfinished"] for run in side) for side in (pair.before, pair.after)]
    notes = [
        f"{count} of {len(side)} {name} left rows unevaluated"
        for name, side, count in zip(("before", "after"), (pair.before, pair.after), stopped, strict=True)
        if count
    ]
    if missing := len(pair.before) + len(pair.after) - len(before) - len(after):
        notes.append(f"unknown in {counted(missing, 'run')}")
    if found.beyond_noise:
        row["change"] = BETTER if found.value * MEASURES[measure] > 0 else WORSE
        # A run that stops early is quick, cheap and invents little, which is no gain.
        stops_more = stopped[1] / len(pair.after) > stopped[0] / len(pair.before)
        if row["change"] == BETTER and found.value < 0 and stops_more and not _fell(pair.finished, measure):
            row["change"] = NOT_COMPARABLE
            notes.append("the gain may come from stopping early")
    else:
        spread = noise.scatter([before, after])
        if np.isnan(spread):
            # Another set's noise may be of another size. It is good enough to plan by, but decides nothing.
            spread = elsewhere
            notes.append(
                "no repeat" + (", so 2 is only a start" if np.isnan(spread) else "; noise of other sets used")
            )
        needed = noise.repeats_for_means(found.value, spread) or (2 if np.isnan(spread) else None)
        row |= {"change": WITHIN_NOISE, "repeats_needed": _more(needed, len(before), len(after))}
    return row | {"note": "; ".join(notes)}


def _fell(pair: Pair, measure: str) -> bool:
    before, after = pair.values(measure)
    if not (len(before) and len(after)):
        return False
    found = noise.difference_of_means(before, after)
    return found.beyond_noise and found.value < 0


def _more(needed: int | None, *have: int) -> int | None:
    """What was run did not settle it, so the need is more than that."""
    return needed and max(needed, min(have) + 1)


def failures(runs: pd.DataFrame, before: str, after: str) -> pd.DataFrame:
    """How often runs died or left work undone, among all the runs of each round, paired or not."""
    sides = [runs[runs["round"] == name] for name in (before, after)]
    sizes = [len(side) for side in sides]
    alike = _mix(sides[0]) == _mix(sides[1])
    unrecorded = sum(int(side["end_state"].isna().sum()) for side in sides)
    outcomes = {
        DIED: [int(side["end_state"].eq("token_cap").sum()) for side in sides],
        "unfinished for any cause": [int(side["unfinished"].sum()) for side in sides],
    }
    rows = []
    for outcome, hits in outcomes.items():
        if unrecorded == sum(sizes) and not any(hits):
            continue
        found = noise.difference_of_rates(hits[0], sizes[0], hits[1], sizes[1])
        change, needed = WITHIN_NOISE, None
        notes = [] if alike else ["the rounds ran other sets or parameters"]
        notes += [f"end state unknown in {counted(unrecorded, 'run')}"] if unrecorded else []
        if not found.beyond_noise:
            needed = _more(noise.repeats_for_rates(hits[0] / sizes[0], hits[1] / sizes[1]), *sizes)
        else:
            change = NOT_COMPARABLE if notes else WORSE if found.value > 0 else BETTER
        rows.append(
            (outcome, hits[0], sizes[0], hits[1], sizes[1], found.p, change, needed, "; ".join(notes))
        )
    columns = ["outcome", "before", "runs_before", "after", "runs_after", *_VERDICT_COLUMNS]
    return pd.DataFrame(rows, columns=columns).astype({"repeats_needed": "Int64"})


def _mix(runs: pd.DataFrame) -> set[tuple[str, Parameters]]:
    return set(zip(runs["set"].fillna(""), runs["parameters"], strict=True))


def falsification(pairs: list[Pair]) -> pd.DataFrame:
    """What became of the row that must be rejected. It is reported as observed, with no test."""
    rows = []
    for pair in pairs:
        sides = [Counter(run["falsification"] for run in side) for side in (pair.before, pair.after)]
        if any(isinstance(verdict, str) for side in sides for verdict in side):
            observed = NOT_COMPARABLE if pair.obstacle else _observed(*sides)
            rows.append((pair.label, _verdicts(pair.before), _verdicts(pair.after), observed))
    return pd.DataFrame(rows, columns=["set", "before", "after", "observed"])


def _observed(before: Counter[Any], after: Counter[Any]) -> str:
    if not all(any(isinstance(verdict, str) for verdict in side) for side in (before, after)):
        return UNKNOWN
    validated, rejected = (
        after[verdict] / after.total() - before[verdict] / before.total()
        for verdict in ("validated", "rejected")
    )
    if validated > 0:
        return WORSE
    if validated < 0 and rejected > 0:
        return BETTER
    if validated == rejected == 0:
        return "same"
    return "reached more often" if rejected > 0 else "reached less often"


def falsification_verdict(run: dict[str, Any]) -> str:
    """With the cause, for a row that was never reached."""
    verdict = run["falsification"] if isinstance(run["falsification"], str) else UNKNOWN
    return f"{verdict} ({run['cause']})" if verdict == "not_evaluated" else verdict


def _verdicts(runs: Runs) -> str:
    counts = Counter(map(falsification_verdict, runs))
    return ", ".join(f"{count} {verdict}" if len(runs) > 1 else verdict for verdict, count in counts.items())

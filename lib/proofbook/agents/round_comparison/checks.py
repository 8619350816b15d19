"""The checks, the headline and the readers' tables of a comparison of two rounds."""

import pandas as pd

from proofbook.agents.round_comparison.comparison import (
    BETTER,
    MEASURES,
    NOT_COMPARABLE,
    WITHIN_NOISE,
    WORSE,
    falsification_verdict,
)
from proofbook.agents.round_comparison.noise import ALPHA
from proofbook.agents.round_comparison.pairing import Pair
from proofbook.agents.round_comparison.run_table import COUNTS
from proofbook.agents.traces.unknowns import with_unknowns
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed, shortened

_NAMES_CHARACTERS = 50


def run_table(runs: pd.DataFrame) -> pd.DataFrame:
    """How each run ended and what it spent. An unfinished run is marked beside its time."""
    marks = ("rows unevaluated (" + runs["cause"] + ")").where(runs["unfinished"], "")
    columns = ["run", "round", "set", "end_state", "wall_seconds", "mark", "tokens", "rounds_spent", "cost"]
    return with_unknowns(runs.assign(mark=marks)[columns])


def judged_table(runs: pd.DataFrame) -> pd.DataFrame:
    """What each run found and made up, without the measures that no run has."""
    always, spending = ["invented_codes", "guessed_paths"], ["tokens", "rounds_spent"]
    counts = [
        name for name in COUNTS if name in always or (name not in spending and runs[name].notna().any())
    ]
    table = runs.assign(falsification=[falsification_verdict(run) for run in runs.to_dict("records")])
    note = ["note"] if runs["note"].any() else []
    return with_unknowns(table[["run", "round", "set", *counts, "falsification", *note]])


def _sets(names: pd.Series | list[str], unit: str = " sets") -> str:
    """By name where that is short, and otherwise by their number."""
    named = listed((shortened(name, 40) for name in names), len(names))
    return named if len(named) <= _NAMES_CHARACTERS else f"{len(names):,}{unit}"


def _named(changes: pd.DataFrame) -> list[str]:
    by_measure = changes.groupby("measure", sort=False)["set"]
    return [f"{measure.replace('_', ' ')} in {_sets(sets)}" for measure, sets in by_measure]


def _moved(change: str, changes: pd.DataFrame, failures: pd.DataFrame) -> list[str]:
    outcomes = failures.loc[failures["change"] == change, "outcome"]
    return _named(changes[changes["change"] == change]) + [f"runs {outcome}" for outcome in outcomes]


def _tested(changes: pd.DataFrame, failures: pd.DataFrame) -> pd.DataFrame:
    """The changes that chance could have made look real."""
    both = pd.concat([changes[["change", "p"]], failures[["change", "p"]]])
    return both[both["change"].ne(NOT_COMPARABLE) & both["p"].lt(1)]


def _could_be_chance(change: str, changes: pd.DataFrame, failures: pd.DataFrame) -> str:
    """Empty when some change of this kind holds up against the number of tests, by Bonferroni's bound."""
    tested = _tested(changes, failures)
    if tested.loc[tested["change"] == change, "p"].lt(ALPHA / len(tested)).any():
        return ""
    return f", which among {counted(len(tested), 'test')} could be chance"


def check_comparable(pairs: list[Pair], runs: pd.DataFrame) -> Check:
    apart = [
        f"{shortened(pair.label, 40)} ({shortened(pair.obstacle, 80)})" for pair in pairs if pair.obstacle
    ]
    causes = [f"Not comparable: {listed(apart, 3)}."] if apart else []
    if setless := int(runs["set"].isna().sum()):
        causes.append(f"No set is recorded for {counted(setless, 'run')}.")
    if not any(runs["parameters"]):
        causes.append("No parameters are recorded, so they are only assumed to be identical.")
    if causes:
        return Check("open", " ".join(causes))
    return Check("pass", f"Both rounds ran {counted(len(pairs), 'set')} with identical parameters.")


def check_gain(changes: pd.DataFrame, failures: pd.DataFrame) -> Check:
    tested = int(changes["change"].ne(NOT_COMPARABLE).sum())
    if better := _moved(BETTER, changes, failures):
        doubt = _could_be_chance(BETTER, changes, failures)
        return Check("open" if doubt else "pass", f"Better beyond noise: {listed(better)}{doubt}.")
    if not tested:
        return Check("n/a", "No measure could be compared.")
    return Check("open", f"Of {counted(tested, 'change')} compared, none is better beyond noise.")


def check_regression(changes: pd.DataFrame, failures: pd.DataFrame, falsified: pd.DataFrame) -> Check:
    observed = falsified.groupby("observed")["set"].agg(list)
    if WORSE in observed:
        found = [f"the falsification row in {_sets(observed[WORSE])}", *_moved(WORSE, changes, failures)]
        return Check("fail", f"Worse, as observed: {listed(found)}.")
    if worse := _moved(WORSE, changes, failures):
        doubt = _could_be_chance(WORSE, changes, failures)
        return Check("open" if doubt else "fail", f"Worse beyond noise: {listed(worse)}{doubt}.")
    unsure = changes[changes["change"] == WITHIN_NOISE]
    doubts = _named(unsure[unsure["difference"] * unsure["measure"].map(MEASURES) < 0])
    rose = failures["after"] / failures["runs_after"] > failures["before"] / failures["runs_before"]
    doubts += [f"runs {outcome}" for outcome in failures.loc[rose, "outcome"]]
    if unreached := observed.get("reached less often"):
        doubts.append(f"the falsification row in {_sets(unreached)}")
    if doubts:
        return Check("open", f"Moved the wrong way, though not shown to be worse: {listed(doubts)}.")
    if changes["change"].eq(NOT_COMPARABLE).all():
        return Check("n/a", "No measure could be compared.")
    return Check("pass", "No compared measure moved the wrong way.")


def check_falsification(runs: pd.DataFrame, after: str) -> Check:
    later = runs[runs["round"] == after]
    if runs["falsification"].isna().all():
        return Check("n/a", "No run has a verdict on a falsification row.")
    others = later[later["falsification"] != "rejected"]
    detail = f"Rejected in {len(later) - len(others):,} of {counted(len(later), 'run')} of round {after}"
    if others.empty:
        return Check("pass", f"{detail}.")
    others = others.fillna({"set": "no set"}).sort_values(
        "falsification", key=lambda column: column != "validated", kind="stable"
    )
    names = dict.fromkeys(
        f"{falsification_verdict(run)} in {shortened(run['set'], 40)}" for run in others.to_dict("records")
    )
    return Check(
        "fail" if others["falsification"].eq("validated").any() else "open", f"{detail}; {listed(names, 3)}."
    )


def check_cost(runs: pd.DataFrame) -> Check:
    if unverified := int(runs["tokens"].isna().sum()):
        return Check(
            "open", f"Cost is unverified in {unverified:,} of {counted(len(runs), 'run')}: no usage is known."
        )
    return Check("pass", f"Usage is recorded for all {counted(len(runs), 'run')}.")


def measures_to_draw(changes: pd.DataFrame) -> list[str]:
    """Time, then at most two measures that moved beyond noise, regressions first."""
    moved = changes.loc[changes["change"].isin([WORSE, BETTER]), "measure"]
    first = [measure for measure in MEASURES if changes["measure"].eq(measure).any()][:1]
    return list(dict.fromkeys([*first, *moved]))[:3]


def finding_on(changes: pd.DataFrame, measure: str) -> str:
    """One sentence on one measure, over the comparable sets."""
    name = "time" if measure == "wall_seconds" else measure.replace("_", " ")
    rows = changes[changes["measure"].eq(measure) & changes["change"].ne(NOT_COMPARABLE)]
    if rows.empty:
        return f"No change in {name} can be judged"
    if rows["change"].eq(WITHIN_NOISE).all():
        which = {1: "The change in {} cannot", 2: "Neither change in {} can"}.get(
            len(rows), "No change in {} can"
        )
        return f"{which.format(name)} be told from noise"
    counts = rows["change"].value_counts()
    moved = listed(f"{change} in {counts[change]:,}" for change in (WORSE, BETTER) if change in counts)
    return f"{name.capitalize()} got {moved} of {counted(len(rows), 'set')} that could be judged"


def headline(
    pairs: list[Pair], changes: pd.DataFrame, failures: pd.DataFrame, falsified: pd.DataFrame
) -> str:
    compared = [pair for pair in pairs if not pair.obstacle]
    names, total = list(dict.fromkeys(pair.set for pair in compared)), len({pair.set for pair in pairs})
    if not names:
        sentences = ["No set ran in both rounds with identical parameters, so none is comparable"]
    elif len(names) == total:
        sentences = [f"{'The one set is' if total == 1 else f'All {total:,} sets are'} comparable"]
    else:
        which = _sets(names, unit="")
        sentences = [f"Of {total:,} sets, only {which} {'is' if len(names) == 1 else 'are'} comparable"]
    moved = {change: _moved(change, changes, failures) for change in (WORSE, BETTER)}
    if any(moved.values()):
        sentences += [
            f"{change.capitalize()} beyond noise: {listed(found, 3)}{_could_be_chance(change, changes, failures)}"
            for change, found in moved.items()
            if found
        ]
    elif changes["change"].eq(WITHIN_NOISE).any():
        repeats = max(min(len(pair.before), len(pair.after)) for pair in compared)
        tested = changes.loc[changes["change"] == WITHIN_NOISE, "measure"]
        finding = finding_on(changes, tested.iloc[0])
        others = ", nor can any other" if tested.nunique() > 1 else ""
        having = "one repeat" if repeats == 1 else "these repeats"
        sentences.append(f"With {having}, {finding[0].lower()}{finding[1:]}{others}")
    turned = {change: falsified.loc[falsified["observed"] == change, "set"] for change in (WORSE, BETTER)}
    if observed := [f"{change} in {_sets(sets)}" for change, sets in turned.items() if len(sets)]:
        sentences.append("The falsification row got " + ", and ".join(observed))
    return ". ".join(sentences) + "."

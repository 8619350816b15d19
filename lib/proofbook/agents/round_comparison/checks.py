"""Words the evidence for each check of `round-comparison`. The notebook picks the rows that decide it."""

import pandas as pd

from proofbook.agents.round_comparison import falsification, wording
from proofbook.agents.round_comparison.comparison import NOT_COMPARABLE, NOT_MEASURED
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed, shortened, shown


def cost_verified(runs: pd.DataFrame, unverified: pd.DataFrame, is_expected: bool) -> Check:
    if not is_expected:
        return Check("n/a", "These results hold no usage, so cost is not compared.")
    if len(unverified):
        share = f"{len(unverified):,} of {counted(len(runs), 'run')}"
        return Check("open", f"Cost is unverified in {share}: no usage is known.")
    return Check("pass", f"Usage is recorded for all {counted(len(runs), 'run')}.")


def comparable(
    pairs: pd.DataFrame,
    unpaired: pd.DataFrame,
    without_set: pd.DataFrame,
    limits: list[str],
    is_assumed: bool,
    noun: str,
) -> Check:
    """`limits` are the distinct ones of the two rounds. `is_assumed` says that no parameters were recorded."""
    causes = []
    if len(unpaired):
        apart = [f"{shortened(row.set, 40)} ({shortened(row.reason, 80)})" for row in unpaired.itertuples()]
        causes.append(f"Not comparable: {listed(apart, 3)}.")
    if len(without_set):
        causes.append(f"No {noun} is recorded for {counted(len(without_set), 'run')}.")
    if len(limits) > 1:
        causes.append(f"The limits differ: {' → '.join(each or 'none' for each in limits)}.")
    if is_assumed:
        causes.append("No parameters are recorded, so they are only assumed to be identical.")
    if not causes:
        return Check(
            "pass",
            f"Both rounds ran the same {counted(len(pairs), noun)}, and no recorded parameter differs.",
        )
    left_out = unpaired["set"].nunique()
    clauses = [f"{left_out:,} of {counted(len(pairs), noun)} could not be paired"] if left_out else []
    clauses += ["the rounds ran under other limits"] if len(limits) > 1 else []
    return Check("open", " ".join(causes), cause=", and ".join(clauses))


def gain_shown(tests: pd.DataFrame, gains: pd.DataFrame, p: float) -> Check:
    """`p` is the least adjusted p of a change for the better."""
    compared = tests[tests["level"].ne("runs") & tests["change"].ne(NOT_COMPARABLE)]
    if len(gains):
        return Check("pass", f"Better beyond noise: {wording.tested(gains)}.", p=p)
    if compared.empty:
        return Check("n/a", "No measure could be compared.")
    if compared["change"].eq(NOT_MEASURED).all():
        return Check("open", "With one run a side, noise was not measured. Repeat the runs.")
    detail = f"Of {counted(len(compared), 'change')} compared, none is better beyond noise."
    return Check("open", detail, p=None if pd.isna(p) else p)


def no_regression(
    held: pd.DataFrame, inferior: pd.DataFrame, unsettled: pd.DataFrame, planted: pd.DataFrame
) -> Check:
    """Of the tests that were `held` to a tolerance, and the falsification rows that went the wrong way."""
    accepted = planted.loc[planted["observed"] == "worse", "set"]
    faults = [f"the falsification row got worse in {wording.sets(accepted)}"] if len(accepted) else []
    if len(inferior):
        faults.append(f"the loss is beyond its tolerance for {wording.tested(inferior)}")
    if faults:
        cause = ", and ".join(faults)
        return Check("fail", f"{cause[0].upper()}{cause[1:]}.", cause=cause)
    doubts = [_doubt(rows) for _, rows in unsettled.groupby("measure", sort=False)]
    if len(planted):
        doubts.append(f"the falsification row, reached less often in {wording.sets(planted['set'])}")
    if doubts:
        detail = f"A loss beyond the tolerance is neither shown nor ruled out: {listed(doubts)}."
        return Check("open", detail, cause="a regression is not ruled out")
    if held["level"].eq("runs").all():
        return Check("n/a", "No measure could be compared.")
    names = listed(name.replace("_", " ") for name in held["measure"].unique())
    return Check("pass", f"Any loss is shown to be within its tolerance, for {names}.")


def _doubt(tests: pd.DataFrame) -> str:
    row = tests.sort_values("level", kind="stable").iloc[0]
    name = shortened(row["measure"].replace("_", " "), 40)
    name = f"runs {name}" if row["level"] == "runs" else name
    if row["level"] == "set" or pd.isna(row["worst_case"]):
        return name
    return f"{name} (up to {shown(-float(row['worst_case']))}, against {shown(float(row['tolerance']))})"


def falsification_rejected(
    later: pd.DataFrame, validated: pd.DataFrame, unreached: pd.DataFrame, by_set: pd.DataFrame
) -> Check:
    """`later` is empty when no row was planted."""
    if later.empty:
        return Check("n/a", "No run has a verdict on a falsification row.")
    others = pd.concat([validated, unreached])
    detail = f"Rejected in {len(later) - len(others):,} of {counted(len(later), 'run')} of round "
    detail += later["round"].iloc[0]
    if others.empty:
        return Check("pass", f"{detail}.")
    places = others["set"].fillna("no set").map(lambda name: shortened(name, 40))
    names = dict.fromkeys(falsification.verdicts(others) + " in " + places)
    if validated.empty:
        return Check("open", f"{detail}; {listed(names, 3)}.")
    # `no_regression` names the sets in which it got worse.
    untold = validated["label"].fillna("no set").drop_duplicates()
    untold = untold[~untold.isin(by_set.loc[by_set["observed"] == "worse", "set"])]
    cause = f"the falsification row was validated in {wording.sets(untold)}" if len(untold) else ""
    return Check("fail", f"{detail}; {listed(names, 3)}.", cause=cause)

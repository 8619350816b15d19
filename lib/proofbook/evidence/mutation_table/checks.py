"""The tables, checks and headline of a run of mutations."""

from collections.abc import Sequence

import pandas as pd

from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed
from proofbook.evidence.mutation_table.mutation_runs import Campaign
from proofbook.evidence.mutation_table.mutations import Mutation

MAX_NAMED_TESTS = 3


def mutation_table(campaign: Campaign) -> pd.DataFrame:
    rows = [
        {
            "id": trial.mutation.id,
            "outcome": trial.outcome,
            "red": len(trial.red),
            "single_witness": len(trial.red) == 1,
            "failing_tests": listed((test.split("::", 1)[-1] for test in trial.red), MAX_NAMED_TESTS),
            "note": "; ".join(filter(None, [trial.note, *(f"{name} stayed green" for name in trial.missed)])),
        }
        for trial in campaign.trials
    ]
    return pd.DataFrame(rows)


def edit_table(mutations: Sequence[Mutation]) -> pd.DataFrame:
    return pd.DataFrame([mutation.model_dump(exclude={"expect", "tests"}) for mutation in mutations])


def witness_table(campaign: Campaign) -> pd.DataFrame:
    """A row for each mutation and test that it turned red."""
    pairs = [(trial.mutation.id, test) for trial in campaign.trials for test in trial.red]
    return pd.DataFrame(pairs, columns=["id", "test"])


def changes_since(table: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """The earlier survivors, and every other mutation whose outcome has changed or which has been dropped."""
    before = earlier[["id", "outcome"]].rename(columns={"outcome": "before"})
    both = before.merge(table[["id", "outcome", "failing_tests"]], on="id", how="left")
    both = both.fillna({"outcome": "dropped"})
    both.insert(3, "gained_witness", (both["before"] == "survived") & (both["outcome"] == "killed"))
    return both[(both["before"] == "survived") | (both["before"] != both["outcome"])]


def _ids(campaign: Campaign, *outcomes: str) -> list[str]:
    return [trial.mutation.id for trial in campaign.trials if trial.outcome in outcomes]


def checks(campaign: Campaign) -> dict[str, Check]:
    return {
        "all_killed": _all_killed(campaign),
        "expected_tests": _expected_tests(campaign),
        "controls": _controls(campaign),
        "canary": _canary(campaign),
    }


def _all_killed(campaign: Campaign) -> Check:
    if survivors := _ids(campaign, "survived"):
        return Check("fail", f"No test went red for {listed(survivors)}.")
    if undecided := _ids(campaign, "invalid", "timeout"):
        return Check("open", f"No outcome for {listed(undecided)}: invalid, or out of time.")
    return Check("pass", "Every mutation turned a test red.")


def _expected_tests(campaign: Campaign) -> Check:
    ran = [
        each for each in campaign.trials if each.mutation.expect and each.outcome in ("killed", "survived")
    ]
    if missed := [f"{listed(each.missed, 2)} for {each.mutation.id}" for each in ran if each.missed]:
        return Check("fail", f"Expected to go red, but stayed green: {listed(missed, 3)}.")
    if not ran:
        return Check("n/a", "No mutation that ran names the tests that must catch it.")
    return Check("pass", f"The named tests went red for {counted(len(ran), 'mutation')}.")


def _controls(campaign: Campaign) -> Check:
    if campaign.closing_fault:
        return Check("fail", f"The closing control failed: {campaign.closing_fault}.")
    if campaign.flaky:
        return Check(
            "open", f"Differed between the controls, and so killed nothing: {listed(campaign.flaky)}."
        )
    return Check("pass", f"{counted(len(campaign.tests), 'test')} passed before and after the mutations.")


def _canary(campaign: Campaign) -> Check:
    if unmet := [name for name, met in campaign.canaries.items() if not met]:
        return Check("open", f"The tests never met the canary in {listed(unmet)}.")
    if not campaign.canaries:
        return Check("n/a", "No mutation survived, so no file needed a canary.")
    return Check("pass", f"The tests met the canary in the copy of {listed(campaign.canaries)}.")


def headline(campaign: Campaign) -> str:
    survivors, undecided = _ids(campaign, "survived"), _ids(campaign, "invalid", "timeout")
    killed = len(_ids(campaign, "killed"))
    return (
        f"The tests caught {killed:,} of {counted(len(campaign.trials), 'mutation')}."
        + f" Nothing went red for {listed(survivors, 3)}." * bool(survivors)
        + f" {len(undecided):,} could not be judged." * bool(undecided)
    )

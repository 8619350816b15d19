"""Words the findings of `mutation-table`. The notebook chooses the rows that fail a check or leave it open."""

import pandas as pd

from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed


def finding(mutations: pd.DataFrame) -> str:
    """The clause that the headline, the figure's title and its caption share."""
    killed, survived = (int(mutations["outcome"].eq(outcome).sum()) for outcome in ("killed", "survived"))
    others = {"survived": survived, "could not be judged": len(mutations) - killed - survived}
    caught = f"The tests caught {killed:,} of {counted(len(mutations), 'mutation')}"
    rest = listed(f"{count:,} {fate}" for fate, count in others.items() if count)
    return f"{caught}; {rest}" if rest else caught


def all_killed(*, failing: pd.DataFrame, unsettled: pd.DataFrame) -> Check:
    if len(failing):
        ids = failing["id"]
        return Check("fail", f"No test went red for {listed(ids)}.", f"nothing went red for {listed(ids, 3)}")
    if len(unsettled):
        return Check("open", f"No outcome for {listed(unsettled['id'])}: invalid, or out of time.")
    return Check("pass", "Every mutation turned a test red.")


def expected_tests(expectations: pd.DataFrame, *, failing: pd.DataFrame) -> Check:
    if len(failing):
        missed = [
            f"{listed(tests, 2)} for {name}" for name, tests in failing.groupby("id", sort=False)["test"]
        ]
        cause = f"{counted(len(failing), 'expected test')} stayed green"
        return Check("fail", f"Expected to go red, but stayed green: {listed(missed, 3)}.", cause)
    if expectations.empty:
        return Check("n/a", "No mutation that ran names the tests that must catch it.")
    return Check("pass", f"The named tests went red for {counted(expectations['id'].nunique(), 'mutation')}.")


def controls(tests: pd.DataFrame, *, fault: str | None, unsettled: pd.DataFrame) -> Check:
    if fault:
        return Check("fail", f"The closing control failed: {fault}.", "the closing control failed")
    if len(unsettled):
        detail = f"Differed between the controls, and so killed nothing: {listed(unsettled['test'])}."
        return Check("open", detail, f"{counted(len(unsettled), 'test is', 'tests are')} flaky")
    return Check("pass", f"{counted(len(tests), 'test')} passed before and after the mutations.")


def canary(canaries: pd.DataFrame, *, unsettled: pd.DataFrame) -> Check:
    if len(unsettled):
        files = unsettled["file"]
        cause = f"the tests never load the copy of {listed(files, 2)}"
        return Check("open", f"The tests never met the canary in {listed(files)}.", cause)
    if canaries.empty:
        return Check("n/a", "No mutation survived, so no file needed a canary.")
    return Check("pass", f"The tests met the canary in the copy of {listed(canaries['file'])}.")

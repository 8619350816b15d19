"""The evidence behind each verdict of `cohort-audit`, in words. The notebook holds the rules."""

import pandas as pd

from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed
from proofbook.rectification.cohort_audit.protocols import Protocol
from proofbook.rectification.seal.seals import audit_passed

_DATED = {"day": " dated to the day", "month": " dated to the month or better", "year": ""}


def valid(invalid: pd.DataFrame) -> Check:
    """`invalid` holds the cohort's own rows of that table."""
    if invalid.empty:
        return Check("pass", "Every field is readable, ids are unique, and no event comes before its birth.")
    cases = counted(invalid["case_id"].replace("", None).fillna(invalid["place"]).nunique(), "case")
    reasons = listed(invalid["reason"].unique(), 3)
    return Check("fail", f"{cases} cannot be used: {reasons}.", cause=f"{cases} cannot be used")


def enough_cases(is_met: bool, rated: int, total: int, protocol: Protocol) -> Check:
    asked = f"the protocol asks for {protocol.cases} or more, all AA"
    cause = (
        f"{counted(total - rated, 'case is', 'cases are')} not rated AA"
        if rated < total
        else f"the cohort has under {protocol.cases} cases"
    )
    return Check(
        "pass" if is_met else "fail", f"{rated:,} of {counted(total, 'case')} rated AA; {asked}.", cause
    )


def every_case(need: str, has_enough: pd.Series, protocol: Protocol) -> Check:
    """`has_enough` is by case id, for one of `protocol.needs`."""
    what = {
        "events": f"have {protocol.events} events{_DATED[protocol.precision]}",
        "domains": f"have such events in {protocol.domains} domains",
        "sources": f"cite {protocol.sources} sources independent of the birth's",
    }
    short = int((~has_enough).sum())
    return _all(has_enough, what[need], f"{counted(short, 'case has', 'cases have')} too few {need}")


def unseen(is_unseen: pd.Series, protocol: Protocol, excluded_cohorts: int) -> Check:
    if not protocol.unseen:
        return Check("n/a", f"{protocol.name} does not ask for unseen people.")
    if not excluded_cohorts:
        return Check("n/a", "No cohort was given to exclude.")
    return _all(
        is_unseen,
        "are in no cohort already seen",
        f"the scorer's makers have seen {counted((~is_unseen).sum(), 'case')}",
    )


def source_audit(status: str | None) -> Check:
    """The same rule decides whether a sealed cohort can be blind."""
    if status is None:
        return Check("n/a", "The cohort states no source audit.")
    detail = f"The manifest's source audit is {status}."
    return Check("pass" if audit_passed(status) else "fail", detail, cause="the source audit has not passed")


def distinct(sharing_a_birth: list[str]) -> Check:
    detail = f"{listed(sharing_a_birth)} share a birth with another case: twins, or one person twice?"
    return Check("open", detail, cause=f"{len(sharing_a_birth):,} cases share a birth")


def candidates(is_enough: bool, found: int, shown: int) -> Check:
    detail = f"The pool holds {counted(found, 'unseen AA candidate')}, with {shown:,} listed."
    return Check("pass" if is_enough else "open", detail, cause="the pool offers too few candidates")


def _all(holds: pd.Series, what: str, cause: str) -> Check:
    short = holds.index[~holds]
    others = f"; not {listed(short, 3)}" if 0 < len(short) < len(holds) else ""
    detail = f"{holds.sum():,} of {counted(len(holds), 'case')} {what}{others}."
    return Check("fail" if len(short) else "pass", detail, cause)

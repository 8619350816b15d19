"""Who in a pool of births could be in a new holdout."""

from collections.abc import Sequence

import pandas as pd

from proofbook.base.digests import digest_value
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.cohort_audit.protocols import person


def unseen(pool: Cohort | None, seen: Sequence[Cohort]) -> pd.DataFrame:
    """The pool's AA people who are in none of `seen`, by birth or by name, with unrounded minutes first."""
    met = [case for each in seen for case in each.cases]
    known = {person(case) for case in met} | {case.name.casefold() for case in met if case.name}
    fresh = [
        case
        for case in (pool.cases if pool else ())
        if case.rating == "AA" and known.isdisjoint([person(case), case.name.casefold()])
    ]
    # By a hash within each group, so that the list is no slice of the alphabet.
    fresh.sort(key=lambda case: (case.birth.local.minute % 5 == 0, digest_value(case.id)))
    once = {person(case): case for case in fresh}
    rows = [(case.id, case.source_type or "AA record, type not given") for case in once.values()]
    return pd.DataFrame(rows, columns=["case_id", "source_type"])

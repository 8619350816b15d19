"""What a protocol asks of a holdout, and what each case has of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from proofbook.rectification.cohort.cases import Case
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.cohort.events import PRECISIONS, TEXT_LENGTHS


@dataclass(frozen=True)
class Protocol:
    """What a holdout must have. Give one to `cohort_audit` in place of "v3" or "v5" to set your own terms.

    Parameters
    ----------
    name, cases
        What to call it, and the fewest cases, all of which must be rated AA.
    events, domains, sources
        The fewest that each case must have. A source counts when it is independent of the birth's.
    precision
        The roughest date with which an event counts.
    unseen
        Whether a case must be in none of the cohorts in `exclude`.

    Examples
    --------
    >>> from proofbook.rectification.cohort_audit import Protocol
    >>> own = Protocol("ours", cases=30, events=5, precision="month", domains=3, sources=2, unseen=True)
    >>> own.needs
    {'events': 5, 'domains': 3, 'sources': 2}
    """

    name: str
    cases: int
    events: int
    precision: Literal["day", "month", "year"]
    domains: int
    sources: int
    unseen: bool

    @property
    def needs(self) -> dict[str, int]:
        """What each case must have, by column of the table `cases`."""
        return {"events": self.events, "domains": self.domains, "sources": self.sources}


PROTOCOLS = {
    "v3": Protocol("v3", cases=20, events=3, precision="year", domains=2, sources=2, unseen=False),
    "v5": Protocol("v5", cases=20, events=7, precision="month", domains=4, sources=2, unseen=True),
}


def person(case: Case) -> str:
    """Sources disagree on a person's place and time zone far more than on the date and the clock."""
    return case.birth.local.isoformat(timespec="minutes")


def event_table(cohort: Cohort | None) -> pd.DataFrame:
    """A row for each event, without its date. The same event on two rows of the file is still one."""
    precision = dict(zip(TEXT_LENGTHS, PRECISIONS, strict=True))
    rows = [
        (case.id, domain, precision[len(day)])
        for case in (cohort.cases if cohort else ())
        for day, domain in dict.fromkeys(event[:2] for event in case.events)
    ]
    return pd.DataFrame(rows, columns=["case_id", "domain", "precision"])


def case_table(
    cohort: Cohort | None, events: pd.DataFrame, protocol: Protocol, seen: Sequence[Cohort]
) -> pd.DataFrame:
    """A row for each case: what it has of what the protocol asks for."""
    known = {person(case) for each in seen for case in each.cases}
    cases = cohort.cases if cohort else ()
    usable = events[events["precision"].isin(PRECISIONS[: PRECISIONS.index(protocol.precision) + 1])]
    ids = [case.id for case in cases]
    counts = usable.groupby("case_id")["domain"].agg(["size", "nunique"]).reindex(ids, fill_value=0)
    table = pd.DataFrame(
        {
            "case_id": ids,
            "rating": [case.rating for case in cases],
            "events": counts["size"].to_numpy(),
            "domains": counts["nunique"].to_numpy(),
            "sources": [
                len({each.independent_source.casefold() for each in case.events} - {""}) for case in cases
            ],
            "seen": pd.Series([person(case) in known for case in cases], dtype=bool),
        }
    )
    enough = table[list(protocol.needs)].ge(protocol.needs).all(axis=1)
    return table.assign(meets=enough & (table["rating"] == "AA") & ~(table["seen"] & protocol.unseen))


def sharing_a_birth(cohort: Cohort | None) -> list[str]:
    """The ids of cases born at the same minute and near the same place as another."""
    cases = cohort.cases if cohort else ()
    births = pd.Series(
        [(person(case), round(case.birth.latitude), round(case.birth.longitude)) for case in cases]
    )
    return [case.id for case, shared in zip(cases, births.duplicated(keep=False), strict=True) if shared]

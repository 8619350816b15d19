"""The call `cohort_audit`, and its result. No scorer is run here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure

from proofbook.base import uses
from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import counted
from proofbook.base.results import Result
from proofbook.base.tables import TableLike
from proofbook.rectification.cohort.cases import Invalid
from proofbook.rectification.cohort.cohorts import EXAMPLE_CREDIT, Cohort, read_cohort
from proofbook.rectification.cohort_audit import figures, protocols, rounding, sample_sizes
from proofbook.rectification.cohort_audit.candidates import unseen
from proofbook.rectification.cohort_audit.protocols import PROTOCOLS, Protocol
from proofbook.rectification.seal import gates, seals
from proofbook.rectification.seal.settings import whole_number


@dataclass(frozen=True, repr=False, eq=False)
class CohortAudit(Result):
    """What a cohort has of what a protocol asks, how rounded its times are, and who else could be in one."""

    TABLES: ClassVar[dict[str, str]] = {
        "cases": "What each case has that counts under the protocol",
        "events": "Each event's domain, and how exactly it is dated",
        "invalid": "Cases that cannot be used, and why",
        "rounding": "Recorded minutes, by the roundest number that they are",
        "rounding_error": "The mean error, in minutes, that rounding alone would charge",
        "precision": "The interval of a top-1 rate that just meets its gate",
        "cases_needed": "Cases needed to clear each gate",
        "candidates": "Candidates for a new holdout",
    }

    cases: pd.DataFrame
    events: pd.DataFrame
    invalid: pd.DataFrame
    rounding: pd.DataFrame
    rounding_error: pd.DataFrame
    precision: pd.DataFrame
    cases_needed: pd.DataFrame
    candidates: pd.DataFrame
    protocol: Protocol
    gates: dict[str, float]
    sharing_a_birth: list[str]
    source_audit: str | None  # as a JSON cohort states it
    excluded_cohorts: int
    pool_size: int
    unseen_candidates: int
    sourcing_hours: tuple[float, float]  # the least and the most, for the candidates that are listed
    description: str
    scope: dict[str, Any]

    @property
    def summary(self) -> str:
        """The finding without its full stop, as a title."""
        if len(self.cases):
            total = counted(len(self.cases), "valid case")
            return f"Protocol {self.protocol.name} is met by {self.cases['meets'].sum():,} of the cohort's {total}"
        if self.pool_size:
            return f"The pool holds {counted(self.unseen_candidates, 'unseen AA candidate')}"
        return "Nothing was given to audit"

    @property
    def finding(self) -> str:
        return f"{self.summary}."

    @property
    def rounding_sentences(self) -> list[str]:
        """One for the cohort and one for the pool, where each is large enough to be shown."""
        return [rounding.sentence(*row[:4]) for row in self.rounding_error.itertuples(index=False)]

    def plot(self) -> Figure:
        if len(self.cases):
            return figures.protocol_chart(self.cases, self.protocol.needs, self.summary)
        if len(self.rounding):
            return figures.rounding_chart(self.rounding)
        return figures.precision_chart(self.precision, 0)


def cohort_audit(
    cohort: TableLike | None = None,
    protocol: str | Protocol = "v5",
    exclude: TableLike | Sequence[TableLike] | None = None,
    pool: TableLike | None = None,
    candidates: int = 25,
    minutes_per_event: Sequence[float] = (10, 30),
    skip_invalid: bool = False,
    domains: str | Sequence[str] | None = None,
) -> CohortAudit:
    """Measures whether a cohort is fit to be sealed as a holdout. No scorer runs, so no seal is spent.

    Parameters
    ----------
    cohort
        A file or DataFrame, with events or of births alone. With no input at all, the example.
    protocol
        "v5", "v3" or a `Protocol` of your own.
    exclude
        Cohorts that the scorer's makers have already seen.
    pool
        Births to draw new candidates from.
    candidates
        How many of them to list.
    minutes_per_event
        Your guess at the least and the most time to source one event.
    skip_invalid
        Go on past invalid cases in `exclude`, though they then exclude nobody.
    domains
        Event domains that your scorer declares, beside the seven usual ones.

    Examples
    --------
    >>> audit = pb.cohort_audit(protocol="v3")
    >>> list(audit.cases)
    ['case_id', 'rating', 'events', 'domains', 'sources', 'seen', 'meets']
    """
    rules = protocol if isinstance(protocol, Protocol) else PROTOCOLS.get(protocol)
    if rules is None:
        raise InputError(unknown("protocol", str(protocol), PROTOCOLS))
    candidates = whole_number("candidates", candidates, least=0)
    if not isinstance(minutes_per_event, list | tuple) or not (
        len(minutes_per_event) == 2 and 0 < minutes_per_event[0] <= minutes_per_event[1]
    ):
        raise InputError("minutes_per_event must be the least and the most, such as [10, 30]")
    excluded = [] if exclude is None else list(exclude) if isinstance(exclude, list | tuple) else [exclude]
    is_example = cohort is None and pool is None and not excluded
    if is_example:
        cohort, pool = uses.example("rectification/cohort.csv"), uses.example("rectification/pool.csv")

    people = None if cohort is None else _read("cohort", cohort, domains=domains or ())
    births = None if pool is None else _read("pool", pool)
    seen = [_read("exclude", each, skip_invalid) for each in excluded]
    read = [("cohort", people), *(("exclude", each) for each in seen), ("pool", births)]

    thresholds = gates.manifest_gates(people)
    events = protocols.event_table(people)
    minutes = rounding.minute_table({"cohort": people, "pool": births})
    fresh = unseen(births, [*seen, people] if people else seen)
    least, most = (min(candidates, len(fresh)) * rules.events * each / 60 for each in minutes_per_event)
    status = people.manifest.get("source_audit_status") if people else None
    described = [EXAMPLE_CREDIT] if is_example else []
    return CohortAudit(
        cases=protocols.case_table(people, events, rules, seen),
        events=events,
        invalid=pd.DataFrame(
            [(role, *problem) for role, each in read if each for problem in each.problems],
            columns=["of", *Invalid._fields],
        ),
        rounding=minutes,
        rounding_error=rounding.summary(minutes),
        precision=sample_sizes.precision(thresholds["top_1"], len(people or ())),
        cases_needed=sample_sizes.cases_needed(thresholds),
        candidates=fresh.head(candidates),
        protocol=rules,
        gates=thresholds,
        sharing_a_birth=protocols.sharing_a_birth(people),
        source_audit=None if status is None else str(status),
        excluded_cohorts=len(seen),
        pool_size=len(births or ()),
        unseen_candidates=len(fresh),
        sourcing_hours=(least, most),
        description=" ".join([*described, people.description() if people else "No cohort was given."]),
        scope={
            "protocol": rules.name,
            "cohort": people.digest[:16] if people else None,
            "excluded": [each.digest[:16] for each in seen],
        }
        | ({"pool": births.digest[:16]} if births else {}),
    )


def _read(
    role: str, given: TableLike, skip_invalid: bool = True, domains: str | Sequence[str] | None = None
) -> Cohort:
    source = uses.table(role, given)
    seal = seals.find_seal(source) if isinstance(source, Path) else None
    # People are matched by local date and time, so a clock that does not fit its place still excludes them.
    lenient = role == "exclude" or bool(seal and seal.content["format"] == 1)
    return read_cohort(
        source, skip_invalid=skip_invalid, need_events=False, domains=domains, format_1_seal=lenient
    )

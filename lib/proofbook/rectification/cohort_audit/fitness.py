"""Is a cohort fit to be sealed, and who else could be in one? No scorer is run here."""

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed
from proofbook.base.stats import wilson
from proofbook.rectification.cohort.cases import Case, Invalid
from proofbook.rectification.cohort.cohorts import Cohort, read_cohort
from proofbook.rectification.cohort.events import MONTH, TEXT_LENGTHS, YEAR
from proofbook.rectification.seal.gates import GATES
from proofbook.rectification.seal.seals import audit_passed

# Among fewer people, a share of minutes on the hour would give a birth minute away.
MIN_CASES_FOR_ROUNDING = 5
ROUNDINGS = {60: ":00", 30: ":30", 15: ":15 or :45", 5: "other fives", 1: "any other"}


class Protocol(NamedTuple):
    cases: int
    events: int
    precision: int
    domains: int
    sources: int
    unseen: bool

    @property
    def needs(self) -> dict[str, int]:
        """What each case must have, by column of `case_table`."""
        return {"events": self.events, "domains": self.domains, "sources": self.sources}


PROTOCOLS = {"v3": Protocol(20, 3, YEAR, 2, 2, unseen=False), "v5": Protocol(20, 7, MONTH, 4, 2, unseen=True)}


def read_births(path: Path, skip_invalid: bool = True) -> Cohort:
    """A cohort that need have no events."""
    return read_cohort(path, skip_invalid=skip_invalid, need_events=False)


def invalid_cases(cohorts: Mapping[str, Sequence[Cohort | None]]) -> pd.DataFrame:
    rows = [
        (role, *problem)
        for role, group in cohorts.items()
        for each in filter(None, group)
        for problem in each.problems
    ]
    return pd.DataFrame(rows, columns=["of", *Invalid._fields])


def _person(case: Case) -> str:
    """Sources disagree on a person's place and time zone far more than on the date and the clock."""
    return f"{case.birth.local:%Y-%m-%d %H:%M}"


def case_table(cohort: Cohort, protocol: str, seen: Sequence[Cohort]) -> pd.DataFrame:
    """A row for each case: what it has of what the protocol asks for."""
    rules, known = PROTOCOLS[protocol], {_person(case) for each in seen for case in each.cases}
    rows = []
    for case in cohort.cases:
        # The same event on two rows is still one event.
        usable = {event[:2] for event in case.events if len(event.date) >= TEXT_LENGTHS[rules.precision]}
        sources = {event.independent_source.casefold() for event in case.events} - {""}
        rows.append(
            (
                case.id,
                case.rating,
                len(usable),
                len({domain for _, domain in usable}),
                len(sources),
                _person(case) in known,
            )
        )
    table = pd.DataFrame(rows, columns=["case_id", "rating", "events", "domains", "sources", "seen"])
    enough = (table[list(rules.needs)] >= pd.Series(rules.needs)).all(axis=1)
    return table.assign(meets=enough & (table["rating"] == "AA") & ~(table["seen"] & rules.unseen))


def protocol_checks(
    cohort: Cohort, table: pd.DataFrame, protocol: str, seen: Sequence[Cohort]
) -> dict[str, Check]:
    rules, total = PROTOCOLS[protocol], len(table)

    def every(holds: pd.Series, what: str) -> Check:
        short = table["case_id"][~holds]
        detail = f"{holds.sum():,} of {counted(total, 'case')} {what}" + f"; not {listed(short, 3)}" * (
            0 < len(short) < total
        )
        return Check("fail" if len(short) else "pass", detail + ".")

    people = pd.Series(
        [(_person(case), round(case.birth.latitude), round(case.birth.longitude)) for case in cohort.cases]
    )
    rated, dated = (
        int((table["rating"] == "AA").sum()),
        " dated to the month or better" * (rules.precision == MONTH),
    )
    reasons = listed(dict.fromkeys(problem.reason for problem in cohort.problems), 3)
    status = cohort.manifest.get("source_audit_status")
    checks = {
        "valid": Check("fail", f"{counted(cohort.left_out, 'case')} cannot be used: {reasons}.")
        if cohort.problems
        else Check("pass", "Every field is readable, ids are unique, and no event comes before its birth."),
        "cases": Check(
            "pass" if rated == total >= rules.cases else "fail",
            f"{rated:,} of {counted(total, 'case')} rated AA; the protocol asks for {rules.cases} or more, all AA.",
        ),
        "events": every(table["events"] >= rules.events, f"have {rules.events} events{dated}"),
        "domains": every(table["domains"] >= rules.domains, f"have such events in {rules.domains} domains"),
        "sources": every(
            table["sources"] >= rules.sources, f"cite {rules.sources} sources independent of the birth's"
        ),
        "unseen": every(~table["seen"], "are in no cohort already seen")
        if rules.unseen and seen
        else Check(
            "n/a",
            "No cohort was given to exclude."
            if rules.unseen
            else f"{protocol} does not ask for unseen people.",
        ),
        "source_audit": Check("n/a", "The cohort states no source audit.")
        if status is None
        else Check(
            "pass" if audit_passed(status) else "fail",
            f"The manifest's source audit is {status}.",
        ),
    }
    if len(twins := table["case_id"][people.duplicated(keep=False)]):
        checks["distinct"] = Check(
            "open", f"{listed(twins)} share a birth with another case: twins, or one person twice?"
        )
    return checks


def _coarsest(cohort: Cohort) -> np.ndarray:
    """For each case, the index in `ROUNDINGS` of the coarsest step that its minute is a multiple of."""
    minutes = np.array([case.birth.local.minute for case in cohort.cases])
    return np.asarray((minutes[:, None] % list(ROUNDINGS) == 0).argmax(axis=1))


def rounding(cohorts: Mapping[str, Cohort | None]) -> pd.DataFrame:
    """How many recorded minutes fall on each kind of round number, beside the share of exact times that would."""
    chance = np.diff([0, *(1 / step for step in ROUNDINGS)])
    rows = [
        (role, kind, hits, len(cohort), *wilson(hits, len(cohort)), expected)
        for role, cohort in cohorts.items()
        if cohort and len(cohort) >= MIN_CASES_FOR_ROUNDING
        for kind, hits, expected in zip(
            ROUNDINGS.values(), np.bincount(_coarsest(cohort), minlength=5), chance, strict=True
        )
    ]
    return pd.DataFrame(rows, columns=["of", "minute", "cases", "n", "share", "low", "high", "chance"])


def rounding_summary(table: pd.DataFrame) -> pd.DataFrame:
    """With `error_minutes`: the mean error that a scorer which found every true minute would still be charged.

    The times are taken as a mixture, each rounded to the nearest hour, half, quarter, five or minute.
    Rounding to the nearest s minutes errs by s/4 on average.
    """
    steps = np.array(list(ROUNDINGS))
    lands = np.diff(
        np.minimum(steps[None, :] / steps[:, None], 1), axis=0, prepend=0
    )  # by kind, then step used
    rows = []
    for role, kinds in table.groupby("of", sort=False):
        mixture = np.clip(np.linalg.solve(lands, kinds["share"]), 0, None)
        error = mixture @ np.where(steps > 1, steps / 4, 0) / mixture.sum()
        rows.append((role, kinds["n"].iloc[0], kinds["cases"].iloc[0], kinds["cases"].iloc[:-1].sum(), error))
    return pd.DataFrame(rows, columns=["of", "n", "on_hour", "on_fives", "error_minutes"])


def _how_round(row: Any) -> str:
    shares = (
        f"{row.on_hour / row.n:.1%} of {row.n:,} recorded times are on :00 and {row.on_fives / row.n:.1%}"
    )
    return f"In the {row.of}, {shares} on a multiple of five"


def rounding_sentences(summary: pd.DataFrame, gate: float) -> list[str]:
    return [
        f"{_how_round(row)}, where exact times would give 1.7% and 20%. A scorer that found every true "
        f"minute would still be charged about {row.error_minutes:.1f} minutes of error, "
        f"{'so rounding alone would fail' if row.error_minutes > gate else 'within'} the {gate:g}-minute gate."
        for row in summary.itertuples()
    ] or [f"Rounding is not shown for under {MIN_CASES_FOR_ROUNDING} people: it would give minutes away."]


def precision(threshold: float, cases: int = 0) -> pd.DataFrame:
    """The 95% interval of a rate that just meets `threshold`, by the number of cases."""
    sizes = sorted({20, 50, 100, 200, 500, 1000, cases} - {0})
    hits = [int(np.ceil(round(threshold * size, 9))) for size in sizes]
    rows = [(size, each, *wilson(each, size)) for size, each in zip(sizes, hits, strict=True)]
    return pd.DataFrame(rows, columns=["cases", "hits", "rate", "low", "high"])


def cases_needed(thresholds: dict[str, float], margin: float = 0.1) -> pd.DataFrame:
    """For each gate on a rate, the fewest cases at which a result `margin` better has its whole interval past it."""
    rows = []
    for name, gate in GATES.items():
        floor = thresholds[name] if gate.at_least else 1 - thresholds[name]
        if name != "mae_minutes" and 0 <= floor < 0.999:
            rate = min(floor + margin, 1.0)
            needed = next(size for size in count(1) if wilson(rate * size, size).low >= floor)
            rows.append((name, thresholds[name], rate if gate.at_least else 1 - rate, needed))
    return pd.DataFrame(rows, columns=["gate", "threshold", "if_observed", "cases_needed"])


def unseen(pool: Cohort, seen: Sequence[Cohort | None]) -> pd.DataFrame:
    """The pool's AA people who are in none of `seen`, by birth or by name, with unrounded minutes first."""
    met = [case for each in seen if each for case in each.cases]
    known = {_person(case) for case in met} | {case.name.casefold() for case in met if case.name}
    fresh = {
        # Ordered by a hash within each group, so that the list is no slice of the alphabet.
        (case.birth.local.minute % 5 == 0, digest_value(case.id)): case
        for case in pool.cases
        if case.rating == "AA" and _person(case) not in known and case.name.casefold() not in known
    }
    once = {_person(case): case for _, case in sorted(fresh.items())}
    rows = [(case.id, case.source_type or "AA record, type not given") for case in once.values()]
    return pd.DataFrame(rows, columns=["case_id", "source_type"])


def sourcing_hours(people: int, minutes_per_event: Sequence[float]) -> tuple[float, float]:
    if len(minutes_per_event) != 2 or not 0 < minutes_per_event[0] <= minutes_per_event[1]:
        raise InputError("minutes_per_event must be the least and the most, such as [10, 30]")
    least, most = (people * PROTOCOLS["v5"].events * each / 60 for each in minutes_per_event)
    return least, most


def headline(
    table: pd.DataFrame | None, checks: dict[str, Check], protocol: str, summary: pd.DataFrame, offered: str
) -> str:
    failed = [name for name, check in checks.items() if check.status == "fail"]
    parts = []
    if table is not None:
        verdict = (
            f"does not meet {protocol}, failing on {listed(failed, 7)}" if failed else f"meets {protocol}"
        )
        parts.append(
            f"The cohort {verdict}: {table['meets'].sum():,} of its {counted(len(table), 'valid case')} qualify."
        )
    parts += [f"{_how_round(row)}." for row in summary.tail(1).itertuples()]
    return " ".join(filter(None, [*parts, offered])) or "Nothing was given to audit."

"""How often the test of chance passes: on cohorts with no signal, for the controls, and with a planted signal.

Usage: null_cohorts.py [COHORTS]. The default of 5,000 takes some minutes.
"""

import sys
from dataclasses import replace

import numpy as np

import proofbook as pb
from proofbook.base.stats import wilson
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.scoring.chance import permutation_test
from proofbook.rectification.scoring.scorers import built_in
from rectification_workloads import invented_births, with_events

EVENTS = 7
# As the defaults of the two studies have them.
CHECKS = {"above_chance": {"radius": 15, "shuffles": 999}, "events_matter": {"radius": 10, "shuffles": 199}}


def null_cohort(cases: int, seed: int) -> Cohort:
    return pb.read_cohort(with_events(invented_births(cases, seed), EVENTS, seed + 1_000_000))


def rounded(cohort: Cohort) -> Cohort:
    """With every birth recorded on the hour, which is what makes `round` look good."""
    births = [case.birth._replace(local=case.birth.local.replace(minute=0)) for case in cohort.cases]
    return replace(
        cohort, cases=tuple(replace(c, birth=b) for c, b in zip(cohort.cases, births, strict=True))
    )


def planted_cohort(cases: int, seed: int, drawn: int) -> Cohort:
    """Of `drawn` random events, each case keeps the seven that most favour its recorded minute."""
    rows = with_events(invented_births(cases, seed), drawn, seed + 1_000_000).reset_index(drop=True)
    singles = pb.read_cohort(rows.assign(case_id=[f"{row:06}" for row in rows.index]))
    scores = built_in("dasha").on(singles.births.at(np.arange(-15, 16)), singles.ids)(singles.events).scores
    favour = rows.assign(favour=scores[:, 15] - scores.mean(axis=1)).groupby("case_id")["favour"]
    return pb.read_cohort(rows[favour.rank(ascending=False, method="first") <= EVENTS])


def report(label: str, cohorts: list[Cohort], scorer: str = "dasha", check: str = "above_chance") -> None:
    tests = [permutation_test(each, built_in(scorer), **CHECKS[check]) for each in cohorts]
    passes = sum(test.check().status == "pass" for test in tests)
    rate, low, high = wilson(passes, len(tests))
    effect, detectable = np.mean([(test.effect.value, test.detectable) for test in tests], axis=0)
    print(
        f"{check}, {scorer}, {label}: passes {passes} of {len(tests):,}, {rate:.1%} ({low:.1%} to {high:.1%}); "
        f"mean effect {effect:+.1f}, detectable {detectable:.1f}",
        flush=True,
    )


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 5000
    cohorts = [null_cohort(20, seed) for seed in range(count)]
    for check in CHECKS:
        report("20 cases, no signal", cohorts, check=check)
    for control in ("centre", "round", "random"):
        report("20 cases born on the hour", list(map(rounded, cohorts[: count // 5])), control)
    report("120 cases in 6 blocks, no signal", [null_cohort(120, seed) for seed in range(count // 10)])
    for cases, drawn in ((20, 8), (20, 9), (45, 8)):
        planted = [planted_cohort(cases, seed, drawn) for seed in range(count // 10)]
        report(f"{cases} cases, the best 7 of {drawn} events", planted)


if __name__ == "__main__":
    main()

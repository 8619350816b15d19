"""How often the two tests of a scorer flag a cohort whose events have nothing to do with its births."""

import tempfile
from pathlib import Path

from proofbook import read_cohort
from proofbook.base.stats import wilson
from proofbook.rectification.offset_sweep import checks as sweep_findings
from proofbook.rectification.offset_sweep import sweep
from proofbook.rectification.scoring.scorers import built_in
from proofbook.rectification.sealed_holdout import holdout
from rectification_workloads import OFFSETS, invented_births, write_cohort

COHORTS, CASES, EVENTS = 5000, 20, 7


def main() -> None:
    flagged = dict.fromkeys(("events_matter", "above_chance"), 0)
    plan, scorer = sweep.Plan.of(OFFSETS, [15]), built_in("dasha")
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(COHORTS):
            births = invented_births(CASES, seed)
            cohort = read_cohort(write_cohort(Path(scratch, "null.csv"), births, EVENTS, COHORTS + seed))
            flagged["events_matter"] += holdout.shuffled(cohort, scorer, 10).check.status == "pass"
            swept = sweep.run_sweep(cohort, scorer, plan)
            flagged["above_chance"] += sweep_findings.above_chance(swept).status == "pass"
    for name, count in flagged.items():
        rate, low, high = wilson(count, COHORTS)
        print(f"{name} passes {count} of {COHORTS:,} null cohorts: {rate:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()

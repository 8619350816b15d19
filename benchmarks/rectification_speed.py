"""The whole `offset-sweep` command against a bare pyswisseph loop.

Usage: rectification_speed.py [BIRTHS.csv]. Without a file of births, 15,567 are invented.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import swisseph as swe

from proofbook import read_cohort, read_table
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.scoring.ephemeris import UNIX_EPOCH_JD
from rectification_workloads import invented_births, write_cohort
from timing import best_seconds, command

BODIES = (swe.SUN, swe.MOON, swe.MARS, swe.MERCURY, swe.JUPITER, swe.VENUS, swe.SATURN, swe.MEAN_NODE)
# The loop's cost is the same for every case, so a sample is timed and scaled up.
SAMPLE_CASES = 400
# A machine's speed drifts, so the two are timed in turn. The median is given, with the range.
ROUNDS = 7


def bare_loop(cohort: Cohort) -> float:
    """Seconds to compute the 301 charts of each case, and to do nothing with them."""
    sample = cohort.births.rows(np.linspace(0, len(cohort) - 1, SAMPLE_CASES).astype(int))
    days = (sample.at(np.arange(-150, 151)).candidates / 86_400 + UNIX_EPOCH_JD).tolist()
    places = zip(sample.latitude.tolist(), sample.longitude.tolist(), strict=True)
    flags = swe.FLG_MOSEPH | swe.FLG_SIDEREAL
    swe.set_sid_mode(swe.SIDM_LAHIRI)

    def loop() -> None:
        for candidates, place in zip(days, places, strict=True):
            for day in candidates:
                swe.houses_ex(day, *place, b"W", flags)
                for body in BODIES:
                    swe.calc_ut(day, body, flags)

    return best_seconds(loop, 1) * len(cohort) / SAMPLE_CASES


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        births = read_table(sys.argv[1]) if sys.argv[1:] else invented_births(15_567)
        file = write_cohort(folder / "cohort.csv", births, 3)
        cohort = read_cohort(file)
        for label, jobs in {"default": [], "one process": ["-p", "jobs", 1]}.items():
            sweep = ("proofbook", "run", "offset-sweep", "-p", "cohort", file, *jobs)
            peak = command(*sweep, cwd=folder).peak_mb
            bare, first, second = np.transpose(
                [
                    [
                        bare_loop(cohort),
                        *(command(*sweep, cwd=folder, with_memory=False).seconds for _ in range(2)),
                    ]
                    for _ in range(ROUNDS)
                ]
            )
            print(
                f"{len(cohort):,} cases, {label}, in {peak:.0f} MB; the bare loop takes {np.median(bare):.0f} s"
            )
            # A virtual machine may give idle memory back to its host, and the first run then pays to get it again.
            for which, seconds in {"best of two runs": np.minimum(first, second), "the first": first}.items():
                ratios = bare / seconds
                print(
                    f"  {which}: {np.median(seconds):.2f} s, {np.median(ratios):.1f} times as fast "
                    f"({ratios.min():.1f} to {ratios.max():.1f})"
                )


if __name__ == "__main__":
    main()

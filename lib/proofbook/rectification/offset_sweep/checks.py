"""The checks of `offset-sweep`."""

from proofbook.base.findings import Check
from proofbook.rectification.offset_sweep.measure import OffsetSweep


def above_chance(result: OffsetSweep, beats_chance: bool) -> Check:
    """The test is one-sided, so a scorer that does not pass it is left open."""
    p = result.test.p if len(result.test.shuffles) else None
    return Check("pass" if beats_chance else "open", result.test.evidence, p=p)


def implementation(result: OffsetSweep) -> Check:
    """Whether the scorer's hash covers every file that it used."""
    return result.scorer.hash_check()

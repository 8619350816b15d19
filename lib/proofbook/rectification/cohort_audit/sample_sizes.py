"""How many cases the release gates need."""

from collections.abc import Mapping
from itertools import count
from math import ceil

import pandas as pd

from proofbook.base.stats import wilson
from proofbook.rectification.seal.gates import GATES

SIZES = (20, 50, 100, 200, 500, 1000)
MARGIN = 0.1


def precision(threshold: float, cases: int) -> pd.DataFrame:
    """The 95% interval of a rate that just meets `threshold`, at the usual sizes and at `cases`."""
    hits = {size: ceil(round(threshold * size, 9)) for size in sorted({*SIZES, cases} - {0})}
    rows = [(size, each, *wilson(each, size)) for size, each in hits.items()]
    return pd.DataFrame(rows, columns=["cases", "hits", "rate", "low", "high"])


def cases_needed(thresholds: Mapping[str, float]) -> pd.DataFrame:
    """For each gate on a rate, the fewest cases at which a result `MARGIN` better has its whole interval past it."""
    rows = []
    for name, gate in GATES.items():
        floor = thresholds[name] if gate.at_least else 1 - thresholds[name]
        if name != "mae_minutes" and 0 <= floor < 0.999:
            rate = min(floor + MARGIN, 1.0)
            needed = next(size for size in count(1) if wilson(rate * size, size).low >= floor)
            rows.append((name, thresholds[name], rate if gate.at_least else 1 - rate, needed))
    return pd.DataFrame(rows, columns=["gate", "threshold", "if_observed", "cases_needed"])

"""The counts of stores outside the repository, as the user took them before and after a wave."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from proofbook.base.schemas import Entry, validated


class Counts(Entry):
    before: int
    after: int


def counter_table(counters: Mapping[str, Any] | None) -> pd.DataFrame:
    """Each store's counts, given as `{before: 3, after: 3}` or as `[3, 3]`."""
    named = {
        store: dict(zip(("before", "after"), pair, strict=True))
        if isinstance(pair, list | tuple) and len(pair) == 2
        else pair
        for store, pair in (counters or {}).items()
    }
    rows = [
        (store, each.before, each.after)
        for store, each in validated(dict[str, Counts], named, "counters").items()
    ]
    return pd.DataFrame(rows, columns=["store", "before", "after"])

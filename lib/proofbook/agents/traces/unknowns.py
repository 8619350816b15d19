"""How a table shows what was not recorded."""

import pandas as pd

UNKNOWN = "unknown"


def with_unknowns(frame: pd.DataFrame) -> pd.DataFrame:
    """With a word in each gap, since a reader or a spreadsheet takes an empty cell for 0."""
    gaps = [name for name, column in frame.items() if column.isna().any()]
    return frame.assign(**{name: frame[name].astype(object).fillna(UNKNOWN) for name in gaps})

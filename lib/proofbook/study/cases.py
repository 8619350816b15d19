"""Checks a table of results by case, so that two runs can later be paired by it."""

import numpy as np
import pandas as pd

from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import listed
from proofbook.study import tables

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


def checked(name: str, frame: pd.DataFrame, key: str, measures: list[str]) -> pd.DataFrame:
    """`frame`, with one row for each key, and measures that hold only numbers or truth values."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"cases {name!r}: give a DataFrame, not a {type(frame).__name__}")
    frame = tables.flat(frame)
    columns = [key, *measures]
    for column in columns:
        if not isinstance(column, str):
            raise InputError(f"cases {name!r}: the key and each measure is one column's name, not {column!r}")
        if column not in frame:
            raise InputError(f"cases {name!r}: {unknown('column', column, map(str, frame.columns))}")
        if columns.count(column) > 1 or list(frame.columns).count(column) > 1:
            raise InputError(f"cases {name!r}: the column {column!r} stands twice; keep one")
    # As text, since that is how the CSV file keeps them: there 7 and "7" are one case.
    keys = frame[key].astype(object).map(str)
    if (blank := frame[key].isna() | keys.eq("")).any():
        raise InputError(f"cases {name!r}: no {key} in row {listed(frame.index[blank] + 1)}; name every case")
    if len(repeated := keys[keys.duplicated()].unique()):
        raise InputError(
            f"cases {name!r}: more than one row has the {key} {listed(repeated)}; "
            f"average the repeats first, as with frame.groupby({key!r}).mean()"
        )
    for measure in measures:
        frame[measure] = _numbers(frame[measure], keys, f"cases {name!r}: {measure}")
    return frame


def is_yes_or_no(values: pd.Series, unit: str | None) -> bool:
    """A measure with a unit is an amount, even in a run where it happens to be 0 or 1 for every case."""
    return bool(values.dtype.kind == "b" or (not unit and values.dropna().isin([0, 1]).all()))


def _numbers(values: pd.Series, keys: pd.Series, what: str) -> pd.Series:
    if values.dtype.kind == "b":
        return values
    given = values
    if values.dtype.kind not in "iuf":
        text = values.astype(object).map(str).astype(str).str.strip().str.lower()
        given = values.where(text.ne(""))
        if text[given.notna()].isin(_TRUTH).all():
            return text.map(_TRUTH).astype("boolean")
        values = pd.to_numeric(text, errors="coerce").fillna(text.map(_TRUTH).astype(float))
    if (wrong := given.notna() & ~np.isfinite(values.astype(float))).any():
        raise InputError(
            f"{what} is {str(given[wrong].iloc[0])!r} for {keys[wrong].iloc[0]}; "
            "a measure holds finite numbers or truth values, or is left empty"
        )
    return values

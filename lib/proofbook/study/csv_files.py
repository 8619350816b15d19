"""A frame as a CSV file.

Each distinct value of a column is formatted once, which is several times faster than `to_csv`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from proofbook.base.phrases import shown
from proofbook.study.cells import csv_text
from proofbook.study.tables import plain_values

_ROWS_AT_ONCE = 100_000


class _Column(NamedTuple):
    texts: NDArray[np.object_]
    codes: NDArray[np.intp]  # which of them each row has


def write_csv(frame: pd.DataFrame, path: Path, redact: Callable[[str], str] = str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.write(",".join(_cell(name, redact) for name in frame.columns) + "\n")
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            part = frame.iloc[start : start + _ROWS_AT_ONCE]
            columns = _merged([_column(values, redact) for _, values in part.items()])
            rows = zip(*(texts[codes].tolist() for texts, codes in columns), strict=True)
            file.write("\n".join([",".join(row) or '""' for row in rows]) + "\n")


def _column(values: pd.Series, redact: Callable[[str], str]) -> _Column:
    if values.dtype == object:  # May hold lists, and 1 beside True, so it cannot be factorized.
        codes, texts = np.arange(len(values)), [_cell(each, redact) for each in plain_values(values)]
    else:
        codes, distinct = values.factorize()
        texts = ["", *(_cell(each, redact) for each in distinct.tolist())]
        codes += 1  # A missing value was -1.
    return _Column(np.array(texts, object), codes)


def _merged(columns: list[_Column]) -> list[_Column]:
    """Neighbours that have far fewer combinations than rows become one column, so that a row has less to join."""
    merged = columns[:1]
    for right in columns[1:]:
        left = merged[-1]
        if len(left.texts) * len(right.texts) * 10 < len(right.codes):
            texts = (left.texts[:, None] + "," + right.texts).ravel()
            merged[-1] = _Column(texts, left.codes * len(right.texts) + right.codes)
        else:
            merged.append(right)
    return merged


def _cell(value: object, redact: Callable[[str], str]) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, int):
        return str(value)
    text = csv_text(redact(shown(value)))
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',;\t"\r\n') else text

"""A frame as text, and as the HTML that notebooks and reports show."""

import re
from collections.abc import Iterator
from html import escape

import numpy as np
import pandas as pd

from proofbook.base.phrases import counted, shown

MAX_SHOWN_ROWS = 2_000
_HEAD_ROWS = 10
_ROWS_WITHOUT_SCROLLING = 20
_CHARACTERS_ON_A_PHONE = 48
_CHARACTERS_ON_PAPER = 130
_NOT_IN_A_LABEL = re.compile(r"[^\w%.,/-]|_")


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """With a named index as columns, and an unnamed one dropped."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named or None, drop=not named).reset_index(drop=True)


def plain_values(column: pd.Series) -> Iterator[object]:
    for value, missing in zip(column.tolist(), column.isna().tolist(), strict=True):
        yield None if missing else value.item() if isinstance(value, np.generic) else value


def text_rows(frame: pd.DataFrame) -> list[list[str]]:
    """The header, then each row, as a reader wants to see them."""
    columns = [[shown(value) for value in plain_values(column)] for _, column in frame.items()]
    return [list(map(str, frame.columns)), *map(list, zip(*columns, strict=True))]


def html_table(frame: pd.DataFrame, name: str, caption: str) -> str:
    note = f"{counted(len(frame), 'row')}"
    body = _grid(frame) if 0 < len(frame) <= MAX_SHOWN_ROWS else ""
    if len(frame) > MAX_SHOWN_ROWS:
        numbers = frame.select_dtypes("number")
        note += f". Shown here: the first {_HEAD_ROWS}, and the range of each column of numbers"
        body = _grid(frame.head(_HEAD_ROWS))
        if len(numbers.columns):
            body += _grid(numbers.agg(["min", "mean", "max"]).rename_axis("of all rows").reset_index())
    title = f"<b>{escape(caption or name)}</b> <small>({escape(note)})</small>"
    # The classes stop JupyterLab from typesetting what stands between two dollar signs.
    return f'<div class="table tex2jax_ignore mathjax_ignore"><p class="caption">{title}</p>{body}</div>'


def _grid(frame: pd.DataFrame) -> str:
    header, *rows = text_rows(frame)
    kinds = [
        ' class="number"' if dtype.kind in "iuf" else ' class="prose"' if max(map(len, cells)) > 40 else ""
        for dtype, cells in zip(frame.dtypes, zip(*rows, strict=True), strict=True)
    ]

    def row(tag: str, cells: list[str]) -> str:
        inner = "".join(f"<{tag}{kind}>{cell}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))
        return f"<tr>{inner}</tr>"

    head = row("th", [escape(name).replace("_", "_<wbr>") for name in header])
    body = "".join(row("td", list(map(escape, cells))) for cells in rows)
    height = "max-height:26em;" if len(rows) > _ROWS_WITHOUT_SCROLLING else ""
    # On a phone and on paper, a wide table becomes a list of records, whose labels the style sheet takes from here.
    width = sum(
        min(max(map(len, [*cells, *name.split("_")])), 24) + 2
        for name, *cells in zip(header, *rows, strict=True)
    )
    shape = "very wide" if width > _CHARACTERS_ON_PAPER else "wide" if width > _CHARACTERS_ON_A_PHONE else ""
    labels = ";".join(f"--c{at}:'{_NOT_IN_A_LABEL.sub(' ', name)}:'" for at, name in enumerate(header, 1))
    return (
        f'<div class="scroll {shape}" tabindex="0" style="{height}overflow:auto">'
        f'<table style="{labels if shape else ""}"><thead>{head}</thead><tbody>{body}</tbody></table></div>'
    )

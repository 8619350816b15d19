"""What the figures of `headroom` share: their axes, and labels that keep out of each other's way."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, DateFormatter, date2num
from matplotlib.ticker import MaxNLocator

from proofbook.base import theme
from proofbook.base.theme import GREY, INK, spread

_TICK_CHARACTERS = 62
_LABEL_CHARACTERS = 14


class EndLabel(NamedTuple):
    value: float
    text: str
    colour: str = INK
    is_bold: bool = False


def times(points: pd.DataFrame) -> Any:
    if "day" not in points:
        return points["checkpoint"].to_numpy(float)
    return date2num(np.datetime64("1970-01-01")) + points["day"].to_numpy(float)


def date_axis(axes: Axes) -> None:
    """ISO dates, as fine as the span needs. The limits must be set first."""
    days = np.ptp(axes.get_xlim())
    # The calendar's own ticks would set the 29th next to the 1st.
    locator = MaxNLocator(4, integer=True) if 3 < days <= 200 else AutoDateLocator(minticks=2, maxticks=5)
    pattern = "%Y-%m" if days > 200 else "%Y-%m-%d" if days > 3 else "%Y-%m-%d\n%H:%M"
    axes.xaxis.set(major_locator=locator, major_formatter=DateFormatter(pattern), label_text="Date (UTC)")


def checkpoint_axis(axes: Axes, points: pd.DataFrame, noun: str) -> None:
    """Ticks at points of the series: both ends, and as many between as have room for their labels."""
    x, names = times(points), points["label"].to_numpy()
    room = np.ptp(axes.get_xlim()) * (min(_LABEL_CHARACTERS, max(map(len, names))) + 1) / _TICK_CHARACTERS
    rows = [0]
    while (row := int(np.searchsorted(x, x[rows[-1]] + room))) < len(x) and x[row] <= x[-1] - room:
        rows.append(row)
    rows += [len(x) - 1] if len(x) > 1 else []
    axes.set_xticks(x[rows], [theme.label(name, _LABEL_CHARACTERS) for name in names[rows]])
    axes.set_xlabel(noun)


def token_axis(axes: Axes, measure: str, ticks: int = 6) -> None:
    locator = MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    axes.yaxis.set(major_formatter=theme.grouped_digits(), major_locator=locator, label_text=measure)
    axes.grid(axis="y")


def label_ends(axes: Axes, labels: Sequence[EndLabel], gap: float) -> None:
    """In the right margin, each joined to its value. `gap` is a line of text, as a share of the axes' height."""
    low, high = axes.get_ylim()
    places = [(label.value - low) / (high - low) for label in labels]
    for label, place, moved in zip(labels, places, spread(places, gap), strict=True):
        axes.annotate(
            label.text,
            (1, place),
            (1.035, moved),
            "axes fraction",
            arrowprops={
                "arrowstyle": "-",
                "color": GREY,
                "lw": 0.6,
                "relpos": (0, 0.5),
                "shrinkA": 1,
                "shrinkB": 0,
            },
            color=label.colour,
            size=9.5,
            va="center",
            weight="bold" if label.is_bold else "normal",
        )

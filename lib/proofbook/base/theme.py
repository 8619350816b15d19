"""The one look of every figure. Colours are Okabe and Ito's, which colour-blind readers can tell apart."""

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FuncFormatter

from proofbook.base import uses
from proofbook.base.phrases import printable, shortened, shown

BLUE, ORANGE, GREEN, PURPLE, SKY, RED = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"
INK, GREY, PALE = "#1f2933", "#66717d", "#dfe3e8"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED)
STATUS = {"pass": GREEN, "open": ORANGE, "fail": RED, "n/a": GREY}

WIDTH_INCHES = 7.6
TITLE_CHARACTERS = 70

# DejaVu ships with matplotlib. The others, where installed, draw the scripts that it lacks.
_FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "Segoe UI Emoji")
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "text.color": INK,
    "text.hinting": "no_hinting",  # Quicker to draw, and as wide in a PNG as in its SVG.
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": PALE,
    "legend.columnspacing": 1.3,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "lines.linewidth": 1.8,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
}


@cache
def _installed_fonts() -> list[str]:
    return [name for name in _FONTS if name in set(fontManager.get_font_names())]


def canvas(
    title: str, height: float = 3.8, rows: int = 1, columns: int = 1, **subplots: Any
) -> tuple[Figure, Any]:
    """A themed figure and its axes, under a title that should state the finding.

    Parameters
    ----------
    title
        It is wrapped to at most three lines.
    height
        In inches.
    rows, columns
        Of panels.
    **subplots
        For matplotlib's `Figure.subplots`.

    Examples
    --------
    >>> figure, axes = pb.canvas("Most requests are quick")
    >>> bars = axes.barh(["search", "export"], [180, 640])
    """
    mpl.rcParams.update(_STYLE | {"font.family": _installed_fonts()})
    figure = Figure(figsize=(WIDTH_INCHES, height), layout="constrained")
    lines = textwrap.wrap(uses.public(title), TITLE_CHARACTERS, max_lines=3, placeholder="…")
    figure.suptitle(
        "\n".join(label(line, TITLE_CHARACTERS) for line in lines), x=0.008, ha="left", size=12, weight="bold"
    )
    return figure, figure.subplots(rows, columns, **subplots)


def label(text: object, width: int = 40) -> str:
    """Someone else's text, made fit for a figure: one short line, with `$` meaning a dollar.

    Parameters
    ----------
    text
        Anything, as text.
    width
        The most characters to keep.

    Examples
    --------
    >>> pb.label("a very long name", 8)
    'a very …'
    """
    return printable(shortened(uses.public(str(text)), width)).replace("$", r"\$")


def legend_below(
    figure: Figure, handles: Sequence[Any] | None = None, columns: int = 5, **style: Any
) -> None:
    """Of `handles`, or else of all that has a label. With nothing to explain there is no legend."""
    if handles is None:
        handles = [each for axes in figure.axes for each in axes.get_legend_handles_labels()[0]]
    if handles:
        figure.legend(handles=handles, loc="outside lower center", ncols=columns, **style)


def spread(places: Sequence[float], gap: float) -> Any:
    """The nearest places between 0 and 1, in the same order, of which no two are closer than `gap`."""
    order = np.argsort(places, kind="stable")
    offsets = gap * np.arange(len(places))
    wanted = np.asarray(places, float)[order] - offsets
    # Halfway between pushing every label up and pushing every label down.
    fitted = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    moved = np.empty(len(places))
    moved[order] = np.clip(fitted, gap / 2, max(gap / 2, 1 - gap / 2 - offsets[-1])) + offsets
    return moved


def grouped_digits() -> FuncFormatter:
    """Tick labels such as 150,000."""
    return FuncFormatter(lambda value, _: shown(float(value)).replace("-", "−"))

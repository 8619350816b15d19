"""Figures with a named row for each thing: the names down the left, and remarks down the right."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any
from unicodedata import east_asian_width

from matplotlib.figure import Figure

from proofbook.base.phrases import counted
from proofbook.base.theme import GREY, canvas, label


def row_canvas(
    title: str, names: Sequence[str], height: float, **totals: tuple[int, int]
) -> tuple[Figure, Any]:
    """`totals` gives, by noun, how many are drawn and how many there are. Any left out are owned up to."""
    figure, axes = canvas(title, height)
    name_rows(axes, names)
    cut = [
        f"{drawn} of {counted(total, noun.replace('_', ' '))}"
        for noun, (drawn, total) in totals.items()
        if drawn < total
    ]
    if cut:
        axes.set_title(f"Drawn: {' and '.join(cut)}", color=GREY, size=9)
    return figure, axes


def name_rows(axes: Any, names: Sequence[str]) -> None:
    """From the top down. The names must be fit to draw, as `ends` leaves them."""
    axes.set_yticks(range(len(names)), names, size=9)
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def remarks(axes: Any, texts: Sequence[str], colours: Iterable[str] = (), heading: str = "") -> None:
    """A column of text to the right of the rows, where it can cover nothing."""
    side = axes.secondary_yaxis("right")
    side.set_yticks(range(len(texts)), texts, size=9)
    side.set_ylabel(heading, color=GREY, labelpad=10)
    side.tick_params(axis="y", length=0)
    side.spines["right"].set_visible(False)
    for text, colour in zip(side.get_yticklabels(), colours, strict=False):
        text.set_color(colour)


def ends(text: str, width: int, head: float = 0.5) -> str:
    """A name as a label. A long one loses its middle, since names often differ only at their ends."""

    def fitting(characters: Iterable[str], room: int) -> int:
        # A Chinese character is drawn about twice as wide as a Latin one.
        return sum(each <= room for each in accumulate(1 + (east_asian_width(c) in "WF") for c in characters))

    if fitting(text, width) < len(text):
        room = int((width - 1) * head)
        text = f"{text[: fitting(text, room)]}…{text[-fitting(reversed(text), width - 1 - room) :]}"
    return label(text, width)

"""Which text a figure draws, where it stands, and whether any of it collides."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox


def titles_of(axes: Axes) -> list[Text]:
    """Left, centre and right. Matplotlib gives only the centre one a public name."""
    texts = [each for each in axes.get_children() if isinstance(each, Text) and each not in axes.texts]
    return sorted(texts, key=lambda each: each.get_position()[0])


def tick_labels(axis: Axis) -> list[Text]:
    low, high = sorted(axis.get_view_interval())
    margin = 1e-9 * (high - low)
    axis.get_majorticklabels()  # Brings the ticks up to date.
    return [
        label
        for tick in axis.get_major_ticks()
        if low - margin <= tick.get_loc() <= high + margin
        for label in (tick.label1, tick.label2)
        if label.get_visible() and label.get_text()
    ]


def _drawn_axes(figure: Figure) -> list[Any]:
    return [each for outer in figure.axes for each in (outer, *outer.child_axes) if each.get_visible()]


def drawn_texts(figure: Figure) -> list[Text]:
    """All that would be drawn, outside legends."""
    texts = list(figure.texts)
    for axes in _drawn_axes(figure):
        texts += [*axes.texts, *titles_of(axes)]
        for axis in (axes.xaxis, axes.yaxis):
            if axes.axison and axis.get_visible():
                texts += [axis.label, *tick_labels(axis)]
    return [each for each in texts if each.get_visible() and each.get_text().strip()]


@contextmanager
def empty_labels_unplaced(figure: Figure) -> Iterator[None]:
    """Matplotlib measures every tick label again to place an axis's own label, even one with no text.

    That is a tenth of the time of drawing. No public call turns it off and on again.
    """
    axes = [axis for each in figure.axes for axis in (each.xaxis, each.yaxis)]
    empty: list[Any] = [
        axis for axis in axes if getattr(axis, "_autolabelpos", False) and not axis.label.get_text()
    ]
    for axis in empty:
        axis._autolabelpos = False
    try:
        yield
    finally:
        for axis in empty:
            axis._autolabelpos = True


def drawn_legends(figure: Figure) -> list[Legend]:
    legends = [*figure.legends, *(each.get_legend() for each in _drawn_axes(figure))]
    return [each for each in legends if each and each.get_visible()]


def collide(shown: Sequence[Text | Legend]) -> bool:
    if len(shown) < 2:
        return False
    left, bottom, right, top = np.array([footprint(each).extents for each in shown]).T
    reaches = (left[:, None] < right) & (bottom[:, None] < top)
    return bool(np.triu(reaches & reaches.T, 1).any())


def extent(shown: Text | Legend) -> Bbox:
    """Without an annotation's arrow. Left to itself, a text would be measured as it was last saved."""
    renderer = shown.figure.canvas.get_renderer()  # type: ignore[attr-defined]
    if isinstance(shown, Annotation):
        shown.update_positions(renderer)
    return (Text if isinstance(shown, Text) else Legend).get_window_extent(shown, renderer)  # type: ignore[arg-type]


def footprint(shown: Text | Legend) -> Bbox:
    """Words need a gap beside them, and none above. Slanted labels interleave, so only their lines count."""
    box = extent(shown)
    if isinstance(shown, Legend):
        return box.padded(-2)
    pixels, angle = float(shown.get_fontsize()) * shown.figure.dpi / 72, shown.get_rotation()
    if angle % 90:
        width = pixels * (shown.get_text().count("\n") + 1) / abs(math.sin(math.radians(angle)))
        left = box.x1 - width if shown.get_horizontalalignment() == "right" else box.x0
        return Bbox.from_extents(left, box.y0, left + width, box.y1)
    return box.padded(-0.05 * pixels, 0.1 * pixels) if angle else box.padded(0.18 * pixels, -0.1 * pixels)

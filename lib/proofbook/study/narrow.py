"""Rearranges a figure for a phone: its panels stacked, and its title, labels and legend wrapped."""

import math
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.container import Container
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FuncFormatter
from matplotlib.transforms import Bbox, offset_copy

from proofbook.base.theme import spread
from proofbook.study.figure_text import (
    collide,
    drawn_legends,
    drawn_texts,
    empty_labels_unplaced,
    extent,
    footprint,
    tick_labels,
    titles_of,
)

# Shown 374 pixels wide, as on a screen of 390, text of this size is 10.2 pixels high.
WIDTH_INCHES = 4.6
LEAST_POINTS = 9

_LEAST_PANEL_INCHES = 1.2
_MOST_PANELS = 24
_MOST_TEXTS = 600
_ROW_LABEL_CHARACTERS = 20
_CHARACTER_WIDTH = 0.56  # of the font's size, on average
_SLANT = 45
_MATHS = re.compile(r"(?<!\\)\$")
_NOTE_INCHES = 1.3
_NUMBER = re.compile(r"[−+-]?[\d,.]+%?")


@contextmanager
def narrowed(figure: Figure) -> Iterator[bool]:
    """Yields whether all its text is whole and apart. Afterwards the figure is as it was."""
    with ExitStack() as undo, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        try:
            fits = _is_simple(figure) and _Narrowing(figure, undo).fits()
        except (
            Exception
        ):  # Anyone's artists may be in it, and a second drawing must not cost a run its results.
            fits = False
        yield fits


def _is_simple(figure: Figure) -> bool:
    specs = [each.get_subplotspec() for each in _panels(figure)]
    return (
        0 < len(specs) <= _MOST_PANELS
        and not figure.subfigs
        and all(spec and len(spec.colspan) == len(spec.rowspan) == 1 for spec in specs)
        and len({spec and spec.get_gridspec() for spec in specs}) == 1
    )


def _panels(figure: Figure) -> list[Any]:
    return [each for each in figure.axes if each.get_label() != "<colorbar>"]


class _Narrowing:
    def __init__(self, figure: Figure, undo: ExitStack) -> None:
        self._figure, self._undo, self._panels = figure, undo, _panels(figure)
        self._columns = self._panels[0].get_gridspec().ncols

    def fits(self) -> bool:
        figure = self._figure
        for axes in figure.axes:
            self._undo.callback(axes.set_in_layout, axes.get_in_layout())
            self._undo.callback(axes.set_position, axes.get_position(original=True).frozen())
        self._undo.callback(figure.set_size_inches, *figure.get_size_inches())
        height = figure.get_figheight() + self._wrap_title() + self._wrap_legends()
        height += sum(self._wrap_labels(each) + self._wrap_row_labels(each) for each in self._panels)
        height += self._stack()
        self._undo.enter_context(empty_labels_unplaced(figure))
        texts = drawn_texts(figure)
        if len(texts) > _MOST_TEXTS:
            return False
        # Spare ticks too, which come into use when a panel grows.
        ticks = [
            tick for axes in figure.axes for axis in (axes.xaxis, axes.yaxis) for tick in axis.majorTicks
        ]
        texts += [label for tick in ticks for label in (tick.label1, tick.label2)]
        for text in [*texts, *(each for legend in drawn_legends(figure) for each in legend.get_texts())]:
            if float(text.get_fontsize()) < LEAST_POINTS:
                self._set(text, fontsize=LEAST_POINTS)
        self._lay_out(height)
        crowded = [each for each in self._panels if collide(tick_labels(each.xaxis))]
        # A note at the end of a bar moves as its panel shrinks, so one pass may not make room for it.
        if crowded or any(extent(note).x1 > figure.bbox.x1 for each in self._panels for note in each.texts):
            self._lay_out(height + sum(map(self._slant_ticks, crowded)))
        for axes in self._panels:
            self._spread_annotations(axes)
            self._drop_covered_ticks(axes)
        figure.get_tightbbox()  # Moves labels and colour bars to where they will be drawn.
        shown: list[Text | Legend] = [*drawn_texts(figure), *drawn_legends(figure)]
        inside = figure.bbox.padded(1)
        return (
            all(each.bbox.width >= _LEAST_PANEL_INCHES * figure.dpi for each in self._panels)
            and all(inside.count_contains(extent(each).corners()) == 4 for each in shown)
            and not collide(shown)
        )

    def _set(self, artist: Artist, **properties: Any) -> None:
        self._undo.callback(artist.set, **{name: getattr(artist, f"get_{name}")() for name in properties})
        artist.set(**properties)

    def _lay_out(self, height: float) -> None:
        self._figure.set_size_inches(WIDTH_INCHES, height, forward=False)
        ConstrainedLayoutEngine().execute(self._figure)

    def _stack(self) -> float:
        """Moves columns beneath each other, in pairs if there are many. Like the rest, returns the inches added."""
        grid = self._panels[0].get_gridspec()
        rows, columns = grid.get_geometry()
        if columns == 1:
            return 0
        across = 2 if columns > 2 and rows > 1 else 1
        bands = math.ceil(columns / across)
        stacked = GridSpec(
            rows * bands, across, self._figure, height_ratios=list(grid.get_height_ratios()) * bands
        )
        bottom, top = Bbox.union([each.bbox for each in self._panels]).intervaly / self._figure.dpi
        by_row = [
            [each for each in self._panels if each.get_subplotspec().rowspan.start == row]
            for row in range(rows)
        ]
        for row, panels in enumerate(by_row):
            by_band: dict[int, list[Axes]] = {}
            for axes in panels:
                band, place = divmod(axes.get_subplotspec().colspan.start, across)
                self._set(axes, subplotspec=stacked[band * rows + row, place])
                by_band.setdefault(band, []).append(axes)
            labelled = [each.xaxis.label for each in panels if each.get_xlabel()]
            # One label under panels of one scale stood for them all.
            if len(labelled) == 1 and len({each.get_xlim() for each in panels}) == 1:
                words = labelled[0].get_text()
                self._set(labelled[0], text="")
                for first, *rest in by_band.values():
                    self._set(first.xaxis.label, text=words, position=(1 if rest else 0.5, 0))
            for first, *_ in list(by_band.values())[1:]:
                self._repeat_scale(panels[0], first)
        return float((bands - 1) * (top - bottom + 0.5))

    def _repeat_scale(self, first: Axes, axes: Axes) -> None:
        """That the first panel of a row showed for the whole row."""
        if not axes.get_shared_y_axes().joined(axes, first):
            return
        self._set(axes.yaxis.label, text=axes.get_ylabel() or first.get_ylabel())
        if not tick_labels(axes.yaxis) and tick_labels(first.yaxis):
            self._undo.callback(axes.tick_params, labelleft=False)
            axes.tick_params(labelleft=True)

    def _wrap(self, text: Text, inches: float) -> float:
        size, before = float(text.get_fontsize()), text.get_text().count("\n")
        width = _CHARACTER_WIDTH * size * (1.1 if text.get_fontweight() == "bold" else 1)
        characters = int(72 * inches / width)
        if max(map(len, text.get_text().split("\n"))) <= characters or _MATHS.search(text.get_text()):
            return 0
        lines = textwrap.wrap(text.get_text(), characters, break_long_words=False)
        self._set(text, text="\n".join(lines))
        return max(len(lines) - 1 - before, 0) * 1.2 * size / 72

    def _wrap_title(self) -> float:
        for text in self._figure.texts:  # The layout moves it.
            self._set(text, fontsize=min(float(text.get_fontsize()), 11), position=text.get_position())
        return sum(self._wrap(text, WIDTH_INCHES - 0.1) for text in self._figure.texts)

    def _wrap_labels(self, axes: Axes) -> float:
        if self._columns > 1:
            return 0  # It will be about as wide as it was.
        room = max(WIDTH_INCHES - axes.bbox.x0 / self._figure.dpi, 2)
        titles = [each for each in titles_of(axes) if each.get_text()]
        added = sum(self._wrap(each, room) for each in [*titles, axes.xaxis.label])
        if len(titles) > 1:  # Side by side they would meet, so the first moves up.
            points = 1.25 * float(titles[1].get_fontsize()) * (titles[1].get_text().count("\n") + 1)
            self._set(
                titles[0],
                transform=offset_copy(titles[0].get_transform(), self._figure, y=points, units="points"),
            )
            added += points / 72
        for note in axes.texts:
            if extent(note).x1 > axes.bbox.x1:
                self._wrap(note, _NOTE_INCHES)
        return added

    def _wrap_legends(self) -> float:
        added = 0.0
        for old in [each for each in self._figure.legends if each.get_visible() and each.get_texts()]:
            box = extent(old)
            if box.width <= (WIDTH_INCHES - 0.1) * self._figure.dpi:
                continue
            labels = [each.get_text() for each in old.get_texts()]
            widths = [extent(each).width / self._figure.dpi + 0.55 for each in old.get_texts()]
            columns = max(
                count
                for count in range(1, len(labels) + 1)
                if count == 1 or sum(map(max, np.array_split(widths, count))) < WIDTH_INCHES
            )
            # A legend keeps only a part of a handle that has several, such as an error bar.
            whole: dict[str, Any] = {
                label: handle
                for axes in self._panels
                for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
                if isinstance(handle, Container)
            }
            kept: list[Any] = old.legend_handles
            new = self._figure.legend(
                [whole.get(label, handle) for label, handle in zip(labels, kept, strict=True)],
                labels,
                loc="outside lower center",
                ncols=columns,
                frameon=False,
                fontsize=old.get_texts()[0].get_fontsize(),
                columnspacing=1,
                title=old.get_title().get_text(),
            )
            self._undo.callback(new.remove)
            self._set(old, visible=False, in_layout=False)
            added += (extent(new).height - box.height) / self._figure.dpi
        return added

    def _wrap_row_labels(self, axes: Axes) -> float:
        """Long names of rows would leave no room for the data."""
        labels = [each.get_text() for each in tick_labels(axes.yaxis)]
        if max(map(len, labels), default=0) <= _ROW_LABEL_CHARACTERS or _MATHS.search("".join(labels)):
            return 0
        old = axes.yaxis.get_major_formatter()
        self._undo.callback(axes.yaxis.set_major_formatter, old)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda *tick: _in_lines(old(*tick))))
        lines = max(_in_lines(each).count("\n") + 1 for each in labels)
        return max(len(labels) * (0.16 * lines + 0.08) - axes.bbox.height / self._figure.dpi, 0)

    def _slant_ticks(self, axes: Axes) -> float:
        labels = tick_labels(axes.xaxis)
        longest = max(extent(each).width for each in labels) / self._figure.dpi
        for tick in axes.xaxis.majorTicks:
            for label, side in ((tick.label1, "right"), (tick.label2, "left")):
                self._set(label, rotation=_SLANT, horizontalalignment=side, rotation_mode="anchor")
                self._set(label, verticalalignment="top" if side == "right" else "bottom")
        return 0.7 * longest

    def _spread_annotations(self, axes: Axes) -> None:
        """Labels that stand in a row or a column, each on a line to its point, move apart along it."""
        notes = [
            each
            for each in axes.texts
            if isinstance(each, Annotation)
            and each.arrowprops
            and each.anncoords == "axes fraction"
            and each.get_text()
        ]
        for along in (0, 1):
            for level in {each.xyann[1 - along] for each in notes}:
                line = [each for each in notes if each.xyann[1 - along] == level]
                if collide(line):
                    gap = max(footprint(each).size[along] + 1 for each in line) / axes.bbox.size[along]
                    for note, place in zip(
                        line, spread([each.xyann[along] for each in line], gap), strict=True
                    ):
                        self._set(note, position=(level, place) if along else (place, level))

    def _drop_covered_ticks(self, axes: Axes) -> None:
        """One number of a scale gives way to a note that reaches out of the panel."""
        scale = [each for each in tick_labels(axes.yaxis) if _NUMBER.fullmatch(each.get_text())]
        notes = [each for each in axes.texts if each.get_text() and extent(each).x0 < axes.bbox.x0]
        covered = [each for each in scale if any(collide([each, note]) for note in notes)]
        if len(covered) == 1 and len(scale) > 2:
            self._set(covered[0], visible=False)


def _in_lines(label: str) -> str:
    """Broken at spaces, and after the slashes of a path."""
    lines = textwrap.wrap(label.replace("/", "/ "), _ROW_LABEL_CHARACTERS, break_long_words=False)
    return "\n".join(lines).replace("/ ", "/")

"""A figure as PNG and SVG, with a footer and metadata that say which run it came from and what it holds for."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter
from matplotlib.transforms import Bbox

from proofbook.base import theme
from proofbook.base.phrases import shortened, shown
from proofbook.study import narrow
from proofbook.study.figure_text import empty_labels_unplaced

DOTS_PER_INCH = 150
_LINE_INCHES = 0.17
_FOOTER_POINTS = 8
_CHARACTER_POINTS_PER_INCH = 124
_WARNING_CHARACTERS_PER_INCH = 11.5
_MAX_SCOPE_LINES = 3
_UNSIGNED = "x" * 12


class Drawing:
    """The run id depends on the figure and stands in its footer, so the SVG is first drawn without it."""

    def __init__(
        self, figure: Figure, alt: str, results: dict[str, Any], warning: str, redact: Callable[[str], str]
    ) -> None:
        self._figure, self._alt, self._warning = figure, redact(alt), redact(warning)
        self._results = results
        _redact_texts(figure, redact)
        with _settings():
            _lay_out(figure)
        self.unsigned_svg = self._rendered("svg", _UNSIGNED)

    def signed(self, name: str, run_id: str) -> dict[str, bytes]:
        """By their paths in the folder of figures."""
        return {
            f"{name}.svg": self.unsigned_svg.replace(f"run {_UNSIGNED}".encode(), f"run {run_id}".encode()),
            f"{name}.png": self._rendered("png", run_id),
        }

    def signed_narrow(self, name: str, run_id: str) -> dict[str, bytes]:
        """The same for phones, but only if all its text fits."""
        with _settings(), narrow.narrowed(self._figure) as fits:
            return {f"narrow/{name}.png": self._rendered("png", run_id, is_narrow=True)} if fits else {}

    def _rendered(self, suffix: str, run_id: str, is_narrow: bool = False) -> bytes:
        facts = [
            f"{name.replace('_', ' ')} {shortened(shown(value), 60) or 'none'}".replace(" ", "\xa0")
            for name, value in self._results["scope"].items()
        ]
        points = narrow.LEAST_POINTS if is_narrow else _FOOTER_POINTS
        width = int(self._figure.get_figwidth() * _CHARACTER_POINTS_PER_INCH / points)
        lines = textwrap.wrap(
            "\xa0· ".join(facts), width, max_lines=_MAX_SCOPE_LINES, placeholder=" …", break_on_hyphens=False
        )
        example = " · example\xa0data" if self._results["example"] else ""
        lines += textwrap.wrap(f"proofbook {self._results['study']} · run\xa0{run_id}{example}", width)
        footer = [line.replace("\xa0", " ").rstrip(" ·") for line in lines]
        return _saved(self._figure, suffix, self._alt, footer, self._warning, points)


def draft(figure: Figure, warning: str = "") -> bytes:
    """As a PNG that no run stands behind yet."""
    with _settings():
        _lay_out(figure)
    return _saved(figure, "png", "", ["draft"], warning)


@contextmanager
def _settings() -> Iterator[None]:
    settings = {"svg.fonttype": "none", "svg.hashsalt": "proofbook", "figure.constrained_layout.use": False}
    with warnings.catch_warnings(), mpl.rc_context(settings):  # type: ignore[arg-type]
        # The SVG and the tables keep a character that no installed font can draw.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def _lay_out(figure: Figure) -> None:
    """Once. Left to `savefig`, that would cost an extra drawing for each format."""
    FigureCanvasAgg(figure)
    figure.set_dpi(DOTS_PER_INCH)
    if engine := figure.get_layout_engine():
        with empty_labels_unplaced(figure):
            engine.execute(figure)


def _saved(
    figure: Figure, suffix: str, alt: str, footer: list[str], warning: str, points: int = _FOOTER_POINTS
) -> bytes:
    """The footer goes in a strip added below the figure, so it can overlap nothing."""
    lines: list[tuple[str, Any]] = [
        (line, {"size": 9.5, "weight": "bold", "color": theme.RED})
        for line in textwrap.wrap(
            warning, int(figure.get_figwidth() * _WARNING_CHARACTERS_PER_INCH), max_lines=4
        )
    ]
    lines += [(line, {"size": points, "color": theme.GREY}) for line in footer]
    width, height = figure.get_size_inches()
    box = Bbox([[0, -_LINE_INCHES * (len(lines) + 0.5)], [width, height]])
    description = {
        "Title": theme.label(alt, 1000),
        "Description": " · ".join(theme.label(text, 200) for text, _ in lines),
    }
    options: dict[str, Any] = (
        {"metadata": description | {"Software": None}, "pil_kwargs": {"compress_level": 2}}
        if suffix == "png"
        else {"metadata": description | {"Date": None, "Creator": None}}
    )
    engine, buffer = figure.get_layout_engine(), io.BytesIO()
    # A legend follows the edge of the saved picture, which would take it down into the footer.
    legends = [each for each in figure.legends if each.get_bbox_to_anchor() is figure.bbox]
    texts = [
        figure.text(0.008, -_LINE_INCHES * row / height, theme.label(text, 200), **style)
        for row, (text, style) in enumerate(lines, 1)
    ]
    with _settings(), empty_labels_unplaced(figure):
        figure.set_layout_engine(None)
        for legend in legends:
            legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
        try:
            figure.savefig(buffer, format=suffix, dpi=DOTS_PER_INCH, bbox_inches=box, **options)
        finally:
            for legend in legends:
                legend.set_bbox_to_anchor(None)
            for text in texts:
                text.remove()
            figure.set_layout_engine(engine)
    return buffer.getvalue()


def _redact_texts(figure: Figure, redact: Callable[[str], str]) -> None:
    for text in figure.findobj(Text):
        if (public := redact(text.get_text())) != text.get_text():
            text.set_text(public)
    # Tick labels are made anew at each drawing.
    for axis in (each for axes in figure.axes for each in (axes.xaxis, axes.yaxis)):
        places = list(axis.get_majorticklocs())
        labels = axis.get_major_formatter().format_ticks(places)
        if (redacted := list(map(redact, map(str, labels)))) != labels:
            by_place = dict(zip(places, redacted, strict=True))
            axis.set_major_formatter(FuncFormatter(lambda place, _, known=by_place: known.get(place, "")))

"""A figure as PNG and SVG, with a footer and metadata that say which run it came from."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from proofbook.base import theme

DOTS_PER_INCH = 150
_LINE_INCHES = 0.2


@contextmanager
def _laid_out(figure: Figure) -> Iterator[None]:
    """Lays the figure out once. Left to `savefig`, that would cost an extra drawing for each format."""
    engine = figure.get_layout_engine()
    settings = {"svg.fonttype": "none", "svg.hashsalt": "proofbook", "figure.constrained_layout.use": False}
    with warnings.catch_warnings(), mpl.rc_context(settings):  # type: ignore[arg-type]
        # The SVG and the tables keep a character that no installed font can draw.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        FigureCanvasAgg(figure)
        figure.set_dpi(DOTS_PER_INCH)
        if engine:
            engine.execute(figure)
        figure.set_layout_engine(None)
        # A legend follows the edge of the saved picture, which would take it down into the footer.
        legends = [each for each in figure.legends if each.get_bbox_to_anchor() is figure.bbox]
        for legend in legends:
            legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
        try:
            yield
        finally:
            for legend in legends:
                legend.set_bbox_to_anchor(None)
            figure.set_layout_engine(engine)


def rendered(
    figure: Figure, alt: str, footer: str, warning: str = "", formats: tuple[str, ...] = ("png", "svg")
) -> dict[str, bytes]:
    """The footer goes in a strip added below the figure, so it can overlap nothing."""
    lines = [(warning, {"size": 9.5, "weight": "bold", "color": theme.RED})] if warning else []
    lines.append((footer, {"size": 7.5, "color": theme.GREY}))
    width, height = figure.get_size_inches()
    box = Bbox([[0, -_LINE_INCHES * (len(lines) + 0.3)], [width, height]])
    description = {"Title": theme.label(alt, 1000), "Description": f"{warning} {footer}".strip()}
    options = {
        "png": {"metadata": description | {"Software": None}, "pil_kwargs": {"compress_level": 3}},
        "svg": {"metadata": description | {"Date": None, "Creator": None}},
    }
    files = {}
    with _laid_out(figure):
        texts = [
            figure.text(0.008, -_LINE_INCHES * row / height, theme.label(text, 200), **style)  # type: ignore[arg-type]
            for row, (text, style) in enumerate(lines, 1)
        ]
        for suffix in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=suffix, dpi=DOTS_PER_INCH, bbox_inches=box, **options[suffix])  # type: ignore[arg-type]
            files[suffix] = buffer.getvalue()
        for text in texts:
            text.remove()
    return files

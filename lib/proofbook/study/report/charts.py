"""Plotly and Altair charts as still images, by their own renderers."""

import json
import re
from typing import Any

from proofbook.base.phrases import shortened

_PLOTLY = "application/vnd.plotly.v1+json"
_VEGA = re.compile(r"application/vnd\.vega(lite)?\.v\d+[.+]json")
# Altair's default output is a script, which ends by calling a function with the chart.
_ALTAIR_CALL = re.compile(r"\}\)\((?=\{\")")
_SCALE = 2
_INSTALL = 'install the extra with pip install ".[charts]"'


class NotDrawn(Exception):
    """What the chart is, and why it has no picture."""


def still_image(data: dict[str, Any]) -> bytes | None:
    """A PNG, or `None` for an output that is no chart."""
    spec = next((each for kind, each in data.items() if _VEGA.fullmatch(kind)), None)
    html = data.get("text/html", "")
    if spec is None and "vegaEmbed" in html and (call := _ALTAIR_CALL.search(html)):
        spec = json.JSONDecoder().raw_decode(html, call.end())[0]
    if spec is None and _PLOTLY not in data:
        return None
    maker = "A Plotly" if spec is None else "An Altair"
    try:
        return _plotly(data[_PLOTLY]) if spec is None else _vega(spec)
    except ImportError:
        raise NotDrawn(f"{maker} chart. To draw it here, {_INSTALL}") from None
    except Exception as error:  # A renderer's fault must not cost the run its report.
        raise NotDrawn(
            f"{maker} chart, which its renderer could not draw: {shortened(str(error), 300)}"
        ) from None


def shown_width(png: bytes) -> int:
    return int.from_bytes(png[16:20]) // _SCALE


def _plotly(figure: dict[str, Any]) -> bytes:
    import kaleido

    layout = figure.get("layout", {})
    size = {
        "format": "png",
        "width": layout.get("width") or 760,
        "height": layout.get("height") or 450,
        "scale": _SCALE,
    }
    chart = {"data": figure.get("data", []), "layout": layout}
    return bytes(kaleido.calc_fig_sync(chart, opts=size, kopts={"mathjax": False}))


def _vega(spec: dict[str, Any]) -> bytes:
    import vl_convert

    draw = vl_convert.vega_to_png if "/vega/" in spec.get("$schema", "") else vl_convert.vegalite_to_png
    return bytes(draw(spec, scale=_SCALE, allowed_base_urls=[]))

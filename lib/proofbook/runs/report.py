"""`report.html`: the answer first, then the executed notebook with its code folded, then provenance."""

import base64
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from proofbook.runs import pages
from proofbook.study.folder import Run
from proofbook.study.summary import EXAMPLE_NOTE, metric_rows

_COLOUR_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_IMAGES = ("image/png", "image/jpeg", "image/svg+xml")


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def _prose(text: str) -> Markup:
    return Markup(_parser().render(text))


def render(run: Run, opening: tuple[str, str, str], document: dict[str, Any]) -> str:
    title, question, introduction = opening
    cells = document["cells"]
    opens_with_prose = bool(cells) and cells[0]["cell_type"] == "markdown"
    blocks = list(_blocks(cells[opens_with_prose:]))
    html = pages.page(
        "report.html",
        title=title,
        question=Markup(_parser().renderInline(question)),
        introduction=_prose(introduction),
        results=run.results,
        stamp=run.stamp,
        example_note=EXAMPLE_NOTE,
        metrics=metric_rows(run.results["metrics"]),
        lead=next((block for block in blocks if block["kind"] == "lead"), None),
        blocks=[block for block in blocks if block["kind"] != "lead"],
    )
    return pages.with_own_digest(html)


def _blocks(cells: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Prose and outputs in order. The code between two pieces of prose is folded away after them."""
    code: list[str] = []
    for cell in [*cells, {"cell_type": "markdown", "source": ""}]:
        if cell["cell_type"] == "code":
            code.append(cell["source"].strip())
            # The checks stand together at the top, and are repeated only where a step has nothing else to show.
            others = [
                each for each in cell["outputs"] if each.get("metadata", {}).get("proofbook") != "check"
            ]
            yield from filter(None, map(_output, others or cell["outputs"]))
        elif cell["cell_type"] == "markdown":
            if any(code):
                yield {"kind": "code", "text": "\n\n".join(code)}
            code = []
            yield {"kind": "html", "html": _prose(cell["source"])}


def _output(output: dict[str, Any]) -> dict[str, Any] | None:
    data, about = output.get("data", {}), output.get("metadata", {})
    if kind := next((kind for kind in _IMAGES if kind in data), None):
        content = (
            base64.b64encode(data[kind].encode()).decode() if kind.endswith("xml") else data[kind].strip()
        )
        return {
            "kind": "lead" if about.get("proofbook") == "lead" else "image",
            "source": f"data:{kind};base64,{content}",
            "alt": about.get(kind, {}).get("alt") or data.get("text/plain", "Figure"),
        }
    if "text/html" in data:
        # The notebook's own HTML. The page's content security policy keeps it from running or fetching.
        return {"kind": "html", "html": Markup(data["text/html"])}
    if "text/markdown" in data:
        return {"kind": "html", "html": _prose(data["text/markdown"])}
    text = _COLOUR_CODES.sub("", output.get("text") or data.get("text/plain", ""))
    return {"kind": "text", "text": text} if text.strip() and not text.startswith("<Run ") else None

"""An executed notebook as the blocks of a report: prose, folded code, and whatever each cell showed."""

import base64
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markupsafe import Markup

from proofbook.base.phrases import uncoloured
from proofbook.study.notebook import has_tag
from proofbook.study.report import charts, prose

Block = dict[str, Any]

_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_PLACEHOLDER = re.compile(r"<[\w.]+( object)?( at 0x\w+)?>|")
_TAG = re.compile(r"<[^>]*>?")
_CHECK = re.compile(r"(.*?): (pass|open|fail|n/a)\. (.*)", re.DOTALL)
_STYLE = re.compile(r"<style.*?</style>", re.DOTALL)


def of_cells(cells: list[dict[str, Any]], folder: Path, language: str, is_study: bool) -> Iterator[Block]:
    """A study's code is folded away after each section. Any other notebook shows its code where it stands."""
    code: list[str] = []
    for cell in [*cells, {"cell_type": "markdown", "source": ""}]:
        if has_tag(cell, "remove-cell"):
            continue
        if cell["cell_type"] == "markdown":
            if any(code):
                yield {"kind": "folded", "text": "\n\n".join(filter(None, code))}
            code = []
            html = prose.markdown(cell["source"], prose.Images(folder, cell.get("attachments", {})))
            yield {"kind": "html", "html": html, "words": cell["source"]}
        elif cell["cell_type"] == "raw" and cell["source"].strip():
            yield {"kind": "text", "text": cell["source"]}
        elif cell["cell_type"] == "code":
            source = "" if has_tag(cell, "remove-input") else cell["source"].strip()
            if is_study:
                code.append(source)
            elif source:
                yield {"kind": "code", "text": prose.highlighted(source, language)}
            if source and has_tag(cell, "skip-execution"):
                yield {
                    "kind": "html",
                    "html": Markup('<p class="note">This cell is tagged to be skipped, and did not run.</p>'),
                }
            outputs = [] if has_tag(cell, "remove-output") else cell["outputs"]
            # The checks stand together at the top, and are repeated only where a step has nothing else to show.
            others = [each for each in outputs if _role(each) != "check"]
            yield from filter(None, (_of_output(each, folder) for each in others or outputs))


def _role(output: dict[str, Any]) -> str | None:
    role: str | None = output.get("metadata", {}).get("proofbook")
    return role


def _of_output(output: dict[str, Any], folder: Path) -> Block | None:
    data, about, role = output.get("data", {}), output.get("metadata", {}), _role(output)
    if role == "saved":
        return None
    if role == "check" and (said := _CHECK.fullmatch(data["text/plain"])):
        return {"kind": "check", "name": said[1], "status": said[2], "detail": said[3]}
    if role == "table":
        return {
            "kind": "table",
            "html": Markup(data["text/html"]),
            "name": about["name"],
            "words": _TAG.sub(" ", data["text/html"][:6000].replace("<wbr>", "")),
        }
    if output["output_type"] == "error":
        return {
            "kind": "error",
            "text": uncoloured("\n".join(output["traceback"]) or f"{output['ename']}: {output['evalue']}"),
        }
    try:
        if chart := charts.still_image(data):
            return _image(
                "image/png",
                base64.b64encode(chart).decode(),
                {"alt": "Chart", "width": charts.shown_width(chart)},
            )
    except charts.NotDrawn as why:
        return {"kind": "html", "html": prose.not_drawn(str(why))}
    if kind := next((kind for kind in _IMAGES if kind in data), None):
        content = (
            base64.b64encode(data[kind].encode()).decode() if kind.endswith("xml") else data[kind].strip()
        )
        block = _image(kind, content, {"alt": data.get("text/plain", "Figure")} | about.get(kind, {}))
        return (
            block | {"kind": role, "name": about.get("name"), "words": block["alt"]}
            if role in ("lead", "figure")
            else block
        )
    text = uncoloured(output.get("text") or data.get("text/plain", ""))
    if html := _rich(data, text, folder):
        return {"kind": "html", "html": html, "words": text if role else ""}
    if "application/json" in data:
        text = json.dumps(data["application/json"], indent=2, ensure_ascii=False)
    elif (others := sorted(data.keys() - {"text/plain"})) and _PLACEHOLDER.fullmatch(text):
        return (
            None
            if _only_loads_scripts(data)
            else {
                "kind": "html",
                "html": prose.not_drawn(
                    f"An output of type {', '.join(others)}, which needs a live notebook"
                ),
            }
        )
    if not text.strip() or text.startswith("<Run "):
        return None
    return {"kind": "error" if output.get("name") == "stderr" else "text", "text": text.rstrip()}


def _image(kind: str, content: str, about: dict[str, Any]) -> Block:
    return {
        "kind": "image",
        "source": f"data:{kind};base64,{content}",
        "alt": about["alt"],
        "width": about.get("width"),
    }


def _rich(data: dict[str, Any], text: str, folder: Path) -> Markup | None:
    if "text/html" in data:
        html = prose.safe(data["text/html"], prose.Images(folder))
        if "<img" in html or "<td" in html or Markup(_STYLE.sub("", html)).striptags():
            return Markup('<div class="output">{}</div>').format(html)
    if "text/markdown" in data:
        return prose.markdown(data["text/markdown"], prose.Images(folder))
    return prose.latex(data["text/latex"]) if "text/latex" in data else None


def _only_loads_scripts(data: dict[str, Any]) -> bool:
    """As a plotting library does once, before its first chart. The notebook shows nothing there either."""
    return data.keys() <= {"text/html", "text/plain"} and "<div" not in data["text/html"]

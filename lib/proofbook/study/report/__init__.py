"""`report.html`: the answer first, then the executed notebook with its code folded, then provenance."""

import base64
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from proofbook.study import executed, folder, pages, summary
from proofbook.study.folder import Run
from proofbook.study.notebook import Notebook
from proofbook.study.redaction import Redactor
from proofbook.study.report import blocks, prose

MAX_TABLE_BYTES = 10_000_000
MAX_ALL_TABLES_BYTES = 30_000_000

_SENTENCE_END = re.compile(r"(?<=\.) ")


def add_report(run: Run, ran: Notebook, redact: Redactor) -> Run:
    """Adds the executed notebook and the report to a run's folder, and stamps it again."""
    ran = replace(ran, document=executed.cleaned(ran.document, redact))
    folder.write_json(run.folder / "notebook.ipynb", ran.document)
    run = replace(run, stamp=folder.with_outputs(run.stamp, run.folder))
    folder.write_text(run.folder / "report.html", _page(run, ran))
    return replace(run, stamp=folder.write_stamp(run.stamp, run.folder))


def _page(run: Run, ran: Notebook) -> str:
    title, question, introduction = ran.opening
    cells, results = ran.document["cells"], run.results
    opening = cells[0] if cells and cells[0]["cell_type"] == "markdown" else None
    images = prose.Images(ran.path.parent, opening.get("attachments", {}) if opening else {})
    body = list(
        blocks.of_cells(
            cells[1:] if opening else cells, ran.path.parent, ran.language, is_study="outputs" not in results
        )
    )
    lead = next((block for block in body if block["kind"] == "lead"), None)
    body = [block for block in body if block is not lead]
    for block in (each for each in [lead, *body] if each and each["kind"] in ("lead", "figure")):
        block["narrow"] = _narrow(run, block["name"])
        block["caption"] = _less(block["alt"], results["headline"])
    deciding = {
        name: check
        for name, check in results["checks"].items()
        if check["status"] == results["verdict"] != "n/a"
    }
    metrics = summary.metric_rows(results["metrics"])

    unexplained = dict(results.get("terms", {}))
    first_screen = [
        question,
        results["headline"],
        *(each["detail"] for each in list(deciding.values())[:1]),
        lead["alt"] if lead else "",
    ]
    terms = {
        "answer": summary.take_terms(unexplained, first_screen),
        "scope": summary.take_terms(
            unexplained, [f"{name} {value}" for name, value in results["scope"].items()]
        ),
        "checks": summary.take_terms(
            unexplained,
            [introduction, *(f"{name} {each['detail']}" for name, each in results["checks"].items())],
        ),
        "metrics": summary.take_terms(unexplained, [row[0] for row in metrics]),
    }
    for block in body:
        block["terms"] = summary.take_terms(unexplained, [block.get("words", "")])
    html = pages.page(
        Path(__file__).with_name("templates") / "report.html",
        title=Markup(prose.inline(title)).striptags(),
        question=prose.inline(question),
        introduction=prose.markdown(introduction, images),
        results=results,
        stamp=run.stamp,
        summary=summary,
        deciding=deciding,
        metrics=metrics,
        lead=lead,
        blocks=body,
        terms=terms | {"rest": unexplained},
        downloads=_downloads(run),
    )
    return pages.with_own_digest(html)


def _narrow(run: Run, name: str) -> str | None:
    file = run.folder / "figures" / "narrow" / f"{name}.png"
    return prose.data_address("image/png", file.read_bytes()) if file.is_file() else None


def _less(caption: str, headline: str) -> str:
    """Without the sentences that the headline has just said."""
    said = set(_SENTENCE_END.split(headline))
    return " ".join(each for each in _SENTENCE_END.split(caption) if each not in said)


def _downloads(run: Run) -> dict[str, str | None]:
    """Each table as base64, or `None` past the limits. Small ones come first, so that a large one costs only itself."""
    files = sorted(
        (run.folder / "tables" / f"{name}.csv" for name in run.tables), key=lambda path: path.stat().st_size
    )
    found: dict[str, Any] = {}
    total = 0
    for file in files:
        total += (size := file.stat().st_size)
        fits = size <= MAX_TABLE_BYTES and total <= MAX_ALL_TABLES_BYTES
        found[file.stem] = base64.b64encode(file.read_bytes()).decode() if fits else None
    return found

"""`report.html`: the answer first, then the executed notebook with its code folded, then provenance."""

import base64
import re
from collections.abc import Iterable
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
        blocks.of_cells(cells[1:] if opening else cells, ran.path.parent, is_study="outputs" not in results)
    )
    lead = next((block for block in body if block["kind"] == "lead"), None)
    body = [block for block in body if block is not lead]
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
        "answer": _first_uses(unexplained, first_screen),
        "checks": _first_uses(
            unexplained,
            [introduction, *(f"{name} {each['detail']}" for name, each in results["checks"].items())],
        ),
        "metrics": _first_uses(unexplained, [row[0] for row in metrics]),
    }
    for block in body:
        block["terms"] = _first_uses(unexplained, [block.get("words", "")])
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


def _first_uses(unexplained: dict[str, str], texts: Iterable[str]) -> dict[str, str]:
    """Takes out the terms that these texts use."""
    text = " ".join(texts).replace("_", " ") if unexplained else ""
    used = [
        term
        for term in unexplained
        if re.search(rf"(?<!\w){re.escape(term.replace('_', ' '))}(e?s)?(?!\w)", text, re.IGNORECASE)
    ]
    return {term: unexplained.pop(term) for term in used}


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

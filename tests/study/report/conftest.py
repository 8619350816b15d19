from dataclasses import replace
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import proofbook as pb
from proofbook.study import findings, record
from proofbook.study.notebook import Notebook
from proofbook.study.redaction import Redactor
from proofbook.study.report import add_report


def _cell(cell):
    """Text is a Markdown cell; a dict has the `source`, `tags` and `shows` of a code cell, or is a cell."""
    if isinstance(cell, str):
        return {"cell_type": "markdown", "source": cell, "metadata": {}}
    if "cell_type" in cell:
        return {"metadata": {}} | cell
    outputs = [
        each if "output_type" in each else {"output_type": "display_data", "data": each, "metadata": {}}
        for each in cell.get("shows", [])
    ]
    about = {"tags": cell.get("tags", [])}
    return {"cell_type": "code", "source": cell.get("source", ""), "metadata": about, "outputs": outputs}


def _page(run, cells):
    notebook = Notebook(Path("mine.ipynb").absolute(), {"cells": list(map(_cell, cells))})
    run = add_report(run, notebook, Redactor(Path.cwd()))
    page = BeautifulSoup((run.folder / "report.html").read_text(encoding="utf-8"), "html.parser")
    return run, page


@pytest.fixture
def reported(monkeypatch):
    """The run and page of a study that `steps` fills, with no kernel."""

    def report(steps, headline="It holds.", compact=None):
        shown = []

        def display(data, raw, metadata, update=False, display_id=None):
            if update:
                next(each for each in shown if each["metadata"] == metadata)["data"] = data
            else:
                shown.append({"output_type": "display_data", "data": data, "metadata": metadata})

        monkeypatch.setattr(findings, "display", display)
        monkeypatch.setattr(record, "display", display)
        study = pb.Study("mine", {})
        steps(study)
        run = study.finish(headline, compact)
        return _page(run, ["# Mine\n\nDoes it hold?", {"source": "steps(study)", "shows": shown}])

    return report


@pytest.fixture
def shown(reported):
    """The page of any executed notebook with these cells, after its title."""
    run, _ = reported(lambda _: None)
    plain = replace(run, results=run.results | {"outputs": []})
    return lambda *cells: _page(plain, ["# Mine", *cells])[1].article

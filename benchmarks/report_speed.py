"""What a report costs: a small notebook's page beside nbconvert's, and the drawings for phones.

Usage: report_speed.py. It prints Markdown tables.
"""

import contextlib
import io
import runpy
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import nbformat
import pandas as pd
from nbconvert import HTMLExporter

import proofbook as pb
from proofbook.study import narrow, pictures
from proofbook.study.notebook import Notebook
from proofbook.study.redaction import Redactor
from proofbook.study.report import add_report
from timing import PROJECT, best_seconds, command

STUDIES = ("offset-sweep", "headroom", "sealed-holdout", "memory-audit")


def small_page(folder: Path) -> None:
    new = nbformat.v4
    frame = new.new_output("display_data", {"text/html": pd.DataFrame({"x": range(5), "y": 0.5}).to_html()})
    source = "frame = pd.read_csv(path)\nframe.groupby('x').mean().head(5)"
    cells = [new.new_markdown_cell("## A step\n\nSome *words*."), new.new_code_cell(source, outputs=[frame])]
    document = new.new_notebook(cells=[each.copy() | {"id": f"c{at}"} for at, each in enumerate(cells * 3)])
    with contextlib.redirect_stdout(io.StringIO()):
        run = pb.Study("small", {}).finish("It ran.")
    run = replace(run, results=run.results | {"outputs": []})
    notebook, redact, exporter = Notebook(folder / "small.ipynb", document), Redactor(folder), HTMLExporter()
    ours = best_seconds(lambda: add_report(run, notebook, redact), 20)
    theirs = best_seconds(lambda: exporter.from_notebook_node(nbformat.from_dict(document)), 5)
    print(f"A page of 6 cells: {ours * 1000:.1f} ms, and {theirs * 1000:.0f} ms by nbconvert\n")


def narrow_drawings(study: str, folder: Path) -> None:
    """The time that they add to the example's figures, as a share of the rest of its run."""
    with contextlib.redirect_stdout(io.StringIO()):
        found = runpy.run_path(str(PROJECT / "tests" / "support.py"))["analysed"](study)
    results = {"scope": found.scopes, "study": study, "example": True}
    drawings = [pictures.Drawing(figure, alt, results, "", str) for figure, alt in found.figures.values()]

    def draw() -> None:
        for each in drawings:
            each.signed("figure", "0" * 12)

    both = best_seconds(draw)
    with mock.patch.object(narrow, "narrowed", lambda _: contextlib.nullcontext(False)):
        added = both - best_seconds(draw)
    whole = min(command("proofbook", "run", study, cwd=folder).seconds for _ in range(3))
    print(f"| `{study}` | {whole:.2f} | {added:.2f} | {added / (whole - added):.0%} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        small_page(Path(scratch))
        print("| Example | Seconds | Of which for phones | Added |\n|---|--:|--:|--:|")
        for name in STUDIES:
            narrow_drawings(name, Path(scratch))

"""What a report costs: a small notebook's page beside nbconvert's."""

import contextlib
import io
import tempfile
from dataclasses import replace
from pathlib import Path

import nbformat
import pandas as pd
from nbconvert import HTMLExporter

import proofbook as pb
from proofbook.study.notebook import Notebook
from proofbook.study.redaction import Redactor
from proofbook.study.report import add_report
from timing import best_seconds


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
    print(f"A page of 6 cells: {ours * 1000:.1f} ms, and {theirs * 1000:.0f} ms by nbconvert")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        small_page(Path(scratch))

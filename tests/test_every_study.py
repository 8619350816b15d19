"""What holds for all the shipped studies."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import proofbook as pb
from proofbook.agents.loading import examples
from proofbook.evidence.repro_layers.gate import gate_file
from proofbook.runs.catalogue import copy_out
from proofbook.runs.verify import verify_run
from proofbook.study.given import as_text, given_in
from proofbook.study.redaction import each_text
from support import PROJECT, commit, findings, repeated, saved_text

NOTEBOOKS = sorted((PROJECT / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)


def test_the_gallery_runs_every_example_to_a_report_that_can_be_checked(tmp_path):
    gallery = pb.run_batch(PROJECT / "params/gallery.batch.yaml")
    assert not gallery.failures
    assert sorted(each.job.notebook.path for each in gallery.outcomes) == NOTEBOOKS
    assert gallery.index.read_text(encoding="utf-8").count("<img ") == len(NOTEBOOKS)
    for run in (each.run for each in gallery.outcomes):
        assert verify_run(run.folder)[0] == verify_run(run.report)[0] == 0, run
        assert gate_file(run.folder / "manifest.json").exit_code == 0, run
        saved = saved_text(run.folder)
        assert "This is the bundled example" in saved["report.html"], run
        assert not re.search(r'(src|href)="(?!data:|#)', saved["report.html"].replace("<a href", "")), run
        for private in (tmp_path, PROJECT, sys.prefix):
            assert not [name for name, text in saved.items() if str(private) in text], run


@each_notebook
def test_plain_papermill_gives_what_the_command_gives(notebook):
    copy_out(Path())
    file = Path(f"params/{notebook.stem}.yaml")
    papermill = [sys.executable, "-m", "papermill", f"notebooks/{notebook.name}", "out.ipynb", "-f", file]
    subprocess.run(papermill, check=True)
    (folder,) = Path("outputs").glob("*/*")
    assert findings(folder) == findings(pb.run(notebook.stem, given_in(file, [])).folder)


@each_notebook
def test_a_notebook_is_stored_clean_and_states_its_limits(notebook):
    cells = json.loads(notebook.read_bytes())["cells"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
    page = PROJECT / "docs" / f"{notebook.stem.replace('_', '-')}.md"
    for path in (notebook, page):
        assert "## What this cannot tell you" in path.read_text(encoding="utf-8")


def inputs_for(study):
    """Its parameters for the bundled inputs, copied to a folder beside the working one."""
    outside = Path(shutil.copytree(PROJECT / "params/inputs", "../outside")).resolve()
    if study in ("headroom", "memory_audit", "wave_audit"):
        example = "wave_audit" if study == "wave_audit" else "memory_audit"
        repository, settings = examples.built(outside / example / "repository.yaml")
        given = {"repo": str(shutil.copytree(repository, outside / "repository", symlinks=True))}
        return given | (settings if study == example else {})
    given = as_text(given_in(PROJECT / f"params/{study}.yaml", []))
    if study in ("offset_sweep", "sealed_holdout", "cohort_audit"):
        given["cohort"] = "params/inputs/rectification/cohort.csv"
    return each_text(given, lambda text: text.replace("params/inputs", str(outside)))


@each_notebook
def test_the_repeat_command_gives_the_same_results_from_outside_inputs_after_a_further_commit(
    notebook, monkeypatch
):
    commit("project", {".gitignore": "outputs"})
    monkeypatch.chdir("project")
    run = pb.run(notebook.stem, inputs_for(notebook.stem))
    assert not run.stamp.example and verify_run(run.folder)[0] == 0
    assert not [name for name, text in saved_text(run.folder).items() if str(Path.cwd().parent) in text]
    before = findings(run.folder)
    commit(".", {"later.txt": ""})
    if notebook.stem == "headroom":
        commit("../outside/repository", {"CLAUDE.md": "later"})
    assert findings(repeated(run).folder) == before

"""A stamp names what made the numbers, whether or not the notebook declared it."""

import errno
import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import proofbook as pb
from proofbook.base import globs
from proofbook.evidence.repro_layers.gate import gate_file
from proofbook.runs.verify import verify_run
from proofbook.study import inputs, publishing
from proofbook.study.stamp import parse_stamp
from support import (
    PROJECT,
    commit,
    findings,
    git,
    repeated,
    saved_text,
    snapshot,
    write_files,
    write_notebook,
    write_study,
)


def said(run, **options):
    code, lines = verify_run(run.folder if isinstance(run, pb.Run) else Path(run), **options)
    return code, "\n".join(lines)


READS = """
import glob, os, pandas, sqlite3, subprocess
import helper
%run script.py
subprocess.run(["true"])
open("made.txt", "w").write("out")
rows = sqlite3.connect("data.db").execute("select * from t").fetchall()
found = [pandas.read_csv(data).x[0], os.getenv("PATH_MODE"), helper.K, R, rows, len(glob.glob("parts/*"))]
print(found)
"""


@pytest.mark.parametrize("write", [write_notebook, write_study])
def test_all_that_a_run_used_is_stamped_and_each_change_makes_it_stale(write, monkeypatch):
    files = {"d.csv": "x\n1\n", "helper.py": "K = 1", "script.py": "R = 1", "parts/a": ""}
    write_files(".", files)
    sqlite3.connect("data.db").executescript("create table t (x)")
    monkeypatch.setenv("PATH_MODE", "first")
    write("mine.ipynb", READS, parameters="data = 'd.csv'\nn = 1")
    first = pb.run("mine.ipynb")
    assert [(each.role, each.name) for each in first.stamp.inputs[1:]] == [
        ("code", "helper.py"),
        ("code", "script.py"),
        ("read", "d.csv"),
        ("read", "data.db"),
        ("listed", "parts"),
    ]
    assert (first.stamp.environment, first.stamp.unseen) == (["PATH_MODE"], ["the program true"])
    assert {"pandas", "python-dateutil"} <= first.stamp.versions.keys()
    assert said(first)[0] == 0 and "could not see inside the program true" in said(first)[1]

    write_files(".", {"d.csv": "x\n2\n", "helper.py": "K = 2", "script.py": "R = 2", "parts/b": ""})
    sqlite3.connect("data.db").executescript("insert into t values (1)")
    monkeypatch.setenv("PATH_MODE", "second")
    code, text = said(first)
    assert code == 3 and all(
        name in text for name in ("d.csv", "helper.py", "script.py", "parts/b", "data.db", "PATH_MODE")
    )
    assert pb.run("mine.ipynb").folder != first.folder and first.report.exists()


def test_a_module_edited_while_the_run_goes_on_is_stamped_as_it_ran():
    write_files(".", {"helper.py": "K = 1"})
    run = pb.run(
        write_study("mine.ipynb", "import helper\n!echo 'K = 222' > helper.py", headline="str(helper.K)")
    )
    assert (run.headline, run.stamp.inputs[1].digest) == ("1", hashlib.sha256(b"K = 1").hexdigest())
    assert said(run)[0] == 3


def test_a_file_that_was_looked_for_and_has_since_appeared():
    run = pb.run(write_notebook("n.ipynb", "import os; os.path.exists('override.txt')"))
    assert said(run)[0] == 0
    write_files(".", {"override.txt": ""})
    assert said(run) == (3, "stale: override.txt (read) changed since the run")


def test_a_file_that_the_run_itself_goes_on_to_change_leaves_it_intact():
    write_files(".", {"log.txt": "earlier\n"})
    run = pb.run(write_notebook("n.ipynb", "with open('log.txt', 'a+') as log: log.write('more')"))
    assert said(run)[0] == 0
    write_files(".", {"log.txt": "other"})
    assert said(run)[0] == 3


def test_variables_that_are_found_by_searching_the_environment_are_stamped(monkeypatch):
    monkeypatch.setenv("APP_MODE", "fast")
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    search = "import os; print('postgres', [v for k, v in os.environ.items() if k.startswith('APP_')])"
    run = pb.run(write_notebook("n.ipynb", search))
    assert (run.stamp.environment, run.results["outputs"][0]["text"]) == (["APP_MODE"], "postgres ['fast']")


def test_what_a_notebook_writes_into_its_out_folder_stays_beside_the_run():
    write_notebook("n.ipynb", "import os; os.mkdir('r'); open('r/model.txt', 'w').close()")
    assert pb.run("n.ipynb", out="r").report.exists() and Path("r/model.txt").exists()


def test_runs_are_no_part_of_a_folder_that_was_listed():
    write_notebook("n.ipynb", "import pathlib; list(pathlib.Path().rglob('*.csv'))")
    first, second = (pb.run("n.ipynb", out=f"runs/{name}") for name in "ab")
    assert first.stamp.id == second.stamp.id and said(first)[0] == 0


def test_results_that_are_only_logged_do_not_share_an_id():
    write_notebook("n.ipynb", "import logging, random; logging.warning(random.random())")
    assert pb.run("n.ipynb").folder != pb.run("n.ipynb").folder


def test_values_that_json_would_change_are_repeated_as_they_were():
    write_notebook("n.ipynb", "print(limit, weights, flag)", parameters="limit = 1.0\nweights = {}\nflag = 1")
    run = pb.run("n.ipynb", {"limit": float("inf"), "weights": {0: 1}, "flag": True})
    assert run.results["outputs"][0]["text"] == "inf {0: 1} True"
    assert said(run, rerun=True)[0] == 0 and repeated(run).results == run.results


def test_many_files_are_stamped_together_and_a_changed_one_is_named():
    write_files(".", {f"data/{n % 3}/{n}.txt": str(n) for n in range(60)})
    run = pb.run(write_notebook("n.ipynb", "for n in range(60): open(f'data/{n % 3}/{n}.txt').read()"))
    assert [(each.name, len(each.members)) for each in run.stamp.inputs[1:]] == [("data", 60)]
    write_files(".", {"data/1/7.txt": "edited"})
    assert said(run) == (3, "stale: data/1/7.txt (read) changed since the run")


def test_runs_that_differ_only_in_a_path_a_secret_or_their_answer_keep_their_own_folders(monkeypatch):
    write_files(".", {"2025/s.csv": "same", "2026/s.csv": "same", "project/x": ""})
    monkeypatch.chdir("project")
    write_notebook("n.ipynb", "open(data).read()", parameters="data = '../2025/s.csv'\npassword = 'one-two'")
    runs = [
        pb.run("n.ipynb", each) for each in ({}, {"data": "../2026/s.csv"}, {"password": "three-four"}, {})
    ]
    assert [len(run.stamp.inputs) for run in runs] == [2] * 4
    assert len({run.folder for run in runs}) == 3 and runs[0].folder == runs[3].folder
    write_study(
        "mine.ipynb",
        "import random; figure, axes = pb.canvas('t'); axes.plot([0, random.random()])",
        "study.figure('f', figure, '')",
    )
    assert pb.run("mine.ipynb").folder != pb.run("mine.ipynb").folder


def test_a_notebook_with_no_study_has_its_outputs_as_results_and_earns_no_layer():
    steady = pb.run(
        write_notebook("a.ipynb", "%time print(6 * 7)", "object()", "import warnings; warnings.warn('x')")
    )
    assert steady.results["outputs"] == [{"cell": 2, "text": "42"}, {"cell": 3, "text": "<object at 0x…>"}]
    assert said(steady, rerun=True)[0] == 0
    assert gate_file(steady.folder / "manifest.json").exit_code == 3
    drawn = pb.run(write_notebook("b.ipynb", "import random; random.random()"))
    assert said(drawn, rerun=True) == (3, "differs: results.json came out differently when it was run again")


def test_a_file_behind_a_link_or_newly_matched_by_a_listing_is_seen():
    write_files(".", {"store/a.csv": "1", "data/README": "", "data/node_modules/x/b.md": ""})
    Path("data/2026").symlink_to("../store")
    Path("store/up").symlink_to("..")
    folder = inputs.Input("data", "data", "relative", "folder", links=True).measured(Path("data"))
    listing = inputs.Input(
        "data", "data", "relative", "listing", patterns=["**/*.md", "!**/node_modules/**"]
    ).measured(Path("data"))
    write_files(".", {"store/a.csv": "2", "data/node_modules/c.md": ""})
    assert "data/2026/a.csv" in folder.measured(Path("data")).changed_since(folder)
    assert not listing.measured(Path("data")).changed_since(listing)
    write_files(".", {"data/deep/new.md": ""})
    assert listing.measured(Path("data")).changed_since(listing) == ["data/deep/new.md"]


def test_a_shallow_clone_is_not_the_whole_one_and_a_repeat_measures_the_same_commit(monkeypatch):
    for size in (1, 2, 3):
        commit("source", {"a.txt": "a" * size})
    git(".", "clone", "--depth", "2", Path("source").absolute().as_uri(), "clone")
    monkeypatch.chdir(write_files("project", {"x": ""}))
    steps = "head = study.repository('repo', repo, revision)"
    write_study(
        "mine.ipynb", steps, parameters="repo: str = ''\nrevision: str | None = None", headline="head"
    )
    run = pb.run("mine.ipynb", {"repo": "../clone"})
    git("../clone", "fetch", "--unshallow")
    assert said(run) == (3, "stale: the depth of clone's history (repo) changed since the run")
    commit("../clone", {"a.txt": "later"})
    again = repeated(run)
    assert findings(again.folder) == findings(run.folder) and again.stamp.id != run.stamp.id


def test_a_copied_project_is_checked_against_its_own_input_from_anywhere(monkeypatch, tmp_path):
    monkeypatch.chdir(write_files("a", {"s.csv": "1"}))
    pb.run(write_study("mine.ipynb", "text = open('s.csv').read()", headline="text"), out="trend")
    monkeypatch.chdir(write_files(tmp_path / "else", {"s.csv": "unrelated"}))
    write_files(shutil.copytree("../a", "../b"), {"s.csv": "2"})
    assert said("../b/trend") == (3, "stale: s.csv (read) changed since the run")
    Path("../a").rename("../c")
    assert said("../c/trend", rerun=True)[0] == 0


LEAKS = """
import os, pandas, pathlib
os.environ["LATE_TOKEN"] = "set-" + "in-the-kernel"
texts = [str(each) for each in study.input("data", data).iterdir()]
texts += [api_token, os.environ["MY_KEY"], os.environ["LATE_TOKEN"]]
study.table("texts", pandas.DataFrame({"text": texts}))
figure, axes = pb.canvas(f'{texts[0]} {texts[0]}')
axes.barh(texts, range(4))
study.figure("f", figure, texts[0])
print(texts, tokenizer, os.listdir(study.input("logs", "../logs")))
"""


def test_no_output_holds_a_path_or_a_secret(monkeypatch, tmp_path):
    home = write_files(tmp_path / "home/someone", {"data/a.csv": "1", "project/x": ""})
    write_files(home, {"logs/" + re.sub(r"\W", "-", str(home / "project")) + "/1.jsonl": ""})
    monkeypatch.chdir(home / "project")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("MY_KEY", "PRINTEDFAKE")
    write_study(
        "mine.ipynb",
        LEAKS,
        parameters="data: str = ''\napi_token = ''\ntokenizer = 'gpt2'",
        headline="texts[0]",
    )
    run = pb.run("mine.ipynb", {"data": home / "data", "api_token": "FAKETOKEN123"})
    assert run.table("texts")["text"].tolist() == ["data/a.csv", "[masked]", "[masked]", "[masked]"]
    saved = saved_text(run.folder)
    for private in ("someone", "FAKETOKEN123", "PRINTEDFAKE", "set-in-the-kernel"):
        assert not [name for name, text in saved.items() if private in text]
    assert not [
        path
        for path in Path(os.environ["PROOFBOOK_CACHE"]).rglob("*")
        if path.is_file() and b"FAKETOKEN" in path.read_bytes()
    ]
    assert run.stamp.parameters["tokenizer"] == "gpt2" and '-r api_token "$API_TOKEN"' in run.stamp.command
    with pytest.raises(pb.InputError, match="set the variable API_TOKEN"):
        said(run, rerun=True)
    monkeypatch.setenv("API_TOKEN", "FAKETOKEN123")
    assert said(run, rerun=True)[0] == 0


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("name", ["report.md", "manifest.json", ".gitattributes", "tables"])
def test_a_file_that_no_stamp_lists_is_never_replaced(name, force):
    write_study("mine.ipynb", "import pandas; study.table('t', pandas.DataFrame({'a': [1]}))")
    before = snapshot(write_files("mine", {name: "a week of writing"}))
    with pytest.raises(pb.InputError, match=f"holds {name}"):
        pb.run("mine.ipynb", out="mine", force=force)
    assert snapshot("mine") == before


def test_checkpoints_repositories_and_links_are_someones_work():
    write_study()
    write_files(
        ".",
        {
            "res/.ipynb_checkpoints/a.ipynb": "only copy",
            "res/project/.git/HEAD": "x",
            "res.failed.ipynb": "mine",
        },
    )
    Path("res/link").symlink_to(Path.cwd())
    with pytest.raises(pb.InputError, match=r"holds \.ipynb_checkpoints, link and project"):
        pb.run("mine.ipynb", out="res")
    pb.run("mine.ipynb", out="res", force=True)
    assert all(
        map(
            os.path.lexists,
            ["res/.ipynb_checkpoints/a.ipynb", "res/project/.git/HEAD", "res/link", "res.failed.ipynb"],
        )
    )


def test_a_full_disk_or_an_unwritable_cache_is_met_before_any_cell_runs(monkeypatch):
    write_notebook("n.ipynb", "open('ran', 'w')")
    with monkeypatch.context() as patch:
        patch.setenv("PROOFBOOK_CACHE", str(Path("n.ipynb/cache").absolute()))
        with pytest.raises(pb.InputError, match="set PROOFBOOK_CACHE"):
            pb.run("n.ipynb")
    monkeypatch.setattr(publishing, "MIN_FREE_BYTES", 10**18)
    with pytest.raises(pb.InputError, match="is full"):
        pb.run("n.ipynb")
    assert [path.name for path in Path().iterdir()] == ["n.ipynb"]


def test_a_disk_that_fills_up_at_the_end_leaves_the_last_run_and_no_litter(monkeypatch):
    pb.run(write_study(), out="runs/kept")
    before = snapshot("runs")

    def fills_up(source, target):
        write_files(target, {"half": ""})
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "move", fills_up)
    with pytest.raises(OSError, match="No space"):
        pb.run("mine.ipynb", {"n": 2}, out="runs/kept")
    assert snapshot("runs") == before


def test_a_second_study_in_one_run_is_refused():
    write_notebook(
        "n.ipynb", "import proofbook as pb\nfor name in 'ab': pb.Study(name, globals()).finish('')"
    )
    with pytest.raises(pb.InputError, match="a run holds one Study"):
        pb.run("n.ipynb")


def test_a_notebook_that_runs_itself_is_refused():
    write_notebook("n.ipynb", "import proofbook; proofbook.run('n.ipynb')")
    with pytest.raises(pb.InputError, match="would run itself"):
        pb.run("n.ipynb")


def test_papermill_writes_the_folder_and_report_completes_it(cli):
    def papermill(name):
        command = [sys.executable, "-m", "papermill", "mine.ipynb", "out.ipynb", "-p", name, "5"]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    write_files(".", {"d.txt": "7"})
    steps = "import os; os.environ['LATE_TOKEN'] = 'late-' + 'secret'; print(os.environ['LATE_TOKEN'])"
    steps += "\ntotal = count * int(open('d.txt').read())"
    write_study(
        "mine.ipynb",
        steps,
        parameters="# Parameters\ncount: int = 1\nprint(count)\nother = 2",
        headline="str(total)",
    )
    assert "did you mean 'count'" in papermill("cuont").stderr
    assert "a cell failed" in cli("report", "out.ipynb").stderr
    assert papermill("count").returncode == 0
    (folder,) = Path("outputs/mine").iterdir()
    assert (pb.load_run(folder).headline, pb.load_run(folder).report.name) == ("35", "report.md")
    assert cli("report", "out.ipynb").returncode == 0
    run = pb.load_run(folder)
    assert (run.stamp.id, run.stamp.parameters) == (folder.name, {"count": 5, "other": 2})
    assert run.stamp.command == "proofbook run mine.ipynb -p count 5"
    assert [each.name for each in run.stamp.inputs] == ["mine.ipynb", "d.txt"]
    assert said(run.report, rerun=True)[0] == 0 and "late-secret" not in str(saved_text(folder))
    assert papermill("count").returncode == 0 and run.report.exists()
    write_files(
        ".", {"out.ipynb": Path("out.ipynb").read_text(encoding="utf-8").replace("count *", "count +")}
    )
    assert "its code is not what made" in cli("report", "out.ipynb").stderr


@given(
    name=st.text("ab/.", min_size=1, max_size=8),
    pattern=st.sampled_from(["*.a", "a*b", "*/b", "a/*", "*[ab]"]),
)
def test_a_pattern_of_format_1_matches_what_it_did(name, pattern):
    assume(all(part not in ("", ".", "..") for part in name.split("/")))
    statement = json.loads(
        next(PROJECT.glob("tests/stored/format-1/runs/mine/*/provenance.json")).read_bytes()
    )
    statement["predicate"]["buildDefinition"]["resolvedDependencies"][-1]["annotations"]["patterns"] = [
        pattern
    ]
    assert globs.matcher(parse_stamp(statement, "").inputs[-1].patterns)(name) == fnmatchcase(name, pattern)

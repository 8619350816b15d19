"""Each fault of stock papermill, and what proofbook does instead."""

import json
import os
import sys
from pathlib import Path

import pytest

import proofbook as pb
from support import findings, saved_text, snapshot, write_files, write_notebook, write_study


@pytest.fixture(params=["forked", "fresh"])
def either_kernel(request, monkeypatch):
    """macOS and Windows start a fresh interpreter for each run."""
    if request.param == "fresh":
        monkeypatch.setenv("PROOFBOOK_FRESH_KERNELS", "1")


@pytest.mark.parametrize("leave", ["import sys; sys.exit(0)", "raise SystemExit", "exit()"])
def test_leaving_early_is_a_failure(run, leave):
    write_notebook("n.ipynb", leave, "open('reached', 'w')")
    with pytest.raises(pb.InputError, match=r"cell 2 .*(did not run to its end)"):
        run("n.ipynb")
    assert not list(Path("outputs").rglob("provenance.json"))


def test_a_dead_kernel_fails_the_run_and_names_the_cell(run, either_kernel):
    write_notebook("n.ipynb", "first = 1", "import os; os._exit(9)", "last = 1")
    with pytest.raises(pb.InputError, match=r"kernel died in cell 3 \(import os"):
        run("n.ipynb")
    (kept,) = Path("outputs/n").iterdir()
    assert json.loads(kept.read_bytes())["cells"][-1]["execution_count"] is None


def test_a_failed_run_leaves_the_last_good_one_and_keeps_its_notebook_apart(cli):
    write_study("mine.ipynb", "1 / n")
    pb.run("mine.ipynb", out="kept")
    before = snapshot("kept")
    done = cli("run", "mine.ipynb", "-p", "n", 0, "--out", "kept")
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        "proofbook: cell 4 (1 / n) raised ZeroDivisionError: division by zero",
        "The notebook as far as it ran: kept.failed.ipynb",
    ]
    assert snapshot("kept") == before
    assert "ZeroDivisionError" in Path("kept.failed.ipynb").read_text(encoding="utf-8")
    pb.run("mine.ipynb", {"n": 2}, out="kept")
    assert not Path("kept.failed.ipynb").exists()


@pytest.mark.parametrize("name", ["notes.txt", "report.md", "figures/sketch.png"])
def test_a_folder_with_someones_notes_is_replaced_only_by_force(name):
    write_study()
    write_files(pb.run("mine.ipynb", out="kept").folder, {name: "my notes"})
    before = snapshot("kept")
    with pytest.raises(pb.InputError, match=f"holds {name}.*--force"):
        pb.run("mine.ipynb", {"n": 2}, out="kept")
    assert snapshot("kept") == before
    assert pb.run("mine.ipynb", {"n": 2}, out="kept", force=True).headline == "n is 2"
    assert (Path("kept", name).read_bytes() == b"my notes") == (name != "report.md")


def test_a_folder_that_no_run_wrote_is_not_replaced():
    write_study()
    write_files("thesis", {"chapter.txt": "words"})
    with pytest.raises(pb.InputError, match=r"holds chapter\.txt"):
        pb.run("mine.ipynb", out="thesis")


def test_kernelspecs_and_startup_files_have_no_say(run, either_kernel, monkeypatch, tmp_path):
    spec = {"argv": ["no-such-python"], "display_name": "Other", "language": "python"}
    write_files(
        tmp_path,
        {
            "jupyter/kernels/python3/kernel.json": json.dumps(spec),
            "ipython/profile_default/startup/00.py": "planted = 1",
            "startup.py": "planted = 2",
        },
    )
    for name, path in {
        "JUPYTER_PATH": "jupyter",
        "IPYTHONDIR": "ipython",
        "PYTHONSTARTUP": "startup.py",
    }.items():
        monkeypatch.setenv(name, str(tmp_path / path))
    same = f"import sys; assert sys.executable == {sys.executable!r}"
    assert run(write_study("mine.ipynb", same, headline="str('planted' in globals())")).headline == "False"


@pytest.mark.skipif(os.name != "posix", reason="Windows has no IPC sockets")
def test_a_kernel_listens_on_private_sockets_even_when_the_temporary_folder_is_deep(cli, tmp_path):
    deep = tmp_path / ("d" * 110)
    deep.mkdir()
    look = """
import ipykernel, os, psutil
link = ipykernel.get_connection_info(unpack=True)
mode = os.stat(os.path.dirname(link["ip"])).st_mode & 0o777
ports = [each.laddr.ip for each in psutil.Process().net_connections("inet")]
"""
    write_study("mine.ipynb", look, headline="f'{link[\"transport\"]} {mode:o} {ports}'")
    said = cli("run", "mine.ipynb", env=os.environ | {"TMPDIR": str(deep)}).stdout
    # ipykernel keeps one loopback port, on which forked children hand in what they print.
    assert said.startswith("ipc 700 ['127.0.0.1']")


def test_kernels_do_not_share_random_numbers(run):
    draw = "import random, numpy; drawn = f'{random.random()} {numpy.random.random()}'"
    write_study("mine.ipynb", draw, headline="drawn")
    first, second = (run("mine.ipynb").headline.split() for _ in range(2))
    assert first[0] != second[0] and first[1] != second[1]


def test_plain_figures_and_the_output_of_subprocesses_reach_the_report(run, either_kernel):
    child = "import subprocess, sys, time; subprocess.run([sys.executable, '-c', 'print(6 * 7, 42)'])"
    write_notebook(
        "n.ipynb", child + "; time.sleep(.5)", "from matplotlib import pyplot; pyplot.plot([1, 2]);"
    )
    page = run("n.ipynb").report.read_text(encoding="utf-8")
    assert "42 42" in page and "data:image/png" in page


def test_a_fresh_kernel_gives_the_results_of_a_forked_one(monkeypatch):
    forked = pb.run("headroom", out="forked")
    monkeypatch.setenv("PROOFBOOK_FRESH_KERNELS", "1")
    assert findings(pb.run("headroom", out="fresh").folder) == findings(forked.folder)


def test_a_study_that_is_never_finished_is_a_failure(run):
    write_notebook("n.ipynb", "import proofbook as pb; study = pb.Study('n', globals())")
    with pytest.raises(pb.InputError, match="never called its finish"):
        run("n.ipynb")


def test_a_failed_notebook_holds_no_path_of_this_machine(run, tmp_path):
    write_files(".", {"helper.py": "import json\ndef fail(): json.loads('{')"})
    write_study("mine.ipynb", "import helper; helper.fail()", parameters="where: str | None = None")
    with pytest.raises(pb.InputError, match="JSONDecodeError"):
        run("mine.ipynb", where=str(tmp_path / "data.csv"))
    (text,) = saved_text("outputs").values()
    assert "helper.py" in text
    assert not any(str(path) in text for path in (tmp_path, sys.prefix, sys.base_prefix))

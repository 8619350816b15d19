import csv
import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

import proofbook as pb
from proofbook.runs.verify import verify_run
from support import COMMAND, findings, has_ended, wait_until, write_files, write_study

# Run 2 says which process it is, then waits for as long as the file `hold` is there.
HELD = """
import os, pathlib, time
if n == 2:
    pathlib.Path("pid").write_text(str(os.getpid()))
    while os.path.exists("hold"):
        time.sleep(0.05)
"""


def batch(*runs, name="batch.yaml"):
    write_files(".", {name: json.dumps({"runs": runs})})
    return name


def grid(*values, name="batch.yaml", **entry):
    return batch({"study": "mine.ipynb", "grid": {"n": values}, **entry}, name=name)


def summary():
    with Path("outputs/summary.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def reused(file="batch.yaml"):
    done = pb.run_batch(file, jobs=1)
    assert not done.failures
    return [outcome.reused for outcome in done.outcomes]


def held_kernel():
    return int(wait_until(lambda: Path("pid").exists() and Path("pid").read_text(encoding="utf-8")))


def test_a_grid_is_a_product_and_one_failure_stops_nothing(cli):
    write_study("mine.ipynb", "study.metric('ratio', k / n)", parameters="n: int = 1\nk: int = 1\nwho = 'a'")
    file = batch({"study": "mine.ipynb", "grid": {"n": [0, 2], "k": [1, 3]}}, {"study": "repro-layers"})
    done = cli("batch", file, "-p", "who", "=SUM(A1)")
    assert done.returncode == 1
    assert done.stdout.startswith("5 runs: 3 made, 0 reused, 2 could not run")
    assert done.stderr.count("ZeroDivisionError") == 2
    rows = summary()
    assert [row["metric.ratio"] for row in rows] == ["", "", "0.5", "1.5", ""]
    assert [row["status"] for row in rows] == ["failed"] * 2 + ["finished"] * 3
    assert rows[2]["param.who"] == "'=SUM(A1)"
    index = Path("outputs/index.html").read_text(encoding="utf-8")
    assert all(
        f'href="{row["report"]}"' in index and Path("outputs", row["report"]).exists() for row in rows[2:]
    )


def test_check_turns_the_worst_verdict_into_the_exit_code(cli):
    write_study("mine.ipynb", "study.check('small', 'pass' if n < 2 else 'open', 'why')")
    assert cli("batch", grid(1, 2)).returncode == 0
    assert cli("batch", grid(1, 2), "--check").returncode == 2


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"study": "hedroom"}, "entry 2: unknown study 'hedroom'; did you mean 'headroom'"),
        ({"study": "mine.ipynb", "grid": {"n": [1, "x"]}}, "entry 2: parameter 'n' must be int"),
        ({"study": "mine.ipynb", "grid": {"n": []}}, "has no values"),
        ({"study": "mine.ipynb", "grid": {"n": [1]}, "params": {"n": 1}}, "in params too"),
        ({"study": "mine.ipynb", "parms": {}}, "did you mean 'params'"),
        ({"study": "mine.ipynb", "grid": dict.fromkeys("abcdefghij", tuple(range(10)))}, "from 1 to 10,000"),
    ],
)
def test_a_bad_entry_is_refused_before_anything_runs(entry, message):
    write_study()
    with pytest.raises(pb.InputError, match=message):
        pb.run_batch(batch({"study": "mine.ipynb"}, entry))
    assert not Path("outputs").exists()


def test_a_parameter_that_no_run_declares_is_refused():
    write_study()
    with pytest.raises(pb.InputError, match="unknown parameter 'm'"):
        pb.run_batch(grid(1), {"m": 1})


def test_a_run_in_a_batch_is_the_run_alone_whatever_ran_before_it():
    vandal = "import swisseph, pandas; swisseph.set_sid_mode(3); pandas.DataFrame.mean = None"
    write_study("mine.ipynb", vandal)
    small = {"offsets": [0, 5], "radii": [15]}
    sweeps = {"study": "offset-sweep", "params": small, "grid": {"ayanamsa": ["raman", "lahiri"]}}
    _, raman, lahiri = (
        each.run for each in pb.run_batch(batch({"study": "mine.ipynb"}, sweeps), jobs=1).outcomes
    )
    alone = subprocess.run(
        [*COMMAND, "run", "offset-sweep", "-p", "offsets", "0,5", "-p", "radii", "15", "--out", "alone"]
    )
    assert alone.returncode == 0
    assert findings(lahiri.folder) == findings("alone") != findings(raman.folder)


class TestReuse:
    @pytest.fixture(autouse=True)
    def _finished_batch(self):
        write_files(".", {"data/a.txt": "1", "helper.py": "K = 1", "read.txt": ""})
        write_study(
            "mine.ipynb",
            "import helper, os; study.input('data', 'data'); os.getenv('MODE'); open('read.txt')",
        )
        assert reused(grid(1, reuse=True)) == [False]

    def test_only_new_runs_are_made(self):
        assert reused(grid(1, 2, reuse=True)) == [True, False]

    def test_without_being_asked_it_runs_again(self):
        assert reused(grid(1)) == [False]

    def test_a_changed_variable_stops_it(self, monkeypatch):
        monkeypatch.setenv("MODE", "other")
        assert reused() == [False]

    @pytest.mark.parametrize(
        "change",
        [
            {"data/a.txt": "2"},
            {"data/new.txt": ""},
            {"data/a.txt": None},
            {"helper.py": "K = 22"},
            {"read.txt": "new"},
        ],
    )
    def test_a_changed_input_or_module_stops_it(self, change):
        write_files(".", change)
        assert reused() == [False]
        assert reused() == [True]

    def test_an_edited_notebook_stops_it(self):
        write_study("mine.ipynb", "import helper; study.input('data', 'data')  # edited")
        assert reused() == [False]

    def test_another_version_of_a_package_stops_it(self, monkeypatch):
        monkeypatch.setattr("proofbook.study.software.version_of", lambda package: "0.0")
        assert reused() == [False]

    def test_an_edited_output_is_neither_reused_nor_lost(self):
        (report,) = Path("outputs").glob("mine/*/report.md")
        report.write_text("my notes", encoding="utf-8")
        assert "holds report.md" in pb.run_batch("batch.yaml").failures[0].error
        assert report.read_text(encoding="utf-8") == "my notes"


def test_a_run_that_depends_on_more_than_it_records_is_never_reused():
    write_study("mine.ipynb", "study.never_reuse('it reads the clock')")
    assert reused(grid(1, reuse=True)) == reused() == [False]


def test_a_shipped_study_is_reused_unless_the_entry_says_otherwise():
    assert reused(batch({"study": "repro-layers"})) + reused() == [False, True]
    assert reused(batch({"study": "repro-layers", "reuse": False})) == [False]


def test_a_run_that_hangs_is_ended_and_the_batch_goes_on(capsys):
    write_study("mine.ipynb", HELD)
    write_files(".", {"hold": ""})
    pb.run("mine.ipynb")
    hung, after = pb.run_batch(
        batch({"study": "mine.ipynb", "params": {"n": 2}, "timeout": 4}, {"study": "mine.ipynb"}), jobs=1
    ).outcomes
    assert "its time ran out in cell 4" in hung.error and after.run.headline == "n is 1"
    assert "Running 1 of 2: mine n=2" in capsys.readouterr().err
    wait_until(lambda: has_ended(held_kernel()), 20)


def test_someones_own_index_page_is_not_overwritten():
    write_study()
    write_files("outputs", {"index.html": "my site"})
    with pytest.raises(pb.InputError, match=r"index\.html is not as a batch wrote it"):
        pb.run_batch(grid(1))


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGINT", "SIGKILL"])
def test_a_stopped_batch_leaves_no_kernel_and_no_half_run_and_resumes(stop):
    write_study("mine.ipynb", HELD)
    write_files(".", {"hold": ""})
    # A shell's background job, such as a CI step, starts with SIGINT ignored.
    process = psutil.Popen(
        [*COMMAND, "batch", grid(1, 2, 3), "--jobs", "1"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    kernel = held_kernel()
    if stop == "SIGTERM":
        wait_until(lambda: Path("outputs/summary.csv").exists() and "n is 1" in summary()[0]["headline"])
    family = [each.pid for each in process.children(recursive=True)]
    assert kernel in family
    process.send_signal(getattr(signal, stop))
    assert process.wait(60) != 0
    wait_until(lambda: all(map(has_ended, family)), 20)
    (finished,) = (each for each in Path("outputs/mine").iterdir() if each.is_dir())
    assert verify_run(finished)[0] == 0
    Path("hold").unlink()
    assert reused() == [True, False, False]
    assert stop != "SIGTERM" or reused() == [False] * 3


def test_two_batches_into_one_folder_lose_nothing():
    write_study()
    files = [grid(1, 2, 3, name="a.yaml"), grid(3, 2, 4, name="b.yaml")]
    assert [each.wait(120) for each in [subprocess.Popen([*COMMAND, "batch", file]) for file in files]] == [
        0,
        0,
    ]
    assert sorted(row["headline"] for row in summary()) == [f"n is {n}" for n in (1, 2, 3, 4)]
    assert [verify_run(folder)[0] for folder in Path("outputs/mine").iterdir()] == [0] * 4


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback, with a cache of their own as on another machine."""
    with ExitStack() as stack:

        def start(*arguments):
            shared = ["--scheduler-file", "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
            command = [
                sys.executable,
                "-m",
                "dask",
                *arguments,
                *shared,
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            process = psutil.Popen(command, env=os.environ | {"PROOFBOOK_CACHE": str(tmp_path / "theirs")})
            stack.callback(lambda: has_ended(process.pid) or (process.kill(), process.wait()))
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        file = Path("scheduler.json")
        wait_until(lambda: file.exists() and file.read_bytes().endswith(b"}"))
        yield json.loads(file.read_bytes())["address"], workers


def test_a_cluster_gives_the_same_results_and_survives_a_killed_worker(cluster):
    address, workers = cluster
    write_study("mine.ipynb", HELD, "import pandas; study.table('t', pandas.DataFrame({'third': [n / 3]}))")
    write_files(".", {"hold": ""})
    process = subprocess.Popen([*COMMAND, "batch", grid(1, 2, 3, 4, reuse=True), "--scheduler", address])
    kernel = held_kernel()
    (victim,) = (each for each in workers if kernel in [child.pid for child in each.children(recursive=True)])
    victim.kill()
    wait_until(lambda: has_ended(kernel))
    Path("hold").unlink()
    assert process.wait(120) == 0
    here = pb.run_batch("batch.yaml", out="here").outcomes
    there = pb.run_batch("batch.yaml").outcomes
    assert all(each.reused for each in there)
    assert [findings(each.run.folder) for each in there] == [findings(each.run.folder) for each in here]

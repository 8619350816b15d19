"""`mutation-table` on small real projects, with a test for each trap that it must not fall into."""

import json
import py_compile
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from proofbook import InputError
from proofbook.evidence.mutation_table import checks as mutation_findings
from proofbook.evidence.mutation_table import figures
from proofbook.evidence.mutation_table.copies import import_roots, project_files
from proofbook.evidence.mutation_table.mutation_runs import run_mutations
from proofbook.evidence.mutation_table.mutations import Mutation, read_mutations
from support import PROJECT, commit, saved_text, snapshot, write_files

GUARD = "LIMIT = 5\nSPARE = 0\n"
TEST = "import guard\ndef test_limit(): assert guard.LIMIT == 5\ndef test_other(): pass\n"
FLAT = {"guard.py": GUARD, "test_guard.py": TEST}
FATAL = {"find": "LIMIT = 5", "replace": "LIMIT = 6"}
HARMLESS = {"find": "SPARE = 0", "replace": "SPARE = 1"}


@pytest.fixture(autouse=True)
def _quick_pytest(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def write_mutations(*edits, file="guard.py"):
    entries = [{"id": f"m{at}", "file": file} | edit for at, edit in enumerate(edits)]
    return write_files(".", {"mutations.yaml": json.dumps(entries)}) / "mutations.yaml"


def campaign(files, *edits, file="guard.py", **options):
    repo = write_files("repo", files)
    names = project_files(repo)
    return run_mutations(
        repo, names, read_mutations(write_mutations(*edits, file=file), repo, names), **options
    )


def outcomes(done):
    return [trial.outcome for trial in done.trials]


def statuses(done):
    return {name: check.status for name, check in mutation_findings.checks(done).items()}


def on_import(code):
    return {"find": "SPARE = 0", "replace": code}


def hanging(record):
    """A mutation that starts a child, says which processes and folder are in use, and never ends."""
    return on_import(
        "import os, subprocess, sys, time\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'])\n"
        f"print(os.getpid(), child.pid, os.getcwd(), sep='\\n', file=open({str(record)!r}, 'w'), flush=True)\n"
        "time.sleep(99)"
    )


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_all_gone(record):
    *pids, folder = record.read_text("utf-8").splitlines()
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
                return False
    return not Path(folder).exists()


def test_example_has_one_survivor_which_then_gains_a_witness(run, tmp_path):
    first = run("mutation-table", jobs=2)
    table = first.table("mutations")
    assert table["outcome"].tolist() == ["killed", "killed", "killed", "survived"]
    assert table["red"].tolist() == [3, 1, 1, 0]
    assert table["single_witness"].tolist() == [False, True, True, False]
    assert first.verdict == "fail"

    shutil.copytree(PROJECT / "params/inputs/mutation_table", "own")
    edge = "from test_tickets import *\ndef test_edge(): assert admits(KEY, 'guest', 100, SIGNED, 160)"
    write_files("own/project", {"test_edge.py": edge})
    second = run(
        "mutation-table", repo="own/project", mutations="own/mutations.yaml", previous=str(first.folder)
    )
    assert second.table("changes").to_numpy().tolist() == [
        ["expire-a-second-early", "survived", "killed", True, "test_edge"]
    ]
    assert second.verdict == "pass"
    assert not any(str(tmp_path) in text for text in saved_text(second.folder).values())


def installed(tmp_path, line):
    """A command whose interpreter reads a .pth file, which is all that an editable install is."""
    write_files(tmp_path, {"site/editable.pth": line})
    code = f"import site, sys, pytest; site.addsitedir({str(tmp_path / 'site')!r}); sys.exit(pytest.main())"
    return ["python", "-c", code]


SRC = {"src/guard/__init__.py": GUARD, "tests/test_guard.py": TEST}


def test_the_copy_comes_before_an_editable_install(tmp_path):
    command = installed(tmp_path, str(tmp_path / "repo/src"))
    done = campaign(SRC, FATAL, HARMLESS, file="src/guard/__init__.py", command=command)
    assert outcomes(done) == ["killed", "survived"]
    assert statuses(done) == {
        "all_killed": "fail",
        "expected_tests": "n/a",
        "controls": "pass",
        "canary": "pass",
    }


def test_the_canary_exposes_tests_that_import_the_original(tmp_path):
    command = installed(tmp_path, f"import sys; sys.path.insert(0, {str(tmp_path / 'repo/src')!r})")
    done = campaign(SRC, FATAL, file="src/guard/__init__.py", command=command)
    assert outcomes(done) == ["invalid"]
    assert statuses(done)["canary"] == statuses(done)["all_killed"] == "open"


def test_no_bytecode_is_copied_or_written():
    write_files("repo", FLAT)
    py_compile.compile("repo/guard.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    clean = "import glob\ndef test_clean(): assert not glob.glob('**/*.pyc', recursive=True)"
    assert outcomes(campaign({"test_clean.py": clean}, FATAL)) == ["killed"]


def test_a_suite_that_did_not_run_as_the_control_did_is_invalid():
    lazy = "def test_lazy(): import guard\ndef test_after(): pass"
    broken = [
        on_import("def ("),
        on_import("import os; os._exit(0)"),
        on_import("import pytest; pytest.exit('', 0)"),
    ]
    done = campaign(
        {"guard.py": GUARD, "test_lazy.py": lazy}, *broken, on_import("import pytest; pytest.skip()")
    )
    assert outcomes(done) == ["invalid"] * 4
    assert statuses(done)["all_killed"] == "open"


def test_a_collection_error_is_no_kill():
    (trial,) = campaign(FLAT, on_import("missing_name")).trials
    assert (trial.outcome, trial.note) == ("invalid", "2 tests of the control did not run")


def test_children_end_with_a_time_out(tmp_path):
    done = campaign(FLAT, hanging(tmp_path / "record"), timeout_seconds=5)
    assert (outcomes(done), statuses(done)["all_killed"]) == (["timeout"], "open")
    assert eventually(lambda: is_all_gone(tmp_path / "record"))


def on_runs(numbers, counter, statement):
    """A test that executes `statement` in just these runs of the suite, counted from 1."""
    return (
        "import os\ndef test_flaky():\n"
        f"    with open({str(counter)!r}, 'ab', buffering=0) as runs:\n"
        "        runs.write(b'x')\n"
        f"        if runs.tell() in {numbers}: {statement}"
    )


@pytest.mark.parametrize(
    ("red_runs", "jobs"),
    [([2, 3, 4], 1), ([1, 3, 4], 1), ([3, 5], 2)],
    ids=["closing control", "opening control", "second of each pair"],
)
def test_a_flaky_test_kills_nothing(red_runs, jobs, tmp_path):
    flaky = on_runs(red_runs, tmp_path / "runs", "assert False")
    done = campaign(FLAT | {"test_flaky.py": flaky}, HARMLESS, FATAL, jobs=jobs)
    assert [(trial.outcome, trial.red) for trial in done.trials] == [
        ("survived", ()),
        ("killed", ("test_guard.py::test_limit",)),
    ]
    assert (done.flaky, statuses(done)["controls"]) == (["test_flaky.py::test_flaky"], "open")


def test_no_kill_stands_without_a_closing_control(tmp_path):
    done = campaign(FLAT | {"test_flaky.py": on_runs([3], tmp_path / "runs", "os._exit(0)")}, FATAL)
    assert (outcomes(done), statuses(done)["controls"]) == (["invalid"], "fail")


@pytest.mark.parametrize(
    ("files", "command", "cause"),
    [
        ({"test_red.py": "def test_red(): assert 0"}, None, "red with no mutation: test_red.py::test_red"),
        ({}, "pytest absent.py", "reported no tests .*not found: absent.py"),
        ({}, "no-such-program", "could not start"),
    ],
)
def test_a_suite_that_is_not_green_is_refused(files, command, cause):
    with pytest.raises(InputError, match=cause):
        campaign(FLAT | files, FATAL, command=command)


BY_COMMAND = "-m proofbook run mutation-table -p repo repo -p mutations mutations.yaml"
BY_LIBRARY = """
from pathlib import Path
from proofbook.evidence.mutation_table import copies
from proofbook.evidence.mutation_table import mutation_runs
from proofbook.evidence.mutation_table import mutations
repo = Path("repo")
files = copies.project_files(repo)
mutation_runs.run_mutations(repo, files, mutations.read_mutations(Path("mutations.yaml"), repo, files))
"""


@pytest.mark.parametrize(
    ("arguments", "stop"),
    [(BY_COMMAND.split(), "SIGTERM"), (BY_COMMAND.split(), "SIGKILL"), (["-c", BY_LIBRARY], "SIGKILL")],
    ids=["command ended", "command killed", "library killed"],
)
def test_a_stopped_run_leaves_nothing_behind(arguments, stop, tmp_path):
    commit("repo", FLAT)
    record, before = tmp_path / "record", snapshot("repo")
    write_mutations(hanging(record))
    with subprocess.Popen([sys.executable, *arguments]) as process:
        started = eventually(lambda: record.exists() and record.read_text("utf-8").count("\n") == 3)
        process.send_signal(getattr(signal, stop))
    assert started
    assert eventually(lambda: is_all_gone(record))
    assert snapshot("repo") == before


def test_uncommitted_work_is_tested_and_no_write_reaches_it(tmp_path):
    commit("repo", {"guard.py": "LIMIT = 4\n", "deleted.py": "", "data.txt": "kept", ".gitignore": "secret"})
    Path("repo/link").symlink_to(tmp_path / "repo/data.txt")
    writing = "import os\ndef test_write(): open('link', 'w'); assert not os.path.exists('secret')"
    write_files("repo", FLAT | {"deleted.py": None, "secret": "", "test_write.py": writing})
    before = snapshot("repo")
    assert outcomes(campaign({}, FATAL, command=["pytest", str(tmp_path / "repo")])) == ["killed"]
    assert snapshot("repo") == before


def test_expected_tests_must_go_red_even_past_a_projects_own_x():
    more = {"test_more.py": TEST, "pytest.ini": "[pytest]\naddopts = -x"}
    done = campaign(FLAT | more, FATAL | {"expect": ["test_more.py", "test_other"]})
    table, witnesses = mutation_findings.mutation_table(done), mutation_findings.witness_table(done)
    assert table[["red", "note"]].to_numpy().tolist() == [[2, "test_other stayed green"]]
    assert statuses(done)["expected_tests"] == "fail"
    assert [
        each.get_text() for each in figures.mutation_matrix(table, witnesses).axes[0].get_xticklabels()
    ] == ["limit"]
    with pytest.raises(InputError, match="expects test_lim, which the command does not run"):
        campaign({}, FATAL | {"expect": "test_lim"})


def test_a_mutation_may_name_the_tests_to_run():
    others = {
        "test_blind.py": "import guard\ndef test_blind(): pass",
        "test_red.py": "def test_red(): assert 0",
    }
    done = campaign(FLAT | others, FATAL | {"tests": "test_guard.py"}, FATAL | {"tests": ["test_blind.py"]})
    assert [(trial.outcome, trial.note) for trial in done.trials] == [
        ("killed", ""),
        ("survived", "only test_blind.py ran"),
    ]


def test_any_runner_that_writes_junit_will_do():
    runner = (
        "import sys\n"
        "mark = '' if 'LIMIT = 5' in open('limit.txt').read() else '<failure/>'\n"
        "open(sys.argv[1], 'w').write(f'<testsuite><testcase classname=\"A\" name=\"b\">{mark}</testcase></testsuite>')"
    )
    files = {"limit.txt": GUARD, "runner.py": runner}
    done = campaign(files, FATAL, HARMLESS, file="limit.txt", command="python runner.py {junit}")
    assert [(trial.outcome, trial.red) for trial in done.trials] == [("killed", ("A::b",)), ("survived", ())]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"find": "LIMIT = 7"}, "'m1': find is not in guard.py"),
        ({"find": " = "}, "'m1': find matches more than once"),
        ({"replace": "LIMIT = 5"}, "'m1': replace is the same"),
        ({"replace": None}, "entry 2, replace"),
        ({"file": "../mutations.yaml"}, "outside the project"),
        ({"file": "gaurd.py"}, "not in the project"),
        ({"id": "m0"}, "the id m0 is given twice"),
    ],
)
def test_a_bad_mutation_is_refused_before_any_test_runs(edit, cause):
    with pytest.raises(InputError, match=f"mutations.yaml: .*{cause}"):
        campaign(FLAT, FATAL, FATAL | edit, command="no-such-program")


def test_too_many_mutations_are_refused():
    with pytest.raises(InputError, match="limit of 1,000 mutations"):
        campaign(FLAT, *[FATAL] * 1_001)


def test_find_matches_a_file_with_windows_line_endings():
    mutation = Mutation(id="m", file="f", find="a\nb", replace="a\nc")
    assert mutation.applied_to(b"a\r\nb\r\n") == b"a\r\nc\r\n"


@pytest.mark.parametrize(
    ("target", "packages", "root"),
    [
        ("pkg/sub/types.py", ["pkg"], "."),
        ("src/space/pkg/a.py", ["src/space/pkg"], "src"),
        ("libs/one/pkg/a.py", ["libs/one/pkg"], "libs/one"),
        ("tools/a.py", [], "tools"),
    ],
)
def test_the_folder_that_goes_first_on_the_path(target, packages, root):
    repo = write_files("repo", {target: ""} | {f"{each}/__init__.py": "" for each in packages})
    assert import_roots(repo, [target])[0] == root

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

import pandas as pd
import psutil
import pytest

import proofbook as pb
from proofbook import InputError
from proofbook.evidence.mutation_table import command_lines
from proofbook.evidence.mutation_table.copies import import_roots, project_files
from proofbook.evidence.mutation_table.mutations import Mutation
from proofbook.runs.verify import verify_run
from support import PROJECT, analysed, commit, saved_text, snapshot, write_files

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


# Starts in a twentieth of pytest's time, for the tests in which the runner makes no difference.
RUNNER = """
import glob, sys
cases = ""
for module in sorted(name[:-3] for name in glob.glob("test_*.py")):
    for name, test in vars(__import__(module)).items():
        if name.startswith("test_"):
            try: mark = test() or ""
            except AssertionError: mark = "<failure/>"
            cases += f'<testcase classname="{module}" name="{name}">{mark}</testcase>'
open(sys.argv[1], "w").write(f"<testsuite>{cases}</testsuite>")
"""
QUICK = ["python", "-S", "-c", RUNNER, "{junit}"]


def campaign(files, *edits, file="guard.py", **options):
    write_files("repo", files)
    return analysed(
        "mutation-table", repo="repo", mutations=str(write_mutations(*edits, file=file)), **options
    )


def outcomes(done):
    return done.tables["mutations"]["outcome"].tolist()


def notes(done):
    return done.tables["mutations"][["outcome", "note"]].to_numpy().tolist()


def witnesses(done):
    return done.tables["witnesses"].to_numpy().tolist()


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
    assert (
        first.headline
        == "The tests caught 3 of 4 mutations; 1 survived. Nothing went red for expire-a-second-early."
    )

    shutil.copytree(PROJECT / "params/inputs/mutation_table", "own")
    edge = "from tickets import *\ndef test_edge(): assert admits(b'k', 'a', 100, signature(b'k', 'a', 100), 160)"
    write_files("own/project", {"test_edge.py": edge})
    given = {"repo": "own/project", "mutations": "own/mutations.yaml", "command": QUICK}
    second = run("mutation-table", **given, previous=str(first.folder))
    assert second.table("changes").to_numpy().tolist() == [
        ["expire-a-second-early", "survived", "killed", True, "test_edge"]
    ]
    assert second.verdict == "pass"
    assert not any(str(tmp_path) in text for text in saved_text(second.folder).values())
    assert verify_run(second.folder)[0] == 0
    write_files("own/project", {"test_new.py": ""})
    assert verify_run(second.folder)[0] == 3


def test_the_earlier_table_may_be_a_frame_and_the_figure_marks_each_witness():
    both = "import guard\ndef test_both(): assert (guard.LIMIT, guard.SPARE) == (5, 0)"
    earlier = pd.DataFrame({"id": ["m0", "m1", "old"], "outcome": ["killed", "survived", "killed"]})
    repo = write_files("repo", FLAT | {"test_both.py": both})
    result = pb.mutation_table(repo, write_mutations(FATAL, HARMLESS), command=QUICK, previous=earlier)
    assert result.changes[["id", "outcome"]].to_numpy().tolist() == [["m1", "killed"], ["old", "dropped"]]
    axes = result.plot().axes[0]
    assert [each.get_text() for each in axes.get_xticklabels()] == ["both", "limit"]
    assert [each.get_offsets().tolist() for each in axes.collections] == [[[0, 0], [1, 0]], [[0, 1]]]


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
    assert done.statuses == {
        "all_killed": "fail",
        "expected_tests": "n/a",
        "controls": "pass",
        "canary": "pass",
    }


def test_the_canary_exposes_tests_that_import_the_original(tmp_path):
    command = installed(tmp_path, f"import sys; sys.path.insert(0, {str(tmp_path / 'repo/src')!r})")
    done = campaign(SRC, FATAL, file="src/guard/__init__.py", command=command)
    assert outcomes(done) == ["invalid"]
    assert done.statuses["canary"] == done.statuses["all_killed"] == "open"


def test_no_bytecode_is_copied_or_written():
    write_files("repo", FLAT)
    py_compile.compile("repo/guard.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    clean = "import glob\ndef test_clean(): assert not glob.glob('**/*.pyc', recursive=True)"
    assert outcomes(campaign({"test_clean.py": clean}, FATAL, command=QUICK)) == ["killed"]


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
    assert done.statuses["all_killed"] == "open"


def test_a_collection_error_is_no_kill():
    assert notes(campaign(FLAT, on_import("missing_name"))) == [
        ["invalid", "2 tests of the control did not run"]
    ]


def test_children_end_with_a_time_out(tmp_path):
    done = campaign(FLAT, hanging(tmp_path / "record"), timeout_seconds=3, command=QUICK)
    assert (outcomes(done), done.statuses["all_killed"]) == (["timeout"], "open")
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
    done = campaign(FLAT | {"test_flaky.py": flaky}, HARMLESS, FATAL, jobs=jobs, command=QUICK)
    assert (outcomes(done), witnesses(done)) == (
        ["survived", "killed"],
        [["m1", "test_guard.py::test_limit"]],
    )
    assert done.statuses["controls"] == "open"
    assert done.checks["controls"].detail.endswith("killed nothing: test_flaky.py::test_flaky.")


def test_no_kill_stands_without_a_closing_control(tmp_path):
    done = campaign(
        FLAT | {"test_flaky.py": on_runs([3], tmp_path / "runs", "os._exit(0)")}, FATAL, command=QUICK
    )
    assert (outcomes(done), done.statuses["controls"]) == (["invalid"], "fail")


@pytest.mark.parametrize(
    ("files", "command", "cause"),
    [
        ({"test_red.py": "def test_red(): assert 0"}, QUICK, "red with no mutation: test_red.py::test_red"),
        ({}, "pytest absent.py", "reported no tests .*not found: absent.py"),
        ({}, "no-such-program", "could not start"),
        ({}, "python -S -c pass", "reported no tests .* have it write JUnit XML to {junit}"),
        ({}, "pytest -k 'a", "No closing quotation"),
        (
            {"test_guard.py": "import absent_package", "env/pyvenv.cfg": ""},
            None,
            'absent_package is not installed .* own interpreter, as in -p command "env/.*python.* -m pytest"',
        ),
    ],
)
def test_a_suite_that_is_not_green_is_refused(files, command, cause):
    with pytest.raises(InputError, match=cause):
        campaign(FLAT | files, FATAL, command=command)


BY_COMMAND = "-m proofbook run mutation-table -p repo repo -p mutations mutations.yaml"
BY_LIBRARY = "import proofbook as pb; pb.mutation_table('repo', 'mutations.yaml')"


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
    assert done.tables["mutations"][["red", "note"]].to_numpy().tolist() == [[2, "test_other stayed green"]]
    assert done.statuses["expected_tests"] == "fail"
    columns = [each.get_text() for each in done.figures["matrix"][0].axes[0].get_xticklabels()]
    assert columns == ["guard.py::test_limit", "more.py::test_limit"]
    with pytest.raises(InputError, match="expects test_lim, which the command does not run"):
        campaign({}, FATAL | {"expect": "test_lim"}, command=QUICK)


def test_a_mutation_may_name_the_tests_to_run():
    others = {
        "test_blind.py": "import guard\ndef test_blind(): pass",
        "test_red.py": "def test_red(): assert 0",
    }
    done = campaign(FLAT | others, FATAL | {"tests": "test_guard.py"}, FATAL | {"tests": ["test_blind.py"]})
    assert notes(done) == [["killed", ""], ["survived", "only test_blind.py ran"]]


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("python -S 'the runner.py' {junit}", "sys.argv[1]"),
        ('REPORT={junit} python -S "the runner.py"', "os.environ['REPORT']"),
        ('python -S "the runner.py"', "os.environ['JEST_JUNIT_OUTPUT_FILE']"),
    ],
)
def test_any_runner_that_writes_junit_will_do(command, path):
    runner = (
        f"import os, sys\npath = {path}\n"
        "mark = '' if 'LIMIT = 5' in open('limit.txt').read() else '<failure/>'\n"
        "open(path, 'w').write(f'<testsuite><testcase classname=\"A\" name=\"b\">{mark}</testcase></testsuite>')"
    )
    files = {"limit.txt": GUARD, "the runner.py": runner}
    done = campaign(files, FATAL, HARMLESS, file="limit.txt", command=command)
    assert (outcomes(done), witnesses(done)) == (["killed", "survived"], [["m0", "A::b"]])


def test_a_windows_command_keeps_its_backslashes_and_loses_its_quotes(monkeypatch):
    monkeypatch.setattr(command_lines.sys, "platform", "win32")
    words = command_lines.read_command(r'"C:\My Tools\py.exe" tests\unit -k "a or b" --out="x y"').words
    assert words == [r"C:\My Tools\py.exe", r"tests\unit", "-k", "a or b", "--out=x y"]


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


def test_earlier_runs_are_no_part_of_the_project():
    outputs = {"outputs/s/1/provenance.json": "", "outputs/s/1/report.md": "", "outputs/own.csv": ""}
    assert project_files(write_files("repo", FLAT | outputs)) == [
        "guard.py",
        "outputs/own.csv",
        "test_guard.py",
    ]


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

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import proofbook as pb
from support import COMMAND, PROJECT, write_files, write_study


def test_list_gives_every_study_and_one_studys_parameters(cli):
    assert sum(not line.startswith(" ") for line in cli("list").stdout.splitlines()) == 11
    assert "cohort: str | None = null" in cli("list", "Offset_Sweep").stdout


@pytest.mark.parametrize(("status", "code"), [("pass", 0), ("open", 2), ("fail", 3)])
def test_check_turns_the_verdict_into_the_exit_code(cli, status, code):
    write_study("mine.ipynb", f"print('noise'); study.check('it', {status!r})")
    done = cli("run", "mine.ipynb", "--check", "--json")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (code, status)


def test_a_red_run_exits_0_and_prints_utf8_whatever_the_locale(cli):
    write_study("mine.ipynb", "study.check('it', False)", headline="'±5 → 7'")
    done = cli("run", "mine.ipynb", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    headline, _, report = done.stdout.splitlines()
    assert (done.returncode, headline, Path(report).is_file()) == (0, "±5 → 7", True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rnu"], "No such command"),
        (["run"], "Missing argument"),
        (["run", "headrom"], "did you mean 'headroom'"),
        (["run", "headroom", "-f", "absent.yaml"], "absent.yaml: no such file"),
        (["batch", "b.yaml", "--jobs", "0"], "--jobs"),
        (["compare", ".", "."], "not a run folder"),
    ],
)
def test_bad_usage_exits_1_with_one_line(cli, arguments, message):
    done = cli(*arguments)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and message in line


def test_light_commands_import_neither_pandas_nor_matplotlib():
    folder = pb.run(write_study("mine.ipynb", "study.metric('n', n)")).folder
    for arguments in (
        ["--help"],
        ["list", "headroom"],
        ["gate", folder / "manifest.json"],
        ["verify", folder],
    ):
        done = subprocess.run(
            [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True
        )
        assert done.returncode == 0 and b" click\n" in done.stderr
        assert b"pandas" not in done.stderr and b"matplotlib" not in done.stderr


def test_init_never_overwrites(cli):
    write_files("work", {"notebooks/headroom.ipynb": "mine"})
    assert "Left 1 as they were" in cli("init", "work").stdout
    assert Path("work/notebooks/headroom.ipynb").read_bytes() == b"mine"
    assert Path("work/params/headroom.yaml").read_bytes() == (PROJECT / "params/headroom.yaml").read_bytes()

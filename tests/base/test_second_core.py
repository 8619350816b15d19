import os
import sys
import time
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from proofbook import Study, canvas
from proofbook.base import second_core
from proofbook.base.observing import observing
from proofbook.base.second_core import share, shared_array

forks = pytest.mark.skipif(sys.platform != "linux", reason="forks only on Linux")


def wait_for(name):
    give_up = time.monotonic() + 20
    while not Path(name).exists() and time.monotonic() < give_up:
        time.sleep(0.005)


def sign(name):
    Path(name).write_text(str(os.getpid()), encoding="utf-8")


@forks
def test_the_fork_works_meanwhile():
    share([partial(sign, "a"), partial(sign, "b")], meanwhile=partial(wait_for, "b"))
    assert Path("a").exists() and Path("b").read_text(encoding="utf-8") != str(os.getpid())


@forks
def test_what_the_fork_puts_in_a_shared_array_is_seen_here():
    filled_by = shared_array((2, 3), int)

    def task():
        filled_by[1] = os.getpid()
        sign("filled")

    share([task], meanwhile=partial(wait_for, "filled"))
    assert filled_by.tolist() == [[0] * 3, [int(Path("filled").read_text(encoding="utf-8"))] * 3]
    assert filled_by[1, 0] != os.getpid()


@forks
def test_the_fork_is_not_reported_as_work_that_went_unseen():
    with observing() as seen:
        share([lambda: None])
    assert not seen.unseen


@forks
@pytest.mark.parametrize(
    "trouble",
    [lambda: 1 / 0, lambda: print("a remark", file=sys.stderr), lambda: os._exit(3), lambda: time.sleep(60)],
    ids=["raises", "prints", "dies", "hangs"],
)
def test_what_the_fork_does_not_finish_in_silence_is_done_here(trouble, monkeypatch):
    monkeypatch.setattr(second_core, "PATIENCE_SECONDS", 0.2)
    here = os.getpid()

    def task():
        sign("begun")
        if os.getpid() != here:
            trouble()
        sign("done")

    share([task], meanwhile=partial(wait_for, "begun"))
    assert Path("done").read_text(encoding="utf-8") == str(here)


def test_a_task_that_fails_raises_its_own_error():
    with pytest.raises(FileNotFoundError):
        share([partial(sign, "no/folder")], meanwhile=partial(time.sleep, 0.05))


@forks
def test_a_run_has_the_same_files_without_a_fork(monkeypatch):
    def files():
        study = Study("pair", {})
        for name in ("log", "linear", "symlog"):
            figure, panels = canvas(name, columns=2)
            panels[0].plot([1, 20, 300])
            panels[1].set(yscale=name, ylim=(1, 1000))
            study.figure(name, figure, name)
        study.table("numbers", pd.DataFrame({"n": range(50)}))
        folder = study.finish("Drawn.").folder
        return {
            path.relative_to(folder): path.read_bytes()
            for kind in ("figures", "tables")
            for path in (folder / kind).rglob("*.*")
        }

    forked = files()
    monkeypatch.setattr(second_core, "_forked", lambda work: None)
    assert files() == forked and Path("figures/narrow/log.png") in forked

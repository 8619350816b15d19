from pathlib import Path

import pytest
from click.testing import CliRunner

import proofbook as pb
from proofbook.cli import app
from recorded_runs import check, metric, record
from support import commit, write_files


def history(*arguments):
    return CliRunner().invoke(app, ["history", *arguments], catch_exceptions=False).stdout.splitlines()


def test_every_kept_run_is_listed_with_its_commit_verdict_and_changes():
    commits = []
    for size in (1, 2):
        commits.append(commit(".", {"data.txt": str(size), ".gitignore": "outputs"}))
        record(
            lambda study: study.input("data", "data.txt"),
            metric("size", size),
            check("ok", True),
            n=size,
            k=0,
        )
    record(name="other")
    runs = pb.load_runs("outputs")
    assert list(runs["study"]) == ["quiz", "quiz", "other"]
    assert runs["time"].is_monotonic_increasing
    first, second = pb.load_runs("outputs", "quiz").to_dict("records")
    assert (first["commit"], first["changed"], first["param.k"], first["metric.size"]) == (
        commits[0],
        {"n": 1},
        0,
        1,
    )
    assert "data.txt" in first["moved_on"]
    assert (second["commit"], second["verdict"], second["moved_on"]) == (commits[1], "pass", "")
    _, older, newer = (line.split()[2:] for line in history("quiz"))
    assert older == [f"quiz/{first['id']}", commits[0][:8], "stale,", "was", "pass", "n=1"]
    assert newer == [f"quiz/{second['id']}", commits[1][:8], "pass", "n=2"]


def test_a_damaged_run_is_named_and_hides_no_other():
    write_files(record(n=1).folder, {"provenance.json": "{"})
    record(n=2)
    with pytest.warns(UserWarning, match="provenance.json"):
        assert list(pb.load_runs()["param.n"]) == [2]


def test_a_wrong_folder_or_study_is_named_and_an_empty_folder_has_no_runs():
    with pytest.raises(pb.InputError, match="outputs: no such folder"):
        history()
    Path("outputs").mkdir()
    assert (history(), len(pb.load_runs()["verdict"])) == (["No runs are kept in outputs."], 0)
    record()
    with pytest.raises(pb.InputError, match="did you mean 'quiz'"):
        history("quizz")


def test_a_study_folder_that_is_a_link_is_followed():
    record(n=1).folder.parent.rename("elsewhere")
    Path("outputs/quiz").symlink_to(Path("elsewhere").absolute())
    assert list(pb.load_runs()["param.n"]) == [1]

"""What users stored with an earlier release still opens. The folders beside this file are never rewritten."""

import shutil
from pathlib import Path

import pytest

import proofbook as pb
from proofbook.runs.verify import verify_run


@pytest.fixture(autouse=True, params=["format-1", "format-2"])
def _stored(request):
    shutil.copytree(Path(__file__).with_name(request.param), ".", dirs_exist_ok=True)


def test_a_run_and_its_report_open_and_are_neither_altered_nor_stale():
    (folder,) = Path("runs/mine").iterdir()
    run = pb.load_run(folder)
    assert (run.stamp.id, run.verdict, run.results["metrics"]["half"]["n"]) == (folder.name, "pass", 2)
    assert run.table("cases")["case_id"].tolist() == ["c0000", "c0001"]
    for path in (folder, run.report):
        assert {line.split(":")[0] for line in verify_run(path)[1] if ":" in line} <= {"intact", "software"}


def test_a_run_can_be_made_again():
    (folder,) = Path("runs/mine").iterdir()
    assert verify_run(folder, rerun=True)[0] == 0


def test_an_index_keeps_its_rows():
    (stored,) = Path("runs/mine").iterdir()
    assert stored.name in pb.run_batch("batch.yaml", {"n": 2}, out="runs").index.read_text(encoding="utf-8")

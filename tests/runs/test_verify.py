import json
import shutil
from pathlib import Path

import pytest

import proofbook as pb
from proofbook.runs.verify import verify_run
from support import write_files, write_study

STEPS = """
import helper, pandas
total = helper.SCALE * int(study.input("data", data).read_text())
study.scope(unit=unit)
study.metric("total", total)
study.table("totals", pandas.DataFrame({"total": [total]}))
"""


@pytest.fixture
def made(tmp_path, monkeypatch):
    """A run in a project, of an input that is outside it."""
    write_files(tmp_path, {"project/helper.py": "SCALE = 2", "private/n.txt": "21"})
    monkeypatch.chdir(tmp_path / "project")
    write_study("mine.ipynb", STEPS, parameters="data: str = ''\nunit: str = 'm'", headline="str(total)")
    return pb.run("mine.ipynb", {"data": tmp_path / "private/n.txt"})


@pytest.fixture(params=["folder", "report"])
def attached(request, made, tmp_path):
    """The run as a reviewer gets it: the folder moved elsewhere, or its report alone."""
    return Path(shutil.move(made.folder if request.param == "folder" else made.report, tmp_path))


def states(path, **options):
    code, lines = verify_run(path, **options)
    return code, "\n".join(lines)


def test_the_four_states_are_told_apart(attached, cli):
    def verified():
        done = cli("verify", attached)
        return done.returncode, done.stdout.splitlines()[0]

    assert verified()[0] == 0
    write_files("..", {"private/n.txt": "22"})
    assert verified() == (3, "stale: n.txt (data) changed since the run")
    write_files("..", {"private/n.txt": None})
    assert verified() == (2, "missing: n.txt (data) is not there to compare; point --inputs at its folder")
    report = attached / "report.html" if attached.is_dir() else attached
    report.write_bytes(report.read_bytes().replace(b">42<", b">43<"))
    assert verified() == (3, "altered: report.html is not as it was written")


def test_on_another_machine_inputs_are_found_by_name(attached, tmp_path, monkeypatch):
    monkeypatch.setenv("PROOFBOOK_CACHE", str(tmp_path / "their cache"))
    shutil.move(tmp_path / "private", tmp_path / "received")
    assert states(attached)[0] == 2
    code, said = states(attached, inputs=tmp_path / "received", rerun=True)
    assert code == 0 and "reproduced" in said


def test_every_file_of_a_run_is_covered(made):
    files = [path for path in made.folder.rglob("*") if path.is_file() and path.name != "provenance.json"]
    assert len(files) == 7
    for path in files:
        original = path.read_bytes()
        path.write_bytes(original + b" ")
        name = path.relative_to(made.folder).as_posix()
        assert states(made.folder) == (3, f"altered: {name} is not as it was written")
        path.unlink()
        assert states(made.folder) == (3, f"altered: {name} has been removed")
        path.write_bytes(original)
    assert states(made.folder)[0] == 0


def test_an_edited_stamp_is_altered(made):
    stamp = made.folder / "provenance.json"
    stamp.write_bytes(stamp.read_bytes().replace(b'"unit": "m"', b'"unit": "km"'))
    assert states(made.folder) == (3, "altered: provenance.json and report.html do not agree")


def test_the_users_own_code_goes_stale_but_saved_outputs_do_not(made):
    shutil.copy("mine.ipynb", "original")
    document = json.loads(Path("mine.ipynb").read_bytes())
    document["cells"][-1]["execution_count"] = 7
    write_files(".", {"mine.ipynb": json.dumps(document)})
    assert states(made.folder)[0] == 0
    document["cells"][-1]["source"] += " "
    write_files(".", {"mine.ipynb": json.dumps(document), "helper.py": "SCALE = 30"})
    code, said = states(made.folder)
    assert code == 3 and "stale: mine.ipynb" in said and "stale: helper.py" in said


def test_a_new_version_is_an_open_question_that_a_rerun_settles(made, monkeypatch):
    monkeypatch.setattr("proofbook.study.software.version_of", lambda package: "99")
    code, said = states(made.folder)
    assert code == 2 and "is now 99" in said and "--rerun" in said
    assert states(made.folder, rerun=True)[0] == 0


def test_a_rerun_catches_what_the_stamp_cannot(run):
    done = run(write_study("mine.ipynb", "import uuid", headline="str(uuid.uuid4())"))
    assert states(done.folder)[0] == 0
    assert states(done.folder, rerun=True) == (
        3,
        "differs: results.json came out differently when it was run again",
    )


def test_a_moved_project_is_checked_against_its_own_files(made, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree("project", "copy")
    write_files("copy", {"helper.py": "SCALE = 30"})
    assert states(Path("copy/outputs/mine", made.stamp.id))[0] == 3
    assert states(made.folder)[0] == 0


@pytest.mark.parametrize("name", ["nothing", "page.html", "."])
def test_what_is_no_run_cannot_be_verified(name):
    write_files(".", {"page.html": "<p>hello</p>"})
    with pytest.raises(pb.InputError, match=r"no such file|not a proofbook report|not a run folder"):
        verify_run(Path(name))


def test_a_stamp_from_a_newer_proofbook_says_so(made):
    stamp = made.folder / "provenance.json"
    stamp.write_bytes(stamp.read_bytes().replace(b'"format": 2', b'"format": 3'))
    with pytest.raises(pb.InputError, match="newer proofbook"):
        pb.load_run(made.folder)

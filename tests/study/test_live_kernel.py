"""One live kernel, driven as JupyterLab drives it. No order of cells may give a false stamp or lose a run."""

import json
import os
from pathlib import Path

import pytest
from jupyter_client.manager import KernelManager

import proofbook as pb
from proofbook.runs.verify import verify_run
from support import findings, repeated, snapshot, write_files

CELLS = {
    "imports": "import helper",
    "parameters": "n: int = 1\nscorer = 'none'",
    "study": "import proofbook as pb\nstudy = pb.Study('mine', globals())",
    "work": "total = n * helper.K * int(open('d.txt').read())\nprint('the total is', total)",
    "score": "if scorer != 'none':\n    total += __import__(scorer).BONUS",
    "figure": "figure, axes = pb.canvas('t', 1)\nstudy.figure('first', figure, 'alt')",
    "check": "study.check('small', total < 100, 'why')",
    "finish": "study.finish(f'total {total}')",
}


class Lab:
    def __init__(self, folder):
        self.folder = folder
        self.manager = KernelManager()
        env = os.environ | {
            "JPY_SESSION_NAME": str(folder / "mine.ipynb"),
            "IPYTHONDIR": str(folder / ".ipython"),
        }
        self.manager.start_kernel(cwd=str(folder), env=env)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(120)
        self.with_ids = True

    def save(self, **edits):
        """`None` deletes a cell."""
        self.cells = {name: source for name, source in (self.cells | edits).items() if source is not None}
        cells = [
            {"id": name, "cell_type": "code", "source": source, "outputs": [], "metadata": {"tags": [name]}}
            for name, source in self.cells.items()
        ]
        write_files(self.folder, {"mine.ipynb": json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})})

    def run(self, *names, deleted=(), **unsaved):
        """Runs these cells, or all, and returns what the last one showed."""
        for name in names or [each for each in self.cells if each not in deleted]:
            about = {"cellId": name, "deletedCells": list(deleted)} if self.with_ids else {}
            content = {"code": (self.cells | unsaved)[name], "silent": False, "allow_stdin": True}
            request = self.client.session.msg("execute_request", content, metadata=about)
            self.client.shell_channel.send(request)
            shown = []
            while True:
                message = self.client.get_iopub_msg(120)
                if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
                    shown += [
                        message["content"]
                        .get("data", {})
                        .get("text/plain", message["content"].get("evalue", ""))
                    ]
                    if message["content"].get("execution_state") == "idle":
                        break
        return " ".join(shown)

    def stamped(self, *names, **unsaved):
        shown = self.run(*names, **unsaved)
        assert "Saved as" in shown, shown
        return pb.load_run(shown.split("Saved as ")[1].split("/report.html")[0])

    def draft(self, *names, **unsaved):
        before = snapshot("outputs")
        shown = self.run(*names, **unsaved)
        assert "Draft: " in shown and snapshot("outputs") == before, shown
        return shown


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    files = {"helper.py": "K = 2", "d.txt": "5", "tried.py": "BONUS = 1"}
    lab = Lab(write_files(tmp_path_factory.mktemp("lab"), files))
    yield lab
    lab.client.stop_channels()
    lab.manager.shutdown_kernel(now=True)


@pytest.fixture
def lab(kernel, monkeypatch):
    monkeypatch.chdir(kernel.folder)
    kernel.cells, kernel.with_ids = dict(CELLS), True
    kernel.save()
    return kernel


@pytest.mark.xdist_group("lab")
class TestOneKernel:
    @pytest.mark.parametrize("with_ids", [True, False])
    def test_a_clean_pass_leaves_a_whole_run_though_its_parameters_are_not_saved(self, lab, with_ids):
        lab.with_ids = with_ids
        run = lab.stamped(parameters="n: int = 3\nscorer = 'none'")
        assert (run.headline, run.stamp.parameters["n"], run.stamp.changed) == ("total 30", 3, ["n"])
        assert [each.name for each in run.stamp.inputs] == ["mine.ipynb", "helper.py", "d.txt"]
        page = run.report.read_text(encoding="utf-8")
        assert "the total is 30" in page and "data:image/png" in page
        assert verify_run(run.report, rerun=with_ids)[0] == 0
        lab.save(parameters="n: int = 9\nscorer = 'none'")
        assert not with_ids or findings(repeated(run).folder) == findings(run.folder)

    def test_a_repeat_gives_the_very_values_that_were_typed(self, lab):
        lab.save(parameters="n: float = 1\nscorer = 'none'\nlimit: int = None")
        run = lab.stamped(parameters="n: float = 3\nscorer = 'none'\nlimit: int = None")
        assert run.headline == repeated(run).headline == "total 30"

    def test_a_parameter_changed_and_the_study_cell_skipped(self, lab):
        lab.stamped()
        rest = ["work", "score", "figure", "check", "finish"]
        assert "cell 3 (import proofbook" in lab.draft(
            "parameters", *rest, parameters="n: int = 2\nscorer = 'none'"
        )

    def test_a_helper_or_an_input_edited_without_a_restart(self, lab):
        lab.run(*list(CELLS)[:-1])
        write_files(".", {"d.txt": "6"})
        assert "d.txt changed on disk" in lab.draft("finish")
        write_files(".", {"d.txt": "5", "helper.py": "K = 3"})
        assert "helper.py changed on disk after it was loaded. Restart" in lab.draft()
        write_files(".", {"helper.py": "K = 2"})
        assert lab.stamped().headline == "total 10"

    def test_a_checks_cell_edited(self, lab):
        passed = lab.stamped()
        stricter = "study.check('small', total < 1, 'why')"
        assert "ran again" in lab.draft("check", "finish", check=stricter)
        failed = lab.stamped(check=stricter)
        assert (pb.load_run(passed.folder).verdict, failed.verdict) == ("pass", "fail")
        assert "stale: mine.ipynb" in verify_run(failed.folder)[1][0]
        lab.save(check=stricter)
        assert verify_run(failed.folder)[0] == 0
        lab.with_ids = False
        assert "Save the notebook, restart the kernel and Run All" in lab.draft(check=CELLS["check"])

    def test_finish_after_a_failed_cell(self, lab):
        lab.stamped()
        assert "cell 4 (total = n" in lab.draft(work="total = n / 0")

    def test_a_figure_renamed_and_then_its_cell_deleted(self, lab):
        lab.stamped()
        renamed = CELLS["figure"].replace("first", "second")
        lab.draft("figure", "finish", figure=renamed)
        lab.save(figure=renamed)
        assert [
            name for name in lab.stamped().stamp.outputs if name.endswith("png") and "narrow" not in name
        ] == ["figures/second.png"]
        assert lab.stamped(deleted=["figure"]).results["figure"] is None

    def test_a_print_in_the_parameters_cell(self, lab):
        lab.save(parameters="n: int = 4\nscorer = 'none'\nprint(n)")
        assert lab.stamped().stamp.parameters == {"n": 4, "scorer": "none"}

    def test_a_scratch_cell_with_an_annotated_assignment(self, lab):
        order = ["parameters", "scratch", *list(CELLS)[2:]]
        assert "not in the saved notebook (n: int = 7)" in lab.draft("imports", *order, scratch="n: int = 7")
        lab.run("scratch", scratch="extra: int = 7")
        assert lab.stamped().stamp.parameters == {"n": 1, "scorer": "none"}
        lab.save(finish="study.finish(f'total {total + extra}')")
        assert "extra came from a cell that is no longer in the notebook" in lab.draft()

    def test_a_scorer_tried_and_then_dropped(self, lab):
        tried = [lab.stamped(parameters="n: int = 1\nscorer = 'tried'") for _ in range(2)]
        assert all("tried.py" in [each.name for each in run.stamp.inputs] for run in tried)
        write_files(".", {"tried.py": "BONUS = 22"})
        assert "tried.py" not in [each.name for each in lab.stamped().stamp.inputs]

    def test_what_a_helper_has_kept_from_an_earlier_pass(self, lab):
        keeps = "import functools, os\nRATE = os.getenv('RATE')\nload = functools.cache(lambda name: open(name).read())"
        write_files(".", {"keeps.py": keeps, "a.txt": "1", "b.txt": "2"})
        lab.save(imports="import keeps", work="total = int(keeps.load('a.txt'))")
        for run in (lab.stamped(), lab.stamped()):
            assert (run.stamp.environment, run.stamp.inputs[-1].name) == (["RATE"], "a.txt")
        write_files(".", {"a.txt": "7"})
        assert "a.txt changed on disk after it was loaded. Restart" in lab.draft()
        lab.save(work="total = int(keeps.load('b.txt'))")
        assert [each.name for each in lab.stamped().stamp.inputs] == ["mine.ipynb", "keeps.py", "b.txt"]

    def test_a_module_that_the_notebook_writes_and_then_rewrites(self, lab):
        lab.save(imports="%%writefile written.py\nK = 1", work="import written\ntotal = written.K")
        assert lab.stamped().stamp.id == lab.stamped().stamp.id
        lab.save(imports="%%writefile written.py\nK = 2")
        assert "written.py changed on disk" in lab.draft()

    def test_a_scratch_cell_that_rebinds_a_name_from_above_the_parameters(self, lab):
        lab.save(imports="K = 2", work="total = n * K")
        lab.stamped()
        lab.run("scratch", scratch="K = 50")
        assert "K was set again" in lab.draft(*list(CELLS)[1:])

    def test_a_name_that_the_pass_rebinds_but_a_deleted_cell_first_gave(self, lab):
        lab.run("scratch", scratch="rows = [1, 2, 3]")
        lab.save(work="rows = rows[1:]\ntotal = len(rows)")
        assert "rows came from a cell that is no longer" in lab.draft()

    def test_a_module_altered_by_a_scratch_cell_or_reloaded_under_a_taken_name(self, lab):
        write_files(".", {"tuned.py": "K = 1", "again.py": "K = 1"})
        lab.save(
            imports="import importlib, again\nfrom again import K\nimportlib.reload(again)", work="total = K"
        )
        lab.stamped()
        write_files(".", {"again.py": "K = 2"})
        assert "again.py was reloaded" in lab.draft()
        lab.save(imports="import tuned", work="total = tuned.K")
        lab.stamped()
        lab.run("scratch", scratch="tuned.K = 9")
        assert "tuned was altered by a cell that is not in the notebook" in lab.draft()
        lab.run("scratch", scratch="del tuned")

    def test_a_renamed_notebook(self, lab):
        Path("mine.ipynb").rename("other.ipynb")
        assert "no saved notebook is named mine.ipynb. Save the notebook, restart" in lab.draft()

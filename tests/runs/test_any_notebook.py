"""Notebooks that were written for papermill, or for no tool at all."""

import gzip
import json
import os
import re
import signal
import sys
from pathlib import Path

import nbformat
import psutil
import pytest

import proofbook as pb
from proofbook.runs.verify import verify_run
from proofbook.study.given import given_in
from support import COMMAND, findings, has_ended, repeated, wait_until, write_files, write_notebook


def printed(run):
    return [each["text"] for each in run.results["outputs"]]


def edited(path, change):
    document = json.loads(path.read_bytes())
    change(document)
    return write_files(".", {path: json.dumps(document)}) / path


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["%no_such_magic"], r"cell 2 \(%no_such_magic\) raised UsageError"),
        (
            ["get_ipython().showtraceback = lambda *_, **__: None", "assert 0.4 > 0.9"],
            "cell 3 .* raised AssertionError",
        ),
    ],
)
def test_failure_is_what_the_kernel_replies_and_not_what_it_shows(cells, message):
    with pytest.raises(pb.InputError, match=message):
        pb.run(write_notebook("n.ipynb", *cells, "open('reached', 'w')"))
    assert not Path("reached").exists()


def test_the_tags_for_an_expected_error_and_a_skipped_cell_are_honoured():
    def tag(document):
        document["cells"][1]["metadata"]["tags"] = ["raises-exception"]
        document["cells"][2]["metadata"]["tags"] = ["skip-execution"]

    run = pb.run(
        edited(
            write_notebook(
                "n.ipynb", "1 / 0", "assert False", "display({'text/plain': ['af', 'ter']}, raw=True)"
            ),
            tag,
        )
    )
    assert printed(run) == ["ZeroDivisionError: division by zero", "after"]
    nbformat.validate(nbformat.read(run.folder / "notebook.ipynb", 4))


def test_the_parameters_cell_is_any_python_and_its_defaults_are_never_touched():
    cell = "%config Application.log_level=30\nimport os, pathlib\nlayers = [64]\nshape = (2, 3)\nlabels = {0: 'a'}\n"
    cell += "data = pathlib.Path('d').name\nmodel = os.environ.get('MODEL', 'small')\nepochs = 3\nsteps = epochs * 100"
    write_notebook("n.ipynb", "print(layers, shape, labels, data, model, epochs, steps)", parameters=cell)
    assert printed(pb.run("n.ipynb")) == ["[64] (2, 3) {0: 'a'} d small 3 300"]
    write_files(".", {"p.yaml": "layers: [8, 1.0e-3, '7']\nshape: [8, 4]"})
    run = pb.run("n.ipynb", given_in(Path("p.yaml"), [("epochs", "5")], [("model", "7")]))
    assert printed(run) == ["[8, 0.001, '7'] [8, 4] {0: 'a'} d 7 5 300"]
    assert findings(repeated(run).folder) == findings(run.folder)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("n.py", '# %% tags=["parameters"]\r\nepochs = 3\r\n\r\n# %%\r\nprint(epochs)\r\n'),
        (
            "n.md",
            '# Title\n\n```python tags=["parameters"]\nepochs = 3\n```\n\n```python\nprint(epochs)\n```\n',
        ),
    ],
)
def test_a_text_notebook_runs(name, text):
    run = pb.run(write_files(".", {name: text}) / name, {"epochs": 5})
    assert printed(run) == ["5"] and verify_run(run.folder)[0] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("```R\nx <- 1\n```\n", "The notebook is in R"),
        ("---\njupyter: [\n---\n", "not valid YAML"),
        ("# Notes", "no code"),
    ],
)
def test_text_that_is_no_python_notebook_is_refused(text, message):
    with pytest.raises(pb.InputError, match=message):
        pb.run(write_files(".", {"n.md": text}) / "n.md")


def test_cwd_and_log_output(capsys):
    write_files(".", {"inner/here.txt": "inner text"})
    run = pb.run(write_notebook("n.ipynb", "print(open('here.txt').read())"), cwd="inner", log_output=True)
    assert "inner text" in capsys.readouterr().err
    assert (run.stamp.inputs[1].name, run.stamp.command) == (
        "inner/here.txt",
        "proofbook run n.ipynb --cwd inner",
    )
    assert (
        run.folder.is_relative_to(Path("outputs").absolute()) and verify_run(run.folder, rerun=True)[0] == 0
    )


def test_another_language_uses_its_own_kernel_or_is_refused(monkeypatch):
    about = {"kernelspec": {"name": "ir", "language": "R", "display_name": "R"}}
    write_files(".", {"d.txt": ""})
    edited(
        write_notebook("n.ipynb", "print(__import__('os').environ['WHO'], n, 'd.txt')", parameters="n = 1"),
        lambda each: each.update(metadata=about),
    )
    monkeypatch.setenv("JUPYTER_PATH", str(Path.cwd()))
    with pytest.raises(pb.InputError, match="The notebook is in R: install its kernel"):
        pb.run("n.ipynb")
    with pytest.raises(pb.InputError, match="the kernel python3 runs Python"):
        pb.run("n.ipynb", kernel="python3")
    # Any program that speaks the protocol will do, and R sets a number as Python does.
    spec = {"argv": [sys.executable, "-m", "ipykernel", "-f", "{connection_file}"], "env": {"WHO": "theirs"}}
    write_files("kernels/ir", {"kernel.json": json.dumps(spec | about["kernelspec"])})
    run = pb.run("n.ipynb", {"n": 2})
    assert (printed(run), run.stamp.unseen, run.stamp.inputs[1].name) == (
        ["theirs 2 d.txt"],
        ["the kernel ir"],
        "d.txt",
    )


def test_each_run_keeps_its_own_files_and_what_a_notebook_left_open_is_flushed():
    steps = "import atexit, proofbook as pb\nstudy = pb.Study('n', globals())"
    steps += "\nstudy.file('models/m.txt').write_text(str(n))"
    left = "log = open('log.txt', 'w'); log.write('kept'); atexit.register(lambda: open('exited', 'w'))"
    left += "\nimport gzip; packed = gzip.open(study.file('a.gz'), 'wt'); packed.write('whole')"
    left += "\nfrom concurrent.futures import ProcessPoolExecutor; pool = ProcessPoolExecutor(1); pool.submit(abs, 1)"
    left += "\nimport threading; threading.Timer(0.3, lambda: open('late', 'w')).start()"
    write_notebook("n.ipynb", steps, left, "study.finish('done')", parameters="n = 1")
    runs = [pb.run("n.ipynb", {"n": n}) for n in (1, 2)]
    assert [(run.folder / "files/models/m.txt").read_bytes() for run in runs] == [b"1", b"2"]
    assert "files/models/m.txt" in runs[0].stamp.outputs
    assert Path("log.txt").read_bytes() == b"kept" and Path("exited").exists() and Path("late").exists()
    assert gzip.decompress((runs[0].folder / "files/a.gz").read_bytes()) == b"whole"
    assert verify_run(runs[0].folder)[0] == 0
    with pytest.raises(pb.InputError, match="inside the run folder"):
        pb.Study("n", {}).file("../x")


HANDLES_SIGTERM = """
import os, signal, subprocess, time
def clean_up(*_):
    open("cleaned", "w").close()
    os._exit(2)
signal.signal(signal.SIGTERM, clean_up)
child = subprocess.Popen(["sleep", "100"], start_new_session=True)
os.environ["LATE_TOKEN"] = "set-" + "in-the-kernel"
print("epoch 1", os.environ["LATE_TOKEN"], flush=True)
open("child", "w").write(str(child.pid))
time.sleep(100)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_on_sigterm_the_kernel_cleans_up_and_the_notebook_so_far_is_kept():
    write_notebook("n.ipynb", HANDLES_SIGTERM)
    process = psutil.Popen([*COMMAND, "run", "n.ipynb"])
    child = int(wait_until(lambda: Path("child").exists() and Path("child").read_bytes()))
    process.send_signal(signal.SIGTERM)
    assert process.wait(60) == 1 and Path("cleaned").exists() and has_ended(child)
    (kept,) = Path("outputs/n").iterdir()
    assert json.loads(kept.read_bytes())["cells"][1]["outputs"][0]["text"] == "epoch 1 [masked]\n"


def test_a_flood_is_cut_to_its_head_and_tail():
    flood = "for n in range(3000): print(n, 'x' * 10_000)"
    run = pb.run(write_notebook("n.ipynb", flood, "for n in range(500): display(n)"))
    text, shown = printed(run)
    assert (
        text.startswith("0 x") and "\n2999 x" in text and "The middle of these 30,016,890 characters" in text
    )
    assert re.search(r"\n199\n\[100 further outputs left out, of digest \w+\]\n300\n", shown)
    assert run.report.stat().st_size < 500_000 and verify_run(run.report)[0] == 0

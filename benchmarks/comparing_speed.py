"""`compare` on many cases and an index of many runs, each against pandas only reading the same tables."""

import io
import json
import os
import pickle
import shutil
import tempfile
from contextlib import chdir, redirect_stdout
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import proofbook as pb
from proofbook.runs.executors import Outcome
from proofbook.runs.jobs import Job
from proofbook.study.csv_files import write_csv
from proofbook.study.findings import Findings
from proofbook.study.folder import write_json, write_stamp
from proofbook.study.notebook import read_notebook
from timing import command

PARAMETERS = "model: int = 0\ndepth: int = 0"
READ = "import glob, pandas; [pandas.read_csv(each) for each in glob.glob('outputs/*/*/tables/*.csv')]"
INDEX = """
import pathlib, pickle
from proofbook.runs import index
index.update(pathlib.Path("outputs").absolute(), "batch", pickle.loads(pathlib.Path("outcomes").read_bytes()))
"""


def record(model: int, depth: int, cases: int) -> pb.Run:
    random = np.random.default_rng([model, depth])
    frame = pd.DataFrame(
        {
            "item": [f"{each:06}" for each in range(cases)],
            "right": random.random(cases) < 0.6 + 0.2 * np.sin(model) + depth / 100,
            "seconds": random.lognormal(depth / 20, 0.5, cases),
        }
    )
    found = Findings()
    with redirect_stdout(io.StringIO()):
        found.cases("answers", frame, "item", {"right": "higher", "seconds": "lower"}, units={"seconds": "s"})
    # An empty run is filled in, since really making a thousand would take minutes.
    empty, name = _empty_run(Path.cwd()), f"{model}-{depth}"
    folder, parameters = Path("outputs/quiz", name).absolute(), {"model": model, "depth": depth}
    write_json(folder / "results.json", empty.results | found.results())
    write_csv(frame, folder / "tables/answers.csv")
    write_stamp(
        replace(empty.stamp, id=name, parameters=parameters, changed=[*parameters], outputs={}), folder
    )
    return pb.load_run(folder)


@cache
def _empty_run(cwd: Path) -> pb.Run:
    with redirect_stdout(io.StringIO()):
        run = pb.Study("quiz", {}).finish("It ran.")
    shutil.rmtree(run.folder)
    return run


def report(what: str, *arguments: object) -> None:
    cost = min(command("python", *arguments, cwd=Path.cwd()) for _ in range(2))
    baseline = min(command("python", "-c", READ, cwd=Path.cwd()) for _ in range(2))
    ratio = cost.seconds / baseline.seconds
    print(
        f"{what}: {cost.seconds:.2f} s, {cost.peak_mb:.0f} MB; reading: {baseline.seconds:.2f} s; {ratio:.1f}×"
    )


def compare(cases: int) -> None:
    folders = [record(0, depth, cases).folder for depth in (0, 1)]
    report(f"compare, {cases:,} cases", "-m", "proofbook", "compare", *folders)


def index(runs: int) -> None:
    cell = {"cell_type": "code", "source": PARAMETERS, "metadata": {"tags": ["parameters"]}}
    file = Path("quiz.ipynb").absolute()
    file.write_text(json.dumps({"cells": [cell], "metadata": {}}), encoding="utf-8")
    notebook, outcomes = read_notebook(file), []
    for model, depth in (divmod(each, 10) for each in range(runs)):
        job = Job(notebook, {"model": model, "depth": depth}, Path.cwd(), Path("outputs").absolute())
        outcomes.append(Outcome(job, record(model, depth, 200)))
    Path("outcomes").write_bytes(pickle.dumps(outcomes))
    report(f"index, {runs:,} runs of 200 cases", "-c", INDEX)


if __name__ == "__main__":
    for work, size in [(compare, 100_000), (compare, 1_000_000), (index, 100), (index, 1_000)]:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            os.environ["PROOFBOOK_CACHE"] = str(Path(scratch, "cache"))
            work(size)

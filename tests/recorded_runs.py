"""Real run folders, made in this process by a `Study` with no kernel."""

from pathlib import Path
from unittest import mock

import pandas as pd

import proofbook as pb
from proofbook.base import uses
from proofbook.runs.executors import Outcome
from proofbook.runs.jobs import Job
from proofbook.study.notebook import read_notebook
from proofbook.study.parameters import declared_in
from support import write_notebook


def record(*steps, name="quiz", **parameters):
    """Each step is called with the study. The run goes to `outputs`."""
    with mock.patch.object(uses, "listener"), mock.patch("proofbook.study.findings.display"):
        study = pb.Study(name, {})
        uses.listener.declared, uses.listener.given = declared_in(_defaults(parameters)), parameters
        for step in steps:
            step(study)
        return study.finish("It ran.")


def record_as(folder, *steps, **parameters):
    return pb.load_run(record(*steps, **parameters).folder.rename(Path(folder)))


def cases(keys=None, **measures):
    """A step that keeps these values by case. `error` is better when lower, and the rest when higher."""
    frame = pd.DataFrame(measures)
    frame["item"] = keys or [f"{number:03}" for number in range(len(frame))]
    directions = {name: "lower" if name == "error" else "higher" for name in measures}
    return lambda study: study.cases("answers", frame, "item", directions)


def metric(*arguments, **details):
    return lambda study: study.metric(*arguments, **details)


def check(*arguments, **details):
    return lambda study: study.check(*arguments, **details)


def outcome(*steps, **parameters):
    """As a batch hands a finished run of `quiz.ipynb` to the index."""
    return Outcome(job(**parameters), record(*steps, **parameters))


def job(**parameters):
    notebook = Path("quiz.ipynb").absolute()
    if not notebook.exists():
        write_notebook(notebook, parameters=_defaults(parameters))
    return Job(read_notebook(notebook), parameters, Path.cwd(), Path("outputs").absolute())


def _defaults(parameters):
    return "\n".join(
        f"{name}: {type(value).__name__} = {type(value)()!r}" for name, value in parameters.items()
    )

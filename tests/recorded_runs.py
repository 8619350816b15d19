"""Real run folders, made in this process by a `Study` with no kernel."""

from pathlib import Path
from unittest import mock

import pandas as pd

import proofbook as pb
from proofbook.base import uses


def record(*steps, name="quiz", **parameters):
    """Each step is called with the study. The run goes to `outputs`."""
    source = "\n".join(f"{key} = {value!r}" for key, value in parameters.items())
    with mock.patch.object(uses, "listener"), mock.patch("proofbook.study.findings.display"):
        study = pb.Study(name, {"In": [source, ""], **parameters})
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

"""The library's front door."""

import doctest
import inspect
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import proofbook as pb
from proofbook.study.notebook import read_notebook
from support import PROJECT

NOTEBOOKS = sorted((PROJECT / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@pytest.mark.parametrize("name", pb.__all__)
def test_a_public_name_is_in_the_reference_and_its_example_runs(name):
    assert f"`pb.{name}`" in (PROJECT / "docs/reference.md").read_text(encoding="utf-8")
    text = inspect.getdoc(getattr(pb, name))
    examples = doctest.DocTestParser().get_doctest(text, {"pb": pb, "pd": pd}, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    assert outcome.attempted and not outcome.failed
    if inspect.isfunction(getattr(pb, name)):
        described = text.partition("Parameters")[2]
        assert [
            each for each in inspect.signature(getattr(pb, name)).parameters if each not in described
        ] == []


@each_notebook
def test_a_studys_call_takes_its_notebooks_parameters_and_writes_nothing(path):
    call = getattr(pb, path.stem)
    taken = {
        name: json.loads(json.dumps(each.default))
        for name, each in inspect.signature(call).parameters.items()
    }
    declared = {name: each.default for name, each in read_notebook(path).parameters.items()}
    assert declared.items() <= taken.items()
    result = call()
    assert not list(Path().iterdir())
    assert result.tables and all(isinstance(frame, pd.DataFrame) for frame in result.tables.values())
    assert result.finding in repr(result) and "<table" in result._repr_html_()
    assert isinstance(result.plot(), Figure)


@each_notebook
def test_a_notebook_imports_only_proofbook_and_its_own_study(path):
    imported = set(re.findall(r"^(?:from|import) (proofbook\S*)", read_notebook(path).code, re.MULTILINE))
    assert {name.rpartition(".")[2] for name in imported} <= {"proofbook", path.stem}

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import proofbook as pb
from proofbook.study.findings import Findings


def kept(values, keys=None, **details):
    study = Findings()
    frame = pd.DataFrame({"item": keys or list("abcdef")[: len(values)], "right": values})
    study.cases("answers", frame, "item", {"right": "higher"}, **details)
    return study


@pytest.mark.parametrize(
    "values",
    [
        [True, False, True, None],
        pd.array([True, False, True, None], dtype="boolean"),
        pd.array([1, 0, 1, None], dtype="Int64"),
        [1, 0, 1, np.nan],
        ["1", "0", "1", ""],
        ["Yes", "no", " TRUE", " "],
        [True, 0, "1", None],
        pd.Categorical([True, False, True, None]),
    ],
)
def test_yes_or_no_values_however_they_are_held_are_a_rate_with_wilsons_interval(values):
    right = kept(values).metrics["right"]
    expected = stats.binomtest(2, 3).proportion_ci(method="wilson")
    assert (right["value"], right["n"], right["low"], right["high"]) == pytest.approx((2 / 3, 3, *expected))


@pytest.mark.parametrize(("values", "units"), [([0.5, 2, 7], {}), ([0, 1, 1], {"right": "minutes"})])
def test_an_amount_gets_students_interval_even_when_it_happens_to_be_0_or_1(values, units):
    study = kept(values, units=units)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (study.metrics["right"]["low"], study.metrics["right"]["high"]) == pytest.approx(expected)
    assert study.results()["cases"]["answers"]["yes_or_no"] == []


@pytest.mark.parametrize("values", [[], [None, None]])
def test_a_measure_with_no_values_is_not_a_number(values):
    assert kept(values).metrics["right"] == {"value": None, "n": 0, "better": "higher"}


@pytest.mark.parametrize(
    ("values", "keys", "message"),
    [
        ([1, 0], ["a", "a"], "more than one row has the item a"),
        ([1, 0], [7, "7"], "more than one row has the item 7"),
        ([1, 0], ["a", None], "no item in row 2"),
        ([1, 0], ["", "b"], "no item in row 1"),
        ([1, "timeout"], None, "right is 'timeout' for b"),
        ([1, np.inf], None, "right is 'inf' for b"),
        ([[1], [0]], None, r"right is '\[1\]' for a"),
        (pd.to_timedelta([1, 2], "s"), None, "finite numbers"),
    ],
)
def test_cases_that_could_not_be_paired_are_refused(values, keys, message):
    with pytest.raises(pb.InputError, match=message):
        kept(values, keys)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda study, frame: study.cases("b", frame, "iten", {"x": "higher"}), "did you mean 'item'"),
        (lambda study, frame: study.cases("b", frame, "item", {"x": "high"}), '"higher" or "lower"'),
        (lambda study, frame: study.cases("b", frame, "item", ["x"]), "with their directions"),
        (lambda study, frame: study.cases("b", frame, "x", {"x": "higher"}), "stands twice"),
        (lambda study, frame: study.cases("b", frame, ["item", "x"], {"x": "higher"}), "one column's name"),
        (
            lambda study, frame: study.cases("b", frame, "item", {"right": "higher"}),
            "'answers' has a measure",
        ),
        (lambda study, frame: study.metric("m", "many", better="lower"), "needs a number"),
        (lambda study, frame: study.check("c", True, p=1.5), "from 0 to 1"),
        (lambda study, frame: study.check("c", True, p="0.01"), "from 0 to 1"),
    ],
)
def test_a_bad_call_records_nothing(call, message):
    study = kept([1, 0])
    before = study.results()["metrics"].copy()
    with pytest.raises(pb.InputError, match=message):
        call(study, pd.DataFrame({"item": ["a"], "x": [1], "right": [1]}))
    assert (study.metrics, list(study.tables), study.checks) == (before, ["answers"], {})


def test_the_key_may_be_the_index_and_the_users_frame_is_untouched():
    frame = pd.DataFrame({"item": ["a", "a", "b"], "right": ["1", "0", "1"]}).groupby("item").first()
    study = Findings()
    study.cases("answers", frame, "item", {"right": "higher"})
    assert (study.metrics["right"]["value"], list(frame["right"])) == (1, ["1", "1"])

import pandas as pd
import pytest

import proofbook as pb
from proofbook import InputError
from proofbook.agents.round_comparison import pairing, run_table
from proofbook.agents.round_comparison.run_table import read_run_table
from proofbook.base.places import EXAMPLES
from support import snapshot, write_files

EXAMPLE = (EXAMPLES / "round_comparison/runs.csv").read_text(encoding="utf-8")


def read(content):
    return read_run_table(write_files(".", {"runs.csv": content}) / "runs.csv")


@pytest.mark.parametrize("names", [("9", "10"), ("before", "after"), ("2026-01-31", "2026-02-01")])
def test_rounds_are_ordered_by_name_and_not_by_row(names):
    assert pairing.choose_rounds(pd.DataFrame({"round": names[::-1]})) == names


@pytest.mark.parametrize("names", [("old", "new"), ("1", "2", "3"), ("03/04/2026", "04/03/2026"), ("1",)])
def test_an_order_that_the_names_do_not_prove_is_asked_for(names):
    with pytest.raises(InputError, match="the runs hold"):
        pairing.choose_rounds(pd.DataFrame({"round": names}))


@pytest.mark.parametrize(
    "content",
    [
        EXAMPLE.replace(",", ";").replace(".", ",").replace("600000", "600.000").replace("\n", "\r\n"),
        EXAMPLE.replace(",", "\t").upper().replace("_", " ").encode("utf-16"),
        "\ufeffRuns of May\n\n" + EXAMPLE.replace("\n2,", "\n,,,\n2.0,"),
    ],
    ids=["semicolons", "capitals", "title"],
)
def test_runs_are_the_same_however_they_were_saved(content):
    assert read(content).equals(read(EXAMPLE))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("140.1", "fast", "line 2, column wall_seconds: 'fast' is not a number"),
        ("140.1", '"140,125"', "decimal mark or a thousands separator"),
        ("140.1", "-1", "is negative"),
        ("validated", "validatd", "line 5, column falsification: .*did you mean 'validated'"),
        ("\n2,tunnel", "\n,tunnel", "line 11: the round is empty"),
    ],
    ids=["word", "ambiguous", "negative", "slip", "round"],
)
def test_a_bad_table_is_refused_with_the_place_and_cause(old, new, cause):
    with pytest.raises(InputError, match=f"runs.csv.*{cause}"):
        read(EXAMPLE.replace(old, new))


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(run_table, "MAX_RUNS", 11)
    with pytest.raises(InputError, match="over the limit of 11 rows"):
        read(EXAMPLE)


def test_a_frame_gives_what_its_file_gives_and_nothing_is_written():
    frame = pd.read_csv(EXAMPLES / "round_comparison/runs.csv")
    assert pb.round_comparison(frame).changes.equals(pb.round_comparison().changes)
    assert not snapshot(".")


@pytest.mark.parametrize(
    ("yes", "no"),
    [("1", "0"), ("TRUE", "FALSE"), ("Yes", "no"), ("pass", "fail"), ("1.0", "0.0"), ("100%", "0 %")],
)
def test_an_outcome_is_the_same_however_it_was_typed(yes, no):
    runs = read(f"Round;Task ID;Passed\n1;a;{yes}\n1;b;{no}\n1;c;\n")
    assert runs["passed"].fillna(-1).tolist() == [1, 0, -1]
    assert (list(runs["set"]), set(runs["parameters"])) == (["a", "b", "c"], {()})


def test_a_score_may_have_a_decimal_comma():
    assert list(read("round;set;score\n1;a;0,125\n1;b;-2,5\n")["score"]) == [0.125, -2.5]


def test_a_named_column_is_a_measure_and_any_other_a_parameter():
    runs = pd.DataFrame(
        {"round": [1, 2] * 2, "set": [*"aabb"], "F1": [0.5, 0.6, 0.7, 0.9], "cost": [0.4, 0.2] * 2}
    )
    assert not pb.round_comparison(runs).pairs["comparable"].any()
    overall = pb.round_comparison(runs, measures={"F1": "higher", "cost": "lower"}).overall
    assert overall[["measure", "gained", "tolerance"]].round(9).to_numpy().tolist() == [
        ["f1", 2, 0.05],
        ["cost", 2, 0.04],
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"measures": {"token": "lower"}}, "measures: unknown measure 'token'"),
        ({"measures": {"score": "up"}}, "unknown direction"),
        ({"measures": ["score"]}, "with its direction"),
        ({"tolerance": {"scor": 0.1}}, "did you mean 'score'"),
        ({"tolerance": {"score": 5}}, "write 5 points as 0.05"),
        ({"tolerance": -0.1}, "0 or more"),
        ({"tolerance": "some"}, "not a number"),
    ],
)
def test_a_bad_argument_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        pb.round_comparison(pd.DataFrame({"round": [1, 2], "set": "a", "score": [0.5, 1]}), **arguments)


def tasks(**columns):
    return pd.DataFrame({"task": ["a", "b"], **columns})


def test_a_fraction_in_a_dataframe_is_not_read_as_thousands():
    with pytest.raises(InputError, match=r"'123\.456' is not a whole number"):
        pb.round_comparison([tasks(tokens=123.456), tasks(tokens=124)])


def test_a_column_that_keeps_tasks_apart_is_named():
    rounds = [tasks(accuracy=[0, 1], cap=5), tasks(accuracy=[1, 1], cap=5)]
    assert "differ: accuracy. Name a result in `measures`" in pb.round_comparison(rounds).notes[0]
    assert not pb.round_comparison(rounds, measures={"accuracy": "higher"}).notes


def test_a_tiny_rate_is_not_shown_as_none():
    assert "from 0.001% to 0.02%" in pb.round_comparison([tasks(score=1e-5), tasks(score=2e-4)]).finding


@pytest.mark.parametrize("runs", [{"old": "a.csv", "new": "b.csv"}, iter(["a.csv"]), [1, 2]])
def test_runs_of_another_type_are_refused(runs):
    with pytest.raises(InputError, match="a list with one for each round"):
        pb.round_comparison(runs)


@pytest.mark.parametrize(("name", "figure"), [("pass@1", "pass_1"), ("eval/F1", "eval_f1")])
def test_a_measure_of_any_name_gets_its_figure(analyse, name, figure):
    tasks(**{name: [0, 1]}).to_csv("old.csv", index=False)
    tasks(**{name: [1, 1]}).to_csv("new.csv", index=False)
    study = analyse("round-comparison", runs=["old.csv", "new.csv"], measures={name: "higher"})
    assert list(study.figures) == ["overall", figure]

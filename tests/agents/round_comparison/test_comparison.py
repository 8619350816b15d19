from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from proofbook import InputError
from proofbook.agents.round_comparison import checks as conclusions
from proofbook.agents.round_comparison import comparison, figures, pairing
from proofbook.agents.round_comparison.run_table import read_run_table
from proofbook.base.places import EXAMPLES
from support import write_files

EXAMPLE = (EXAMPLES / "round_comparison/runs.csv").read_text(encoding="utf-8")


def read(content):
    return read_run_table(write_files(".", {"runs.csv": content}) / "runs.csv")


def rounds(before, after, measure="wall_seconds", name="street", **columns):
    """The runs of one set. A column is one value, or a value for each run."""
    sides = [1] * len(before) + [2] * len(after)
    given = {"round": sides, "set": name, "model": "m", "end_state": "finished", measure: [*before, *after]}
    return pd.DataFrame(given | columns)


def compared(*frames):
    runs = read(pd.concat(frames).to_csv(index=False))
    pairs = pairing.pair_up(runs, "1", "2")
    changes, failures = comparison.changes(pairs), comparison.failures(runs, "1", "2")
    falsified = comparison.falsification(pairs)
    return SimpleNamespace(
        pairs=pairs,
        changes=changes,
        failures=failures,
        falsified=falsified,
        gain=conclusions.check_gain(changes, failures).status,
        regression=conclusions.check_regression(changes, failures, falsified).status,
        headline=conclusions.headline(pairs, changes, failures, falsified),
    )


def test_the_example_through_the_whole_study(run):
    result = run("round-comparison")
    assert result.headline == (
        "Of 4 sets, only street and tunnel are comparable. With one repeat, neither change in time can be told "
        "from noise, nor can any other. The falsification row got worse in tunnel."
    )
    assert result.table("pairs").set_index("set")["difference"].dropna().to_dict() == {
        "road": "max_rounds: 2 → 3; max_tokens: 900,000 → 600,000",
        "contract": "max_tokens: 900,000 → 600,000",
    }
    times = result.table("changes").query("measure == 'wall_seconds'")
    assert list(times["change"]) == ["within noise"] * 2 + ["not comparable"] * 2
    assert (times["repeats_needed"].head(2) > 2).all()
    died = result.table("failures").iloc[0]
    assert list(died["before":"runs_after"]) == [3, 7, 0, 5]
    assert (died["p"], died["change"]) == (pytest.approx(9 / 44), "within noise")
    runs = result.table("runs").set_index("wall_seconds")
    assert runs.loc["70", "mark"] == "rows unevaluated (round limit)"
    assert list(runs.loc["unknown", "end_state"]) == ["token_cap"] * 3
    assert set(runs["cost"]) == {"unverified"}
    assert result.results["checks"]["no_regression"]["status"] == "fail"


def test_runs_with_no_measure_or_set_in_common_still_give_a_report(run):
    write_files(".", {"runs.csv": "round,set\n1,a\n2,b\n"})
    result = run("round-comparison", runs="runs.csv")
    assert (result.verdict, result.results["checks"]["gain_shown"]["status"]) == ("open", "n/a")
    assert list(result.table("pairs")["difference"]) == ["no run in round 2", "no run in round 1"]


def test_twice_as_fast_on_one_run_a_side_is_within_noise():
    found = compared(rounds([140.1], [70]))
    assert (list(found.changes["change"]), found.gain) == (["within noise"], "open")


@pytest.mark.parametrize(("measure", "fewer"), [("wall_seconds", "better"), ("concepts_named", "worse")])
def test_a_regression_is_as_visible_as_the_same_gain(measure, fewer):
    high, low = [140, 143, 138], [70, 73, 69]
    found = {fewer: compared(rounds(high, low, measure))}
    found["worse" if fewer == "better" else "better"] = compared(rounds(low, high, measure))
    for change, each in found.items():
        assert list(each.changes["change"]) == [change]
        assert f"{change.capitalize()} beyond noise: {measure.replace('_', ' ')} in street." in each.headline
    assert (found["better"].gain, found["better"].regression) == ("pass", "pass")
    assert (found["worse"].gain, found["worse"].regression) == ("open", "fail")


def test_chance_findings_among_many_sets_decide_no_check():
    times = np.random.default_rng(0).normal(100, 10, (200, 2, 5))
    found = compared(*(rounds(*each, name=f"set {at}") for at, each in enumerate(times)))
    assert {"better", "worse"} < set(found.changes["change"])
    assert (found.gain, found.regression) == ("open", "open")
    assert "among 200 tests could be chance" in found.headline


def test_the_quiet_repeats_of_another_set_decide_nothing():
    found = compared(rounds([50, 50.1] * 3, [50, 50.1] * 3, name="quiet"), rounds([140], [70]))
    assert set(found.changes["change"]) == {"within noise"}


def test_only_identical_parameters_are_compared():
    found = compared(rounds([140, 141, 142], [70, 71, 72], max_tokens=[900] * 3 + [600] * 3))
    assert (list(found.changes["change"]), found.gain) == (["not comparable"], "n/a")
    assert [pair.obstacle for pair in found.pairs] == ["max_tokens: 900 → 600"]


def test_a_run_under_other_parameters_is_set_apart_from_its_set():
    found = compared(rounds([1, 2], [3, 4], cap=["600,000", "6e5", "600000.0", "900000"]))
    assert [(len(pair.before), len(pair.after), pair.obstacle) for pair in found.pairs] == [
        (2, 1, ""),
        (0, 1, "cap: 600,000 → 900,000"),
    ]


@pytest.mark.parametrize(
    ("measure", "before", "change"),
    [("wall_seconds", 140, "not comparable"), ("concepts_named", 2, "better")],
)
def test_spending_less_by_dying_early_is_no_gain(measure, before, change):
    states = ["finished"] * 3 + ["token_cap"] * 3
    found = compared(rounds([before, before + 1, before], [20, 21, 22], measure, end_state=states))
    assert list(found.changes["change"]) == [change]


def test_a_gain_that_holds_among_the_finished_runs_survives_one_death():
    found = compared(rounds([140, 141, 142], [70, 71, 72, 60], end_state=["finished"] * 6 + ["token_cap"]))
    assert list(found.changes["change"]) == ["better"]


def test_an_unknown_value_is_not_averaged_as_zero_and_its_run_stays_in_the_denominator():
    found = compared(rounds([4, None], [4, 4], "invented_codes", end_state=["ok", "token cap", "ok", "ok"]))
    assert list(found.changes.loc[0, ["before", "note"]]) == [
        4,
        "1 of 2 before left rows unevaluated; unknown in 1 run",
    ]
    assert list(found.failures.loc[0, ["before", "runs_before"]]) == [1, 2]


@pytest.mark.parametrize(("cap", "change"), [(600, "better"), (900, "not comparable")])
def test_fewer_deaths_are_a_gain_only_under_the_same_cap(cap, change):
    states = ["token_cap"] * 6 + ["finished"] * 6
    found = compared(rounds([None] * 6, [None] * 6, end_state=states, cap=[600] * 6 + [cap] * 6))
    assert found.failures.loc[0, "change"] == change


@pytest.mark.parametrize(
    ("before", "after", "observed", "regression"),
    [
        ("rejected", "validated", "worse", "fail"),
        ("validated", "rejected", "better", "pass"),
        ("rejected", "rejected", "same", "pass"),
        ("rejected", "not evaluated", "reached less often", "open"),
        ("validated", "not evaluated", "reached less often", "open"),
    ],
)
def test_a_changed_falsification_row_is_reported_as_observed(before, after, observed, regression):
    found = compared(rounds([5], [5], falsification=[before, after]))
    assert (found.falsified.loc[0, "observed"], found.regression) == (observed, regression)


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
        ("\n2,road", "\n1,a" * 20_000 + "\n2,road", "over the limit of 20,000 rows"),
        ("\n2,road", "".join(f"\n1,{at}" for at in range(1000)) + "\n2,road", "over the limit of 1,000 sets"),
    ],
    ids=["word", "ambiguous", "negative", "slip", "round", "runs", "sets"],
)
def test_a_bad_table_is_refused_with_the_place_and_cause(old, new, cause):
    with pytest.raises(InputError, match=f"runs.csv.*{cause}"):
        read(EXAMPLE.replace(old, new))


def test_the_figure_draws_every_run_and_hollows_the_unfinished():
    found = compared(rounds([140], [70, 103], end_state=["finished", "round_limit", "finished"]))
    figure = figures.rounds(pairing.paired_runs(found.pairs), found.changes, "wall_seconds", "")
    before, after = figure.axes[0].collections[:2]
    assert [list(side.get_offsets()[:, 0]) for side in (before, after)] == [[140], [70, 103]]
    assert [all(colour == 1) for colour in after.get_facecolors()] == [True, False]

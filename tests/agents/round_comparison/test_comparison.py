import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import proofbook as pb


def rounds(before, after, measure="wall_seconds", name="street", **columns):
    """The runs of one set. A column is one value, or a value for each run."""
    sides = [1] * len(before) + [2] * len(after)
    given = {"round": sides, "set": name, "model": "m", "end_state": "finished", measure: [*before, *after]}
    return pd.DataFrame(given | columns)


def tasks(before, after, measure="resolved", **columns):
    """One run a side of each of many tasks."""
    return rounds(
        before, after, measure, [f"t{at}" for at in [*range(len(before)), *range(len(after))]], **columns
    )


def flips(gained, lost, same):
    return tasks([0] * gained + [1] * lost + [1] * same, [1] * gained + [0] * lost + [1] * same)


def compared(*frames, **arguments):
    return pb.round_comparison(pd.concat(frames), **arguments)


@pytest.fixture
def studied(analyse):
    def study(*frames, **parameters):
        pd.concat(frames).to_csv("runs.csv", index=False)
        return analyse("round-comparison", runs="runs.csv", **parameters)

    return study


def test_the_example(analyse):
    study = analyse("round-comparison")
    assert study.headline.startswith("Runs that died: 3 of 7 before, 0 of 5 after.")
    assert "The falsification row got worse in tunnel" in study.headline
    assert study.tables["unpaired"].set_index("set")["reason"].to_dict() == {
        "road": "max_rounds: 2 → 3; max_tokens: 900,000 → 600,000",
        "contract": "max_tokens: 900,000 → 600,000",
    }
    times = study.tables["changes"].query("measure == 'wall_seconds'")
    assert list(times["change"]) == ["within noise", "noise not measured", *["not comparable"] * 2]
    assert study.metrics["guessed_paths"]["unit"] == "a run"
    died = study.tables["failures"].iloc[0]
    assert list(died["before":"runs_after"]) == [3, 7, 0, 5]
    assert (died["p"], died["change"]) == (pytest.approx(9 / 44), "within noise")
    runs = study.tables["runs"].set_index("wall_seconds")
    assert runs.loc[70, "mark"] == "rows unevaluated (round limit)"
    assert list(runs.loc["unknown", "end_state"]) == ["token_cap"] * 3
    assert (study.statuses["cost_verified"], study.statuses["no_regression"]) == ("open", "fail")


def test_fifty_four_gained_and_twenty_five_lost_is_better(studied):
    study = studied(flips(54, 25, 421).drop(columns=["model", "end_state"]))
    (row,) = study.tables["overall"].itertuples()
    assert (row.measure, row.gained, row.lost, row.change) == ("resolved", 54, 25, "better")
    assert study.checks["gain_shown"].p == pytest.approx(row.p)
    assert row.p == pytest.approx(stats.binomtest(54, 79).pvalue) == pytest.approx(0.001466, abs=1e-6)
    assert 0 < row.low < row.difference == pytest.approx(0.058)
    assert list(study.tables["flipped"]["flip"]) == ["lost"] * 25 + ["gained"] * 54
    assert study.by_case["tasks"]["measures"] == {"resolved": "higher"}
    assert study.verdict == "pass"


def test_repeats_are_averaged_within_a_task_and_do_not_count_as_more_tasks():
    once, tenfold = (compared(*[flips(6, 2, 12)] * times).overall for times in (1, 10))
    assert once[["p", "gained", "tasks"]].equals(tenfold[["p", "gained", "tasks"]])


def test_runs_with_no_measure_or_set_in_common_still_give_a_report(studied):
    study = studied(pd.DataFrame({"round": [1, 2], "set": ["a", "b"]}))
    assert (study.verdict, study.statuses["gain_shown"], study.statuses["no_regression"]) == (
        "open",
        "n/a",
        "n/a",
    )
    assert list(study.tables["unpaired"]["reason"]) == ["no run in round 2", "no run in round 1"]


def test_one_run_a_side_measures_no_noise_and_borrows_none():
    found = compared(rounds([50, 50.1] * 3, [50, 50.1] * 3, name="quiet"), rounds([140], [70]))
    row = found.changes.set_index("set").loc["street"]
    assert (row["change"], pd.isna(row["repeats_needed"])) == ("noise not measured", True)
    assert "noise was not measured" in compared(rounds([140], [70])).finding


def test_the_values_do_not_pick_the_test():
    found = [compared(rounds([4] * 3, after, "invented_codes")).changes for after in ([0, 0, 0], [1, 1, 2])]
    assert [each.loc[0, ["p", "change"]].tolist() for each in found] == [[0.1, "within noise"]] * 2


@pytest.mark.parametrize(("measure", "fewer"), [("wall_seconds", "better"), ("concepts_named", "worse")])
def test_a_regression_is_as_visible_as_the_same_gain(studied, measure, fewer):
    high, low = [140, 143, 138, 141], [70, 73, 69, 71]
    found = {fewer: studied(rounds(high, low, measure))}
    found["worse" if fewer == "better" else "better"] = studied(rounds(low, high, measure))
    for change, each in found.items():
        assert list(each.tables["changes"]["change"]) == [change]
        assert f"in street, which is {change} beyond noise" in each.headline
    checks = {
        change: (each.statuses["gain_shown"], each.statuses["no_regression"])
        for change, each in found.items()
    }
    assert checks == {"better": ("pass", "pass"), "worse": ("open", "fail")}


def test_labels_and_checks_go_by_the_same_adjustment(studied):
    alone = flips(9, 1, 30)
    among_others = alone.assign(tokens=100, wall_seconds=5)
    for frame, change, status in [(alone, "better", "pass"), (among_others, "within noise", "open")]:
        study = studied(frame)
        row = study.tables["overall"].iloc[0]
        assert (row["p"], row["change"], study.statuses["gain_shown"]) == (
            pytest.approx(22 / 1024),
            change,
            status,
        )


def test_many_sets_are_not_searched_one_by_one_for_a_chance_finding():
    times = np.random.default_rng(0).lognormal(4, 0.2, (60, 2, 5))
    found = compared(*(rounds(*each, name=f"set {at}") for at, each in enumerate(times)))
    assert set(found.changes["change"]) == {"not tested alone"}
    assert list(found.overall["change"]) == ["within noise"]


@pytest.mark.parametrize(
    ("counts", "tolerance", "status"),
    [
        ((20, 20, 460), None, "pass"),
        ((20, 20, 460), {"resolved": 0.01}, "open"),
        ((0, 0, 20), None, "open"),
        ((25, 54, 421), None, "open"),
        ((25, 54, 421), "2%", "fail"),
        ((25, 54, 421), 0.1, "pass"),
        ((10, 80, 410), None, "fail"),
    ],
)
def test_no_regression_is_a_test_of_non_inferiority(studied, counts, tolerance, status):
    assert studied(flips(*counts), tolerance=tolerance).statuses["no_regression"] == status


@pytest.mark.parametrize(
    ("factor", "tolerance", "status"),
    [(1.05, None, "pass"), (1.2, None, "fail"), (1.2, "30%", "pass"), (1.2, 30, "pass"), (1.2, 3, "fail")],
)
def test_the_tolerance_of_time_is_a_tenth_or_as_given(studied, factor, tolerance, status):
    times = np.array([99, 100, 101, 100])
    assert studied(rounds(times, times * factor), tolerance=tolerance).statuses["no_regression"] == status


def test_a_measure_that_the_later_round_lacks_is_not_cleared(studied):
    runs = flips(20, 20, 460)
    assert (
        studied(runs.assign(tokens=np.where(runs["round"] == 1, 100, np.nan))).statuses["no_regression"]
        == "open"
    )


_RANK = {"worse": 0, "within noise": 1, "noise not measured": 1, "better": 2}
_VALUES = st.lists(st.integers(1, 6), min_size=1, max_size=7)


@settings(max_examples=25)
@given(_VALUES, _VALUES, st.sampled_from(["concepts_named", "tokens"]), st.integers(1, 4), st.booleans())
def test_improving_all_of_a_rounds_results_alike_never_worsens_its_label(
    before, after, measure, step, paired
):
    if paired:
        before, after = (before * 12)[:12], (after * 12)[:12]
    before, after = np.array(before), np.array(after)
    better = after + step
    if measure == "tokens":
        before, after, better = before * 60, after * 60, after * 60 // (1 + step)
    first, second = (
        compared((tasks if paired else rounds)(before, each, measure)).largest.iloc[0]
        for each in (after, better)
    )
    assert _RANK[second["change"]] >= _RANK[first["change"]]
    assert not second["worst_case"] < first["worst_case"] - 1e-6


def test_only_identical_parameters_are_compared():
    found = compared(rounds([140, 141, 142], [70, 71, 72], max_tokens=[900] * 3 + [600] * 3))
    assert list(found.changes["change"]) == ["not comparable"]
    assert list(found.pairs["difference"]) == ["max_tokens: 900 → 600"]


def test_a_run_under_other_parameters_is_set_apart_from_its_set():
    found = compared(rounds([1, 2], [3, 4], cap=["600,000", "6e5", "600000.0", "900000"]))
    assert found.pairs[["runs_before", "runs_after", "difference"]].to_numpy().tolist() == [
        [2, 1, ""],
        [0, 1, "cap: 600,000 → 900,000"],
    ]


@pytest.mark.parametrize(
    ("measure", "before", "change"),
    [("wall_seconds", 140, "not comparable"), ("concepts_named", 2, "better")],
)
def test_spending_less_by_dying_early_is_no_gain(measure, before, change):
    states = ["finished"] * 6 + ["token_cap"] * 6
    found = compared(rounds([before, before + 1] * 3, [20, 21, 22] * 2, measure, end_state=states))
    assert list(found.changes["change"]) == [change]


def test_a_gain_that_holds_among_the_finished_runs_survives_one_death():
    found = compared(rounds([140, 141, 142], [70, 71, 72, 60], end_state=["finished"] * 6 + ["token_cap"]))
    assert list(found.changes["change"]) == ["better"]


@pytest.mark.parametrize(("died", "change"), [(1, "better"), (15, "not comparable")])
def test_dying_without_a_score_on_tasks_that_were_solved_is_no_gain(died, change):
    states = ["finished"] * (2 * 15 + died) + ["error"] * died
    found = compared(tasks([0] * 15 + [1] * died, [1] * 15 + [None] * died, end_state=states))
    assert list(found.overall["change"]) == [change]
    assert list(found.unpaired["reason"]) == ["no score in round 2"] * died
    assert found.finding.startswith(f"Runs that died: 0 of {15 + died} before, {died} of")
    assert found.compact.loc[0, "measure"] == "share of runs unfinished for any cause"


def test_the_largest_change_leads_and_regressions_come_first():
    found = compared(
        flips(30, 0, 10).assign(tokens=[100] * 40 + [300] * 40, wall_seconds=[10] * 40 + [11] * 40)
    )
    assert list(found.compact["measure"]) == ["tokens", "wall_seconds", "resolved"]
    assert found.finding.startswith("Typical tokens rose from 100 to 300 over 40 tasks, which is worse")
    assert "Resolved rose from 25.0% to 100.0%" in found.finding


def test_an_unknown_value_is_not_averaged_as_zero_and_its_run_stays_in_the_denominator():
    found = compared(rounds([4, None], [4, 4], "invented_codes", end_state=["ok", "token cap", "ok", "ok"]))
    assert list(found.changes.loc[0, ["before", "note"]]) == [
        4,
        "1 of 2 before left unfinished; unknown in 1 run",
    ]
    assert list(found.failures.loc[0, ["before", "runs_before"]]) == [1, 2]


def test_no_time_at_all_was_not_measured():
    assert list(compared(rounds([4, 0], [4, 4])).changes.loc[0, ["before", "note"]]) == [
        4,
        "unknown in 1 run",
    ]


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
def test_a_changed_falsification_row_is_reported_as_observed(studied, before, after, observed, regression):
    study = studied(rounds([5, 5], [5, 5], falsification=[before, before, after, after]))
    assert study.tables["falsification"].loc[0, "observed"] == observed
    assert study.statuses["no_regression"] == regression


@pytest.mark.parametrize(
    "frame", [flips(54, 25, 21), flips(2, 30, 5), flips(1, 1, 2), rounds([9, 8], [2, 3])]
)
def test_the_title_the_caption_and_the_headline_state_the_same_finding(studied, frame):
    study = studied(frame)
    figure, caption = next(iter(study.figures.values()))
    assert figure.get_suptitle().replace("\n", " ") + "." == caption
    assert study.headline.startswith(caption.removesuffix("."))


def test_the_figure_of_runs_draws_every_run_and_hollows_the_unfinished():
    figure = compared(rounds([140], [70, 103], end_state=["finished", "round_limit", "finished"])).plot()
    before, after = figure.axes[0].collections[:2]
    assert [list(side.get_offsets()[:, 0]) for side in (before, after)] == [[140], [70, 103]]
    assert [all(colour == 1) for colour in after.get_facecolors()] == [True, False]


def test_the_overall_figure_draws_each_interval_and_shades_losses_past_the_tolerance():
    found = compared(flips(54, 25, 421).assign(tokens=[100] * 500 + [80] * 500))
    resolved, tokens = found.plot().axes
    assert list(resolved.lines[0].get_xdata()) == pytest.approx(
        list(100 * found.overall.loc[0, ["low", "high"]])
    )
    assert [axes.lines[1].get_xdata()[0] for axes in (resolved, tokens)] == pytest.approx([5.8, -20])
    shades = [axes.patches[0] for axes in (resolved, tokens)]
    assert [(each.get_x(), np.sign(each.get_width())) for each in shades] == [(-5, -1), (10, 1)]


def test_the_figure_of_changes_counts_every_task_that_changed():
    lost, gained = compared(flips(54, 25, 421)).plot("resolved").axes[0].containers
    assert (lost[0].get_height(), gained[-1].get_height()) == (25, 54)
    assert sum(lost.datavalues) + sum(gained.datavalues) == 79

import numpy as np
import pandas as pd
import pytest

import proofbook as pb
from invented import cohort_rows, planted_rows, save
from proofbook.rectification.cohort.events import DOMAINS
from proofbook.rectification.seal import gates
from proofbook.rectification.sealed_holdout import figures
from support import write_files

THRESHOLDS = gates.manifest_gates(None)


def test_a_planted_signal_passes_events_matter(analyse):
    study = analyse("sealed-holdout", cohort=save(planted_rows(20)))
    assert (study.statuses["events_matter"], study.checks["events_matter"].p) == ("pass", 1 / 200)
    assert study.metrics["events_effect"]["low"] > 0


def test_centre_is_perfect_on_truth_centred_windows_and_fails_the_gates():
    result = pb.sealed_holdout(cohort_rows(300, events=1), "centre", shuffles=0)
    assert result.measures.set_index(["windows", "measure"])["value"]["truth-centred", "top_1"] == 1
    assert result.gates["status"].tolist()[:3] == ["fail"] * 3


def test_the_truth_is_equally_likely_at_each_place_in_its_window():
    trials = pb.sealed_holdout(cohort_rows(1050, events=1), shuffles=0).trials
    placements = np.bincount(trials["offset_minutes"] + 10)
    assert len(placements) == 21
    assert ((placements - 50) ** 2 / 50).sum() < 45.3  # Chi-squared on 20 degrees of freedom, at 0.001.


def test_round_beats_chance_on_real_records_cannot_pass_and_keeps_no_case(analyse):
    study = analyse("sealed-holdout", scorer="round")
    assert study.metrics["top_1"]["low"] > study.metrics["top_1"]["chance"]
    assert (study.statuses["events_matter"], study.metrics["events_p"]["value"]) == ("open", 1)
    assert (study.tables["trials"].empty, study.by_case) == (True, {})


def test_cases_directions_and_scope_are_recorded_and_a_frame_gives_the_same_as_its_file(analyse):
    rows = cohort_rows(8)
    study = analyse("sealed-holdout", cohort=save(rows), shuffles=0, scorer_options={"transit": 0})
    assert study.by_case["trials"]["measures"] == {
        "top_1": "higher",
        "top_3": "higher",
        "mae_minutes": "lower",
        "coverage": "higher",
    }
    assert study.tables["trials"]["mae_minutes"].mean() == study.metrics["mae_minutes"]["value"]
    assert study.scopes.keys() >= {"ayanamsa", "node", "radius", "step_minutes", "cohort", "scorer_options"}
    assert study.scopes == pb.sealed_holdout(rows, shuffles=0, scorer_options={"transit": 0}).scope


def test_a_diagnostic_run_cannot_pass_though_every_gate_does(analyse):
    """Each event's day of the month spells out the birth minute, and the scorer reads it."""
    rows = cohort_rows(30, events=4)
    reads = "sum(r.candidates.astype(int) // 60 % 60 == int(e.date[-2:]) for e in r.events)"
    minute = np.repeat(np.arange(30) % 28 + 1, 4)
    rows = rows.assign(
        birth_date="1960-01-01",
        birth_time=[f"10:{each:02}" for each in minute],
        event_domain=DOMAINS[:4] * 30,
        event_date=[f"1990-05-{each:02}" for each in minute],
    )
    write_files(".", {"s.py": f"def score(r):\n    return {reads}\n"})
    done = analyse("sealed-holdout", cohort=save(rows), scorer="s.py:score", shuffles=39)
    assert {name for name, status in done.statuses.items() if status != "pass"} == {"blind"}
    assert done.verdict == "open"
    assert 0 < done.metrics["confirmation_coverage"]["value"] < 1


@pytest.mark.parametrize(
    ("scores", "domains", "confirmed"),
    [
        ("(at == 10) * 1.0", DOMAINS[:4], True),
        ("np.where(at == 10, 1, 0.8)", DOMAINS[:4], True),
        ("np.where(at == 10, 10, 8.1)", DOMAINS[:4], False),
        ("(at == 10) * 0.19", DOMAINS[:4], False),
        ("np.isin(at, [9, 10]) * 1.0", DOMAINS[:4], False),
        ("(at == 5) * 1.0", DOMAINS[:4], True),
        ("(at == 4) * 1.0", DOMAINS[:4], False),
        ("(at == 10) * any(e.domain == 'career' for e in r.events)", DOMAINS[:4], False),
        ("(at == 10) * 1.0", DOMAINS[:3], False),
        ("(at == 10) * 1.0", DOMAINS[:2] * 2, False),
        ("{'scores': at * 0, 'confirmed': 2}", DOMAINS[:1], True),
        ("{'scores': at == 10, 'confirmed': None}", DOMAINS[:4], False),
    ],
)
def test_each_condition_of_the_confirmation_rule(scores, domains, confirmed):
    cohort = cohort_rows(1, events=len(domains)).assign(event_domain=domains)
    write_files(
        ".", {"s.py": f"import numpy as np\ndef score(r):\n    at = np.arange(21)\n    return {scores}\n"}
    )
    result = pb.sealed_holdout(cohort, "s.py:score", shuffles=0)
    assert result.trials["confirmed"].item() == confirmed
    assert (result.gates["status"]["false_confirmation"] == "n/a") == (not confirmed)
    assert result.gates["status"]["insufficient_rejected"] == (
        "fail" if "'confirmed': 2" in scores else "pass"
    )


@pytest.mark.parametrize(
    ("gate", "past"),
    [
        ("top_1", 0.59),
        ("top_3", 0.84),
        ("mae_minutes", 2.01),
        ("false_confirmation", 0.06),
        ("insufficient_rejected", 0.89),
    ],
)
def test_each_gate_passes_at_its_threshold_and_fails_alone_past_it(gate, past):
    values = pd.DataFrame({"value": [0.6, 0.85, 2, 0.05, 0.9], "n": 20}, index=list(gates.GATES))
    values.loc[gate, "value"] = past
    judged = gates.judged(values, THRESHOLDS)
    assert judged.index[judged["status"] != "pass"].tolist() == [gate]


def test_the_published_holdout_is_diagnostic_and_shows_its_own_hash(shared_data):
    result = pb.sealed_holdout(shared_data / "holdout-v3.json", shuffles=0)
    assert "invalidated_after_replay" in result.objections[-1]
    assert result.hashes["sha256"].str[:16].tolist() == [result.scope["implementation"], "f41c298dd6cdcebe"]


@pytest.fixture(scope="module")
def example():
    return pb.sealed_holdout(shuffles=19)


def test_the_gates_figure_draws_and_prints_each_value_and_threshold(example):
    figure = example.plot()
    drawn = [line.get_xdata()[0] for axes in figure.axes for line in axes.lines if line.get_gid() == "value"]
    assert drawn == example.gates["value"].dropna().tolist()
    assert [axes.lines[0].get_xdata()[0] for axes in figure.axes] == [0.6, 0.85, 2, 0.05, 0.9]
    assert figure.axes[0].get_title("right") == "6.7%; needs at least 60%"
    assert figure.axes[3].get_title("right") == "none confirmed; needs at most 5%"
    assert ["by construction" in axes.get_title("left") for axes in figure.axes] == [False] * 4 + [True]
    assert "fails 3 of the 5 gates" in figure.get_suptitle()
    assert "fails 3 of the 5 gates" in example.finding


def test_the_windows_figure_draws_each_rate_both_ways(example):
    drawn = [
        each.lines[0].get_ydata().tolist()
        for each in figures.placed_and_centred(example.measures).axes[0].containers
    ]
    rates = example.measures.query("measure not in ['mae_minutes', 'width_minutes']")
    assert drawn == rates.groupby("windows")["value"].agg(list).tolist()


def test_the_histogram_holds_every_shuffle_and_marks_the_own_events():
    figure = figures.shuffle_histogram(pd.DataFrame({"mean_percentile": [0.4, 0.5, 0.6, 0.7]}), 0.6)
    (axes,) = figure.axes
    assert (axes.patches[0].get_data().values.sum(), axes.lines[0].get_xdata()[0]) == (4, 0.6)
    assert figure.get_suptitle().startswith("2 of 4 shuffles")

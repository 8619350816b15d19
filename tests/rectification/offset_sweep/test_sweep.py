import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import proofbook as pb
from invented import HEADER, cohort_rows, planted_rows, save
from proofbook.rectification.cohort.windows import window_minutes
from proofbook.rectification.offset_sweep import choices, outcomes
from proofbook.rectification.offset_sweep.plan import Plan
from proofbook.rectification.scoring import chance, trials
from proofbook.rectification.scoring.controls import roundness
from proofbook.rectification.scoring.scorers import built_in
from support import saved_text, write_files

GRID = {"offsets": [-20, -15, -5, 0, 5, 15, 20], "radii": [15, 30]}
ONE_CELL = {"offsets": 0, "radii": 15}
SMALL = {"offsets": [-20, 0, 5], "radii": [15]}


def swept(rows, scorer="dasha", **settings):
    return pb.offset_sweep(rows, scorer, **GRID | settings)


def test_the_truth_is_in_the_window_up_to_the_radius_and_a_miss_past_it():
    sweep = swept(cohort_rows(12)).sweep
    inside = sweep["offset_minutes"].abs() <= sweep["radius_minutes"]
    assert (sweep["in_window"] == inside).all()
    assert (sweep["n"] == 12).all()
    assert not sweep.loc[~inside, ["top_1", "top_3", "coverage", "top_1_chance", "coverage_chance"]].any(
        axis=None
    )


@pytest.mark.parametrize("step", [1, 4])
def test_every_trial_is_what_its_window_gives_alone_with_every_tie_broken(step):
    result = swept(cohort_rows(15, events=1), step_minutes=step)
    cohort = result.cohort
    for (offset, radius), found in result.trials.groupby(["offset_minutes", "radius_minutes"]):
        minutes = window_minutes(offset, radius, step)
        windows = cohort.births.at(minutes)
        scores = built_in("dasha").on(windows, cohort.ids)(cohort.events).scores
        order = trials.Order.of(scores, trials.tie_breaks("proofbook", cohort.ids, windows))
        alone = trials.measure(order, minutes[:, None])
        for name in ("rank", *trials.MEASURES):
            assert found[name].fillna(0).tolist() == alone[name].tolist()


def test_a_controls_hits_are_what_its_window_gives_with_every_tie_broken():
    result = swept(cohort_rows(200, events=1), "round", **ONE_CELL, shuffles=0)
    minutes, ids = window_minutes(0, 15), result.cohort.ids
    windows = result.cohort.births.at(minutes)
    order = trials.Order.of(roundness(windows, 0), trials.tie_breaks("proofbook", ids, windows))
    alone = trials.measure(order, minutes[:, None])
    for name in trials.MEASURES:
        assert result.reference[name] == pytest.approx(alone[name].mean())


def test_centre_is_perfect_at_offset_zero_and_keeps_no_case():
    result = swept(cohort_rows(12), "centre")
    assert (result.sweep["top_1"] == (result.sweep["offset_minutes"] == 0)).all()
    assert (len(result.trials), len(result.cases)) == (0, 0)


@pytest.mark.parametrize("scorer", ["dasha", "centre", "round", "random"])
def test_a_planted_signal_is_above_chance_and_no_control_is(analyse, scorer):
    study = analyse(
        "offset-sweep", cohort=str(save(planted_rows(20))), scorer=scorer, offsets=[0], radii=[15]
    )
    check = study.checks["above_chance"]
    assert (check.status, check.p) == (("pass", 0.001) if scorer == "dasha" else ("open", 1))
    assert ("cases" in study.by_case) == (scorer == "dasha")
    assert study.metrics["mae_minutes"]["better"] == "lower"


def test_round_beats_guessing_on_rounded_times_and_is_still_not_above_chance():
    result = swept(cohort_rows(40, round_to=30), "round")
    assert result.reference["top_1_low"] > result.reference["top_1_chance"]
    assert result.test.p == 1


@pytest.mark.parametrize("grid", [GRID, ONE_CELL, {"offsets": 40, "radii": 15}])
def test_the_test_of_chance_is_the_holdouts_whatever_is_swept(grid):
    result = pb.offset_sweep(cohort_rows(12), **grid)
    alone = chance.permutation_test(result.cohort, result.scorer, 15, shuffles=999)
    assert result.test.p == alone.p
    assert result.cases["effect"].tolist() == pytest.approx(alone.effects.tolist(), abs=1e-8)


def test_round_is_left_out_or_refused_where_its_mean_would_give_a_minute_away():
    assert set(swept(cohort_rows(2)).controls["scorer"]) == {"dasha", "centre", "random"}
    with pytest.raises(pb.InputError, match="would show a birth minute"):
        swept(cohort_rows(2), "round")


@pytest.mark.parametrize("may_fork", [True, False])
def test_row_order_and_processes_change_nothing(may_fork, monkeypatch):
    if not may_fork:
        monkeypatch.setattr(outcomes, "can_fork", lambda: False)
    rows, grid = cohort_rows(250, events=2), {"offsets": 0, "radii": [15, 700]}
    one, two = swept(rows, **grid), swept(save(rows[::-1]), **grid, jobs=2)
    for table in ("trials", "cases", "sweep", "controls"):
        pd.testing.assert_frame_equal(getattr(one, table), getattr(two, table))
    assert (one.test.shuffles == two.test.shuffles).all()


def test_reporting_errors_weight_the_offsets():
    Path("errors.csv").write_text("Error;Count\n0;5\n4;3\n-45;2\n", encoding="utf-8")
    frame = pd.DataFrame({"error_minutes": [0, 4, -45], "weight": [5, 3, 2]})
    for errors in ("errors.csv", frame):
        table = swept(cohort_rows(6), "centre", error_distribution=errors).weighted
        assert table[["in_window", "top_1"]].to_numpy().ravel() == pytest.approx([0.8, 0.5, 0.8, 0.5])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"production_radius": 20}, "not swept"),
        ({"offsets": []}, "1 to 2,000 cells"),
        ({"offsets": [2.5]}, "offsets takes whole numbers"),
        ({"radii": "15"}, "radii takes whole numbers"),
        ({"radii": 721}, "1 to 720"),
        ({"step_minutes": 0}, "step_minutes"),
        ({"shuffles": -1}, "shuffles must be"),
        ({"events_per_case": 0}, "1 or more"),
        ({"event_error_days": 10**9}, "at most"),
        ({"domains": "carrer"}, "did you mean 'career'"),
        ({"domains": []}, "is empty"),
        ({"scorer": "centre", "events_per_case": 2}, "reads no events"),
        ({"scorer_options": {"transits": 0}}, "did you mean 'transit'"),
        ({"scorer_options": {"transit": "none"}}, "must be a number"),
        ({"offsets": 20, "error_distribution": pd.DataFrame({"error": [0]})}, "add one to offsets"),
    ],
)
def test_what_cannot_be_swept_is_refused(settings, cause):
    with pytest.raises(pb.InputError, match=cause):
        swept(cohort_rows(6), **settings)


def test_events_are_filtered_and_thinned_and_the_scope_says_so():
    rows = cohort_rows(10, events=8)
    filtered = swept(rows, **ONE_CELL, domains=["career", "family"], events_per_case=2)
    kept = rows["event_domain"].isin(["career", "family"]).groupby(rows["case_id"]).sum()
    assert filtered.cases["events"].tolist() == kept.clip(upper=2).tolist()
    assert (filtered.scope["domains"], filtered.scope["events_per_case"]) == (["career", "family"], 2)
    pd.testing.assert_frame_equal(swept(rows, events_per_case=8).trials, swept(rows).trials)


def test_a_planted_effect_fades_with_fewer_and_vaguer_events():
    rows = planted_rows(30)
    whole, fewer, vaguer = (
        swept(rows, **ONE_CELL, **settings).test.effect
        for settings in ({}, {"events_per_case": 1}, {"event_error_days": 7300})
    )
    assert max(fewer.value, vaguer.value) < whole.low


def test_a_scorers_own_domain_reaches_it():
    source = (
        "def score(r):\n    assert r.events[0].domain == 'bereavement'\n    return range(len(r.candidates))\n"
    )
    cohort = f"{HEADER}x,1961-03-14,09:42,+01:00,48.85,2.35,bereavement,2020\n"
    write_files(".", {"own.py": f"{source}score.domains = ['bereavement']\n", "one.csv": cohort})
    assert pb.offset_sweep("one.csv", "own.py:score", **ONE_CELL).cases["rank"].tolist() == [16]


@pytest.mark.parametrize(("radius", "step"), [(1, 1), (15, 1), (15, 4), (120, 1)])
def test_choosing_each_candidate_once_fills_every_part_of_a_window_evenly(radius, step):
    plan = Plan.of(0, radius, step=step)
    each_once = np.arange(len(plan.all_minutes))[None]
    assert choices.by_position(plan, each_once)["share"].tolist() == pytest.approx([0.05] * 20)
    assert choices.by_zone(plan, each_once)["share"].tolist() == pytest.approx([0.1, 0.1])


def test_replaying_published_scores_gives_the_published_figures(shared_data):
    replay = f"""
import pandas as pd
TABLE = pd.read_csv({str(shared_data / "holdout-v3-scores.csv")!r}).set_index(["latitude", "candidate_utc"])
def score(request):
    return [TABLE.loc[(request.latitude, str(each)), "score"] for each in request.candidates]
"""
    write_files(".", {"replay.py": replay})
    row = pb.offset_sweep(
        shared_data / "holdout-v3.json", "replay.py:score", offsets=0, radii=10, shuffles=0
    ).reference
    names = ["top_1_tied", "top_3_tied", "mae_minutes"]
    assert row[[*names, "top_1", "top_3"]].tolist() == pytest.approx([0.15, 0.25, 6.95, 0, 0.05])
    assert row[[f"{name}_chance" for name in names]].tolist() == pytest.approx(
        [0.2167, 0.2857, 5.238], abs=2e-4
    )


def test_the_example_has_a_row_for_each_case_and_says_what_it_is(analyse):
    study = analyse("offset-sweep")
    assert [len(study.tables[name]) for name in ("sweep", "cases", "trials")] == [60, 45, 45 * 60]
    assert "s23" in study.tables["cases"]["case_id"].tolist()
    assert (
        f"worse than guessing in {study.tables['by_radius']['offsets_worse'].sum()} of 60" in study.headline
    )
    assert "loses the truth once a reported time is over 15 minutes off" in study.headline
    assert "sensitivity, not an accuracy" in study.headline
    assert {"ayanamsa", "node", "production_radius", "step_minutes", "cohort"} <= study.scopes.keys()


CHATTY = """
import logging, os, sys, warnings
def score(request):
    print(request); print(request, file=sys.stderr); warnings.warn(str(request)); logging.error(request)
    os.write(1, str(request).encode()); os.system(f"echo {request.latitude}")
    if os.environ.get("RAISE") and request.latitude == float(os.environ["RAISE"]):
        raise ValueError(f"cannot score {request}")
    return range(len(request.candidates))
"""


@pytest.mark.parametrize(("raises", "jobs"), [("", 2), ("1", 1)])
def test_no_output_holds_a_birth_though_the_scorer_prints_or_raises(cli, tmp_path, monkeypatch, raises, jobs):
    rows = cohort_rows(6, events=4)
    write_files(tmp_path / "theirs", {"chatty.py": CHATTY})
    Path("work").mkdir()
    monkeypatch.setenv("RAISE", raises and str(rows["latitude"][23]))
    parameters = SMALL | {
        "cohort": str(save(rows).resolve()),
        "scorer": f"{tmp_path}/theirs/chatty.py:score",
        "jobs": jobs,
    }
    write_files(".", {"work/p.yaml": json.dumps(parameters)})
    done = cli("run", "offset-sweep", "-f", "p.yaml", "--json", cwd="work")

    assert done.returncode == bool(raises)
    assert str(rows["latitude"][0]) in done.stderr
    assert (
        ("raised ValueError on case c0005 (chatty.py, line 7)" in done.stderr)
        if raises
        else json.loads(done.stdout)
    )
    private = [
        str(tmp_path),
        *map(str, rows[["name", "birth_date", "latitude", "longitude"]].to_numpy().ravel()),
    ]
    saved = saved_text("work/outputs")
    assert saved
    for name, text in saved.items():
        assert not [value for value in private if value in text], name
        assert not re.search(rf"(?<![T:\d])({'|'.join(rows['birth_time'])})", text), name


def test_inspect_case_shows_each_minute_and_each_events_effect():
    result = swept(cohort_rows(3), offsets=5, radii=10)
    seen = pb.inspect_case(result.cohort, "c0001", result.scorer, offset=5, radius=10)
    assert seen.scores["minute"].tolist() == list(range(-5, 16))
    at_truth = seen.scores.set_index("minute").loc[0]
    assert seen.events["effect_on_truth"].sum() == pytest.approx(at_truth["score"])
    assert at_truth["rank"] == result.cases["rank"][1]
    assert seen.figure.axes[0].lines[0].get_ydata().tolist() == seen.scores["score"].tolist()


def test_inspect_case_never_asks_a_scorer_about_no_events():
    write_files(
        ".", {"needy.py": "def score(r):\n    assert r.events\n    return range(len(r.candidates))\n"}
    )
    seen = pb.inspect_case(cohort_rows(1, events=1), "c0000", "needy.py:score")
    assert seen.scores["score"].tolist() == list(range(31))
    assert seen.events["effect_on_truth"].tolist() == [15]

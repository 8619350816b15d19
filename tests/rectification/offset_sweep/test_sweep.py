import json
import re
from pathlib import Path

import pandas as pd
import pytest

import proofbook
from invented import cohort_rows, planted_rows, save
from proofbook import InputError, read_cohort
from proofbook.base.places import EXAMPLES
from proofbook.rectification.offset_sweep import checks as sweep_findings
from proofbook.rectification.offset_sweep.sweep import Plan, run_sweep
from proofbook.rectification.scoring.scorers import built_in
from support import saved_text, write_files

PLAN = Plan.of([-20, -15, -5, 0, 5, 15, 20], [15, 30])
SMALL = {"offsets": [-20, 0, 5], "radii": [15]}


def swept(rows, scorer="dasha", plan=PLAN, seed=0, jobs=1):
    return run_sweep(read_cohort(save(rows)), built_in(scorer, seed=seed), plan, jobs)


def test_the_truth_is_in_the_window_up_to_the_radius_and_a_miss_past_it():
    summary = swept(cohort_rows(12)).summary
    inside = summary["offset_minutes"].abs() <= summary["radius_minutes"]
    assert (summary["in_window"] == inside).all()
    assert (summary["n"] == 12).all()
    assert (summary.loc[~inside, ["top_1", "top_3", "coverage", "top_1_chance", "coverage_chance"]] == 0).all(
        axis=None
    )


def test_centre_is_perfect_at_offset_zero_and_nowhere_else():
    result = swept(cohort_rows(12), "centre")
    assert (result.summary["top_1"] == (result.summary["offset_minutes"] == 0)).all()
    assert result.trials.empty


@pytest.mark.parametrize(
    ("scorer", "status"), [("dasha", "pass"), ("centre", "open"), ("round", "open"), ("random", "open")]
)
def test_a_planted_signal_is_above_chance_and_no_control_is(scorer, status):
    assert sweep_findings.above_chance(swept(planted_rows(30), scorer)).status == status


def test_round_beats_chance_on_rounded_times_and_is_still_not_above_it():
    result = swept(cohort_rows(40, round_to=30), "round")
    assert result.at(PLAN.home)["top_1_low"] > result.at(PLAN.home)["top_1_chance"]
    assert sweep_findings.above_chance(result).status == "open"


def test_the_examples_verdict_does_not_hang_on_the_draw_of_strangers():
    cohort = read_cohort(EXAMPLES / "rectification" / "cohort.csv")
    assert (
        len(
            {
                sweep_findings.above_chance(run_sweep(cohort, built_in("dasha", seed=seed), PLAN)).status
                for seed in range(8)
            }
        )
        == 1
    )


def test_under_ten_cases_is_open_and_no_window_with_the_truth_is_nothing_to_check():
    assert sweep_findings.above_chance(swept(planted_rows(9))).status == "open"
    assert sweep_findings.above_chance(swept(cohort_rows(12), plan=Plan.of([40], [15]))).status == "n/a"


def test_round_is_left_out_where_its_mean_would_give_a_minute_away():
    assert set(swept(cohort_rows(2)).controls["scorer"]) == {"dasha", "centre", "random"}


def test_row_order_and_processes_change_nothing():
    rows, plan = cohort_rows(130, events=2), Plan.of([0], [15, 700])
    pd.testing.assert_frame_equal(swept(rows, plan=plan).trials, swept(rows[::-1], plan=plan, jobs=2).trials)


def test_reporting_errors_weight_the_offsets():
    Path("errors.csv").write_text("Error;Count\n0;5\n4;3\n-45;2\n", encoding="utf-8")
    table = sweep_findings.weighted(
        swept(cohort_rows(6), "centre"), sweep_findings.read_errors(Path("errors.csv"))
    )
    assert table[["in_window", "top_1"]].to_numpy().ravel() == pytest.approx([0.8, 0.5, 0.8, 0.5])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0], [15], 20), "not swept"),
        (([], [15]), "1 to 2,000 cells"),
        (([0], [721]), "1 to 720"),
        (([0], [5], None, 0), "step_minutes"),
    ],
)
def test_a_plan_that_cannot_be_swept_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        _ = Plan.of(*arguments).windows


def test_replaying_published_scores_gives_the_published_figures(run, shared_data):
    replay = f"""
import pandas as pd
TABLE = pd.read_csv({str(shared_data / "holdout-v3-scores.csv")!r}).set_index(["latitude", "candidate_utc"])
def score(request):
    return [TABLE.loc[(request.latitude, str(each)), "score"] for each in request.candidates]
"""
    write_files(".", {"replay.py": replay})
    done = run(
        "offset-sweep",
        cohort=shared_data / "holdout-v3.json",
        scorer="replay.py:score",
        offsets=[0],
        radii=[10],
    )
    row = done.table("sweep").iloc[0]
    names = ["top_1_tied", "top_3_tied", "mae_minutes"]
    assert row[[*names, "top_1", "top_3"]].tolist() == pytest.approx([0.15, 0.25, 6.95, 0, 0.05])
    assert row[[f"{name}_chance" for name in names]].tolist() == pytest.approx(
        [0.2167, 0.2857, 5.238], abs=2e-4
    )


def test_the_example_leaves_every_table_and_says_what_it_is(run):
    done = run("offset-sweep")
    assert (len(done.table("sweep")), len(done.table("trials"))) == (60, 45 * 60)
    assert "sensitivity, not an accuracy" in done.headline
    assert "model, are unverified" in done.report.read_text(encoding="utf-8")
    assert re.search(
        r"\| 15 \| 0.00 / 0.00 / 0.00 \|", (done.folder / "report.md").read_text(encoding="utf-8")
    )


CHATTY = """
import logging, os, sys, warnings
def score(request):
    print(request); print(request, file=sys.stderr); warnings.warn(str(request)); logging.error(request)
    os.write(1, str(request).encode()); os.system(f"echo {request.latitude}")
    if os.environ.get("RAISE") and request.latitude == float(os.environ["RAISE"]):
        raise ValueError(f"cannot score {request}")
    return range(len(request.candidates))
"""


@pytest.mark.parametrize(("raises", "jobs"), [("", 1), ("", 2), ("1", 1)])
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


def test_a_failed_run_says_why_and_leaves_the_last_good_one(cli):
    good = save(cohort_rows(3))
    proofbook.run("offset-sweep", SMALL | {"cohort": good}, out="kept")
    before = saved_text("kept")
    twice = cohort_rows(1).assign(
        birth_date="1995-10-29", birth_time="01:30", timezone="America/New_York", event_date="2020"
    )
    write_files(".", {"bad.py": "def score(request):\n    raise KeyError('x')\n"})
    for arguments, cause in [
        (["radi", "[5]"], "did you mean 'radii'"),
        (["cohort", "nowhere.csv"], "no such file or folder: nowhere.csv"),
        (["cohort", save(twice, "twice.csv")], "happens twice"),
        (["scorer", "bad.py:score"], "raised KeyError on case s01"),
    ]:
        done = cli("run", "offset-sweep", "--out", "kept", "-p", *arguments)
        assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False), (
            done.stderr
        )
        assert len(done.stderr.splitlines()) <= 3
    assert saved_text("kept") == before


def test_inspect_case_shows_each_minute_and_each_events_effect():
    cohort = read_cohort(save(cohort_rows(3)))
    seen = proofbook.inspect_case(cohort, "c0001", offset=5, radius=10)
    assert seen.scores["minute"].tolist() == list(range(-5, 16))
    at_truth = seen.scores.set_index("minute").loc[0]
    assert seen.events["effect_on_truth"].sum() == pytest.approx(at_truth["score"])
    assert at_truth["rank"] == run_sweep(cohort, built_in("dasha"), Plan.of([5], [10])).trials["rank"][1]
    assert seen.figure.axes[0].lines[0].get_ydata().tolist() == seen.scores["score"].tolist()

import numpy as np
import pandas as pd
import pytest

from invented import cohort_rows, planted_rows, save
from proofbook import read_cohort
from proofbook.rectification.cohort.events import DOMAINS
from proofbook.rectification.cohort.windows import window_minutes
from proofbook.rectification.cohort_audit import fitness as audit
from proofbook.rectification.scoring.scorers import built_in, load_scorer
from proofbook.rectification.seal import gates
from proofbook.rectification.sealed_holdout import holdout
from support import write_files

THRESHOLDS = gates.manifest_gates(None)


def statuses(evaluation):
    return gates.judged(evaluation.figures, THRESHOLDS)["status"].to_dict()


def test_a_planted_signal_is_detected():
    assert holdout.shuffled(read_cohort(save(planted_rows(20))), built_in("dasha"), 10).p == 1 / 200


def test_few_null_cohorts_are_flagged():
    """At a true rate of 5%, more than 6 of 40 would come up three times in a thousand."""
    cohorts = (read_cohort(save(cohort_rows(12, seed=seed))) for seed in range(40))
    assert (
        sum(
            holdout.shuffled(each, built_in("dasha"), 10, shuffles=39).check.status == "pass"
            for each in cohorts
        )
        <= 6
    )


def test_centre_is_perfect_on_truth_centred_windows_and_fails_the_gates():
    evaluation = holdout.evaluate(read_cohort(save(cohort_rows(2100, events=1))), built_in("centre"), 10)
    assert evaluation.centred["top_1"].all()
    assert [statuses(evaluation)[name] for name in ("top_1", "top_3", "mae_minutes")] == ["fail"] * 3
    placements = np.bincount(evaluation.placed["offset_minutes"] + 10)
    assert len(placements) == 21
    assert ((placements - 100) ** 2 / 100).sum() < 45.3  # Chi-squared on 20 degrees of freedom, at 0.001.


def test_round_beats_chance_on_real_records_and_cannot_pass(run):
    done = run("sealed-holdout", scorer="round")
    assert done.results["metrics"]["top_1"]["low"] > done.results["metrics"]["top_1"]["chance"]
    assert (
        done.results["checks"]["events_matter"]["status"],
        done.results["metrics"]["events_p"]["value"],
    ) == ("open", 1)
    assert done.table("trials").empty


def test_a_diagnostic_run_cannot_pass_though_every_gate_does(run):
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
    done = run("sealed-holdout", cohort=save(rows), scorer="s.py:score", shuffles=39)
    assert {name for name, check in done.results["checks"].items() if check["status"] != "pass"} == {"blind"}
    assert done.verdict == "open"
    assert 0 < done.results["metrics"]["confirmation_coverage"]["value"] < 1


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
    cohort = read_cohort(save(cohort_rows(1, events=len(domains)).assign(event_domain=domains)))
    write_files(
        ".", {"s.py": f"import numpy as np\ndef score(r):\n    at = np.arange(21)\n    return {scores}\n"}
    )
    evaluation = holdout.evaluate(cohort, load_scorer("s.py:score", cohort, window_minutes(0, 10)), 10)
    assert evaluation.placed["confirmed"].item() == confirmed
    assert (statuses(evaluation)["false_confirmation"] == "n/a") == (not confirmed)
    assert statuses(evaluation)["insufficient_rejected"] == ("fail" if "'confirmed': 2" in scores else "pass")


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
    figures = pd.DataFrame({"value": [0.6, 0.85, 2, 0.05, 0.9], "n": 20}, index=list(gates.GATES))
    figures.loc[gate, "value"] = past
    judged = gates.judged(figures, THRESHOLDS)
    assert judged.index[judged["status"] != "pass"].tolist() == [gate]


def test_the_published_holdout_is_diagnostic_and_shows_its_own_hash(run, shared_data):
    done = run("sealed-holdout", cohort=shared_data / "holdout-v3.json")
    assert "invalidated_after_replay" in done.results["checks"]["blind"]["detail"]
    assert done.table("hashes")["sha256"].str[:16].tolist() == [
        done.results["scope"]["implementation"],
        "f41c298dd6cdcebe",
    ]


def test_the_audit_of_the_published_holdout_and_a_real_pool(run, shared_data):
    done = run("cohort-audit", cohort=shared_data / "holdout-v3.json", pool=shared_data / "births-15k.csv")
    assert "does not meet v5, failing on events, domains and source_audit" in done.headline
    assert "35.8%" in done.headline
    assert "82.2%" in done.headline
    pool, listed = (audit.read_births(shared_data / name) for name in ("births-15k.csv", "holdout-v3.json"))
    assert audit.case_table(listed, "v5", [pool])["seen"].sum() == 15
    assert audit.case_table(listed, "v3", [])["meets"].all()
    candidates = done.table("candidates")
    assert (len(candidates), list(candidates)) == (25, ["case_id", "source_type"])
    assert (
        not audit.case_table(pool, "v5", [listed]).set_index("case_id")["seen"][candidates["case_id"]].any()
    )


def fit_rows():
    rows = cohort_rows(20, events=7).assign(rating="aa", birth_source="Registry", event_domain=DOMAINS * 20)
    return rows.assign(event_source=["One", "Two"] * 70)


@pytest.mark.parametrize(
    ("spoil", "red"),
    [
        (lambda rows: rows, set()),
        (lambda rows: rows[7:], {"cases"}),
        (lambda rows: rows.assign(rating="B"), {"cases"}),
        (lambda rows: rows.assign(event_date=rows["event_date"].where(rows.index > 0, "2050")), {"events"}),
        (lambda rows: rows.assign(event_domain="career"), {"domains"}),
        (lambda rows: rows.assign(event_source=["One", "registry"] * 70), {"sources"}),
        (lambda rows: pd.concat([rows, rows[:1].assign(case_id="late", event_date="1800")]), {"valid"}),
        (
            lambda rows: rows.assign(birth_date=rows["birth_date"].where(rows.index > 6, "1890-01-01")),
            {"unseen"},
        ),
    ],
)
def test_each_protocol_check_turns_red_alone(spoil, red):
    elsewhere = fit_rows()[:1].assign(birth_date="1890-01-01", latitude=0, timezone="+03:00")
    cohort, seen = (
        audit.read_births(save(spoil(fit_rows()))),
        [audit.read_births(save(elsewhere, "seen.csv"))],
    )
    checks = audit.protocol_checks(cohort, audit.case_table(cohort, "v5", seen), "v5", seen)
    assert {name for name, check in checks.items() if check.status == "fail"} == red


def test_twelve_of_twenty_and_the_cases_that_a_gate_needs():
    assert audit.precision(0.6).iloc[0].tolist() == pytest.approx([20, 12, 0.6, 0.39, 0.78], abs=0.005)
    assert audit.cases_needed(THRESHOLDS).set_index("gate")["cases_needed"]["false_confirmation"] == 73


@pytest.mark.parametrize(("step", "error"), [(1, 0), (15, 3.75), (60, 15)])
def test_the_error_of_rounding_is_recovered(step, error):
    summary = audit.rounding_summary(
        audit.rounding({"pool": audit.read_births(save(cohort_rows(3000, 1, round_to=step)))})
    )
    assert summary["error_minutes"].item() == pytest.approx(error, abs=0.3)


def test_candidates_are_unseen_and_unrounded_minutes_come_first():
    rows = cohort_rows(40, events=1).assign(rating="AA")
    pool, seen = audit.read_births(save(rows)), audit.read_births(save(rows[:10], "seen.csv"))
    listed = rows.set_index("case_id").loc[audit.unseen(pool, [seen])["case_id"]]
    assert sorted(listed.index) == rows["case_id"][10:].tolist()
    assert listed["birth_time"].str.endswith(("0", "5")).is_monotonic_increasing

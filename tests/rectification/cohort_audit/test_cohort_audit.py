from dataclasses import replace

import pandas as pd
import pytest

from invented import cohort_rows, save
from proofbook import InputError, cohort_audit
from proofbook.rectification.cohort.events import DOMAINS
from proofbook.rectification.cohort_audit import PROTOCOLS, figures


def fit_rows():
    rows = cohort_rows(20, events=7).assign(rating="aa", birth_source="Registry", event_domain=DOMAINS * 20)
    return rows.assign(event_source=["One", "Two"] * 70)


def test_the_published_holdout_and_a_real_pool(shared_data):
    holdout, pool = shared_data / "holdout-v3.json", shared_data / "births-15k.csv"
    audit = cohort_audit(holdout, pool=pool)
    assert "35.8%" in audit.rounding_sentences[1]
    assert "82.2%" in audit.rounding_sentences[1]
    assert (len(audit.candidates), list(audit.candidates)) == (25, ["case_id", "source_type"])
    assert not audit.cases["meets"].any()
    older = cohort_audit(holdout, "v3", exclude=pool)
    assert (older.cases["meets"].all(), older.cases["seen"].sum()) == (True, 15)


@pytest.mark.parametrize(
    ("spoil", "red", "cause"),
    [
        (lambda rows: rows, {}, "met by 20 of the cohort's 20 valid cases."),
        (lambda rows: rows[7:], {"cases"}, "under 20 cases"),
        (lambda rows: rows.assign(rating="B"), {"cases"}, "not rated AA"),
        (
            lambda rows: rows.assign(event_date=rows["event_date"].where(rows.index > 0, "2050")),
            {"events"},
            "1 case has too few events",
        ),
        (lambda rows: rows.assign(event_domain="career"), {"domains"}, "20 cases have too few domains"),
        (lambda rows: rows.assign(event_source=["One", "registry"] * 70), {"sources"}, "too few sources"),
        (
            lambda rows: pd.concat([rows, rows[:1].assign(case_id="late", event_date="1800")]),
            {"valid"},
            "1 case cannot be used",
        ),
        (
            lambda rows: rows.assign(birth_date=rows["birth_date"].where(rows.index > 6, "1890-01-01")),
            {"unseen"},
            "have seen 1 case",
        ),
    ],
)
def test_each_protocol_check_turns_red_alone(analyse, spoil, red, cause):
    # The other source has the same person under another place, and a clock that does not fit it.
    elsewhere = fit_rows()[:1].assign(birth_date="1890-01-01", longitude=-100, timezone="+03:00")
    study = analyse(
        "cohort-audit", cohort=str(save(spoil(fit_rows()))), exclude=[str(save(elsewhere, "seen.csv"))]
    )
    assert {name for name, status in study.statuses.items() if status == "fail"} == set(red)
    assert cause in study.headline


def test_the_example_lists_candidates_who_are_not_in_its_cohort(analyse):
    study = analyse("cohort-audit")
    assert len(study.tables["candidates"]) == study.metrics["unseen_candidates"]["n"] - len(
        study.tables["cases"]
    )
    assert study.headline.startswith(study.figures["protocol"][1].removesuffix("."))


def test_a_pool_alone_is_audited(analyse):
    study = analyse("cohort-audit", pool=str(save(cohort_rows(4, 1).assign(rating="AA"))))
    assert study.statuses == {"candidates": "open"}
    assert study.tables["rounding"].empty


def test_twins_leave_the_audit_open(analyse):
    rows = fit_rows()
    study = analyse("cohort-audit", cohort=str(save(pd.concat([rows, rows[:7].assign(case_id="twin")]))))
    assert (study.verdict, study.statuses["distinct"]) == ("open", "open")


def test_a_protocol_and_domains_of_ones_own():
    rows = fit_rows().replace("finance", "legal")
    assert cohort_audit(rows, domains="legal").cases["meets"].all()
    assert not cohort_audit(rows, replace(PROTOCOLS["v5"], events=8), domains="legal").cases["meets"].any()


def test_an_event_on_two_rows_counts_once():
    assert cohort_audit(pd.concat([fit_rows()] * 2)).cases["events"].tolist() == [7] * 20


@pytest.mark.parametrize("given", [{"protocol": "v4"}, {"candidates": -1}, {"minutes_per_event": 10}])
def test_a_bad_argument_is_named(given):
    with pytest.raises(InputError, match=next(iter(given))):
        cohort_audit(**given)


def test_twelve_of_twenty_and_the_cases_that_a_gate_needs():
    audit = cohort_audit(fit_rows())
    assert audit.precision.iloc[0].tolist() == pytest.approx([20, 12, 0.6, 0.39, 0.78], abs=0.005)
    assert audit.cases_needed.set_index("gate")["cases_needed"]["false_confirmation"] == 73


@pytest.mark.parametrize(("step", "error"), [(1, 0), (15, 3.75), (60, 15)])
def test_the_error_of_rounding_is_recovered(step, error):
    audit = cohort_audit(pool=cohort_rows(3000, 1, round_to=step))
    assert audit.rounding_error["error_minutes"].item() == pytest.approx(error, abs=0.3)


def test_candidates_are_unseen_and_unrounded_minutes_come_first():
    rows = cohort_rows(40, events=1).assign(rating="AA")
    found = cohort_audit(pool=rows, exclude=rows[:10], candidates=40).candidates
    listed = rows.set_index("case_id").loc[found["case_id"]]
    assert sorted(listed.index) == rows["case_id"][10:].tolist()
    assert listed["birth_time"].str.endswith(("0", "5")).is_monotonic_increasing


def test_the_figures_plot_the_tables():
    audit = cohort_audit(fit_rows().drop(index=[0, 1, 7]))
    bars = audit.plot().axes[0].patches
    assert [(bar.get_center()[0], bar.get_height(), bool(bar.get_hatch())) for bar in bars] == [
        (pytest.approx(5), 1, True),
        (pytest.approx(6), 1, True),
        (pytest.approx(7), 18, False),
    ]
    heights = [bar.get_height() for bar in figures.rounding_chart(audit.rounding).axes[0].patches]
    assert heights == [*audit.rounding["share"], *audit.rounding["chance"]]
    marked, rates = figures.precision_chart(audit.precision, 20).axes[0].lines
    assert marked.get_xydata().ravel() == pytest.approx([20, 0.39, 20, 0.78], abs=0.005)
    assert list(rates.get_xdata()) == audit.precision["cases"].tolist()

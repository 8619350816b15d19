import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import proofbook as pb
from invented import cohort_rows
from proofbook.rectification.scoring.charts import cast
from support import write_files

VECTORS = pd.read_csv(Path(__file__).with_name("chart-vectors.csv"))
NOON = np.array(["2000-01-01T12:00"], "datetime64[s]")


def test_positions_signs_and_houses_match_pyjhora():
    for _, row in VECTORS.head(40).iterrows():
        candidates = np.datetime64(row["birth_utc"]) + np.arange(-3, 4) * np.timedelta64(60, "s")
        charts = cast(candidates, row["latitude"], row["longitude"])
        assert charts.longitudes[:, 3] == pytest.approx(row[list(charts.points)].tolist(), abs=1e-4)
        assert (charts.signs() == charts.longitudes // 30).all()
        assert (charts.signs(3) == (charts.signs() + charts.longitudes % 30 // 10 * 4) % 12).all()
        signs = np.array(row["d9"].split(), int)
        assert charts.signs(9)[:, 3].tolist() == signs.tolist()
        assert charts.houses(9)[:, 3].tolist() == ((signs - signs[0]) % 12 + 1).tolist()
        assert (charts.occupies(7, 9) == (charts.houses(division=9) == 7)).all()
        assert np.flatnonzero(charts.rules(7, 9)[:, 3]).tolist() == [charts.rulers[(signs[0] + 6) % 12]]
        both = charts.dasha_lords(["2030", "2041-05-06"])
        assert (both == [charts.dasha_lords("2030-07-01"), charts.dasha_lords("2041-05-06")]).all()


def test_a_scorer_on_charts_can_equal_a_layer_of_dasha():
    source = """
import numpy as np
def score(request):
    charts = request.charts(ayanamsa="raman", node="true")
    each = np.arange(len(request.candidates))
    return sum([2, 1.5, 0.75] @ (charts.houses()[charts.dasha_lords(e.date), each] == 10) for e in request.events)
"""
    write_files(".", {"tenth.py": source})
    rows = cohort_rows(6, events=9).assign(event_domain="career")
    rows["event_date"] = [text[: (10, 7, 4)[row % 3]] for row, text in enumerate(rows["event_date"])]
    off = dict.fromkeys(["rules", "divisional", "transit", "strong_houses", "weak_houses"], 0)
    options = off | {"month_precision": 1, "year_precision": 1}
    for case in rows["case_id"].unique():
        ours = pb.inspect_case(rows, case, radius=200, scorer_options=options, ayanamsa="raman", node="true")
        assert pb.inspect_case(rows, case, "tenth.py:score", radius=200).scores.equals(ours.scores)


def test_one_request_cannot_spoil_the_charts_of_the_next():
    charts = cast(NOON, 50.0, 10.0)
    for array in (charts.longitudes, charts.longitude("moon"), charts.signs(9), charts.rulers):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda: cast(NOON, 50.0, 10.0, "lahri"), "did you mean 'lahiri'"),
        (lambda: cast(NOON, 50.0, 10.0).signs(60), "known: 1, 2, 3"),
        (lambda: cast(NOON, 50.0, 10.0).rules(0), "1 to 12"),
        (lambda: cast(NOON, 50.0, 10.0).longitude("Moon"), "did you mean 'moon'"),
        (lambda: cast(NOON, 50.0, 10.0).dasha_lords("1 May 2020"), "YYYY-MM-DD"),
    ],
)
def test_what_it_does_not_know_is_named(ask, cause):
    with pytest.raises(pb.InputError, match=re.escape(cause)):
        ask()

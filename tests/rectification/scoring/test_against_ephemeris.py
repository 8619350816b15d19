"""chart-vectors.csv holds 200 invented births, computed with PyJHora 4.8.7 (Lahiri, mean node, Moshier)."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import swisseph as swe
from hypothesis import example, given
from hypothesis import strategies as st

from invented import HEADER, cohort_rows, save
from proofbook.rectification.cohort.cohorts import read_cohort
from proofbook.rectification.cohort.windows import Windows, window_minutes
from proofbook.rectification.scoring import dasha, vedic
from proofbook.rectification.scoring.scorers import built_in
from proofbook.rectification.scoring.sky import AYANAMSAS, POINTS, Sky
from proofbook.rectification.scoring.transits import transit_signs

VECTORS = pd.read_csv(Path(__file__).with_name("chart-vectors.csv"))
ARC_SECOND = 1 / 3600
BODIES = (swe.SUN, swe.MOON, swe.MARS, swe.MERCURY, swe.JUPITER, swe.VENUS, swe.SATURN)


def seconds(texts):
    return np.array(texts, "datetime64[s]").astype(np.int64)


def windows(instants, latitudes, longitudes, radius):
    instants = np.array(instants, np.int64)
    alone = Windows(instants, np.zeros(1, np.int64), np.array(latitudes), np.array(longitudes), instants * 0)
    return alone.at(window_minutes(0, radius))


def apart(one, other):
    return np.abs((np.asarray(one) - other + 180) % 360 - 180)


def direct(instant, latitude, longitude, sky):
    swe.set_sid_mode(getattr(swe, f"SIDM_{sky.ayanamsa.upper()}"))
    day, flags = 2440587.5 + instant / 86400, swe.FLG_MOSEPH | swe.FLG_SIDEREAL
    node = swe.MEAN_NODE if sky.node == "mean" else swe.TRUE_NODE
    planets = [swe.calc_ut(day, body, flags)[0][0] for body in (*BODIES, node)]
    return [swe.houses_ex(day, latitude, longitude, b"W", flags)[1][0], *planets, (planets[-1] + 180) % 360]


@pytest.fixture(scope="module")
def charts():
    wide = windows(seconds(VECTORS["birth_utc"].tolist()), VECTORS["latitude"], VECTORS["longitude"], 150)
    return Sky().longitudes(wide)[:, :, 150]


def whole_numbers(column):
    return np.array([text.split() for text in VECTORS[column]], int).T


def test_longitudes_match_pyjhora(charts):
    assert charts.shape == (10, 200)
    assert apart(charts, VECTORS[list(POINTS)].to_numpy().T).max() < 0.1 * ARC_SECOND


@pytest.mark.parametrize("division", [2, 4, 7, 9, 10, 11, 12, 24, 30])
def test_divisional_charts_match_pyjhora(charts, division):
    assert (vedic.divisional_signs(division)[vedic.sectors(charts)] == whole_numbers(f"d{division}")).all()


def test_sarvashtakavarga_matches_pyjhora(charts):
    signs = (charts // 30).astype(np.int8)
    for house in range(1, 13):
        expected = whole_numbers("ashtakavarga")[(signs[0] + house - 1) % 12, np.arange(200)]
        assert (vedic.sarvashtakavarga(signs, (house,)) == expected).all()


def test_running_lords_match_pyjhora(charts):
    age = (seconds(VECTORS["dasha_at_utc"].tolist()) - seconds(VECTORS["birth_utc"].tolist())) / 86400
    lords = vedic.running_lords(vedic.cycle_years(charts[2]) + age / vedic.YEAR_DAYS)
    assert [" ".join(POINTS[lord] for lord in three) for three in lords.T] == VECTORS["dasha_lords"].tolist()


@given(
    instant=st.integers(*seconds(["1600-01-01", "2200-01-01"]).tolist()),
    latitude=st.floats(-89.5, 89.5),
    longitude=st.floats(-180, 180),
    radius=st.integers(1, 720),
    sky=st.builds(Sky, st.sampled_from(AYANAMSAS), st.sampled_from(["mean", "true"])),
)
@example(int(seconds("1985-03-14T08:42")), 69.65, 18.96, 720, Sky())  # The ascendant jumps twice.
@example(int(seconds("2000-05-08T04:00")), 40.0, 0.0, 150, Sky())  # Jupiter beside the Sun.
@example(int(seconds("2016-06-06T22:00")), 40.0, 0.0, 720, Sky())  # Venus behind the Sun.
@example(int(seconds("2020-01-13T15:00")), 40.0, 0.0, 720, Sky())  # Saturn behind the Sun.
def test_fast_path_is_within_two_arc_seconds_of_direct_calls(instant, latitude, longitude, radius, sky):
    window = windows([instant], [latitude], [longitude], radius)
    chosen = np.unique(np.linspace(0, 2 * radius, 60).astype(int))
    expected = [direct(each, latitude, longitude, sky) for each in window.candidates[0, chosen].tolist()]
    assert apart(sky.longitudes(window)[:, 0, chosen].T, expected).max() < 2 * ARC_SECOND


@pytest.mark.parametrize("mode", [(swe.SIDM_RAMAN,), (swe.SIDM_USER, 2415020.0, 22.3)])
@pytest.mark.parametrize("is_shared", [False, True], ids=["own to each thread", "shared between threads"])
def test_the_callers_sidereal_mode_is_left_as_it_was(mode, is_shared, monkeypatch):
    if is_shared:
        monkeypatch.setattr(ThreadPoolExecutor, "submit", lambda _, work: SimpleNamespace(result=work))
    swe.set_sid_mode(*mode)
    before = swe.get_ayanamsa_ut(2440000)
    Sky().longitudes(windows([0], [0.0], [0.0], 5))
    transit_signs(np.arange(3), "lahiri")
    assert swe.get_ayanamsa_ut(2440000) == pytest.approx(before, abs=1e-6 if is_shared else 0, rel=0)


@pytest.mark.parametrize("radius", [20, 150, 400])
def test_holding_planets_changes_no_sign_in_any_chart(radius):
    instants = np.random.default_rng(radius).integers(*seconds(["1000-01-02", "2999-12-30"]), 1000)
    window = windows(instants, [40.0] * 1000, [0.0] * 1000, radius)
    exact = Sky().longitudes(window)
    assert (np.concatenate(list(Sky().longitudes_in_turn(window, vedic.edges())), axis=1) != exact).any()
    assert (dasha.cast(window, Sky()).sectors == vedic.sectors(exact)).all()


@pytest.mark.parametrize("planet", ["sun", "mercury", "venus", "mars", "jupiter", "saturn", "rahu"])
def test_a_planet_is_not_held_if_it_only_just_reaches_an_edge(planet):
    """Over eight years, so that it is seen at its fastest, as it turns, and as it passes behind the Sun."""
    point = POINTS.index(planet)
    for day in range(14_600, 17_522, 23):
        window = windows([day * 86_400], [40.0], [0.0], 150)
        path = Sky().longitudes(window)[point, 0]
        for edge in (path.min() + 1e-9, path.max() - 1e-9):
            (found,) = Sky().longitudes_in_turn(window, np.array([0, edge, 360]))
            assert (found[point, 0] == path).all()


def test_a_period_begins_exactly_where_the_one_before_ends():
    lengths = np.array([7, 20, 6, 10, 7, 18, 16, 19, 17])
    major, minor, least = np.indices((9, 9, 9)).reshape(3, -1)
    ends = np.cumsum(lengths[major] * lengths[(major + minor) % 9] * lengths[(major + minor + least) % 9])
    ends = ends[:-1] / 120**2
    assert (vedic.periods(np.nextafter(ends, 0)) == np.arange(728)).all()
    assert (vedic.periods(ends) == np.arange(1, 729)).all()
    assert vedic.periods(np.array([-1e-20, 0, 120])).tolist() == [728, 0, 0]


def test_transit_signs_match_direct_calls():
    """On the two named days, interpolation alone puts a planet on the wrong side of an edge."""
    days = np.append(np.arange(-3000, 3000), seconds(["1876-07-19", "2025-12-05"]) // 86_400)
    expected = np.array([direct(day * 86400 + 43200, 0, 0, Sky()) for day in days.tolist()])[:, [5, 7]] // 30
    assert (transit_signs(days, "lahiri") == expected.T).all()


def born(day, clock, zone, latitude=0.0, longitude=0.0):
    Path("one.csv").write_text(
        f"{HEADER}a,{day},{clock},{zone},{latitude},{longitude},career,2020\n", encoding="utf-8"
    )
    return read_cohort("one.csv").births


@pytest.mark.parametrize(
    ("birth", "minute", "utc", "point", "degrees"),
    [
        (("1880-06-10", "08:00", "LMT", 50.94, 6.96), 0, "1880-06-10T07:32:10", "ascendant", 107.681),
        (
            ("1880-06-10", "08:00", "Europe/Berlin", 50.94, 6.96),
            0,
            "1880-06-10T07:32:10",
            "ascendant",
            107.681,
        ),
        (
            ("1990-01-15", "10:00", "Europe/Istanbul", 41.01, 28.98),
            0,
            "1990-01-15T08:00",
            "ascendant",
            324.951,
        ),
        (("2000-01-01", "00:05", "Asia/Kolkata", 19, 73), -15, "1999-12-31T18:20", "moon", 190.577),
        (("1985-03-14", "08:42", "Z", 69.65, 18.96), 0, "1985-03-14T08:42", "ascendant", 98.967),
        (("1985-03-14", "09:42", "+05:30", 19, 73), 0, "1985-03-14T04:12", "moon", 245.4017),
    ],
)
def test_reference_births_in_a_new_thread(birth, minute, utc, point, degrees):
    window = born(*birth).at(np.array([minute]))
    assert window.candidates.item() == seconds(utc)
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(Sky().longitudes, window).result()
    assert found[POINTS.index(point)].item() == pytest.approx(degrees, abs=0.0006)


def test_candidates_step_in_utc_across_a_change_of_clocks():
    candidates = born("1995-04-02", "03:05", "America/New_York").at(window_minutes(0, 15)).candidates[0]
    assert candidates.tolist() == list(range(seconds("1995-04-02T06:50"), seconds("1995-04-02T07:21"), 60))


def plain_score(chart, instant, event_date, domain, weights):
    """The documented rule for one event, word for word, in exact fractions."""
    houses, divisions = {
        "education": ([4, 5, 9], [24]),
        "relocation": ([4, 12], [4]),
        "relationship": ([7], [9]),
        "career": ([10], [10]),
        "finance": ([2, 11], [2, 11]),
        "health_pressure": ([6, 8, 12], [30]),
        "family": ([4, 5, 9], [7, 12]),
    }[domain]
    day = date.fromisoformat(event_date + {10: "", 7: "-15", 4: "-07-01"}[len(event_date)])
    noon, signs = seconds(f"{day}T12:00"), (chart // 30).astype(np.int8)
    wanted = [(signs[0] + house - 1) % 12 for house in houses]
    rulers = [POINTS.index(each) for each in ("mars", "venus", "mercury", "moon", "sun", "mercury")]
    rulers += [POINTS.index(each) for each in ("venus", "mars", "jupiter", "saturn", "saturn", "jupiter")]
    lords = vedic.running_lords(vedic.cycle_years(chart[2]) + (noon - instant) / 86400 / 365.256364)
    total = Fraction(0)
    for lord, weight in zip(lords, [weights[level] for level in list(DOCUMENTED)[:3]], strict=True):
        total += weight * weights["occupies"] * (signs[lord] in wanted)
        total += weight * weights["rules"] * (lord in [rulers[sign] for sign in wanted])
        for division in divisions:
            there = vedic.divisional_signs(division)[vedic.sectors(chart)]
            total += (
                weight
                * weights["divisional"]
                / len(divisions)
                * ((there[lord] - there[0]) % 12 + 1 in houses)
            )
    if len(event_date) > 4:
        transits = direct(noon, 0, 0, Sky())
        total += weights["transit"] * sum(transits[point] // 30 in wanted for point in (5, 7))
    mean = np.mean([vedic.sarvashtakavarga(signs, (house,)) for house in houses])
    total += weights["strong_houses"] if mean >= 32 else weights["weak_houses"] if mean <= 24 else 0
    return total * {10: 1, 7: weights["month_precision"], 4: weights["year_precision"]}[len(event_date)]


DOCUMENTED = {
    "mahadasha": 2,
    "antardasha": 1.5,
    "pratyantardasha": 0.75,
    "occupies": 1,
    "rules": 1,
    "divisional": 0.5,
    "transit": 0.25,
    "strong_houses": 0.2,
    "weak_houses": -0.1,
    "month_precision": 0.8,
    "year_precision": 0.5,
}


@pytest.mark.parametrize(
    "options",
    [{}, dict(zip(DOCUMENTED, [99.999, 0, -0.7, 1.3, 2.001, 0.333, 5, 0.07, 3, 0.9, 0.001], strict=True))],
)
def test_dasha_equals_its_rule_worked_one_chart_at_a_time(options):
    weights = {name: Fraction(str(value)) for name, value in (DOCUMENTED | options).items()}
    rows = cohort_rows(25, events=6)
    rows["event_date"] = [text[: (10, 7, 4)[row % 3]] for row, text in enumerate(rows["event_date"])]
    cohort = read_cohort(save(rows))
    window = cohort.births.at(np.arange(-60, 61, 15))
    scores = built_in("dasha", options=options).on(window, cohort.ids)(cohort.events).scores
    for case, instants, found in zip(cohort.cases, window.candidates.tolist(), scores, strict=True):
        charts = [
            np.array(direct(each, case.birth.latitude, case.birth.longitude, Sky())) for each in instants
        ]
        exact = [
            sum(plain_score(*at, *event[:2], weights) for event in case.events)
            for at in zip(charts, instants, strict=True)
        ]
        assert found.tolist() == list(map(float, exact))

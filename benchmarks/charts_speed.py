"""The scorer of docs/charts.md against the same rule on direct pyswisseph calls, on the example cohort."""

import re
import time
from types import SimpleNamespace

import numpy as np
import swisseph as swe

import proofbook as pb
from proofbook.base.places import EXAMPLES
from proofbook.rectification.scoring.answers import requests
from timing import PROJECT

BODIES = (swe.SUN, swe.MOON, swe.MARS, swe.MERCURY, swe.JUPITER, swe.VENUS, swe.SATURN, swe.MEAN_NODE)
RULERS = (3, 6, 4, 2, 1, 4, 6, 3, 5, 7, 7, 5)
PERIODS = ((9, 7), (6, 20), (1, 6), (2, 10), (3, 7), (8, 18), (5, 16), (7, 19), (4, 17))  # point, years
FIRST_SIGN = {  # of a division's parts, and the step between them
    1: lambda sign: (sign, 0),
    9: lambda sign: (9 * sign, 1),
    10: lambda sign: (sign + 8 * (sign % 2), 1),
    24: lambda sign: (4 - sign % 2, 1),
}


def documented() -> SimpleNamespace:
    source = re.search(r"```python\n(.*?)```", (PROJECT / "docs/charts.md").read_text("utf-8"), re.DOTALL)[1]
    exec(source, namespace := {})
    return SimpleNamespace(**namespace)


def sign_in(division: int, degrees: float) -> int:
    first, step = FIRST_SIGN[division](int(degrees // 30))
    return (first + step * int(degrees % 30 * division / 30)) % 12


def lords_at(moon: float, age_years: float) -> list[int]:
    mansion, part = divmod(moon % 120 * 9 / 120, 1)
    at, span, lords = int(mansion), 120.0, []
    years = (part * PERIODS[at][1] + age_years) % 120
    for _ in range(3):
        while years >= (length := span * PERIODS[at][1] / 120):
            years, at = years - length, (at + 1) % 9
        lords.append(PERIODS[at][0])
        span = length
    return lords


def direct(request, rules: dict) -> list[float]:
    swe.set_sid_mode(swe.SIDM_LAHIRI)
    flags, scores = swe.FLG_MOSEPH | swe.FLG_SIDEREAL, []
    dates = [each.date + {10: "", 7: "-15", 4: "-07-01"}[len(each.date)] for each in request.events]
    noons = (np.array(dates, "datetime64[D]").astype(int) + 2_440_588).tolist()
    for day in (request.candidates.astype(int) / 86_400 + 2_440_587.5).tolist():
        chart = [swe.houses_ex(day, request.latitude, request.longitude, b"W", flags)[1][0]]
        chart += [swe.calc_ut(day, body, flags)[0][0] for body in BODIES]
        chart.append((chart[-1] + 180) % 360)
        total = 0
        for event, noon in zip(request.events, noons, strict=True):
            houses, division = rules[event.domain]
            lords = lords_at(chart[2], (noon - day) / 365.256364)
            for each in (1, division):
                rising = sign_in(each, chart[0])
                wanted = [(rising + house - 1) % 12 for house in houses]
                ruling = [RULERS[sign] for sign in wanted]
                for weight, lord in zip((3, 2, 1), lords, strict=True):
                    total += weight * ((sign_in(each, chart[lord]) in wanted) + ruling.count(lord))
        scores.append(total)
    return scores


def timed(score, asked: list) -> tuple[float, np.ndarray]:
    start = time.process_time()
    scores = np.array([score(request) for request in asked])
    return time.process_time() - start, scores


def main() -> None:
    scorer, cohort = documented(), pb.read_cohort(EXAMPLES / "rectification/cohort.csv")
    events, cases = cohort.events.within(scorer.RULES), np.arange(len(cohort))
    everyone = cohort.shuffled_events(events, np.tile(cases, len(cases)), cases.repeat(len(cases)))
    sweep = requests(cohort.births.at(np.arange(-150, 151)), events, cases, {})
    narrow = cohort.births.at(np.arange(-15, 16))
    workloads = {
        "the sweep's 301 candidates a case": sweep,
        "one window of 31 candidates a case": requests(narrow, events, cases, {}),
        "all that a default run asks": sweep + requests(narrow, everyone, cases.repeat(len(cases)), {}),
    }
    for label, every in workloads.items():
        asked = [request for request in every if request.events]
        slow, expected = zip(
            *(timed(lambda r: direct(r, scorer.RULES), [each]) for each in asked), strict=True
        )
        fast, found = zip(*(timed(scorer.score, [each]) for each in asked), strict=True)
        same = np.mean(np.concatenate(expected, axis=1) == np.concatenate(found, axis=1))
        print(
            f"{label}: direct {sum(slow):.2f} s, request.charts {sum(fast):.3f} s, "
            f"{sum(slow) / sum(fast):.0f} times as fast; {same:.3%} of scores equal"
        )


if __name__ == "__main__":
    main()

import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook.rectification.cohort.windows import Windows, window_minutes
from proofbook.rectification.scoring import trials

BIRTH = Windows(
    np.array([3600 * 5]), np.zeros(1, np.int64), np.zeros(1), np.zeros(1), np.array([19_800])
)  # 10:30 local


def plainly(scores, minutes):
    """One trial by sorting a list, with the tie-break as published."""
    clocks = [divmod((630 + minute) % 1440, 60) for minute in minutes]
    ties = [
        hashlib.sha256(f"bench:case:{hour:02}:{minute:02}".encode()).hexdigest() for hour, minute in clocks
    ]
    order = sorted(range(len(scores)), key=lambda at: (-scores[at], ties[at]))
    held, truth, size = (
        minutes[0] <= 0 <= minutes[-1],
        min(range(len(minutes)), key=lambda at: abs(minutes[at])),
        len(scores),
    )
    higher = [sum(other > score for other in scores) for score in scores]
    top = [at for at in range(size) if not higher[at]]
    return {
        "rank": held * (order.index(truth) + 1),
        "choice": order[0],
        "in_window": held,
        "top_1": held and order[0] == truth,
        "top_3": held and truth in order[:3],
        "top_1_tied": held and higher[truth] < 1,
        "top_3_tied": held and higher[truth] < 3,
        "mae_minutes": abs(minutes[order[0]]),
        "coverage": held and top[0] <= truth <= top[-1],
        "width_minutes": minutes[top[-1]] - minutes[top[0]] + 1,
        "top_1_chance": held / size,
        "top_3_chance": held * 3 / size,
        "top_1_tied_chance": held * len(top) / size,
        "top_3_tied_chance": held * sum(count < 3 for count in higher) / size,
        "mae_minutes_chance": np.abs(minutes).mean(),
        "coverage_chance": held * (top[-1] - top[0] + 1) / size,
    }


@given(st.data(), st.integers(-12, 12), st.integers(3, 9), st.integers(1, 3))
def test_a_window_of_a_wider_order_measures_as_a_plain_sort_does(data, offset, radius, step):
    wide, minutes = np.arange(-25, 26), window_minutes(offset, radius, step)
    scores = np.array(data.draw(st.lists(st.sampled_from([-np.inf, 0, 0.5, 1, 7]), min_size=51, max_size=51)))
    order = trials.Order.of(scores[None], trials.tie_breaks("bench", ["case"], BIRTH.at(wide)))
    found = trials.measure(order.of_candidates(minutes + 25), minutes[:, None])
    assert {name: float(each[0]) for name, each in found.items()} == pytest.approx(
        {name: float(each) for name, each in plainly(scores[minutes + 25].tolist(), minutes.tolist()).items()}
    )


def test_breaking_a_tie_never_looks_at_the_truth():
    """With flat scores on one set of candidates, exactly one of the possible truths is a hit."""
    minutes = window_minutes(0, 10)
    order = trials.Order.of(np.zeros((1, 21)), trials.tie_breaks("bench", ["case"], BIRTH.at(minutes)))
    outcomes = [trials.measure(order, (minutes - truth)[:, None]) for truth in minutes]
    assert sorted(each["rank"].item() for each in outcomes) == list(range(1, 22))
    assert sum(each["top_1"].item() for each in outcomes) == 1


def test_a_tie_favours_no_place_in_the_window():
    """The truth is in the middle of an offset-0 window. Of 2,100 flat cases, 100 ± 10 should pick each place."""
    ids, windows = list(map(str, range(2100))), BIRTH.rows(np.zeros(2100, int)).at(window_minutes(0, 10))
    order = trials.Order.of(np.zeros((2100, 21)), trials.tie_breaks("bench", ids, windows))
    assert (order.place == 0).sum(axis=1).tolist() == pytest.approx([100] * 21, abs=40)


def test_both_ends_are_candidates_whatever_the_step():
    assert window_minutes(2, 5, 4).tolist() == [-3, 1, 5, 7]

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from invented import cohort_rows
from proofbook import read_cohort
from proofbook.rectification.cohort.windows import window_minutes
from proofbook.rectification.scoring import chance, trials
from proofbook.rectification.scoring.scorers import built_in

MINUTES = window_minutes(0, 15)


@pytest.mark.parametrize("shuffles", [700, 20_000], ids=["drawn", "from every order"])
def test_p_and_the_spread_of_the_shuffles_match_scipys_exact_test(shuffles):
    block = np.random.default_rng(1).random((6, 6)) + 0.15 * np.eye(6)
    exact = stats.permutation_test(
        [np.arange(6)],
        lambda order: block[np.arange(6), order].mean(),
        permutation_type="pairings",
        alternative="greater",
        vectorized=False,
    )
    test = chance.within_blocks([block[None]], shuffles, np.random.default_rng(0))
    assert test.p == pytest.approx(exact.pvalue, abs=3 * (0.25 / shuffles) ** 0.5)
    assert test.effect.value == pytest.approx(
        100 * (block.diagonal().mean() - block[~np.eye(6, dtype=bool)].mean())
    )
    spread = exact.null_distribution.std() * 100 * 6 / 5
    assert test.detectable == pytest.approx(stats.norm.ppf([0.95, 0.8]).sum() * spread)


def test_one_null_cohort_in_twenty_passes_and_four_in_five_with_the_detectable_effect():
    random = np.random.default_rng(0)
    null, planted = [], []
    for _ in range(500):
        blocks = random.random((2, 8, 8)) + random.random((2, 8, 1))
        null.append(chance.within_blocks([blocks], 199, random))
        planted.append(chance.within_blocks([blocks + np.eye(8) * null[-1].detectable / 100], 199, random))
    assert np.mean([each.check().status == "pass" for each in null]) == pytest.approx(0.05, abs=0.025)
    assert np.mean([each.check().status == "pass" for each in planted]) == pytest.approx(0.8, abs=0.1)


def test_a_scorer_that_does_worse_with_the_real_events_is_open_and_never_fails():
    test = chance.within_blocks([1 - np.eye(12)[None]], 199, np.random.default_rng(0))
    assert (test.check().status, test.p, test.effect.value) == ("open", 1, pytest.approx(-100))


@pytest.mark.parametrize(("cases", "sizes"), [(1, {1}), (50, {50}), (100, {25}), (503, {5, 6})])
def test_blocks_shrink_as_the_cohort_grows_but_never_under_five(cases, sizes):
    cohort = read_cohort(cohort_rows(cases, events=1))
    design = chance.Design.of(cohort, cohort.events, MINUTES, 0)
    assert (set(design.sizes), design.sizes.sum()) == (sizes, cases)


def test_each_case_is_scored_with_its_own_events_and_those_of_its_block():
    cohort, scorer = read_cohort(cohort_rows(103, events=2)), built_in("dasha")
    design = chance.Design.of(cohort, cohort.events, MINUTES, 0)
    test = chance.permutation_test(cohort, scorer, 15)
    own = scorer.on(cohort.births.at(MINUTES, design.offsets), cohort.ids)(cohort.events).scores
    assert test.observed == pytest.approx(trials.percentile(own, 15 - design.offsets).mean())

    block = design.order[-design.sizes[-1] :]
    cases, donors = block.repeat(len(block)), np.tile(block, len(block))
    score = scorer.on(cohort.births.at(MINUTES, design.offsets), cohort.ids)
    scores = score(cohort.shuffled_events(cohort.events, donors, cases), cases).scores
    table = trials.percentile(scores, 15 - design.offsets[cases]).reshape(1, len(block), -1)
    assert test.effects[block] == pytest.approx(
        chance.within_blocks([table], 1, np.random.default_rng(0)).effects
    )


def test_the_truth_falls_anywhere_in_a_placed_window_and_the_seed_moves_it():
    cohort = read_cohort(cohort_rows(620, events=1))
    offsets = chance.placed_offsets(cohort, MINUTES, 0)
    assert stats.chisquare(np.bincount(offsets + 15, minlength=31)).pvalue > 0.001
    assert (offsets != chance.placed_offsets(cohort, MINUTES, 1)).mean() > 0.9
    assert (offsets != chance.placed_offsets(replace(cohort, benchmark_id="other"), MINUTES, 0)).mean() > 0.9

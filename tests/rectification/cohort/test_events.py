import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from proofbook.rectification.cohort.events import Events

EVENTS = Events.of(
    [[(f"{year}-03-09", "career") for year in range(2000, 2000 + count)] for count in (1, 0, 6, 4)]
)
BORN = np.array(["2000-01-01"] * 4, "datetime64[D]")
SEEDS = st.integers(0, 2**32 - 1)


@given(SEEDS, st.integers(1, 6))
def test_thinning_keeps_what_a_thinner_run_kept(seed, most):
    fewer, more = (EVENTS.thinned(each, np.random.default_rng(seed)) for each in (most, most + 1))
    assert fewer.counts.tolist() == np.minimum(EVENTS.counts, most).tolist()
    assert set(zip(fewer.owner, fewer.day, strict=True)) <= set(zip(more.owner, more.day, strict=True))


def test_thinning_favours_no_event():
    kept = [EVENTS.thinned(1, np.random.default_rng(seed)).day[1] for seed in range(600)]
    assert all(60 < count < 140 for count in np.unique(kept, return_counts=True)[1]) and len(set(kept)) == 6


@given(SEEDS, st.integers(1, 4000))
def test_blurring_stays_within_its_error_after_the_birth_and_in_order(seed, days):
    blurred = EVENTS.blurred(days, BORN, np.random.default_rng(seed))
    assert np.abs(blurred.day - EVENTS.day).max() <= np.timedelta64(days, "D")
    assert blurred.day.min() >= BORN[0]
    assert (np.diff(blurred.day).astype(int)[np.diff(blurred.owner) == 0] >= 0).all()

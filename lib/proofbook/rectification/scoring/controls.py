"""Three scorers that know no astrology and read no events. A real scorer must do better than they."""

import numpy as np

from proofbook.rectification.cohort.windows import Floats, Windows


def centre(windows: Windows, seed: int) -> Floats:
    """Keeps the reported time."""
    return np.tile(-np.abs(windows.steps - windows.steps[-1] / 2) / 60, (len(windows), 1))


def roundness(windows: Windows, seed: int) -> Floats:
    """Prefers :00, then :30, then quarters, then fives."""
    by_minute: Floats = (np.arange(1440)[:, None] % [60, 30, 15, 5] == 0).sum(axis=1, dtype=float)
    return by_minute[windows.clock_minutes]


def noise(windows: Windows, seed: int) -> Floats:
    """A number fixed by the seed, place and instant, whatever the window or the rest of the cohort."""
    state = np.full((len(windows), 1), seed, np.uint64)
    for part in (windows.latitude[:, None], windows.longitude[:, None], windows.candidates):
        # The finaliser of SplitMix64 (Steele, Lea and Flood 2014): numpy's generators take no array of seeds.
        state = state + part.view(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ state >> 30) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ state >> 27) * np.uint64(0x94D049BB133111EB)
        state ^= state >> 31
    return state / 2.0**64


CONTROLS = {"centre": centre, "round": roundness, "random": noise}

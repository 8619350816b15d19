"""The signs that Jupiter and Saturn are in, day by day."""

from functools import lru_cache

import numpy as np
import swisseph as swe
from numpy.typing import NDArray

from proofbook.rectification.cohort.windows import Whole
from proofbook.rectification.scoring.ephemeris import UNIX_EPOCH_JD, in_sidereal_mode
from proofbook.rectification.scoring.interpolation import Interpolation, unwrapped

_PLANETS = (swe.JUPITER, swe.SATURN)
_BLOCK_DAYS = 256
_BLOCK = Interpolation.over(np.arange(_BLOCK_DAYS), nodes=10)
_ERROR_DEGREES = 0.025  # twice the most that this is out, on any day from 1000 to 2999


def transit_signs(days: Whole, ayanamsa: str) -> NDArray[np.int8]:
    """At 12:00 UTC on days since 1970, by planet and day."""
    blocks, block_of = np.unique(days // _BLOCK_DAYS, return_inverse=True)
    signs = in_sidereal_mode(ayanamsa, lambda: [_signs_in(block, ayanamsa) for block in blocks.tolist()])
    return np.reshape(signs, (-1, 2, _BLOCK_DAYS))[block_of, :, days % _BLOCK_DAYS].T


@lru_cache(maxsize=10_000)
def _signs_in(block: int, _ayanamsa: str) -> NDArray[np.int8]:
    """Days are interpolated, but for those on which a planet is near an edge of its sign."""

    def longitude(day: float, planet: int) -> float:
        noon = UNIX_EPOCH_JD + block * _BLOCK_DAYS + day + 0.5
        return float(swe.calc_ut(noon, planet, swe.FLG_MOSEPH | swe.FLG_SIDEREAL)[0][0])

    sampled = np.array([[longitude(day, planet) for planet in _PLANETS] for day in _BLOCK.nodes.tolist()])
    degrees = unwrapped(sampled.T) @ _BLOCK.weights
    for planet, day in np.argwhere((degrees + _ERROR_DEGREES) % 30 < 2 * _ERROR_DEGREES).tolist():
        degrees[planet, day] = longitude(day, _PLANETS[planet])
    return (degrees // 30 % 12).astype(np.int8)

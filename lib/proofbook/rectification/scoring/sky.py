"""Sidereal positions from the Moshier ephemeris, for many candidates at the cost of a few.

Planets, sidereal time, obliquity and ayanamsa are smooth over hours, so each is computed at four
Chebyshev nodes and interpolated. The ascendant is not: in polar latitudes it jumps. It is worked
out at every candidate from the interpolated quantities.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import swisseph as swe
from numpy.polynomial import chebyshev

from proofbook.base.errors import InputError, unknown
from proofbook.rectification.cohort.windows import Floats, Whole, Windows

POINTS = ("ascendant", "sun", "moon", "mars", "mercury", "jupiter", "venus", "saturn", "rahu", "ketu")
AYANAMSAS = ("lahiri", "raman", "krishnamurti", "fagan_bradley", "yukteshwar", "true_citra")
NODES = {"mean": swe.MEAN_NODE, "true": swe.TRUE_NODE}
EPHEMERIS = "moshier"

_PLANETS = (swe.SUN, swe.MOON, swe.MARS, swe.MERCURY, swe.JUPITER, swe.VENUS, swe.SATURN)
# Nutation cancels between a longitude and the ayanamsa, and leaving it out of both saves a third of the time.
_FLAGS = swe.FLG_MOSEPH | swe.FLG_NONUT
_UNIX_EPOCH_JD = 2_440_587.5
_DAY = 86_400
_SEGMENT_SECONDS = 5 * 3600
_CHEBYSHEV_NODES = chebyshev.chebpts1(4)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_CHEBYSHEV_NODES, 3))


@dataclass(frozen=True)
class Sky:
    ayanamsa: str = "lahiri"
    node: str = "mean"

    def __post_init__(self) -> None:
        for kind, name, known in (("ayanamsa", self.ayanamsa, AYANAMSAS), ("node", self.node, NODES)):
            if name not in known:
                raise InputError(unknown(kind, name, known))

    def longitudes(self, windows: Windows) -> Floats:
        """Degrees from 0 up to 360, by point, case and candidate."""
        self._select()
        degrees = np.empty((len(POINTS), len(windows), len(windows.steps)))
        for segment in _segments(windows.steps):
            smooth = self._interpolated(windows.start, windows.steps[segment])
            sidereal_time, obliquity, ayanamsa = smooth[-3:]
            local_time = sidereal_time + windows.longitude[:, None]
            degrees[0, :, segment] = _ascendant(local_time, obliquity, windows.latitude[:, None]) - ayanamsa
            degrees[1:-1, :, segment] = smooth[:-3]
        degrees[-1] = degrees[-2] + 180
        degrees -= 360 * np.floor(degrees / 360)  # Several times faster than `%`.
        return degrees

    def transit_signs(self, days: Whole) -> Whole:
        """The signs of Jupiter and Saturn at 12:00 UTC on days since 1970, by planet and day."""
        self._select()
        # Neither moves a degree in four days, so every eighth day settles all but those near a sign's edge.
        anchors, anchor_of = np.unique((days + 4) // 8 * 8, return_inverse=True)
        degrees = np.array([_slow_planets(day, self.ayanamsa) for day in anchors.tolist()]).reshape(-1, 2)[
            anchor_of
        ]
        close = (np.abs(degrees % 30 - 15) > 14).any(axis=1)
        degrees[close] = np.reshape(
            [_slow_planets(day, self.ayanamsa) for day in days[close].tolist()], (-1, 2)
        )
        return np.asarray(degrees.T // 30, np.int64)

    def _select(self) -> None:
        """Swiss Ephemeris keeps this setting for each thread, and any other code may change it."""
        swe.set_sid_mode(getattr(swe, f"SIDM_{self.ayanamsa.upper()}"))

    def _interpolated(self, start: Whole, steps: Whole) -> Floats:
        middle, half = (steps[0] + steps[-1]) / 2, max((steps[-1] - steps[0]) / 2, 60)
        nodes = middle + half * _CHEBYSHEV_NODES
        days = _UNIX_EPOCH_JD + (start[:, None] + nodes) / _DAY
        samples = np.array([self._sample(day) for day in days.ravel().tolist()]).T.reshape(-1, *days.shape)
        weights = chebyshev.chebvander((steps - middle) / half, 3) @ _TO_COEFFICIENTS
        smooth: Floats = np.unwrap(samples, period=360) @ weights.T
        return smooth

    def _sample(self, day: float) -> list[float]:
        terrestrial = day + swe.deltat_ex(day, swe.FLG_MOSEPH)
        ayanamsa = swe.get_ayanamsa_ex(terrestrial, _FLAGS)[1]
        obliquity, _, nutation = swe.calc(terrestrial, swe.ECL_NUT, swe.FLG_MOSEPH)[0][:3]
        planets = [
            swe.calc(terrestrial, body, _FLAGS)[0][0] - ayanamsa for body in (*_PLANETS, NODES[self.node])
        ]
        return [*planets, swe.sidtime0(day, obliquity, nutation) * 15, obliquity, ayanamsa + nutation]


@lru_cache(maxsize=100_000)
def _slow_planets(day: int, _ayanamsa: str) -> tuple[float, float]:
    noon, flags = _UNIX_EPOCH_JD + day + 0.5, swe.FLG_MOSEPH | swe.FLG_SIDEREAL
    return swe.calc_ut(noon, swe.JUPITER, flags)[0][0], swe.calc_ut(noon, swe.SATURN, flags)[0][0]


def _segments(steps: Whole) -> Iterator[slice]:
    first = 0
    while first < len(steps):
        last = int(np.searchsorted(steps, steps[first] + _SEGMENT_SECONDS, side="right"))
        yield slice(first, last)
        first = last


def _ascendant(sidereal_time: Floats, obliquity: Floats, latitude: Floats) -> Floats:
    """Tropical, in degrees. Of the two points where the ecliptic meets the horizon, it is the eastern."""
    turn, tilt = np.radians(sidereal_time), np.radians(obliquity)
    sine, upright, lean = np.sin(turn), np.cos(tilt), np.tan(np.radians(latitude)) * np.sin(tilt)
    western = upright + lean * sine < 0
    degrees: Floats = np.degrees(np.arctan2(np.cos(turn), -(sine * upright + lean))) + 180 * western
    return degrees

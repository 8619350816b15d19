"""Sidereal positions from the Moshier ephemeris, for many candidates at the cost of a few.

Planets, sidereal time, obliquity and ayanamsa are smooth over hours, so each is computed at four
Chebyshev nodes and interpolated. The ascendant is not: in polar latitudes it jumps. It is worked
out at every candidate from the interpolated quantities.
"""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
import swisseph as swe
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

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
_J2000 = 2_451_545.0
_DAY = 86_400
# More than each ever moves.
_DEGREES_A_DAY = {swe.MARS: 0.82, swe.MERCURY: 2.3, swe.JUPITER: 0.26, swe.VENUS: 1.3, swe.SATURN: 0.15}
_BENT_DEGREES = 0.005  # more than the Sun ever bends the light of a planet behind it
_TRANSITING = (swe.JUPITER, swe.SATURN)
_BLOCK_DAYS = 256
_CHARTS_AT_ONCE = 6_000
_SEGMENT_SECONDS = 5 * 3600
_CHEBYSHEV_NODES = chebyshev.chebpts1(4)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_CHEBYSHEV_NODES, 3))

T = TypeVar("T")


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
        return np.concatenate(list(self.longitudes_in_turn(windows)), axis=1)

    def longitudes_in_turn(self, windows: Windows, edges: Sequence[float] = ()) -> Iterator[Floats]:
        """The same for a few cases at a time, so that the arrays stay in the processor's cache.

        `edges` are degrees from 0 to 360, for a caller who needs to know only between which two a planet lies.
        A planet that cannot reach one is then computed once, and held there.
        """
        segments = [_Segment.of(windows.steps, each) for each in _segments(windows.steps)]
        days = _UNIX_EPOCH_JD + (windows.start[:, None, None] + [each.nodes for each in segments]) / _DAY
        sampled = self._in_sidereal_mode(
            lambda: [self._samples(nodes, edges) for nodes in days.reshape(-1, days.shape[-1]).tolist()]
        )
        samples = np.moveaxis(np.array(sampled), -1, 0).reshape(-1, *days.shape)
        samples += 360 * np.rint((samples[..., :1] - samples) / 360)  # No jump at 360° among the nodes.
        at_once = _CHARTS_AT_ONCE // len(windows.steps) + 1
        for first in range(0, len(windows), at_once):
            cases = slice(first, first + at_once)
            latitude, longitude = windows.latitude[cases, None], windows.longitude[cases, None]
            degrees = np.empty((len(POINTS), len(latitude), len(windows.steps)))
            for number, segment in enumerate(segments):
                smooth = samples[:, cases, number] @ segment.weights
                sidereal_time, obliquity, ayanamsa = smooth[-3:]
                degrees[0, :, segment.candidates] = (
                    _ascendant(sidereal_time + longitude, obliquity, latitude) - ayanamsa
                )
                degrees[1:-1, :, segment.candidates] = smooth[:-3]
            degrees[-1] = degrees[-2] + 180
            degrees -= 360 * np.floor(degrees / 360)  # Several times faster than `%`.
            yield degrees

    def transit_signs(self, days: Whole) -> NDArray[np.int8]:
        """The signs of Jupiter and Saturn at 12:00 UTC on days since 1970, by planet and day."""
        blocks, block_of = np.unique(days // _BLOCK_DAYS, return_inverse=True)
        signs = self._in_sidereal_mode(
            lambda: [_transits_in(block, self.ayanamsa) for block in blocks.tolist()]
        )
        return np.reshape(signs, (-1, 2, _BLOCK_DAYS))[block_of, :, days % _BLOCK_DAYS].T

    def _in_sidereal_mode(self, work: Callable[[], T]) -> T:
        """Does `work` with this ayanamsa selected, and leaves the caller's sidereal mode as it was."""

        def in_mode() -> T:
            swe.set_sid_mode(getattr(swe, f"SIDM_{self.ayanamsa.upper()}"))
            return work()

        before = _mode_reading()
        try:
            # A mode of the caller's own making cannot be read back in full, but each thread has its own.
            return in_mode() if before in _named_modes() else _in_new_thread(in_mode)
        finally:
            if _mode_reading() != before:
                # Where threads share the mode, as on macOS, the caller's own is rebuilt from its reading.
                swe.set_sid_mode(_named_modes().get(before, swe.SIDM_USER), _J2000, before[0])

    def _samples(self, days: list[float], edges: Sequence[float]) -> list[list[float]]:
        """At a segment's nodes."""
        inner = self._sample(days[1], {})
        reach_days = 1.1 * (days[-1] - days[1])  # The segment goes a little beyond its last node.
        held = {
            planet: degrees
            for planet, degrees in zip(_PLANETS, inner, strict=False)
            if edges
            and planet in _DEGREES_A_DAY
            and _is_clear_of(edges, degrees % 360, _DEGREES_A_DAY[planet] * reach_days + _BENT_DEGREES)
        }
        return [inner if day == days[1] else self._sample(day, held) for day in days]

    def _sample(self, day: float, held: dict[int, float]) -> list[float]:
        delta_t = swe.deltat_ex(day, swe.FLG_MOSEPH)
        terrestrial = day + (delta_t[0] if isinstance(delta_t, tuple) else delta_t)  # pysweph adds a message.
        ayanamsa = swe.get_ayanamsa_ex(terrestrial, _FLAGS)[1]
        obliquity, _, nutation = swe.calc(terrestrial, swe.ECL_NUT, swe.FLG_MOSEPH)[0][:3]
        planets = [
            held[body] if body in held else swe.calc(terrestrial, body, _FLAGS)[0][0] - ayanamsa
            for body in (*_PLANETS, NODES[self.node])
        ]
        return [*planets, swe.sidtime0(day, obliquity, nutation) * 15, obliquity, ayanamsa + nutation]


def _is_clear_of(edges: Sequence[float], degrees: float, reach: float) -> bool:
    return bisect(edges, degrees - reach) == bisect(edges, degrees + reach)


class _Segment(NamedTuple):
    """Up to five hours of a window."""

    candidates: slice
    nodes: Floats  # in seconds from the window's start
    weights: Floats  # by node and candidate

    @classmethod
    def of(cls, steps: Whole, candidates: slice) -> "_Segment":
        own = steps[candidates]
        middle, half = (own[0] + own[-1]) / 2, max((own[-1] - own[0]) / 2, 60)
        weights = chebyshev.chebvander((own - middle) / half, 3) @ _TO_COEFFICIENTS
        return cls(candidates, middle + half * _CHEBYSHEV_NODES, weights.T)


def _mode_reading() -> tuple[float, float]:
    """No call tells the sidereal mode, but an ayanamsa and a position on one day do."""
    node = swe.calc(_J2000, swe.MEAN_NODE, _FLAGS | swe.FLG_SIDEREAL)[0][0]
    return swe.get_ayanamsa_ex(_J2000, _FLAGS)[1], node


@cache
def _named_modes() -> dict[tuple[float, float], int]:
    """By their readings."""

    def read_each() -> dict[tuple[float, float], int]:
        modes = {}
        for mode in range(swe.NSIDM_PREDEF):
            swe.set_sid_mode(mode)
            with suppress(swe.Error):  # A mode may need a file of stars.
                modes[_mode_reading()] = mode
        return modes

    return _in_new_thread(read_each)


def _in_new_thread(work: Callable[[], T]) -> T:
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


@lru_cache(maxsize=10_000)
def _transits_in(block: int, _ayanamsa: str) -> NDArray[np.int8]:
    """By planet and day. A planet is not looked up again until it could have reached an edge of its sign."""
    signs = np.empty((len(_TRANSITING), _BLOCK_DAYS), np.int8)
    for own, planet in zip(signs, _TRANSITING, strict=True):
        day = 0
        while day < _BLOCK_DAYS:
            noon = _UNIX_EPOCH_JD + block * _BLOCK_DAYS + day + 0.5
            sign, degrees = divmod(swe.calc_ut(noon, planet, swe.FLG_MOSEPH | swe.FLG_SIDEREAL)[0][0], 30)
            own[day:] = sign
            day += 1 + int(min(degrees, 30 - degrees) / _DEGREES_A_DAY[planet])
    return signs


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

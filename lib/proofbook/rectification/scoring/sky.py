"""Sidereal positions from the Moshier ephemeris, for many candidates at the cost of a few.

Planets, sidereal time, obliquity and ayanamsa are smooth over hours, so each is computed at four
Chebyshev nodes and interpolated. The ascendant is not: in polar latitudes it jumps. It is worked
out at every candidate from the interpolated quantities.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import swisseph as swe

from proofbook.base.errors import InputError, unknown
from proofbook.rectification.cohort.windows import Floats, Whole, Windows
from proofbook.rectification.scoring.ephemeris import FLAGS, UNIX_EPOCH_JD, delta_t, in_sidereal_mode
from proofbook.rectification.scoring.interpolation import Interpolation, unwrapped

POINTS = ("ascendant", "sun", "moon", "mars", "mercury", "jupiter", "venus", "saturn", "rahu", "ketu")
AYANAMSAS = ("lahiri", "raman", "krishnamurti", "fagan_bradley", "yukteshwar", "true_citra")
NODES = {"mean": swe.MEAN_NODE, "true": swe.TRUE_NODE}
EPHEMERIS = "moshier"

_PLANETS = (swe.SUN, swe.MOON, swe.MARS, swe.MERCURY, swe.JUPITER, swe.VENUS, swe.SATURN)
_DAY = 86_400
# More degrees than each body ever moves in a day, and more than that speed ever changes in a day.
_LIMITS = {
    swe.SUN: (1.03, 0.001),
    swe.MERCURY: (2.3, 0.25),
    swe.VENUS: (1.3, 0.06),
    swe.MARS: (0.82, 0.02),
    swe.JUPITER: (0.26, 0.005),
    swe.SATURN: (0.15, 0.003),
    swe.MEAN_NODE: (0.06, 0.001),
}
_BENT_DEGREES = 0.005  # more than the Sun ever bends the light of a planet behind it
_CHARTS_AT_ONCE = 6_000
_SEGMENT_SECONDS = 5 * 3600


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

    def longitudes_in_turn(self, windows: Windows, edges: Floats | None = None) -> Iterator[Floats]:
        """The same for a few cases at a time, so that the arrays stay in the processor's cache.

        `edges` are degrees from 0 to 360, for a caller who needs to know only between which two a point lies.
        A body that cannot reach one is then held in one place, though never the Moon.
        """
        segments = list(_segments(windows.steps))
        spans = [Interpolation.over(windows.steps[each], nodes=4, least_span=120) for each in segments]
        days = UNIX_EPOCH_JD + (windows.start[:, None, None] + [each.nodes for each in spans]) / _DAY
        sampled = in_sidereal_mode(self.ayanamsa, lambda: self._samples(days.reshape(-1, 4), edges))
        samples = unwrapped(sampled.reshape(-1, *days.shape))
        tilt = np.radians(samples[-1])
        samples = np.concatenate([samples[:-1], [np.sin(tilt), np.cos(tilt)]])
        at_once = _CHARTS_AT_ONCE // len(windows.steps) + 1
        for first in range(0, len(windows), at_once):
            cases = slice(first, first + at_once)
            latitude, longitude = windows.latitude[cases, None], windows.longitude[cases, None]
            degrees = np.empty((len(POINTS), len(latitude), len(windows.steps)))
            for number, candidates in enumerate(segments):
                smooth = samples[:, cases, number] @ spans[number].weights
                ayanamsa, sidereal_time, tilt_sine, tilt_cosine = smooth[-4:]
                degrees[0, :, candidates] = (
                    _ascendant(sidereal_time + longitude, tilt_sine, tilt_cosine, latitude) - ayanamsa
                )
                degrees[1:-1, :, candidates] = smooth[:-4]
            degrees[-1] = degrees[-2] + 180
            degrees -= 360 * np.floor(degrees / 360)  # Several times faster than `%`.
            yield degrees

    def _samples(self, days: Floats, edges: Floats | None) -> Floats:
        """Each body, then ayanamsa, sidereal time and obliquity, at `days`, which are by segment and node."""
        universal = days.ravel().tolist()
        terrestrial = [day + delta_t(day) for day in universal]
        ayanamsas = [swe.get_ayanamsa_ex(day, FLAGS)[1] for day in terrestrial]
        obliquities, _, nutations = zip(
            *(swe.calc(day, swe.ECL_NUT, swe.FLG_MOSEPH)[0][:3] for day in terrestrial), strict=True
        )
        sidereal_hours = list(map(swe.sidtime0, universal, obliquities, nutations))
        instants, ayanamsa, obliquity, nutation, hours = np.reshape(
            [terrestrial, ayanamsas, obliquities, nutations, sidereal_hours], (-1, *days.shape)
        )
        bodies = _longitudes_of((*_PLANETS, NODES[self.node]), instants, ayanamsa, edges)
        return np.concatenate([bodies, [ayanamsa + nutation, hours * 15, obliquity]])


def _longitudes_of(bodies: Sequence[int], days: Floats, ayanamsa: Floats, edges: Floats | None) -> Floats:
    """By body, segment and node. One that can reach no edge is held where it is at the second node."""
    degrees = np.zeros((len(bodies), *days.shape))
    moving = np.ones(degrees.shape[:-1], bool)
    for node in (1, 3, 0, 2):
        # A day's bodies are asked for together, since the ephemeris keeps the Earth's last position.
        segment, body = np.nonzero(moving.T)
        found = map(swe.calc, days[segment, node].tolist(), np.take(bodies, body).tolist(), repeat(FLAGS))
        degrees[body, segment, node] = [each[0][0] for each in found] - ayanamsa[segment, node]
        if edges is not None and node in (1, 3):
            moved = (degrees[..., 3] - degrees[..., 1] + 180) % 360 - 180 if node == 3 else None
            least, most = degrees[..., 1] % 360 + _reach(bodies, days[:, 3] - days[:, 1], moved)
            moving &= np.searchsorted(edges, least) != np.searchsorted(edges, most)
    return np.where(moving[..., None], degrees, degrees[..., 1:2])


def _reach(bodies: Sequence[int], days: Floats, moved: Floats | None) -> Floats:
    """The least and the most that each body can be from its place at the second node, within each segment.

    `days` lie between that node and the last, and `moved` is how far the body went in them, if that is known.
    """
    before, after = -0.5, 1.1  # A segment's ends lie within these multiples of `days` from the second node.
    fastest, change = np.array([_LIMITS.get(body, (np.inf, np.inf)) for body in bodies]).T[..., None]
    if moved is None:
        farthest = fastest * after * days + _BENT_DEGREES
        return np.array([-farthest, farthest])
    # The path stays near the line through the two nodes, and is farthest from it at the start.
    ends, stray = (moved * before, moved * after), change * days**2 * before * (before - 1) / 2
    return np.array(
        [np.minimum(*ends) - stray - 2 * _BENT_DEGREES, np.maximum(*ends) + stray + 2 * _BENT_DEGREES]
    )


def _segments(steps: Whole) -> Iterator[slice]:
    """The candidates, up to five hours at a time."""
    first = 0
    while first < len(steps):
        last = int(np.searchsorted(steps, steps[first] + _SEGMENT_SECONDS, side="right"))
        yield slice(first, last)
        first = last


def _ascendant(sidereal_time: Floats, tilt_sine: Floats, tilt_cosine: Floats, latitude: Floats) -> Floats:
    """Tropical, in degrees. Of the two points where the ecliptic meets the horizon, it is the eastern."""
    # One tangent of the half angle gives both sine and cosine, and numpy takes far less time over it.
    half = np.tan(sidereal_time * (np.pi / 360))
    scale = 2 / (1 + half * half)
    sine, cosine, lean = half * scale, scale - 1, np.tan(np.radians(latitude)) * tilt_sine
    western = tilt_cosine + lean * sine < 0
    degrees: Floats = np.arctan2(cosine, -(sine * tilt_cosine + lean)) * (180 / np.pi) + 180 * western
    return degrees

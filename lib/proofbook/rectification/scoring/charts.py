"""The charts of every candidate in a window, as arrays, for a scorer of your own."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from proofbook.base.errors import InputError, unknown
from proofbook.rectification.cohort.events import Events
from proofbook.rectification.cohort.windows import Floats, Whole, Windows
from proofbook.rectification.scoring import vedic
from proofbook.rectification.scoring.sky import POINTS, Sky

Array = TypeVar("Array", bound=NDArray[Any])


@dataclass(frozen=True, repr=False, eq=False)
class Charts:
    """What `request.charts()` returns: sidereal charts, with the candidate as the last axis of each array.

    A point is an index into `points`, and a sign is a number from 0 (Aries) to 11. Arrays are read-only.

    Attributes
    ----------
    points
        The names of the ten points: the ascendant, the seven planets, Rahu and Ketu.
    rulers
        The point that rules each sign.
    longitudes
        Degrees from 0 up to 360, by point and candidate.
    """

    points = POINTS
    rulers = vedic.RULERS

    longitudes: Floats
    _instants: Whole
    _signs: dict[int, Whole] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Charts of {len(self._instants):,} candidates>"

    def longitude(self, point: str) -> Floats:
        """One point's degrees, by candidate."""
        if point not in POINTS:
            raise InputError(unknown("point", point, POINTS))
        degrees: Floats = self.longitudes[POINTS.index(point)]
        return degrees

    def signs(self, division: int = 1) -> Whole:
        """By point and candidate, in the birth chart or a divisional one: 9 is the navamsa."""
        if division not in vedic.DIVISIONS:
            raise InputError(
                f"no divisional chart {division!r}; known: {', '.join(map(str, vedic.DIVISIONS))}"
            )
        if division not in self._signs:
            signs = vedic.divisional_signs(division).take(self._sectors)
            self._signs[division] = _read_only(signs.astype(np.int64))
        return self._signs[division]

    def houses(self, division: int = 1) -> Whole:
        """Whole-sign houses from 1 to 12, by point and candidate."""
        signs = self.signs(division)
        houses: Whole = _HOUSES.take(signs - signs[0])
        return houses

    def dasha_lords(self, date: str) -> Whole:
        """The three Vimshottari lords running on an ISO date, as points, by level and candidate.

        The date is taken at 12:00 UTC. A month alone means its 15th, and a year alone 1 July.
        """
        years = self._cycle_in_1970 + (_day_number(date) + 0.5) / vedic.YEAR_DAYS
        return vedic.running_lords(years).astype(np.int64)

    @cached_property
    def _sectors(self) -> vedic.Sectors:
        return vedic.sectors(self.longitudes)

    @cached_property
    def _cycle_in_1970(self) -> Floats:
        return vedic.cycle_in_1970(self.longitude("moon"), self._instants)


_HOUSES = np.arange(1, 13)  # by signs from the ascendant; a negative index counts round the circle


def cast(
    candidates: NDArray[np.datetime64],
    latitude: float,
    longitude: float,
    ayanamsa: str = "lahiri",
    node: str = "mean",
) -> Charts:
    """The charts at ascending instants in UTC."""
    instants = np.asarray(candidates, "datetime64[s]").astype(np.int64)
    return _cast(instants.tobytes(), latitude, longitude, Sky(ayanamsa, node))


@lru_cache(maxsize=8)  # The test of chance asks about one window many times in a row.
def _cast(packed: bytes, latitude: float, longitude: float, sky: Sky) -> Charts:
    instants = np.frombuffer(packed, np.int64)
    place = np.array([latitude]), np.array([longitude])
    window = Windows(instants[:1], instants - instants[0], *place, np.zeros(1, np.int64))
    return Charts(_read_only(sky.longitudes(window)[:, 0]), instants)


@lru_cache(maxsize=10_000)
def _day_number(date: str) -> int:
    try:
        return int(Events.of([[(date, "career")]]).day[0].astype(np.int64))
    except (TypeError, ValueError):
        raise InputError("dasha_lords takes a date as YYYY-MM-DD, YYYY-MM or YYYY") from None


def _read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array

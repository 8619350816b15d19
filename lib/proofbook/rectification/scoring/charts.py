"""The charts of every candidate in a window, as arrays, for a scorer of your own."""

import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache, wraps
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from proofbook.base.errors import InputError, unknown
from proofbook.rectification.cohort.windows import Floats, Whole, Windows
from proofbook.rectification.scoring import vedic
from proofbook.rectification.scoring.sky import POINTS, Sky

_TO_MIDDLE = {10: "", 7: "-15", 4: "-07-01"}
_UNIX_EPOCH = date(1970, 1, 1).toordinal()

Method = TypeVar("Method", bound=Callable[..., Whole])


def _kept(method: Method) -> Method:
    """Works each answer out once for the life of its `Charts`, and guards it against being changed."""

    @wraps(method)
    def keeping(charts: "Charts", *arguments: int, **named: int) -> Whole:
        key = (method, *arguments, *named.items())
        if key not in charts._answers:
            charts._answers[key] = method(charts, *arguments, **named)
            charts._answers[key].flags.writeable = False
        return charts._answers[key]

    return typing.cast(Method, keeping)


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
    _answers: dict[object, Whole] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Charts of {len(self._instants):,} candidates>"

    def longitude(self, point: str) -> Floats:
        """One point's degrees, by candidate."""
        if point not in POINTS:
            raise InputError(unknown("point", point, POINTS))
        degrees: Floats = self.longitudes[POINTS.index(point)]
        return degrees

    @_kept
    def signs(self, division: int = 1) -> Whole:
        """By point and candidate, in the birth chart or a divisional one: 9 is the navamsa."""
        if division not in vedic.DIVISIONS:
            known = ", ".join(map(str, vedic.DIVISIONS))
            raise InputError(f"no divisional chart {division!r}; known: {known}")
        return vedic.divisional_signs(division).take(self._sectors).astype(np.int64)

    @_kept
    def houses(self, division: int = 1) -> Whole:
        """Whole-sign houses from 1 to 12, by point and candidate."""
        signs = self.signs(division)
        houses: Whole = (signs - signs[0]) % 12 + 1
        return houses

    @_kept
    def occupies(self, house: int, division: int = 1) -> Whole:
        """1 where a point stands in this house and otherwise 0, by point and candidate."""
        return np.asarray(self.signs(division) == self._sign_of(house, division), np.int64)

    @_kept
    def rules(self, house: int, division: int = 1) -> Whole:
        """1 where a point rules this house and otherwise 0, by point and candidate."""
        ruler = vedic.RULERS[self._sign_of(house, division)]
        return np.asarray(np.arange(len(POINTS))[:, None] == ruler, np.int64)

    def dasha_lords(self, dates: str | Sequence[str]) -> Whole:
        """The three running Vimshottari lords, as points: by level and candidate, after the date if given several.

        An ISO date is taken at 12:00 UTC. A month alone means its 15th, and a year alone 1 July.
        """
        days = np.array(_day_number(dates) if isinstance(dates, str) else list(map(_day_number, dates)))
        lords = vedic.running_lords(self._cycle_in_1970 + (days[..., None] + 0.5) / vedic.YEAR_DAYS)
        return lords.swapaxes(0, -2).astype(np.int64)

    def _sign_of(self, house: int, division: int) -> Whole:
        if house not in range(1, 13):
            raise InputError(f"houses are numbered 1 to 12, not {house!r}")
        signs: Whole = (self.signs(division)[0] + house - 1) % 12
        return signs

    @cached_property
    def _sectors(self) -> vedic.Sectors:
        return vedic.sectors(self.longitudes)

    @cached_property
    def _cycle_in_1970(self) -> Floats:
        return vedic.cycle_in_1970(self.longitude("moon"), self._instants)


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
    longitudes = sky.longitudes(window)[:, 0]
    longitudes.flags.writeable = False
    return Charts(longitudes, instants)


def _day_number(text: str) -> int:
    try:
        return date.fromisoformat(text + _TO_MIDDLE[len(text)]).toordinal() - _UNIX_EPOCH
    except (KeyError, TypeError, ValueError):
        raise InputError("dasha_lords takes dates as YYYY-MM-DD, YYYY-MM or YYYY") from None

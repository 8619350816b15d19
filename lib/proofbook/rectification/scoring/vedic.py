"""The classical rules as look-up tables: divisional charts, Ashtakavarga and the Vimshottari periods."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from proofbook.rectification.cohort.events import Indices
from proofbook.rectification.cohort.windows import Floats, Whole
from proofbook.rectification.scoring.sky import POINTS

Small = NDArray[np.int8]
Sectors = NDArray[np.int16]

YEAR_DAYS = 365.256364
DIVISIONS = (1, 2, 3, 4, 7, 9, 10, 11, 12, 24, 30)
# The least common multiple of the divisions used, so that every chart changes sign on a whole step.
_STEPS_PER_SIGN = 27_720
# A tick is shorter than any period, and a power of two, so that multiplying by it is exact.
_TICKS_A_YEAR = 128

_RULER_NAMES = "mars venus mercury moon sun mercury venus mars jupiter saturn saturn jupiter"
RULERS = np.array([POINTS.index(name) for name in _RULER_NAMES.split()])
RULERS.flags.writeable = False  # Users' scorers are handed it.

_PERIOD_YEARS = {
    "ketu": 7,
    "venus": 20,
    "sun": 6,
    "moon": 10,
    "mars": 7,
    "rahu": 18,
    "jupiter": 16,
    "saturn": 19,
    "mercury": 17,
}

# The houses in which each planet gains a point, counted from the Sun, Moon, Mars, Mercury, Jupiter,
# Venus, Saturn and ascendant in turn.
_ASHTAKAVARGA = {
    "sun": (
        "1 2 4 7 8 9 10 11 | 3 6 10 11 | 1 2 4 7 8 9 10 11 | 3 5 6 9 10 11 12 | "
        "5 6 9 11 | 6 7 12 | 1 2 4 7 8 9 10 11 | 3 4 6 10 11 12"
    ),
    "moon": (
        "3 6 7 8 10 11 | 1 3 6 7 9 10 11 | 2 3 5 6 10 11 | 1 3 4 5 7 8 10 11 | "
        "1 2 4 7 8 10 11 | 3 4 5 7 9 10 11 | 3 5 6 11 | 3 6 10 11"
    ),
    "mars": (
        "3 5 6 10 11 | 3 6 11 | 1 2 4 7 8 10 11 | 3 5 6 11 | "
        "6 10 11 12 | 6 8 11 12 | 1 4 7 8 9 10 11 | 1 3 6 10 11"
    ),
    "mercury": (
        "5 6 9 11 12 | 2 4 6 8 10 11 | 1 2 4 7 8 9 10 11 | 1 3 5 6 9 10 11 12 | "
        "6 8 11 12 | 1 2 3 4 5 8 9 11 | 1 2 4 7 8 9 10 11 | 1 2 4 6 8 10 11"
    ),
    "jupiter": (
        "1 2 3 4 7 8 9 10 11 | 2 5 7 9 11 | 1 2 4 7 8 10 11 | 1 2 4 5 6 9 10 11 | "
        "1 2 3 4 7 8 10 11 | 2 5 6 9 10 11 | 3 5 6 12 | 1 2 4 5 6 7 9 10 11"
    ),
    "venus": (
        "8 11 12 | 1 2 3 4 5 8 9 11 12 | 3 4 6 9 11 12 | 3 5 6 9 11 | "
        "5 8 9 10 11 | 1 2 3 4 5 8 9 10 11 | 3 4 5 8 9 10 11 | 1 2 3 4 5 8 9 11"
    ),
    "saturn": (
        "1 2 4 7 8 10 11 | 3 6 11 | 3 5 6 10 11 12 | 6 8 9 10 11 12 | "
        "5 6 11 12 | 6 11 12 | 3 5 6 11 | 1 3 4 6 10 11"
    ),
}


@cache
def _starts() -> Indices:
    """The step at which each sector begins. A sector is a stretch in which no chart changes sign."""
    parts = {each: np.flatnonzero(np.diff(_signs_by_part(each), prepend=-1)) for each in DIVISIONS}
    return np.unique(np.concatenate([first * (_STEPS_PER_SIGN // each) for each, first in parts.items()]))


@cache
def _sector_at_steps() -> Sectors:
    lengths = np.diff(_starts(), append=12 * _STEPS_PER_SIGN)
    return np.arange(len(lengths), dtype=np.int16).repeat(lengths)


def sectors(degrees: Floats) -> Sectors:
    return _sector_at_steps().take((degrees * (_STEPS_PER_SIGN / 30)).astype(np.intp), mode="clip")


@cache
def edges() -> Floats:
    """The degrees, from 0 to 360, between which the sectors lie."""
    return np.append(_starts() * 30 / _STEPS_PER_SIGN, 360)


@cache
def divisional_signs(division: int) -> Small:
    """The sign (Aries 0) of each sector in a divisional chart."""
    return _signs_by_part(division)[_starts() // (_STEPS_PER_SIGN // division)]


def _signs_by_part(division: int) -> Small:
    sign, part = np.divmod(np.arange(12 * division), division)
    even = sign % 2  # Aries, numbered 0, is the first sign and so an odd one.
    if division == 30:
        odd_signs = np.repeat([0, 10, 8, 2, 6], [5, 5, 8, 7, 5])
        even_signs = np.repeat([1, 5, 11, 9, 7], [5, 7, 8, 5, 5])
        signs = np.where(even, even_signs[part], odd_signs[part])
    else:
        signs = {
            1: sign,
            2: 4 - (part + even) % 2,
            3: sign + 4 * part,
            4: sign + 3 * part,
            7: sign + part + 6 * even,
            9: 9 * sign + part,
            10: sign + part + 8 * even,
            11: part - sign,
            12: sign + part,
            24: 4 - even + part,
        }[division]
    return np.asarray(signs % 12, np.int8)


def bits_of(divisions: tuple[int, ...]) -> int:
    """The bits of `sign_changes` that stand for these divisional charts."""
    return sum(0b1111 << 4 * DIVISIONS.index(each) for each in divisions)


@cache
def _all_signs() -> Whole:
    """Each sector's sign in every divisional chart, at four bits a chart."""
    return np.asarray(
        sum(divisional_signs(each).astype(np.int64) << 4 * place for place, each in enumerate(DIVISIONS))
    )


def sign_changes(sectors: Sectors) -> Whole:
    """As bits by case and candidate, the charts in which some point has left its sign since the candidate before.

    `sectors` has the points as its first axis. For a case's first candidate, all bits are set.
    """
    changes = np.zeros(sectors.shape[1:], np.int64)
    changes[:, 0] = -1
    for point in sectors:
        signs = _all_signs().take(point).ravel()
        changes.ravel()[1:] |= signs[1:] ^ signs[:-1]
    return changes


@cache
def _points_by_distance() -> NDArray[np.int16]:
    """What all seven planets gain in a sign, by contributor (in the order of `POINTS`) and signs from it."""
    table = np.zeros((8, 12), np.int16)
    for row in _ASHTAKAVARGA.values():
        for contributor, houses in enumerate(row.split("|"), 1):
            table[contributor % 8, [int(house) - 1 for house in houses.split()]] += 1
    return table


@cache
def _gains(houses: tuple[int, ...]) -> NDArray[np.int16]:
    """Over these houses, by contributor and 12 plus the signs from it to the ascendant."""
    return np.tile(sum(np.roll(_points_by_distance(), 1 - house, axis=1) for house in houses), 2)


def sarvashtakavarga(signs: Small, houses: tuple[int, ...]) -> NDArray[np.int16]:
    """The total over houses counted from the ascendant. `signs` has the points as its first axis."""
    total = np.zeros(signs.shape[1:], np.int16)
    for gain, contributor in zip(_gains(houses), signs, strict=False):
        total += gain.take(12 + signs[0] - contributor)
    return total


@cache
def _periods() -> tuple[Floats, Small]:
    """When each of the 729 third-level periods ends, in years of the cycle, and its three lords."""
    major, minor, least = np.indices((9, 9, 9)).reshape(3, -1)
    lords = np.array([major, (major + minor) % 9, (major + minor + least) % 9])
    years = np.array(list(_PERIOD_YEARS.values()))
    points = np.array([POINTS.index(name) for name in _PERIOD_YEARS], np.int8)
    ends = np.cumsum(years[lords].prod(axis=0)) / 120**2
    ends[-1] = np.inf  # Rounding can give a time of exactly 120 years.
    return ends, points[lords]


def cycle_years(moon: Floats) -> Floats:
    """How far the 120-year cycle has run at a birth: the Moon goes through it in nine lunar mansions."""
    edges = np.cumsum([0, *_PERIOD_YEARS.values()])
    years: Floats = np.interp(moon - 120 * np.floor(moon / 120), np.linspace(0, 120, 10), edges)
    return years


def cycle_in_1970(moon: Floats, born: Whole) -> Floats:
    """Where the cycle stands on 1 January 1970, for births at these seconds from then."""
    return cycle_years(moon) - born / 86_400 / YEAR_DAYS


@cache
def _period_at_ticks() -> Indices:
    return np.searchsorted(_periods()[0], np.arange(120 * _TICKS_A_YEAR + 1) / _TICKS_A_YEAR, side="right")


def periods(years: Floats) -> Indices:
    """The third-level period at a time in the cycle: that of the last tick, unless it has ended since."""
    within = years - 120 * np.floor(years / 120)
    at_tick = _period_at_ticks().take((within * _TICKS_A_YEAR).astype(np.intp))
    return np.asarray(at_tick + (within >= _periods()[0].take(at_tick)))


def lords_of(periods: Indices) -> Small:
    """The three lords, as indices of `POINTS` along a new first axis."""
    return np.asarray(_periods()[1].take(periods, axis=1))


def running_lords(years: Floats) -> Small:
    return lords_of(periods(years))

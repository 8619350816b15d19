"""The `dasha` scorer: do the periods running at each event point to the houses of its domain?

The weights follow the open-source Jyotisha project (github.com/jesse-ux/Jyotisha), `family` aside,
and were never tuned on a cohort. Points are whole numbers until the last step, so that equal
evidence gives exactly equal scores.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from proofbook.rectification.cohort.events import DOMAINS, YEAR, Events, Indices
from proofbook.rectification.cohort.windows import Floats, Windows
from proofbook.rectification.scoring import vedic
from proofbook.rectification.scoring.sky import POINTS, Sky


class Rule(NamedTuple):
    houses: tuple[int, ...]
    divisions: tuple[int, ...]


RULES = {
    "education": Rule((4, 5, 9), (24,)),
    "relocation": Rule((4, 12), (4,)),
    "relationship": Rule((7,), (9,)),
    "career": Rule((10,), (10,)),
    "finance": Rule((2, 11), (2, 11)),
    "health_pressure": Rule((6, 8, 12), (30,)),
    "family": Rule((4, 5, 9), (7, 12)),
}

_PER_POINT = 80
_LORDS = (160, 120, 60)  # 2, 1.5 and 0.75
_TRANSIT = 20  # 0.25
_STRONG, _WEAK = 16, 8  # 0.2 at a mean Sarvashtakavarga of 32 or more; 0.1 off at 24 or less
_PRECISION_TENTHS = np.array([10, 8, 5], np.int32)
_CELLS_AT_ONCE = 40_000  # Arrays of this size stay in the processor's cache.


class Charts(NamedTuple):
    """By case and candidate; the first two have the point as a further, first axis."""

    sectors: vedic.Sectors
    signs: vedic.Small
    cycle_in_1970: Floats

    def of_candidates(self, chosen: Indices) -> "Charts":
        return Charts(
            self.sectors.take(chosen, -1), self.signs.take(chosen, -1), self.cycle_in_1970.take(chosen, -1)
        )


def cast(windows: Windows, sky: Sky) -> Charts:
    degrees = sky.longitudes(windows)
    sectors = vedic.sectors(degrees)
    cycle = vedic.cycle_years(degrees[POINTS.index("moon")]) - windows.candidates / 86_400 / vedic.YEAR_DAYS
    return Charts(sectors, (sectors // vedic.SECTORS_PER_SIGN).astype(np.int8), cycle)


def score(charts: Charts, events: Events, rows: Indices, sky: Sky) -> Floats:
    """A row of scores for each set of events; set `i` is scored on the charts of case `rows[i]`."""
    size = charts.signs.shape[-1]
    days, case = events.day.astype(np.int64), rows[events.owner]
    dated = events.precision != YEAR
    transits = np.zeros((2, len(days)), np.int8)
    transits[:, dated] = sky.transit_signs(days[dated])
    points = np.zeros((len(days) + 1, size), np.int32)
    for domain, name in enumerate(DOMAINS):
        alike = np.flatnonzero(events.domain == domain)
        for part in np.array_split(alike, len(alike) * size // _CELLS_AT_ONCE + 1):
            earned = _points(RULES[name], charts, case[part], days[part], transits[:, part], dated[part])
            points[part + 1] = earned * _PRECISION_TENTHS[events.precision[part], None]
    # The running total may wrap round, and the difference of two is exact all the same.
    totals: Floats = np.diff(points.cumsum(axis=0, out=points)[events.bounds], axis=0) / (_PER_POINT * 10)
    return totals


def _points(
    rule: Rule, charts: Charts, case: Indices, days: Indices, transits: vedic.Small, dated: NDArray[np.bool_]
) -> NDArray[np.int16]:
    """By event and candidate, for events of one domain."""
    # Indexed by signs from the ascendant; a negative index counts round the circle.
    is_house = np.isin(np.arange(1, 13), rule.houses).astype(np.int16)
    ruled = vedic.RULERS[(np.arange(12)[:, None] + np.array(rule.houses) - 1) % 12]
    rulers = np.bitwise_or.reduce(1 << ruled, axis=1).astype(np.int16)

    signs = charts.signs[:8, case]
    rising = signs[0]
    tables = [vedic.divisional_signs(division) for division in rule.divisions]
    risings = [table.take(charts.sectors[0, case]) for table in tables]
    ruling = rulers.take(rising)
    cells = case[:, None] * rising.shape[1] + np.arange(rising.shape[1])

    strength = vedic.sarvashtakavarga(signs, rule.houses)
    points: NDArray[np.int16] = (strength >= 32 * len(rule.houses)) * np.int16(_STRONG)
    points -= (strength <= 24 * len(rule.houses)) * np.int16(_WEAK)
    for transit in transits:
        points += is_house.take(transit[:, None] - rising) * dated[:, None] * _TRANSIT
    lords = vedic.running_lords(charts.cycle_in_1970[case] + (days[:, None] + 0.5) / vedic.YEAR_DAYS)
    for lord, weight in zip(lords, _LORDS, strict=True):
        at = lord * np.intp(charts.cycle_in_1970.size) + cells
        points += (is_house.take(charts.signs.take(at) - rising) + (ruling >> lord & 1)) * weight
        sector = charts.sectors.take(at)
        for table, first in zip(tables, risings, strict=True):
            points += is_house.take(table.take(sector) - first) * (weight // 2 // len(tables))
    return points

"""The `dasha` scorer: do the periods running at each event point to the houses of its domain?

The default weights follow the open-source Jyotisha project (github.com/jesse-ux/Jyotisha), `family` aside,
and were never tuned on a cohort. Points are whole numbers until the last step, so that equal
evidence gives exactly equal scores.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from math import lcm
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from proofbook.base.errors import InputError, unknown
from proofbook.rectification.cohort.events import DOMAINS, YEAR, Events, Indices
from proofbook.rectification.cohort.windows import Floats, Windows
from proofbook.rectification.scoring import vedic
from proofbook.rectification.scoring.sky import POINTS, Sky
from proofbook.rectification.scoring.transits import transit_signs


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

MAX_WEIGHT = 100
_DECIMALS = 3
_CELLS_AT_ONCE = 80_000  # Arrays of this size stay in the processor's cache.


class _WholeWeights(NamedTuple):
    """`Weights` multiplied out, and scaled up to whole numbers."""

    lords: list[tuple[int, int, int]]  # by level: for occupying, for ruling, for half a divisional share
    transit: int
    strong: int
    weak: int
    precision: list[int]
    per_point: int
    dtype: type[np.signedinteger[Any]]  # the smallest that holds one event's points


@dataclass(frozen=True)
class Weights:
    """The options of `dasha`. Each counts to three decimals."""

    mahadasha: float = 2
    antardasha: float = 1.5
    pratyantardasha: float = 0.75
    occupies: float = 1
    rules: float = 1
    divisional: float = 0.5
    transit: float = 0.25
    strong_houses: float = 0.2
    weak_houses: float = -0.1
    month_precision: float = 0.8
    year_precision: float = 0.5

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Weights":
        known = [each.name for each in fields(cls)]
        for name, value in options.items():
            if name not in known:
                raise InputError(f"scorer_options: {unknown('weight of dasha', str(name), known)}")
            if isinstance(value, bool) or not isinstance(value, Real) or not abs(float(value)) <= MAX_WEIGHT:
                raise InputError(
                    f"scorer_options: {name} must be a number from -{MAX_WEIGHT} to {MAX_WEIGHT}"
                )
        return cls(**options)

    @cached_property
    def whole(self) -> _WholeWeights:
        def exact(*weights: float) -> list[Fraction]:
            return [Fraction(f"{each:.{_DECIMALS}f}") for each in weights]

        def scaled(weights: list[Fraction]) -> tuple[list[int], int]:
            unit = lcm(*(each.denominator for each in weights))
            return [int(each * unit) for each in weights], unit

        occupies, rules, divisional = exact(self.occupies, self.rules, self.divisional)
        by_lord = [
            level * role
            for level in exact(self.mahadasha, self.antardasha, self.pratyantardasha)
            for role in (occupies, rules, divisional / 2)
        ]
        points, unit = scaled([*by_lord, *exact(self.transit, self.strong_houses, self.weak_houses)])
        precision, precision_unit = scaled(exact(1, self.month_precision, self.year_precision))
        lords = [(points[at], points[at + 1], points[at + 2]) for at in (0, 3, 6)]
        dtype = np.int16 if 2 * sum(map(abs, points)) < 2**15 else np.int64
        return _WholeWeights(
            lords, points[9], points[10], points[11], precision, unit * precision_unit, dtype
        )


DEFAULT_WEIGHTS = Weights()


class Charts(NamedTuple):
    """By case and candidate; `sectors` has the point as a further, first axis."""

    sectors: vedic.Sectors
    cycle_in_1970: Floats

    def of_candidates(self, chosen: Indices) -> "Charts":
        return Charts(self.sectors.take(chosen, -1), self.cycle_in_1970.take(chosen, -1))

    def by_case(self, chosen: Indices) -> "Charts":
        """With a row of `chosen` candidates for each case."""
        flat = chosen + np.arange(len(chosen))[:, None] * self.sectors.shape[-1]
        return Charts(*(each.reshape(*each.shape[:-2], -1).take(flat, -1) for each in self))


def cast(windows: Windows, sky: Sky) -> Charts:
    sectors = np.empty((len(POINTS), len(windows), len(windows.steps)), np.int16)
    moon, done = np.empty(sectors.shape[1:]), 0
    for degrees in sky.longitudes_in_turn(windows, vedic.edges()):
        cases = slice(done, done := done + degrees.shape[1])
        sectors[:, cases], moon[cases] = vedic.sectors(degrees), degrees[POINTS.index("moon")]
    return Charts(sectors, vedic.cycle_in_1970(moon, windows.candidates))


def score(
    charts: Charts, events: Events, rows: Indices, sky: Sky, weights: Weights = DEFAULT_WEIGHTS
) -> Floats:
    """A row of scores for each set of events; set `i` is scored on the charts of case `rows[i]`.

    An event earns the same from one candidate to the next unless a sign or its period changes. So its points
    are worked out only there, as steps, and a score is the running total of its events' steps.
    """
    size, whole = charts.sectors.shape[-1], weights.whole
    days, owner = events.day.astype(np.int64), events.owner
    dated = events.precision != YEAR
    transits = np.zeros((2, len(days)), np.int8)
    transits[:, dated] = transit_signs(days[dated], sky.ayanamsa)
    changes, sectors = vedic.sign_changes(charts.sectors), charts.sectors.reshape(len(POINTS), -1)
    steps = np.zeros(len(rows) * size, np.int64)
    for domain, name in enumerate(DOMAINS):
        rule, alike = RULES[name], np.flatnonzero(events.domain == domain)
        sign_changed = changes & vedic.bits_of((1, *rule.divisions)) != 0
        for part in np.array_split(alike, len(alike) * size // _CELLS_AT_ONCE + 1):
            cases = rows[owner[part]]
            periods = vedic.periods(charts.cycle_in_1970[cases] + (days[part, None] + 0.5) / vedic.YEAR_DAYS)
            changed = sign_changed[cases]
            changed[:, 1:] |= periods[:, 1:] != periods[:, :-1]
            cells = np.flatnonzero(changed)
            row = cells // size
            event, candidate = part[row], cells - row * size
            chart = sectors.take(cases[row] * size + candidate, axis=1)
            lords = vedic.lords_of(periods.take(cells))
            points = _points(rule, whole, chart, lords, transits.take(event, axis=1), dated[event])
            points = points * np.take(whole.precision, events.precision[event])
            points[1:] -= points[:-1] * (candidate[1:] > 0)
            np.add.at(steps, owner[event] * size + candidate, points)
    totals: Floats = steps.reshape(-1, size).cumsum(axis=1) / whole.per_point
    return totals


def _points(
    rule: Rule,
    weights: _WholeWeights,
    sectors: vedic.Sectors,
    lords: vedic.Small,
    transits: vedic.Small,
    dated: NDArray[np.bool_],
) -> NDArray[np.signedinteger[Any]]:
    """For events of one domain, each on one chart. The event is the last axis of every array."""
    # Sets of signs and of points are bits, by rising sign: a shift costs a fraction of a look-up.
    house_signs = (np.arange(12)[:, None] + np.array(rule.houses) - 1) % 12
    houses, rulers = (
        np.bitwise_or.reduce(1 << each, axis=1).astype(weights.dtype)
        for each in (house_signs, vedic.RULERS[house_signs])
    )
    signs = vedic.divisional_signs(1).take(sectors)
    wanted, ruling = houses.take(signs[0]), rulers.take(signs[0])
    tables = [vedic.divisional_signs(division) for division in rule.divisions]
    wanted_there = [houses.take(table.take(sectors[0])) for table in tables]

    strength = vedic.sarvashtakavarga(signs, rule.houses)
    points: NDArray[np.signedinteger[Any]] = (strength >= 32 * len(rule.houses)) * weights.dtype(
        weights.strong
    )
    points += (strength <= 24 * len(rule.houses)) * weights.dtype(weights.weak)
    for transit in transits:
        points += (wanted >> transit & dated) * weights.transit
    for lord, (occupies, rules, half_share) in zip(lords, weights.lords, strict=True):
        at = lord * np.intp(len(lord)) + np.arange(len(lord))
        points += (wanted >> signs.take(at) & 1) * occupies + (ruling >> lord & 1) * rules
        sector = sectors.take(at)
        for table, there in zip(tables, wanted_there, strict=True):
            points += (there >> table.take(sector) & 1) * (half_share * 2 // len(tables))
    return points

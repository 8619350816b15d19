"""Dated life events, held as arrays so that a whole cohort is scored at once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

DOMAINS = ("education", "relocation", "relationship", "career", "finance", "health_pressure", "family")
PRECISIONS = ("day", "month", "year")
DAY, MONTH, YEAR = range(3)
TEXT_LENGTHS = (10, 7, 4)
LAST_YEAR = 2999  # The Moshier ephemeris ends in 3000.
_LAST_DAY = np.datetime64(f"{LAST_YEAR}-12-31")

Indices = NDArray[np.intp]
Days = NDArray[np.datetime64]


@dataclass(frozen=True, repr=False)
class Events:
    """Several sets of events, end to end. Set `i` is rows `bounds[i]` to `bounds[i + 1]`, earliest first."""

    bounds: Indices
    domain: Indices
    precision: Indices
    day: Days  # the day itself, the 15th of its month, or 1 July of its year
    domain_names: tuple[str, ...] = DOMAINS  # what `domain` counts in: `DOMAINS`, then any of a scorer's own

    @classmethod
    def of(cls, sets: Sequence[Sequence[tuple[str, ...]]]) -> "Events":
        """From events that each begin with an ISO date and a domain."""
        events = list(chain.from_iterable(sets))
        dates, domains = [event[0] for event in events], [event[1] for event in events]
        precision = np.array([TEXT_LENGTHS.index(len(date)) for date in dates], np.intp)
        names = (*DOMAINS, *sorted(set(domains) - set(DOMAINS)))
        numbers = {name: number for number, name in enumerate(names)}
        domain = np.array([numbers[name] for name in domains], np.intp)
        days = _middle(np.array(dates, "datetime64[D]"), precision)
        return cls(np.cumsum([0, *map(len, sets)]), domain, precision, days, names)

    @property
    def counts(self) -> Indices:
        return np.diff(self.bounds)

    @property
    def owner(self) -> Indices:
        """The set that each event is in."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @property
    def position(self) -> Indices:
        """Each event's place in its own set."""
        return np.arange(len(self.day)) - self.bounds[self.owner]

    @property
    def domain_counts(self) -> Indices:
        present = np.zeros((len(self.counts), len(self.domain_names)), bool)
        present[self.owner, self.domain] = True
        counts: Indices = present.sum(axis=1)
        return counts

    def sets(self, chosen: Indices) -> "Events":
        """The chosen sets, in that order and with any repeats."""
        counts = self.bounds[chosen + 1] - self.bounds[chosen]
        bounds = np.concatenate([[0], np.cumsum(counts)])
        rows = np.arange(bounds[-1]) + np.repeat(self.bounds[chosen] - bounds[:-1], counts)
        return Events(bounds, self.domain[rows], self.precision[rows], self.day[rows], self.domain_names)

    def where(self, keep: NDArray[np.bool_]) -> "Events":
        bounds = np.concatenate([[0], np.cumsum(keep)])[self.bounds]
        return Events(bounds, self.domain[keep], self.precision[keep], self.day[keep], self.domain_names)

    def within(self, domains: Collection[str]) -> "Events":
        return self.where(np.array([name in domains for name in self.domain_names])[self.domain])

    def each_left_out(self) -> "Events":
        """A set for each event: the others of its own set."""
        copies = self.sets(self.owner)
        return copies.where(copies.position != self.position[copies.owner])

    def moved(self, born: Days, reborn: Days) -> "Events":
        """Each set at the same ages in a life that began on another day, dated as roughly as it was."""
        ages = np.maximum(self.day - born[self.owner], np.timedelta64(0, "D"))
        days = np.minimum(reborn[self.owner] + ages, _LAST_DAY)
        return replace(self, day=_middle(days, self.precision))

    def thinned(self, most: int, random: np.random.Generator) -> "Events":
        """At most `most` of each set. On the same draws, a larger `most` keeps all that a smaller one does."""
        shuffled = np.lexsort([random.random(len(self.day)), self.owner])
        return self.where(self.position[np.argsort(shuffled)] < most)

    def blurred(self, error_days: int, born: Days, random: np.random.Generator) -> "Events":
        """Each date moved by up to `error_days` either way, though never to before the birth."""
        errors = np.rint(random.uniform(-1, 1, len(self.day)) * error_days).astype("timedelta64[D]")
        days = _middle(np.clip(self.day + errors, born[self.owner], _LAST_DAY), self.precision)
        order = np.lexsort([days, self.owner])
        return replace(self, domain=self.domain[order], precision=self.precision[order], day=days[order])


def _middle(days: Days, precision: Indices) -> Days:
    fifteenth = days.astype("datetime64[M]").astype("datetime64[D]") + 14
    july = (days.astype("datetime64[Y]").astype("datetime64[M]") + 6).astype("datetime64[D]")
    return np.where(precision == DAY, days, np.where(precision == MONTH, fifteenth, july))

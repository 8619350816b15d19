"""Fewer or vaguer events, to learn how much a scorer needs them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from proofbook.base.errors import InputError, unknown
from proofbook.base.phrases import counted, listed
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.cohort.events import Events
from proofbook.rectification.scoring.scorers import Scorer
from proofbook.rectification.seal.settings import whole_number

MAX_ERROR_DAYS = 36_500


@dataclass(frozen=True)
class Thinning:
    domains: list[str] | None
    events_per_case: int | None
    event_error_days: int

    @classmethod
    def of(
        cls, domains: Sequence[str] | str | None, events_per_case: int | None, error_days: int
    ) -> "Thinning":
        if domains is not None:
            domains = sorted({domains} if isinstance(domains, str) else set(map(str, domains)))
            if not domains:
                raise InputError("domains is empty; name at least one, or leave it out to keep them all")
        if events_per_case is not None:
            events_per_case = whole_number("events_per_case", events_per_case, least=1)
        if (error_days := whole_number("event_error_days", error_days, least=0)) > MAX_ERROR_DAYS:
            raise InputError(f"event_error_days must be at most {MAX_ERROR_DAYS:,}")
        return cls(domains, events_per_case, error_days)

    @property
    def settings(self) -> dict[str, Any]:
        """Those that change the events."""
        return {name: value for name, value in asdict(self).items() if value}

    def applied(self, cohort: Cohort, scorer: Scorer) -> Events:
        """The events that the scorer is given: filtered, then thinned, then blurred."""
        if scorer.is_control and self.settings:
            raise InputError(
                f"{scorer.name} reads no events, so {listed(self.settings)} would change nothing"
            )
        for name in self.domains or []:
            if name not in scorer.domains:
                raise InputError(f"domains: {unknown('domain', name, scorer.domains)}")
        events = cohort.events.within(self.domains or scorer.domains)
        if self.domains and not len(events.day):
            raise InputError(f"domains: the cohort has no event in {listed(self.domains)}")
        thinning, blurring = np.random.default_rng(scorer.seed).spawn(2)
        if self.events_per_case:
            events = events.thinned(self.events_per_case, thinning)
        if self.event_error_days:
            events = events.blurred(self.event_error_days, cohort.born, blurring)
        return events

    def description(self, events: Events) -> str:
        parts = []
        if self.domains or self.events_per_case:
            parts.append(f"The scorer was given {counted(len(events.day), 'event')}.")
        if self.event_error_days:
            parts.append(f"Each date was moved by up to {counted(self.event_error_days, 'day')}.")
        if bare := int((events.counts == 0).sum()):
            parts.append(f"Left with no event: {counted(bare, 'case')}.")
        return " ".join(parts)

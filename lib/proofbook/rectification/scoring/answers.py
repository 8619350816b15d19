"""What a user's scorer is asked, and what any scorer answers."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from proofbook.rectification.cohort.events import PRECISIONS, TEXT_LENGTHS, Events, Indices
from proofbook.rectification.cohort.windows import Floats, Windows
from proofbook.rectification.scoring import charts

# In place of a candidate's index.
NONE, NOT_GIVEN = -1, -2

Answer = tuple[Floats, int, int, int]  # one row of `Answers`


@dataclass(frozen=True)
class RequestEvent:
    id: str
    domain: str
    date: str  # ISO text, to its precision
    precision: str


@dataclass(frozen=True)
class Request:
    """One window of one case. It holds no case id, name or recorded time."""

    candidates: NDArray[np.datetime64]  # UTC, ascending
    latitude: float
    longitude: float
    utc_offset_hours: float
    events: tuple[RequestEvent, ...]
    options: dict[str, Any] = field(default_factory=dict)  # the run's `scorer_options`

    def charts(self, ayanamsa: str = "lahiri", node: str = "mean") -> charts.Charts:
        """Positions, divisional signs and dasha lords for all candidates, as arrays."""
        return charts.cast(self.candidates, self.latitude, self.longitude, ayanamsa, node)


@dataclass(frozen=True)
class Answers:
    """A row for each request. The last three are indices of candidates, `NONE` or `NOT_GIVEN`."""

    scores: Floats
    earliest: Indices
    latest: Indices
    confirmed: Indices

    @classmethod
    def of(cls, scores: Floats) -> "Answers":
        return cls(scores, *np.full((3, len(scores)), NOT_GIVEN))

    @property
    def are_scores_alone(self) -> bool:
        return bool((self.earliest == NOT_GIVEN).all() and (self.confirmed == NOT_GIVEN).all())


def requests(windows: Windows, events: Events, rows: Indices, options: Mapping[str, Any]) -> list[Request]:
    dates = np.datetime_as_string(events.day).tolist()
    details = zip(
        events.position.tolist(), events.domain.tolist(), dates, events.precision.tolist(), strict=True
    )
    flat = [
        RequestEvent(
            f"e{position + 1}",
            events.domain_names[domain],
            date[: TEXT_LENGTHS[precision]],
            PRECISIONS[precision],
        )
        for position, domain, date, precision in details
    ]
    # Nothing is shared: a view would lead back to other windows, and an edited option to the next case.
    return [
        Request(
            (windows.start[row] + windows.steps).astype("datetime64[s]"),
            float(windows.latitude[row]),
            float(windows.longitude[row]),
            float(windows.utc_offset[row]) / 3600,
            tuple(flat[first:last]),
            deepcopy(dict(options)),
        )
        for row, first, last in zip(rows.tolist(), events.bounds[:-1], events.bounds[1:], strict=True)
    ]


def read_answer(answer: Any, size: int) -> Answer:
    """Raises a `ValueError` that says what is wrong and quotes nothing."""
    parts = answer if isinstance(answer, Mapping) else {"scores": answer}
    try:
        scores = np.array(parts["scores"], dtype=float)
    except (KeyError, TypeError, ValueError):
        raise ValueError("neither a list of numbers nor a mapping with `scores`") from None
    if scores.shape != (size,):
        raise ValueError(
            f"the wrong length: {scores.size if scores.ndim else 'no list of'} scores for {size} candidates"
        )
    if np.isnan(scores).any():
        raise ValueError("NaN as a score")
    if np.ma.is_masked(parts["scores"]):
        raise ValueError("a masked score; rule a candidate out with minus infinity")

    def indices(key: str, count: int) -> list[int]:
        if parts.get(key) is None:
            return [NONE if key in parts else NOT_GIVEN] * count
        try:
            given = [
                index(each)
                for each in (parts[key] if count > 1 else [parts[key]])
                if not isinstance(each, bool)
            ]
        except TypeError:
            given = []
        if len(given) != count or not 0 <= given[0] <= given[-1] < size:
            raise ValueError(f"an invalid `{key}`, which takes indices from 0 to {size - 1}, or None")
        return given

    earliest, latest = indices("interval", 2)
    return scores, earliest, latest, indices("confirmed", 1)[0]

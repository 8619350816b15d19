"""Candidate birth minutes, for many cases at once."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from proofbook.base.errors import InputError

MAX_MINUTES = 720

Whole = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True, repr=False)
class Windows:
    """A row for each case. This is all that a scorer sees of a birth; times are in seconds."""

    start: Whole  # the first candidate, since 1970 in UTC
    steps: Whole  # each candidate after the first
    latitude: Floats
    longitude: Floats
    utc_offset: Whole

    def __len__(self) -> int:
        return len(self.start)

    @property
    def candidates(self) -> Whole:
        return self.start[:, None] + self.steps

    @property
    def clock_minutes(self) -> Whole:
        """Each candidate's minute of the day, at the birth's offset from UTC."""
        return (self.candidates + self.utc_offset[:, None]) // 60 % 1440

    def rows(self, chosen: NDArray[np.intp] | slice) -> "Windows":
        return Windows(
            self.start[chosen],
            self.steps,
            self.latitude[chosen],
            self.longitude[chosen],
            self.utc_offset[chosen],
        )

    def at(self, minutes: Whole, offsets: Whole | int = 0) -> "Windows":
        """Candidates at these minutes from each row's start, moved by its own offset."""
        return replace(
            self, start=self.start + (offsets + minutes[0]) * 60, steps=(minutes - minutes[0]) * 60
        )


def window_minutes(offset: int, radius: int, step: int = 1) -> Whole:
    """The candidates as minutes from the recorded time. Both ends are in, whatever the step."""
    if not 1 <= radius <= MAX_MINUTES or abs(offset) > MAX_MINUTES:
        raise InputError(f"a radius must be 1 to {MAX_MINUTES} minutes, and an offset within ±{MAX_MINUTES}")
    if not 1 <= step <= radius:
        raise InputError(f"step_minutes must be from 1 to the radius, {radius}")
    return np.append(np.arange(offset - radius, offset + radius, step, dtype=np.int64), offset + radius)

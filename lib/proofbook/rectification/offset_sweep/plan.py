"""Which windows a sweep tries: one for each reporting error and radius."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from proofbook.base.errors import InputError
from proofbook.rectification.cohort.windows import Whole, window_minutes
from proofbook.rectification.seal.settings import whole_number

MAX_CELLS = 2_000


class Cell(NamedTuple):
    offset: int
    radius: int


@dataclass(frozen=True)
class Plan:
    offsets: tuple[int, ...]
    radii: tuple[int, ...]
    production_radius: int
    step: int

    @classmethod
    def of(
        cls,
        offsets: Sequence[int] | int,
        radii: Sequence[int] | int,
        production_radius: int | None = None,
        step: int = 1,
    ) -> "Plan":
        offsets, radii = _distinct("offsets", offsets), _distinct("radii", radii)
        if not 0 < len(offsets) * len(radii) <= MAX_CELLS:
            raise InputError(f"offsets times radii must make 1 to {MAX_CELLS:,} cells")
        if production_radius is None:
            production_radius = 15 if 15 in radii else min(radii)
        if production_radius not in radii:
            raise InputError(f"production_radius {production_radius} is not swept; add it to radii")
        return cls(offsets, radii, int(production_radius), whole_number("step_minutes", step))

    @cached_property
    def windows(self) -> dict[Cell, Whole]:
        """Each cell's candidates, as minutes from the recorded time."""
        return {
            Cell(offset, radius): window_minutes(offset, radius, self.step)
            for radius in self.radii
            for offset in self.offsets
        }

    @cached_property
    def all_minutes(self) -> Whole:
        """Every minute that is in any window."""
        return np.unique(np.concatenate(list(self.windows.values())))

    @property
    def production(self) -> list[Cell]:
        return [Cell(offset, self.production_radius) for offset in self.offsets]

    @property
    def holding_truth(self) -> list[Cell]:
        """The production windows that hold the recorded minute."""
        return [cell for cell in self.production if abs(cell.offset) <= cell.radius]

    @property
    def reference_cell(self) -> Cell:
        """The production window with the least reporting error."""
        return min(self.production, key=lambda cell: abs(cell.offset))


def _distinct(name: str, values: Sequence[int] | int) -> tuple[int, ...]:
    return tuple(sorted({whole_number(name, each) for each in np.atleast_1d(np.array(values, object))}))

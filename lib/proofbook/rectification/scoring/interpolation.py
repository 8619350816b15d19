"""Smooth angles at many times, from their values at a few Chebyshev nodes."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from proofbook.rectification.cohort.windows import Floats, Whole


class Interpolation(NamedTuple):
    nodes: Floats  # the times at which to sample
    weights: Floats  # by node and time

    @classmethod
    def over(cls, times: Whole, nodes: int, least_span: int = 1) -> "Interpolation":
        middle, half = (times[0] + times[-1]) / 2, max(times[-1] - times[0], least_span) / 2
        places, to_coefficients = _basis(nodes)
        weights = chebyshev.chebvander((times - middle) / half, nodes - 1) @ to_coefficients
        return cls(middle + half * places, weights.T)


def unwrapped(degrees: Floats) -> Floats:
    """With no jump at 360° along the last axis."""
    turns: Floats = np.rint((degrees[..., :1] - degrees) / 360)
    return degrees + 360 * turns


@cache
def _basis(nodes: int) -> tuple[Floats, Floats]:
    places = chebyshev.chebpts1(nodes)
    return places, np.linalg.inv(chebyshev.chebvander(places, nodes - 1)).astype(float)

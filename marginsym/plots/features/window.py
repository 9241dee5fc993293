"""The part of an unbounded support that is worth showing."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from sympy import Expr, Symbol, log

from marginsym.laws.data import LineLaw
from marginsym.plots.floats import Array, number, sampled
from marginsym.probability.line.support import density_pieces

AxisRange = tuple[float, float]
# Twenty to a decade, over every scale that a model is likely to have.
_DISTANCES = np.geomspace(1e-9, 1e12, 421)
# The share of the mass that is left out at an endless end.
_TAIL = 0.001
# A support of so many integers is shown whole.
_MOST_INTEGERS = 60


def ranges_of_mass(law: LineLaw) -> Iterator[AxisRange]:
    """For each part of a law, all of it or, if it is endless, the interval that holds most of its mass."""
    x = law.feature
    yield from ((number(atom.point),) * 2 for atom in law.atoms)
    for spread in law.spreads:
        for low, high, density in density_pieces(law, spread):
            ends = number(low), number(high)
            if density != 0:
                yield ends if math.isfinite(ends[1] - ends[0]) else _around_the_mode(density, x, *ends)
    for lattice in law.lattices:
        first, last = number(lattice.low), number(lattice.high)
        if last - first > _MOST_INTEGERS:
            start, stop = _around_the_mode(lattice.mass, x, first, last)
            first, last = max(first, math.floor(start)), min(last, max(math.ceil(stop), start + 10))
        yield first, last


def padded(low: float, high: float) -> AxisRange:
    margin = 0.04 * (high - low)
    return low - margin, high + margin


def points_around(centre: float, low: float, high: float) -> Array:
    """Points between the ends, at every scale of distance from the centre."""
    points = np.unique(centre + np.concatenate([-_DISTANCES, [0], _DISTANCES]))
    return points[(low < points) & (points < high)]


def central_range(points: Array, density: Array) -> AxisRange:
    """All but the far tails. A heavy tail is cut at a few times the spread of the middle half."""
    heights = np.nan_to_num(density)
    mass = np.cumsum([0, *((heights[:-1] + heights[1:]) * np.diff(points))])
    start, lower, upper, stop = np.interp(np.array([_TAIL, 0.25, 0.75, 1 - _TAIL]) * mass[-1], mass, points)
    return max(start, lower - 3 * (upper - lower)), min(stop, upper + 3 * (upper - lower))


def _around_the_mode(density: Expr, x: Symbol, low: float, high: float) -> AxisRange:
    """The central range about the highest peak, which a search on ever finer logarithmic grids finds."""
    # The logarithm leads to a narrow peak from far away, where the density itself is 0 as a float.
    height, mode = log(density, evaluate=False), min(max(0.0, low), high)
    for _ in range(8):
        points = points_around(mode, low, high)
        heights = np.nan_to_num(sampled(height, {x: points}), nan=-np.inf)
        mode, before = points[heights.argmax()], mode
        if heights.max() - heights[np.abs(points - before).argmin()] < 0.1:
            break
    return central_range(points, np.exp(heights - heights.max()))

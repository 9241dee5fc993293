"""The part of the plane that is shown, and formulas sampled on a grid over it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sympy import Expr, S, Symbol

from marginsym.laws.data import LineLaw
from marginsym.plots.features.window import Span, around, bulk, padded, spans
from marginsym.plots.floats import Array, number, sampled
from marginsym.probability.space.data import Field
from marginsym.probability.space.joint import Source, Written

# Even, so that the grid keeps off the lines of symmetry, where formulas tend to be singular.
_POINTS = 160
FAR = 1e300


@dataclass(frozen=True)
class Grid:
    """`depth` is positive inside the support, and `owner` numbers the nearest patch."""

    field: Field
    ticks: Sequence[Array]
    depth: Array
    owner: Array

    @classmethod
    def of(cls, field: Field, ticks: Sequence[Array]) -> Grid:
        at = _points(field.features, ticks)
        tests = {g: sampled(g, at) for g in {S.One}.union(*(patch.constraints for patch in field.patches))}
        depths = [np.min([tests[g] for g in patch.constraints or [S.One]], axis=0) for patch in field.patches]
        stacked = np.nan_to_num(depths, nan=-FAR)
        return cls(field, ticks, stacked.max(axis=0), stacked.argmax(axis=0))

    def sampled(self, formula: Expr) -> Array:
        return sampled(formula, _points(self.field.features, self.ticks))

    def values(self, formulas: Sequence[Expr]) -> Array:
        """One formula for each patch. Each runs on past the edge of the support, so that contours reach that."""
        known = {f: self.sampled(f) for f in set(formulas)}
        return np.take_along_axis(np.array([known[f] for f in formulas]), self.owner[None], axis=0)[0]

    def density(self) -> Array:
        return np.where(self.depth > 0, np.nan_to_num(self.values([p.density for p in self.field.patches])), 0)


def visible(field: Field, sources: Sequence[Source]) -> Grid:
    return Grid.of(field, [np.linspace(*padded(*span), _POINTS) for span in _view(field, sources)])


def _points(features: Sequence[Symbol], ticks: Sequence[Array]) -> dict[Symbol, Array]:
    return {features[0]: ticks[0][None, :], features[1]: ticks[1][:, None]}


def _view(field: Field, sources: Sequence[Source]) -> list[Span]:
    blocks = [block for source in sources for block in source.blocks]
    if any(isinstance(block, Written) for block in blocks):
        return _searched(field)
    ends: dict[Symbol, list[float]] = {x: [] for x in field.features}
    for block in blocks:
        if isinstance(block, LineLaw):
            ends[block.feature] += [end for span in spans(block) for end in span]
        elif not isinstance(block, Written):
            for index, x in enumerate(block.features):
                reach = 3 * math.sqrt(number(block.covariance[index][index]))
                ends[x] += [number(block.mean[index]) + way * reach for way in (-1, 1)]
    return [(min(own), max(own)) for own in ends.values()]


def _searched(field: Field) -> list[Span]:
    """For a region that is known only by its conditions: climb into it, and then close in on its edges."""
    centre = [0.0, 0.0]
    for _ in range(12):
        grid = Grid.of(field, [around(middle, -np.inf, np.inf)[::7] for middle in centre])
        if grid.depth.max() > 0:
            break
        row, column = np.unravel_index(grid.depth.argmax(), grid.depth.shape)
        centre = [grid.ticks[0][column], grid.ticks[1][row]]
    for _ in range(2):
        grid = Grid.of(field, [np.linspace(*span, 80) for span in _extents(grid)])
    return list(_extents(grid))


def _extents(grid: Grid) -> Iterator[Span]:
    inside, density = grid.depth > 0, grid.density()
    for ticks, across, own, mass in zip(
        grid.ticks, grid.ticks[::-1], (inside, inside.T), (density, density.T), strict=True
    ):
        first, last = np.flatnonzero(own.any(axis=0))[[0, -1]]
        low, high = bulk(ticks, np.gradient(across) @ mass)
        # The edge of the region is shown if the grid has found it, and it is not far from the mass.
        start, stop = np.pad(ticks, 1, constant_values=(-np.inf, np.inf))[[first, last + 2]]
        reach = 5 * (high - low)
        yield start if low - start < reach else low, stop if stop - high < reach else high

"""The visible part of the plane, as a grid of floats."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from sympy import Expr, S, Symbol

from marginsym.laws.data import LineLaw
from marginsym.plots.features.window import AxisRange, central_range, padded, points_around, ranges_of_mass
from marginsym.plots.floats import Array, number, sampled
from marginsym.plots.labels import formula
from marginsym.plots.style import INK
from marginsym.probability.space.data import Field
from marginsym.probability.space.joint import Source, Written

# Even, so that the grid keeps off the lines of symmetry, where formulas tend to be singular.
_POINTS = 160
# It stands for infinity among the levels of a contour, which must be finite.
FAR = 1e300
# On equal scales, a longer view would be a thin strip.
_MOST_ELONGATED = 4


@dataclass(frozen=True)
class PlaneGrid:
    """A grid over the plane, with the `ticks` of each axis.

    At each point, `owner` is the index of the patch whose least constraint is greatest there, and `depth` is that
    value. So the depth is positive inside, and only inside, the support.
    """

    field: Field
    ticks: Sequence[Array]
    depth: Array
    owner: Array

    @classmethod
    def of(cls, field: Field, ticks: Sequence[Array]) -> PlaneGrid:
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


def visible_grid(field: Field, sources: Sequence[Source]) -> PlaneGrid:
    return PlaneGrid.of(field, [np.linspace(*padded(*span), _POINTS) for span in _view(field, sources)])


def _points(features: Sequence[Symbol], ticks: Sequence[Array]) -> dict[Symbol, Array]:
    return {features[0]: ticks[0][None, :], features[1]: ticks[1][:, None]}


def _view(field: Field, sources: Sequence[Source]) -> list[AxisRange]:
    blocks = [block for source in sources for block in source.blocks]
    if any(isinstance(block, Written) for block in blocks):
        return _view_by_search(field)
    ends: dict[Symbol, list[float]] = {x: [] for x in field.features}
    for block in blocks:
        if isinstance(block, LineLaw):
            ends[block.feature] += [end for span in ranges_of_mass(block) for end in span]
        elif not isinstance(block, Written):
            for index, x in enumerate(block.features):
                reach = 3 * math.sqrt(number(block.covariance[index][index]))
                ends[x] += [number(block.mean[index]) + way * reach for way in (-1, 1)]
    return [(min(own), max(own)) for own in ends.values()]


def _view_by_search(field: Field) -> list[AxisRange]:
    """For a region that is known only by its conditions: climb the depth into it, then zoom in on its edges."""
    centre = [0.0, 0.0]
    for _ in range(12):
        grid = PlaneGrid.of(field, [points_around(middle, -np.inf, np.inf)[::7] for middle in centre])
        if grid.depth.max() > 0:
            break
        row, column = np.unravel_index(grid.depth.argmax(), grid.depth.shape)
        centre = [grid.ticks[0][column], grid.ticks[1][row]]
    for _ in range(2):
        grid = PlaneGrid.of(field, [np.linspace(*span, 80) for span in _extents(grid)])
    return list(_extents(grid))


def _extents(grid: PlaneGrid) -> Iterator[AxisRange]:
    """The range of each axis that holds most of the mass on the grid, which must meet the support."""
    inside, density = grid.depth > 0, grid.density()
    for ticks, across, own, mass in zip(
        grid.ticks, grid.ticks[::-1], (inside, inside.T), (density, density.T), strict=True
    ):
        first, last = np.flatnonzero(own.any(axis=0))[[0, -1]]
        low, high = central_range(ticks, np.gradient(across) @ mass)
        # The edge of the region is shown if the grid has found it, and it is not far from the mass.
        start, stop = np.pad(ticks, 1, constant_values=(-np.inf, np.inf))[[first, last + 2]]
        reach = 5 * (high - low)
        yield start if low - start < reach else low, stop if stop - high < reach else high


def frame(axes: Axes, grid: PlaneGrid, equal_scales: bool) -> None:
    """Blank out what lies outside the support, and name the axes. Scales that nearly agree are always made equal."""
    if grid.depth.min() < 0:
        outside = axes.contourf(*grid.ticks, grid.depth, [-2 * FAR, 0], colors="white", zorder=2.2)
        # Without a rim, what it covers would show as a fringe along the frame.
        outside.set(edgecolor="white", linewidth=0.5, clip_on=False)
        axes.contour(*grid.ticks, grid.depth, [0], colors=INK, linewidths=0.5, zorder=2.3)
    view = [ticks[[0, -1]] for ticks in grid.ticks]
    x, y = (formula("{x}", x=feature) for feature in grid.field.features)
    axes.set(xlim=view[0], ylim=view[1], xlabel=x, ylabel=y)
    most = _MOST_ELONGATED if equal_scales else 4 / 3
    if 1 / most <= np.ptp(view[0]) / np.ptp(view[1]) <= most:
        axes.set_aspect("equal")

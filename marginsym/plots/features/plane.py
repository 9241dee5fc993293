"""A model with two continuous features: its threshold curve, Bayes region and a band of small margins."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from sympy import Eq, Expr, S, Symbol

from marginsym.exact.algebra.factoring import factors
from marginsym.geometry.base import Geometry
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.laws.data import LineLaw
from marginsym.plots.features.window import AxisRange, central_range, padded, points_around, ranges_of_mass
from marginsym.plots.floats import Array, number, sampled
from marginsym.plots.labels import formula, region_label, threshold_label
from marginsym.plots.omissions import Omissions
from marginsym.plots.style import GREY, INK, SHADE, TIE
from marginsym.probability.space.data import Field
from marginsym.probability.space.joint import Source, Written
from marginsym.probability.space.patches import field_of

# The hatched band of small margins holds about this share of the mass: enough to see, and still narrow.
_BAND_MASS = 0.25
# Even, so that the grid keeps off the lines of symmetry, where formulas tend to be singular.
_POINTS = 160
# It stands for infinity among the levels of a contour, which must be finite.
FAR = 1e300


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


def draw_plane(place: Callable[[], Axes], geometry: Geometry, omissions: Omissions) -> None:
    """`place` makes the panel, if the model is one of two continuous features that can be drawn."""
    if not (isinstance(geometry, SpaceGeometry) and len(geometry.posed.features) == 2):
        return
    posed, cut = geometry.posed, geometry.cut
    field = omissions.optional("the plane", lambda: field_of(posed.eta, posed.sources, posed.features, cut))
    if field is None:
        return
    axes = place()
    grid = _visible_grid(field, posed.sources)
    signed = grid.values([cut.signed_margin(patch.eta) for patch in field.patches])
    density = grid.density()

    _fill(axes, grid, signed + 1 / FAR, region_label(), SHADE)
    if tied := [index for index, patch in enumerate(field.patches) if patch.eta == cut.threshold]:
        _fill(axes, grid, np.isin(grid.owner, tied) - 0.5, "ties", TIE)
    _draw_band(axes, grid, signed, density)
    inside = density[grid.depth > 0]
    if (top := np.quantile(inside, 0.999)) > 1.01 * inside.min():
        levels = top * np.array([0.1, 0.4, 0.8])
        heights = np.where(grid.depth > 0, density, np.nan)
        axes.contour(*grid.ticks, heights, levels, colors=GREY, linestyles=":", linewidths=0.9)
        axes.plot([], [], ":", color=GREY, lw=0.9, label="contours of the density")
    omissions.optional("the threshold curve", lambda: _draw_threshold(axes, grid, geometry))
    if grid.depth.min() < 0:
        outside = axes.contourf(*grid.ticks, grid.depth, [-2 * FAR, 0], colors="white", zorder=2.2)
        # Without a rim, what it covers would show as a fringe along the frame.
        outside.set(edgecolor="white", linewidth=0.5, clip_on=False)
        axes.contour(*grid.ticks, grid.depth, [0], colors=INK, linewidths=0.5, zorder=2.3)
    view = [ticks[[0, -1]] for ticks in grid.ticks]
    x, y = (formula("{x}", x=feature) for feature in field.features)
    axes.set(xlim=view[0], ylim=view[1], xlabel=x, ylabel=y)
    if 0.75 <= np.ptp(view[0]) / np.ptp(view[1]) <= 1.35:
        axes.set_aspect("equal")


def _fill(axes: Axes, grid: PlaneGrid, height: Array, label: str, colour: str) -> None:
    """Where the height is positive."""
    if (height[grid.depth > 0] > 0).any():
        axes.contourf(*grid.ticks, height, [0, FAR], colors=colour)
        axes.fill([], [], color=colour, label=label)


def _draw_band(axes: Axes, grid: PlaneGrid, signed: Array, density: Array) -> None:
    """The level is a round number below which about a quarter of the positive margins lie."""
    positive = (np.abs(signed) > 0) & (density > 0)
    if not positive.any():
        return
    margins = np.abs(signed[positive])
    order = margins.argsort()
    mass = np.cumsum(density[positive][order])
    level = float(f"{margins[order][np.searchsorted(mass, _BAND_MASS * mass[-1])]:.1g}")
    if margins.min() < 0.99 * level < level < 0.99 * margins.max():
        # Contours would find small margins halfway up a jump.
        borders = np.ptp(_neighbourhoods(grid.owner, 1), axis=(2, 3)) > 0
        unbroken = np.where(borders & (grid.depth > 0) & (np.abs(signed) > 1.1 * level), np.nan, signed)
        band = axes.contourf(*grid.ticks, unbroken, [-level, level], colors="none", hatches=["////"])
        band.set(edgecolor=GREY, linewidth=0.5)
        axes.fill([], [], fc="none", ec=GREY, lw=0.5, hatch="////", label=f"{formula('M')} ≤ {level:g}")


def _draw_threshold(axes: Axes, grid: PlaneGrid, geometry: SpaceGeometry) -> None:
    """Eta keeps its sign across a tangency, so the curves are traced in the factors of the exact equations."""
    found = geometry.threshold_set().result
    if found is S.EmptySet:
        return
    field, is_drawn = grid.field, False
    equations = [(patch.eta - field.cut.threshold, grid.owner == n) for n, patch in enumerate(field.patches)]
    if geometry.posed.statistic is not None and len(field.patches) == 1:
        equations = [(equation.lhs - equation.rhs, True) for equation in found.atoms(Eq)] or equations
    for excess, is_own in equations:
        for factor in (base for base, power in factors(excess)[1] if power > 0):
            height = grid.sampled(factor)
            own = np.where(_widened(is_own | np.zeros(height.shape, bool)), height, np.nan)
            if (own < 0).any() and (own > 0).any():
                axes.contour(*grid.ticks, own, [0], colors=INK, linewidths=1.6, zorder=2.1)
                is_drawn = True
            for row, column in _isolated_zeros(height):
                if grid.depth[row, column] > 0 and np.isfinite(own[row, column]):
                    axes.plot(grid.ticks[0][column], grid.ticks[1][row], "o", color=INK, ms=4, zorder=3)
                    is_drawn = True
    if is_drawn:
        axes.plot([], [], color=INK, lw=1.6, label=threshold_label(field.cut.threshold))


def _neighbourhoods(values: Array, reach: int) -> Array:
    """For each point of a grid, the square of values within so many steps of it."""
    return np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, mode="edge"), (2 * reach + 1,) * 2)


def _widened(mask: Array) -> Array:
    """The binary dilation of a mask by one step."""
    return _neighbourhoods(mask, 1).any(axis=(2, 3))


def _isolated_zeros(height: Array) -> Array:
    """Local minima of |height| that reach 0, as nearly as the grid can tell, with no change of sign near them."""
    near = _neighbourhoods(height, 2)
    keeps_sign = near.min(axis=(2, 3)) * near.max(axis=(2, 3)) >= 0
    size, sizes = np.abs(height), np.abs(near)
    return np.argwhere(keeps_sign & (size == sizes.min(axis=(2, 3))) & (8 * size < sizes.max(axis=(2, 3))))


def _visible_grid(field: Field, sources: Sequence[Source]) -> PlaneGrid:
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

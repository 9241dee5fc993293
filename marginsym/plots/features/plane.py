"""A model with two continuous features: its threshold curve, Bayes region and a band of small margins."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from sympy import Eq, S

from marginsym.exact.algebra.factoring import factors
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.plots.features.grid import FAR, PlaneGrid, frame, visible_grid
from marginsym.plots.features.regions import draw_classes
from marginsym.plots.floats import Array
from marginsym.plots.labels import formula, region_label, threshold_label
from marginsym.plots.omissions import Omissions
from marginsym.plots.style import GREY, INK, SHADE, TIE
from marginsym.probability.space.patches import field_of
from marginsym.problems.instance import Instance

# The hatched band of small margins holds about this share of the mass: enough to see, and still narrow.
_BAND_MASS = 0.25
# Of the greatest margin, a continuous eta hardly moves by this share within two steps of the grid.
_JUMP = 0.08


def draw_plane(place: Callable[[], Axes], instance: Instance, omissions: Omissions) -> None:
    """`place` makes the panel, if the model is one of two continuous features that can be drawn."""
    geometry = instance.geometry
    if not (isinstance(geometry, SpaceGeometry) and len(geometry.posed.features) == 2):
        return
    posed, cut = geometry.posed, geometry.cut
    field = omissions.optional("the plane", lambda: field_of(posed.eta, posed.sources, posed.features, cut))
    if field is None:
        return
    axes = place()
    grid = visible_grid(field, posed.sources)
    signed = grid.values([cut.signed_margin(patch.eta) for patch in field.patches])
    density = grid.density()

    _fill(axes, grid, signed + 1 / FAR, region_label(), SHADE)
    if tied := [index for index, patch in enumerate(field.patches) if patch.eta == cut.threshold]:
        _fill(axes, grid, np.isin(grid.owner, tied) - 0.5, "ties", TIE)
    inside = density[grid.depth > 0]
    _draw_band(axes, grid, signed, density)
    if posed.by_classes:
        draw_classes(axes, grid, instance)
    elif (top := np.quantile(inside, 0.999)) > 1.01 * inside.min():
        levels = top * np.array([0.1, 0.4, 0.8])
        heights = np.where(grid.depth > 0, density, np.nan)
        axes.contour(*grid.ticks, heights, levels, colors=GREY, linestyles=":", linewidths=0.9)
        axes.plot([], [], ":", color=GREY, lw=0.9, label="contours of the density")
    omissions.optional("the threshold curve", lambda: _draw_threshold(axes, grid, geometry))
    _draw_jumps(axes, grid, signed)
    frame(axes, grid, posed.by_classes)


def _draw_jumps(axes: Axes, grid: PlaneGrid, signed: Array) -> None:
    """The decision boundary along the edges of patches, where eta jumps across the threshold."""
    decisions = np.where(grid.depth > 0, np.where(signed >= 0, grid.depth, -grid.depth), np.nan)
    # Where eta is continuous, the margin is small on both sides of the edge.
    is_apart = np.ptp(_neighbourhoods(signed, 1), axis=(2, 3)) > _JUMP * np.nanmax(np.abs(signed))
    on_edges = np.where(
        _widened(is_apart & (np.ptp(_neighbourhoods(grid.owner, 1), axis=(2, 3)) > 0)), decisions, np.nan
    )
    if (on_edges > 0).any() and (on_edges < 0).any():
        axes.contour(*grid.ticks, on_edges, [0], colors=INK, linewidths=1.6, zorder=2.4)
        axes.plot([], [], color=INK, lw=1.6, label="decision boundary")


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

"""Any classes and actions in the plane: the regions of the actions, with each class's contours and mean."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from sympy import And, Basic, Not, Or, S

from marginsym.decision.losses import REJECT
from marginsym.decision.rules import partition
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.signs.sign import RELATIONS
from marginsym.plots.classes import drawn_classes, name_of
from marginsym.plots.features.grid import FAR, PlaneGrid, frame, visible_grid
from marginsym.plots.floats import Array, number
from marginsym.plots.omissions import Omissions
from marginsym.plots.style import GREY, INK, TYPE_SIZE
from marginsym.probability.cut import Cut
from marginsym.probability.space.distribution import SpaceDistribution
from marginsym.probability.space.patches import field_of
from marginsym.problems.instance import Instance

# As shares of a class's greatest density. For a normal law, these lie at the Mahalanobis distances 2 and 1.
_CONTOURS = np.exp([-2, -0.5])
_FILLS = ("0.96", "0.86", "0.76", "0.91", "0.81", "0.71")
# A name keeps this share of the view away from a mean and from the frame.
_CLEARANCE = 0.09


def draw_regions(place: Callable[[], Axes], instance: Instance, rule: object, omissions: Omissions) -> None:
    """`place` makes the panel, if the model is one of two continuous features that can be drawn."""
    distribution, losses = instance.population.distribution, instance.losses
    if not (isinstance(distribution, SpaceDistribution) and len(distribution.features) == 2):
        return
    posed = distribution.posed
    if (
        field := omissions.optional("the plane", lambda: field_of(S.Zero, posed.sources, posed.features, Cut()))
    ) is None:
        return
    axes, grid = place(), visible_grid(field, posed.sources)
    formulas = instance.population.formulas
    weights = np.array(
        [grid.sampled(f) for f in formulas] if formulas else [g.density() for g in _classes(grid, instance)]
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = np.nan_to_num(weights / weights.sum(axis=0))
    risks = np.tensordot([[number(cost) for cost in row] for row in losses.rows], shares, 1)
    # The slightest of bonuses sends a tie to the action that is preferred.
    risks -= 1e-12 * np.argsort(losses.by_preference)[:, None, None]
    leads = [np.delete(risks, action, axis=0).min(axis=0) - own for action, own in enumerate(risks)]
    means = [] if formulas else draw_classes(axes, grid, instance)
    for action, lead in enumerate(leads):
        if (is_taken := (lead > 0) & (grid.depth > 0)).any():
            name = name_of(instance.action_name(action))
            fill = "white" if name == REJECT else _FILLS[action % len(_FILLS)]
            axes.contourf(*grid.ticks, lead, [0, FAR], colors=fill, zorder=0)
            axes.text(*_roomiest(grid, is_taken, means), name, ha="center", va="center", size=TYPE_SIZE + 1, zorder=4)
    _outline(axes, grid, leads, "-", "Bayes boundary")
    if rule is not None:
        taken = [_depth(grid, distribution.in_features(where)) for where in partition(instance.actions, rule)]
        _outline(axes, grid, taken, "--", "the rule's boundary")
        regret = np.take_along_axis(risks, np.argmax(taken, axis=0)[None], axis=0)[0] - risks.min(axis=0)
        if ((regret > 1e-9) & (grid.depth > 0)).any():
            worse = axes.contourf(*grid.ticks, (regret > 1e-9) - 0.5, [0, FAR], colors="none", hatches=["////"])
            worse.set(edgecolor=GREY, linewidth=0)
            axes.fill([], [], fc="none", ec=GREY, lw=0.5, hatch="////", label="the rule does worse")
    frame(axes, grid, not formulas)


def _outline(axes: Axes, grid: PlaneGrid, heights: Sequence[Array], dashes: str, label: str) -> None:
    """Each region is where its height is positive. An edge is drawn once, for the earlier of its two regions."""
    owner = np.argmax(heights, axis=0)
    for action, height in enumerate(heights):
        inside = np.where((grid.depth > 0) & (owner >= action), height, np.nan)
        if (inside > 0).any() and (inside < 0).any():
            axes.contour(*grid.ticks, inside, [0], colors=INK, linewidths=1.4, linestyles=dashes, zorder=2.4)
            axes.plot([], [], dashes, color=INK, lw=1.4, label=label)


def _depth(grid: PlaneGrid, condition: Basic) -> Array:
    """A height that is positive where a condition holds, and passes smoothly through 0 on its edge."""
    if isinstance(condition, And | Or):
        return (np.min if isinstance(condition, And) else np.max)([_depth(grid, c) for c in condition.args], axis=0)
    if isinstance(condition, Not):
        return -_depth(grid, condition.args[0])
    if not condition.is_Relational:
        return np.full(grid.depth.shape, 1.0 if condition else -1.0)
    gap, signs = np.nan_to_num(grid.sampled(condition.lhs - condition.rhs)), RELATIONS[condition.rel_op]
    if (1 in signs) == (-1 in signs):
        return np.isin(np.sign(gap), list(signs)) - 0.5
    return gap if 1 in signs else -gap


def _roomiest(grid: PlaneGrid, mask: Array, means: list[tuple[float, float]]) -> tuple[float, float]:
    """The point of a region that is left last as it is worn away from its edges, and from around the means."""
    x, y = np.meshgrid(*grid.ticks)
    near = (np.hypot((x - a) / np.ptp(x), (y - b) / np.ptp(y)) < _CLEARANCE for a, b in means)
    left = mask & ~np.any([np.zeros_like(mask), *near], axis=0)
    left = left if left.any() else mask
    while (inner := np.lib.stride_tricks.sliding_window_view(np.pad(left, 1), (3, 3)).all(axis=(2, 3))).any():
        left = inner
    row, column = np.argwhere(left)[left.sum() // 2]
    return x[row, column], y[row, column]


def _classes(grid: PlaneGrid, instance: Instance) -> Iterator[PlaneGrid]:
    """The weight of each class, on the same points."""
    distribution = instance.population.distribution
    assert isinstance(distribution, SpaceDistribution)
    for label in range(distribution.parts):
        own = [replace(source, label=None) for source in distribution.posed.sources if source.label == label]
        yield PlaneGrid.of(field_of(S.Zero, own, grid.field.features, Cut()), grid.ticks)


def draw_classes(axes: Axes, grid: PlaneGrid, instance: Instance) -> list[tuple[float, float]]:
    """Each class's contours, or the edge of its support if its density is flat, and its mean. It returns the means."""
    means = []
    for label, (own, drawn) in enumerate(zip(_classes(grid, instance), drawn_classes(instance), strict=True)):
        if not (inside := (density := own.density())[own.depth > 0]).size:
            continue
        is_flat = (top := np.quantile(inside, 0.999)) <= 1.01 * inside.min()
        heights, levels = (own.depth, [0]) if is_flat else (density, top * _CONTOURS)
        axes.contour(*grid.ticks, heights, levels, colors=GREY, linestyles=[drawn.dashes], linewidths=0.9, zorder=2.35)
        point: list[float] = []
        with suppress(InvalidInput, Unsupported):  # a class need have no mean
            point = [number(instance.population.expect(x, given=label).value) for x in grid.field.features]
        if has_mean := bool(point) and np.isfinite(point).all():
            means.append((point[0], point[1]))
        marker = drawn.marker if has_mean else ""
        axes.plot(point[:1], point[1:], **drawn.line | {"color": GREY}, marker=marker, mec=INK, mfc=INK, ms=4, zorder=3)
    return means

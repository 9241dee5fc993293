"""P(M <= t): on logarithmic axes beside its leading term or, where the margins have a gap, on plain ones."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from sympy import Expr, S, ceiling, floor

from marginsym.errors import Unsupported
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.calculus import depends, symbols_of
from marginsym.exact.series import Term
from marginsym.geometry.base import Geometry
from marginsym.plots.floats import Array, number, sampled_accurately
from marginsym.plots.labels import formula
from marginsym.plots.omissions import Omissions
from marginsym.plots.style import INK, LEGEND, TINT
from marginsym.probability.margin_law import LEVEL, MarginLaw
from marginsym.probability.statistic import SmallMargins
from marginsym.steps.letters import LEVEL_LETTER

# Of small levels: enough for the slope of the leading term to show.
_DECADES = 4
# More dots at jumps would run together.
_MOST_DOTS = 20


@dataclass(frozen=True)
class SampledCdf:
    """P(M <= t), as a line through the levels in order. It rises straight up at each jump, to its value there."""

    levels: Array
    values: Array
    jumps: list[tuple[float, float]]


def margin_panel(geometry: Geometry, omissions: Omissions) -> Callable[[Axes], None] | None:
    """What draws the panel, if there is anything to draw."""
    small = omissions.optional("the leading term", lambda: geometry.small_margins(LEVEL_LETTER, 1).result)
    is_logarithmic = small is not None and bool(small.terms)
    graph = omissions.optional(
        "the law of the margin", lambda: _sampled_cdf(geometry.margin_law(LEVEL_LETTER).result, is_logarithmic)
    )
    if small is not None and is_logarithmic:
        tied = omissions.optional("the ties", lambda: number(geometry.tie_mass().result))
        return partial(_draw_logarithmic, graph=graph, small=small, tied=tied)
    return None if graph is None else partial(_draw_plain, graph=graph)


def _sampled_cdf(law: MarginLaw, is_logarithmic: bool) -> SampledCdf:
    starts = [number(case.start) for case in law.cases]
    if is_logarithmic:
        # The leading term takes over only below the first breakpoint.
        ends = [max(min(starts[-1] / 10**_DECADES, starts[1] / 100), 1e-200), *starts[1:], 2 * starts[-1]]
    else:
        ends = [*starts, 1.25 * starts[-1] or 1]
    levels: list[float] = []
    values: list[float] = []
    jumps = []
    for case, start, stop in zip(law.cases, ends, ends[1:], strict=False):
        if depends(case.formula, LEVEL):
            points = _levels(case.formula, start, stop, ends, is_logarithmic)
            levels += list(points)
            values += list(sampled_accurately(case.formula, LEVEL, points))
        else:
            value = number(case.formula)
            if value - (values[-1] if values else 0) > 1e-4:
                jumps.append((start, value))
            levels += [start, stop]
            values += [value, value]
    if np.isnan(values).any():
        raise Unsupported("the formula for P(M <= t) could not be evaluated at every level")
    is_endless = any(case.stairs for case in law.cases)
    return SampledCdf(np.array(levels), np.array(values), [] if is_endless else jumps)


def _levels(case: Expr, start: float, stop: float, ends: list[float], is_logarithmic: bool) -> Array:
    """Many for a staircase, and few where each value costs an integral. They are Chebyshev points, for the bends."""
    has_integral = any(hasattr(node, "limits") and symbols_of(node) for node in nodes(case))
    scale, back = (np.log, np.exp) if is_logarithmic else (np.array, np.array)
    low, high = scale(start), scale(stop)
    count = (24 if has_integral else 600 if case.has(floor, ceiling) else 100) * (high - low)
    angles = np.linspace(0.002, np.pi - 0.002, 5 + int(count / (scale(ends[-1]) - scale(ends[0]))))
    return back(low + (high - low) * (1 - np.cos(angles)) / 2)


def _draw_plain(axes: Axes, graph: SampledCdf) -> None:
    axes.plot([0, *graph.levels], [0, *graph.values], color=INK, lw=1.4)
    if 0 < len(graph.jumps) <= _MOST_DOTS:
        axes.plot(*zip(*graph.jumps, strict=True), "o", color=INK, ms=4)
    right = min(graph.levels[-1], 1.25 * graph.levels[np.argmax(graph.values > 0.9999)] or 1)
    axes.set(xlabel=formula("t"), ylabel=formula("P(M ≤ t)"), xlim=(-0.04 * right, right), ylim=(-0.04, 1.06))


def _draw_logarithmic(axes: Axes, graph: SampledCdf | None, small: SmallMargins, tied: float | None) -> None:
    whole, untied = formula("P(M ≤ t)"), formula("P(0 < M ≤ t)")
    (term,) = small.terms
    low, high = _small_levels(term) if graph is None else graph.levels[[0, -1]]
    levels = np.geomspace(low, min(high, 0.5) if term.drift else high, 80)
    curves = [sampled_accurately(term.at(LEVEL), LEVEL, levels)]
    if graph is not None:
        axes.plot(graph.levels, graph.values, color=INK, lw=1.4, label=whole)
        curves.append(graph.values - (tied or 0))
        if tied:
            axes.plot(graph.levels, curves[-1], "-.", color=INK, lw=1.1, label=untied)
    label = _label(term) if small.sharp else formula('"slope " {order}', "slope of the steps", order=term.order)
    axes.plot(levels, curves[0], color=TINT, lw=4.5, solid_capstyle="butt", zorder=1, label=label)
    axes.set_xscale("log")
    axes.set_yscale("log", nonpositive="mask")
    least = min(curve[curve > 0].min(initial=0.3) for curve in curves)
    bottom = max(least, min(1e-12, (low / high) ** 3))
    if graph is not None and bottom > least:
        low = min(high / 25, graph.levels[max(0, np.argmax(curves[-1] >= bottom) - 1)])
    name = untied if graph is None and tied != 0 else "probability" if tied else whole
    axes.set(xlabel=formula("t"), ylabel=name, xlim=(low, high))
    # The legend has the room below the curves.
    axes.set_ylim(bottom**1.15 / 1.2, bottom**-0.06)
    axes.legend(loc="lower right", **LEGEND)


def _small_levels(term: Term) -> tuple[float, float]:
    """With no law to go by: some decades in which the term is well below 1."""
    order = number(term.order)
    high = min(0.1, (0.3 / number(term.coefficient)) ** (1 / order)) if order else 0.1
    return high / 10**_DECADES, high


def _label(term: Term) -> str:
    """The exact term if it fits, and else with a decimal for its coefficient."""
    rounded, shape = f"{number(term.coefficient):.4g}", replace(term, coefficient=S.One).at(LEVEL_LETTER)
    rough = formula('"leading term" ≈ {c} {shape}', "leading term", c=rounded, shape=shape)
    return formula('"leading term " {term}', rough, term=term.at(LEVEL_LETTER))

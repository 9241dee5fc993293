"""Enclosures for the mass that one curve adds, as a function of the level. They need no formula for that mass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from flint import arb, arb_poly, arb_series
from sympy import Dummy, Expr, Symbol

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.balls.enclose import enclose, padded, series_of_length, taylor
from marginsym.exact.balls.intervals import INFINITY, Span, hull, span_of
from marginsym.exact.calculus import derivative, substitute
from marginsym.exact.integrals.enclosures.growth import Growth
from marginsym.exact.signs.sign import is_infinite
from marginsym.probability.margin_law import MonotoneBranch

_SPARE_TERMS = 4


def density_between(branch: MonotoneBranch, span: Span) -> Span:
    """Bounds on the density of the margin, q / |m'|, while x stays in a span."""
    q, slope = (span_of(f, branch.x, span) for f in (branch.density, branch.way * derivative(branch.margin, branch.x)))
    low = (q.low / slope.high).lower() if q.low > 0 and slope.high > 0 and slope.high.is_finite() else arb(0)
    high = (q.high / slope.low).upper() if slope.low > 0 and q.high.is_finite() else INFINITY
    return Span(low, high)


def least_mean_density(branch: MonotoneBranch, thinner: Expr, place: arb) -> arb:
    """A lower bound on the mean density of the margin, from any point beyond a place up to the far end."""
    x, way = branch.x, branch.way
    if not is_infinite(branch.far):
        return density_between(replace(branch, density=thinner), hull(place, enclose(branch.far))).low
    if not ((start := (way * place).lower()) > 3 and enclose(thinner, {x: way * start}) > 0):
        return arb(0)
    w, slope = Dummy("w"), factored(derivative(branch.margin, x))
    most = Growth(w, start, {}, {}).values(substitute(slope / thinner, x, way * w))
    return (1 / most.abs_upper()).lower() if most.is_finite() else arb(0)


def centred_taylor(f: Expr, x: Symbol, ball: arb, count: int) -> list[arb]:
    """As `taylor`, but expanded about the middle, so that terms which cancel in `f` do not widen the result."""
    order = count + _SPARE_TERMS
    whole = arb_poly([*taylor(f, x, ball.mid(), order), taylor(f, x, ball, order + 1)[-1]])
    return padded(whole(arb_poly([ball - ball.mid(), 1])), count)


def gained(level: Sequence[arb], density: Sequence[arb], count: int) -> arb_series | None:
    """The series of the integral of a density, in the change of a level. Both are given as series in one variable."""
    if level[1].contains(0) or not all(ball.is_finite() for ball in (*level, *density)):
        return None
    with series_of_length(count):
        shift = arb_series([0, *level[1:count]], prec=count).reversion()
        return arb_series(list(density[: count - 1]), prec=count - 1).integral()(shift)


def mass_terms(branch: MonotoneBranch, ball: arb, count: int) -> list[arb] | None:
    """The Taylor coefficients in t of the curve's mass, but 0 for the first, about each level that it has on a ball."""
    if not ball.is_finite():
        return None
    margin = taylor(branch.margin, branch.x, ball, count)
    if margin[1].is_finite() and margin[1].rel_accuracy_bits() < 2:
        margin = centred_taylor(branch.margin, branch.x, ball, count)
    series = gained(margin, taylor(branch.density, branch.x, ball, count - 1), count)
    return None if series is None else [branch.way * term for term in padded(series, count)]

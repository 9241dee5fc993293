"""Double integrals over unbounded regions. Their digits come from a large square, and a bound on all beyond it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import permutations

from flint import acb, arb, ctx
from sympy import Add, Dummy, Expr, S, Symbol, exp

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.rewrite import nodes, transformed
from marginsym.exact.balls.enclose import UNKNOWN, enclose
from marginsym.exact.balls.intervals import Span, bounds, hull, span_of, span_over
from marginsym.exact.calculus import involves, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import DefiniteIntegral
from marginsym.exact.integrals.enclosures.evaluator import Evaluator
from marginsym.exact.integrals.enclosures.growth import Growth
from marginsym.exact.integrals.enclosures.quadrature import arb_integral
from marginsym.exact.signs.sign import inside, is_infinite
from marginsym.exact.solving.pieces import Piece, coalesced
from marginsym.probability.space.algebra.exponentials import split_exponential, with_exponentials_joined
from marginsym.probability.space.algebra.formulas import Point, at

_W, _S = Dummy("w"), Dummy("s")
# Half the sides of the squares that are tried.
_REACHES = (6, 8, 10, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
_WEDGES, _MOST_HALVINGS = 4, 12
_FEWEST_SLICES, _MOST_SLICES = 4, 1024
_MOST_BITS, _GUARD_BITS = 200, 20


def improper_integral(f: Expr, *limits: tuple[Symbol, Expr, Expr]) -> Expr:
    """The iterated integral, with the innermost limits first, if its far parts are proved to be negligible."""
    if len(limits) == 2:
        scale, moving = tidy(f).as_independent(*(x for x, _, _ in limits), as_Add=False)
        whole = ImproperDoubleIntegral(DefiniteIntegral(moving, limits[0]), limits[1])
        if not symbols_of(whole) and whole.beyond(_REACHES[-1]) < arb(2) ** -(_MOST_BITS // 2):
            return scale * whole
    raise Unsupported(
        f"the multiple integral of {brief(f)} is not elementary, and over an unbounded range no digits of it "
        "can be proved; try features with a bounded support"
    )


class ImproperDoubleIntegral(DefiniteIntegral):
    """A `DefiniteIntegral` of another, where some limit is unbounded and the integrand falls off exponentially."""

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        if symbols_of(self) or not isinstance(self.function, DefiniteIntegral):
            return super().enclosure(at)
        if ctx.prec > _MOST_BITS:
            return UNKNOWN
        tolerance = arb(2) ** -(ctx.prec + _GUARD_BITS // 4)
        reach = next((reach for reach in _REACHES if self.beyond(reach) < tolerance), _REACHES[-1])
        with ctx.workprec(ctx.prec + _GUARD_BITS):
            return self._within(reach, tolerance) + arb(0, self.beyond(reach))

    def beyond(self, reach: int) -> arb:
        """A bound on the integral of the absolute value, where an unbounded variable is past `reach`."""
        inner, x = self.function, self.variable
        across = hull(enclose(self.low), enclose(self.high))
        along = Span(span_of(inner.low, x, across).low, span_of(inner.high, x, across).high)
        if any(end.is_finite() and not abs(end) < reach for end in (*across, *along)):
            return UNKNOWN
        spans, total = {x: across, inner.variable: along}, arb(0)
        rough, ranges = _with_bounded_parts_named(inner.function, spans)

        def tail(u: Symbol, v: Symbol, way: int, slope: Expr, values: arb) -> arb:
            """Along the lines on which u = ±w and v = s·slope, for s among the values."""
            growth = Growth(_W, arb(reach), {}, {**ranges, _S: values})
            tails = (growth.tail(at(f, {u: way * _W, v: _S * slope}) * slope * _W) for f in (rough, inner.function))
            return next((bound for bound in tails if bound.is_finite()), UNKNOWN)

        for (u, own), (v, other) in permutations(spans.items()):
            for way in (way for way, end in zip((-1, 1), own, strict=True) if not end.is_finite()):
                if other.is_finite():
                    total += (other.high - other.low) * tail(u, v, way, S.One, other.low.union(other.high))
                    continue
                # The wedges in which |v| <= |u|. The turn of v covers the others.
                low, high = (0 if other.low >= 0 else -_WEDGES), (0 if other.high <= 0 else _WEDGES)
                for index in range(low, high):
                    slopes = (arb(index) / _WEDGES).union(arb(index + 1) / _WEDGES)
                    total += tail(u, v, way, _W, slopes) / _WEDGES
        return total.abs_upper()

    def _within(self, reach: int, tolerance: arb) -> arb:
        """The integral over a part of the region that holds all of it up to `reach`."""
        inner, x, y, total = self.function, self.variable, self.function.variable, arb(0)
        start, stop = (S(way * reach) if is_infinite(end) else end for end, way in ((self.low, -1), (self.high, 1)))
        for low, high, limits in coalesced(list(_strips(inner, x, start, stop, reach))):
            if limits is None:
                return UNKNOWN
            (bottom, top), middle = limits, inside(low, high)
            point = {x: middle, y: substitute((bottom + top) / 2, x, middle)}
            f = with_exponentials_joined(transformed(inner.function, partial(_without_large_exponentials, point)))
            band = _Band(substitute(f, y, bottom + (top - bottom) * _S) * (top - bottom), x, tolerance)
            if band.is_analytic_at(enclose(low)) and band.is_analytic_at(enclose(high)):
                total += band.integral(enclose(low), enclose(high))
            else:
                total += enclose(DefiniteIntegral(DefiniteIntegral(f, (y, bottom, top)), (x, low, high)))
        return total


def _with_bounded_parts_named(f: Expr, spans: Mapping[Symbol, Span]) -> tuple[Expr, dict[Symbol, arb]]:
    """With a symbol for each function or quotient that is bounded on the box, and the balls that hold their values."""
    names, ranges = {}, {}
    for node in nodes(f):
        curved = (node.is_Function and not isinstance(node, exp)) or (node.is_Pow and node.exp.is_negative)
        if curved and node not in names and involves(node, spans) and (span := span_over(node, spans)).is_finite():
            names[node] = Dummy()
            ranges[names[node]] = span.low.union(span.high)
    return f.xreplace(names), ranges


def _strips(
    inner: DefiniteIntegral, x: Symbol, low: Expr, high: Expr, reach: int, depth: int = _MOST_HALVINGS
) -> Iterator[Piece[tuple[Expr, ...] | None]]:
    """Ranges of x from left to right, with bounded limits for the inner integral on each, or None."""
    limits = []
    for limit in (inner.low, inner.high):
        least, most = bounds(limit, x, low, high)
        if least >= reach or most <= -reach:
            limits.append(S(reach if least >= reach else -reach))
        elif least > -2 * reach and most < 2 * reach:
            limits.append(limit)
    if len(limits) == 2 or not depth:
        yield Piece(low, high, tuple(limits) if len(limits) == 2 else None)
        return
    middle = inside((2 * low + high) / 3, (low + 2 * high) / 3)
    yield from _strips(inner, x, low, middle, reach, depth - 1)
    yield from _strips(inner, x, middle, high, reach, depth - 1)


def _without_large_exponentials(point: Point, node: Expr) -> Expr:
    """1/(1 + exp(u)) as exp(-u)/(1 + exp(-u)) if u > 0 at the point. A wide ball around a large term would hold 0."""
    if not (node.is_Pow and node.base.is_Add and node.exp.is_Integer and node.exp < 0):
        return node
    terms = [split_exponential(term) for term in node.base.args]
    largest = max((exponent for _, exponent in terms), key=lambda exponent: enclose(at(exponent, point)).mid())
    return exp(largest * node.exp) * Add(*(rest * exp(exponent - largest) for rest, exponent in terms)) ** node.exp


class _Band:
    """A function of x and of s in [0, 1], integrated to an absolute tolerance, so that far parts cost little."""

    def __init__(self, f: Expr, x: Symbol, tolerance: arb) -> None:
        self._f, self._tolerance = Evaluator(f, [x, _S], {}, analytic=True), tolerance

    def is_analytic_at(self, x: arb) -> bool:
        return _by_slices(partial(self._f, acb(x))).is_finite()

    def integral(self, low: arb, high: arb) -> arb:
        return self._gauss(self._section, low, high, self._tolerance)

    def _section(self, x: acb, analytic: bool) -> acb:
        """The integral over s. On a wide ball, quadrature needs only a rough bound."""
        if analytic or x.rad() > self._tolerance:
            return _by_slices(partial(self._f, x))
        return acb(self._gauss(lambda s, _: self._f(x, s), arb(0), arb(1), self._tolerance / _REACHES[-1]))

    @staticmethod
    def _gauss(function: Callable[[acb, bool], acb], low: arb, high: arb, tolerance: arb) -> arb:
        return arb_integral(function, low, high, rel_tol=tolerance, abs_tol=tolerance, eval_limit=40 * ctx.prec)


def _by_slices(function: Callable[[acb], acb]) -> acb:
    """A rough ball around the integral over [0, 1]. A slice is halved while its bound is not finite."""
    total, waiting = acb(0), [(index, _FEWEST_SLICES) for index in range(_FEWEST_SLICES)]
    while waiting:
        index, count = waiting.pop()
        value = function(acb(arb(2 * index + 1, 1) / (2 * count)))
        if value.is_finite() or count == _MOST_SLICES:
            if not (total := total + value / count).is_finite():
                break
        else:
            waiting += [(2 * index, 2 * count), (2 * index + 1, 2 * count)]
    return total

"""Interval arithmetic with ends that may be infinite. Unlike a ball, it stays tight on wide intervals and on tails."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import sympy as sp
from flint import arb
from sympy import Expr, S, Symbol

from marginsym.exact.balls.enclose import BALLS, ball_operation, enclose, program
from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.domains import ONE_TO_ONE

INFINITY = arb.pos_inf()


class Span(NamedTuple):
    """Every value lies between these two exact numbers."""

    low: arb
    high: arb

    def sign(self) -> int | None:
        """The sign that all values share, or None."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0 if self.low == self.high else None

    def is_finite(self) -> bool:
        return self.low.is_finite() and self.high.is_finite()


EVERYTHING = Span(-INFINITY, INFINITY)


def bounds(expr: Expr, x: Symbol, low: Expr, high: Expr) -> Span:
    """Bounds on `expr`, wherever it is real and defined, between two ends."""
    return span_of(expr, x, hull(enclose(low), enclose(high)))


def bounds_beside(expr: Expr, x: Symbol, end: Expr, other: arb) -> Span:
    """As `bounds`, but measured from `end`, so that what vanishes there is seen to keep its sign."""
    if end.is_infinite or end is S.Zero:
        return span_of(expr, x, hull(enclose(end), other))
    return span_of(substitute(expr, x, x + end), x, hull(arb(0), other - enclose(end)))


def span_of(expr: Expr, x: Symbol, span: Span) -> Span:
    return span_over(expr, {x: span})


def span_over(expr: Expr, spans: Mapping[Symbol, Span]) -> Span:
    """Bounds on a box. A symbol without a span may have any value."""
    values: dict[Expr, Span] = dict(spans)
    for node, operation in program(expr):
        if operation is not None:
            values[node] = _apply(node, [values[argument] for argument in node.args])
        elif not symbols_of(node):
            values[node] = hull(enclose(node))
        elif node not in spans:
            used = {x: spans.get(x, EVERYTHING) for x in symbols_of(node)}
            finite = all(span.is_finite() for span in used.values())
            values[node] = hull(enclose(node, {x: a.union(b) for x, (a, b) in used.items()})) if finite else EVERYTHING
    return values[expr]


def hull(*balls: arb) -> Span:
    """The least span that holds all the balls."""
    low, high = INFINITY, -INFINITY
    for ball in balls:
        if ball.is_nan() or not (ball.is_exact() or ball.is_finite()):
            return EVERYTHING
        first, last = (ball, ball) if ball.is_exact() else (ball.lower(), ball.upper())
        low, high = first if first < low else low, last if last > high else high
    return Span(low, high)


def _apply(node: Expr, spans: list[Span]) -> Span:
    if node.is_Add:
        return reduce(span_sum, spans)
    if node.is_Mul:
        return reduce(span_product, spans)
    if node.is_Pow:
        if node.exp.is_Integer:
            return _integer_power(spans[0], int(node.exp))
        base, power = spans
        return _real_power(base, power, signed=base.low < 0 and bool(node.exp.is_integer or base.high < 0))
    if isinstance(node, sp.Abs):
        return _magnitude(spans[0])
    if type(node) in _MONOTONE:
        return _monotone(type(node), _magnitude(spans[0]) if isinstance(node, sp.cosh) else spans[0])
    if isinstance(node, sp.polygamma) and node.args[0] is S.Zero and spans[1].low > 0:
        return hull(*(end.digamma() if end.is_finite() else end for end in spans[1]))
    if isinstance(node, (sp.Min, sp.Max)):
        choose = min if isinstance(node, sp.Min) else max
        return Span(choose(span.low for span in spans), choose(span.high for span in spans))
    operation, found = ball_operation(node), EVERYTHING
    if operation is not None and all(span.is_finite() for span in spans):
        found = hull(operation(*(span.low.union(span.high) for span in spans)))
    if isinstance(node, (sp.sin, sp.cos, sp.sign)):
        return Span(max(found.low, arb(-1)), min(found.high, arb(1)))
    return found


def span_sum(left: Span, right: Span) -> Span:
    return Span(hull(left.low + right.low).low, hull(left.high + right.high).high)


def span_product(left: Span, right: Span) -> Span:
    # An infinite end is never attained, so 0 times it is 0.
    return hull(*(arb(0) if a.is_zero() or b.is_zero() else _times(a, b) for a in left for b in right))


def _times(a: arb, b: arb) -> arb:
    if a.is_finite() and b.is_finite():
        return a * b
    return INFINITY if (a > 0) == (b > 0) else -INFINITY


def _magnitude(span: Span) -> Span:
    return span if span.low >= 0 else Span(-span.high if span.high < 0 else arb(0), max(-span.low, span.high))


def _integer_power(span: Span, power: int) -> Span:
    if power < 0:
        low, high = _integer_power(span, -power)
        if low < 0 < high:
            return EVERYTHING
        pole = INFINITY if low >= 0 else -INFINITY
        return hull(*(pole if end.is_zero() else 1 / end if end.is_finite() else arb(0) for end in (low, high)))
    return hull(*(end**power if end.is_finite() else end for end in (span if power % 2 else _magnitude(span))))


def _real_power(base: Span, power: Span, signed: bool) -> Span:
    """With `signed`, the base may be negative, as under an integer exponent. Otherwise its positive part counts."""
    size = _monotone(sp.exp, span_product(power, _monotone(sp.log, _magnitude(base) if signed else base)))
    return Span(-size.high, size.high) if signed else size


def _monotone(function: type, span: Span) -> Span:
    start, stop, first, last = _MONOTONE[function]
    extremes = hull(enclose(first), enclose(last))

    def image(end: arb) -> arb:
        return enclose(first) if end <= start else enclose(last) if end >= stop else BALLS[function](end)

    found = hull(image(span.low), image(span.high))
    return Span(max(found.low, extremes.low), min(found.high, extremes.high))


# The ends of each function's domain, which are exact as balls, and its limits there.
_MONOTONE = {
    function: (*map(enclose, known.domain), *(known.low, known.high)[:: known.direction])
    for function, known in ONE_TO_ONE.items()
} | {sp.cosh: (arb(0), INFINITY, S.One, sp.oo)}

"""Interval arithmetic with ends that may be infinite. Unlike a ball, it stays tight on wide intervals and on tails."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial, reduce
from typing import NamedTuple

import sympy as sp
from flint import arb
from sympy import Expr, S, Symbol

from marginsym.exact.balls.enclose import enclose
from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.evaluation import Operation, cached_program
from marginsym.exact.functions import RECORDS
from marginsym.exact.functions.record import EVEN, FunctionRecord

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
    """`span_over`, for one symbol."""
    return span_over(expr, {x: span})


def span_over(expr: Expr, spans: Mapping[Symbol, Span]) -> Span:
    """Bounds on a box. A symbol without a span may have any value."""

    def by_a_ball(node: Expr) -> Span:
        used = {x: spans.get(x, EVERYTHING) for x in symbols_of(node)}
        finite = all(span.is_finite() for span in used.values())
        return hull(enclose(node, {x: a.union(b) for x, (a, b) in used.items()})) if finite else EVERYTHING

    program = cached_program(expr, symbols_of(expr), span_operation)
    values = [spans.get(x, EVERYTHING) for x in program.variables] + [hull(enclose(c)) for c in program.constants]
    return program.run(values, by_a_ball)


def hull(*balls: arb) -> Span:
    """The least span that holds all the balls."""
    low, high = INFINITY, -INFINITY
    for ball in balls:
        if ball.is_nan() or not (ball.is_exact() or ball.is_finite()):
            return EVERYTHING
        first, last = (ball, ball) if ball.is_exact() else (ball.lower(), ball.upper())
        low, high = first if first < low else low, last if last > high else high
    return Span(low, high)


def span_operation(node: Expr) -> Operation | None:
    """What turns spans for the arguments of `node` into a span for its value."""
    if node.is_Pow and node.exp.is_Integer:
        return lambda base, _, power=int(node.exp): _integer_power(base, power)
    if node.is_Pow:
        return partial(_real_power, node.exp)
    if isinstance(node, sp.polygamma) and node.args[0] is S.Zero:
        return _digamma
    if type(node) in _SPANS:
        return _SPANS[type(node)]
    record = RECORDS.get(type(node))
    if record is None or record.ball is None:
        return None
    return partial(_monotone if record.monotone else _by_its_ball, record)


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
    """It is monotone on each side of 0, where a negative power has a pole."""
    if power < 0:
        low, high = _integer_power(span, -power)
        if low < 0 < high:
            return EVERYTHING
        pole = INFINITY if low >= 0 else -INFINITY
        return hull(*(pole if end.is_zero() else 1 / end if end.is_finite() else arb(0) for end in (low, high)))
    return hull(*(end**power if end.is_finite() else end for end in (span if power % 2 else _magnitude(span))))


def _real_power(exponent: Expr, base: Span, power: Span) -> Span:
    """Only the positive part of the base counts, unless it has none or the exponent is an integer."""
    signed = base.low < 0 and bool(exponent.is_integer or base.high < 0)
    logarithm = _monotone(RECORDS[sp.log], _magnitude(base) if signed else base)
    size = _monotone(RECORDS[sp.exp], span_product(power, logarithm))
    return Span(-size.high, size.high) if signed else size


def _monotone(record: FunctionRecord, span: Span) -> Span:
    """The values at the two ends. An end that lies beyond the function's interval gives the limit there."""
    start, stop = _MONOTONE_INTERVALS[record.head]
    first, last = map(enclose, record.limits)
    assert record.ball is not None
    ends = _magnitude(span) if record.parity == EVEN else span
    found = hull(*(first if end <= start else last if end >= stop else record.ball(end) for end in ends))
    return _intersection(found, hull(first, last))


def _by_its_ball(record: FunctionRecord, *spans: Span) -> Span:
    """The hull of a function's ball, cut down to the bounds on its values."""
    found = EVERYTHING
    if record.ball and all(span.is_finite() for span in spans):
        found = hull(record.ball(*(span.low.union(span.high) for span in spans)))
    return _intersection(found, hull(*map(enclose, record.values))) if record.is_bounded else found


def _intersection(left: Span, right: Span) -> Span:
    return Span(max(left.low, right.low), min(left.high, right.high))


def _digamma(order: Span, span: Span) -> Span:
    """It rises from -oo to oo on the positive half-line."""
    if span.low > 0:
        return hull(*(end.digamma() if end.is_finite() else end for end in span))
    return _by_its_ball(RECORDS[sp.polygamma], order, span)


_SPANS: dict[type, Operation] = {
    sp.Add: lambda *spans: reduce(span_sum, spans),
    sp.Mul: lambda *spans: reduce(span_product, spans),
    sp.Abs: _magnitude,
    sp.Min: lambda *spans: Span(min(span.low for span in spans), min(span.high for span in spans)),
    sp.Max: lambda *spans: Span(max(span.low for span in spans), max(span.high for span in spans)),
}
# Their ends are exact as balls.
_MONOTONE_INTERVALS = {
    head: tuple(map(enclose, record.monotone.interval)) for head, record in RECORDS.items() if record.monotone
}

"""Balls that are proved to hold a long or infinite sum."""

from __future__ import annotations

from functools import reduce

from flint import arb, ctx, fmpq
from sympy import Expr, Integer, S, Symbol

from marginsym.exact.balls.enclose import UNKNOWN, enclose, taylor
from marginsym.exact.calculus import substitute
from marginsym.exact.integrals.enclosures.evaluator import At, Evaluator
from marginsym.exact.integrals.enclosures.quadrature import GUARD_BITS, MOST_BITS, attainable_bits, enclose_integral
from marginsym.exact.integrals.enclosures.remainders import cutoff, derivative_bound, tail_bound

_FEW_TERMS, _MOST_TERMS = 2**13, 2**16
_MOST_CANDIDATES = 4


def enclose_sum(f: Expr, j: Symbol, low: Expr, high: Expr, at: At) -> arb:
    """A ball around the sum. It is wide, or not finite, where nothing better is proved."""
    first, last = enclose(low, at), enclose(high, at)
    if ctx.prec > MOST_BITS:
        return UNKNOWN
    if first == arb.neg_inf():
        mirrored = substitute(f, j, -j)
        if last == arb.pos_inf():
            return enclose_sum(f, j, Integer(0), high, at) + enclose_sum(mirrored, j, Integer(1), high, at)
        return enclose_sum(mirrored, j, -high, -low, at)
    starts, stops = _integers(first), [None] if last == arb.pos_inf() else _integers(last)
    goal = attainable_bits([f], j, at)
    with ctx.workprec(goal + GUARD_BITS):
        balls = [_from_to(f, j, start, stop, at, goal) for start in starts for stop in stops]
        return reduce(arb.union, balls) if balls else UNKNOWN


def _integers(ball: arb) -> list[int]:
    """The integers in a ball, if they are few."""
    if not (ball.is_finite() and ball.rad() < _MOST_CANDIDATES):
        return []
    return list(range(int(ball.lower().ceil().unique_fmpz()), int(ball.upper().floor().unique_fmpz()) + 1))


def _from_to(f: Expr, j: Symbol, start: int, stop: int | None, at: At, goal: int) -> arb:
    """Twice as many terms at a time, until the rest is negligible or smooth. `stop` is None for no end."""
    if stop is not None and stop < start - 1:
        return -_from_to(f, j, stop + 1, start - 1, at, goal)
    term = Evaluator(f, [j], at, False)
    total, magnitude, done, count = arb(0), arb(0), start, 16
    while True:
        reach = start + count if stop is None else min(start + count, stop + 1)
        terms = [term(arb(n)) for n in range(done, reach)]
        total, magnitude, done = sum(terms, total), sum(map(arb.abs_upper, terms), magnitude), reach
        if not total.is_finite() or (stop is not None and done > stop):
            return total
        allowed, rest = magnitude * arb(2) ** -goal + total.rad(), tail_bound(f, j, done - 1, at)
        if rest.rad() <= allowed or count >= _MOST_TERMS:
            return total + rest
        if 4 * goal <= count < 8 * max(goal, 4) and (stop is None or stop - start > _FEW_TERMS):
            slow = not tail_bound(f, j, start + _FEW_TERMS, at).rad() <= allowed
            if slow and (smooth := _slow_tail(f, j, done, stop, at, goal, allowed)).is_finite():
                return total + smooth
        count *= 2


def _slow_tail(f: Expr, j: Symbol, start: int, stop: int | None, at: At, goal: int, allowed: arb) -> arb:
    """The sum from `start` on, by Euler and Maclaurin."""
    if start <= 0 or (end := cutoff(f, j, start, at, allowed) if stop is None else stop + 1) is None:
        return UNKNOWN
    order = 2 * (goal // 8 + 2)
    weight = abs(arb(fmpq.bernoulli(order)))
    error = weight * derivative_bound(f, j, order, start, end, at, allowed * 2**16 / weight)
    if not error.is_finite():
        return UNKNOWN
    total = arb(0, error.upper())
    for point, side in ((start, -1), (end, 1)):
        series = taylor(f, j, arb(point), order, at)
        total += side * (sum(series[k - 1] * fmpq.bernoulli(k) / k for k in range(2, order + 1, 2)) - series[0] / 2)
    if stop is not None:
        return total + enclose_integral(f, j, Integer(start), Integer(end), at)
    # Past `end`, the sum and the integral have the same bound.
    return total + enclose_integral(f, j, Integer(start), S.Infinity, at) + 2 * tail_bound(f, j, end - 1, at)

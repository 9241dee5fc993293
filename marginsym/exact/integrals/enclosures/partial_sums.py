"""Balls that are proved to hold a long or infinite sum."""

from __future__ import annotations

from functools import reduce
from itertools import takewhile

from flint import arb, arb_poly, ctx, fmpq, fmpq_poly
from sympy import Add, Expr, Integer, S, Symbol

from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.balls.enclose import UNKNOWN, enclose, taylor
from marginsym.exact.balls.recognise import exactly, integer_below
from marginsym.exact.calculus import depends, derivative, size, substitute, symbols_of
from marginsym.exact.integrals.enclosures.evaluator import At, Evaluator
from marginsym.exact.integrals.enclosures.quadrature import (
    GUARD_BITS,
    MAX_QUADRATURE_BITS,
    attainable_bits,
    enclose_integral,
)
from marginsym.exact.integrals.enclosures.tails import cutoff, derivative_bound, tail_bound
from marginsym.exact.integrals.parts import parts_with
from marginsym.exact.signs.identity import vanishes

# Up to the first, adding up is quicker than Euler and Maclaurin's formula. At the second it stops, with a wide ball.
_FEW_TERMS, _MAX_TERMS = 2**13, 2**16
# A limit that is known only as a ball costs one whole sum for each integer in it.
_MAX_LIMIT_RADIUS = 4


def enclose_sum(f: Expr, j: Symbol, low: Expr, high: Expr, at: At) -> arb:
    """A ball around the sum. It is wide, or not finite, where nothing better is proved."""
    first, last = enclose(low, at), enclose(high, at)
    if ctx.prec > MAX_QUADRATURE_BITS:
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
    if not (ball.is_finite() and ball.rad() < _MAX_LIMIT_RADIUS):
        return []
    return list(range(-integer_below(-ball.lower()), integer_below(ball.upper()) + 1))


def _from_to(f: Expr, j: Symbol, start: int, stop: int | None, at: At, goal: int) -> arb:
    """A ball around f(start) + ... + f(stop), which aims at `goal` bits. `stop` is None for no end.

    It doubles the number of terms until the rest is negligible, or Euler and Maclaurin's formula gives it. Limits in
    the wrong order follow Karr's convention, as in SymPy.
    """
    if stop is not None and stop < start - 1:
        return -_from_to(f, j, stop + 1, start - 1, at, goal)
    term = Evaluator(f, [j], at, analytic=False)
    total, magnitude, done, count = arb(0), arb(0), start, 16
    while True:
        reach = start + count if stop is None else min(start + count, stop + 1)
        # Far out, a term such as u log(u) may lose all the digits of u. The bound on the tail then takes over.
        terms = list(takewhile(arb.is_finite, (term(arb(n)) for n in range(done, reach))))
        total, magnitude, done = sum(terms, total), sum(map(arb.abs_upper, terms), magnitude), done + len(terms)
        if stop is not None and done > stop:
            return total
        # The bound is on the sum of |f| over all later terms, so it holds for a finite `stop` too.
        allowed, rest = magnitude * arb(2) ** -goal + total.rad(), tail_bound(f, j, done - 1, at)
        if rest.rad() <= allowed or count >= _MAX_TERMS or done < reach:
            return total + rest
        # The window spans one doubling, so Euler and Maclaurin's formula is tried once.
        if 4 * goal <= count < 8 * max(goal, 4) and (stop is None or stop - start > _FEW_TERMS):
            slow = not tail_bound(f, j, start + _FEW_TERMS, at).rad() <= allowed
            if slow and (smooth := _slow_tail(f, j, done, stop, at, 2 * (goal // 8 + 2), allowed)[0]).is_finite():
                return total + smooth
        count *= 2


def _slow_tail(f: Expr, j: Symbol, start: int, stop: int | None, at: At, order: int, allowed: arb) -> list[arb]:
    """By Euler and Maclaurin, the sum of f(j + v) from `start` on, as a polynomial in v that holds for 0 <= v <= 1.

    It returns the coefficients, from the constant up, or [UNKNOWN]. `order` must be even.
    """
    if start <= 0 or (end := cutoff(f, j, start, at, allowed) if stop is None else stop + 1) is None:
        return [UNKNOWN]
    weight = abs(arb(fmpq.bernoulli(order)))
    error = weight * derivative_bound(f, j, order, start, end, at, allowed * 2**16 / weight)
    if not error.is_finite():
        return [UNKNOWN]
    area = enclose_integral(f, j, Integer(start), S.Infinity if stop is None else Integer(end), at)
    # Past `end`, the sum and the integral have the same bound.
    total = arb_poly([area + arb(0, error.upper()) + (2 * tail_bound(f, j, end - 1, at) if stop is None else 0)])
    for point, side in ((start, -1), (end, 1)):
        for k, c in enumerate(taylor(f, j, arb(point), order, at), 1):
            total += arb_poly(fmpq_poly.bernoulli_poly(k)) * (side * c / k)
    return total.coeffs() or [arb(0)]


def tail_between(f: Expr, j: Symbol, start: int, x: Symbol, low: Expr, high: Expr, at: At) -> tuple[Expr, arb]:
    """The sum over j >= `start` and its error from `low` to `high`: 0, or for slow shifts by a period a polynomial."""
    error = abs(enclose_sum(f, j, S(start), S.Infinity, {**at, x: enclose(low, at).union(enclose(high, at))})).upper()
    if start <= ctx.prec or error < arb(2) ** -ctx.prec:
        return S.Zero, error
    shifted = min((node for node in parts_with(f, j) if depends(node, x)), key=size)
    period = derivative(shifted, j) / derivative(shifted, x)
    is_shift = symbols_of(period).isdisjoint({j, x}) and vanishes(derivative(f, j) - period * derivative(f, x))
    share = enclose((high - low) / period, at) if is_shift else UNKNOWN
    if not (abs(share) > 0 and (abs(share) <= 1 or vanishes((high - low) ** 2 - period**2))):
        return S.Zero, error
    origin = low if share > 0 else high
    balls = _slow_tail(substitute(f, x, origin), j, start, None, at, 2 * (ctx.prec // 4), arb(2) ** -ctx.prec)
    terms = (from_fmpq(exactly(c.mid())) * ((x - origin) / period) ** k for k, c in enumerate(balls))
    return (Add(*terms), sum(map(arb.rad, balls), arb(0))) if all(map(arb.is_finite, balls)) else (S.Zero, error)

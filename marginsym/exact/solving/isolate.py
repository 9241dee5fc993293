"""Bisection with enclosures: narrow the zeros of an analytic function down to brackets."""

from __future__ import annotations

from typing import NamedTuple

from flint import arb, ctx
from sympy import Expr, Symbol, cos, sin

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.balls.enclose import BITS, ball_sign, enclose, taylor
from marginsym.exact.balls.intervals import bounds_beside, hull, span_of
from marginsym.exact.balls.recognise import exactly
from marginsym.exact.signs.sign import is_infinite
from marginsym.limits import MAX_PIECES

# Of the Taylor form on a bracket. A higher order needs fewer brackets near a flat zero, and costs more on each.
_TAYLOR_ORDER = 6
# Halvings after which a zero is taken for a multiple one, and left to Rolle's method.
_MAX_DEPTH = 24
# Halving seldom settles such an end, so it is handed over much sooner.
_MAX_DEPTH_AT_A_SINGULAR_END = 4
# A few dozen for each of the most zeros that an answer may have.
_MAX_BRACKETS = 40 * MAX_PIECES
# The brackets that may be looked at for each zero that is found.
_BRACKETS_PER_ZERO = 200
# Off centre, since roots favour simple numbers, and a cut must not be a root.
_CUTS = (arb(67) / 128, arb(29) / 64, arb(19) / 32)


class ZeroBracket(NamedTuple):
    """An open interval that may hold zeros. If the function is proved monotone on it, there is one at most."""

    low: Expr
    high: Expr
    monotone: bool


class _BracketEnd(NamedTuple):
    ball: arb
    # The proved sign at a cut, or None at an end of the whole interval, which is then `end`.
    sign: int | None
    end: Expr | None = None

    def exact(self) -> Expr:
        return from_fmpq(exactly(self.ball)) if self.end is None else self.end


def isolate(f: Expr, x: Symbol, low: Expr, high: Expr) -> list[ZeroBracket]:
    """Brackets, from left to right, outside which `f` has no zero between `low` and `high`.

    Bisection, with a Taylor form on each part. `f` must be analytic between the ends, and have no parameters.
    """
    brackets: list[ZeroBracket] = []
    # On a tail, terms may cancel ever more closely, so Rolle's method takes over early. But differentiation never
    # removes sin or cos, so it cannot help where those stand.
    hands_over_early = (is_infinite(low) or is_infinite(high)) and not f.has(sin, cos)
    with ctx.workprec(BITS):
        pending = [(_BracketEnd(enclose(low), None, low), _BracketEnd(enclose(high), None, high), 0, BITS)]
        for count in range(_MAX_BRACKETS):
            if not pending:
                return brackets
            left, right, depth, ctx.prec = pending.pop()
            free, monotone, singular = _examine(f, x, left, right)
            if free or (monotone and left.sign is not None and left.sign == right.sign):
                continue
            exhausted = hands_over_early and count > _BRACKETS_PER_ZERO * (
                1 + sum(bracket.monotone for bracket in brackets)
            )
            stalled = exhausted or depth >= (_MAX_DEPTH_AT_A_SINGULAR_END if singular else _MAX_DEPTH)
            cut = None if monotone or stalled else _cut(f, x, left, right)
            if cut is not None:
                pending += [(cut, right, depth + 1, ctx.prec), (left, cut, depth + 1, ctx.prec)]
            elif brackets and not monotone and not brackets[-1].monotone and brackets[-1].high == left.exact():
                brackets[-1] = ZeroBracket(brackets[-1].low, right.exact(), False)
            else:
                brackets.append(ZeroBracket(left.exact(), right.exact(), monotone))
    raise Unsupported(f"cannot separate the zeros of {brief(f)}; try it in factored form, or on a shorter interval")


def _examine(f: Expr, x: Symbol, left: _BracketEnd, right: _BracketEnd) -> tuple[bool, bool, bool]:
    """Whether the bracket is proved free of zeros, is proved monotone, and has an end at which `f` is not analytic."""
    if left.ball.is_finite() and right.ball.is_finite():
        bracket = left.ball.union(right.ball)
        whole = taylor(f, x, bracket, _TAYLOR_ORDER + 1)
        values, slopes = whole[:2]
        if not (ball_sign(values) or ball_sign(slopes)) and whole[-1].is_finite():
            terms, offset = [*taylor(f, x, bracket.mid(), _TAYLOR_ORDER), whole[-1]], bracket - bracket.mid()
            values = _horner(terms, offset)
            slopes = _horner([power * term for power, term in enumerate(terms)][1:], offset)
        if ball_sign(values) or ball_sign(slopes):
            return bool(ball_sign(values)), bool(ball_sign(slopes)), False
    for edge, other in ((left, right), (right, left)):
        if edge.end is not None and not (edge.ball.is_finite() and taylor(f, x, edge.ball, 2)[1].is_finite()):
            return bool(bounds_beside(f, x, edge.end, other.ball).sign()), False, True
    return bool(span_of(f, x, hull(left.ball, right.ball)).sign()), False, False


def _horner(terms: list[arb], offset: arb) -> arb:
    """The polynomial with these coefficients, from the constant up, by Horner's rule."""
    total = arb(0)
    for term in reversed(terms):
        total = total * offset + term
    return total


def _cut(f: Expr, x: Symbol, left: _BracketEnd, right: _BracketEnd) -> _BracketEnd | None:
    """A point of the bracket at which `f` has a proved sign. It raises the precision if it must."""
    low, high = left.ball, right.ball
    for _ in range(3):
        for share in _CUTS:
            if low.is_finite() and high.is_finite():
                point = low + (high - low) * share
            elif low.is_finite() or high.is_finite():
                point = low + (abs(low) + 1) * 2 * share if low.is_finite() else high - (abs(high) + 1) * 2 * share
            else:
                point = share
            point = point.mid()
            if low < point < high and (way := ball_sign(enclose(f, {x: point}))):
                return _BracketEnd(point, way)
        ctx.prec = min(4 * ctx.prec, 32 * BITS)
    return None

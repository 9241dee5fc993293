"""The one place where numbers are compared. A sign is proved, or the question is refused.

A sign is -1, 0 or 1, and 0 always means that the value is proved to be 0. A function that may fail to tell gives None.

An expression with parameters goes to the current scope, so what depends on a sign must not be cached across questions.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cmp_to_key, lru_cache

from flint import ctx
from sympy import Expr, Integer, S, Symbol, log

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.polynomials import from_fmpq, rational_function, to_fmpq
from marginsym.exact.arithmetic import difference, ratio
from marginsym.exact.balls.enclose import enclose, enclosed_sign
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.balls.recognise import exactly, integer_below, simplest_between
from marginsym.exact.calculus import CACHE_SIZE, has_parameters, symbols_of
from marginsym.exact.functions import ODD_AND_INCREASING
from marginsym.exact.signs import scope
from marginsym.exact.signs.algebraic import evaluated
from marginsym.exact.signs.identity import evident_sign, vanishes
from marginsym.limits import activity

# Cheap balls settle nearly all signs. Dear ones are tried only when algebra has failed to prove a zero.
_BITS_BEFORE_ALGEBRA = (64, 192)
_BITS_AFTER_ALGEBRA = (1024, 4096, 16384)
# Each value that the integer part of a parameter can take is a case of the answer.
MAX_SYMBOLIC_FLOOR = 9
# The signs of left - right for which each relation holds.
RELATIONS = {
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    "==": frozenset({0}),
    "!=": frozenset({-1, 1}),
    ">=": frozenset({0, 1}),
    ">": frozenset({1}),
}
_HIGHEST, _LOWEST = S.Infinity, S.NegativeInfinity
_INFINITE = {_HIGHEST: 1, _LOWEST: -1}


def is_infinite(expr: Expr) -> bool:
    return expr is _HIGHEST or expr is _LOWEST


def sign(expr: Expr) -> int:
    """-1, 0 or 1."""
    if expr.is_Rational:
        return (expr.p > 0) - (expr.p < 0)
    if not symbols_of(expr):
        return _INFINITE.get(expr) or _constant_sign(expr)
    if (decider := scope.current.get()) is not None:
        return decider.sign(expr)
    found = 0 if vanishes(expr) else evident_sign(expr)
    if found is None:
        raise Unsupported(f"cannot tell the sign of {brief(expr)}; say what its symbols are, with assume=")
    return found


def steady_sign(expr: Expr) -> int:
    """The sign of what the caller has proved to be continuous and nonzero for all current values of the parameters."""
    decider = scope.current.get()
    return decider.steady_sign(expr) if decider is not None and symbols_of(expr) else sign(expr)


def known_sign(expr: Expr) -> int | None:
    """The sign if it comes cheaply, without splitting into cases. For choices of form, where None does no harm."""
    if expr.is_Rational or expr in _INFINITE:
        return sign(expr)
    decider = scope.current.get()
    if decider is not None and symbols_of(expr):
        return decider.known_sign(expr)
    try:
        return evident_sign(expr)
    except Unsupported:  # a function that has no ball
        return None


@lru_cache(CACHE_SIZE)
@activity("deciding the sign of")
def _constant_sign(expr: Expr) -> int:
    """By cheap balls, then by a proof that it is 0, then by dear balls, and last from its parts."""
    found = _sign_by_balls(expr, _BITS_BEFORE_ALGEBRA)
    if found is None:
        # Each ball around an implicit branch is a search of its own, which takes seconds at the last precisions.
        found = 0 if vanishes(expr) else _sign_by_balls(expr, _BITS_AFTER_ALGEBRA[: 1 if expr.has(Inverse) else None])
    if found is None:
        found = _sign_from_parts(expr)
    if found is None:
        raise Unsupported(f"cannot prove whether {brief(expr)} is 0, positive or negative; try to write it more simply")
    return found


def _sign_from_parts(expr: Expr) -> int | None:
    """For what is too small for any ball, such as log(1 - exp(-10**8))."""
    if expr.is_Mul:
        return math.prod(map(sign, expr.args))
    if expr.is_Pow and expr.exp.is_Rational:
        return sign(expr.base) ** (abs(expr.exp.p) if expr.exp.is_Integer else 1)
    if isinstance(expr, log):
        return sign(expr.args[0] - 1)
    return sign(expr.args[0]) if isinstance(expr, ODD_AND_INCREASING) else None


def _sign_by_balls(expr: Expr, precisions: Iterable[int]) -> int | None:
    """By the first of these precisions that tells."""
    for bits in precisions:
        if (found := enclosed_sign(expr, bits=bits)) is not None:
            return found
    return None


def sign_at(f: Expr, x: Symbol, point: Expr) -> int:
    """The sign of a function at a point where it is defined. A ball mostly spares building the exact value."""
    if point.is_Rational and (fraction := rational_function(f, x)) is not None:
        above, below = (part(to_fmpq(point)) for part in fraction)
        if below:
            return (above * below > 0) - (above * below < 0)
    found = None if has_parameters(f, x, point) else enclosed_sign(f, {x: point})
    return sign(evaluated(f, x, point)) if found is None else found


def compare(left: Expr, right: Expr) -> int:
    """The sign of `left - right`. Either may be infinite."""
    if left.is_Rational and right.is_Rational:
        excess = left.p * right.q - right.p * left.q
        return (excess > 0) - (excess < 0)
    if left == right:
        return 0
    if left in _INFINITE or right in _INFINITE:
        return _INFINITE.get(left) or -_INFINITE[right]
    if not (symbols_of(left) or symbols_of(right)):
        # Most pairs differ in their first digits, and then no difference need be built.
        with ctx.workprec(_BITS_BEFORE_ALGEBRA[0]):
            first, second = enclose(left), enclose(right)
        if first < second or first > second:
            return 1 if first > second else -1
    return sign(difference(left, right))


by_value = cmp_to_key(compare)


def ascending(values: Iterable[Expr]) -> list[Expr]:
    """The distinct values in order. Of equal ones, the first is kept."""
    distinct: list[Expr] = []
    for value in sorted(dict.fromkeys(values), key=by_value):
        if not distinct or compare(distinct[-1], value):
            distinct.append(value)
    return distinct


def floor_of(expr: Expr) -> Integer:
    """The integer part. With parameters, it must take only a few values, each of which is then a case."""
    if expr.is_Rational:
        return Integer(expr.p // expr.q)
    if symbols_of(expr):
        if known_sign(expr - MAX_SYMBOLIC_FLOOR) == -1 and known_sign(expr + MAX_SYMBOLIC_FLOOR) == 1:
            for whole in sorted(range(1 - MAX_SYMBOLIC_FLOOR, MAX_SYMBOLIC_FLOOR), key=abs):
                if known_sign(expr - whole + 1) == 1 and known_sign(expr - whole - 1) == -1:
                    return Integer(whole if sign(expr - whole) >= 0 else whole - 1)
            return Integer(
                next(whole for whole in range(-MAX_SYMBOLIC_FLOOR, MAX_SYMBOLIC_FLOOR) if sign(expr - whole - 1) < 0)
            )
        raise Unsupported(
            f"the answer needs the integer part of {brief(expr)}; bound its parameters with assume=, so that it "
            f"lies between -{MAX_SYMBOLIC_FLOOR} and {MAX_SYMBOLIC_FLOOR}"
        )
    for bits in _BITS_BEFORE_ALGEBRA + _BITS_AFTER_ALGEBRA:
        with ctx.workprec(bits):
            ball = enclose(expr)
            if ball.is_finite() and ball.rad() < 0.25:
                nearest = Integer(integer_below(ball.mid() + 0.5))
                return nearest if compare(expr, nearest) >= 0 else nearest - 1
    raise Unsupported(f"cannot find the integer part of {brief(expr)}")


def inside(low: Expr, high: Expr) -> Expr:
    """A simple point strictly between two others, which may be infinite."""
    if low.is_Rational and high.is_Rational:
        return ratio(low.p * high.q + high.p * low.q, 2 * low.q * high.q)
    if low in _INFINITE and high in _INFINITE:
        return S.Zero
    if symbols_of(low) or symbols_of(high):
        return high - 1 if low in _INFINITE else low + 1 if high in _INFINITE else (low + high) / 2
    if low in _INFINITE or high in _INFINITE:
        return Integer(floor_of(high).p - 1 if low in _INFINITE else floor_of(low).p + 1)
    for bits in _BITS_BEFORE_ALGEBRA + _BITS_AFTER_ALGEBRA:
        with ctx.workprec(bits):
            first, last = enclose(low), enclose(high)
            if first < last:
                start, stop = exactly(first.upper()), exactly(last.lower())
                if start < stop:
                    return from_fmpq(simplest_between((2 * start + stop) / 3, (start + 2 * stop) / 3))
    raise Unsupported(f"cannot find a point between {brief(low)} and {brief(high)}")

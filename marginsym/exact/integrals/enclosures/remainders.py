"""What the formulas for slow tails share: where a tail may be cut off, and a bound on their remainder."""

from __future__ import annotations

from functools import reduce

from flint import acb, arb
from sympy import Dummy, Expr, Symbol

from marginsym.exact.balls.enclose import UNKNOWN
from marginsym.exact.calculus import substitute
from marginsym.exact.integrals.enclosures.evaluator import At, Evaluator
from marginsym.exact.integrals.enclosures.growth import Growth

_W = Dummy("w", positive=True)
_QUARTERINGS = 3


def tail_bound(f: Expr, x: Symbol, start: int, at: At) -> arb:
    """A ball around the integral of |f| from `start` on, and around its sum over the integers past `start`."""
    return Growth(_W, arb(start), at, {}).tail(substitute(f, x, _W) * _W) if start >= 3 else UNKNOWN


def cutoff(f: Expr, x: Symbol, start: int, at: At, allowed: arb) -> int | None:
    """A point far past `start`, beyond which the tail is at most `allowed`."""
    far = (start << 2**k for k in range(3, 13))
    return next((point for point in far if tail_bound(f, x, point - 1, at).rad() <= allowed), None)


def derivative_bound(f: Expr, x: Symbol, order: int, start: int, end: int, at: At, most: arb) -> arb:
    """A bound on the integral of the size of a Taylor coefficient, by Cauchy's estimate. It gives up past `most`."""
    function, total, left = Evaluator(f, [x], at, True), arb(0), arb(start)
    while left < end:
        radius = (left / 8).mid()
        height = _height(function, acb(arb(left + radius, 2 * radius), arb(0, radius)), _QUARTERINGS)
        total, left = total + height * 2 * radius / radius**order, (left + 2 * radius).lower()
        if not total < most:
            return UNKNOWN
    return total


def _height(function: Evaluator, box: acb, quarterings: int) -> arb:
    """A bound on a box, taken in quarters where a ball around a high power is so wide as to hold a pole."""
    if (value := function(box)).is_finite() or not quarterings:
        return value.abs_upper()
    real, imaginary = (
        [arb(side.mid() + way * side.rad() / 2, side.rad() / 2) for way in (-1, 1)] for side in (box.real, box.imag)
    )
    return reduce(arb.max, (_height(function, acb(a, b), quarterings - 1) for a in real for b in imaginary))

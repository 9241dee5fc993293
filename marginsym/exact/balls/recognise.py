"""Simple constants that lie in a ball. They are guesses, for the caller to prove."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from flint import arb, fmpq
from sympy import Expr, Rational, exp, log, pi, sqrt

from marginsym.exact.algebra.polynomials import from_fmpq

# A fraction p/q in a ball of width w is a coincidence unless q**2 * w is far below 1.
_SURPRISE = 2**20


def exactly(point: arb) -> fmpq:
    """The midpoint of a ball."""
    mantissa, exponent = point.mid().man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def integer_below(ball: arb) -> int:
    """The integer part of the midpoint of a finite ball."""
    mantissa, exponent = map(int, ball.mid().man_exp())
    return mantissa << exponent if exponent >= 0 else mantissa >> -exponent


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The fraction of least denominator in a closed interval, by continued fractions."""
    if low <= 0 <= high:
        return fmpq(0)
    if high < 0:
        return -simplest_between(-high, -low)
    # The continued fractions of the two ends, as far as they agree.
    a, b, c, d = int(low.p), int(low.q), int(high.p), int(high.q)
    p, q, last_p, last_q = 1, 0, 0, 1
    while (whole := -(-a // b)) * d > c:
        whole -= 1
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b
    return fmpq(whole * p + last_p, whole * q + last_q)


def rational_in(ball: arb) -> Rational | None:
    """A fraction in the ball that is too simple to lie there by chance."""
    if not (ball.rad() * _SURPRISE < 1 and abs(ball) < arb(2) ** 256):
        return None
    if ball.contains(0):
        return Rational(0)
    if abs(ball) < arb(2) ** -256:
        return None
    found = simplest_between(exactly(ball.lower()), exactly(ball.upper()))
    return from_fmpq(found) if ball.rad() * found.q**2 * _SURPRISE < 1 else None


def guesses(ball: arb) -> Iterator[Expr]:
    """A rational, and then a rational multiple of pi, a square root, a logarithm and a power of e."""
    orientation = 1 if ball > 0 else -1
    shapes: list[tuple[arb, Callable[[Rational], Expr]]] = [
        (ball, lambda r: r),
        (ball / arb.pi(), lambda r: r * pi),
        (ball * ball, lambda r: orientation * sqrt(r)),
        (ball.exp(), log),
        (abs(ball).log(), lambda r: orientation * exp(r)),
    ]
    for index, (image, build) in enumerate(shapes):
        found = rational_in(image)
        if found is not None and (found or not index):
            yield build(found)
            if not found:
                return

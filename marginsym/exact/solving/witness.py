"""Where a function is negative: proved by bounds or by its zeros, or else shown at a sample point."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, Rational, Symbol

from marginsym.errors import Unsupported
from marginsym.exact.balls.intervals import bounds
from marginsym.exact.calculus import has_parameters, substitute
from marginsym.exact.signs.identity import evident_sign
from marginsym.exact.signs.sign import inside, is_infinite
from marginsym.exact.solving.monotone import sign_chart

# Points towards each end. They only improve the message for an input that is refused anyway.
_SAMPLES = 40


def negative_parts(f: Expr, x: Symbol, low: Expr, high: Expr) -> list[tuple[Expr, Expr]]:
    """The open intervals on which an analytic `f` is negative or, failing its zeros, one such point twice."""
    numeric = not has_parameters(f, x, low, high)
    if numeric and bounds(f, x, low, high).low >= 0:
        return []
    try:
        return [(a, b) for a, b, way in sign_chart(f, x, low, high) if way < 0]
    except Unsupported:
        for point in _samples(low, high) if numeric else ():
            if evident_sign(substitute(f, x, point)) == -1:
                return [(point, point)]
        raise


def _samples(low: Expr, high: Expr) -> Iterator[Expr]:
    """Points from the middle out towards each end."""
    middle = inside(low, high)
    for end in (high, low):
        for count in range(_SAMPLES):
            step = Rational(count**2, 7) * (1 if end is high else -1)
            yield middle + step if is_infinite(end) else middle + (end - middle) * Rational(count, _SAMPLES)

"""The classical solutions of a cubic and of an equation for Lambert's W, on the branch through a given point."""

from __future__ import annotations

from collections.abc import Callable

from sympy import Expr, LambertW, S, Symbol, acos, acosh, asin, asinh, cos, cosh, exp, sin, sinh, sqrt

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative, symbols_of
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.exact.signs.sign import sign

# The sign of a function at the point.
Side = Callable[[Expr], int]
# An inner function, its value, and the seams at whose zeros that formula stops holding.
Solved = tuple[Expr, Expr, list[Expr]]


def cubic(u: Expr, p: Expr, y: Expr, side: Side) -> Solved:
    """Solve u**3 + p*u = y without complex numbers."""
    slope, way, third = sign(p), side(u), S.One / 3
    if slope == 0:
        return u, way * (way * y) ** third, []
    radius = tidy(2 * sqrt(slope * p / 3))
    ratio = shortest(4 * y / radius**3)
    # Between the zeros of the seam, each level is taken three times.
    seams = [3 * u**2 + 4 * p] if slope < 0 else []
    if seams and side(seams[0]) < 0:
        value = -radius * sin(asin(ratio) / 3) if side(3 * u**2 + p) < 0 else way * radius * cos(acos(way * ratio) / 3)
    elif symbols_of(y):
        value = radius * (sinh(asinh(ratio) / 3) if slope > 0 else way * cosh(acosh(way * ratio) / 3))
    else:
        spread, half = sqrt(y**2 / 4 + p**3 / 27), way * y / 2
        value = way * ((spread + half) ** third - slope * (slope * (spread - half)) ** third)
    return u, value, seams


def lambert(pair: list[Expr], x: Symbol, y: Expr, side: Side) -> Solved | None:
    """Solve A*B = y, if log B is a multiple of a power of A, up to a constant: then Z exp(Z) is known."""
    for first, second in (pair, pair[::-1]):
        base, n = (first, S.One) if isinstance(first, exp) else first.as_base_exp()
        if depends(n, x):
            continue
        rate = base / derivative(base, x)
        growth = factored(derivative(second, x) / second * rate)
        m = factored(derivative(growth, x) / growth * rate)
        if depends(m, x) or m is S.Zero:
            continue
        z, way = factored(growth / n), side(base)
        multiple, rest = expand(z / tidy((way * base) ** m)), expand(second * exp(-expand(growth / m)))
        if not (depends(multiple, x) or depends(rest, x)):
            value = tidy(multiple * (y * way**n / rest) ** (m / n))
            return z, LambertW(value) if side(z + 1) > 0 else LambertW(value, -1), [] if m == n == 1 else [base]
    return None

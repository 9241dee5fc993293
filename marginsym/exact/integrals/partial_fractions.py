"""Partial fractions over the reals."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from sympy import Expr, Rational, S, Symbol, cos, pi, sqrt

from marginsym.exact.algebra.dense import Dense, dense, divided, minus, times
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, has_parameters
from marginsym.exact.integrals.parts import is_zero, trimmed
from marginsym.exact.signs.sign import sign

# numerator / factor**power, where the factor is linear, or quadratic without a double root
PartialFraction = tuple[Dense, Dense, int]

# The work grows with the cube of the degree, and the answer has a term for each unit of it.
_MAX_DENOMINATOR_DEGREE = 24
# For these n, the real factors of x**n + c have short coefficients in square roots.
_BINOMIAL_DEGREES = (3, 4, 5, 6)


def partial_fractions(f: Expr, x: Symbol) -> tuple[Dense, list[PartialFraction]] | None:
    """The polynomial part and the fractions of a rational function, if its denominator splits far enough.

    The numerator over a factor q is the whole numerator times the inverse of the other factors, modulo q.
    """
    top, parts = factors(f)
    below: list[tuple[Dense, int]] = []
    for factor, power in parts:
        if power > 0 or not depends(factor, x):
            top *= factor**power
            continue
        poly = dense(factor, x)
        if not poly or not (split := _real_factors(trimmed(poly))):
            return None
        # Over repeated factors that hold roots of parameters, the coefficients swell without end.
        has_roots_of_parameters = len(poly) > 3 and factor.coeff(x, 2) != 0 and has_parameters(factor, x)
        if power < -1 and has_roots_of_parameters:
            return None
        for part in split:
            top *= _absorb(below, part, -power)
    numerator = dense(top, x)
    if numerator is None or sum((len(q) - 1) * power for q, power in below) > _MAX_DENOMINATOR_DEGREE:
        return None
    whole, numerator = divided(numerator, _product(below))
    fractions = []
    for index, (q, multiplicity) in enumerate(below):
        cofactor = _product(below[index + 1 :])
        inverse = _inverse(divided(cofactor, q)[1], q)
        if inverse is None:
            return None
        for power in range(multiplicity, 0, -1):
            residue = divided(times(divided(numerator, q)[1], inverse), q)[1]
            fractions.append((residue, q, power))
            numerator = divided(minus(numerator, times(residue, cofactor)), q)[0]
    return whole, fractions


def _absorb(below: list[tuple[Dense, int]], part: Dense, power: int) -> Expr:
    """Put a factor in the denominator, with any that it is a multiple of. Returns what is left for the numerator."""
    if len(part) == 1:
        return part[0] ** -power
    for index, (q, count) in enumerate(below):
        if len(q) == len(part) and all(
            is_zero(expand(a * q[-1] - b * part[-1])) for a, b in zip(part[:-1], q[:-1], strict=True)
        ):
            below[index] = q, count + power
            return (q[-1] / part[-1]) ** power
    below.append((part, power))
    return S.One


def _product(parts: list[tuple[Dense, int]]) -> Dense:
    return reduce(times, (q for q, power in parts for _ in range(power)), [S.One])


def _inverse(residue: Dense, q: Dense) -> Dense | None:
    """The inverse modulo `q`: the conjugate over the norm."""
    if len(q) == 2:
        conjugate, norm = [S.One], residue[0]
    else:
        a, b = residue
        conjugate, norm = [a - b * q[1] / q[2], -b], expand(a * a + (b * b * q[0] - a * b * q[1]) / q[2])
    return None if is_zero(norm) else [expand(c / norm) for c in conjugate]


def _real_factors(poly: Dense) -> list[Dense] | None:
    """Constant, linear and quadratic factors of a polynomial that has no rational ones."""
    degree, lead = len(poly) - 1, poly[-1]
    if degree == 2 and is_zero(expand(poly[1] ** 2 - 4 * poly[0] * lead)):
        return [[lead], *[[poly[1] / (2 * lead), S.One]] * 2]
    if degree <= 2:
        return [poly]
    if degree == 4 and poly[1] == poly[3] == 0:
        split = _biquadratic(poly[2] / lead, poly[0] / lead)
    elif degree in _BINOMIAL_DEGREES and not any(poly[1:-1]):
        split = list(_binomial(poly[0] / lead, degree))
    else:
        return None
    return [[lead], *(factor for part in split for factor in _real_factors(part) or ())]


def _biquadratic(p: Expr, q: Expr) -> list[Dense]:
    """The factors of x**4 + p*x**2 + q."""
    discriminant = expand(p**2 - 4 * q)
    if sign(discriminant) >= 0:
        return [[(p + side * sqrt(discriminant)) / 2, S.Zero, S.One] for side in (-1, 1)]
    return [[sqrt(q), side * sqrt(2 * sqrt(q) - p), S.One] for side in (-1, 1)]


def _binomial(constant: Expr, degree: int) -> Iterator[Dense]:
    """The factors of x**degree + constant."""
    side = sign(constant)
    radius = (side * constant) ** Rational(1, degree)
    for turn in range(side > 0, degree + 1, 2):
        real_part = radius * cos(pi * turn / degree)
        yield [-real_part, S.One] if turn in (0, degree) else [radius**2, -2 * real_part, S.One]

"""Polynomials in one variable whose coefficients are any constants or parameters, as lists from the constant term up.

Rational coefficients are left to flint's polynomials in one variable, and others to those of `ring`.
"""

from __future__ import annotations

from itertools import zip_longest

from flint import fmpq_poly
from sympy import Expr, Integer, S, Symbol

from marginsym.exact.algebra.factoring import coefficients
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.algebra.polynomials import from_fmpq, polynomial, to_fmpq
from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import added, difference, multiplied, raised

Dense = list[Expr]


def dense(expr: Expr, x: Symbol) -> Dense | None:
    """The coefficients of what is written as a polynomial. The leading one may vanish for some parameter values."""
    poly = polynomial(expr, x)
    if poly is not None:
        return _from_flint(poly, max(len(poly), 1))
    return coefficients(expr, x) if is_polynomial(expr, [x]) else None


def from_dense(poly: Dense, x: Expr) -> Expr:
    return added(*(multiplied(c, raised(x, Integer(power))) for power, c in enumerate(poly) if c is not S.Zero))


def _in_flint(poly: Dense) -> fmpq_poly | None:
    return fmpq_poly([to_fmpq(c) for c in poly]) if all(c.is_Rational for c in poly) else None


def _from_flint(poly: fmpq_poly, length: int) -> Dense:
    return [from_fmpq(poly[power]) for power in range(length)]


def minus(left: Dense, right: Dense) -> Dense:
    return [expand(difference(a, b)) for a, b in zip_longest(left, right, fillvalue=S.Zero)]


def times(left: Dense, right: Dense) -> Dense:
    if (first := _in_flint(left)) is not None and (second := _in_flint(right)) is not None:
        return _from_flint(first * second, len(left) + len(right) - 1)
    columns: list[list[Expr]] = [[] for _ in range(len(left) + len(right) - 1)]
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            columns[i + j].append(multiplied(a, b))
    return [expand(added(*column)) for column in columns]


def divided(top: Dense, bottom: Dense) -> tuple[Dense, Dense]:
    """The quotient, and a remainder with one coefficient fewer than the divisor, whose leading one is not 0."""
    degree = len(bottom) - 1
    if (above := _in_flint(top)) is not None and (below := _in_flint(bottom)) is not None:
        whole, remainder = divmod(above, below)
        return _from_flint(whole, len(top) - degree), _from_flint(remainder, degree)
    rest, quotient = top + [S.Zero] * (degree - len(top)), []
    while len(rest) > degree:
        quotient.append(expand(rest.pop() / bottom[-1]))
        for i in range(1, degree + 1):
            rest[-i] = expand(difference(rest[-i], multiplied(quotient[-1], bottom[-1 - i])))
    return quotient[::-1], rest


def vertex(form: Dense) -> tuple[Expr, Expr]:
    """(h, k) with form = a*(x + h)**2 + k."""
    c, b, a = form
    return expand(b / (2 * a)), expand(c - b * b / (4 * a))

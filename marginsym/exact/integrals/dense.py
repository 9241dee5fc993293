"""Polynomials whose coefficients are any constants or parameters, as lists from the constant term up."""

from __future__ import annotations

from itertools import zip_longest

from sympy import Add, Expr, S, Symbol

from marginsym.exact.algebra.factoring import coefficients
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.algebra.polynomials import from_fmpq, polynomial
from marginsym.exact.algebra.ring import expand
from marginsym.exact.integrals.constants import is_zero
from marginsym.exact.integrals.parts import exponents_of
from marginsym.exact.signs.sign import sign

Dense = list[Expr]


def dense(expr: Expr, x: Symbol) -> Dense | None:
    """The coefficients, of which the leading one may vanish for some values of the parameters."""
    poly = polynomial(expr, x)
    if poly is not None:
        return [from_fmpq(c) for c in poly.coeffs()] or [S.Zero]
    return coefficients(expr, x) if is_polynomial(expr, [x]) else None


def trimmed(poly: Dense) -> Dense:
    """With a leading coefficient that is proved not to vanish, unless it is the only one."""
    while len(poly) > 1 and is_zero(poly[-1]):
        poly = poly[:-1]
    return poly


def of_degree(expr: Expr, x: Symbol, degree: int) -> Dense | None:
    """The coefficients, if `expr` is proved to be a polynomial of just this degree."""
    poly = dense(expr, x)
    return poly if poly is not None and len(poly) == degree + 1 and not is_zero(poly[-1]) else None


def from_dense(poly: Dense, x: Expr) -> Expr:
    return Add(*(c * x**power for power, c in enumerate(poly)))


def minus(left: Dense, right: Dense) -> Dense:
    return [expand(a - b) for a, b in zip_longest(left, right, fillvalue=S.Zero)]


def times(left: Dense, right: Dense) -> Dense:
    columns: list[list[Expr]] = [[] for _ in range(len(left) + len(right) - 1)]
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            columns[i + j].append(a * b)
    return [expand(Add(*column)) for column in columns]


def divided(top: Dense, bottom: Dense) -> tuple[Dense, Dense]:
    """The quotient, and a remainder with one coefficient fewer than the divisor."""
    degree = len(bottom) - 1
    rest, quotient = top + [S.Zero] * (degree - len(top)), []
    while len(rest) > degree:
        quotient.append(expand(rest.pop() / bottom[-1]))
        for i in range(1, degree + 1):
            rest[-i] = expand(rest[-i] - quotient[-1] * bottom[-1 - i])
    return quotient[::-1], rest


def vertex(form: Dense) -> tuple[Expr, Expr]:
    """(h, k) with form = a*(x + h)**2 + k."""
    c, b, a = form
    return expand(b / (2 * a)), expand(c - b * b / (4 * a))


def beta_form(f: Expr, x: Symbol) -> tuple[Expr, Expr, Expr, Expr] | None:
    """(p, q, a, b) if f = x**p * (a + b*x)**q with a > 0."""
    exponents = exponents_of(f)
    p = exponents.pop(x, S.Zero)
    if len(exponents) != 1 or p.has(x):
        return None
    ((base, q),) = exponents.items()
    form = None if q.has(x) else of_degree(base, x, 1)
    return (p, q, form[0], form[1]) if form is not None and sign(form[0]) > 0 else None

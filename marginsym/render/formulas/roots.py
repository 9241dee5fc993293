"""Roots and logarithms that a lecturer would write in another way."""

from __future__ import annotations

from sympy import Expr, Mul, Pow, S, fraction, log

from marginsym.exact.algebra.rewrite import is_open
from marginsym.exact.algebra.ring import expand


def with_plain_roots(value: Expr) -> Expr:
    """The same value, for print alone."""
    if not is_open(value):
        return value
    found = {call: plain for call in value.atoms(log) if (plain := _of_the_square(call)) is not None}
    if isinstance(value, Pow) and value.exp is S.Half and (quotient := _one_quotient(value.base)) is not None:
        return Pow(quotient, S.Half, evaluate=False)
    is_of_odds = isinstance(value, log) and value.args[0].as_coeff_Add()[0] < 0
    if is_of_odds and (quotient := _one_quotient(value.args[0])) is not None:
        return log(quotient, evaluate=False)
    return value.xreplace(found) if found else value


def _of_the_square(call: log) -> Expr | None:
    """ln(π/2)/2 for ln √(π/2), which comes of the constant in a normal density."""
    inner = call.args[0]
    exponents = [own.exp for own in Mul.make_args(inner) if own.is_Pow and own.base is S.Pi]
    if exponents not in ([S.Half], [-S.Half]) or not (inner**2 / S.Pi ** (2 * exponents[0])).is_Rational:
        return None
    return log(inner**2) / 2


def _one_quotient(total: Expr) -> Expr | None:
    """(1 − t)/(1 + t) for 2/(1 + t) − 1."""
    constant, rest = total.as_coeff_Add()
    top, bottom = fraction(rest)
    if not (constant and top.is_Rational and bottom.free_symbols and bottom.is_polynomial()):
        return None
    scale, above = expand(constant * bottom + top).primitive()
    return Mul(scale, above, 1 / bottom)

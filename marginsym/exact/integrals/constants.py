"""The constants in a formula: whether they vanish, and their square roots."""

from __future__ import annotations

from sympy import Expr, S, sqrt

from marginsym.exact.algebra.factoring import factors
from marginsym.exact.signs.sign import sign


def is_zero(expr: Expr) -> bool:
    return not sign(expr)


def square_root(value: Expr) -> Expr:
    """The square root of a positive constant, with squares taken out."""
    constant, parts = factors(value)
    outside, inside = S.One, constant
    for factor, power in parts:
        if power % 2:
            inside *= factor**power
        else:
            outside *= (factor if power % 4 == 0 else sign(factor) * factor) ** (power // 2)
    return outside * sqrt(inside)

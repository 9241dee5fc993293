"""The constants in a formula: their signs, and short ways to write them."""

from __future__ import annotations

from sympy import Expr, S, sqrt

from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import size
from marginsym.exact.signs.sign import known_sign, sign


def sign_of(expr: Expr) -> int:
    found = known_sign(expr)
    return sign(expr) if found is None else found


def is_zero(expr: Expr) -> bool:
    return not sign_of(expr)


def shortest(expr: Expr) -> Expr:
    """`expr` as it stands, factored or multiplied out."""
    return expr if expr.is_Atom else min(expr, factored(expr), expand(expr), key=size)


def square_root(value: Expr) -> Expr:
    """The square root of a positive constant, with squares taken out."""
    constant, parts = factors(value)
    outside, inside = S.One, constant
    for factor, power in parts:
        if power % 2:
            inside *= factor**power
        else:
            outside *= (factor if power % 4 == 0 else sign_of(factor) * factor) ** (power // 2)
    return outside * sqrt(inside)

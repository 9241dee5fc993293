"""Short decimals for the reader. They are shown, and never used."""

from __future__ import annotations

from mpmath import nstr
from mpmath.libmp import dps_to_prec
from sympy import Expr, Float, S

from marginsym.exact.balls.nodes import approximate
from marginsym.steps import maths

_DIGITS = 4
_MOST_DIGITS = 400


def decimal_text(value: Expr, level: Expr = S.One) -> str:
    """Four digits, or as many more as it takes to see on which side of `level` the value lies."""
    for digits in range(_DIGITS, _MOST_DIGITS + 1, 2):
        close = approximate(value, {}, dps_to_prec(digits + 10))
        if value == level or abs(Float(close, digits + 10) / level - 1) * 10**digits >= 10:
            break
    return nstr(close, digits, strip_zeros=value.is_Rational, min_fixed=-6, max_fixed=_DIGITS)


def decimal(value: Expr, level: Expr = S.One) -> object:
    """A value for a step: as it is if it is a whole number or holds symbols, and otherwise as a decimal."""
    if value.is_Integer or not value.is_number:
        return value
    mantissa, _, exponent = decimal_text(value, level).partition("e")
    return maths(f"{mantissa} × 10^({int(exponent)})" if exponent else mantissa)


def with_decimal(formula: object, value: Expr) -> object:
    """A formula, followed by its value if that is a number."""
    if not value.is_number:
        return formula
    return maths(
        "{formula} = {value}" if value.is_Integer else "{formula} ≈ {value}", formula=formula, value=decimal(value)
    )

"""Maths as people type it, read into SymPy."""

from fractions import Fraction

from sympy import Expr, Rational

from marginsym.errors import InvalidInput


def read_number(text: str) -> Expr:
    """One exact number."""
    base, _, exponent = text.partition("^")
    try:
        return Rational(Fraction(base)) ** int(exponent or 1)
    except (ValueError, ZeroDivisionError):
        raise InvalidInput(f"cannot read {text!r} as a number") from None

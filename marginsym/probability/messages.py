"""Numbers in error messages."""

from __future__ import annotations

from mpmath import nstr
from sympy import Expr

from marginsym.errors import brief
from marginsym.exact.balls.nodes import approximate
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import is_infinite

# A fraction with a longer denominator says less than its decimal.
_LONGEST_BITS = 200


def shown(number: Expr) -> str:
    """A number in a message, with a decimal where it is hard to read."""
    if symbols_of(number) or is_infinite(number) or (number.is_Rational and number.q <= 1000):
        return brief(number)
    decimal = f"about {nstr(approximate(number, {}, 80), 20)}"
    return decimal if number.is_Rational and number.q.bit_length() > _LONGEST_BITS else f"{brief(number)}, {decimal}"

"""Integer parts that may stay formulas in the parameters."""

from __future__ import annotations

from sympy import Add, Expr, Mul, S, ceiling, floor

from marginsym.errors import Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import floor_of, sign
from marginsym.limits import within_budget

# In the steps of `limits.spend`. Bounds that take longer to prove are not worth the cases that they would make.
_STEPS = 1000


def integer_part(value: Expr) -> Expr:
    """The floor, which stays a formula if it takes many values as the parameters vary."""
    shift, rest = value.as_coeff_Add()
    if symbols_of(rest):
        if is_whole(rest):
            return rest + floor_of(shift)
        if rest.is_polynomial() and (2 * value).is_integer:
            return value if sign(S.NegativeOne ** (2 * value)) > 0 else value - S.Half
    try:
        return within_budget(lambda: floor_of(value), _STEPS) if symbols_of(value) else floor_of(value)
    except Unsupported:
        if not symbols_of(value):
            raise
        return floor(value, evaluate=False)


def rounded_up(value: Expr) -> Expr:
    """The ceiling, in the manner of `integer_part`."""
    found = integer_part(-value)
    return ceiling(value, evaluate=False) if isinstance(found, floor) and found.args[0] == -value else -found


def is_whole(value: Expr) -> bool:
    """Whether it is plainly an integer. SymPy doubts that of an integer part whose argument may be infinite."""
    if isinstance(value, Add | Mul) and all(map(is_whole, value.args)):
        return True
    return isinstance(value, floor | ceiling) or bool(value.is_polynomial() and value.is_integer)

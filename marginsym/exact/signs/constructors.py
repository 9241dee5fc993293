"""Keep SymPy's constructors from deciding a sign by floats while a question runs.

They ask whether a constant argument is 0 or positive, and SymPy answers from a value of two bits. So it takes
atanh(1 - 1/10**9) for 0, and writes 0 for the erf of that. Outside a question, SymPy is left as it is.
"""

from __future__ import annotations

from sympy import Expr, Integral, Sum

from marginsym.errors import Unsupported
from marginsym.exact.balls.enclose import enclosed_sign
from marginsym.limits import in_a_question

_BITS, _BITS_OF_AN_INTEGRAL = 64, 26
_by_floats = Expr._eval_is_extended_positive_negative


def _has_sign(expr: Expr, positive: bool) -> bool | None:
    if not (expr.is_number and in_a_question()):
        return _by_floats(expr, positive)
    try:
        found = enclosed_sign(expr, bits=_BITS_OF_AN_INTEGRAL if expr.has(Integral, Sum) else _BITS)
    except Unsupported:  # a function that has no ball
        return None
    return (found > 0) == positive if found else None


def decide_signs_by_balls() -> None:
    Expr._eval_is_extended_positive_negative = _has_sign

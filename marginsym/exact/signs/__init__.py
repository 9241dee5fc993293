"""Proofs that a value is positive, negative or exactly 0. While a question runs, SymPy gets its signs from here too."""

import sympy as sp
from sympy import Expr, Integral, Rational, Sum

from marginsym import sympy_internals
from marginsym.exact.balls.enclose import enclosed_sign
from marginsym.exact.balls.large import HugePower, is_huge_power

# SymPy asks very often, so one cheap ball must do. A sign that needs more is left unknown, which is always safe.
_BITS, _BITS_OF_AN_INTEGRAL = 64, 26
# The functions with a singular point, beside which a float of a few bits says nothing.
_ILL_CONDITIONED = (sp.atanh, sp.acoth, sp.acos, sp.asin, sp.acosh, sp.erfinv, sp.LambertW, sp.loggamma, sp.tan)


def _sign_for_sympy(constant: Expr) -> int | None:
    return enclosed_sign(constant, bits=_BITS_OF_AN_INTEGRAL if constant.has(Integral, Sum) else _BITS)


def _huge_power(base: Rational, exponent: Rational) -> Expr | None:
    return HugePower(abs(base), exponent) if is_huge_power(base, exponent) else None


sympy_internals.install(_sign_for_sympy, _ILL_CONDITIONED, _huge_power)

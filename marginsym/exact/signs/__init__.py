"""Proofs that a value is positive, negative or exactly 0. While a question runs, SymPy gets its signs from here too."""

from sympy import Expr, Integral, Rational, Sum

from marginsym import sympy_internals
from marginsym.exact.balls.enclose import enclosed_sign
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.balls.large import HugePower, is_huge_power
from marginsym.exact.functions import functions_where

# SymPy asks very often, so one cheap ball must do. A sign that needs more is left unknown, which is always safe.
_BITS, _BITS_OF_AN_INTEGRAL = 64, 26


def _sign_for_sympy(constant: Expr) -> int | None:
    return enclosed_sign(constant, bits=_BITS_OF_AN_INTEGRAL if constant.has(Integral, Sum) else _BITS)


def _huge_power(base: Rational, exponent: Rational) -> Expr | None:
    return HugePower(abs(base), exponent) if is_huge_power(base, exponent) else None


sympy_internals.install(
    _sign_for_sympy, functions_where(lambda record: record.is_ill_conditioned), (Root, Inverse), _huge_power, HugePower
)

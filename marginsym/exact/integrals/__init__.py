"""Checked integration and summation."""

from marginsym.exact.integrals.definite import integral_between, integrate
from marginsym.exact.integrals.indefinite import antiderivative
from marginsym.exact.integrals.unevaluated import DefiniteIntegral

__all__ = ["DefiniteIntegral", "antiderivative", "integral_between", "integrate"]

"""Laws of features, from `sympy.stats` or our own, as plain data."""

from marginsym.laws.line import line_law

__all__ = ["line_law"]

"""Subsets of the real line. `RealSet` is the one type for them, and SymPy's sets are only read and written.

>>> from sympy import Interval, Range, Symbol, oo
>>> x = Symbol("x")
>>> to_sympy(from_sympy(x**2 > 9, x) & from_sympy(Range(oo), x) | from_sympy(Interval(0, 1), x), x)
Union(Interval(0, 1), Range(4, oo, 1))
"""

from marginsym.exact.sets.reading import from_sympy
from marginsym.exact.sets.real_set import EMPTY, REALS, RealSet
from marginsym.exact.sets.writing import to_sympy

__all__ = ["EMPTY", "REALS", "RealSet", "from_sympy", "to_sympy"]

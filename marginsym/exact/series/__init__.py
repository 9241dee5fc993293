"""Exact one-sided limits and asymptotic expansions, in powers, iterated logarithms and exponentials.

An expression must be real and analytic on the punctured side of the point that is asked for.
"""

from marginsym.exact.series.expansions import End, expansion, leading, small_mass
from marginsym.exact.series.limits import limit
from marginsym.exact.series.terms import Term, add_terms, compare_terms, dominant

__all__ = ["End", "Term", "add_terms", "compare_terms", "dominant", "expansion", "leading", "limit", "small_mass"]

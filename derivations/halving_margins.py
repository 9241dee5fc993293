"""Margins that halve: no tie, no gap, and the exponent 1"""

from sympy import Symbol
from sympy.stats import Geometric

from marginsym import Model, explain

x = Symbol("x")
m = Model((1 + 2**-x) / 2, Geometric(x, 1 / 2))

print(explain(m.tsybakov_constant, m.margin_exponent()).latex())

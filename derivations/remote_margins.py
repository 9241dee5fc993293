"""Tails that outweigh a crossing"""

from sympy import symbols
from sympy.stats import Cauchy

from marginsym import Model, explain

x = symbols("x")
m = Model(1 / 2 + x / (2 + 2 * x**4), Cauchy(x, 0, 1))

print(explain(m.margin_exponent).latex())

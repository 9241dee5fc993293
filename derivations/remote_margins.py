"""Tails that outweigh a crossing"""

from sympy import symbols
from sympy.stats import Cauchy

from marginsym import Model, theorem

x = symbols("x")
m = Model(1 / 2 + x / (2 + 2 * x**4), Cauchy(x, 0, 1))

print(theorem("boundary", m).application.latex())

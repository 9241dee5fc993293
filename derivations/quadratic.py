"""A quadratic tangency"""

from sympy import symbols
from sympy.stats import Uniform

from marginsym import Model, explain

x = symbols("x")
m = Model(1 / 2 + x**2 / 8, Uniform(x, -1, 1))

print(explain(m).latex())

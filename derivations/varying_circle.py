"""A circle along which the coefficient varies"""

from sympy import symbols
from sympy.stats import Uniform

from marginsym import Model, theorem

x, y = symbols("x y")
m = Model(1 / 2 + (2 + x) * (x**2 + y**2 - 1 / 4) / 12, Uniform(x, -1, 1), Uniform(y, -1, 1))

print(theorem("boundary", m).application.latex())

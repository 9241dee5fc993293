"""A saddle, where the boundary theorem fails"""

from sympy import symbols
from sympy.stats import Uniform

from marginsym import Model, theorem

x, y = symbols("x y")
model = Model((1 + x * y * (3 + x + y) / 5) / 2, Uniform(x, -1, 1), Uniform(y, -1, 1))

print(theorem("boundary", model).application.latex())

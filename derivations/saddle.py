"""A saddle, where the theorem fails"""

from sympy import symbols
from sympy.stats import Uniform

from marginsym import Model, explain

x, y = symbols("x y")
m = Model((1 + x * y) / 2, Uniform(x, -1, 1), Uniform(y, -1, 1))

print(explain(m).latex())

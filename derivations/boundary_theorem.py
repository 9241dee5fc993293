"""A crossing of order three along a circle"""

from sympy import Rational, symbols
from sympy.stats import Uniform

from marginsym import Model, explain

x, y = symbols("x y")
eta = Rational(1, 2) + (3 + x) * (x**2 + y**2 - 1) ** 3 / 4000
model = Model(eta, Uniform(x, -2, 2), Uniform(y, -2, 2))

print(explain(model.margin_exponent).latex())

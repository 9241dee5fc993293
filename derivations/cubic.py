"""A cubic crossing"""

from sympy import symbols
from sympy.stats import Uniform

from marginsym import Model, explain

x, t = symbols("x t")
m = Model(1 / 2 + x**3 / 4, Uniform(x, -1, 1))

print(explain(m.contacts).latex())
print(explain(m.margin_cdf, t).latex(setup=False))

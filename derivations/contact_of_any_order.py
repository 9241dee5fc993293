"""A contact of any order"""

from sympy import Symbol
from sympy.stats import Uniform

from marginsym import Model, explain

x = Symbol("x")
k = Symbol("k", positive=True, integer=True)
m = Model(1 / 2 + x**k / 8, Uniform(x, -1, 1))

print(explain(m.margin_cdf, Symbol("t")).latex())

"""Chernoff's bound for two normal classes"""

from sympy import Rational, symbols
from sympy.stats import Normal

from marginsym import Model, explain

x = symbols("x")
m = Model.from_classes(Normal(x, 0, 1), Normal(x, 2, 1), Rational(1, 3))

print(explain(m.chernoff_bound).latex())

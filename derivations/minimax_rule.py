"""The minimax rule, with costs"""

from sympy import Rational, symbols
from sympy.stats import Laplace

from marginsym import Model, explain

x = symbols("x")
m = Model.from_classes(Laplace(x, 0, 1), Laplace(x, 0, Rational(1, 2)), false_negative_cost=2)

print(explain(m.minimax).latex())

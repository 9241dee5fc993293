"""A test that must toss a coin"""

from sympy import Rational, symbols
from sympy.stats import Binomial

from marginsym import Model, explain

x = symbols("x")
m = Model.from_classes(Binomial(x, 3, Rational(1, 2)), Binomial(x, 3, Rational(3, 4)))

print(explain(m.neyman_pearson, Rational(1, 4)).latex())

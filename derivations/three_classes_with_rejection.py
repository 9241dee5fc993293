"""Three classes, and the option to reject"""

from sympy import Rational, symbols
from sympy.stats import Uniform

from marginsym import Model, explain

x = symbols("x")
posteriors = {"a": (1 - x) ** 2, "b": 2 * x * (1 - x), "c": x**2}
m = Model.from_posteriors(posteriors, Uniform(x, 0, 1), reject_cost=Rational(7, 16))

print(explain(m.bayes_risk).latex())

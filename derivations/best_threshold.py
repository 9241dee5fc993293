"""The best threshold, where the Bayes rule is none"""

from sympy import expand, symbols
from sympy.stats import Uniform

from marginsym import Model, explain, latex

x, theta = symbols("x theta")
m = Model(4 * x * (1 - x), Uniform(x, 0, 1))
derivation = explain(m.best_rule, x >= theta, theta)

print(derivation.latex())
error = expand(derivation.result.risk - m.bayes_risk())
print(f"The Bayes risk is ${latex(m.bayes_risk())}$, so the approximation error is ${latex(error)}$.")

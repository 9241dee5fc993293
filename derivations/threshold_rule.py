"""A threshold in the wrong place"""

from sympy import Rational, symbols
from sympy.stats import Uniform

from marginsym import Model, explain, latex

x = symbols("x")
m = Model(x, Uniform(x, 0, 1))
rule = x >= Rational(7, 10)

print(explain(m.excess_risk, rule).latex())
print(f"As a check, the two risks are $R(g) = {latex(m.risk(rule))}$ and $R(g^*) = {latex(m.bayes_risk())}$.")
print(f"The probability of disagreement, $P(D) = {latex(m.disagreement(rule))}$, is larger than their difference.")

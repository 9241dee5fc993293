"""Two Gaussian classes with unequal variances"""

from sympy.stats import Normal

from marginsym import Model, explain

m = Model.from_classes(Normal("x", 4, 2), Normal("x", 10, 1))

print(explain(m.bayes_risk).latex())

"""The ROC curve of a shift"""

from sympy import symbols
from sympy.stats import Normal

from marginsym import Model, explain

x, u = symbols("x u")
mu, sigma = symbols("mu sigma", positive=True)
m = Model.from_classes(Normal(x, 0, sigma), Normal(x, mu, sigma))

print(explain(m.roc, u).latex())

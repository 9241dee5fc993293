"""Two Gaussians with any prior"""

from sympy import Symbol, symbols
from sympy.stats import Normal

from marginsym import Model, explain

x = Symbol("x")
mu, sigma, p = symbols("mu sigma p", positive=True)
model = Model.from_classes(Normal(x, -mu, sigma), Normal(x, mu, sigma), prior=p)

print(explain(model.bayes_risk).latex())

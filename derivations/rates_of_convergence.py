"""Rates of convergence at the cubic crossing"""

from marginsym import Model, explain

m = Model("1/2 + x^3/4", "x ~ U(-1, 1)")

print(explain(m.rates, smoothness=2).latex())

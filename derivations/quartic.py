"""A flatter tangency, of order four"""

from sympy import symbols
from sympy.stats import Uniform

from marginsym import Model, explain, latex

x, t = symbols("x t")
m = Model(1 / 2 + x**4 / 8, Uniform(x, -1, 1))
(contact,) = m.contacts()

print(explain(m.margin_cdf, t).latex())
print(f"The only contact is a {contact.kind} of order ${latex(contact.order)}$ at ${latex(contact.location)}$.")

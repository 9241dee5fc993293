"""The VC margin bound for boosting"""

from sympy import symbols

from marginsym import explain, vc_margin_bound

n, d, M = symbols("n d M", positive=True, integer=True)
gamma, delta = symbols("gamma delta", positive=True)
margin_error = symbols("r", nonnegative=True)

print(explain(vc_margin_bound, n, d, gamma, delta, M, margin_error).latex())

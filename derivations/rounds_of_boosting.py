"""How many rounds are enough"""

from sympy import Rational, Symbol

from marginsym import adaboost_margin_bound, explain, sample_size

T = Symbol("T", positive=True, integer=True)
setting = {"errors": Rational(2, 5), "gamma": 0, "rounds": T}

print(explain(adaboost_margin_bound, **setting).latex())
print(r"\paragraph{The least number of rounds.}")
print(explain(sample_size, adaboost_margin_bound(**setting).total, Rational(1, 100), T).latex())

"""A tied atom parts the two forms of Tsybakov's condition"""

from sympy import Symbol

from marginsym import Model, explain, theorem

m = Model.from_table({"a": (0.2, 0.1), "b": (0.5, 0.5), "c": (0.3, 0.8)})

print(theorem("ties", m).application.latex())
print(r"\paragraph{Leaving the ties out.}")
print(explain(m.tsybakov_constant, Symbol("alpha", positive=True), ties=False).latex(setup=False))

"""The regret of a rule on three values"""

from marginsym import Model, explain

m = Model.from_table({"a": (0.2, 0.9), "b": (0.5, 0.5), "c": (0.3, 0.2)})

print(explain(m.excess_risk, {"a": -1, "b": -1, "c": 1}).latex())

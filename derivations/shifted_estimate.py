"""An estimate that is too high everywhere"""

from marginsym import Model, explain

m = Model("x", "x ~ U(0, 1)")

print(explain(m.plug_in, "x + 1/10").latex())

"""The nearest neighbour between its bounds"""

from marginsym import Model, theorem

m = Model("x", "x ~ U(0, 1)")

print(theorem("cover-hart", m).application.latex())

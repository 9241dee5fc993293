"""Laws of features, from `sympy.stats` or our own, as plain data."""

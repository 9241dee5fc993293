"""Answers on NumPy arrays, for `lambdify`: in floats on the whole array, and by balls where floats fall short.

These values are estimates, and no proof uses them. This needs NumPy, so only the code from `lambdify` loads it.
"""

# Each of these registers the estimate of its node.
from marginsym.exact.arrays import inverses, quadratic_forms, quadrature, sums  # noqa: F401
from marginsym.exact.arrays.values import as_array, values_on

__all__ = ["as_array", "values_on"]

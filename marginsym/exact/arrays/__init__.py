"""Answers on NumPy arrays, for `lambdify`: in floats on the whole array, and by balls where floats fall short.

These values are estimates, and no proof uses them. This needs NumPy, so only the code from `lambdify` loads it.
"""

from marginsym.exact.arrays import inverses, quadrature, sums  # noqa: F401 (each registers the estimate of its node)
from marginsym.exact.arrays.values import as_array, values_on

__all__ = ["as_array", "values_on"]

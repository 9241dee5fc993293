"""Exact mathematics on the real line. Nothing here knows of classification."""

# SymPy would import these inside the first logarithm and the first sum that a question builds.
import sympy.sets.setexpr
import sympy.tensor.tensor  # noqa: F401

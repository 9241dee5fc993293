"""Exact mathematics on the real line. Nothing here knows of classification."""

# SymPy would import this inside the first sum that a question builds.
import sympy.tensor.tensor  # noqa: F401

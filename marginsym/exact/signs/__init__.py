"""Proofs that a value is positive, negative or exactly 0."""

from marginsym.exact.signs import sympy_internals

sympy_internals.install()

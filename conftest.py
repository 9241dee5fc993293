"""The names that examples in docstrings take as imported."""

import pytest
import sympy
import sympy.stats


@pytest.fixture(autouse=True)
def _usual_names(doctest_namespace):
    doctest_namespace.update({name: getattr(sympy, name) for name in ("Max", "exp", "sin", "symbols")})
    doctest_namespace.update(Uniform=sympy.stats.Uniform, x=sympy.Symbol("x"), t=sympy.Symbol("t"))

"""What every test and every example in a docstring shares."""

import pytest
import sympy
import sympy.stats

from marginsym import InternalError


@pytest.fixture(autouse=True)
def _usual_names(doctest_namespace):
    doctest_namespace.update({name: getattr(sympy, name) for name in ("Max", "exp", "sin", "symbols")})
    doctest_namespace.update(Uniform=sympy.stats.Uniform, x=sympy.Symbol("x"), t=sympy.Symbol("t"))


@pytest.fixture(autouse=True)
def internal_errors(monkeypatch):
    """Fail a test that meets a bug of ours, even if it took that for a refusal."""
    met, create = [], InternalError.__init__

    def recorded(self, *args):
        met.append(self)
        create(self, *args)

    monkeypatch.setattr(InternalError, "__init__", recorded)
    yield met
    assert not met

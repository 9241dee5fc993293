"""The iterated integrals of a derivation."""

from __future__ import annotations

from collections.abc import Mapping

from sympy import Expr, Integral, Symbol

from marginsym.exact.forms.tidy import tidy
from marginsym.probability.attempts import open_integrals
from marginsym.probability.space.algebra.formulas import at
from marginsym.probability.space.regions.integrals import Integration
from marginsym.steps import Maths
from marginsym.steps.phrases import added, chain

# More iterated integrals than this would fill the page.
_MOST_INTEGRALS = 6


def worked_out(name: Maths, integration: Integration, names: Mapping[Symbol, Expr] | None = None) -> Maths:
    """The name, the iterated integrals if they are few, and their value."""
    integrals = [
        Integral(tidy(f), *limits).xreplace(names or {}) for f, limits in integration.cylinders[: _MOST_INTEGRALS + 1]
    ]
    progress = any(len(limits) > open_integrals(integration.value) for _, limits in integration.cylinders)
    shown = added(integrals) if progress and len(integrals) <= _MOST_INTEGRALS else None
    return chain(name, shown, at(integration.value, names or {}))

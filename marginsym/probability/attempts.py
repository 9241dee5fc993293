"""Try several methods for one answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from sympy import Basic, Integral, S

from marginsym import trace
from marginsym.errors import Unsupported
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.integrals.quadratic_forms.law import QuadraticLaw

Result = TypeVar("Result")


def open_integrals(value: Basic) -> int:
    """How deeply the integrals that have no closed form are nested."""
    return isinstance(value, Integral | QuadraticLaw) + max(map(open_integrals, value.args), default=0)


def first_answer(
    attempts: Iterable[Callable[[], Result]], value: Callable[[Result], Basic] = lambda _: S.Zero, hasty: bool = False
) -> Result:
    """The first closed form, or with `hasty` a single integral with a parameter; else the simplest; else a refusal."""
    found, refusals = [], []
    for attempt in attempts:
        try:
            found.append(attempt())
        except Unsupported as refusal:
            refusals.append(refusal)
            continue
        trace.tried(attempt, "this question", True)
        last = value(found[-1])
        allowed = 1 if hasty and symbols_of(last) else 0
        if open_integrals(last) <= allowed:
            return found[-1]
    if not found:
        raise refusals[0]
    return min(found, key=lambda result: (open_integrals(value(result)), size(value(result))))

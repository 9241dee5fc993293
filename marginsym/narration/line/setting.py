"""What is given, and why it is a model."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from sympy import Expr, S, Symbol

from marginsym import laws
from marginsym.errors import Unsupported
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import ascending
from marginsym.narration.line import classes
from marginsym.narration.line.equations import is_solved
from marginsym.narration.line.phrases import (
    as_given,
    is_stepwise,
    parameters,
)
from marginsym.probability.line.joint import Classes, Regression
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.monotone import MonotonePart
from marginsym.steps import Block, step
from marginsym.steps.letters import random

# The range needs the turning points of eta, which most questions do not, so only a simple eta has it worked out.
_LONGEST_RANGED, _LONGEST_END = 24, 8


def steps(layout: Layout, parts: Callable[[], list[MonotonePart]]) -> Iterator[Block]:
    posed = layout.posed
    if isinstance(posed, Classes):
        yield from classes.steps(layout, posed)
    elif isinstance(posed, Regression):
        yield from given(posed)
        if not is_stepwise(layout):
            yield from _range(layout, parts)


def given(posed: Regression) -> Iterator[Block]:
    """The law of the feature, and eta."""
    x, mixed = posed.x, len(posed.law.components) > 1
    yield laws.describe(posed.law, "The feature ${X}$", ";" if mixed else ",", X=random(x))
    yield step(
        f"{'' if mixed else 'and '}the label $Y$ has the conditional probability",
        "η({x}) = P(Y = ⊕ | {X} = {x}) = {formula}.",
        x=x,
        X=random(x),
        formula=as_given(posed.eta),
    ).defining("η", "Write $η({x}) = P(Y = ⊕ | {X} = {x})$.")


def _range(layout: Layout, parts: Callable[[], list[MonotonePart]]) -> Iterator[Block]:
    """Where eta takes its values, if that is short and not the whole of [0, 1]."""
    # The setting is told once for all cases of the parameters, and the range may differ between them.
    if parameters(layout):
        if any(symbols_of(stretch.eta) - {layout.x} for stretch in layout.stretches):
            yield step("For these parameters, $η$ stays within $[0, 1]$ on the support, as a probability must.")
        return
    if not all(_is_simple(stretch.eta, layout.x) for stretch in layout.stretches):
        return
    try:
        margins = ascending(part.segment.sign * margin for part in parts() for margin in part.extremes)
    except Unsupported:
        return
    low, high = (tidy((margins[end] + layout.cut.at_zero) / layout.cut.slope) for end in (0, -1))
    if low == high or (low, high) == (S.Zero, S.One) or max(size(low), size(high)) > _LONGEST_END:
        return
    yield step(
        "On the support, $η$ takes its values in ${span}$, so it is a valid probability.",
        span=build.interval(low, high),
    )


def _is_simple(eta: Expr, x: Symbol) -> bool:
    return size(eta) <= _LONGEST_RANGED and (is_solved(eta, x) or bool(eta.is_rational_function(x)))

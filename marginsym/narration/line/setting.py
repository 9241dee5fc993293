"""What is given, and why it is a model."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from sympy import Expr, S, Symbol

from marginsym import laws
from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import depends, size
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import ascending
from marginsym.narration.line.equations import falling, is_solved, log_odds, odds_name
from marginsym.narration.line.phrases import (
    as_given,
    by_cases,
    density_noun,
    is_stepwise,
    parameters,
)
from marginsym.probability.line.joint import Classes, Regression
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.monotone import MonotonePart
from marginsym.steps import Block, Maths, maths, step
from marginsym.steps.letters import random

# The range needs the turning points of eta, which most questions do not, so only a simple eta has it worked out.
_LONGEST_RANGED, _LONGEST_END = 24, 8


def steps(layout: Layout, parts: Callable[[], list[MonotonePart]]) -> Iterator[Block]:
    posed = layout.posed
    if isinstance(posed, Classes):
        yield from _classes(layout, posed)
    elif isinstance(posed, Regression):
        yield from given(posed)
        if not is_stepwise(layout):
            yield _range(layout, parts)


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


def _range(layout: Layout, parts: Callable[[], list[MonotonePart]]) -> Block:
    in_general = step("On the support, $η$ stays within $[0, 1]$, as a probability must.")
    # The setting is told once for all cases of the parameters, and the range may differ between them.
    if parameters(layout) or not all(_is_simple(stretch.eta, layout.x) for stretch in layout.stretches):
        return in_general
    try:
        margins = ascending(part.segment.sign * margin for part in parts() for margin in part.extremes)
    except Unsupported:
        return in_general
    low, high = (tidy((margins[end] + layout.cut.at_zero) / layout.cut.slope) for end in (0, -1))
    if low == high or (low, high) == (S.Zero, S.One) or max(size(low), size(high)) > _LONGEST_END:
        return in_general
    return step(
        "On the support, $η$ takes its values in ${span}$, so it is a valid probability.",
        span=build.interval(low, high),
    )


def _is_simple(eta: Expr, x: Symbol) -> bool:
    return size(eta) <= _LONGEST_RANGED and (is_solved(eta, x) or bool(eta.is_rational_function(x)))


def weight(layout: Layout, label: int) -> Maths:
    """The name of the density or mass function of a class."""
    return maths(f"f_{'⊖⊕'[label]}({{x}})", x=layout.x)


def _classes(layout: Layout, posed: Classes) -> Iterator[Block]:
    yield laws.describe(posed.laws[0], "In class $⊖$ the feature ${X}$", ",", X=random(layout.x))
    yield laws.describe(posed.laws[1], "and in class $⊕$ it", ";")
    yield step("the prior is $P(Y = ⊕) = {prior}$.", prior=posed.prior)
    yield from names_of_the_classes(layout, posed)
    if log_odds(layout) is None:
        yield from _eta_of_the_classes(layout, posed)


def names_of_the_classes(layout: Layout, posed: Classes) -> Iterator[Block]:
    """What later steps call the densities and, if eta is logistic, the log odds."""
    x, noun, odds = layout.x, density_noun(layout), log_odds(layout)
    values = {"x": x, "X": random(x), "prior": posed.prior, "rest": 1 - posed.prior}
    values |= {"f0": weight(layout, 0), "f1": weight(layout, 1), "name": odds_name(layout)}
    yield step(
        f"Write ${{f0}}$ and ${{f1}}$ for the {noun} in each class. By Bayes' theorem, the {noun} of ${{X}}$ and the "
        "conditional probability of class $⊕$ are",
        "q({x}) = {rest}{f0} + {prior}{f1},  η({x}) = {prior}·({f1})/(q({x})).",
        **values,
    ).defining(
        "ηqf",
        f"Write ${{f0}}$ and ${{f1}}$ for the {noun} in each class, $q({{x}})$ for that of ${{X}}$, and "
        "$η({x}) = P(Y = ⊕ | {X} = {x})$.",
    )
    if odds is not None:
        odds_of_prior = tidy(posed.prior / (1 - posed.prior))
        logarithm = "ln({f1}/({f0}))" if odds_of_prior is S.One else "ln({odds_of_prior}·{f1}/({f0}))"
        yield step(
            "So $η({x}) = 1/(1 + e^(−{name}))$, where the log odds are",
            f"{{name}} = {logarithm} = {{odds}}.",
            odds=falling(odds, x),
            odds_of_prior=odds_of_prior,
            **values,
        ).defining("ℓ", f"The log odds are ${{name}} = {logarithm} = {{odds}}$.")


def _eta_of_the_classes(layout: Layout, posed: Classes) -> Iterator[Block]:
    x, values = layout.x, {"f0": weight(layout, 0), "f1": weight(layout, 1)}
    if (eta := by_cases(layout, layout.stretches, lambda stretch: stretch.eta)) is not None:
        if isinstance(eta, Expr) and depends(eta, x):
            ratio = tidy(factored(eta / (1 - eta) * (1 - posed.prior) / posed.prior))
            yield step("The likelihood ratio is", "({f1})/({f0}) = {ratio},", ratio=ratio, **values)
            yield step("which gives", "η({x}) = {formula}.", x=x, formula=eta)
        else:
            yield step("On the support this is", "η({x}) = {formula}.", x=x, formula=eta)

"""The log ratio of two class densities, and the level at which the Bayes rule cuts it."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Expr, S, log, numer

from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.wording import BINARY_LABELS
from marginsym.probability.cut import Cut
from marginsym.steps import Letter, Maths, Step, maths, step
from marginsym.steps.phrases import times

LOG_RATIO, RATIO_LEVEL = Letter("Λ", "log ratio"), Letter("L", "level of the log ratio")
DISTANCE = Letter("Δ", "Mahalanobis distance")


def logarithm(ratio: Expr) -> Expr:
    """The logarithm of a positive quotient, left whole."""
    is_small = ratio < 1 if ratio.is_Rational else numer(ratio) is S.One
    return -log(1 / ratio) if is_small else log(ratio)


def threshold_of_the_ratio(priors: Sequence[Expr], costs: Cut) -> Expr:
    ratio = costs.at_zero * priors[0] / (costs.at_one * priors[1])
    return logarithm(ratio if symbols_of(ratio) else tidy(ratio))


def level_name(level: Expr) -> Expr:
    return S.Zero if level is S.Zero else RATIO_LEVEL


def log_ratio_of(point: object, labels: Sequence[object] = BINARY_LABELS) -> Maths:
    template = "{name}({x}) = ln(f_({one})({x})/(f_({zero})({x})))"
    return maths(template, name=LOG_RATIO, x=point, zero=labels[0], one=labels[1])


def likelihood_test(priors: Sequence[Expr], costs: Cut) -> Step:
    """The Bayes rule as a test of the log ratio."""
    level = threshold_of_the_ratio(priors, costs)
    if priors[0] == priors[1] and costs.is_plain:
        text = (
            "The priors are equal, so the Bayes rule $g^*$ predicts $⊕$ where $f_⊕ ≥ f_⊖$, that is, where ${name} ≥ 0$."
        )
        return step(text, name=LOG_RATIO)

    def side(cost: Expr, label: int) -> object:
        density = maths(f"f_{'⊖⊕'[label]}")
        return times(cost, density if priors[0] == priors[1] else times(priors[label], density))

    weights = ["its prior"] * (priors[0] != priors[1]) + ["the cost of missing it"] * (not costs.is_plain)
    return step(
        f"The {'priors are equal, so the ' * (priors[0] == priors[1])}Bayes rule $g^*$ weighs each class by "
        f"{' and '.join(weights)}. "
        "It predicts $⊕$ where ${one} ≥ {zero}$, that is, where ${name} ≥ "
        + ("0$." if level is S.Zero else "{L}$, with ${L} = {level}$."),
        one=side(costs.at_one, 1), zero=side(costs.at_zero, 0), name=LOG_RATIO, L=RATIO_LEVEL, level=level,
    )  # fmt: skip

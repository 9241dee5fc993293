"""The log ratio of two class densities, and the level at which the Bayes rule cuts it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import gcd, lcm
from typing import Any

from sympy import Add, Expr, Mul, Pow, S, Symbol, log, numer, perfect_power

from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import known_sign
from marginsym.narration.wording import BINARY_LABELS
from marginsym.probability.cut import Cut
from marginsym.steps import Letter, Maths, Step, maths, step
from marginsym.steps.phrases import spliced, times, weighted

LOG_RATIO, RATIO_LEVEL = Letter("λ", "log ratio"), Letter("L", "level of the log ratio")
DISTANCE = Letter("Δ", "Mahalanobis distance")
# That of several features gives way to that of a statistic, which the steps on its line call f.
DENSITY, JOINT_DENSITY = Letter("f"), Letter("f", "joint density")
_HIGHEST_ROOT = 100


def logarithm(ratio: Expr) -> Expr:
    """The logarithm of a positive quotient, left whole but for a power that all its factors have."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(ratio)]
    common = gcd(*(power if power.is_Integer and known_sign(base) == 1 else 1 for base, power in powers))
    if common > 1:
        return common * logarithm(Mul(*(base ** (power / common) for base, power in powers)))
    # The engine writes ln 4 as 2 ln 2, and one number should have one form.
    if ratio.is_Rational and ratio.p > 0 and 1 in (ratio.p, ratio.q) and (power := perfect_power(ratio.p * ratio.q)):
        return (power[1] if ratio > 1 else -power[1]) * log(power[0])
    is_small = ratio < 1 if ratio.is_Rational else numer(ratio) is S.One
    return -log(1 / ratio) if is_small else log(ratio)


def without_roots(formula: Any) -> Any:
    """With the logarithm of a root of a fraction as a multiple of that of the fraction."""
    plain = {}
    for call in formula.atoms(log):
        degree = lcm(*(own.exp.q for own in call.args[0].atoms(Pow) if own.exp.is_Rational))
        if 1 < degree <= _HIGHEST_ROOT and (power := call.args[0] ** degree).is_Rational:
            plain[call] = logarithm(power) / degree
    return formula.xreplace(plain) if plain else formula


def with_logarithms_of(formula: Expr, others: Sequence[Expr]) -> Expr:
    """With a logarithm that the others have in place of that of its reciprocal."""
    pairs = product(formula.atoms(log), (call for other in others for call in other.atoms(log)))
    return formula.xreplace({own: -call for own, call in pairs if vanishes(own.args[0] * call.args[0] - 1)})


def threshold_of_the_ratio(priors: Sequence[Expr], costs: Cut) -> Expr:
    ratio = costs.at_zero * priors[0] / (costs.at_one * priors[1])
    return logarithm(ratio if symbols_of(ratio) else tidy(ratio))


def in_log_odds(cut: Cut) -> object:
    """The log odds at the threshold, with their working."""
    level = logarithm(tidy(cut.at_zero / cut.at_one))
    if level is S.Zero:
        return level
    return maths("ln(({a})/({b})) = {level}", a=cut.threshold, b=tidy(1 - cut.threshold), level=level)


def level_name(level: Expr) -> Expr:
    return S.Zero if level is S.Zero else RATIO_LEVEL


def log_ratio_of(point: object, labels: Sequence[object] = BINARY_LABELS, density: Symbol = DENSITY) -> Maths:
    template = "{name}({x}) = ln(({f}_({one})({x}))/({f}_({zero})({x})))"
    if isinstance(point, list) and point[1:]:
        template = "{name}({x}) = ln({f}_({one})/{f}_({zero}))"
    return maths(template, name=LOG_RATIO, x=point, zero=labels[0], one=labels[1], f=density)


def linear_discriminant(terms: Sequence[tuple[Expr, object]], offset: Expr) -> Maths:
    """From each weight and its feature. A weight that is a logarithm stands after the feature."""
    shown: list[tuple[Expr, object]] = []
    for weight, x in terms:
        factor, rest = weight.as_coeff_Mul()
        if weight is not S.Zero:
            shown.append((factor, maths("{x} {w}", x=x, w=rest)) if weight.has(log) else (weight, x))
    if not shown:
        return maths("{b}", b=offset)
    line = weighted(shown)
    for term in sorted(Add.make_args(offset), key=lambda own: own.has(log)) if offset is not S.Zero else ():
        is_negative = term.could_extract_minus_sign()
        line = maths("{line} − {b}" if is_negative else "{line} + {b}", line=line, b=-term if is_negative else term)
    return line


def _comparison(priors: Sequence[Expr], costs: Cut, density: Symbol) -> Step:
    """The Bayes rule as a comparison of the weighted densities, without a full stop."""
    is_even = priors[0] == priors[1]

    def side(cost: Expr, label: int) -> object:
        own = maths("{f}_({k})", f=density, k=BINARY_LABELS[label])
        return times(cost, own if is_even else times(priors[label], own))

    weights = ["its prior"] * (not is_even) + ["the cost of missing it"] * (not costs.is_plain)
    opening = "The" if not is_even else "The equal priors cancel. The" if weights else "The priors are equal, so the"
    weighing = f"weighs each class by {' and '.join(weights)}, and " * bool(weights)
    text = f"{opening} Bayes rule $g^*$ {weighing}predicts $⊕$ where ${{one}} ≥ {{zero}}$"
    return step(text, one=side(costs.at_one, 1), zero=side(costs.at_zero, 0))


def density_test(priors: Sequence[Expr], costs: Cut, density: Symbol = DENSITY) -> Step:
    return spliced("{comparison}.", comparison=_comparison(priors, costs, density))


def likelihood_test(priors: Sequence[Expr], costs: Cut, density: Symbol = DENSITY) -> Step:
    """The Bayes rule as a test of the log ratio."""
    level = threshold_of_the_ratio(priors, costs)
    return spliced(
        "{comparison}, that is, where ${name} ≥ " + ("0$." if level is S.Zero else "{L}$, with ${L} = {level}$."),
        comparison=_comparison(priors, costs, density), name=LOG_RATIO, L=RATIO_LEVEL, level=level,
    )  # fmt: skip

"""Read eta or the class laws, and choose the kind of problem that they pose."""

from __future__ import annotations

from collections.abc import Sequence
from types import ModuleType

from sympy import Basic, Symbol

from marginsym import laws
from marginsym.errors import InvalidInput
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact_expression
from marginsym.posing.arguments import renamed
from marginsym.probability.cut import check_prior
from marginsym.problems.line import LineByClasses, LineByEta
from marginsym.problems.problem import Problem
from marginsym.problems.product import FiniteByClasses, FiniteByEta, are_finite


def regression(eta: object, given: Sequence[object]) -> tuple[Problem, tuple[Symbol, ...]]:
    """The problem, and its features as the caller spelt them."""
    plain, inside = laws.in_features(eta) if isinstance(eta, Basic) else (eta, ())
    formula = exact_expression(plain, "eta")
    all_laws = (*given, *(law for law in inside if law not in given))
    if not all_laws:
        raise InvalidInput("a model needs the law of each feature, as in Model(x, Uniform(x, 0, 1))")
    features = _features(all_laws)
    spelt = {symbol.name: symbol for symbol in symbols_of(formula)}
    formula = renamed(formula, {feature.name: feature for feature in features})
    kind = LineByEta if len(features) == 1 else FiniteByEta if are_finite(all_laws) else _space().SpaceByEta
    return kind(formula, all_laws), tuple(spelt.get(feature.name, feature) for feature in features)


def classes(class0: object, class1: object, prior: object) -> Problem:
    first, second = (tuple(side) if isinstance(side, list | tuple) else (side,) for side in (class0, class1))
    probability = exact_expression(prior, "the prior")
    if not symbols_of(probability):
        check_prior(probability)
    names = [sorted(feature.name for feature in _features(side)) for side in (first, second)]
    if names[0] != names[1] or not names[0]:
        listed = [", ".join(side) or "none" for side in names]
        raise InvalidInput(
            f"both classes need laws of the same features, but class 0 has {listed[0]} and class 1 has {listed[1]}"
        )
    if len(names[0]) == 1:
        return LineByClasses(first, second, probability)
    if not are_finite(first + second):
        return _space().SpaceByClasses(first, second, probability)
    by_feature = dict(zip(_features(second), second, strict=True))
    return FiniteByClasses(first, tuple(by_feature[feature] for feature in _features(first)), probability)


def _space() -> ModuleType:
    """The code for several features takes a while to load, which other models need not wait for."""
    from marginsym.problems import space

    return space


def _features(given: Sequence[object]) -> tuple[Symbol, ...]:
    found = laws.all_features(given)
    for feature in found:
        if found.count(feature) > 1:
            raise InvalidInput(f"the feature {feature} has more than one law; give each feature a name of its own")
    return found

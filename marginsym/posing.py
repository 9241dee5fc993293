"""Read what the caller passes to a model, and choose the kind of problem that it poses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from sympy import And, Basic, Expr, FiniteSet, Symbol, Tuple
from sympy.logic.boolalg import Boolean

from marginsym import laws
from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact, exact_expression
from marginsym.geometry.base import Problem
from marginsym.geometry.costs import check_prior
from marginsym.line.posing import ClassProblem, RegressionProblem
from marginsym.table.product import FiniteClasses, FiniteRegression, are_finite


def regression(eta: object, given: Sequence[object]) -> tuple[Problem, tuple[Symbol, ...]]:
    """The problem, and its features as the caller spelt them."""
    plain, inside = laws.in_features(eta) if isinstance(eta, Basic) else (eta, ())
    formula = exact_expression(plain, "eta")
    all_laws = [*given, *(law for law in inside if law not in given)]
    if not all_laws:
        raise InvalidInput("a model needs the law of each feature, as in Model(x, Uniform(x, 0, 1))")
    features = _features(all_laws)
    spelt = {symbol.name: symbol for symbol in symbols_of(formula)}
    formula = renamed(formula, {feature.name: feature for feature in features})
    problem = RegressionProblem(formula, all_laws[0]) if len(features) == 1 else _of_several(formula, all_laws)
    return problem, tuple(spelt.get(feature.name, feature) for feature in features)


def classes(class0: object, class1: object, prior: object) -> Problem:
    first, second = (list(side) if isinstance(side, list | tuple) else [side] for side in (class0, class1))
    probability = exact_expression(prior, "the prior")
    if not symbols_of(probability):
        check_prior(probability)
    names = [sorted(feature.name for feature in _features(side)) for side in (first, second)]
    if names[0] != names[1] or not names[0]:
        listed = [", ".join(side) or "none" for side in names]
        raise InvalidInput(
            f"both classes need laws of the same features, but class 0 has {listed[0]} and class 1 has {listed[1]}"
        )
    return (
        ClassProblem(first[0], second[0], probability)
        if len(names[0]) == 1
        else _of_several(probability, first, second)
    )


def _of_several(given: Expr, first: Sequence[object], second: Sequence[object] = ()) -> Problem:
    """A problem in several features: from eta and its laws, or from a prior and the laws of both classes."""
    if not are_finite([*first, *second]):
        # It takes a while to load, which other models need not wait for.
        from marginsym.space.posing import SpaceProblem

        return SpaceProblem(given, (tuple(first), tuple(second)) if second else (tuple(first),))
    if not second:
        return FiniteRegression(given, tuple(first))
    by_feature = dict(zip(_features(second), second, strict=True))
    return FiniteClasses(tuple(first), tuple(by_feature[feature] for feature in _features(first)), given)


def _features(given: Sequence[object]) -> list[Symbol]:
    found = [feature for law in given for feature in laws.features(law)]
    for feature in found:
        if found.count(feature) > 1:
            raise InvalidInput(f"the feature {feature} has more than one law; give each feature a name of its own")
    return found


def renamed(value: Basic, symbols: Mapping[str, Symbol]) -> Basic:
    """Symbols match by name, whatever their assumptions."""
    namesakes = {
        symbol: symbols[symbol.name] for symbol in symbols_of(value) if symbols.get(symbol.name, symbol) != symbol
    }
    return value.xreplace(namesakes) if namesakes else value


def assumption(assume: object) -> Boolean:
    """One condition, from one or from a list of them."""
    parts = [exact(part, "assume") for part in (assume if isinstance(assume, list | tuple) else [assume])]
    for part in parts:
        if not isinstance(part, Boolean) or part.is_Symbol:
            raise InvalidInput(f"assume must be a condition such as a > 0, not {brief(part)}")
    return parts[0] if len(parts) == 1 else And(*parts)


def finite_set(members: Iterable[object]) -> FiniteSet:
    """Numbers or, for several features, tuples of them."""

    def value(member: object) -> Basic:
        if isinstance(member, tuple | Tuple):
            return Tuple(*map(value, member))
        return exact_expression(member, "a value in the rule")

    return FiniteSet(*map(value, members))

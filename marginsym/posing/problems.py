"""Read eta, the posteriors, the class laws or a table, and choose the kind of problem that they pose.

Each function returns the problem, and its arguments made exact and free of text.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from types import ModuleType
from typing import Any

from sympy import Expr, Rational, S, Symbol

from marginsym import laws
from marginsym.decision.population import check_priors
from marginsym.errors import InvalidInput, brief, brief_list
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact_expression
from marginsym.laws.own import OWN_LAWS
from marginsym.laws.rebuilding import in_positions, with_all_labels
from marginsym.posing.arguments import with_features
from marginsym.posing.recipe import BINARY, place_of
from marginsym.posing.text import Texts
from marginsym.problems.labelled import Entry, TableProblem
from marginsym.problems.line import LineByClasses, LineByPosteriors
from marginsym.problems.problem import Problem
from marginsym.problems.product import FiniteByClasses, FiniteByPosteriors, are_finite

ProblemAndInputs = tuple[Problem, tuple[Any, ...]]
_SHAPE = "{value: (probability, eta)} or {value: (probability, {label: posterior, ...})}"


def by_eta(texts: Texts, eta: object, *given: object) -> ProblemAndInputs:
    all_laws, [formula] = _formulas(texts, {"eta": eta}, given)
    return _by_posteriors(BINARY, [formula], all_laws), (formula, *all_laws)


def by_posteriors(texts: Texts, posteriors: object, *given: object) -> ProblemAndInputs:
    if not isinstance(posteriors, Mapping) or len(posteriors) < 2:
        raise InvalidInput(f"the posteriors are a dict {{label: formula, ...}} of two or more, not {brief(posteriors)}")
    named = {f"the posterior of {brief(repr(label))}": formula for label, formula in posteriors.items()}
    all_laws, formulas = _formulas(texts, named, given)
    return _by_posteriors(tuple(posteriors), formulas, all_laws), (
        dict(zip(posteriors, formulas, strict=True)),
        *all_laws,
    )


def _formulas(
    texts: Texts, named: Mapping[str, object], given: Sequence[object]
) -> tuple[tuple[object, ...], list[Expr]]:
    """The laws, with those of the random variables in the formulas, and the formulas in plain symbols."""
    all_laws = [law for one in given for law in (texts.laws(one) if isinstance(one, str) else texts.laws([one]))]
    formulas = []
    for name, formula in named.items():
        plain, inside = laws.in_features(texts.value(formula, "formula"))
        formulas.append(exact_expression(plain, name))
        all_laws += [law for law in inside if law not in all_laws]
    if not all_laws:
        raise InvalidInput("a model needs the law of each feature, as in Model(x, Uniform(x, 0, 1))")
    return tuple(all_laws), formulas


def _by_posteriors(labels: tuple[Hashable, ...], formulas: Sequence[Expr], given: tuple[object, ...]) -> Problem:
    features, categories = _features(given), laws.categories_of(given)
    parameters = {symbol.name for law in given for symbol in laws.parameters(law)}
    plain = [
        with_features(own, features, {symbol.name: symbol for symbol in symbols_of(own) if symbol.name in parameters})
        for own in formulas
    ]
    if categories:
        plain, given = (
            [in_positions(f, categories) for f in plain],
            tuple(with_all_labels(law, categories) for law in given),
        )
    if len(features) == 1 and not categories:
        return LineByPosteriors(labels, tuple(plain), given)
    return (FiniteByPosteriors if are_finite(given) else _space().SpaceByPosteriors)(labels, tuple(plain), given)


def by_classes(texts: Texts, first: object, second: object, prior: object) -> ProblemAndInputs:
    if isinstance(first, Mapping):
        if second is not None and prior is not None:
            raise InvalidInput("give the priors once, as in Model.from_classes({'a': law, 'b': law}, prior={...})")
        given, prior = first, second if prior is None else prior
    elif second is None or _is_a_law(prior):
        raise InvalidInput(
            "from_classes takes two laws and the prior of the second; for any number of classes, write "
            "Model.from_classes({'a': law, 'b': law, 'c': law}, prior={'a': 1/2, 'b': 1/4, 'c': 1/4})"
        )
    else:
        given = dict(zip(BINARY, (first, second), strict=True))
    if len(given) < 2:
        raise InvalidInput(f"a model needs two or more classes, but there {'is one' if given else 'are none'}")
    labels, classes = tuple(given), [texts.laws(own) for own in given.values()]
    priors = _priors(texts, labels, prior)
    arguments = dict(zip(labels, classes, strict=True)), dict(zip(labels, priors, strict=True))
    return _by_classes(labels, classes, priors), arguments


def _is_a_law(value: object) -> bool:
    first = value[0] if isinstance(value, list | tuple) and value else value
    return isinstance(first, OWN_LAWS) or hasattr(first, "pspace") or (isinstance(first, str) and "~" in first)


def _priors(texts: Texts, labels: tuple[Hashable, ...], prior: object) -> tuple[Expr, ...]:
    if prior is None:
        return (Rational(1, len(labels)),) * len(labels)
    if isinstance(prior, list | tuple) and len(prior) == len(labels):
        prior = dict(zip(labels, prior, strict=True))
    if isinstance(prior, Mapping):
        given = {
            place_of(label, labels, "label"): exact_expression(texts.value(p), "a prior") for label, p in prior.items()
        }
        if missing := [label for place, label in enumerate(labels) if place not in given]:
            raise InvalidInput(f"the prior of {brief_list(missing)} is missing")
        found = tuple(given[place] for place in range(len(labels)))
    elif len(labels) == 2:
        second = exact_expression(texts.value(prior), "the prior")
        found = 1 - second, second
    else:
        raise InvalidInput(f"with {len(labels)} classes, prior is a dict with the probability of each label")
    if not any(map(symbols_of, found)):
        check_priors(labels, found)
    return found


def _by_classes(labels: tuple[Hashable, ...], classes: list[tuple[object, ...]], priors: tuple[Expr, ...]) -> Problem:
    features = [_features(own) for own in classes]
    for label, own in zip(labels, features, strict=True):
        if set(own) != set(features[0]) or not own:
            first, other = (", ".join(sorted(map(str, side))) or "none" for side in (features[0], own))
            raise InvalidInput(
                f"all classes need laws of the same features, but class {brief(repr(labels[0]))} has {first} and "
                f"class {brief(repr(label))} has {other}"
            )
    every = [law for own in classes for law in own]
    if categories := laws.categories_of(every):
        classes = [tuple(with_all_labels(law, categories) for law in own) for own in classes]
    elif len(features[0]) == 1:
        return LineByClasses(labels, tuple(classes), priors)
    if not are_finite(law for own in classes for law in own):
        return _space().SpaceByClasses(labels, tuple(classes), priors)
    by_feature = (dict(zip(names, own, strict=True)) for names, own in zip(features, classes, strict=True))
    return FiniteByClasses(labels, tuple(tuple(own[x] for x in features[0]) for own in by_feature), priors)


def by_table(texts: Texts, table: object) -> ProblemAndInputs:
    if not isinstance(table, Mapping) or not table:
        raise InvalidInput(f"a table is a dict {_SHAPE} with at least one row, not {brief(repr(table))}")
    rows = {value: _row(texts, value, pair) for value, pair in table.items()}
    if not any(isinstance(own, dict) for _, own in rows.values()):
        return TableProblem(BINARY, tuple(Entry(value, mass, (1 - eta, eta)) for value, (mass, eta) in rows.items())), (
            rows,
        )
    if plain := [value for value, (_, own) in rows.items() if not isinstance(own, dict)]:
        raise InvalidInput(f"some rows of the table name their labels, so those of {brief_list(plain)} must too")
    labels = tuple({label: None for _, own in rows.values() for label in own})
    if len(labels) < 2:
        raise InvalidInput("a model needs two or more labels; give another the posterior 0")
    entries = (
        Entry(value, mass, tuple(own.get(label, S.Zero) for label in labels)) for value, (mass, own) in rows.items()
    )
    return TableProblem(labels, tuple(entries)), (rows,)


def _row(texts: Texts, value: Hashable, pair: Any) -> tuple[Expr, Any]:
    try:
        if isinstance(pair, str | bytes | Mapping | set | frozenset):
            raise TypeError
        mass, posteriors = pair
    except (TypeError, ValueError):
        raise InvalidInput(f"a table is a dict {_SHAPE}, but {brief(repr(value))} has {brief(repr(pair))}") from None
    try:
        if isinstance(posteriors, Mapping):
            own = {label: exact_expression(texts.value(p), "a posterior") for label, p in posteriors.items()}
        else:
            own = exact_expression(texts.value(posteriors), "eta")
        return exact_expression(texts.value(mass), "the probability"), own
    except InvalidInput as error:
        raise InvalidInput(f"in the row {brief(repr(value))}, {error}") from None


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

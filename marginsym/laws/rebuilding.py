"""Laws as the user gave them, built again: with values for their parameters, or with the same labels in each class."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from sympy import Basic, ConditionSet, Eq, Expr, FiniteSet, Ne, ProductSet, S, Set, Symbol

from marginsym.errors import InvalidInput
from marginsym.exact.calculus import involves
from marginsym.laws.own import Categorical, Density, JointNormal, Mixture, Truncated, UniformOn, features
from marginsym.sympy_internals import raw_node


def with_values(thing: Any, values: Mapping[str, Expr]) -> Any:
    """A law, a SymPy object or a container of them, with a value for each symbol of these names."""
    if isinstance(thing, list | tuple):
        return type(thing)(with_values(member, values) for member in thing)
    if isinstance(thing, dict):
        return {key: with_values(member, values) for key, member in thing.items()}
    if isinstance(thing, Mixture):
        return Mixture(*with_values(thing.components, values))
    if isinstance(thing, UniformOn):
        return UniformOn(with_values(thing.region, values), *thing.features)
    if isinstance(thing, Density):
        return Density(with_values(thing.density, values), with_values(thing.region, values), *thing.features)
    if isinstance(thing, Categorical):
        return Categorical(thing.features[0], with_values(dict(thing.masses), values))
    if isinstance(thing, Truncated):
        return Truncated(*with_values((thing.laws, thing.condition), values))
    if isinstance(thing, JointNormal):
        return JointNormal(thing.features, *with_values((thing.normal.mean, thing.normal.covariance), values))
    if not isinstance(thing, Basic):
        return thing
    return thing.xreplace({symbol: values[symbol.name] for symbol in thing.atoms(Symbol) if symbol.name in values})


def categories_of(laws: Iterable[object]) -> dict[Symbol, tuple[Hashable, ...]]:
    """The labels of each categorical feature, in the order in which they first occur."""
    found: dict[Symbol, dict[Hashable, None]] = {}
    for law in (simple for whole in laws for simple in _simple_laws(whole)):
        if isinstance(law, Categorical):
            found.setdefault(law.features[0], {}).update((label, None) for label, _ in law.masses)
    return {feature: tuple(labels) for feature, labels in found.items()}


def _simple_laws(law: object) -> Iterator[object]:
    inner = (
        [part for _, part in law.components]
        if isinstance(law, Mixture)
        else law.laws
        if isinstance(law, Truncated)
        else ()
    )
    yield from (simple for part in inner for simple in _simple_laws(part)) if inner else [law]


def with_all_labels(law: Any, categories: Mapping[Symbol, tuple[Hashable, ...]]) -> object:
    """With every label of each categorical feature, in their order, so that a position means one label in all laws."""
    if isinstance(law, Categorical):
        masses = dict(law.masses)
        return Categorical(law.features[0], {label: masses.get(label, S.Zero) for label in categories[law.features[0]]})
    if isinstance(law, Mixture):
        return Mixture(*((weight, with_all_labels(part, categories)) for weight, part in law.components))
    if isinstance(law, Truncated):
        return Truncated(
            [with_all_labels(part, categories) for part in law.laws], in_positions(law.condition, categories)
        )
    if mixed_up := [feature for feature in features(law) if feature in categories]:
        raise InvalidInput(f"the feature {mixed_up[0]} is categorical in one law, so it must be so in all")
    return law


def in_positions(formula: Basic, categories: Mapping[Symbol, tuple[Hashable, ...]]) -> Basic:
    """With Eq(sky, sun) as an equation for the label's position. A categorical feature can stand in nothing else."""
    if formula.is_Symbol and formula in categories:
        raise InvalidInput(f"the values of {formula} are labels, so it can only be compared with one by = or ≠")
    if categories and isinstance(formula, ConditionSet):
        placed = raw_node(ConditionSet, formula.sym, in_positions(formula.condition, categories), formula.base_set)
        return _with_sides(placed, dict.fromkeys(categories, S.Reals))
    if not involves(formula, categories):
        return formula
    if isinstance(formula, Eq | Ne):
        feature, label = formula.args if formula.lhs in categories else formula.args[::-1]
        if feature in categories:
            names = [str(own) for own in categories[feature]]
            if str(label) not in names:
                raise InvalidInput(f"{feature} has no value {label}; it has {', '.join(names)}")
            return formula.func(feature, names.index(str(label)))
    return formula.func(*(in_positions(part, categories) for part in formula.args))


def in_labels(answer: Basic, categories: Mapping[Symbol, tuple[Hashable, ...]]) -> Basic:
    """The other way round, with a symbol for each label."""
    places = (node for node in answer.atoms(Eq, Ne) if node.lhs in categories and node.rhs.is_Integer)
    named = answer.xreplace({node: node.func(node.lhs, Symbol(str(categories[node.lhs][node.rhs]))) for node in places})
    if not isinstance(named, ConditionSet):
        return named
    return _with_sides(named, {x: FiniteSet(*(Symbol(str(label)) for label in own)) for x, own in categories.items()})


def _with_sides(found: ConditionSet, sides: Mapping[Symbol, Set]) -> ConditionSet:
    """With other ranges for some of the features."""
    if not isinstance(found.base_set, ProductSet):
        return found
    base = raw_node(ProductSet, *(sides.get(x, own) for x, own in zip(found.sym, found.base_set.args, strict=True)))
    return raw_node(ConditionSet, found.sym, found.condition, base)

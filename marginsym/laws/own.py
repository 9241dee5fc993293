"""The laws that `sympy.stats` lacks, and the features and parameters of any law."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Basic, Expr, S, Set, Symbol, Tuple
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact_expression
from marginsym.exact.signs.sign import sign
from marginsym.laws.needs import check_finite, unit_total
from marginsym.laws.normal import Gaussian, checked_normal, gaussian
from marginsym.laws.variables import argument_of, in_features, is_gaussian, plainly, variable_features
from marginsym.limits import guarded


@dataclass(frozen=True, init=False, repr=False)
class Mixture:
    """Each law with the probability before it. The laws share their features, and the weights sum to 1.

    >>> from sympy.stats import FiniteRV, Uniform
    >>> Mixture((0.25, FiniteRV("x", {0: 1})), (0.75, Uniform("x", -1, 1)))
    Mixture((1/4, FiniteRV(x, {0: 1})), (3/4, Uniform(x, -1, 1)))
    """

    components: tuple[tuple[Expr, object], ...]
    features: tuple[Symbol, ...]
    # What the weights need of their parameters.
    conditions: tuple[Boolean, ...]

    def __init__(self, *components: tuple[object, object]) -> None:
        vars(self).update(guarded(lambda: _mixture_fields(components)), as_typed=components)

    def __repr__(self) -> str:
        return f"Mixture({', '.join(f'({weight}, {_shown(law)})' for weight, law in self.components)})"


@dataclass(frozen=True, init=False, repr=False)
class UniformOn:
    """The uniform law of the symbols on the region where a condition holds.

    >>> from sympy.abc import x, y
    >>> UniformOn(x**2 + y**2 <= 1, x, y)
    UniformOn(x**2 + y**2 <= 1, x, y)
    """

    region: Boolean
    features: tuple[Symbol, ...]

    def __init__(self, region: Boolean, *symbols: Symbol) -> None:
        names = _symbols(symbols, "UniformOn(x**2 + y**2 <= 1, x, y)")
        condition = guarded(lambda: _region(region, names))
        for name in names:
            if name not in symbols_of(condition):
                raise InvalidInput(
                    f"a uniform law needs a bounded region, but {brief(condition)} does not bound {name}"
                )
        vars(self).update(region=condition, features=names)

    def __repr__(self) -> str:
        return _call("UniformOn", self.region, *self.features)


@dataclass(frozen=True, init=False, repr=False)
class Density:
    """The law with the density `q` on a region, and 0 outside it. A model proves that it integrates to 1.

    >>> from sympy.abc import x, y
    >>> Density(2.0, (x >= 0) & (y >= 0) & (x + y <= 1), x, y)
    Density(2, (x >= 0) & (y >= 0) & (x + y <= 1), x, y)
    """

    density: Expr
    region: Boolean
    features: tuple[Symbol, ...]

    def __init__(self, q: Expr | float, region: Boolean, *symbols: Symbol) -> None:
        names = _symbols(symbols, "Density(2*x, (x >= 0) & (x <= 1), x)")
        density, condition = guarded(lambda: (_density(q, names), _region(region, names)))
        vars(self).update(density=density, region=condition, features=names)

    def __repr__(self) -> str:
        return _call("Density", self.density, self.region, *self.features)


@dataclass(frozen=True, init=False, repr=False)
class Categorical:
    """A feature whose values are labels, each with its probability.

    >>> Categorical("sky", {"sun": 0.75, "rain": 0.25})
    Categorical(sky, {'sun': 3/4, 'rain': 1/4})
    """

    features: tuple[Symbol, ...]
    masses: tuple[tuple[Hashable, Expr], ...]

    def __init__(self, name: str | Symbol, probabilities: Mapping[Any, object]) -> None:
        own = _symbols([Symbol(name) if isinstance(name, str) and name else name], 'Categorical("sky", {"sun": 1})')
        if not isinstance(probabilities, Mapping) or not probabilities:
            raise InvalidInput(
                f"the law of {name} needs a dict of labels and probabilities, not {brief(probabilities)}"
            )
        subject = f"a probability of {name}"
        masses = guarded(lambda: tuple((label, argument_of(p, own, subject)) for label, p in probabilities.items()))
        vars(self).update(features=own, masses=masses, as_typed=[*probabilities.values()])

    def __repr__(self) -> str:
        return _call("Categorical", *self.features, dict(self.masses))


@dataclass(frozen=True, init=False, repr=False)
class Truncated:
    """A law, or a list of independent laws, given that a condition holds.

    >>> from sympy.abc import x
    >>> from sympy.stats import Normal
    >>> Truncated(Normal(x, 0, 1), x > 0)
    Truncated(Normal(x, 0, 1), x > 0)
    """

    laws: tuple[object, ...]
    condition: Boolean
    features: tuple[Symbol, ...]

    def __init__(self, law: object, condition: object) -> None:
        given = tuple(law) if isinstance(law, list | tuple) else (law,)
        names = _symbols(all_features(given), "Truncated([Normal(x, 0, 1), Normal(y, 0, 1)], x < y)")
        plain = in_features(condition)[0] if isinstance(condition, Basic) else condition
        vars(self).update(laws=given, condition=guarded(lambda: _region(plain, names)), features=names)

    def __repr__(self) -> str:
        shown = ", ".join(map(_shown, self.laws))
        return _call("Truncated", shown if len(self.laws) == 1 else f"[{shown}]", self.condition)


@dataclass(frozen=True, init=False, repr=False)
class JointNormal:
    """A normal vector whose coordinates are the given symbols.

    >>> from sympy.abc import x, y
    >>> JointNormal((x, y), [0, 1], [[1, 0.5], [0.5, 1]])
    JointNormal((x, y), [0, 1], [[1, 1/2], [1/2, 1]])
    """

    normal: Gaussian
    features: tuple[Symbol, ...]

    def __init__(self, symbols: Sequence[Symbol], mean: object, covariance: object) -> None:
        example = "JointNormal((x, y), [0, 0], [[1, 0], [0, 1]])"
        names = _symbols(symbols if isinstance(symbols, list | tuple | Tuple) else [symbols], example)
        vars(self).update(
            normal=guarded(lambda: checked_normal(names, mean, covariance)), features=names, as_typed=(mean, covariance)
        )

    def __repr__(self) -> str:
        return _call("JointNormal", self.features, list(self.normal.mean), list(map(list, self.normal.covariance)))


OWN_LAWS = Mixture, UniformOn, Density, Categorical, Truncated, JointNormal


def gaussian_of(law: object) -> Gaussian | None:
    """The mean and covariance of a `JointNormal` or a `MultivariateNormal`."""
    return law.normal if isinstance(law, JointNormal) else gaussian(law) if is_gaussian(law) else None


def features(law: object) -> tuple[Symbol, ...]:
    """The plain symbols that a law is about. What is no law is refused.

    >>> from sympy.stats import MultivariateNormal
    >>> features(MultivariateNormal("X", [0, 0], [[1, 0], [0, 1]]))
    (X[0], X[1])
    """
    return law.features if isinstance(law, OWN_LAWS) else variable_features(law)


def all_features(given: Iterable[object]) -> tuple[Symbol, ...]:
    """Those of several independent laws, in order."""
    return tuple(feature for law in given for feature in features(law))


def parameters(law: object) -> frozenset[Symbol]:
    """The other symbols in a law, with their assumptions.

    >>> from sympy.abc import mu, x
    >>> from sympy.stats import Normal
    >>> parameters(Normal(x, mu, 1))
    frozenset({mu})
    """
    if isinstance(law, Mixture):
        return frozenset().union(*(symbols_of(weight) | parameters(part) for weight, part in law.components))
    formulas: Sequence[object]
    if isinstance(law, UniformOn | Density):
        formulas = (law.region, law.density) if isinstance(law, Density) else (law.region,)
    elif isinstance(law, Truncated):
        formulas = [law.condition, *(symbol for part in law.laws for symbol in parameters(part))]
    elif isinstance(law, Categorical):
        formulas = [mass for _, mass in law.masses]
    elif isinstance(law, JointNormal):
        formulas = [entry for row in (law.normal.mean, *law.normal.covariance) for entry in row]
    else:
        formulas = law.pspace.distribution.args  # type: ignore[attr-defined]
    found = frozenset().union(*(symbols_of(formula) for formula in formulas if isinstance(formula, Basic)))
    return frozenset(symbol for symbol in found if all(symbol.name != own.name for own in features(law)))


def _mixture_fields(components: Sequence[object]) -> dict[str, object]:
    pairs = [pair for pair in components if isinstance(pair, tuple | list) and len(pair) == 2]
    if not pairs or len(pairs) != len(components) or any(isinstance(pair[0], tuple | list) for pair in pairs):
        raise InvalidInput(
            "a mixture takes (weight, law) pairs: Mixture((0.3, Normal(x, 0, 1)), (0.7, Normal(x, 2, 1)))"
        )
    shared = features(pairs[0][1])
    for _, law in pairs:
        if set(features(law)) != set(shared):
            first, other = (", ".join(map(str, names)) for names in (shared, features(law)))
            raise InvalidInput(
                f"the laws of a mixture must share their features, but one has {first} and one has {other}"
            )
    weights = [argument_of(weight, shared, "a weight of the mixture") for weight, _ in pairs]
    for weight in weights:
        check_finite(weight, "each weight of a mixture")
    return {
        "components": tuple((weight, law) for weight, (_, law) in zip(weights, pairs, strict=True)),
        "features": shared,
        "conditions": unit_total(weights, "the weights of a mixture"),
    }


def _symbols(symbols: Sequence[object], example: str) -> tuple[Symbol, ...]:
    names = [symbol.name for symbol in symbols if isinstance(symbol, Symbol)]
    if not names or len(set(names)) != len(symbols):
        raise InvalidInput(f"name each feature once, by its symbol, as in {example}; given: {brief(list(symbols))}")
    return tuple(map(Symbol, names))


def _region(region: object, names: tuple[Symbol, ...]) -> Boolean:
    condition = plainly(region, names, "the region") if isinstance(region, Basic | bool) else region
    if isinstance(condition, Set) and len(names) == 1:
        condition = condition.as_relational(names[0])
    if not isinstance(condition, Boolean) or isinstance(condition, Expr):
        raise InvalidInput(f"the region must be a condition, such as (x >= 0) & (x <= 1), not {brief(region)}")
    if condition is S.false:
        raise InvalidInput("the region is empty")
    return condition


def _density(q: object, names: tuple[Symbol, ...]) -> Expr:
    density = exact_expression(plainly(q, names, "the density"), "the density")
    if not symbols_of(density):
        check_finite(density, "the density")
        if sign(density) <= 0:
            raise InvalidInput(f"a density must integrate to 1 and never be negative, but this one is {density}")
    return density


def _call(name: str, *arguments: object) -> str:
    return f"{name}({', '.join(brief(argument, 80) for argument in arguments)})"


def _shown(law: object) -> str:
    if not isinstance(law, Basic):
        return repr(law)
    distribution = law.pspace.distribution
    name = type(distribution).__name__.replace("DistributionHandmade", "RV").removesuffix("Distribution")
    arguments = ("...",) if name in ("ContinuousRV", "DiscreteRV") else distribution.args
    return brief(_call(name, law.symbol, *arguments))

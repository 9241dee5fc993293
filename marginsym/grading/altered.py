"""Models as a student might mistake them. They need not be valid, and their answers are only compared, never shown."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, fields, replace
from typing import Any

from sympy import Expr, Mul, S, Symbol, sqrt
from sympy.stats import Normal
from sympy.stats.crv_types import NormalDistribution
from sympy.stats.rv import RandomSymbol

from marginsym.errors import Unsupported
from marginsym.exact.calculus import separate, symbols_of
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.geometry.base import Geometry, Problem
from marginsym.geometry.costs import Costs
from marginsym.laws import Mixture
from marginsym.line.geometry import LineGeometry
from marginsym.line.segment import LENGTH, Site
from marginsym.line.slopes import Slope
from marginsym.model import Model

Change = Callable[[Sequence[Slope]], list[Slope]]


def left_sides(slopes: Sequence[Slope]) -> list[Slope]:
    return [slope for slope in slopes if _contact_side(slope) <= 0]


def right_sides(slopes: Sequence[Slope]) -> list[Slope]:
    return [slope for slope in slopes if _contact_side(slope) >= 0]


def without_tails(slopes: Sequence[Slope]) -> list[Slope]:
    return [slope for slope in slopes if not is_infinite(_where_the_margin_vanishes(slope))]


def _where_the_margin_vanishes(slope: Slope) -> Expr | None:
    branch = slope.branch
    if not branch.direction or sign(slope.extremes[0]):
        return None
    return branch.low if branch.direction > 0 else branch.high


def _contact_side(slope: Slope) -> int:
    point = _where_the_margin_vanishes(slope)
    return 0 if point is None or is_infinite(point) else slope.branch.direction


def without_density(slopes: Sequence[Slope]) -> list[Slope]:
    return [_weighted(slope, S.One) for slope in slopes]


def without_constant(slopes: Sequence[Slope]) -> list[Slope]:
    return [_weighted(slope, separate(slope.segment.site.density, slope.segment.x, Mul)[1]) for slope in slopes]


def _weighted(slope: Slope, density: Expr) -> Slope:
    segment = slope.segment
    if segment.measure is not LENGTH or density == segment.site.density:
        return slope
    return replace(slope, segment=replace(segment, site=Site(segment.site.eta, density)))


@dataclass(frozen=True)
class _Changed:
    """A problem on the line, with the monotone parts of its margin changed."""

    problem: Problem
    change: Change
    # Without parameters, the true geometry need not be found again.
    known: Geometry | None

    @property
    def features(self) -> tuple[Symbol, ...]:
        return self.problem.features

    @property
    def parameters(self) -> frozenset[Symbol]:
        return self.problem.parameters

    def eta(self) -> object:
        return self.problem.eta()

    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> Geometry:
        true = self.known or self.problem.geometry(costs, values)
        if not isinstance(true, LineGeometry):
            raise Unsupported("this slip needs a model on the line")
        slopes = self.change(true.slopes)
        if not self.parameters and slopes == true.slopes:
            raise Unsupported("this slip changes nothing")
        geometry = LineGeometry.__new__(LineGeometry)
        geometry.costs, geometry.slopes, geometry.layout = costs, slopes, copy(true.layout)
        geometry.layout.stretches = geometry.layout.segments = [slope.segment for slope in slopes]
        geometry.layout.parts = [[slope.segment] for slope in slopes]
        return geometry


def with_slopes(model: Model, change: Change) -> Model:
    family = model._family
    return _rebuilt(model, _Changed(family.problem, change, None if family.symbols else family.geometry(None)))


@dataclass(frozen=True)
class _Instance:
    """A problem with a number for each of its parameters."""

    problem: Problem
    values: Mapping[Symbol, Expr]

    @property
    def features(self) -> tuple[Symbol, ...]:
        return self.problem.features

    @property
    def parameters(self) -> frozenset[Symbol]:
        return frozenset()

    def eta(self) -> object:
        return self.problem.eta()

    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> Geometry:
        return self.problem.geometry(costs, self.values)


def with_parameters(model: Model, values: Mapping[Symbol, Expr]) -> Model:
    """The model at one allowed value of each parameter."""
    family, by_name = model._family, {symbol.name: value for symbol, value in values.items()}
    costs = family.costs.false_positive, family.costs.false_negative
    spellings = {symbol: by_name[symbol.name] for symbol in family.problem.parameters.union(*map(symbols_of, costs))}
    positive, negative = (cost.xreplace(spellings) for cost in costs)
    options = {"false_positive_cost": positive, "false_negative_cost": negative, "time_limit": model.time_limit}
    return Model._of(_Instance(family.problem, spellings), options)


def _rebuilt(model: Model, problem: Problem | None = None, costs: Costs | None = None) -> Model:
    family = model._family
    costs = costs or family.costs
    options = {"false_positive_cost": costs.false_positive, "false_negative_cost": costs.false_negative}
    return Model._of(problem or family.problem, {**options, "assume": family.assume, "time_limit": model.time_limit})


def with_other_deviations(model: Model) -> Iterator[Model]:
    """With the deviation of each normal law taken for its variance, and the other way round."""
    problem = model._family.problem
    for mistaken in (sqrt, lambda deviation: deviation**2):
        if (other := _with_deviations(problem, mistaken)) is not problem:
            yield _rebuilt(model, other)


def _with_deviations(part: Any, mistaken: Callable[[Expr], Expr]) -> Any:
    """A problem or any part of it, which is the same object if nothing in it changes."""
    if isinstance(part, RandomSymbol):
        law: Any = getattr(part.pspace, "distribution", None)
        is_normal = isinstance(law, NormalDistribution) and law.std != 1
        return Normal(part.symbol, law.mean, mistaken(law.std)) if is_normal else part
    if type(part) is tuple:
        new = tuple(_with_deviations(member, mistaken) for member in part)
        return part if all(a is b for a, b in zip(new, part, strict=True)) else new
    if isinstance(part, Mixture):
        new = _with_deviations(part.components, mistaken)
        return part if new is part.components else Mixture(*new)
    if not hasattr(part, "geometry"):
        return part
    old = tuple(getattr(part, item.name) for item in fields(part))
    new = _with_deviations(old, mistaken)
    return part if new is old else type(part)(*new)


def with_priors_swapped(model: Model) -> Iterator[Model]:
    return _with_prior(model, lambda prior: 1 - prior)


def with_even_priors(model: Model) -> Iterator[Model]:
    return _with_prior(model, lambda _: S.Half)


def _with_prior(model: Model, mistaken: Callable[[Expr], Expr]) -> Iterator[Model]:
    whole = model._family.problem
    problem: Any = whole.problem if isinstance(whole, _Instance) else whole
    name = "formula" if len(getattr(problem, "sides", ())) == 2 else "prior"
    if (prior := getattr(problem, name, S.Half)) != S.Half:
        problem = replace(problem, **{name: mistaken(prior)})
        yield _rebuilt(model, replace(whole, problem=problem) if isinstance(whole, _Instance) else problem)


def with_costs_swapped(model: Model) -> Iterator[Model]:
    costs = model._family.costs
    if costs.false_positive != costs.false_negative:
        yield _rebuilt(model, costs=Costs(costs.false_negative, costs.false_positive))


def without_costs(model: Model) -> Iterator[Model]:
    if not model._family.costs.are_plain:
        yield _rebuilt(model, costs=Costs())

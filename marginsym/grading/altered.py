"""Models as a student might mistake them. They need not be valid, and their answers are only compared, never shown."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sympy import Expr, Mul, S, Symbol, sqrt
from sympy.stats import Normal
from sympy.stats.crv_types import NormalDistribution
from sympy.stats.rv import RandomSymbol

from marginsym.decision.losses import LossTable
from marginsym.decision.population import Population
from marginsym.errors import Unsupported
from marginsym.exact.calculus import separate
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.geometry.base import Geometry
from marginsym.geometry.line import LineGeometry
from marginsym.laws import Mixture
from marginsym.probability.cut import Cut
from marginsym.probability.line.monotone import MonotonePart
from marginsym.probability.line.segment import LENGTH
from marginsym.problems.problem import ByClasses, ByPosteriors, Problem
from marginsym.questions.families.family import Family

Alteration = Callable[[Sequence[MonotonePart]], list[MonotonePart]]


def left_sides(parts: Sequence[MonotonePart]) -> list[MonotonePart]:
    return [part for part in parts if _contact_side(part) <= 0]


def right_sides(parts: Sequence[MonotonePart]) -> list[MonotonePart]:
    return [part for part in parts if _contact_side(part) >= 0]


def without_tails(parts: Sequence[MonotonePart]) -> list[MonotonePart]:
    return [part for part in parts if not is_infinite(_where_the_margin_vanishes(part))]


def _where_the_margin_vanishes(part: MonotonePart) -> Expr | None:
    branch = part.branch
    if not branch.direction or sign(part.extremes[0]):
        return None
    return branch.low if branch.direction > 0 else branch.high


def _contact_side(part: MonotonePart) -> int:
    point = _where_the_margin_vanishes(part)
    return 0 if point is None or is_infinite(point) else part.branch.direction


def without_density(parts: Sequence[MonotonePart]) -> list[MonotonePart]:
    return [_weighted(part, S.One) for part in parts]


def without_constant(parts: Sequence[MonotonePart]) -> list[MonotonePart]:
    return [_weighted(part, separate(part.segment.density, part.segment.x, Mul)[1]) for part in parts]


def _weighted(part: MonotonePart, density: Expr) -> MonotonePart:
    segment = part.segment
    if segment.measure is not LENGTH or density == segment.density:
        return part
    return part.with_density(density)


@dataclass(frozen=True)
class _Altered(Problem):
    """A problem that is posed as another one is, but has its own geometry."""

    problem: Problem

    @property
    def features(self) -> tuple[Symbol, ...]:
        return self.problem.features

    @property
    def parameters(self) -> frozenset[Symbol]:
        return self.problem.parameters

    @property
    def labels(self) -> tuple[Hashable, ...]:  # type: ignore[override]
        return self.problem.labels

    def posterior(self, label: int) -> object:
        return self.problem.posterior(label)

    def population(self, values: Mapping[Symbol, Expr]) -> Population:
        return self.problem.population(values)


@dataclass(frozen=True)
class _Changed(_Altered):
    """A problem on the line, with the monotone parts of its margin changed."""

    change: Alteration
    # Without parameters, the true geometry need not be found again.
    known: Geometry | None

    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> Geometry:
        true = self.known or self.problem.geometry(cut, values)
        if not isinstance(true, LineGeometry):
            raise Unsupported("this slip needs a model on the line")
        parts = self.change(true.monotone_parts)
        if not self.parameters and parts == true.monotone_parts:
            raise Unsupported("this slip changes nothing")
        return true.with_monotone_parts(parts)


@dataclass(frozen=True)
class _WithValues(_Altered):
    """A problem with a number for each of its parameters."""

    values: Mapping[Symbol, Expr]

    @property
    def parameters(self) -> frozenset[Symbol]:
        return frozenset()

    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> Geometry:
        return self.problem.geometry(cut, self.values)

    def population(self, values: Mapping[Symbol, Expr]) -> Population:
        return self.problem.population(self.values)


def with_monotone_parts(family: Family, change: Alteration) -> Family:
    if len(family.losses.rows) != 2 or len(family.losses.labels) != 2:
        raise Unsupported("this slip needs a threshold for eta")
    return family.altered(_Changed(family.problem, change, None if family.symbols else family.instance(None).geometry))


def with_parameters(family: Family, values: Mapping[Symbol, Expr]) -> Family:
    """The model at one allowed value of each parameter."""
    by_name = {symbol.name: value for symbol, value in values.items()}
    spellings = {symbol: by_name[symbol.name] for symbol in family.problem.parameters | family.losses.symbols}
    return Family(_WithValues(family.problem, spellings), family.losses.at(spellings), S.true, family.margin_scale)


def _restated(family: Family, change: Callable[[Problem], Problem]) -> Iterator[Family]:
    """With a change in what the user posed, unless it changes nothing."""
    old = family.problem
    new = replace(old, problem=change(old.problem)) if isinstance(old, _WithValues) else change(old)
    if new != old:
        yield family.altered(new)


def with_other_deviations(family: Family) -> Iterator[Family]:
    """With the deviation of each normal law taken for its variance, and the other way round."""
    for mistaken in (sqrt, lambda deviation: deviation**2):
        yield from _restated(family, partial(_with_laws, partial(_with_deviation, mistaken)))


def _with_laws(change: Callable[[object], object], problem: Problem) -> Problem:
    if isinstance(problem, ByClasses):
        return replace(problem, classes=tuple(tuple(map(change, own)) for own in problem.classes))
    return replace(problem, laws=tuple(map(change, problem.laws))) if isinstance(problem, ByPosteriors) else problem


def _with_deviation(mistaken: Callable[[Expr], Expr], law: Any) -> object:
    if isinstance(law, Mixture):
        return Mixture(*((weight, _with_deviation(mistaken, part)) for weight, part in law.components))
    if isinstance(law, RandomSymbol) and isinstance(normal := law.pspace.distribution, NormalDistribution):
        return law if normal.std == 1 else Normal(law.symbol, normal.mean, mistaken(normal.std))
    return law


def with_priors_swapped(family: Family) -> Iterator[Family]:
    return _restated(family, partial(_with_priors, lambda priors: priors[::-1]))


def with_even_priors(family: Family) -> Iterator[Family]:
    return _restated(family, partial(_with_priors, lambda priors: (S.One / len(priors),) * len(priors)))


def _with_priors(mistaken: Callable[[tuple[Expr, ...]], tuple[Expr, ...]], problem: Problem) -> Problem:
    return replace(problem, priors=mistaken(problem.priors)) if isinstance(problem, ByClasses) else problem


def with_costs_swapped(family: Family) -> Iterator[Family]:
    """With the rows of a square loss table taken for its columns."""
    losses = family.losses
    if losses.actions == losses.labels and (swapped := tuple(zip(*losses.rows, strict=True))) != losses.rows:
        yield family.altered(losses=replace(losses, rows=swapped))


def with_the_full_margin(family: Family) -> Iterator[Family]:
    if family.margin_scale != 1:
        yield Family(family.problem, family.losses, family.assume, S.One)


def without_costs(family: Family) -> Iterator[Family]:
    losses = family.losses
    if losses.actions == losses.labels and not losses.is_zero_one:
        yield family.altered(losses=LossTable.zero_one(losses.labels))

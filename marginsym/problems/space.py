"""Models with several features as the user posed them, with their parameters still open."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from sympy import And, Expr, S, Symbol, Tuple

from marginsym.cells import Cell, merge
from marginsym.decision.population import Population
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.geometry.base import Geometry
from marginsym.geometry.line import LineGeometry
from marginsym.geometry.space.geometry import SpaceGeometry
from marginsym.geometry.space.strata import Strata, Stratum
from marginsym.laws.data import LineLaw
from marginsym.narration.actions import by_bayes_theorem
from marginsym.narration.space import describe_laws
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Distribution
from marginsym.probability.line.joint import Classes, Regression
from marginsym.probability.space.classes import may_have_joins, pointwise_posterior, posterior
from marginsym.probability.space.counts import counts_of, interpolated
from marginsym.probability.space.distribution import distribution_of
from marginsym.probability.space.joint import Source, by_finite_features, features_of, sources
from marginsym.probability.space.posed import PosedSpace
from marginsym.problems.problem import ByClasses, ByPosteriors, Problem
from marginsym.problems.structure import sources_of
from marginsym.steps import Block


class SpaceByPosteriors(ByPosteriors):
    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> Geometry:
        return _stratified(self, sources_of(self, values), self.eta.xreplace(values), cut)

    def has_a_geometry(self, values: Mapping[Symbol, Expr]) -> bool:
        return _is_free_of_counts(sources(self.laws, values, Source(S.One, ())), symbols_of(Tuple(*self.posteriors)))

    def _prove_eta(self, values: Mapping[Symbol, Expr]) -> None:
        """What holds between the values of a count holds at them."""
        if self.has_a_geometry(values):
            return super()._prove_eta(values)
        try:
            _stratified(self, interpolated(sources_of(self, values)), self.eta.xreplace(values), Cut())
        except InvalidInput as fault:
            raise Unsupported(f"cannot prove that eta is a probability for all whole counts: {fault}") from None

    def _distribution(self, values: Mapping[Symbol, Expr]) -> tuple[Distribution, Callable[[], Iterable[Block]]]:
        parts = sources_of(self, values)
        return distribution_of(self.features, parts, 1, _names(self)), lambda: describe_laws(parts, self.features)


class SpaceByClasses(ByClasses):
    def has_a_geometry(self, values: Mapping[Symbol, Expr]) -> bool:
        parts = [part for own in self.classes for part in sources(own, values, Source(S.One, ()))]
        unshared = (block for part in parts for block in part.blocks if any(block not in own.blocks for own in parts))
        return _is_free_of_counts(parts, {x for block in unshared for x in features_of(block)})

    def posterior(self, label: int) -> Expr:
        if not self.parameters:
            return self._posterior(sources_of(self, {}), label)
        joined = []

        def on(cell: Cell) -> Expr:
            eta = self._posterior(parts := sources_of(self, cell.substitution), label)
            joined.extend([cell] if may_have_joins(parts) else [])
            return eta

        valid = self._by_cases(on)
        # The general formula holds at special values of the parameters too, unless pieces of a density meet just there.
        return merge([(cell, eta) for cell, eta in valid if not cell.substitution or cell in joined] or valid)

    @staticmethod
    def _posterior(whole: Sequence[Source], label: int) -> Expr:
        rows = [
            (
                pointwise_posterior(parts, label)
                if parts[0].label != parts[-1].label
                else S(int(parts[0].label == label)),
                And(*(build.relation(x, "==", value) for x, value in fixed.items())),
            )
            for fixed, _, parts in by_finite_features(interpolated(whole))
        ]
        return build.cases(rows)

    def population(self, values: Mapping[Symbol, Expr]) -> Population:
        parts = sources_of(self, values)
        return Population(
            self.labels,
            distribution_of(self.features, parts, len(self.labels), _names(self), self.labels),
            lambda: (*describe_laws(parts, self.features, self.labels), by_bayes_theorem()),
            known_priors=self.priors_at(values),
        )

    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> Geometry:
        return _stratified(self, sources_of(self, values), None, cut)


def _is_free_of_counts(parts: Sequence[Source], used: Collection[Symbol]) -> bool:
    """Whether the posteriors, which depend on the symbols `used`, need no count together with another feature."""
    features = {x for block in parts[0].blocks for x in features_of(block) if x in used}
    return len(features) < 2 or features.isdisjoint(counts_of(parts))


def _names(problem: Problem) -> frozenset[str]:
    return frozenset(map(str, (*problem.features, *problem.parameters)))


def _stratified(problem: Problem, whole: Sequence[Source], eta: Expr | None, cut: Cut) -> Geometry:
    """A geometry for each value of the finite features, if there are any. Without `eta`, the sources have labels."""
    features = problem.features
    taken = _names(problem).union(map(str, cut.symbols))
    strata = []
    for fixed, weight, parts in by_finite_features(whole):
        others = tuple(x for x in features if x not in fixed)
        if not others:
            raise Unsupported("the features take finitely many values; write the model with Model.from_table")
        try:
            own = None if eta is None else eta.xreplace(fixed)
            strata.append(Stratum(fixed, weight, _geometry(others, parts, own, taken, cut)))
        except InvalidInput as fault:
            given = "".join(f"{x} = {value}, " for x, value in fixed.items())
            raise InvalidInput(f"where {given}{fault}") if fixed else fault from None
    return Strata(features, strata, cut, whole, eta) if strata[0].values else strata[0].geometry


def _geometry(
    features: tuple[Symbol, ...], parts: Sequence[Source], eta: Expr | None, taken: frozenset[str], cut: Cut
) -> Geometry:
    if eta is None and parts[0].label == parts[-1].label:
        eta, parts = S(parts[0].label), [replace(part, label=None) for part in parts]
    if len(features) > 1:
        eta = posterior(interpolated(parts)) if eta is None else eta
        return SpaceGeometry(PosedSpace(features, tuple(parts), eta, taken), cut)
    # Independent laws of one feature each make one source in a class.
    own = [block for part in parts for block in part.blocks if isinstance(block, LineLaw)]
    posed = Classes((own[0], own[1]), parts[1].weight) if eta is None else Regression(eta, own[0])
    return LineGeometry(posed, cut)

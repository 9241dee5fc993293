"""Several independent features that each take finitely many values. Their combinations make a table."""

from __future__ import annotations

import itertools
from abc import abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

from sympy import Add, Expr, Mul, S, Symbol, Tuple

from marginsym import laws
from marginsym.decision.population import Population
from marginsym.decision.rows import FiniteSupport, check_eta
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign
from marginsym.geometry.table import TableGeometry
from marginsym.laws.data import LineLaw
from marginsym.narration.actions import by_bayes_theorem
from marginsym.narration.wording import describe_priors
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import total_weight, weight
from marginsym.probability.line.validity import prove_law
from marginsym.probability.table.distribution import TableDistribution, TablePoint
from marginsym.probability.table.evaluate import total, unpacked
from marginsym.problems.finite_masses import joint_masses, mass_function
from marginsym.problems.finite_steps import (
    by_a_statistic,
    by_points,
    by_the_count,
    by_values,
    class_laws,
    described_law,
    weighted_masses,
)
from marginsym.problems.problem import ByClasses, ByPosteriors, Problem
from marginsym.steps import Block, Table, maths, step


def are_finite(given: Iterable[object]) -> bool:
    """Whether each law is that of one feature with finitely many values."""
    for law in given:
        if isinstance(law, (laws.UniformOn, laws.Density)) or len(laws.features(law)) > 1:
            return False
        line = laws.line_law(law)
        if line.spreads or not all(run.low.is_Integer and run.high.is_Integer for run in line.lattices):
            return False
    return True


class _Finite(Problem):
    """With a categorical feature, a point goes by its labels: one alone, or a tuple."""

    def _table(self, sides: Sequence[Sequence[LineLaw]], priors: Sequence[Expr] = (S.One,)) -> TableDistribution:
        coordinates, weights = joint_masses(sides, priors)
        points = (
            TablePoint(self._named(own), own.args, tuple(masses), position)
            for position, (own, *masses) in enumerate(zip(coordinates, *weights, strict=True))
        )
        kept = [point for point in points if sign(unpacked(point.mass))]
        return TableDistribution(self.features, kept, frozenset if self.categories else build.points)

    def _named(self, point: Tuple) -> Hashable:
        if not (categories := self._categories):
            return point
        names = tuple(
            categories[x][own] if x in categories else own for x, own in zip(self.features, point, strict=True)
        )
        return names if len(names) > 1 else names[0]

    @cached_property
    def _categories(self) -> Mapping[Symbol, tuple[Hashable, ...]]:
        return self.categories

    @abstractmethod
    def _sides(self, values: Mapping[Symbol, Expr]) -> list[list[LineLaw]]:
        """The laws of the features, in each class or once."""

    @property
    def table_values(self) -> Collection[Hashable] | None:
        return dict.fromkeys(map(self._named, joint_masses(self._sides({}))[0])) if self.categories else None

    def _points(
        self, table: TableDistribution, eta: Expr, introduction: Callable[[FiniteSupport], Iterable[Block]]
    ) -> FiniteSupport:
        points = replace(FiniteSupport.of(table, eta), name=list(self.features))
        return replace(points, introduction=partial(introduction, points))


class FiniteByPosteriors(_Finite, ByPosteriors):
    def _sides(self, values: Mapping[Symbol, Expr]) -> list[list[LineLaw]]:
        return [_lines(self.laws, values)]

    def posterior(self, label: int) -> Any:
        if not self.categories:
            return self.posteriors[label]
        points = joint_masses(self._sides({}))[0]
        return {
            self._named(own): self.posteriors[label].xreplace(dict(zip(self.features, own, strict=True)))
            for own in points
        }

    def _distribution(self, values: Mapping[Symbol, Expr]) -> tuple[TableDistribution, Callable[[], Iterable[Block]]]:
        [lines] = sides = _proved(self._sides(values))

        def described() -> Iterable[Block]:
            if lines[1:] and not self.categories:
                # The code for several features takes a while to load, which a plain answer need not wait for.
                from marginsym.narration.space import describe_laws
                from marginsym.probability.space.joint import Source

                return describe_laws([Source(S.One, tuple(lines))], self.features)
            independent = [step("The features are independent.")] * bool(lines[1:])
            return *(described_law(line, "The feature ${feature}$") for line in lines), *independent

        return self._table(sides), described

    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> TableGeometry:
        (table, described), formula = self._distribution(values), self.eta.xreplace(values)

        def introduction(points: FiniteSupport) -> Iterator[Block]:
            yield from described()
            if self.categories:
                yield step("The table gives the probability $η$ of the label $⊕$.")
            else:
                text = "The probability of the label $⊕$ is"
                yield step(text, "η({features}) = {eta}.", features=list(self.features), eta=formula)
            few = coarser()
            yield from few.introduction() if few else [Table(["point", "probability", "$η$"], points.rows)]

        coarser = cache(lambda: None if self.categories else by_a_statistic(table, formula))
        points = replace(self._points(table, formula, introduction), coarser=coarser)
        for row in {row.eta: row for row in reversed(points.rows)}.values():
            check_eta(row)
        return TableGeometry(points, cut)


class FiniteByClasses(_Finite, ByClasses):
    """All classes list their features in the same order."""

    def _sides(self, values: Mapping[Symbol, Expr]) -> list[list[LineLaw]]:
        return [_lines(own, values) for own in self.classes]

    def posterior(self, label: int) -> Any:
        if self.categories:
            points, weights = joint_masses(self._sides({}), self.priors)
            rows = zip(points, *weights, strict=True)
            shares = ((point, unpacked(own[label]), total(own)) for point, *own in rows)
            return {self._named(point): tidy(part / whole) for point, part, whole in shares if whole is not S.Zero}
        weights = [
            prior * Mul(*map(mass_function, lines)) for prior, lines in zip(self.priors, self._sides({}), strict=True)
        ]
        return weights[label] / Add(*weights)

    def population(self, values: Mapping[Symbol, Expr]) -> Population:
        priors, sides = self.priors_at(values), _proved(self._sides(values))
        table = self._table(sides, priors)

        def introduction() -> Iterator[Block]:
            yield from (class_laws if self.features[1:] else by_values)(sides, self.labels)
            yield from [step("Within each class the features are independent.")] * (len(self.features) > 1)
            yield describe_priors(priors, self.labels)
            yield by_bayes_theorem("mass function")
            product = "By independence, $f_k$ is the product of the probabilities of the features. "
            yield step(product * (len(self.features) > 1) + "The table gives $p_k f_k$ at each point.")
            header = ["point", *(maths("p_({k}) f_({k})", k=label) for label in self.labels)]
            yield Table(
                header, [[point.value, *weighted_masses(point, sides, priors, table)] for point in table.points]
            )

        return Population(self.labels, table, introduction, known_priors=priors)

    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> TableGeometry:
        priors, sides = self.priors_at(values), _proved(self._sides(values))
        table = self._table(sides, priors)

        def introduction(points: FiniteSupport) -> Iterator[Block]:
            yield from class_laws(sides)
            yield from [step("Within each class the features are independent.")] * (len(self.features) > 1)
            yield describe_priors(priors)
            few = coarser()
            yield from few.introduction() if few else by_points(points, table, sides, priors)

        coarser = cache(partial(by_the_count, table, sides, priors[1]))
        points = self._points(table, weight(1) / total_weight(2), introduction)
        return TableGeometry(replace(points, coarser=coarser), cut)


def _lines(given: Iterable[object], values: Mapping[Symbol, Expr]) -> list[LineLaw]:
    return [laws.substituted(laws.line_law(law), values) for law in given]


def _proved(sides: list[list[LineLaw]]) -> list[list[LineLaw]]:
    for line in itertools.chain(*sides):
        prove_law(line)
    return sides

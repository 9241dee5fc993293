"""Finite features beside continuous ones: a model for each of their values, and sums over those."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sympy import Add, Basic, Expr, Set, Symbol

from marginsym.decision.contact import Contact
from marginsym.errors import Unsupported
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import add_terms, compare_terms
from marginsym.exact.signs.sign import ascending, by_value, compare
from marginsym.geometry.base import Geometry
from marginsym.narration.normal import point
from marginsym.narration.space import describe_eta, describe_laws
from marginsym.narration.wording import BY_TOTAL_PROBABILITY
from marginsym.probability.cut import Cut
from marginsym.probability.margin_law import Case, MarginLaw
from marginsym.probability.space import sets
from marginsym.probability.space.algebra.formulas import Point
from marginsym.probability.space.joint import Source
from marginsym.probability.statistic import Loss, SmallMargins
from marginsym.steps import Block, Given, Heading, Maths, Table, Worked, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import chain


@dataclass(frozen=True)
class Stratum:
    """The model given that the finite features have `values`, which has probability `weight`."""

    values: Point
    weight: Expr
    geometry: Geometry

    def told(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Steps about its own geometry, as steps about the whole model."""
        given = Given(tuple(map(random, self.values)), tuple(self.values.values()))
        return (block if isinstance(block, Heading) else replace(block, given=given) for block in blocks)


class Strata(Geometry):
    """The mixture of one model for each value of the finite features. `eta` is None if the sources are classes."""

    def __init__(
        self,
        features: tuple[Symbol, ...],
        strata: Sequence[Stratum],
        cut: Cut,
        sources: Sequence[Source],
        eta: Expr | None,
    ) -> None:
        self.features, self.strata, self.cut, self._sources, self._eta = features, strata, cut, sources, eta
        self.others = [x for x in features if x not in strata[0].values]

    def setting(self) -> Iterable[Block]:
        finite = list(self.strata[0].values)
        yield from describe_laws(self._sources, self.features)
        if self._eta is not None:
            yield describe_eta([*self.others, *finite], self._eta)
        yield step(
            "We condition on {finite}, which can take finitely many values only. We write $η({point})$ for the "
            "probability of the label $⊕$, and give a set or a gap its condition as an index.",
            finite=list(map(random, finite)),
            point=point([*self.others, *finite]),
        ).defining("η")
        rows = [[*part.values.values(), part.weight] for part in self.strata]
        yield Table([*map(random, finite), "probability"], rows)
        for part in self.strata:
            yield from part.told(part.geometry.setting())

    def _each(
        self,
        ask: Callable[[Stratum], Worked[Any]],
        combine: Callable[[list[Any]], Any],
        name: Maths | None = None,
        opening: str = BY_TOTAL_PROBABILITY,
    ) -> Worked[Any]:
        """The answers in the strata, combined. The steps end with the result if it has a `name`."""
        answers = [ask(part) for part in self.strata]
        result = combine([answer.result for answer in answers])

        def steps() -> Iterator[Block]:
            for part, answer in zip(self.strata, answers, strict=True):
                yield from part.told(answer.steps())
            if name is not None:
                yield step(opening, "{total}.", total=chain(name, result))

        return Worked(result, steps)

    def _mean(self, values: Iterable[Expr]) -> Expr:
        return tidy(Add(*(part.weight * value for part, value in zip(self.strata, values, strict=True))))

    def _lifted(self, parts: Iterable[tuple[Stratum, Set]]) -> Set:
        return sets.by_strata(((part.values, found) for part, found in parts), self.features)

    def _union(self, found: list[Set]) -> Set:
        return self._lifted(zip(self.strata, found, strict=True))

    def support(self) -> Set:
        return self._union([part.geometry.support() for part in self.strata])

    def threshold_set(self) -> Worked[Set]:
        return self._each(
            lambda part: part.geometry.threshold_set(), self._union, maths("S"), "The whole threshold set is"
        )

    def bayes_region(self) -> Worked[Set]:
        name = maths("{{η ≥ {level}}}", level=self.cut.threshold)
        return self._each(lambda part: part.geometry.bayes_region(), self._union, name, "In all the features,")

    def decision_boundary(self) -> Worked[Set]:
        return self._each(
            lambda part: part.geometry.decision_boundary(), self._union, maths("B"), "The whole decision boundary is"
        )

    def contacts(self) -> Worked[list[Contact]]:
        def listed(found: list[list[Contact]]) -> list[Contact]:
            return [
                replace(
                    c,
                    location=self._lifted(
                        [(part, c.location if isinstance(c.location, Set) else build.points([c.location]))]
                    ),
                )
                for part, own in zip(self.strata, found, strict=True)
                for c in own
            ]

        return self._each(lambda part: part.geometry.contacts(), listed)

    def tie_mass(self) -> Worked[Expr]:
        return self._each(lambda part: part.geometry.tie_mass(), self._mean, maths("P(M = 0)"))

    def margin_gap(self) -> Worked[Expr]:
        return self._each(
            lambda part: part.geometry.margin_gap(),
            partial(min, key=by_value),
            maths("Δ"),
            "The least of these gaps is",
        )

    def margin_law(self, t: Expr) -> Worked[MarginLaw]:
        def mixed(own: list[MarginLaw]) -> MarginLaw:
            cases: list[Case] = []
            for start in ascending(case.start for law in own for case in law.cases):
                now = [next(case for case in reversed(law.cases) if compare(case.start, start) <= 0) for law in own]
                formula = self._mean(case.formula for case in now)
                at_start = partial(lambda level: self._mean(law.at(level) for law in own), start)
                if not cases or cases[-1].formula != formula:
                    cases.append(Case(start, formula, at_start, tuple(s for case in now for s in case.stairs)))
            return MarginLaw(tuple(cases))

        return self._each(lambda part: part.geometry.margin_law(t), mixed)

    def small_margins(self, t: Symbol, terms: int) -> Worked[SmallMargins]:
        def added(own: list[SmallMargins]) -> SmallMargins:
            weighted = [
                [replace(term, coefficient=part.weight * term.coefficient) for term in small.terms]
                for part, small in zip(self.strata, own, strict=True)
            ]
            found = add_terms([term for row in weighted for term in row], terms)
            # Later terms may cancel between the cases, and then the next one is not known.
            for row in weighted:
                if len(row) == terms and (len(found) < terms or compare_terms(found[-1], row[-1]) < 0):
                    raise Unsupported("some terms cancel between the values of the finite features; try fewer terms")
            return SmallMargins(tuple(found), all(small.sharp for small in own))

        return self._each(lambda part: part.geometry.small_margins(t, terms), added)

    def _given(self, rule: object, part: Stratum) -> Basic | None:
        return None if rule is None else sets.as_formula(rule, self.features).xreplace(part.values)

    def expectation(self, loss: Loss, name: Maths, rule: object = None) -> Worked[Expr]:
        return self._each(lambda part: part.geometry.expectation(loss, name, self._given(rule, part)), self._mean, name)

    def comparison(self, rule: object) -> Iterable[Block]:
        for part in self.strata:
            yield from part.told(part.geometry.comparison(self._given(rule, part)))

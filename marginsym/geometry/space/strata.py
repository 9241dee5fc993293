"""Finite features beside continuous ones: a model for each of their values, and sums over those."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sympy import Add, Basic, Expr, Integral, S, Set, Symbol

from marginsym.decision.contact import Contact
from marginsym.errors import Unsupported
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import add_terms, compare_terms
from marginsym.exact.signs.sign import ascending, by_value, compare
from marginsym.geometry.base import Geometry
from marginsym.geometry.line import LineGeometry
from marginsym.laws.data import LineLaw
from marginsym.laws.rebuilding import in_labels
from marginsym.narration.likelihoods import in_log_odds
from marginsym.narration.line.classes import written_densities
from marginsym.narration.line.equations import falling, log_odds
from marginsym.narration.line.phrases import by_cases, weight
from marginsym.narration.space import describe_eta, describe_laws, eta_meaning, without_ties
from marginsym.narration.wording import BY_TOTAL_PROBABILITY
from marginsym.probability.cut import Cut
from marginsym.probability.line.joint import Classes
from marginsym.probability.margin_law import LevelCase, MarginLaw
from marginsym.probability.space import sets
from marginsym.probability.space.algebra.formulas import Point
from marginsym.probability.space.joint import Source
from marginsym.probability.statistic import Loss, Paid, SmallMargins
from marginsym.steps import Approximately, Block, Given, Heading, Maths, Step, Table, Worked, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import chain


@dataclass(frozen=True)
class Stratum:
    """The model given that the finite features have `values`, which has probability `weight`."""

    values: Point
    weight: Expr
    geometry: Geometry


def _without(blocks: Iterable[Block], said: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if block not in said]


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
        lines = (block for source in sources for block in source.blocks if isinstance(block, LineLaw))
        self._categories = {law.feature: law.categories for law in lines if law.categories}

    def shown(self, value: Basic) -> Basic:
        """A formula or a set, with the labels of categorical features for their positions."""
        return in_labels(value, self._categories) if self._categories else value

    def names(self, part: Stratum) -> list[object]:
        """The values of the finite features in a stratum, as the user wrote them."""
        return [self._categories[x][value] if x in self._categories else value for x, value in part.values.items()]

    def _told(self, part: Stratum, blocks: Iterable[Block]) -> Iterator[Block]:
        """Steps about the geometry of a stratum, as steps about the whole model."""
        given = Given(tuple(map(random, part.values)), tuple(self.names(part)))
        return (block if isinstance(block, Heading) else replace(block, given=given) for block in blocks)

    @property
    def _is_one_product(self) -> bool:
        """Whether eta is given, and the other features are independent of the finite ones."""
        return self._eta is not None and len(self._sources) == 1

    def setting(self) -> Iterable[Block]:
        finite, features = list(self.strata[0].values), [*self.others, *self.strata[0].values]
        yield from describe_laws(self._sources, self.features)
        if self._eta is not None:
            yield describe_eta(features, self.shown(self._eta))
        else:
            yield eta_meaning(features)
        if self._is_one_product:
            return
        header, rows = [*map(random, finite), "probability"], [[*self.names(part), part.weight] for part in self.strata]
        lines = (part.geometry.layout.posed for part in self.strata if isinstance(part.geometry, LineGeometry))
        priors = [posed.prior for posed in lines if isinstance(posed, Classes)]
        if len(priors) < len(rows):
            yield step("We condition on {finite}, with the following probabilities.", finite=header[:-1])
            yield Table(header, rows)
        else:
            yield step(
                "We condition on {finite}. The probability of each value is the sum of its joint probabilities with "
                "the two classes, and the share of class $⊕$ in that sum is its new prior.",
                finite=header[:-1],
            )
            for row, part, prior in zip(rows, self.strata, priors, strict=True):
                shares = joined(" + ", [tidy(part.weight * (1 - prior)), tidy(part.weight * prior)])
                row[-1:] = chain(shares, part.weight), prior
            if shared := list(self._shared_classes([*header, "prior $p$ of class $⊕$"], rows)):
                yield from shared
                return
            yield Table([*header, "prior of class $⊕$"], rows)
        for part in self.strata:
            yield from self._told(part, part.geometry.setting())

    def _shared_classes(self, header: list[object], rows: list[list[object]]) -> Iterator[Block]:
        """The table of priors and Bayes' theorem, told once. Nothing unless the strata differ only in those priors."""
        layouts = [part.geometry.layout for part in self.strata if isinstance(part.geometry, LineGeometry)]
        posed = [own.posed for own in layouts if isinstance(own.posed, Classes)]
        odds = [found for own in layouts if (found := log_odds(own)) is not None]
        if any(own.laws != posed[0].laws for own in posed):
            return
        x, finite = layouts[0].x, list(self.strata[0].values)
        f0, f1 = (weight(layouts[0], label) for label in (0, 1))
        yield step("Within a class, ${x}$ has the same law for each value.", x=x)
        yield written_densities(posed[0].laws, [f0, f1]) or step("Write ${a}$ and ${b}$ for its densities.", a=f0, b=f1)
        if len(odds) < len(rows):
            yield step(
                "With the new prior $p$, Bayes' theorem gives the conditional density of ${X}$ and $η$ as",
                "q({x} | {Z}) = (1 − p){f0} + p{f1},  η({point}) = (p{f1})/(q({x} | {Z})).",
                X=random(x), x=x, Z=[*map(random, finite)], f0=f0, f1=f1, point=[x, *finite],
            ).defining("q")  # fmt: skip
            yield from (step("The table gives $p$ for each value."), Table(header, rows))
            for part, layout in zip(self.strata, layouts, strict=True):
                eta = by_cases(layout, layout.stretches, lambda stretch: stretch.eta)
                told = step("On the support,", "η({x}) = {eta}.", x=x, eta=eta)
                yield from self._told(part, [told] * (eta is not None))
            return
        name = maths("ℓ({x})", x=[x, *finite])
        yield step(
            "With the new prior $p$, the conditional density of ${X}$ and the log odds $ln(η/(1 − η))$ are",
            "q({x} | {Z}) = (1 − p){f0} + p{f1},  {name} = ln(p/(1 − p)) + ln({f1}/({f0})).",
            X=random(x), x=x, Z=[*map(random, finite)], f0=f0, f1=f1, name=name,
        ).defining("qℓ")  # fmt: skip
        yield step("The table gives $p$ and ${name}$ for each value.", name=name)
        yield Table([*header, name], [[*row, falling(own, x)] for row, own in zip(rows, odds, strict=True)])

    def _table(self, lead: str, heading: str, ask: Callable[[Geometry], Worked[Set]]) -> Worked[Set]:
        """A set, with a row for each stratum."""
        sets = [ask(part.geometry).result for part in self.strata]
        finite = list(self.strata[0].values)

        def steps() -> Iterator[Block]:
            assert self._eta is not None
            yield step(lead, level=self.cut.threshold, finite=finite, others=self.others)
            lines = (part.geometry for part in self.strata if isinstance(part.geometry, LineGeometry))
            odds = [own for line in lines if (own := log_odds(line.layout)) is not None]
            name, formulas = "$η$", [tidy(self._eta.xreplace(part.values)) for part in self.strata]
            if len(odds) == len(formulas):
                text = "Since $η$ is logistic, we compare its log odds $ln(η/(1 − η))$ with ${level}$."
                yield step(text, level=in_log_odds(self.cut), heading=heading)
                name, formulas = "log odds", odds
            rows = [[*self.names(part), *row] for part, *row in zip(self.strata, formulas, sets, strict=True)]
            yield Table([*finite, name, heading], rows)

        return Worked(self._union(sets), steps)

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
                yield from self._told(part, answer.steps())
            if name is not None:
                pairs = zip(self.strata, answers, strict=True)
                terms = [maths("{p}·{value}", p=part.weight, value=answer.result) for part, answer in pairs]
                working = joined(" + ", terms) if combine == self._mean and not result.has(Integral) else None
                if result.has(Integral) and isinstance(result, Expr) and not result.free_symbols:
                    text, weights = (
                        "Weighting these by their probabilities {weights} gives",
                        [p.weight for p in self.strata],
                    )
                    yield step(text, "{name}{size}.", name=name, size=Approximately(result), weights=weights)
                else:
                    yield step(opening, "{total}.", total=chain(name, working, self.shown(result)))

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
        if self._is_one_product:
            lead = "The threshold set $S$ is where $η = {level}$. We solve this for each value of {finite}."
            return self._table(lead, "solutions", lambda own: own.threshold_set())
        worked = self._each(
            lambda part: part.geometry.threshold_set(), self._union, maths("S"), "The whole threshold set is"
        )
        if worked.result is not S.EmptySet:
            return worked
        told = step("At no point of the support is $η = {c}$, so the threshold set $S$ is empty.", c=self.cut.threshold)
        return Worked(worked.result, lambda: [told])

    def bayes_region(self) -> Worked[Set]:
        if self._is_one_product:
            lead = "The Bayes rule $g^*$ predicts $⊕$ where $η ≥ {level}$. We solve this for each value of {finite}."
            return self._table(lead, "$g^* = ⊕$ on", lambda own: own.bayes_region())
        name = maths("{{g^* = ⊕}}")
        return self._each(lambda part: part.geometry.bayes_region(), self._union, name, "In all the features,")

    def decision_boundary(self) -> Worked[Set]:
        if self._is_one_product:
            found = self._union([part.geometry.decision_boundary().result for part in self.strata])
            told = step("The prediction changes on the boundary", "B = {found}.", found=self.shown(found))
            if found is S.EmptySet:
                told = step("In no row does the prediction change across a point, so the decision boundary is empty.")
            return Worked(found, lambda: (*self.bayes_region().steps(), told))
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

        def without_the_set(part: Stratum) -> Worked[list[Contact]]:
            own, solving = part.geometry.contacts(), part.geometry.threshold_set().steps
            return Worked(own.result, lambda: _without(own.steps(), list(solving())))

        if not self._is_one_product and self.threshold_set().result is not S.EmptySet:
            return self._each(lambda part: part.geometry.contacts(), listed)
        worked = self._each(without_the_set, listed)
        return Worked(worked.result, lambda: (*self.threshold_set().steps(), *worked.steps()))

    def tie_mass(self) -> Worked[Expr]:
        worked = self._each(lambda part: part.geometry.tie_mass(), self._mean, maths("P(M = 0)"))
        if worked.result is not S.Zero:
            return worked
        return Worked(S.Zero, lambda: (*self.threshold_set().steps(), without_ties(self.cut)))

    def margin_gap(self) -> Worked[Expr]:
        for part in self.strata:
            if (own := part.geometry.margin_gap()).result is S.Zero:
                return Worked(S.Zero, partial(self._no_gap, part, own))
        return self._each(
            lambda part: part.geometry.margin_gap(),
            partial(min, key=by_value),
            maths("Δ"),
            "The least of these gaps is",
        )

    def _no_gap(self, part: Stratum, own: Worked[Expr]) -> Iterator[Block]:
        steps = list(own.steps())
        if len(steps) == 1 and isinstance(steps[0], Step) and set(steps[0].values) <= {"level"}:
            # Its reason speaks of eta alone, and so holds for the whole model as it stands.
            yield from steps
            return
        yield from self._told(part, steps)
        yield step("One such value is enough, so the whole model has no gap: $Δ = 0$.")

    def margin_law(self, t: Expr) -> Worked[MarginLaw]:
        def mixed(own: list[MarginLaw]) -> MarginLaw:
            cases: list[LevelCase] = []
            for start in ascending(case.start for law in own for case in law.cases):
                now = [next(case for case in reversed(law.cases) if compare(case.start, start) <= 0) for law in own]
                formula = self._mean(case.formula for case in now)
                at_start = partial(lambda level: self._mean(law.at(level) for law in own), start)
                if not cases or cases[-1].formula != formula:
                    cases.append(LevelCase(start, formula, at_start, tuple(s for case in now for s in case.stairs)))
            return MarginLaw(tuple(cases))

        def law_of(part: Stratum) -> Worked[MarginLaw]:
            own = part.geometry.margin_law(t)
            if not t.is_Symbol or {case.formula for case in own.result.cases} - {S.Zero} != {S.One}:
                return own
            told = step("Here it jumps from $0$ to $1$ at ${t} = {level}$.", t=t, level=own.result.cases[-1].start)
            return Worked(own.result, lambda: (*own.steps(), told))

        return self._each(law_of, mixed)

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
        def mean(part: Stratum) -> Worked[Expr]:
            own = self._given(rule, part)
            worked = part.geometry.expectation(loss, name, own)
            if worked.result is S.Zero and loss.kind is Paid.RISK and self._is_one_product:
                told = step("The integrand is $0$ almost everywhere, so ${name} = 0$.", name=name)
                return Worked(S.Zero, lambda: [told])
            if not (self._has_one_table(rule) and loss.kind in (Paid.REGRET, Paid.DISAGREEMENT)):
                return worked
            # The last step of the comparison says where the two rules disagree.
            return Worked(worked.result, lambda: (*[*part.geometry.comparison(own)][-1:], *worked.steps()))

        return self._each(mean, self._mean, name)

    def _has_one_table(self, rule: object) -> bool:
        """Whether one table gives the Bayes rule, and one condition the other."""
        if rule is None or isinstance(sets.as_formula(rule, self.features), Expr):
            return False
        return self._is_one_product and len(self.others) == 1

    def rule_region(self, rule: object) -> Iterable[Block]:
        if not isinstance(formula := sets.as_formula(rule, self.features), Expr):
            yield step("The rule $g$ predicts $⊕$ where ${rule}$.", rule=self.shown(formula))
            return
        for part in self.strata:
            yield from self._told(part, part.geometry.rule_region(self._given(rule, part)))

    def comparison(self, rule: object) -> Iterable[Block]:
        if self._has_one_table(rule):
            yield from (*self.bayes_region().steps(), *self.rule_region(rule))
            return
        for part in self.strata:
            yield from self._told(part, part.geometry.comparison(self._given(rule, part)))

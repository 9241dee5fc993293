"""The geometry of a model with several continuous features."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from sympy import Basic, Dummy, Expr, Integral, Or, Piecewise, Pow, S, Set, Symbol, denom
from sympy.logic.boolalg import Boolean

from marginsym.decision.contact import Contact
from marginsym.errors import InvalidInput, OutOfTime, Unsupported, brief
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.calculus import depends, involves, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import expansion
from marginsym.exact.signs.identity import evident_sign
from marginsym.exact.signs.sign import compare
from marginsym.geometry.base import Geometry
from marginsym.geometry.line import LineGeometry
from marginsym.geometry.space.contacts import contacts
from marginsym.geometry.space.double_integrals import double_integrals
from marginsym.geometry.space.levels import Levels
from marginsym.geometry.space.means import mean_loss
from marginsym.geometry.space.polar import about_a_disc, in_polar_coordinates
from marginsym.geometry.space.quadratic import QuadraticMargins
from marginsym.geometry.space.reduction import Reduction, outline, reduction
from marginsym.geometry.space.small_margins import leading_power, small_margins
from marginsym.narration import curves
from marginsym.narration.disagreement import where_they_disagree
from marginsym.narration.integrals import with_eta_put_in, worked_out
from marginsym.narration.shapes import size_noun
from marginsym.narration.space import ONLY_JUMPS, describe_model
from marginsym.narration.wording import margin_definition
from marginsym.probability.attempts import Result, first_answer
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Mean
from marginsym.probability.margin_law import LEVEL, MarginLaw
from marginsym.probability.space import sets, validity
from marginsym.probability.space.algebra.formulas import is_meromorphic, linear_form, variables_of
from marginsym.probability.space.classes import (
    EtaCase,
    by_patches,
    has_joined_regions,
    likelihoods,
    may_vanish_together,
)
from marginsym.probability.space.data import Field
from marginsym.probability.space.frontier import frontier, is_stepwise
from marginsym.probability.space.patches import field_of
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.pushforward import has_arcs, has_bessel_functions
from marginsym.probability.statistic import ETA, Loss, Paid, SmallMargins
from marginsym.steps import Block, Maths, Step, Worked, maths, step
from marginsym.steps.letters import LEVEL_LETTER
from marginsym.steps.phrases import chain, spliced

# Up to this many features, iterated integrals are quick enough to be a second way.
_MAX_ITERATED_FEATURES = 3
_ITERATED = "Integrating against the density, one variable at a time, gives"


class SpaceGeometry(Geometry):
    """Each answer comes from the line of a statistic where there is one, and else from integrals or the theorem."""

    def __init__(self, posed: PosedSpace, cut: Cut) -> None:
        self.posed, self.cut = posed, cut
        if not posed.by_classes and cut.bound is None:
            self._prove_valid()

    def _prove_valid(self) -> None:
        """Building a model on the line proves the range of eta there, which is quicker than in the features."""
        posed = self.posed
        try:
            reduced = self.reduction
        except InvalidInput as fault:
            # A point in the features is a better witness, but with parameters the search would only split cases.
            with suppress(Unsupported):
                validity.check_corners(posed)
                if (
                    posed.taken == set(map(str, posed.features))
                    and len(posed.about().features) <= _MAX_ITERATED_FEATURES
                ):
                    validity.prove_range(posed)
            assert posed.statistic is not None
            raise InvalidInput(
                f"{fault}, in terms of {posed.statistic.symbol} = {brief(posed.statistic.inner)}"
            ) from None
        if reduced is None and self._outline is None:
            validity.check_corners(posed)
            validity.prove_range(posed)

    @cached_property
    def reduction(self) -> Reduction | None:
        try:
            return reduction(self.posed, self.posed.statistic, self.cut) if self.posed.statistic else None
        except Unsupported:  # the other methods need no law of the statistic
            return None

    @cached_property
    def _outline(self) -> Reduction | None:
        """What gives the sign of eta minus the threshold, in terms of the statistic."""
        return self.reduction or outline(self.posed, self.cut)

    def _reduced(self, ask: Callable[[Reduction], Worked[Result]]) -> Iterator[Callable[[], Worked[Result]]]:
        """The attempt to answer by the reduction, if there is one."""

        def attempt(reduced: Reduction) -> Worked[Result]:
            worked = ask(reduced)
            return Worked(worked.result, lambda: reduced.leading_to(worked.steps(), self.posed.by_classes))

        if self.reduction is not None:
            yield partial(attempt, self.reduction)

    def _on_the_line(self, ask: Callable[[LineGeometry], Worked[Result]]) -> Iterator[Callable[[], Worked[Result]]]:
        return self._reduced(lambda reduced: ask(reduced.line))

    @property
    def _is_easier_in_features(self) -> bool:
        """Whether a mean of a polynomial eta has a shorter form than the law of its statistic would give."""
        if (reduced := self.reduction) is None or len(self.posed.about().features) > _MAX_ITERATED_FEATURES:
            return False
        curved = not self._is_flat and is_polynomial(self.posed.eta, self.posed.features)
        return curved and any(map(has_arcs, reduced.line.layout.posed.laws))

    def _field(self, posed: PosedSpace) -> Field:
        return field_of(posed.eta, posed.sources, posed.features, self.cut)

    def setting(self) -> Iterable[Block]:
        return describe_model(self.posed, through_a_statistic=self._outline is not None and self._cases is None)

    def _where(self, operator: str) -> Boolean:
        """That eta is at the threshold, or at least that, for a point of the support."""
        if self._cases is None:
            return sets.without_a_denominator(self.almost_where(operator), self.posed)
        return sets.compared_by_cases(self._cases, operator, self.cut.threshold)

    @cached_property
    def _cases(self) -> list[EtaCase] | None:
        """Eta patch by patch, if the class densities as they stand may give the wrong verdict on an edge."""
        sources = self.posed.sources
        if not self.posed.by_classes:
            return None
        needed = has_joined_regions(sources) or (self._signs is None and may_vanish_together(sources))
        return by_patches(sources) if needed else None

    @cached_property
    def _signs(self) -> Reduction | None:
        """The outline, unless its statistic is a ratio, which has no value at some points at which eta has one."""
        known = self._outline
        if known is None or involves(denom(known.statistic.inner), self.posed.features):
            return None
        try:
            known.line.bayes_region()
        except OutOfTime:
            raise
        except Unsupported:  # the statistic's densities may be far longer than those of the features
            return None
        return known

    def almost_where(self, operator: str) -> Boolean:
        """As `_where`, but for the edges of the regions of the class laws, which have no mass."""
        if (known := self._signs) is not None:
            found = known.line.threshold_set() if operator == "==" else known.line.bayes_region()
            return known.condition(found.result)
        if self.posed.by_classes:
            zero, one = likelihoods(self.posed.sources)
            return sets.compared_likelihoods(zero, one, operator, self.cut, self.posed.features)
        return sets.compared(self.posed.eta, operator, self.cut.threshold)

    def _naming(self) -> Iterable[Block]:
        """Eta in its statistic, if the setting has left it out."""
        return self._outline.naming(True) if self._outline and self.posed.by_classes else ()

    def _solving(self, operator: str) -> tuple[list[Step], Step]:
        if self._signs is None or self._cases is not None:
            return [], step("Solving this gives")
        return self._signs.solving(operator)

    def support(self) -> Set:
        return sets.in_support(S.true, self.posed)

    def threshold_set(self) -> Worked[Set]:
        condition, features, level = self._where("=="), self.posed.features, self.cut.threshold
        if self.reduction is None and sets.has_no_solution(condition, self.posed):
            condition = S.false
        found = sets.in_support(condition, self.posed)

        def steps() -> Iterator[Block]:
            yield from self._naming()
            if found is S.EmptySet:
                yield step("On the support $η$ is never ${level}$, so the threshold set $S$ is empty.", level=level)
            else:
                shown = curves.shown_set(found, condition, features)
                solving, lead = self._solving("=")
                yield from (step("The threshold set $S$ is where $η = {level}$.", level=level), *solving)
                yield spliced("{lead}", "S = {found}.", lead=lead, found=shown)

        return Worked(found, steps)

    def bayes_region(self) -> Worked[Set]:
        condition = self._where(">=")
        found = sets.in_support(condition, self.posed)

        def steps() -> Iterator[Block]:
            yield from self._naming()
            text = "The Bayes rule $g^*$ predicts $⊕$ where $η ≥ {level}$, and $⊖$ elsewhere."
            solving, lead = self._solving("≥")
            yield from (step(text, level=self.cut.threshold), *solving)
            yield from curves.the_region(lead, found, condition, self.posed.features)

        return Worked(found, steps)

    @cached_property
    def _steps_of_eta(self) -> Field | None:
        """The patches, if eta is constant on each and has no statistic."""
        if self.reduction is not None or not self.posed.eta.has(Piecewise):
            return None
        return field if is_stepwise(field := self._field(self.posed)) else None

    def decision_boundary(self) -> Worked[Set]:
        features, before = self.posed.features, self.bayes_region
        if (reduced := self.reduction) is not None:
            condition = reduced.condition(reduced.line.decision_boundary().result)
            condition = sets.without_a_denominator(condition, self.posed)
            found = sets.in_support(condition, self.posed)
        elif self._steps_of_eta is not None:
            found = sets.points_where(condition := frontier(self._steps_of_eta), features)
        elif not is_meromorphic(_with_plain_constants(self.posed.eta, features)):
            raise Unsupported(
                f"cannot tell where {brief(self.posed.eta)} jumps across its threshold; try bayes_region()"
            )
        else:
            before = self.contacts
            locations = [contact.location for contact in self.contacts().result if contact.kind == "crossing"]
            condition = Or(*(sets.as_formula(location, features) for location in locations))
            found = locations[0] if len(locations) == 1 else sets.points_where(condition, features)
        return Worked(found, lambda: (*before().steps(), curves.the_boundary(found, condition, features)))

    def contacts(self) -> Worked[list[Contact]]:
        if self._steps_of_eta is not None:
            return Worked([], lambda: [ONLY_JUMPS])

        def by_the_theorem() -> Worked[list[Contact]]:
            found = contacts(self._field(self.posed))
            if not (found.result and sets.has_strays(self.posed)):
                return found
            places = (sets.as_formula(contact.location, self.posed.features) for contact in found.result)
            pairs = zip(found.result, places, strict=True)
            return Worked([replace(c, location=sets.in_support(place, self.posed)) for c, place in pairs], found.steps)

        lifted: list[Callable[[], Worked[list[Contact]]]] = []
        if self.reduction is not None:
            lifted.append(partial(self._lifted_contacts, self.reduction))
        if self._is_flat:
            return first_answer([*lifted, by_the_theorem])
        found = first_answer([by_the_theorem, *lifted])

        def steps() -> Iterable[Block]:
            """On the line of the statistic they are the shorter."""
            own = first_answer([*lifted, lambda: found])
            kinds = [[(contact.order, contact.kind) for contact in worked.result] for worked in (own, found)]
            return (own if kinds[0] == kinds[1] else found).steps()

        return Worked(found.result, steps)

    def _lifted_contacts(self, reduced: Reduction) -> Worked[list[Contact]]:
        found = reduced.contacts(self.posed)
        return Worked(found.result, lambda: (*self.threshold_set().steps(), *found.steps()))

    @property
    def _is_flat(self) -> bool:
        """Whether eta depends on a linear form."""
        statistic = self.posed.statistic
        return statistic is not None and linear_form(statistic.inner, self.posed.features) is not None

    def tie_mass(self) -> Worked[Expr]:
        excess, features = self.posed.eta - self.cut.threshold, self.posed.features
        point = {x: S(index + 2) / 17 for index, x in enumerate(features)}
        sample = excess.xreplace(point) if is_meromorphic(excess) and self.posed.about().has_density else S.Zero
        if not sample.has(S.NaN, S.ComplexInfinity) and evident_sign(sample):
            reason = (
                "Since $η$ is analytic and not constant at ${level}$, the margin ${margin}$ is $0$ only on a set of "
                f"{size_noun(len(self.posed.features))} $0$, so $P(M = 0) = 0$."
            )
            margin = margin_definition(self.cut)
            return Worked(S.Zero, lambda: [step(reason, level=self.cut.threshold, margin=margin)])
        return first_answer([*self._reduced(Reduction.tie_mass), self._levels.tie_mass])

    def margin_gap(self) -> Worked[Expr]:
        def by_the_theorem() -> Worked[Expr]:
            small = small_margins(self._field(self.posed.about()), LEVEL_LETTER, 1)
            if not small.result.terms:
                raise Unsupported("the margins have a gap, but its size is not known")
            return Worked(S.Zero, lambda: (*small.steps(), step("So there is no gap: $Δ = 0$.")))

        otherwise = [self._quadratic.gap] if self._quadratic else [by_the_theorem, lambda: _gap_of_the_law(self)]
        return first_answer([*self._on_the_line(LineGeometry.margin_gap), *otherwise])

    @cached_property
    def _levels(self) -> Levels:
        return Levels(self.posed.about(), self.cut)

    @cached_property
    def _quadratic(self) -> QuadraticMargins | None:
        return QuadraticMargins.of(self.posed, self.cut)

    def margin_law(self, t: Expr) -> Worked[MarginLaw]:
        # No statistic, and no variable of integration, may have the name of the level.
        if names := {x.name for x in symbols_of(t)}.difference(self.posed.taken, "t"):
            return SpaceGeometry(replace(self.posed, taken=self.posed.taken | names), self.cut).margin_law(t)
        otherwise = self._quadratic or self._levels
        return first_answer([*self._on_the_line(lambda line: line.margin_law(t)), lambda: otherwise.law(t)])

    def small_margins(self, t: Symbol, terms: int) -> Worked[SmallMargins]:
        attempts: list[Callable[[], Worked[SmallMargins]]] = [
            lambda: small_margins(self._field(self.posed.about()), t, terms)
        ]
        if self._quadratic is not None and terms == 1:
            attempts.insert(0 if self._is_a_quadric else 1, partial(self._quadratic.leading_term, t))
        attempts.append(partial(_small_margins_of_the_law, self, t, terms))
        return first_answer([*self._on_the_line(lambda line: line.small_margins(t, terms)), *attempts])

    @property
    def _is_a_quadric(self) -> bool:
        """Beyond the plane, the density of a quadratic form stands for the theorem's integral over a surface."""
        return self._quadratic is not None and len(self.posed.about().features) > 2

    def leading_power(self, t: Symbol) -> Worked[SmallMargins]:
        if self.reduction is not None or self._is_a_quadric:
            return self.small_margins(t, 1)
        return first_answer(
            [lambda: leading_power(self._field(self.posed.about()), t), lambda: self.small_margins(t, 1)]
        )

    def expectation(self, loss: Loss, name: Maths, rule: object = None) -> Worked[Expr]:
        formula = None if rule is None else sets.as_formula(rule, self.posed.features)
        reduced = self.reduction
        own = None if formula is None or reduced is None else reduced.rule_on_the_line(formula, self.posed.features)

        def by_parts(mean: Mean, opening: str = _ITERATED) -> Iterator[Block]:
            is_apart = loss.kind in (Paid.REGRET, Paid.DISAGREEMENT) and not self.posed.by_classes
            if is_apart and formula is not None and not isinstance(formula, Expr):
                cut = self.cut if loss.kind is Paid.REGRET else None
                yield from where_they_disagree(self.posed, self.almost_where(">="), formula, cut)
            if formula is None and not self.posed.by_classes and mean.summands and not mean.steps:
                yield from with_eta_put_in(loss, self.posed.eta)
            yield from (*mean.steps, step(opening, "{mean}.", mean=worked_out(name, mean)))

        def integrated() -> Worked[Expr]:
            mean = mean_loss(self.posed, loss, self.almost_where(">="), formula)
            is_iterated = bool(mean.summands) or not mean.steps
            opening = _ITERATED if is_iterated else "This gives"
            return Worked(mean.value, lambda: by_parts(mean, opening))

        def plainest(found: Worked[Expr]) -> Worked[Expr]:
            def steps() -> Iterable[Block]:
                if (mean := self._by_double_integrals(loss, formula, found.result)) is None:
                    return found.steps()
                return by_parts(mean)

            return Worked(found.result, steps)

        if formula is not None and own is None:
            return self._difference_of_risks(loss, name, formula) or plainest(integrated())
        attempts = [*self._on_the_line(lambda line: _with_its_region(line, loss, name, own))]
        if not attempts or (self._is_easier_in_features and loss(0, 0).is_polynomial(ETA)):
            attempts.insert(0, integrated)
        elif reduced and (self._is_a_quadric or any(map(has_bessel_functions, reduced.line.layout.posed.laws))):
            attempts.append(integrated)
        return plainest(first_answer(attempts, lambda worked: worked.result))

    def _by_double_integrals(self, loss: Loss, rule: Basic | None, value: Expr) -> Mean | None:
        """For a polynomial eta in two features."""
        eta, features = self.posed.eta, self.posed.features
        if self.posed.by_classes or isinstance(rule, Expr):
            return None
        prices = [[loss(best, label).xreplace({ETA: eta}) for label in (0, 1)] for best in (0, 1)]
        if not all(is_polynomial(price, features) for row in prices for price in row):
            return None
        bayes = S.true if prices[0] == prices[1] and (rule is not None or len(set(prices[0])) == 1) else None
        conditions = [self.almost_where(">=") if bayes is None else bayes, *([] if rule is None else [rule])]
        parts = [(source, source.weight) for source in self.posed.sources]

        def paid(*holds: Boolean) -> Expr:
            return prices[bool(holds[0])][bool(holds[-1])]

        ways = (in_polar_coordinates, about_a_disc) if len(parts) == 1 else ()
        polar = next(filter(None, (way(parts[0][0], conditions, paid, value) for way in ways)), None)
        # With eta in one feature, the law of that feature is the shorter way.
        is_planar = len(variables_of([eta], features)) == 2
        return polar or (double_integrals(parts, conditions, paid, value) if is_planar else None)

    def _difference_of_risks(self, loss: Loss, name: Maths, rule: Basic) -> Worked[Expr] | None:
        """In classes, an excess risk is a difference of two risks, each of which needs one statistic only."""
        if loss.of is None or not self.posed.by_classes:
            return None
        own, least = self.expectation(loss.of, maths("R(g)"), rule), self.expectation(loss.of, maths("R(g^*)"))
        value = tidy(own.result - least.result)
        told = step("Their difference is", "{excess}.", excess=chain(name, value))
        return Worked(value, lambda: (step("It is easier to find each risk."), *own.steps(), *least.steps(), told))

    def rule_region(self, rule: object) -> Iterable[Block]:
        formula = sets.as_formula(rule, self.posed.features)
        if isinstance(formula, Expr):
            yield step("The rule is $g = {rule}$.", rule=formula)
        else:
            yield step("The rule $g$ predicts $⊕$ where ${rule}$.", rule=formula)

    def comparison(self, rule: object) -> Iterable[Block]:
        yield from (*self.bayes_region().steps(), *self.rule_region(rule))


def _with_plain_constants(formula: Expr, features: Sequence[Symbol]) -> Expr:
    """With a symbol for each root of the parameters alone, which has no jump in the features."""
    return formula.xreplace(
        {own: Dummy() for own in formula.atoms(Pow) if symbols_of(own) and not involves(own, features)}
    )


def _with_its_region(line: LineGeometry, loss: Loss, name: Maths, rule: Basic | None) -> Worked[Expr]:
    """A mean on the line of a statistic, whose steps may speak of the values at which the two rules disagree."""
    worked = line.expectation(loss, name, rule)
    if rule is None or loss.kind not in (Paid.REGRET, Paid.DISAGREEMENT):
        return worked

    def steps() -> Iterator[Block]:
        *_, region = line.comparison(rule)
        assert isinstance(region, Step)
        text = f"In terms of ${{z}}$, {region.text[0].lower()}{region.text[1:]}"
        yield from (replace(region, text=text, values={**region.values, "z": line.layout.x}), *worked.steps())

    return Worked(worked.result, steps)


def _small_margins_of_the_law(geometry: Geometry, t: Symbol, terms: int) -> Worked[SmallMargins]:
    """From the first case of the exact law of the margin."""
    whole = geometry.margin_law(t)
    formula = whole.result.less(geometry.tie_mass().result).cases[0].formula
    if formula.has(Integral):
        raise Unsupported(f"cannot expand P(M <= t) = {brief(formula)} at t = 0")
    found = expansion(formula, LEVEL, S.Zero, 1, terms) if depends(formula, LEVEL) else []
    return Worked(SmallMargins(tuple(found)), whole.steps)


def _gap_of_the_law(geometry: Geometry) -> Worked[Expr]:
    """From the exact law of the margin: the first level at which it leaves the tie mass."""
    whole, tied = geometry.margin_law(LEVEL_LETTER), geometry.tie_mass().result
    whole.result.require_analytic_cases()
    moved = (case for case in whole.result.cases if depends(case.formula, LEVEL) or compare(case.formula, tied))
    gap = next((case.start for case in moved), S.Infinity)
    return Worked(gap, lambda: (*whole.steps(), step("So the gap is $Δ = {gap}$.", gap=gap)))

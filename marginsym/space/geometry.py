"""The geometry of a model with several continuous features."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from sympy import Add, Basic, Expr, Or, S, Set, Symbol, denom, sqrt
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import expansion
from marginsym.exact.signs.identity import evident_sign
from marginsym.exact.signs.sign import compare
from marginsym.geometry.base import ETA, Geometry, Loss, SmallMargins
from marginsym.geometry.contact import Contact, Side
from marginsym.geometry.costs import Costs
from marginsym.geometry.margin_law import LEVEL, MarginLaw
from marginsym.geometry.wording import chain, costs_and_threshold
from marginsym.line.geometry import LineGeometry
from marginsym.space import boundary, means, narration, sets, validity
from marginsym.space.data import Field
from marginsym.space.forms import linear_form, quadric
from marginsym.space.iterated import best, open_integrals
from marginsym.space.levels import Levels
from marginsym.space.patches import field_of
from marginsym.space.posed import Posed, likelihoods
from marginsym.space.pushforward import has_arcs
from marginsym.space.reduction import Reduction, outline, reduction
from marginsym.space.statistic import is_meromorphic, is_polynomial, through
from marginsym.steps import Block, Maths, Worked, maths, step

Result = TypeVar("Result")
# Up to this many features, iterated integrals are quick enough to be a second way.
_FEW = 3


class SpaceGeometry(Geometry):
    """Each answer comes from the line of a statistic where there is one, and else from integrals or the theorem."""

    def __init__(self, posed: Posed, costs: Costs) -> None:
        self.posed, self.costs = posed, costs
        if posed.by_classes:
            return
        try:
            reduced = self._reduction
        except InvalidInput as fault:
            # A point in the features is a better witness, but with parameters the search would only split cases.
            validity.check_corners(posed)
            if posed.taken == set(map(str, posed.features)) and len(posed.about().features) <= _FEW:
                validity.prove_range(posed)
            assert posed.statistic is not None
            raise InvalidInput(
                f"{fault}, in terms of {posed.statistic.symbol} = {brief(posed.statistic.inner)}"
            ) from None
        if reduced is None and self._outline is None:
            validity.check_corners(posed)
            validity.prove_range(posed)

    @cached_property
    def _reduction(self) -> Reduction | None:
        try:
            return reduction(self.posed, self.posed.statistic, self.costs) if self.posed.statistic else None
        except Unsupported:  # the other methods need no law of the statistic
            return None

    @cached_property
    def _outline(self) -> Reduction | None:
        return self._reduction or outline(self.posed, self.costs)

    def _on_the_line(self, ask: Callable[[LineGeometry], Worked[Result]]) -> Iterator[Callable[[], Worked[Result]]]:
        """The attempt to answer there, if there is a line."""

        def attempt(reduced: Reduction) -> Worked[Result]:
            worked = ask(reduced.line)
            return Worked(worked.result, lambda: (*reduced.steps(), *worked.steps()))

        if (reduced := self._reduction) is not None:
            yield lambda: attempt(reduced)

    @property
    def _is_easier_in_features(self) -> bool:
        if (reduced := self._reduction) is None or len(self.posed.about().features) > _FEW:
            return False
        curved = not self._is_flat and is_polynomial(self.posed.eta, self.posed.features)
        return curved and any(map(has_arcs, reduced.line.layout.posed.laws))

    def _field(self, posed: Posed) -> Field:
        return field_of(posed.eta, posed.sources, posed.features, self.costs)

    def setting(self) -> Iterable[Block]:
        return (*narration.setting(self.posed), *costs_and_threshold(self.costs))

    def _where(self, operator: str) -> Boolean:
        """That eta is at the threshold, or at least that, for a point of the support."""
        # A ratio has no value at some points of the support at which eta has one.
        if (known := self._outline) is not None and symbols_of(denom(known.statistic.inner)).isdisjoint(
            self.posed.features
        ):
            found = known.line.threshold_set() if operator == "==" else known.line.bayes_region()
            return known.condition(found.result)
        if self.posed.by_classes:
            zero, one = likelihoods(self.posed.sources)
            return sets.compared(self.costs.false_negative * one, operator, self.costs.false_positive * zero)
        return sets.compared(self.posed.eta, operator, self.costs.threshold)

    def _set(self, condition: Boolean, opening: str, name: str) -> Worked[Set]:
        found = sets.in_support(condition, self.posed)

        def steps() -> Iterator[Block]:
            yield from self._outline.naming() if self._outline else ()
            yield step(opening, f"{name} = {{found}}.", found=found, level=self.costs.threshold)

        return Worked(found, steps)

    def threshold_set(self) -> Worked[Set]:
        opening = "The threshold set consists of the points of the support at which $η = {level}$, so it is"
        condition = self._where("==")
        if self._reduction is None and sets.has_no_solution(condition, self.posed):
            condition = S.false
        return self._set(condition, opening, "S")

    def bayes_region(self) -> Worked[Set]:
        opening = "The Bayes rule $g^*$ predicts $⊕$ where $η ≥ {level}$, and $⊖$ elsewhere. Within the support,"
        return self._set(self._where(">="), opening, "{{η ≥ {level}}}")

    def decision_boundary(self) -> Worked[Set]:
        opening = (
            "The decision changes where $η$ crosses ${level}$, and not where it only touches it, so the boundary is"
        )
        if (reduced := self._reduction) is not None:
            return self._set(reduced.condition(reduced.line.decision_boundary().result), opening, "B")
        if not is_meromorphic(self.posed.eta):
            raise Unsupported(
                f"cannot tell where {brief(self.posed.eta)} jumps across its threshold; try bayes_region()"
            )
        contacts = self.contacts()
        crossings = [sets.as_formula(c.location, self.posed.features) for c in contacts.result if c.kind == "crossing"]
        locations = [contact.location for contact in contacts.result if contact.kind == "crossing"]
        found = locations[0] if len(locations) == 1 else sets.points_where(Or(*crossings), self.posed.features)
        told = step(opening, "B = {found}.", found=found, level=self.costs.threshold)
        return Worked(found, lambda: (*contacts.steps(), told))

    def contacts(self) -> Worked[list[Contact]]:
        def by_the_theorem() -> Worked[list[Contact]]:
            return boundary.contacts(self._field(self.posed))

        return best([*self._on_the_line(self._lifted_contacts), by_the_theorem][:: 1 if self._is_flat else -1])

    @property
    def _is_flat(self) -> bool:
        statistic = self.posed.statistic
        return statistic is not None and linear_form(statistic.inner, frozenset(self.posed.features)) is not None

    def _lifted_contacts(self, line: LineGeometry) -> Worked[list[Contact]]:
        """Across a regular level set, the statistic changes at the rate of its gradient."""
        assert self.posed.statistic is not None
        inner, worked = self.posed.statistic.inner, line.contacts()
        used = [x for x in self.posed.features if depends(inner, x)]
        form = None if self._is_flat else quadric(inner, used)
        if not self._is_flat and (form is None or any(not compare(c.location, form.extreme) for c in worked.result)):
            raise Unsupported(f"cannot prove that the level sets of {brief(inner)} are smooth")
        rate = sqrt(expand(Add(*(derivative(inner, x) ** 2 for x in used))))

        def across(side: Side | None) -> Side | None:
            return side and Side(side.order, side.coefficient and tidy(side.coefficient * rate**side.order))

        found = [
            replace(
                contact,
                location=sets.in_support(build.relation(inner, "==", contact.location), self.posed),
                left=across(contact.left),
                right=across(contact.right),
            )
            for contact in worked.result
        ]
        told = step("Each such value stands for a level set of ${inner}$, with the same order and kind.", inner=inner)
        return Worked(found, lambda: (step("We look at its line first."), *worked.steps(), *([told] if found else [])))

    def tie_mass(self) -> Worked[Expr]:
        excess, features = self.posed.eta - self.costs.threshold, self.posed.features
        point = {x: S(index + 2) / 17 for index, x in enumerate(features)}
        sample = excess.xreplace(point) if is_meromorphic(excess) else S.Zero
        if not sample.has(S.NaN, S.ComplexInfinity) and evident_sign(sample):
            reason = (
                "Since $η$ is analytic and not constant at ${level}$, the set $S$ has volume $0$, so $P(M = 0) = 0$."
            )
            return Worked(S.Zero, lambda: [step(reason, level=self.costs.threshold)])
        return best([*self._on_the_line(LineGeometry.tie_mass), self._integrated_ties])

    def _integrated_ties(self) -> Worked[Expr]:
        swept = self._levels.mass_below(S.Zero)
        opening = "The margin is $0$ exactly on $S$, so the tie mass is"
        return Worked(
            swept.value, lambda: [step(opening, "{mass}.", mass=narration.worked_out(maths("P(M = 0)"), swept))]
        )

    def margin_gap(self) -> Worked[Expr]:
        def by_the_theorem() -> Worked[Expr]:
            small = boundary.small_margins(self._field(self.posed.about()), Symbol("t"), 1)
            if not small.result.terms:
                raise Unsupported("the margins have a gap, but its size is not known")
            return Worked(S.Zero, lambda: (*small.steps(), step("So there is no gap: $Δ = 0$.")))

        return best([*self._on_the_line(LineGeometry.margin_gap), by_the_theorem, lambda: gap_of(self)])

    @cached_property
    def _levels(self) -> Levels:
        return Levels(self.posed.about(), self.costs)

    def margin_law(self, t: Expr) -> Worked[MarginLaw]:
        return best([*self._on_the_line(lambda line: line.margin_law(t)), lambda: self._levels.law(t)])

    def small_margins(self, t: Symbol, terms: int) -> Worked[SmallMargins]:
        return best(
            [
                *self._on_the_line(lambda line: line.small_margins(t, terms)),
                lambda: boundary.small_margins(self._field(self.posed.about()), t, terms),
                lambda: small_margins_of(self, t, terms),
            ]
        )

    def leading_power(self, t: Symbol) -> Worked[SmallMargins]:
        def by_the_theorem() -> Worked[SmallMargins]:
            return boundary.leading_power(self._field(self.posed.about()), t)

        return best([by_the_theorem] * (self._reduction is None) + [lambda: self.small_margins(t, 1)])

    def expectation(self, loss: Loss, name: Maths, rule: object = None) -> Worked[Expr]:
        formula = None if rule is None else sets.as_formula(rule, self.posed.features)
        own = None if formula is None else self._in_the_statistic(formula)

        def integrated() -> Worked[Expr]:
            mean = means.mean_loss(self.posed, loss, self._where(">="), formula)
            opening = "Integrating against the density, one variable at a time, gives"
            return Worked(
                mean.swept.value,
                lambda: (*mean.steps, step(opening, "{mean}.", mean=narration.worked_out(name, mean.swept))),
            )

        if formula is not None and own is None:
            return self._by_parts(loss, name, formula) or integrated()
        attempts = [*self._on_the_line(lambda line: line.expectation(loss, name, own))]
        if not attempts or (self._is_easier_in_features and loss(0, 0).is_polynomial(ETA)):
            attempts.insert(0, integrated)
        return best(attempts, lambda worked: worked.result)

    def _in_the_statistic(self, rule: Basic) -> Basic | None:
        if (reduced := self._reduction) is None:
            return None
        if reduced.statistic.symbol in symbols_of(rule).difference(self.posed.features):
            return None  # a parameter of the rule has its name
        return through(rule, reduced.statistic.inner, self.posed.features, reduced.statistic.symbol)

    def _by_parts(self, loss: Loss, name: Maths, rule: Basic) -> Worked[Expr] | None:
        """In classes, an excess risk is a difference of two risks, each of which needs one statistic only."""
        regret = loss(1, 0)
        is_excess = loss(0, 0) == loss(1, 1) == 0 and regret == -loss(0, 1) == self.costs.signed_margin(ETA)
        if not (is_excess and self.posed.by_classes):
            return None
        own, least = (
            self.expectation(lambda _, label: self.costs.of_predicting(label, ETA), maths(title), given)
            for title, given in (("R(g)", rule), ("R(g^*)", None))
        )
        value = tidy(own.result - least.result)
        told = step("Their difference is", "{excess}.", excess=chain(name, value))
        return Worked(value, lambda: (step("It is easier to find each risk."), *own.steps(), *least.steps(), told))

    def comparison(self, rule: object) -> Iterable[Block]:
        yield from self.bayes_region().steps()
        formula = sets.as_formula(rule, self.posed.features)
        if isinstance(formula, Expr):
            yield step("The rule is $g = {rule}$.", rule=formula)
        else:
            yield step("The rule $g$ predicts $⊕$ where ${rule}$.", rule=formula)


def small_margins_of(geometry: Geometry, t: Symbol, terms: int) -> Worked[SmallMargins]:
    """From the first case of the exact law of the margin."""
    whole = geometry.margin_law(t)
    formula = whole.result.less(geometry.tie_mass().result).cases[0].formula
    if open_integrals(formula):
        raise Unsupported(f"cannot expand P(M <= t) = {brief(formula)} at t = 0")
    found = expansion(formula, LEVEL, S.Zero, 1, terms) if depends(formula, LEVEL) else []
    return Worked(SmallMargins(tuple(found)), whole.steps)


def gap_of(geometry: Geometry) -> Worked[Expr]:
    """From the exact law of the margin: the first level at which it leaves the tie mass."""
    whole, tied = geometry.margin_law(Symbol("t")), geometry.tie_mass().result
    moved = (case for case in whole.result.cases if depends(case.formula, LEVEL) or compare(case.formula, tied))
    gap = next((case.start for case in moved), S.Infinity)
    return Worked(gap, lambda: (*whole.steps(), step("So the gap is $Δ = {gap}$.", gap=gap)))

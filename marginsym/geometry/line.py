"""The geometry of a model with one real feature."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from sympy import Add, Expr, S, Set, Symbol

from marginsym.decision.contact import Contact, UnlistableContacts
from marginsym.decision.line_contacts import contact_expansions
from marginsym.decision.rows import FiniteSupport, Row
from marginsym.errors import Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import with_mirror_images_joined
from marginsym.exact.signs.sign import by_value, is_infinite, sign
from marginsym.geometry.base import Geometry
from marginsym.geometry.table import TableGeometry, has_many_cases, law_row_by_row
from marginsym.narration.line import bayes_rule, contacts, counts, law, margins, risks, setting, small, threshold
from marginsym.narration.table import MOST_TERMS
from marginsym.probability.cut import Cut
from marginsym.probability.line import sets
from marginsym.probability.line.damped import interval_of_large_margins
from marginsym.probability.line.joint import Classes, PosedLine, Regression
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.means import (
    as_formula,
    for_a_rule,
    for_the_bayes_rule,
    labelled,
    loss_terms,
    total_in_two_parts,
    total_of,
    without_periods,
)
from marginsym.probability.line.monotone import MonotonePart, monotone_parts, solved
from marginsym.probability.line.moving_cut import moving_cut
from marginsym.probability.line.segment import LENGTH, POINT, Segment
from marginsym.probability.line.small import small_margins, vanishing_ends
from marginsym.probability.margin_law import LevelCase, MarginLaw
from marginsym.probability.statistic import Loss, Paid, SmallMargins
from marginsym.steps import Block, Maths, Worked, maths


class LineGeometry(Geometry):
    def __init__(self, posed: PosedLine, cut: Cut) -> None:
        self.cut = cut
        self.layout = Layout(posed, cut)

    @cached_property
    def monotone_parts(self) -> list[MonotonePart]:
        return monotone_parts(self.layout)

    def with_monotone_parts(self, changed: list[MonotonePart]) -> LineGeometry:
        """A geometry with other parts, which need not make a valid model. Only its law of the margin has a meaning."""
        other = LineGeometry.__new__(LineGeometry)
        other.cut, other.monotone_parts = self.cut, changed
        other.layout = self.layout.with_segments([part.segment for part in changed])
        return other

    def support(self) -> Set:
        """The support, as a union of closed sets that may touch or overlap."""
        return sets.support(self.layout)

    def undecided_points(self) -> list[Expr]:
        layout = self.layout
        by_densities = isinstance(layout.posed, Classes) and all(stretch.is_continuous for stretch in layout.stretches)
        try:
            junctions = layout.junctions
        except Unsupported:  # the sets are then given by conditions, which decide every point
            return []
        return [j.point for j in junctions if j.sign is None or (by_densities and j.sign and j.changes_decision)]

    @cached_property
    def _solved(self) -> list[MonotonePart]:
        return solved(self.monotone_parts)

    @cached_property
    def _law(self) -> MarginLaw:
        return MarginLaw.of([part.component for part in self._solved])

    # Built once, since a periodic set has a new bound symbol each time, and its steps would not be seen as repeats.
    @cached_property
    def _threshold_set(self) -> Set:
        return sets.where_sign(self.layout, "==")

    @cached_property
    def _bayes_region(self) -> Set:
        return sets.where_sign(self.layout, ">=")

    @cached_property
    def _setting(self) -> tuple[Block, ...]:
        return tuple(setting.steps(self.layout, lambda: self.monotone_parts))

    def setting(self) -> Iterable[Block]:
        return self._setting

    def threshold_set(self) -> Worked[Set]:
        found = self._threshold_set
        return Worked(found, lambda: threshold.threshold_set(self.layout, found))

    def contacts(self) -> Worked[list[Contact]]:
        found = contact_expansions(self.layout)

        def steps() -> Iterable[Block]:
            yield from self.threshold_set().steps()
            yield from contacts.contacts(self.layout, found)

        if any(expansion.junction.measure is not LENGTH for expansion in found):
            raise UnlistableContacts("there are infinitely many contacts", steps)
        return Worked([expansion.contact() for expansion in found], steps)

    def bayes_region(self) -> Worked[Set]:
        found = self._bayes_region
        return Worked(found, lambda: bayes_rule.bayes_region(self.layout, found))

    def decision_boundary(self) -> Worked[Set]:
        changes = [junction for junction in self.layout.junctions if junction.changes_decision]
        found = sets.as_set(self.layout.x, [], changes)

        def steps() -> Iterable[Block]:
            yield from self.bayes_region().steps()
            yield from threshold.decision_boundary(self.layout, changes, found)

        return Worked(found, steps)

    def tie_mass(self) -> Worked[Expr]:
        mass = tidy(Add(*(segment.mass() for segment in self.layout.ties())))

        def steps() -> Iterable[Block]:
            yield from self.threshold_set().steps()
            yield from margins.tie_mass(self.layout, mass, maths("S"))

        return Worked(mass, steps)

    def margin_gap(self) -> Worked[Expr]:
        if ends := vanishing_ends(self.layout):
            return Worked(S.Zero, lambda: margins.no_gap(self.layout, ends))
        positive = [part for part in self.monotone_parts if part.segment.sign]
        least = min(positive, key=lambda part: by_value(part.extremes[0]), default=None)
        return Worked(S.Infinity if least is None else least.extremes[0], lambda: margins.gap(self.layout, least))

    def margin_law(self, t: Expr) -> Worked[MarginLaw]:
        stretches = self.layout.stretches
        if not symbols_of(t) and any(s.is_damped for s in stretches) and not any(s.is_lattice for s in stretches):
            return self._law_of_a_damped_wave(t)
        if all(s.measure is POINT for s in stretches) and has_many_cases([s.eta for s in stretches], t):
            return law_row_by_row([Row(s.low, s.mass(), s.eta) for s in stretches], self.layout.x, self.cut, t)
        if (moving := moving_cut(self.layout)) is not None:
            return Worked(moving.law(t), lambda: counts.between_two_cuts(self.layout, moving, t))
        if not symbols_of(t) and any(symbols_of(end) for part in self.monotone_parts for end in part.extremes):
            found = MarginLaw.right_at([part.component for part in solved(self.monotone_parts, with_artanh=False)], t)
        else:
            found = self._law
        return Worked(found, lambda: law.margin_law(self.layout, self._solved, self._law, t))

    def _law_of_a_damped_wave(self, level: Expr) -> Worked[MarginLaw]:
        """At one level only finitely many peaks count, since the margin stays below it on the far tails."""
        if sign(level) <= 0:
            tied = self.tie_mass()
            return Worked(MarginLaw((LevelCase.constant(S.Zero, tied.result),)), tied.steps)
        posed, threshold = self.layout.posed, self.cut.threshold
        assert isinstance(posed, Regression)
        low, high = interval_of_large_margins(self.layout.stretches, threshold, level / self.cut.slope)
        ends = ("<", low), (">", high)
        flat_tails = [(threshold, build.relation(posed.x, way, end)) for way, end in ends if not is_infinite(end)]
        flattened = Regression(build.cases([*flat_tails, (posed.eta, S.true)]), posed.law)
        worked = LineGeometry(flattened, self.cut).margin_law(level)
        return Worked(
            worked.result, lambda: (law.small_margins_in_the_tails(posed.x, low, high, level), *worked.steps())
        )

    def small_margins(self, t: Symbol, terms: int) -> Worked[SmallMargins]:
        ends = vanishing_ends(self.layout)
        if not ends:
            return Worked(SmallMargins(()), lambda: self.margin_gap().steps())
        found = small_margins(ends, self.cut, terms, lambda: self._law.less(self.tie_mass().result))
        return Worked(found, lambda: small.small_margins(self.layout, ends, found, t))

    def expectation(self, loss: Loss, name: Maths, rule: object = None) -> Worked[Expr]:
        is_relative = rule is not None and loss.kind is not Paid.COST
        if not is_relative or (total := total_in_two_parts(self.layout, loss, as_formula(rule, self.layout.x))) is None:
            return self._expectation(loss, name, rule)
        return Worked(tidy(with_mirror_images_joined(total)), lambda: self._expectation(loss, name, rule).steps())

    def _expectation(self, loss: Loss, name: Maths, rule: object) -> Worked[Expr]:
        if rule is None:
            parts = [(segment, segment.bayes) for segment in for_the_bayes_rule(self.layout, loss)]
        else:
            formula = as_formula(rule, self.layout.x)
            parts = list(labelled(for_a_rule(self.layout, loss, formula), formula))
        terms = loss_terms(parts, loss, self.cut.threshold)
        total = total_of(terms)

        def steps() -> Iterable[Block]:
            is_a_table = len(parts) <= MOST_TERMS and all(segment.measure is POINT for segment, _ in parts)
            if is_a_table and isinstance(self.layout.posed, Regression):
                return self._as_a_table(parts).expectation(loss, name, rule).steps()
            return risks.expectation(self.layout, name, loss, terms, total, rule is None)

        return Worked(total, steps)

    def _as_a_table(self, atoms: list[tuple[Segment, int]]) -> TableGeometry:
        """A few atoms, each with a rule's label."""
        rows = [Row(atom.low, atom.density, tidy(atom.eta)) for atom, _ in atoms]
        return TableGeometry(
            FiniteSupport(rows, build.points, lambda _: [label for _, label in atoms], name=self.layout.x), self.cut
        )

    def rule_region(self, rule: object) -> Iterable[Block]:
        formula = as_formula(rule, self.layout.x)
        stretches = [without_periods(stretch) or stretch for stretch in self.layout.stretches]
        return [risks.rule_region(self.layout.x, formula, list(labelled(stretches, formula)))]

    def comparison(self, rule: object) -> Iterable[Block]:
        yield from self.bayes_region().steps()
        yield from self.rule_region(rule)
        formula = as_formula(rule, self.layout.x)
        yield risks.disagreement(self.layout, formula, list(labelled(self.layout.segments, formula)))

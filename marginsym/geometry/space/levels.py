"""P(M <= t) by iterated integration, with the level as the outermost parameter."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from sympy import Abs, Add, And, Dummy, Expr, Id, S, Symbol, oo
from sympy.logic.boolalg import Boolean

from marginsym.cells import intervals
from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.integrals.plane.integral import PlaneIntegral
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.exact.solving.pieces import where
from marginsym.narration.integrals import worked_out
from marginsym.narration.wording import margin_definition
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Mean
from marginsym.probability.margin_law import LEVEL, LevelCase, MarginLaw
from marginsym.probability.space.algebra.formulas import is_meromorphic, polynomial_terms
from marginsym.probability.space.algebra.statistic import Statistic
from marginsym.probability.space.means import or_in_the_plane
from marginsym.probability.space.plane import SourceMean, mean_in_the_plane, plane_of
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.regions.integrals import integral, is_solvable, total
from marginsym.probability.space.regions.settling import settled
from marginsym.probability.space.symmetry import View
from marginsym.probability.space.variables import view_for_levels
from marginsym.steps import Block, Maths, Worked, maths, step
from marginsym.steps.letters import level_letter
from marginsym.steps.phrases import between

LevelIntervals = Sequence[tuple[Expr, Expr, Mean]]
_VALUE = Dummy("s")


@dataclass(frozen=True)
class Levels:
    """Where eta is a function of a statistic, it is solved for that first, so that the integrals meet no inverse."""

    posed: PosedSpace
    cut: Cut

    @cached_property
    def _views(self) -> list[tuple[Expr, View]]:
        """Each source has its weight, and its variables for eta."""
        return [(part.weight, view_for_levels(self.posed.eta, part, self.posed)) for part in self.posed.sources]

    @cached_property
    def _views_of_the_statistic(self) -> list[tuple[Expr, View]]:
        assert self._solvable is not None
        return [(part.weight, view_for_levels(self._solvable.inner, part, self.posed)) for part in self.posed.sources]

    def _within(self, eta: Expr, level: Expr) -> tuple[Boolean, Boolean]:
        signed = self.cut.signed_margin(eta)
        return build.relation(signed, "<=", level), build.relation(signed, ">=", -level)

    def _margin_below(self, level: Expr) -> Mean:
        return _mass(self._views, lambda eta: self._within(eta, level))

    def _statistic_below(self, value: Expr) -> Mean:
        return _mass(self._views_of_the_statistic, lambda inner: [build.relation(inner, "<=", value)])

    def tie_mass(self) -> Worked[Expr]:
        ties = self._margin_below(S.Zero)

        def steps() -> Iterator[Block]:
            yield from _told(self._views)
            opening = "The ties are where the margin ${margin}$ is $0$, so the tie mass is"
            mass = worked_out(maths("P(M = 0)"), ties)
            yield step(opening, "{mass}.", margin=margin_definition(self.cut), mass=mass)

        return Worked(ties.value, steps)

    @cached_property
    def _solvable(self) -> Statistic | None:
        """The statistic to solve for, unless it is the only variable anyway.

        Bars may give it atoms. But the ends of the event move with the level, and meet one only between two cases.
        """
        found, features = self.posed.statistic, self.posed.features
        if found is None or all(len(domain.ranges) == 1 for _, view in self._views for domain in view.domains):
            return None
        is_plain = is_polynomial(found.inner.replace(Abs, Id), features) and symbols_of(found.inner) <= set(features)
        is_curved = is_meromorphic(found.outer) and polynomial_terms(found.outer, [found.symbol], 1) is None
        return found if is_plain and is_curved else None

    @cached_property
    def _distribution(self) -> LevelIntervals:
        return intervals(_VALUE, -oo, oo, lambda _: self._statistic_below(_VALUE))

    @cached_property
    def _parts(self) -> LevelIntervals:
        statistic, most = self._solvable, self.cut.largest_margin
        solved = self.posed.eta if statistic is None else statistic.inner
        if is_polynomial(solved, self.posed.features) and not is_solvable(solved - LEVEL, self.posed.features):
            raise Unsupported(f"cannot solve {brief(solved)} for a feature at every level")
        if statistic is None:
            return intervals(LEVEL, S.Zero, most, lambda _: self._margin_below(LEVEL))
        parts, event = self._distribution, And(*self._within(statistic.outer, LEVEL))

        def up_to(end: Expr) -> Expr:
            if is_infinite(end):
                return S.One if end is oo else S.Zero
            _, high, integration = next(part for part in parts if compare(end, part[1]) <= 0)
            if compare(end, high) == 0:
                return self._statistic_below(end).value
            return substitute(integration.value, _VALUE, end)

        def mass(_: object) -> Mean:
            return Mean(settled(Add(*(up_to(b) - up_to(a) for a, b in where(event, statistic.symbol, -oo, oo)))))

        return intervals(LEVEL, S.Zero, most, mass)

    def law(self, t: Expr) -> Worked[MarginLaw]:
        """For a number, the law is right at that level and at no other."""
        if not symbols_of(t):
            integration = self._at_a_level(t) if sign(t) >= 0 else Mean(S.Zero)
            told = step("This gives", "{total}.", total=worked_out(maths("P(M ≤ {t})", t=t), integration))
            return Worked(
                MarginLaw((LevelCase(S.Zero, integration.value, lambda: integration.value),)),
                lambda: (self._opening(t), *(() if integration.value.has(PlaneIntegral) else _told(self._views)), told),
            )
        last = LevelCase.constant(self.cut.largest_margin, S.One)
        if (whole := self._at_every_level).value.has(PlaneIntegral):
            first = LevelCase(S.Zero, whole.value, lambda: self.tie_mass().result)
            return Worked(
                MarginLaw((first, last), shortfall=self._shortfall),
                lambda: (self._opening(level_letter(t)), *whole.steps),
            )
        cases: list[LevelCase] = []
        for start, value in [*((low, integration.value) for low, _, integration in self._parts), (last.start, S.One)]:
            if not cases or cases[-1].formula != value:
                cases.append(LevelCase(start, value, partial(self._at_start, start, value)))
        return Worked(MarginLaw(tuple(cases)), lambda: self._steps(level_letter(t)))

    @cached_property
    def _at_every_level(self) -> Mean:
        """One double integral, or else the sum of the formulas of the `_parts`, which are then the answer."""
        try:
            return self._or_in_the_plane(lambda: Mean(Add(*(part.value for _, _, part in self._parts))), LEVEL)
        except Unsupported as refusal:
            raise Unsupported(
                f"cannot integrate over the set where M <= t for every t, with eta = {brief(self.posed.eta)}; "
                "try a number for t, or margin_asymptotic()"
            ) from refusal

    def _at_a_level(self, level: Expr) -> Mean:
        return self._or_in_the_plane(lambda: self._margin_below(level), level)

    def _or_in_the_plane(self, iterate: Callable[[], Mean], level: Expr) -> Mean:
        within = [And(*self._within(self.posed.eta, level))]
        terms = [SourceMean(source, within, lambda holds: S(int(bool(holds)))) for source in self.posed.sources]
        return or_in_the_plane(iterate, terms, self.posed, lambda: S.One)

    def _shortfall(self) -> Expr:
        """E[max(LEVEL - M, 0)]. On each side of the threshold that is linear in eta, and so a constant in a class."""
        posed, cut = self.posed, self.cut
        is_above = build.relation(cut.signed_margin(posed.eta), ">=", S.Zero)
        conditions = [And(*self._within(posed.eta, LEVEL)), is_above]

        def paid(is_within: Boolean, above: Boolean, eta: Expr) -> Expr:
            return LEVEL - (1 if above else -1) * cut.signed_margin(eta) if is_within else S.Zero

        etas = [S(source.label) if posed.by_classes else posed.eta for source in posed.sources]
        terms = [SourceMean(source, [*conditions, eta], paid) for source, eta in zip(posed.sources, etas, strict=True)]
        features = plane_of(terms, posed)
        assert features is not None
        return mean_in_the_plane(terms, features, 2 * cut.largest_margin)

    def _at_start(self, start: Expr, formula: Expr) -> Expr:
        return self._margin_below(start).value if depends(formula, LEVEL) else formula

    def _opening(self, t: Expr) -> Block:
        return step(
            "The margin ${margin}$ is at most ${t}$ where $−{t} ≤ {signed} ≤ {t}$. We integrate the density over "
            "that set.",
            margin=margin_definition(self.cut),
            t=t,
            signed=self.cut.signed_margin(self.posed.eta),
        )

    def _steps(self, t: Symbol) -> Iterator[Block]:
        yield self._opening(t)
        if (statistic := self._solvable) is not None:
            z = statistic.symbol
            yield from _told(self._views_of_the_statistic)
            yield from _cases(self._distribution, maths("P({inner} ≤ {z})", inner=statistic.inner, z=z), _VALUE, z)
            yield step("We solve the bounds on the margin for ${inner}$, and take differences.", inner=statistic.inner)
        else:
            yield from _told(self._views)
        yield from _cases(self._parts, maths("P(M ≤ {t})", t=t), LEVEL, t)


def _mass(views: Sequence[tuple[Expr, View]], event: Callable[[Expr], Sequence[Boolean]]) -> Mean:
    """The probability that all the conditions hold, which `event` puts on the one layer of each view."""
    return total(
        integral(event(*view.layers), lambda *hold: S(int(all(hold))), replace(domain, density=weight * domain.density))
        for weight, view in views
        for domain in view.domains
    )


def _told(views: Sequence[tuple[Expr, View]]) -> Iterator[Block]:
    return (block for _, view in views for block in view.steps)


def _cases(parts: LevelIntervals, name: Maths, level: Symbol, shown: Symbol) -> Iterator[Block]:
    for low, high, integration in parts:
        if integration.value not in (S.Zero, S.One):
            total = worked_out(name, integration, {level: shown})
            yield step("For ${span}$,", "{total}.", span=between(shown, low, high), total=total)

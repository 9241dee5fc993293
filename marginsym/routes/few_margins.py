"""A margin with a few values. Its law adds up the probabilities of the parts on which it is constant."""

from __future__ import annotations

from abc import ABC, abstractmethod

from sympy import Add, Expr, S, Symbol

from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import ascending, by_value, compare, sign
from marginsym.probability.margin_law import MarginLaw
from marginsym.probability.statistic import SmallMargins
from marginsym.routes.base import OffRoute, Route, Steps, require_equal
from marginsym.steps import joined, maths, step
from marginsym.steps.phrases import chain


class FewMargins(Route, ABC):
    @property
    @abstractmethod
    def margins(self) -> list[tuple[Expr, Expr]]:
        """The margin on each part, and the probability of the part."""

    @abstractmethod
    def margins_by_part(self) -> Steps: ...

    def _masses_up_to(self, level: Expr) -> list[Expr]:
        return [mass for margin, mass in self.margins if compare(margin, level) <= 0]

    def _gap(self) -> Expr:
        return min((margin for margin, _ in self.margins if sign(margin)), key=by_value, default=S.Infinity)

    def tie_mass(self, mass: Expr) -> Steps:
        terms = self._masses_up_to(S.Zero)
        require_equal(Add(*terms), mass)
        yield from self.margins_by_part()
        working = chain(maths("P(M = 0)"), joined(" + ", terms) if len(terms) > 1 else None, mass)
        yield step("The ties have the probability ${mass}$." if terms else "There are no ties: ${mass}$.", mass=working)

    def margin_gap(self, gap: Expr) -> Steps:
        if compare(self._gap(), gap):
            raise OffRoute
        yield from self.margins_by_part()
        reason = (
            "No margin is positive, so the gap is" if gap is S.Infinity else "The least positive margin is the gap,"
        )
        yield step(reason + " $Δ = {gap}$.", gap=gap)

    def margin_law(self, t: Expr, law: MarginLaw) -> Steps:
        for level in ascending(margin for margin, _ in self.margins) if symbols_of(t) else [t]:
            require_equal(Add(*self._masses_up_to(level)), law.at(level))
        yield from self.margins_by_part()
        yield step("For $P(M ≤ {t})$ we add up the parts whose margin is at most ${t}$.", t=t)

    def small_margins(self, t: Symbol, small: SmallMargins) -> Steps:
        if small.terms:
            raise OffRoute
        return self.margin_gap(self._gap())

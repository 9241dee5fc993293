"""The margin of any number of actions: the lead of the best over the second best, as a statistic of its own."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from sympy import Expr, Integral, Piecewise, Symbol

from marginsym.decision.actions import Actions
from marginsym.decision.rows import FiniteSupport
from marginsym.geometry.base import Geometry, MarginGeometry
from marginsym.geometry.line import LineGeometry
from marginsym.geometry.table import TableGeometry
from marginsym.narration import actions as narration
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Distribution, Region
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.margin_law import MarginLaw
from marginsym.probability.statistic import SmallMargins
from marginsym.probability.table.distribution import TableDistribution
from marginsym.steps import Role, Worked, step

if TYPE_CHECKING:
    from marginsym.geometry.space.normal_leads import NormalLeads


class LeadGeometry(MarginGeometry):
    """The margin is `scale` times the lead."""

    def __init__(self, actions: Actions, scale: Expr) -> None:
        self._actions, self._scale = actions, scale
        self.cut = Cut.of_a_margin(scale * actions.losses.greatest_regret)

    @cached_property
    def _statistic(self) -> Geometry:
        return geometry_of(self._actions.population.distribution, self._scale * self._actions.margin, self.cut)

    @cached_property
    def _normal(self) -> NormalLeads | None:
        if len(self._actions.population.distribution.features) < 2:
            return None
        # The code for several features takes a while to load, which other models need not wait for.
        from marginsym.geometry.space.normal_leads import NormalLeads

        return NormalLeads.of(self._actions)

    def _told(self, worked: Worked[Any]) -> Worked[Any]:
        return Worked(worked.result, lambda: (narration.margin(self._scale), *narration.about_m(worked.steps())))

    def threshold_set(self) -> Worked[Region]:
        found = self._actions.threshold_set()
        return Worked(found, lambda: (narration.margin(self._scale), narration.threshold_set(found)))

    def tie_mass(self) -> Worked[Expr]:
        mass = self._actions.tie_mass()
        return Worked(mass.value, lambda: (*self.threshold_set().steps(), *narration.tie_mass(mass)))

    def margin_gap(self) -> Worked[Expr]:
        return self._told((self._normal or self._statistic).margin_gap())

    def margin_law(self, t: Expr) -> Worked[MarginLaw]:
        worked = self._statistic.margin_law(t)
        integrals = (own for case in worked.result.cases for own in case.formula.atoms(Integral))
        if not (t.is_Symbol and any(len(own.limits) == 2 and own.function.has(Piecewise) for own in integrals)):
            return self._told(worked)
        # Written out, the set has a case for each order of the actions, and fills a page.
        told = step(
            "The probability of the set where $M ≤ {t}$ is the integral over it of the density $q$ of the features. "
            "We have no closed form for it, so it is evaluated numerically for each ${t}$:",
            "P(M ≤ {t}) = ∫_({{M ≤ {t}}}) q.",
            t=t,
        )
        return Worked(worked.result, lambda: (narration.margin(self._scale), told.that(Role.CONCLUDES)))

    def small_margins(self, t: Symbol, terms: int) -> Worked[SmallMargins]:
        if self._normal and terms == 1:
            return self._told(self._normal.small_margins(t, self._scale))
        return self._told(self._statistic.small_margins(t, terms))

    def leading_power(self, t: Symbol) -> Worked[SmallMargins]:
        return self._told((self._normal or self._statistic).leading_power(t))


def geometry_of(distribution: Distribution, statistic: Expr, cut: Cut) -> Geometry:
    """The geometry of any formula in the features and the weights. It gives the law of that statistic."""
    if isinstance(distribution, LineDistribution):
        return LineGeometry(distribution.statistic(statistic), cut)
    if isinstance(distribution, TableDistribution):
        return TableGeometry(FiniteSupport.of(distribution, statistic), cut)
    # The code for several features takes a while to load, which other models need not wait for.
    from marginsym.geometry.space.statistic import geometry_in_space

    return geometry_in_space(distribution, statistic, cut)

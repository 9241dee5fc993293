"""The engine's answers about the margin, with the steps of a route."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sympy import Expr, Symbol

from marginsym.geometry.base import MarginGeometry
from marginsym.probability.distribution import Region
from marginsym.probability.margin_law import MarginLaw
from marginsym.probability.statistic import SmallMargins
from marginsym.routes.base import Route, Steps
from marginsym.steps import Worked

# Gives an answer the steps that a route tells from its result.
Retell = Callable[[Worked[Any], Callable[[Route, Any], Steps]], Worked[Any]]


class RoutedMargin(MarginGeometry):
    def __init__(self, engine: MarginGeometry, by_route: Retell) -> None:
        self.cut, self._engine, self._by_route = engine.cut, engine, by_route

    def threshold_set(self) -> Worked[Region]:
        return self._by_route(self._engine.threshold_set(), lambda route, found: route.threshold_set(found))

    def tie_mass(self) -> Worked[Expr]:
        return self._by_route(self._engine.tie_mass(), lambda route, mass: route.tie_mass(mass))

    def margin_gap(self) -> Worked[Expr]:
        return self._by_route(self._engine.margin_gap(), lambda route, gap: route.margin_gap(gap))

    def margin_law(self, t: Expr) -> Worked[MarginLaw]:
        return self._by_route(self._engine.margin_law(t), lambda route, law: route.margin_law(t, law))

    def small_margins(self, t: Symbol, terms: int) -> Worked[SmallMargins]:
        return self._by_route(self._engine.small_margins(t, terms), lambda route, small: route.small_margins(t, small))

    def leading_power(self, t: Symbol) -> Worked[SmallMargins]:
        return self._by_route(self._engine.leading_power(t), lambda route, small: route.small_margins(t, small))

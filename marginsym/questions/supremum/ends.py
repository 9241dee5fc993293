"""Exact bounds near an end of a course, where enclosures say nothing: a singular point, or a tail."""

from __future__ import annotations

from functools import cached_property

from sympy import Expr, Mul, S, Symbol, binomial, combsimp, factorial, gamma

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra import factored, factors
from marginsym.exact.calculus import depends, derivative, size, substitute
from marginsym.exact.monotone import sign_chart
from marginsym.exact.series import limit
from marginsym.exact.sign import ascending, compare
from marginsym.exact.tidy import tidy
from marginsym.geometry.margin_law import Course

_LONGEST = 150
_GAMMAS = (factorial, gamma, binomial)


class Trend:
    """A product of powers of positive functions, beside the point `end`, on its right if `side` is 1."""

    def __init__(self, powers: list[tuple[Expr, Expr]], x: Symbol, end: Expr, side: int) -> None:
        self.powers, self.x, self.end, self.side = powers, x, end, side
        self.formula = Mul(*(base**power for base, power in powers))
        self._charted: tuple[Expr, list[Expr]] | None = None

    @cached_property
    def limit(self) -> Expr:
        return limit(self.formula, self.x, self.end, self.side)

    def values(self, edge: Expr) -> list[Expr]:
        """Between the end and an edge, it stays between the first and the last of these."""
        points = [edge, *self.turns(edge)]
        return ascending([self.limit, *(substitute(self.formula, self.x, point) for point in points)])

    def turns(self, edge: Expr) -> list[Expr]:
        if self._charted is None or compare(edge, self._charted[0]) == self.side:
            growth = factored(sum(power * _growth(base, self.x) for base, power in self.powers))
            if size(growth) > _LONGEST:
                raise Unsupported(f"cannot tell where {brief(self.formula)} rises and falls")
            chart = sign_chart(growth, self.x, *(self.end, edge)[:: self.side])
            self._charted = edge, [low for low, _, _ in chart[1:]]
        return [point for point in self._charted[1] if compare(edge, point) == self.side]


def _growth(f: Expr, x: Symbol) -> Expr:
    """The derivative of the logarithm."""
    parts = ((factor, power) for factor, power in factors(f)[1] if depends(factor, x))
    return sum((power * derivative(factor, x) / factor for factor, power in parts), S.Zero)


def relative_density(course: Course, alpha: Expr, at_far_end: bool = False) -> Trend:
    """dF / d(t**alpha) along a course. Where it stays below K from the near end on, F stays below K t**alpha."""
    slope = course.way * derivative(course.margin, course.x)
    powers = [(course.density / alpha, S.One), (course.margin, 1 - alpha), (slope, S.NegativeOne)]
    return Trend(powers, course.x, *((course.far, -course.way) if at_far_end else (course.near, course.way)))


class Tail:
    """Infinitely many atoms, whose margins m fall to 0. T(j) is the mass p(j) of one, and of all beyond it."""

    def __init__(self, course: Course, alpha: Expr) -> None:
        x, p, m = course.x, course.density, course.margin
        self.course, self.alpha = course, alpha

        def trend(*powers: tuple[Expr, Expr]) -> Trend:
            return Trend(list(powers), x, course.near, course.way)

        thinning = substitute(p, x, x - course.way) / p
        self._own = trend((p, S.One), (m, -alpha))
        self._masses = trend((p, S.One))
        self._thinning = trend((tidy(combsimp(thinning) if p.has(*_GAMMAS) else thinning), S.One))
        self._shrinking = trend((tidy(m / substitute(m, x, x - course.way)), S.One))
        self._smoothed = relative_density(course, alpha)

    @cached_property
    def limit(self) -> Expr:
        """The limit of T / m**alpha."""
        if compare(self._thinning.limit, S.One) == 0:
            return self._smoothed.limit
        return tidy(self._own.limit / (1 - self._thinning.limit))

    def ceiling(self, index: Expr) -> Expr:
        """A bound on T / m**alpha from an index outwards. It tends to the limit."""
        if compare(self._thinning.limit, S.One) == 0:
            # Once the masses fall, those beyond j add up to less than the integral from j.
            if self._masses.turns(index):
                return S.Infinity
            return self._own.values(index)[-1] + self._smoothed.values(index)[-1]
        thinning = self._thinning.values(index)[-1]
        if compare(thinning, S.One) >= 0:
            return S.Infinity
        if not self.course.density.has(*_GAMMAS):
            return self._own.values(index)[-1] / (1 - thinning)
        if compare(thinning * self._shrinking.values(index)[-1] ** self.alpha, S.One) > 0:
            return S.Infinity
        return substitute(self._own.formula, self.course.x, index) / (1 - thinning)

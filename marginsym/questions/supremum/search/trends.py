"""Exact bounds near an end of a branch, where enclosures say nothing: a singular point, or a tail."""

from __future__ import annotations

from functools import cached_property

from flint import arb
from sympy import Add, Expr, Mul, S, Symbol, binomial, combsimp, factorial, gamma

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.calculus import depends, derivative, separate, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import ascending, compare, is_infinite, sign
from marginsym.exact.solving.monotone import sign_chart
from marginsym.probability.margin_law import MonotoneBranch
from marginsym.questions.supremum.effort import is_solvable
from marginsym.questions.supremum.elasticity import log_derivative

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
            growth = factored(sum(power * log_derivative(base, self.x) for base, power in self.powers))
            if not is_solvable(growth, self.x):
                raise Unsupported(f"cannot tell where {brief(self.formula)} rises and falls")
            chart = sign_chart(growth, self.x, *(self.end, edge)[:: self.side])
            self._charted = edge, [low for low, _, _ in chart[1:]]
        return [point for point in self._charted[1] if compare(edge, point) == self.side]


class TrendOfAtoms(Trend):
    """The same at whole numbers only. With factorials, the quotient of neighbours tells more than the derivative."""

    def turns(self, edge: Expr) -> list[Expr]:
        if not self.formula.has(*_GAMMAS):
            return super().turns(edge)
        quotient = _outward_quotient(self.formula, self.x, self.side)
        top, bottom = quotient.as_numer_denom()
        span = (self.end, edge + self.side * S.Half)[:: self.side]
        is_steady = quotient.is_rational_function(self.x) and all(
            len(sign_chart(f, self.x, *span)) == 1 for f in (top, bottom, top - bottom)
        )
        if not (is_steady and sign(substitute(quotient, self.x, edge)) > 0):
            raise Unsupported(f"cannot tell where {brief(self.formula)} rises and falls")
        return []


def _outward_quotient(f: Expr, x: Symbol, side: int) -> Expr:
    """The next value towards the end of a tail of atoms, over the present one."""
    quotient = substitute(f, x, x - side) / f
    return factored(expand(combsimp(quotient) if f.has(*_GAMMAS) else quotient))


def relative_density(branch: MonotoneBranch, alpha: Expr) -> Trend:
    """dF / d(t**alpha) along a branch. Where it stays below K from the near end on, F stays below K t**alpha."""
    slope = branch.way * derivative(branch.margin, branch.x)
    powers = [(branch.density / alpha, S.One), (branch.margin, 1 - alpha), (slope, S.NegativeOne)]
    return Trend(powers, branch.x, branch.near, branch.way)


class LowerBound:
    """Lower bounds on a positive function beside an end. In a tail, a sum of exponentials goes by its largest term."""

    def __init__(self, f: Expr, x: Symbol, end: Expr, side: int, trend: type[Trend] = Trend) -> None:
        constant, parts = factors(f)
        main: list[tuple[Expr, Expr]] = [(constant, S.One)]
        self._sums: list[tuple[list[Trend], int]] = []
        for factor, power in parts:
            terms = Add.make_args(expand(factor))
            if is_infinite(end) and len(terms) > 1 and _are_exponentials(terms, x):
                factor = terms[0]
                for term in terms[1:]:
                    factor = term if is_infinite(limit(tidy(term / factor), x, end, side)) else factor
                self._sums.append(([trend([(tidy(term / factor), S.One)], x, end, side) for term in terms], power))
            main.append((factor, S(power)))
        self._main = trend(main, x, end, side)

    def beyond(self, edge: Expr) -> arb:
        """The bound between an edge and the end. It is 0 if there is no better one."""
        # A power of x, as a factor of a term, must not vanish.
        if not sign(self._main.limit) or (self._sums and sign(edge) != -self._main.side):
            return arb(0)
        bound = enclose(self._main.values(edge)[0])
        for components, power in self._sums:
            least, most = (sum(enclose(component.values(edge)[index]) for component in components) for index in (0, -1))
            bound *= (least if power > 0 else most) ** power if least > 0 else 0
        return bound.lower() if bound > 0 else arb(0)


def _are_exponentials(terms: tuple[Expr, ...], x: Symbol) -> bool:
    """Whether each is a power of x times exponentials and factorials, of which some occur."""
    moving = [part for term in terms for part in Mul.make_args(separate(term, x, Mul)[1]) if depends(part, x)]
    others = [part for part in moving if not (part.has(*_GAMMAS) or not depends(part.as_base_exp()[0], x))]
    return len(others) < len(moving) and all(part.as_base_exp()[0] == x for part in others)


class Tail:
    """Infinitely many atoms, whose margins m fall to 0. T(j) is the mass p(j) of one, and of all beyond it."""

    def __init__(self, branch: MonotoneBranch, alpha: Expr) -> None:
        x, p, m = branch.x, branch.density, branch.margin
        self.branch, self.alpha = branch, alpha

        def trend(*powers: tuple[Expr, Expr]) -> Trend:
            return Trend(list(powers), x, branch.near, branch.way)

        self._own = trend((p, S.One), (m, -alpha))
        self._masses = trend((p, S.One))
        self._thinning = trend((_outward_quotient(p, x, branch.way), S.One))
        self._shrinking = trend((factored(expand(m / substitute(m, x, x - branch.way))), S.One))
        self._smoothed = relative_density(branch, alpha)

    @cached_property
    def limit(self) -> Expr:
        """The limit of T / m**alpha."""
        if compare(self._thinning.limit, S.One) == 0:
            return self._smoothed.limit
        return tidy(self._own.limit / (1 - self._thinning.limit))

    def step(self) -> Expr | None:
        """The constant ratio of each margin to the next, if the masses fall at least as fast as its power alpha."""
        thinning, shrinking = self._thinning.formula, self._shrinking.formula
        if depends(thinning, self.branch.x) or depends(shrinking, self.branch.x):
            return None
        return shrinking if compare(thinning * shrinking**self.alpha, S.One) <= 0 else None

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
        if not self.branch.density.has(*_GAMMAS):
            return self._own.values(index)[-1] / (1 - thinning)
        if compare(thinning * self._shrinking.values(index)[-1] ** self.alpha, S.One) > 0:
            return S.Infinity
        return substitute(self._own.formula, self.branch.x, index) / (1 - thinning)

"""The two ways to pose a model on the line: by eta and the law of X, or by the law in each class and a prior."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from sympy import Add, Expr, S, Symbol, exp

from marginsym.exact.calculus import symbols_of
from marginsym.exact.pieces import Piece, Undefined, pieces, value_at
from marginsym.exact.reshape import as_one_power
from marginsym.exact.ring import expand
from marginsym.exact.sign import compare, sign
from marginsym.exact.tidy import tidy
from marginsym.laws.data import LineLaw
from marginsym.line.segment import Site


@dataclass(frozen=True)
class Regression:
    eta: Expr
    law: LineLaw

    @property
    def x(self) -> Symbol:
        return self.law.feature

    @property
    def laws(self) -> tuple[LineLaw, ...]:
        return (self.law,)

    def sites(self, low: Expr, high: Expr, densities: Sequence[Expr]) -> list[Piece[Site]]:
        """Eta on an open interval, on which each law has the given analytic density."""
        return [Piece(a, b, Site(eta, densities[0])) for a, b, eta in pieces(self.eta, self.x, low, high)]

    def atom(self, point: Expr, masses: Sequence[Expr]) -> Site:
        return Site(value_at(self.eta, self.x, point), masses[0])

    def eta_at(self, point: Expr) -> Expr:
        """Eta at a point without mass. It raises `Undefined` if that takes a limit."""
        return value_at(self.eta, self.x, point)


@dataclass(frozen=True)
class Classes:
    laws: tuple[LineLaw, LineLaw]
    prior: Expr

    @property
    def x(self) -> Symbol:
        return self.laws[0].feature

    def sites(self, low: Expr, high: Expr, densities: Sequence[Expr]) -> list[Piece[Site]]:
        site = self.site(densities)
        # A written density may touch 0 inside the interval, where the odds have a pole.
        parts = (
            pieces(site.eta, self.x, low, high) if any(law.unproved for law in self.laws) else [(low, high, site.eta)]
        )
        return [Piece(a, b, site) for a, b, _ in parts]

    def atom(self, point: Expr, masses: Sequence[Expr]) -> Site:
        return self.site(masses)

    def eta_at(self, point: Expr) -> Expr:
        densities = [
            Add(
                *(
                    value_at(spread.density, self.x, point)
                    for spread in law.spreads
                    if compare(spread.low, point) <= 0 <= compare(spread.high, point)
                )
            )
            for law in self.laws
        ]
        if not any(map(sign, densities)):
            raise Undefined("both densities vanish", point, point)
        return self.site(densities).eta

    def site(self, densities: Sequence[Expr]) -> Site:
        weights = (1 - self.prior) * densities[0], self.prior * densities[1]
        if S.Zero in weights:
            return Site(S.One if weights[0] is S.Zero else S.Zero, Add(*weights), weights)
        # Through the odds, a log-likelihood ratio stands in one place, where it can be solved for.
        if symbols_of(weights[0] + weights[1]) - {self.x} and (odds := as_one_power(weights[0] / weights[1], self.x)):
            return Site(1 / (1 + tidy(odds[0]) * odds[1]), Add(*weights), weights)
        eta = 1 / (1 + tidy(expand(weights[0] / weights[1])))
        return Site(eta if eta.has(exp) else tidy(eta), Add(*weights), weights)


Posed = Regression | Classes

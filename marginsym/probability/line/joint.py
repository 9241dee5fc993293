"""The two ways to pose a model on the line: by eta and the law of X, or by the law in each class and a prior."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from sympy import Add, Expr, Mul, Piecewise, S, Symbol, binomial, exp, factor_terms, factorial, gamma, nan, oo

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import nodes, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, separate, symbols_of
from marginsym.exact.forms.reshape import as_one_power
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.identity import without_hidden_rationals
from marginsym.exact.signs.sign import compare, is_infinite, known_sign, sign
from marginsym.exact.solving.pieces import Piece, Undefined, pieces, value_at
from marginsym.laws.data import LineLaw
from marginsym.laws.joins import counted_once
from marginsym.probability.line.segment import Formulas


class PosedLine(Protocol):
    """A statistic of one feature, and the laws whose densities or masses it may depend on."""

    @property
    def x(self) -> Symbol: ...

    @property
    def laws(self) -> tuple[LineLaw, ...]: ...

    def formulas_on(self, low: Expr, high: Expr, densities: Sequence[Expr]) -> list[Piece[Formulas]]:
        """Its analytic pieces on an open interval, on which each law has the given analytic density."""

    def atom(self, point: Expr, masses: Sequence[Expr]) -> Formulas: ...

    def eta_at(self, point: Expr) -> Expr:
        """Its value at a point without mass. It raises `Undefined` if that takes a limit."""


@dataclass(frozen=True)
class Regression:
    """A formula for eta, and the law of X."""

    eta: Expr
    law: LineLaw

    @property
    def x(self) -> Symbol:
        return self.law.feature

    @property
    def laws(self) -> tuple[LineLaw, ...]:
        return (self.law,)

    def formulas_on(self, low: Expr, high: Expr, densities: Sequence[Expr]) -> list[Piece[Formulas]]:
        return [
            Piece(a, b, Formulas(without_hidden_rationals(eta), densities[0]))
            for a, b, eta in pieces(self.eta, self.x, low, high)
        ]

    def atom(self, point: Expr, masses: Sequence[Expr]) -> Formulas:
        try:
            return Formulas(self.eta_at(point), masses[0])
        except Undefined:
            if (filled := self._limit_at(point)) is None:
                raise
        return Formulas(filled, masses[0])

    def _limit_at(self, point: Expr) -> Expr | None:
        """The value at a removable singularity, from the sides on which eta is real. A missing case is not one."""
        if self.eta.has(Piecewise):
            return None
        limits = []
        for side, span in ((-1, (point - 1, point)), (1, (point, point + 1))):
            try:
                beside = pieces(self.eta, self.x, *span)[0 if side > 0 else -1]
                limits.append(limit(beside.value, self.x, point, side))
            except Undefined as gap:
                if point not in (gap.low, gap.high):
                    return None
            except Unsupported:  # it oscillates
                return None
        return limits[0] if limits and not is_infinite(limits[0]) and not compare(limits[0], limits[-1]) else None

    def eta_at(self, point: Expr) -> Expr:
        return value_at(self.eta, self.x, point)


@dataclass(frozen=True)
class Classes:
    """The law of X in class 0 and in class 1, and the probability of class 1."""

    laws: tuple[LineLaw, LineLaw]
    prior: Expr

    @property
    def x(self) -> Symbol:
        return self.laws[0].feature

    def formulas_on(self, low: Expr, high: Expr, densities: Sequence[Expr]) -> list[Piece[Formulas]]:
        formulas = self.formulas(densities)
        # A written density may touch 0 inside the interval, where the odds have a pole.
        if not any(law.unproved for law in self.laws):
            return [Piece(low, high, formulas)]
        return [Piece(a, b, formulas) for a, b, _ in pieces(formulas.eta, self.x, low, high)]

    def atom(self, point: Expr, masses: Sequence[Expr]) -> Formulas:
        return self.formulas(masses)

    @cached_property
    def _counted_once(self) -> tuple[LineLaw, ...]:
        return counted_once(self.laws)

    def eta_at(self, point: Expr) -> Expr:
        around = ([spread for spread in law.spreads if spread.holds(point)] for law in self._counted_once)
        densities = [Add(*(value_at(spread.density, self.x, point) for spread in spreads)) for spreads in around]
        if any(density.has(oo, -oo, nan) for density in densities) or not any(map(sign, densities)):
            raise Undefined("the densities have no ratio", point, point)
        return self.formulas(densities).eta

    def formulas(self, densities: Sequence[Expr]) -> Formulas:
        weights = (1 - self.prior) * densities[0], self.prior * densities[1]
        if S.Zero in weights:
            return Formulas(S.One if weights[0] is S.Zero else S.Zero, Add(*weights), weights)
        # Through the odds, a log-likelihood ratio stands in one place, where it can be solved for.
        eta = 1 / (1 + cancelled_ratio(weights[0] / weights[1], self.x))
        return Formulas(eta if eta.has(exp) or _has_symbolic_power(eta) else tidy(eta), Add(*weights), weights)


def cancelled_ratio(ratio: Expr, x: Symbol) -> Expr:
    """A quotient of densities, with what they have in common cancelled."""
    if ratio.has(factorial(x)) and (joined := _with_one_factorial(ratio, x)) is not None:
        constant, shape = separate(joined, x, Mul)
        return tidy(constant) * shape
    if not symbols_of(ratio) - {x}:
        return _under_one_root(tidy(expand(ratio)), x)
    if _has_symbolic_power(ratio):
        ratio = transformed(ratio, lambda node: _without_scale(node, x))
    constant, shape = as_one_power(ratio, x) or map(tidy, separate(factored(ratio), x, Mul))
    return tidy(constant) * shape


def _under_one_root(ratio: Expr, x: Symbol) -> Expr:
    """sqrt(x) sqrt(1 - x) as sqrt(x - x**2), whose zeros can be checked."""
    roots = [f for f in Mul.make_args(ratio) if f.is_Pow and f.exp.is_Rational and f.exp.q > 1 and depends(f, x)]
    if len(roots) != 2 or roots[0].exp != roots[1].exp:
        return ratio
    return ratio / Mul(*roots) * expand(roots[0].base * roots[1].base) ** roots[0].exp


def _with_one_factorial(ratio: Expr, x: Symbol) -> Expr | None:
    """x! (x + 1) as (x + 1)!, and x! cancelled against a binomial coefficient, so that the turns can be found."""
    if ratio.has(binomial):
        return ratio.replace(binomial, lambda n, k: gamma(n + 1) / (factorial(k) * gamma(n - k + 1)))
    ratio, top = factor_terms(ratio), x
    powers = ratio.as_powers_dict()
    while (power := powers.get(factorial(x))) and powers.get(top + 1) == power:
        ratio, top = ratio * (factorial(top + 1) / factorial(top) / (top + 1)) ** power, top + 1
    return None if top == x else ratio


def _has_symbolic_power(expr: Expr) -> bool:
    return any(node.is_Pow and symbols_of(node.exp) and symbols_of(node.base) for node in nodes(expr))


def _without_scale(node: Expr, x: Symbol) -> Expr:
    """(x/s)**b as x**b/s**b, so that the powers in the two classes are related."""
    if not (node.is_Pow and symbols_of(node.exp) and depends(node.base, x)):
        return node
    scale, rest = separate(node.base, x, Mul)
    return scale**node.exp * rest**node.exp if known_sign(scale) == 1 else node

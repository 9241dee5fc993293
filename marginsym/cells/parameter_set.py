"""A set of parameter values given by bounds and facts, as the `proofs` see it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations
from typing import Self

from sympy import Add, Expr, Mod, S, Symbol

from marginsym.cells.ranges import ValueRange, own_parity, own_range
from marginsym.cells.signs import (
    NONNEGATIVE,
    ZERO,
    Fact,
    PossibleSigns,
    Signs,
    SignVaries,
    only,
)
from marginsym.errors import Unsupported
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import size, symbols_of
from marginsym.limits import spend


@dataclass(eq=False, repr=False)
class ParameterSet(ABC):
    """The points within `bounds` at which each of the `facts` has one of its signs.

    Every finding errs on the safe side only: it may list a sign that is never taken, and never leaves one out.
    The proofs ask the set itself for the signs of simpler expressions. So those methods are abstract here, and `Region`
    answers them by the proofs.
    """

    symbols: tuple[Symbol, ...] = ()
    bounds: Mapping[Symbol, ValueRange] = field(default_factory=dict)
    facts: Mapping[Expr, Signs] = field(default_factory=dict)
    parities: Mapping[Symbol, int] = field(default_factory=dict)
    # Whether integer symbols take integer values only.
    integral: bool = True
    # Whether the slow methods of calculus are tried.
    thorough: bool = True
    # Set while a proof by slope runs, since derivatives of derivatives would never end.
    slopes_taken: bool = field(default=False, init=False)

    @abstractmethod
    def find(self, expr: Expr) -> PossibleSigns:
        """The signs of an expression that is real throughout."""

    @abstractmethod
    def domain_obstacle(self, expr: Expr) -> PossibleSigns | None:
        """None if `expr` is proved to be real throughout. Otherwise it names the pivot that decides that, if any."""

    @abstractmethod
    def compare_with(self, x: Symbol, value: Expr) -> PossibleSigns:
        """The signs of x - value, for a constant."""

    @property
    @abstractmethod
    def logarithmic(self) -> ParameterSet:
        """The same set, with the facts about powers as facts about logarithms, in which they are linear."""

    def range(self, x: Symbol) -> ValueRange:
        """The constant bounds of a symbol: those of this set, or else its own assumptions."""
        return self.bounds.get(x) or own_range(x)

    def in_order(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        """The symbols, with the one that was brought in last first. That is the order in which they are solved for."""
        return sorted(
            symbols, key=lambda x: (-self.symbols.index(x) if x in self.symbols else -len(self.symbols), x.name)
        )

    @cached_property
    def box(self) -> Self:
        """The larger region that has only the constant bounds."""
        return replace(self, facts={}) if self.facts else self

    @cached_property
    def quick(self) -> Self:
        """The same set, on which the slow methods are not tried."""
        return replace(self, thorough=False)

    @cached_property
    def interior(self) -> Self:
        """The open box, with real values between the integers too."""
        bounds = {x: ValueRange(*self.range(x)[:2]) for x in self.symbols}
        return replace(self, bounds=bounds, facts={}, parities={}, integral=False) if self.integral else self

    def without(self, x: Symbol) -> Self:
        """The larger region that has no facts about `x`."""
        facts = {expr: signs for expr, signs in self.facts.items() if x not in symbols_of(expr)}
        return replace(self, facts=facts)

    def linked(self, symbols: frozenset[Symbol]) -> frozenset[Symbol]:
        """The symbols, and all that facts tie to them."""
        wider = symbols.union(*(found for found in map(symbols_of, self.facts) if found & symbols))
        return symbols if wider == symbols else self.linked(wider)

    def facts_about(self, symbols: frozenset[Symbol]) -> list[Fact]:
        """The bounds and facts that bear on these symbols."""
        linked = self.linked(symbols)
        bounds = [fact for x in self.in_order(linked) for fact in self.range(x).facts(x)]
        return bounds + [(expr, signs) for expr, signs in self.facts.items() if symbols_of(expr) & linked]

    def is_whole(self, expr: Expr) -> bool:
        """Whether `expr` is a polynomial in integers, with integer coefficients."""
        if not expr.args:
            return bool(expr.is_Integer or (self.integral and expr.is_Symbol and expr.is_integer))
        if expr.is_Pow:
            return bool(expr.exp.is_Integer and expr.exp.p > 0) and self.is_whole(expr.base)
        return bool(expr.is_Add or expr.is_Mul) and all(map(self.is_whole, expr.args))

    def parity(self, x: Symbol) -> int | None:
        """The remainder of an integer symbol on division by 2, if it is known."""
        return self.parities.get(x, own_parity(x))

    def parity_signs(self, whole: Expr) -> PossibleSigns:
        """The signs of a polynomial in integers modulo 2: positive if it is odd, and zero if it is even."""
        known = {x: S(parity) for x in symbols_of(whole) if (parity := self.parity(x)) is not None}
        odd = [term for term in Add.make_args(expand(whole.xreplace(known))) if term.as_coeff_Mul()[0].p % 2]
        if unknown := symbols_of(Add(*odd)):
            return PossibleSigns(NONNEGATIVE, Mod(self.in_order(unknown)[0], 2, evaluate=False))
        return PossibleSigns(only(len(odd)))

    def signs(self, expr: Expr) -> Signs:
        """As `find`, without the pivot."""
        return self.find(expr).signs

    def allows(self, expr: Expr, signs: Signs) -> bool:
        """False only if no point has `expr` real and of such a sign."""
        with suppress(Unsupported):
            return bool(self.find_if_real(expr).signs & signs)
        return True

    @cached_property
    def is_empty(self) -> bool:
        """Whether two facts contradict each other, which may be too hard to see among all the others."""
        pairs = permutations(self.facts.items(), 2)
        return not all(replace(self, facts=dict([given])).allows(*fact) for given, fact in pairs)

    def sole_sign(self, expr: Expr) -> int:
        """The one sign of `expr`, for a proof that cannot go on without it. Otherwise this raises `SignVaries`."""
        signs, pivot = self.find(expr)
        if len(signs) != 1:
            raise SignVaries(pivot)
        return min(signs)

    def orientation(self, expr: Expr) -> int | None:
        """The sign, if it is the same throughout and not 0."""
        signs = self.signs(expr)
        return min(signs) if len(signs) == 1 and signs != ZERO else None

    def find_if_real(self, expr: Expr) -> PossibleSigns:
        """As `find`, for what may not be real throughout. It has no signs if it is real nowhere."""
        spend(2 * size(expr))
        return self.domain_obstacle(expr) or self.find(expr)

"""A set of parameter values given by bounds and facts, which remembers the signs that `proofs` finds on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations

from sympy import Add, Expr, Mod, S, Symbol

from marginsym.cells.functions import domain
from marginsym.cells.proofs.choices import with_choices_made
from marginsym.cells.proofs.dispatch import by_form
from marginsym.cells.proofs.monotone import in_logarithms
from marginsym.cells.proofs.relaxation import possible_signs
from marginsym.cells.ranges import Range, own_parity, own_range
from marginsym.cells.signs import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    ZERO,
    Fact,
    Finding,
    Signs,
    Undecided,
    only,
)
from marginsym.errors import Unsupported
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import compare, floor_of, sign

_DEEPEST = 24
_NOT_NUMBERS = (S.NaN, S.ComplexInfinity, S.ImaginaryUnit)
UNDEFINED = Finding(frozenset())


@dataclass(eq=False, repr=False)
class Region:
    """The points within `bounds` at which each of the `facts` has one of its signs.

    Every finding errs on the safe side only: it may list a sign that is never taken, and never leaves one out.
    """

    symbols: tuple[Symbol, ...] = ()
    bounds: Mapping[Symbol, Range] = field(default_factory=dict)
    facts: Mapping[Expr, Signs] = field(default_factory=dict)
    parities: Mapping[Symbol, int] = field(default_factory=dict)
    # Whether integer symbols take integer values only.
    integral: bool = True
    # Whether the slow methods of calculus are tried.
    thorough: bool = True

    def __post_init__(self) -> None:
        self._found: dict[Expr, Finding] = {}
        self._depth = 0
        # Derivatives of derivatives would never end.
        self.slopes_taken = False

    def range(self, x: Symbol) -> Range:
        return self.bounds.get(x) or own_range(x)

    def in_order(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        """The latest first."""
        return sorted(
            symbols, key=lambda x: (-self.symbols.index(x) if x in self.symbols else -len(self.symbols), x.name)
        )

    @cached_property
    def box(self) -> Region:
        """The larger region that has only the constant bounds."""
        return replace(self, facts={}) if self.facts else self

    @cached_property
    def hasty(self) -> Region:
        """The same set, on which the slow methods are not tried."""
        return replace(self, thorough=False)

    @cached_property
    def interior(self) -> Region:
        """The open box, with real values between the integers too."""
        bounds = {x: Range(*self.range(x)[:2]) for x in self.symbols}
        return replace(self, bounds=bounds, facts={}, parities={}, integral=False) if self.integral else self

    @cached_property
    def logarithmic(self) -> Region:
        """The same set, with the facts about powers as facts about logarithms, in which they are linear."""
        facts = {in_logarithms(self.box, expr) or expr: signs for expr, signs in self.facts.items()}
        return self if facts == self.facts else replace(self, facts=facts)

    def without(self, x: Symbol) -> Region:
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
        return self.parities.get(x, own_parity(x))

    def oddness(self, whole: Expr) -> Finding:
        """The sign of the remainder on division by 2."""
        known = {x: S(parity) for x in symbols_of(whole) if (parity := self.parity(x)) is not None}
        odd = [term for term in Add.make_args(expand(whole.xreplace(known))) if term.as_coeff_Mul()[0].p % 2]
        if unknown := symbols_of(Add(*odd)):
            return Finding(NONNEGATIVE, Mod(self.in_order(unknown)[0], 2, evaluate=False))
        return Finding(only(len(odd)))

    def signs(self, expr: Expr) -> Signs:
        return self.find(expr).signs

    def allows(self, expr: Expr, signs: Signs) -> bool:
        """False only if no point has `expr` real and of such a sign."""
        with suppress(Unsupported):
            return bool(self.defined(expr).signs & signs)
        return True

    @cached_property
    def is_empty(self) -> bool:
        """Whether two facts contradict each other, which may be too hard to see among all the others."""
        pairs = permutations(self.facts.items(), 2)
        return not all(replace(self, facts=dict([given])).allows(*fact) for given, fact in pairs)

    def sole_sign(self, expr: Expr) -> int:
        """The one sign of `expr`, for a proof that cannot go on without it."""
        signs, pivot = self.find(expr)
        if len(signs) != 1:
            raise Undecided(pivot)
        return min(signs)

    def orientation(self, expr: Expr) -> int | None:
        """The sign, if it is the same throughout and not 0."""
        signs = self.signs(expr)
        return min(signs) if len(signs) == 1 and signs != ZERO else None

    def defined(self, expr: Expr) -> Finding:
        """As `find`, for what may not be real throughout. It has no signs if it is real nowhere."""
        return self.obstacle(expr) or self.find(expr)

    def obstacle(self, expr: Expr) -> Finding | None:
        """None if `expr` is proved to be real throughout. Otherwise it names the pivot that decides that, if any."""
        if not expr.is_Symbol and any(node in _NOT_NUMBERS for node in nodes(expr)):
            return UNDEFINED
        for part, allowed in domain(expr, self):
            if allowed != ANY and not (found := self.find(part)).signs <= allowed:
                return Finding(ANY, found.pivot) if found.signs & allowed else UNDEFINED
        return None

    def find(self, expr: Expr) -> Finding:
        """The signs of an expression that is real throughout."""
        if not symbols_of(expr):
            return Finding(only(sign(expr)))
        if (found := self._found.get(expr)) is not None:
            return found
        stated = Finding(self.facts.get(expr, ANY))
        if len(stated.signs) == 1 or self._depth > _DEEPEST:
            return stated.also(Finding(ANY, expr))
        # An argument that comes back to this expression learns nothing new from it.
        self._found[expr] = Finding(stated.signs, expr)
        self._depth += 1
        try:
            found = stated.also(by_form(self, expr)).also(Finding(ANY, expr))
        finally:
            self._depth -= 1
            del self._found[expr]
        self._found[expr] = found = Finding(found.signs) if len(found.signs) < 2 else found
        return found

    def beside(self, x: Symbol, value: Expr) -> Finding:
        """The signs of x - value, for a constant."""
        signs = self.range(x).against(value)
        if signs == ANY and self.is_whole(x):
            whole = floor_of(value)
            signs = NONZERO if compare(whole, value) or self.parity(x) not in (None, whole.p % 2) else ANY
        if len(signs) > 1 and any(x in symbols_of(fact) for fact in self.facts):
            signs = possible_signs(self, x - value, signs)
        return Finding(signs, x - value)

    def resolved(self, expr: Expr) -> tuple[Expr, Expr | None]:
        """`expr` with each choice made that the region decides, and the pivot of one that it does not."""
        return with_choices_made(self, expr)

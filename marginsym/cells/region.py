"""A set of parameter values given by bounds and facts, and the proofs of signs on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import permutations

import sympy as sp
from sympy import Add, Expr, Mod, S, Symbol

from marginsym.cells.functions import MONOTONE, POSITIVE_ON_POSITIVES, domain
from marginsym.cells.monotone import Undecided, against, in_logarithms, linear, stripped
from marginsym.cells.ranges import Range, own_parity, own_range
from marginsym.cells.relax import possible_signs
from marginsym.cells.signs import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Fact,
    Finding,
    Signs,
    only,
    plus,
    times,
)
from marginsym.cells.variation import by_slope, by_zeros
from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import compare, floor_of, sign

_DEEPEST = 24
_NOT_NUMBERS = (S.NaN, S.ComplexInfinity, S.ImaginaryUnit)
_BY_CASES = (sp.Abs, sp.sign, sp.Min, sp.Max)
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
        return replace(self, facts={}) if self.facts else self

    @cached_property
    def hasty(self) -> Region:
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
        facts = {expr: signs for expr, signs in self.facts.items() if x not in symbols_of(expr)}
        return replace(self, facts=facts)

    def linked(self, symbols: frozenset[Symbol]) -> frozenset[Symbol]:
        """The symbols, and all that facts tie to them."""
        wider = symbols.union(*(found for found in map(symbols_of, self.facts) if found & symbols))
        return symbols if wider == symbols else self.linked(wider)

    def facts_about(self, symbols: frozenset[Symbol]) -> list[Fact]:
        linked = self.linked(symbols)
        bounds = [fact for x in self.in_order(linked) for fact in self.range(x).facts(x)]
        return bounds + [(expr, signs) for expr, signs in self.facts.items() if symbols_of(expr) & linked]

    def is_whole(self, expr: Expr) -> bool:
        """Whether `expr` is a polynomial in integers, with integer coefficients."""
        if expr.is_Atom:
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

    def orientation(self, expr: Expr) -> int | None:
        signs = self.signs(expr)
        return min(signs) if len(signs) == 1 and signs != ZERO else None

    def defined(self, expr: Expr) -> Finding:
        """As `find`, for what may not be real throughout. It has no signs if it is real nowhere."""
        return self.obstacle(expr) or self.find(expr)

    def obstacle(self, expr: Expr) -> Finding | None:
        """None if `expr` is proved to be real throughout."""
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
            found = stated.also(self._by_form(expr)).also(Finding(ANY, expr))
        finally:
            self._depth -= 1
            del self._found[expr]
        self._found[expr] = found = Finding(found.signs) if len(found.signs) < 2 else found
        return found

    def _by_form(self, expr: Expr) -> Finding:
        if expr.is_Symbol:
            return self.beside(expr, S.Zero)
        if expr.is_Mul:
            return _product(map(self.find, expr.args))
        if expr.is_Pow:
            return self._power(self.find(expr.base), expr.exp)
        if isinstance(expr, (sp.exp, sp.cosh)):
            return Finding(POSITIVE)
        if isinstance(expr, (sp.Abs, sp.sign)):
            return self._power(self.find(expr.args[0]), S(2 if isinstance(expr, sp.Abs) else 1))
        if isinstance(expr, Mod) and expr.args[1] == 2 and self.is_whole(expr.args[0]):
            return self.oddness(expr.args[0])
        if isinstance(expr, POSITIVE_ON_POSITIVES) and all(self.signs(part) == POSITIVE for part in expr.args):
            return Finding(POSITIVE)
        if not expr.is_Add:
            return self._function(expr)
        found = Finding(reduce(plus, map(self.signs, expr.args)))
        return found if len(found.signs) == 1 else found.also(self._sum(expr))

    def _function(self, expr: Expr) -> Finding:
        if (known := MONOTONE.get(type(expr))) is not None and not isinstance(expr, sp.erfc):
            return self.find(expr.args[0] - known.inverse(S.Zero)).scaled(known.direction)
        if isinstance(expr, (Root, Inverse)):
            try:
                return against(self, expr, S.Zero)
            except Undecided as needed:
                return Finding(ANY, needed.pivot)
        return Finding(POSITIVE) if isinstance(expr, sp.erfc) else self._sum(expr)

    def _power(self, base: Finding, exponent: Expr) -> Finding:
        if base.signs == POSITIVE:
            return base
        odd = self.oddness(exponent) if self.is_whole(exponent) else Finding(ZERO)
        signs = {s if remainder else abs(s) for s in base.signs for remainder in odd.signs}
        if 0 in signs and self.signs(exponent) != POSITIVE:
            signs = (signs - {0}) | {1 if s == 0 else 0 for s in self.signs(exponent) if s >= 0} or signs
        return Finding(frozenset(signs), base.pivot if len(base.signs) > 1 else odd.pivot)

    def beside(self, x: Symbol, value: Expr) -> Finding:
        """The signs of x - value, for a constant."""
        signs = self.range(x).against(value)
        if signs == ANY and self.is_whole(x):
            whole = floor_of(value)
            signs = NONZERO if compare(whole, value) or self.parity(x) not in (None, whole.p % 2) else ANY
        if len(signs) > 1 and any(x in symbols_of(fact) for fact in self.facts):
            signs = possible_signs(self, x - value, signs)
        return Finding(signs, x - value)

    def _sum(self, expr: Expr) -> Finding:
        if any(isinstance(term, sp.floor) and expr == term - term.args[0] for term in expr.args):
            return Finding(NONPOSITIVE, expr)
        plain, needed = self.resolved(expr)
        if plain != expr:
            return self.find(plain)
        constant, parts = factors(expr)
        if not constant:
            return Finding(ZERO)
        found = _product(
            self._power(self._irreducible(part) if len(parts) == 1 == power else self.find(part), S(power))
            for part, power in parts
        ).scaled(sign(constant))
        return Finding(ANY, needed).also(found)

    def resolved(self, expr: Expr) -> tuple[Expr, Expr | None]:
        """`expr` with each choice made that the region decides, and the pivot of one that it does not."""
        choices, needed = {}, None
        for node in nodes(expr):
            if node.is_Pow and symbols_of(node.exp) and self.is_whole(node.exp) and self.signs(node.base) == only(-1):
                signs, pivot = self.oddness(node.exp)
                choice = (-1) ** min(signs) * (-node.base) ** node.exp if len(signs) == 1 else None
            elif isinstance(node, _BY_CASES) and symbols_of(node):
                signs, pivot = self.find(node.args[0] - node.args[1] if node.args[1:] else node.args[0])
                choice = _chosen(node, signs)
            else:
                continue
            if choice is not None:
                choices[node] = choice
            elif needed is None or pivot is not None:
                needed = pivot
        return expr.xreplace(choices) if choices else expr, needed

    def _irreducible(self, expr: Expr) -> Finding:
        if not (expr.is_Add or expr.is_Function) or not symbols_of(expr):
            return self.find(expr)
        x, *others = self.in_order(symbols_of(expr))
        if not others and (line := linear(expr, x)) is not None:
            direction = sign(line[1])
            return self.beside(x, expand(-line[0] / line[1])).scaled(direction) if direction else self.find(line[0])
        found = Finding(self.facts.get(expr, ANY))
        # A constant on the way may be too hard to compare. What was found before still stands.
        with suppress(Unsupported):
            if len(found.signs) > 1 and expr.is_Add:
                found = found.also(stripped(self, expr) or Finding(ANY))
            if len(found.signs) < 2 or (not others and _is_bound(found.pivot, x)):
                return found
            if 0 in found.signs and vanishes(expr, self.orientation):
                return Finding(ZERO)
            if not others and (exact := by_zeros(self, expr, x)) is not None:
                return exact.also(found)
            found = Finding(possible_signs(self, expr, found.signs), found.pivot)
            if len(found.signs) > 1 and found.pivot is None:
                found = found.also(Finding(by_slope(self, expr)))
        return found.also(Finding(ANY, expr))


def _is_bound(pivot: Expr | None, x: Symbol) -> bool:
    return pivot is not None and not symbols_of(pivot - x)


def _chosen(node: Expr, signs: Signs) -> Expr | None:
    first = node.args[0]
    if isinstance(node, sp.sign):
        return S(min(signs)) if len(signs) == 1 else None
    if signs >= NONZERO:
        return None
    if isinstance(node, sp.Abs):
        return first if signs <= NONNEGATIVE else -first
    return node.func(first if (signs <= NONNEGATIVE) == isinstance(node, sp.Max) else node.args[1], *node.args[2:])


def _product(findings: Iterable[Finding]) -> Finding:
    signs, pivot = POSITIVE, None
    for found in findings:
        signs = times(signs, found.signs)
        if pivot is None and len(found.signs) > 1:
            pivot = found.pivot
    return Finding(signs, pivot)

"""A set of parameter values that finds signs by the `proofs`, and remembers them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr, S, Symbol

from marginsym.cells.functions import domain
from marginsym.cells.parameter_set import ParameterSet
from marginsym.cells.proofs.dispatch import by_form, with_choices_made
from marginsym.cells.proofs.monotone import in_logarithms
from marginsym.cells.proofs.relaxation import possible_signs
from marginsym.cells.signs import (
    ANY,
    NONZERO,
    PossibleSigns,
    only,
)
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import compare, floor_of, sign
from marginsym.limits import spend

# Each proof asks for the signs of other expressions, which need not be smaller. Past this, all signs are left.
_MAX_PROOF_DEPTH = 24
_NOT_NUMBERS = (S.NaN, S.ComplexInfinity, S.ImaginaryUnit)
UNDEFINED = PossibleSigns(frozenset())
# In the steps of `limits.spend`, for each part of an expression whose signs are sought.
_STEPS_PER_PROOF = 4


@dataclass(eq=False, repr=False)
class ParameterRegion(ParameterSet):
    """It never splits: where several signs are possible, it names the pivot for its cell to split on."""

    def __post_init__(self) -> None:
        self._found: dict[Expr, PossibleSigns] = {}
        self._depth = 0

    @cached_property
    def logarithmic(self) -> ParameterRegion:
        facts = {in_logarithms(self.box, expr) or expr: signs for expr, signs in self.facts.items()}
        return self if facts == self.facts else replace(self, facts=facts)

    def domain_obstacle(self, expr: Expr) -> PossibleSigns | None:
        if not expr.is_Symbol and any(node in _NOT_NUMBERS for node in nodes(expr)):
            return UNDEFINED
        for part, allowed in domain(expr, self):
            if allowed != ANY and not (found := self.find(part)).signs <= allowed:
                return PossibleSigns(ANY, found.pivot) if found.signs & allowed else UNDEFINED
        return None

    def find(self, expr: Expr) -> PossibleSigns:
        if not symbols_of(expr):
            return PossibleSigns(only(sign(expr)))
        if (found := self._found.get(expr)) is not None:
            return found
        stated = PossibleSigns(self.facts.get(expr, ANY))
        if len(stated.signs) == 1 or self._depth > _MAX_PROOF_DEPTH:
            return stated.intersect(PossibleSigns(ANY, expr))
        spend(_STEPS_PER_PROOF)
        # An argument that comes back to this expression learns nothing new from it.
        self._found[expr] = PossibleSigns(stated.signs, expr)
        self._depth += 1
        try:
            found = stated.intersect(by_form(self, expr)).intersect(PossibleSigns(ANY, expr))
        finally:
            self._depth -= 1
            del self._found[expr]
        self._found[expr] = found = PossibleSigns(found.signs) if len(found.signs) < 2 else found
        return found

    def compare_with(self, x: Symbol, value: Expr) -> PossibleSigns:
        signs = self.range(x).signs_against(value)
        if signs == ANY and self.is_whole(x):
            whole = floor_of(value)
            signs = NONZERO if compare(whole, value) or self.parity(x) not in (None, whole.p % 2) else ANY
        if len(signs) > 1 and any(x in symbols_of(fact) for fact in self.facts):
            signs = possible_signs(self, x - value, signs)
        return PossibleSigns(signs, x - value)

    def with_choices_made(self, expr: Expr) -> tuple[Expr, Expr | None]:
        """`expr` with each choice made that the region decides, and the pivot of one that it does not."""
        return with_choices_made(self, expr)

"""What the records of the functions say, as facts: where a formula is defined and smooth, and its range."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S

from marginsym.cells.parameter_set import ParameterSet
from marginsym.cells.ranges import ValueRange
from marginsym.cells.signs import NONNEGATIVE, NONZERO, POSITIVE, ZERO, Fact
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.rewrite import Orientation, nodes
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import CACHE_SIZE, symbols_of
from marginsym.exact.functions import DOMAINS, ENTIRE, ONE_TO_ONE, POSITIVE_ON_POSITIVES, RECORDS, WITH_CLOSED_DOMAIN
from marginsym.exact.functions.record import EVEN, FunctionRecord
from marginsym.exact.signs.sign import is_infinite


class Invertible(NamedTuple):
    direction: int
    inverse: Callable[[Expr], Expr]
    values: ValueRange


def _values(record: FunctionRecord) -> ValueRange:
    """A monotone function attains a finite end of its values only at an edge of its domain, or if it is even."""
    closed = not record.monotone or record.head in WITH_CLOSED_DOMAIN or record.parity == EVEN
    return ValueRange(*record.values, *(closed and not is_infinite(end) for end in record.values))


# Exponentials are bounded and undone together with the other powers.
VALUES = {head: _values(record) for head, record in RECORDS.items() if head is not sp.exp}
MONOTONE = {f: Invertible(known.direction, known.inverse, VALUES[f]) for f, known in ONE_TO_ONE.items() if f in VALUES}

_ENTIRE = (sp.Add, sp.Mul, sp.Symbol, *ENTIRE)


def _needs(node: Expr) -> list[Fact]:
    tests, signs = DOMAINS[type(node)]
    return [(test, signs) for test in tests(*node.args)]


@lru_cache(CACHE_SIZE)
def _delicate(expr: Expr) -> tuple[Expr, ...]:
    """The parts that are not analytic everywhere, from the inside out."""
    # A constant sum may be a 0 in disguise.
    unsure = (
        n for n in reversed(list(nodes(expr))) if symbols_of(n) or (n.is_Pow and n.base.is_Add and n.exp.is_Integer)
    )
    parts = (node for node in unsure if not isinstance(node, _ENTIRE))
    return tuple(dict.fromkeys(node for node in parts if not (node.is_Pow and node.exp.is_Integer and node.exp.p > 0)))


def domain(expr: Expr, region: ParameterSet) -> Iterator[Fact]:
    """What must hold for `expr` to be real and finite. Each condition makes sense where the earlier ones hold."""
    for node in _delicate(expr):
        if isinstance(node, (sp.Min, sp.Max)):
            yield from (fact for choice in node.args for fact in domain(choice, region))
        elif node.is_Pow:
            signs = NONZERO if region.is_whole(node.exp) else POSITIVE
            yield node.base, signs | ZERO if region.signs(node.exp) == POSITIVE else signs
        elif type(node) in DOMAINS:
            yield from _needs(node)


def smoothness(expr: Expr, *, only_continuous: bool = False) -> list[Fact] | None:
    """Conditions under which `expr` is analytic, or None if it holds a function of which we do not know.

    With `only_continuous`, a radical or an inverse wave may be at the edge of its domain.
    """
    facts: list[Fact] = []
    for node in _delicate(expr):
        if only_continuous and node.is_Pow and node.exp.is_Rational and node.exp.p > 0:
            facts.append((node.base, NONNEGATIVE))
        elif only_continuous and isinstance(node, WITH_CLOSED_DOMAIN):
            facts += _needs(node)
        elif node.is_Pow:
            facts.append((node.base, NONZERO if node.exp.is_Integer else POSITIVE))
        elif type(node) in DOMAINS:
            facts += [(part, signs - ZERO) for part, signs in _needs(node)]
        elif isinstance(node, POSITIVE_ON_POSITIVES):
            facts += [(argument, POSITIVE) for argument in node.args]
        else:
            return None
    return facts


def is_smooth(region: ParameterSet, expr: Expr) -> bool:
    facts = smoothness(expr)
    return facts is not None and all(region.signs(part) <= signs for part, signs in facts)


def without_known_factors(expr: Expr, orientation: Orientation) -> Expr:
    """`expr` with each factor of known sign replaced by that sign."""
    constant, parts = factors(expr)
    return expand(sp.Mul(constant, *(S(orientation(part) or part) ** power for part, power in parts)))

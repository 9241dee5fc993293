"""Compare two sets within the support."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, permutations, product
from typing import Any

from sympy import Basic, ConditionSet, Eq, Expr, FiniteSet, Or, Piecewise, Rational, S, Set, Symbol, Tuple, Union
from sympy.core.relational import Relational

from marginsym.errors import Unsupported
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, symbols_of
from marginsym.grading.compare.line_sets import landmarks, probes, reals, shape_of
from marginsym.grading.compare.values import in_a_cell, rounds_to, value_of, with_values
from marginsym.grading.verdict import CORRECT, UNDECIDED, Finding, differing
from marginsym.reading import Decimal

_MOST_READINGS = 8


def in_this_case(region: Basic) -> Basic:
    """One of the sets between which the parameters choose."""
    if not isinstance(region, Piecewise):
        return region
    return next((part for part, holds in (row.args for row in region.args) if value_of(holds) is S.true), S.EmptySet)


def compare_labels(given: frozenset[Any], right: frozenset[Any], outside: frozenset[Any]) -> Finding:
    for label in sorted((given - outside) ^ right, key=lambda label: (label in right, str(label))):
        return differing({Symbol("x"): label}, label in given)
    return CORRECT


def compare_on_the_line(given: Basic, right: Basic, within: Basic, x: Symbol, is_listed: bool) -> Finding:
    """If the right set `is_listed`, a single point that is named must belong to it, even outside the support."""
    own, wanted = shape_of(given, x), shape_of(right, x)
    named = _named_points(given, x) if is_listed else ()
    points = list(probes(shape_of(within, x), [own, wanted]))
    if not points:
        raise Unsupported("found no point of the support at which to compare the sets")
    for point in (*named, *points):
        if own.holds(point) != wanted.holds(point):
            return UNDECIDED if in_a_cell() else differing({x: point}, own.holds(point))
    return CORRECT


def _named_points(region: Basic, x: Symbol) -> Iterator[Expr]:
    for part in region.args if isinstance(region, Union | Or) else [region]:
        if isinstance(part, FiniteSet):
            yield from reals(part.args)
        elif isinstance(part, Eq) and part.lhs == x and not depends(part.rhs, x):
            yield from reals([part.rhs])


def unrounded(given: Basic, decimals: Sequence[Decimal], right: Basic, variables: Sequence[Symbol]) -> Iterator[Basic]:
    """The set with each decimal moved to an edge, or a coefficient, of the right set that it is a rounding of."""
    typed = [number for number in given.atoms(Rational) if any(abs(number) == decimal.value for decimal in decimals)]
    if len(variables) == 1:
        exact = landmarks([shape_of(right, variables[0])])
    else:
        exact = sorted(_coefficients(right, variables, {n for n in given.atoms(Rational) if n.q == 1}), key=str)
    choices = ([n] if n in exact else [value for value in exact if rounds_to(value, n, decimals)] or [n] for n in typed)
    for chosen in islice(product(*choices), _MOST_READINGS):
        yield with_values(given, dict(zip(typed, chosen, strict=True)))


def _coefficients(right: Basic, variables: Sequence[Symbol], whole: set[Expr]) -> set[Expr]:
    """The numbers in the equations of a boundary: as written, and scaled to make any coefficient one of `whole`."""
    found = set()
    for relation in right.atoms(Relational):
        row = expand(relation.lhs - relation.rhs).as_coefficients_dict(*variables).values()
        found |= {scale * c / pivot for c, pivot in permutations(row, 2) for scale in {1, *whole}}
        found |= {*row, *(part for part in nodes(relation) if isinstance(part, Expr) and part.is_number)}
    return found | {-number for number in found}


def variables_of(given: Basic, right: Basic, known: Iterable[Symbol]) -> tuple[Symbol, ...]:
    """The coordinates of a set that comes without its model."""
    if isinstance(right, ConditionSet):
        return tuple(right.sym) if isinstance(right.sym, Tuple) else (right.sym,)
    new = () if isinstance(given, Set) else symbols_of(given).difference(known)
    return tuple(sorted(new, key=lambda symbol: (symbol.name != "x", symbol.name))[:1]) or (Symbol("x"),)

"""Compare two sets within the support."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from sympy import Basic, Eq, Expr, FiniteSet, Intersection, Or, Piecewise, S, Set, Symbol, Union

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.calculus import depends, symbols_of
from marginsym.exact.forms import build
from marginsym.grading.compare.line_sets import probes, reals, shape_of
from marginsym.grading.compare.values import in_a_cell, value_of
from marginsym.grading.verdict import CORRECT, UNDECIDED, Finding, differing

# Several periods of any wave in an exercise.
_NEARBY = S(50)


def in_this_case(region: Basic) -> Basic:
    """One of the sets between which the parameters choose."""
    if not isinstance(region, Piecewise):
        return region
    return next((part for part, holds in (row.args for row in region.args) if value_of(holds) is S.true), S.EmptySet)


def compare_labels(given: frozenset[Any], right: frozenset[Any], excused: frozenset[Any]) -> Finding:
    for label in sorted((given ^ right) - excused, key=lambda label: (label in right, str(label))):
        return differing({Symbol("x"): label}, label in given)
    return CORRECT


def compare_on_the_line(
    given: Basic, right: Basic, within: Basic, x: Symbol, is_listed: bool, ties: Basic = S.EmptySet
) -> Finding:
    """If the right set `is_listed`, a single point that is named must belong to it, even outside the support."""
    own, wanted, excused = (shape_of(region, x) for region in (given, right, ties))
    named = named_points(given, x) if is_listed else ()
    try:
        points, found = list(probes(shape_of(within, x), [own, wanted, excused])), CORRECT
    except Unsupported:
        # Sets with unrelated periods can still be refuted, on a part of the line.
        part = Intersection(within, build.interval(-_NEARBY, _NEARBY), evaluate=False)
        points, found = list(probes(shape_of(part, x), [own, wanted, excused])), UNDECIDED
    if not points:
        raise Unsupported("found no point of the support at which to compare the sets")
    for point in (*named, *points):
        if own.holds(point) != wanted.holds(point) and not excused.holds(point):
            return UNDECIDED if in_a_cell() else differing({x: point}, own.holds(point))
    return found


def named_points(region: Basic, x: Symbol) -> Iterator[Expr]:
    for part in region.args if isinstance(region, Union | Or) else [region]:
        if isinstance(part, FiniteSet):
            yield from reals(part.args)
        elif isinstance(part, Eq) and part.lhs == x and not depends(part.rhs, x):
            yield from reals([part.rhs])


def subject_of(condition: Basic, given: Basic) -> Symbol:
    """The symbol whose values a set gives, where a condition is asked for."""
    names = symbols_of(condition) - (symbols_of(given) if isinstance(given, Set | Piecewise) else frozenset())
    if symbols_of(condition) and not names:
        raise InvalidInput(f"the answer must be a condition, or a set of numbers, not {brief(given, 60)}")
    return min(names, key=lambda symbol: (symbol.name != "x", symbol.name), default=Symbol("x"))


def variable_of(given: Basic, known: Iterable[Symbol]) -> Symbol:
    """The name for the points of a set of numbers that comes without its model."""
    new = () if isinstance(given, Set) else symbols_of(given).difference(known)
    return next(iter(new), Symbol("x"))

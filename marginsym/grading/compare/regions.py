"""Compare two sets within the support."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from sympy import And, Basic, Eq, Expr, FiniteSet, Intersection, Or, Piecewise, S, Set, Symbol, Union, ceiling, floor

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.calculus import depends, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.sets import RealSet, from_sympy
from marginsym.exact.sets.reading import real_values
from marginsym.exact.signs.sign import RELATIONS, sign
from marginsym.exact.solving.partial import value_of
from marginsym.grading.compare.values import in_a_cell
from marginsym.grading.verdict import CORRECT, UNDECIDED, Finding, differing

# Several periods of any wave in an exercise.
_NEARBY = S(50)


def in_this_case(region: Basic) -> Basic:
    """One of the sets between which the parameters choose."""
    if not isinstance(region, Piecewise):
        return region
    return next((part for part, holds in (row.args for row in region.args) if _is_true(holds)), S.EmptySet)


def _is_true(condition: Basic) -> bool:
    """Whether a condition on the parameters holds. A cell can judge an integer part without working it out."""
    if isinstance(condition, And | Or) and condition.has(floor, ceiling):
        # The parts without an integer part may be what makes the others real.
        parts = sorted(condition.args, key=lambda part: part.has(floor, ceiling))
        return (all if isinstance(condition, And) else any)(map(_is_true, parts))
    if condition.is_Relational and symbols_of(condition) and condition.has(floor, ceiling):
        return sign(condition.lhs - condition.rhs) in RELATIONS[condition.rel_op]
    return value_of(condition) is S.true


def compare_labels(given: frozenset[Any], right: frozenset[Any], excused: frozenset[Any]) -> Finding:
    """Two sets of a table's values, which may differ in the `excused` ones."""
    for label in sorted((given ^ right) - excused, key=lambda label: (label in right, str(label))):
        return differing({Symbol("x"): label}, label in given)
    return CORRECT


def compare_on_the_line(
    given: Basic, right: Basic, within: Basic, x: Symbol, is_listed: bool, ties: Basic = S.EmptySet
) -> Finding:
    """Correct if the sets have the same points `within` the support, apart from the `ties`.

    If the right set `is_listed`, a single point that is named must belong to it, even outside the support.
    """
    named = RealSet.points(named_points(given, x) if is_listed else ())

    def witness_in(domain: Basic) -> Finding | None:
        if not (allowed := from_sympy(domain, x)):
            raise Unsupported("found no point of the support at which to compare the sets")
        for part in filter(None, (named, allowed)):
            own, wanted = (from_sympy(region, x, part) for region in (given, right))
            if difference := own ^ wanted:
                for point in (difference - from_sympy(ties, x, part)).samples():
                    return UNDECIDED if in_a_cell() else differing({x: point}, point in own)
        return None

    try:
        return witness_in(within) or CORRECT
    except Unsupported:
        # Sets with unrelated periods can still be refuted, on a part of the line.
        return witness_in(Intersection(within, build.interval(-_NEARBY, _NEARBY), evaluate=False)) or UNDECIDED


def named_points(region: Basic, x: Symbol) -> Iterator[Expr]:
    """The points that a set lists, or that a condition gives as `x = c`."""
    for part in region.args if isinstance(region, Union | Or) else [region]:
        if isinstance(part, FiniteSet):
            yield from real_values(part.args)
        elif isinstance(part, Eq) and part.lhs == x and not depends(part.rhs, x):
            yield from real_values([part.rhs])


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

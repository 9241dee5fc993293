"""Compare two sets of points of several features. They are equal if no cell is left where they differ."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any

from sympy import And, Basic, Expr, FiniteSet, Not, S, Symbol, default_sort_key
from sympy.core.relational import Relational

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.calculus import derivative, substitute, symbols_of
from marginsym.exact.signs.sign import sign
from marginsym.exact.solving.partial import value_of
from marginsym.exact.solving.pieces import is_entire
from marginsym.exact.solving.roots import zeros
from marginsym.grading.compare.domain import AllowedValues
from marginsym.grading.compare.regions import compare_on_the_line
from marginsym.grading.compare.values import Values, in_a_cell, with_values
from marginsym.grading.verdict import CORRECT, UNDECIDED, Finding, differing
from marginsym.probability.space.sets import as_formula

# Points tried in each cell. Any point of a cell where the sets differ is a witness, so a few are enough.
_SAMPLES = 5
# The search for a witness may be incomplete, so it keeps to a few points near the origin.
_MAX_POINTS, _REACH = 50, S(20)


def compare_in_space(given: Basic, right: Basic, within: Basic, ties: Basic, features: Sequence[Symbol]) -> Finding:
    """Correct if the sets have the same points `within` the support, apart from the `ties`.

    Their differences are cut into cells. If any is left, the answer is incorrect at a point that is found, and
    undecided if none is.
    """
    own, wanted, excused = (as_formula(region, features) for region in (given, right, ties))
    own, wanted = And(own, Not(excused)), And(wanted, Not(excused))
    if isinstance(within, FiniteSet):
        return _at_points((dict(zip(features, point, strict=True)) for point in within.args), own, wanted) or CORRECT
    allowed, found = as_formula(within, features), CORRECT
    for difference in (And(own, Not(wanted)), And(wanted, Not(own))):
        domain = AllowedValues(features, And(allowed, difference))
        for cell in domain.cells():
            found = UNDECIDED
            points = islice(domain.samples(cell), _SAMPLES) if not in_a_cell() else ()
            if refuted := _at_points(points, own, wanted):
                return refuted
    if found is UNDECIDED and not in_a_cell():
        isolated = (point for point in _stationary_points([own, wanted], features) if _holds(allowed, point))
        return _at_points(isolated, own, wanted) or _along_lines(own, wanted, allowed, features) or found
    return found


def _stationary_points(conditions: Sequence[Basic], features: Sequence[Symbol]) -> Iterator[Values]:
    """Where an equation holds at an isolated point, as x² + y² = 0 does, its gradient vanishes."""
    relations = {relation for condition in conditions for relation in condition.atoms(Relational)}
    for gap in filter(is_entire, sorted((one.lhs - one.rhs for one in relations), key=default_sort_key)):
        with suppress(InvalidInput, Unsupported):
            slopes = [derivative(gap, x) for x in features]
            yield from islice(_solutions(slopes, features), _MAX_POINTS)


def _solutions(equations: Sequence[Expr], unknowns: Sequence[Symbol]) -> Iterator[Values]:
    """Candidates for common zeros, by eliminating an unknown that is linear in an equation, or alone in it."""
    if not unknowns:
        yield {}
        return
    x, values = unknowns[0], [S.Zero]
    for equation, y in product(equations, unknowns):
        if (line := linear(equation, y)) and not symbols_of(line[1]) and sign(line[1]):
            x, values = y, [-line[0] / line[1]]
            break
        if symbols_of(equation) == {y}:
            x, values = y, zeros(equation, y, -_REACH, _REACH)
            break
    for value in values:
        for rest in _solutions([substitute(one, x, value) for one in equations], [y for y in unknowns if y != x]):
            yield {x: with_values(value, rest), **rest}


def _holds(condition: Basic, point: Values) -> bool:
    return value_of(with_values(condition, point)) is S.true


def _along_lines(own: Basic, wanted: Basic, allowed: Basic, features: Sequence[Symbol]) -> Finding | None:
    """Samples miss a thin difference, such as a rounded constant makes. A line that crosses it finds it exactly."""
    support = AllowedValues(features, allowed)
    for point in (point for cell in support.cells() for point in islice(support.samples(cell), _SAMPLES)):
        for x in features:
            others = {feature: value for feature, value in point.items() if feature != x}
            with suppress(Unsupported):
                given, right, within = (with_values(condition, others) for condition in (own, wanted, allowed))
                witness = compare_on_the_line(given, right, within, x, is_listed=False).witness
                if witness and (refuted := _at_points([{**point, **witness.point}], own, wanted)):
                    return refuted
    return None


def _at_points(points: Iterable[Any], own: Basic, wanted: Basic) -> Finding | None:
    """The finding at the first of the points that is in one set only, or None."""
    for point in points:
        given, right = _holds(own, point), _holds(wanted, point)
        if given != right:
            return UNDECIDED if in_a_cell() else differing(point, given)
    return None

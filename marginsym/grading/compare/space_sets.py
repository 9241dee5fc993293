"""Compare two sets of points of several features. They are equal if no cell is left where they differ."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from sympy import And, Basic, FiniteSet, Not, S, Symbol

from marginsym.errors import Unsupported
from marginsym.grading.compare.domain import Domain
from marginsym.grading.compare.regions import compare_on_the_line
from marginsym.grading.compare.values import in_a_cell, value_of, with_values
from marginsym.grading.verdict import CORRECT, UNDECIDED, Finding, differing
from marginsym.space.sets import as_formula

_SAMPLES = 5


def compare_in_space(given: Basic, right: Basic, within: Basic, features: Sequence[Symbol]) -> Finding:
    own, wanted = (as_formula(region, features) for region in (given, right))
    if isinstance(within, FiniteSet):
        return _at_points((dict(zip(features, point, strict=True)) for point in within.args), own, wanted) or CORRECT
    allowed, found = as_formula(within, features), CORRECT
    for difference in (And(own, Not(wanted)), And(wanted, Not(own))):
        domain = Domain(features, And(allowed, difference))
        for cell in domain.cells():
            found = UNDECIDED
            points = islice(domain.samples(cell), _SAMPLES) if not in_a_cell() else ()
            if refuted := _at_points(points, own, wanted):
                return refuted
    if found is UNDECIDED and not in_a_cell():
        return _along_lines(own, wanted, allowed, features) or found
    return found


def _along_lines(own: Basic, wanted: Basic, allowed: Basic, features: Sequence[Symbol]) -> Finding | None:
    """Samples miss a thin difference, such as a rounded constant makes. A line that crosses it finds it exactly."""
    support = Domain(features, allowed)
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
    for point in points:
        given, right = (value_of(with_values(condition, point)) is S.true for condition in (own, wanted))
        if given != right:
            return UNDECIDED if in_a_cell() else differing(point, given)
    return None

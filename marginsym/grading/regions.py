"""Compare two sets within the support."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from sympy import (
    Basic,
    Complement,
    ConditionSet,
    Dummy,
    Eq,
    Expr,
    FiniteSet,
    ImageSet,
    Lambda,
    Or,
    Piecewise,
    Range,
    S,
    Set,
    Symbol,
    Tuple,
    Union,
)

from marginsym.errors import Unsupported
from marginsym.exact import build
from marginsym.exact.calculus import depends, symbols_of
from marginsym.geometry.base import Geometry
from marginsym.grading.line_sets import landmarks, probes, reals, shape_of
from marginsym.grading.values import in_a_cell, rounds_to, value_of, with_values
from marginsym.grading.verdict import CORRECT, UNDECIDED, Finding, differing
from marginsym.line.geometry import LineGeometry
from marginsym.line.problems import Classes
from marginsym.line.segment import Counting, Repeated, Segment
from marginsym.reading import Decimal
from marginsym.space.geometry import SpaceGeometry
from marginsym.space.sets import in_support
from marginsym.space.strata import Strata
from marginsym.steps import Worked
from marginsym.table.geometry import TableGeometry


def support(geometry: Geometry) -> Worked[Any]:
    """A question for a model of any kind."""
    if isinstance(geometry, LineGeometry):
        return Worked(Basic.__new__(Union, *map(_closure, geometry.layout.stretches)))
    if isinstance(geometry, TableGeometry):
        return Worked(geometry.points.as_set([row.value for row in geometry.rows]))
    if isinstance(geometry, Strata):
        return Worked(geometry._union([support(stratum.geometry).result for stratum in geometry.strata]))
    assert isinstance(geometry, SpaceGeometry)
    return Worked(in_support(S.true, geometry.posed))


def decided_support(geometry: Geometry) -> Worked[Any]:
    """Without the points at which the Bayes decision is a convention: eta has no value, or a class density jumps."""
    whole = support(geometry)
    if not isinstance(geometry, LineGeometry):
        return whole
    layout, points = geometry.layout, []
    atoms = [stretch for stretch in layout.stretches if not stretch.is_continuous]
    with suppress(Unsupported):
        for junction in layout.junctions:
            left, right = junction.left, junction.right
            jumps = isinstance(layout.posed, Classes) and left and right and left.bayes != right.bayes and junction.sign
            if junction.sign is None or (jumps and not atoms):
                points.append(junction.point)
    return Worked(Complement(whole.result, build.points(points), evaluate=False)) if points else whole


def _closure(stretch: Segment) -> Set:
    low, high, measure = stretch.low, stretch.high, stretch.measure
    if isinstance(measure, Counting):
        first, last = measure.indices(low, high)
        index = Dummy("j", integer=True)
        return ImageSet(Lambda(index, measure.place(index)), Range(first, last + 1))
    if isinstance(measure, Repeated):
        low, high = low + measure.first * measure.period, high + measure.last * measure.period
    return build.points([low]) if low == high else build.interval(low, high)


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


def unrounded(given: Basic, decimals: Sequence[Decimal], right: Basic, x: Symbol) -> Basic:
    """The set with each decimal moved to the edge of the right set that it is a rounding of."""
    edges = landmarks([shape_of(right, x)])
    numbers = {way * decimal.value for decimal in decimals for way in (1, -1)}.difference(edges)
    return with_values(given, {typed: edge for typed in numbers for edge in edges if rounds_to(edge, typed, decimals)})


def variables_of(given: Basic, right: Basic, known: Iterable[Symbol]) -> tuple[Symbol, ...]:
    """The coordinates of a set that comes without its model."""
    if isinstance(right, ConditionSet):
        return tuple(right.sym) if isinstance(right.sym, Tuple) else (right.sym,)
    new = () if isinstance(given, Set) else symbols_of(given).difference(known)
    return tuple(sorted(new, key=lambda symbol: (symbol.name != "x", symbol.name))[:1]) or (Symbol("x"),)

"""Subsets of the line, however they are written, and the points at which two of them must be compared."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import BooleanFunction

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import depends, substitute
from marginsym.exact.signs.sign import ascending, by_value, compare, floor_of, inside, is_infinite, sign
from marginsym.exact.solving.periods import period_of, repeats
from marginsym.grading.compare.values import charted, value_of, with_values
from marginsym.limits import MAX_PIECES

_WRITTEN_PERIODS = 5


class Edges(NamedTuple):
    """Where membership may change, between two ends. With a period, what these edges bound repeats."""

    between: Callable[[Expr, Expr], Iterable[Expr]]
    period: Expr | None = None


class Shape(NamedTuple):
    holds: Callable[[Expr], bool]
    edges: tuple[Edges, ...] = ()


def shape_of(region: Basic, x: Symbol) -> Shape:
    """A set, or a condition on `x`, which fails where it has no meaning."""
    if isinstance(region, sp.Union | sp.Or | sp.Intersection | sp.And):
        return _joined(any if isinstance(region, sp.Union | sp.Or) else all, [shape_of(p, x) for p in region.args])
    if isinstance(region, sp.Not):
        return _without(shape_of(S.true, x), shape_of(region.args[0], x))
    if isinstance(region, sp.Complement):
        return _without(*(shape_of(part, x) for part in region.args))
    if isinstance(region, sp.ConditionSet) and region.sym.is_Symbol:
        return _joined(all, [shape_of(with_values(region.condition, {region.sym: x}), x), shape_of(region.base_set, x)])
    if isinstance(region, sp.Contains) and region.args[0] == x:
        return shape_of(region.args[1], x)
    if isinstance(region, BooleanFunction) and not isinstance(region, sp.Contains):
        return shape_of(region.to_nnf(simplify=False), x)
    if region in (S.true, S.UniversalSet, S.false, S.EmptySet):
        return Shape(lambda _: region in (S.true, S.UniversalSet))
    if isinstance(region, sp.ProductSet):
        raise InvalidInput(f"expected a set of numbers, but {brief(region)} has several coordinates")
    if isinstance(region, sp.Interval):
        return _real_interval(region)
    if isinstance(region, sp.FiniteSet):
        points = dict.fromkeys(reals(region.args))
        return Shape(lambda p: p in points or any(not compare(p, q) for q in points), (Edges(lambda *_: points),))
    if isinstance(region, sp.ImageSet) and isinstance(region.base_set, sp.FiniteSet):
        (index,), formula = region.lamda.args
        return shape_of(sp.FiniteSet(*(with_values(formula, {index: one}) for one in region.base_set.args)), x)
    return _comparison(region, x) if region.is_Relational else _progression(region, x)


def reals(numbers: Sequence[Basic]) -> list[Expr]:
    """The values of those that have one."""
    for number in numbers:
        if not isinstance(number, Expr):
            raise InvalidInput(f"expected a set of numbers, but it holds {brief(number)}")
    return [value for value in map(value_of, numbers) if value is not None]


def _joined(combine: Callable[[Iterable[bool]], bool], parts: Sequence[Shape]) -> Shape:
    edges = tuple(edge for part in parts for edge in part.edges)
    return Shape(lambda point: combine(part.holds(point) for part in parts), edges)


def _without(whole: Shape, part: Shape) -> Shape:
    return Shape(lambda point: whole.holds(point) and not part.holds(point), whole.edges + part.edges)


def _real_interval(span: sp.Interval) -> Shape:
    ends = reals([span.start, span.end])
    if len(ends) < 2:
        return Shape(lambda _: False)
    return _interval(ends[0], ends[1], bool(span.left_open), bool(span.right_open))


def _interval(low: Expr, high: Expr, low_open: bool = False, high_open: bool = False) -> Shape:
    return Shape(
        lambda point: not is_infinite(point) and compare(point, low) >= low_open and compare(high, point) >= high_open,
        (Edges(lambda *_: (low, high)),),
    )


def _comparison(relation: Basic, x: Symbol) -> Shape:
    gap = relation.lhs - relation.rhs
    if any(depends(branch, x) for branch in gap.atoms(Inverse)):
        raise Unsupported(f"cannot solve {brief(relation)} for {x}")
    period = period_of(gap, x)
    edges = Edges(
        lambda low, high: [piece.low for piece in charted(relation, x, low, high)[1:]],
        period if period is not None and repeats(gap, x, period) else None,
    )
    return Shape(lambda point: value_of(relation, x, point) is S.true, (edges,))


def _progression(region: Basic, x: Symbol) -> Shape:
    """Integers at equal steps, or their image under a linear map."""
    formula, indices = x, region
    if isinstance(region, sp.ImageSet) and len(region.lamda.variables) == 1:
        formula, indices = substitute(region.lamda.expr, region.lamda.variables[0], x), region.base_set
    line = linear(formula, x) if isinstance(formula, Expr) else None
    if line is None or not sign(line[1]):
        raise Unsupported(f"cannot compare the set {brief(region)}, whose points are not evenly spaced")
    if not (isinstance(indices, sp.Range) or indices in (S.Integers, S.Naturals, S.Naturals0)):
        raise Unsupported(f"cannot compare the set {brief(region)}")
    if indices.is_empty:
        return Shape(lambda _: False)
    ends = indices.inf, indices.sup
    origin = line[0] + line[1] * next((end for end in ends if not is_infinite(end)), 0)
    way = sign(line[1])
    step = way * line[1] * abs(getattr(indices, "step", 1))
    reach = [way * end if is_infinite(end) else line[0] + line[1] * end for end in ends][::way]

    def index(point: Expr) -> Expr:
        return floor_of(sp.expand((point - origin) / step))

    def between(low: Expr, high: Expr) -> Iterator[Expr]:
        if is_infinite(low) or is_infinite(high) or index(high) - index(low) > MAX_PIECES:
            raise Unsupported(f"cannot compare {brief(region)} with a set that has another period")
        return (origin + step * count for count in range(index(low), index(high) + 1))

    spaced = Shape(lambda point: not compare(origin + step * index(point), point), (Edges(between, step),))
    return _joined(all, [_interval(*reach), spaced])


def probes(support: Shape, shapes: Sequence[Shape]) -> Iterator[Expr]:
    """Points of the support. Shapes that agree at all of them agree on the whole support."""
    edges = [edge for shape in shapes for edge in shape.edges]
    waves = [edge for edge in (*support.edges, *edges) if edge.period is not None]
    is_solid = all(edge.period is None for edge in support.edges)

    def candidates() -> Iterator[Expr]:
        for low, high in _stretches(_steady(support.edges), -S.Infinity, S.Infinity):
            if is_solid and low != high and not support.holds(inside(low, high)):
                continue
            for a, b in _stretches(_steady(edges), low, high):
                yield from (c if c == d else inside(c, d) for c, d in _stretches(waves, *_window(waves, a, b)))

    return filter(support.holds, candidates())


def landmarks(shapes: Sequence[Shape]) -> list[Expr]:
    """The edges that do not repeat."""
    edges = _steady([edge for shape in shapes for edge in shape.edges])
    return [low for low, high in _stretches(edges, -S.Infinity, S.Infinity) if low == high]


def first_repeats(shape: Shape) -> Iterator[Expr]:
    """The periods, and the repeating edges that someone would write down before the dots."""
    for edge in shape.edges:
        if edge.period is not None:
            yield edge.period
            yield from edge.between(-_WRITTEN_PERIODS * edge.period, _WRITTEN_PERIODS * edge.period)


def _steady(edges: Sequence[Edges]) -> list[Edges]:
    return [edge for edge in edges if edge.period is None]


def _stretches(edges: Sequence[Edges], low: Expr, high: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The open intervals between the edges and, with equal ends, the edges themselves."""
    found = (cut for edge in edges for cut in edge.between(low, high)) if low != high else ()
    cuts = ascending(cut for cut in found if compare(low, cut) < 0 < compare(high, cut))
    for index, (a, b) in enumerate(pairwise([low, *cuts, high])):
        if index:
            yield a, a
        yield a, b


def _window(waves: Sequence[Edges], low: Expr, high: Expr) -> tuple[Expr, Expr]:
    """A part of an interval that holds a whole common period, or else all of it."""
    periods: list[Expr] = [wave.period for wave in waves]
    ratios = [period / periods[0] for period in periods]
    if not waves or low == high or not all(ratio.is_Rational for ratio in ratios):
        return low, high
    width = 2 * periods[0] * reduce(sp.lcm, ratios)
    if not is_infinite(low):
        return low, min(high, low + width, key=by_value)
    return (S.Zero, width) if is_infinite(high) else (high - width, high)

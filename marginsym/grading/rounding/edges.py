"""A subset of the line whose points and ends are rounded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sympy import Basic, Expr, FiniteSet, S, Symbol

from marginsym.exact.forms import build
from marginsym.exact.sets import RealSet, from_sympy
from marginsym.exact.signs.sign import ascending, by_value, compare, inside
from marginsym.grading.answers import Answer
from marginsym.grading.compare.regions import named_points
from marginsym.grading.rounding.numbers import Numbers
from marginsym.grading.standard import Standard

# Nobody writes out more periods than this before the dots.
_WRITTEN_PERIODS = 5


def written_points(region: RealSet) -> Iterator[Expr]:
    """The numbers with which someone might write a set: its ends, one or two periods, and the first repeats."""
    yield from region.ends
    for part in region.periodic_parts:
        reach = _WRITTEN_PERIODS * part.period
        yield from (part.period, 2 * part.period, *part.unrolled(-reach, reach).ends)


def with_exact_edges(answer: Answer, standard: Standard, others: Sequence[Basic], x: Symbol) -> Iterator[Basic]:
    """The set, which must not be periodic, with each edge moved to the edge of the others that it stands for.

    No two edges may meet on the way, so that an interval never becomes a point.
    """
    edges = Numbers(answer, standard, lambda region: from_sympy(region, x).ends)
    exact = ascending(end for region in others for end in from_sympy(region, x).ends)
    old, new = edges.values, [_image(edges, index, exact) for index in range(len(edges.values))]
    if new == old or any(compare(low, high) >= 0 for low, high in pairwise(new)):
        return
    given, named = from_sympy(answer.value, x), list(named_points(answer.value, x))
    parts = [
        FiniteSet(image) if edge in named else build.interval(image, image)
        for edge, image in zip(old, new, strict=True)
        if edge in given
    ]
    gaps = (pairwise([-S.Infinity, *ends, S.Infinity]) for ends in (old, new))
    parts += [build.interval(a, b, True, True) for gap, (a, b) in zip(*gaps, strict=True) if inside(*gap) in given]
    yield build.union(parts)


def _image(edges: Numbers, index: int, exact: Sequence[Expr]) -> Expr:
    edge = edges.values[index]
    if any(compare(edge, point) == 0 for point in exact):
        return edge
    found = [point for point in exact if edges.stands_for(index, point)]
    return min(found, key=lambda point: by_value((point - edge) ** 2), default=edge)

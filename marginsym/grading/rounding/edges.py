"""A subset of the line whose points and ends are rounded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sympy import Basic, Expr, FiniteSet, S, Symbol

from marginsym.exact.forms import build
from marginsym.exact.signs.sign import by_value, compare, inside
from marginsym.grading.answers import Answer
from marginsym.grading.compare.line_sets import landmarks, shape_of
from marginsym.grading.compare.regions import named_points
from marginsym.grading.rounding.numbers import Numbers
from marginsym.grading.standard import Standard


def with_exact_edges(answer: Answer, standard: Standard, others: Sequence[Basic], x: Symbol) -> Iterator[Basic]:
    """The set, which must not be periodic, with each edge moved to the edge of the others that it stands for.

    No two edges may meet on the way, so that an interval never becomes a point.
    """
    edges = Numbers(answer, standard, lambda region: landmarks([shape_of(region, x)]))
    exact = landmarks([shape_of(region, x) for region in others])
    old, new = edges.values, [_image(edges, index, exact) for index in range(len(edges.values))]
    if new == old or any(compare(low, high) >= 0 for low, high in pairwise(new)):
        return
    holds, named = shape_of(answer.value, x).holds, list(named_points(answer.value, x))
    parts = [
        FiniteSet(image) if edge in named else build.interval(image, image)
        for edge, image in zip(old, new, strict=True)
        if holds(edge)
    ]
    gaps = (pairwise([-S.Infinity, *ends, S.Infinity]) for ends in (old, new))
    parts += [build.interval(a, b, True, True) for gap, (a, b) in zip(*gaps, strict=True) if holds(inside(*gap))]
    yield build.union(parts)


def _image(edges: Numbers, index: int, exact: Sequence[Expr]) -> Expr:
    edge = edges.values[index]
    if any(compare(edge, point) == 0 for point in exact):
        return edge
    found = [point for point in exact if edges.stands_for(index, point)]
    return min(found, key=lambda point: by_value((point - edge) ** 2), default=edge)

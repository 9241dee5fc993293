"""The infimum of a quantity over the range of one variable, from its formula on each interval."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from sympy import Expr, Symbol

from marginsym.cells import intervals
from marginsym.cells.ranges import ValueRange
from marginsym.exact.calculus import substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, compare, inside, is_infinite
from marginsym.exact.solving.monotone import Branch, branches
from marginsym.exact.solving.pieces import Piece, pieces


class Candidate(NamedTuple):
    """A value, and the values of the variables `at` which it is attained, or else approached."""

    value: Expr
    at: Mapping[Symbol, Expr]
    is_attained: bool = True


class MinimumSearch(NamedTuple):
    """The formula on each interval, its monotone branches, and its local infima."""

    formulas: list[Piece[Expr]]
    branches: list[Branch]
    candidates: list[Candidate]


def least(candidates: Sequence[Candidate]) -> Candidate:
    """Of equal ones, the first that is attained."""
    return min(candidates, key=lambda own: (by_value(own.value), not own.is_attained))


def local_infima(quantity: Callable[[Expr], Candidate], x: Symbol, span: ValueRange) -> MinimumSearch:
    """`quantity` takes a number or `x` itself. Its result may be an infimum over further variables."""
    found = [
        (branch, inner)
        for low, high, inner in intervals(x, span.low, span.high, lambda _: quantity(x))
        for a, b, formula in pieces(inner.value, x, low, high)
        for branch in branches(formula, x, a, b)
    ]

    def on(branch: Branch, inner: Candidate, point: Expr, value: Expr, is_attained: bool) -> Candidate:
        others = {y: own if is_infinite(point) else tidy(substitute(own, x, point)) for y, own in inner.at.items()}
        return Candidate(value, {x: point, **others}, is_attained and inner.is_attained)

    def around(left: tuple[Branch, Candidate] | None, right: tuple[Branch, Candidate] | None) -> Iterator[Candidate]:
        """At the point between two branches: its value unless the quantity falls away from it, and any lower limit."""
        sides = [(*left, left[0].high, left[0].stop, -left[0].direction)] if left else []
        sides += [(*right, right[0].low, right[0].start, right[0].direction)] if right else []
        point = sides[0][2]
        if left and right and left[1] is right[1] and left[0].function == right[0].function:
            own = on(*left, point, left[0].stop, True)
        elif (left and right) or (span.holds_high if left else span.holds_low):
            value = quantity(point)
            own = value._replace(at={x: point, **value.at})
        else:
            own = None
        orders = [-1 if own is None else compare(limit, own.value) for _, _, _, limit, _ in sides]
        if own and all(order > 0 or (order == 0 and side[-1] >= 0) for side, order in zip(sides, orders, strict=True)):
            yield own
        for (branch, inner, _, limit, rise), order in zip(sides, orders, strict=True):
            if order < 0 < rise:
                yield on(branch, inner, point, limit, False)

    candidates = [own for left, right in pairwise([None, *found, None]) for own in around(left, right)]
    candidates += [on(b, inner, inside(b.low, b.high), b.start, True) for b, inner in found if not b.direction]
    formulas = [Piece(branch.low, branch.high, branch.function) for branch, _ in found]
    return MinimumSearch(formulas, [branch for branch, _ in found], candidates)

"""Cut a rectangle into cells, on each of which a function in cases has one analytic formula.

A box is halved until each switch that matters in it is monotone in one variable, so that its zeros form a graph (Saye's
reduction of the dimension). Its range of the other variable is then cut where a graph leaves the box or meets another.
Whatever is too small to matter, as around a singular point of a boundary, is only bounded.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, pairwise, product
from typing import NamedTuple

from flint import acb, arb, ctx
from sympy import Expr, S

from marginsym.exact.balls.enclose import UNKNOWN, ball_sign
from marginsym.exact.calculus import depends
from marginsym.exact.integrals.plane.cells import (
    ELLIPSES,
    CurvedRectangle,
    Edge,
    Graph,
    Level,
    Switch,
    best_rule,
    bracketed_root,
    gauss,
)
from marginsym.exact.integrals.plane.formula import PlaneFunction, X, Y

# A box with more undecided switches than this is halved at once, since each doubles the cases to look at.
_MOST_SWITCHES = 5
# For each bit: how many boxes and cells are looked at before it gives up. A smooth problem needs a tenth of it.
_STEPS_PER_BIT = 200
# The same for the zeros of a switch on a side of a box. A double zero takes four steps a bit.
_SIDE_STEPS_PER_BIT = 6
# Newton's method for the point where two graphs meet either converges in so many steps, or the box is halved.
_MOST_NEWTON_STEPS = 16
# Roots are this much narrower than the slivers around them, so that the order of graphs can be seen at a sliver's edge.
_ROOT_SHARE = 2**-16
# A steeper graph, as beside an asymptote, is better taken over the other variable, which a smaller box may allow.
_STEEP = 32

SwitchSigns = tuple[int | None, ...]


class BoundedFormula(NamedTuple):
    """A formula, and one that is at least its size and has no singular points."""

    formula: Expr
    majorant: Expr


class _Undecided(Exception):
    """A box must be halved."""


class _Box(NamedTuple):
    x: Edge
    y: Edge
    signs: SwitchSigns


class Cubature:
    """The integral of `case(signs of the switches)`, in X and Y. Each of its parts may err by the `tolerance`."""

    def __init__(self, switches: Sequence[Expr], case: Callable[[SwitchSigns], BoundedFormula], tolerance: arb) -> None:
        self._exprs, self._case, self._tolerance = switches, cache(case), tolerance
        self._formula = cache(PlaneFunction)
        self._switches = list(map(Switch, switches))
        self._sliver = (tolerance / 64).mid()
        self._steps_left = [_STEPS_PER_BIT * ctx.prec]

    @cached_property
    def _transposed(self) -> Cubature:
        swap = {X: Y, Y: X}

        def case(signs: SwitchSigns) -> BoundedFormula:
            return BoundedFormula(*(part.xreplace(swap) for part in self._case(signs)))

        twin = Cubature([switch.xreplace(swap) for switch in self._exprs], case, self._tolerance)
        twin._steps_left = self._steps_left
        return twin

    def integral(self, x: Sequence[arb], y: Sequence[arb]) -> arb:
        """Between the ends. A sliver along each side is only bounded, since a boundary may run just there."""
        unknown, total = (None,) * len(self._switches), arb(0)
        outer, inner = ([_widened(ends, way * self._sliver) for ends in (x, y)] for way in (1, -1))
        for (low, high), (first, last), across in zip(outer, inner, (False, True), strict=True):
            for side in (Edge(low, first), Edge(last, high)):
                total += self._bounded(_Box(outer[0], side, unknown) if across else _Box(side, outer[1], unknown))
        waiting = [_Box(inner[0], inner[1], unknown)]
        while waiting and total.is_finite():
            box = self._with_signs(waiting.pop())
            if not self._may_go_on():
                return UNKNOWN
            try:
                total += bound if (bound := self._bound(box)).rad() < self._tolerance else self._by_graphs(box)
            except _Undecided:
                waiting += _halves(box)
        return total

    def _may_go_on(self) -> bool:
        self._steps_left[0] -= 1
        return self._steps_left[0] > 0

    def _with_signs(self, box: _Box) -> _Box:
        centre, balls = (box.x.middle, box.y.middle), (box.x.ball, box.y.ball)
        pairs = zip(self._switches, box.signs, strict=True)
        return box._replace(signs=tuple(way or ball_sign(own.near(*centre).on(*balls)) or None for own, way in pairs))

    def _completions(self, signs: SwitchSigns) -> Iterable[SwitchSigns]:
        if signs.count(None) > _MOST_SWITCHES:
            raise _Undecided
        return product(*((way,) if way else (-1, 1) for way in signs))

    def _bound(self, box: _Box) -> arb:
        """A ball around the integral over any part of the box."""
        majorants = {self._case(signs).majorant for signs in self._completions(box.signs)}
        height = sum((abs(self._formula(part).on(box.x.ball, box.y.ball)) for part in majorants), arb(0))
        return arb(0, (height * box.x.length * box.y.length).abs_upper())

    def _bounded(self, sliver: _Box) -> arb:
        """A ball around the integral over any part of a long and thin box, which is halved until `_bound` is small."""
        total, waiting = arb(0), [sliver]
        while waiting and self._may_go_on():
            box = self._with_signs(waiting.pop())
            bound = self._bound(box) if box.signs.count(None) <= _MOST_SWITCHES else UNKNOWN
            if bound.rad() < self._tolerance or (bound.is_finite() and max(box.x.length, box.y.length) < 2**-4):
                total += bound
            else:
                waiting += _halves(box)
        return UNKNOWN if waiting else total

    def _by_graphs(self, box: _Box) -> arb:
        """With the graphs over the variable in which they are flattest."""
        cases = {signs: self._case(signs) for signs in self._completions(box.signs)}
        active = [
            k
            for k, way in enumerate(box.signs)
            if not way and any(cases[signs] != cases[(*signs[:k], 1, *signs[k + 1 :])] for signs in cases)
        ]
        known = tuple(way or (None if k in active else 1) for k, way in enumerate(box.signs))
        options = [(self, _Box(box.x, box.y, known))]
        if active:
            options.append((self._transposed, _Box(box.y, box.x, known)))
        steepness, index = min((own._steepness(turned), index) for index, (own, turned) in enumerate(options))
        if steepness == float("inf") or (steepness > _STEEP and max(box.x.length, box.y.length) > 1):
            raise _Undecided
        own, turned = options[index]
        return own._by_columns(turned, box.signs)

    def _local(self, box: _Box) -> dict[int, PlaneFunction]:
        """The switches that are undecided in a box."""
        centre = box.x.middle, box.y.middle
        return {k: self._switches[k].near(*centre) for k, way in enumerate(box.signs) if not way}

    def _steepness(self, box: _Box) -> float:
        """The largest slope of a graph at the centre. Infinite unless each switch is monotone in Y or free of it."""
        slopes, centre = [0.0], (box.x.middle, box.y.middle)
        for f in (f for f in self._local(box).values() if depends(f.expr, Y)):
            if not ball_sign(f.slopes[1].on(box.x.ball, box.y.ball)):
                return float("inf")
            slopes.append(abs(float(f.slopes[0].at(*centre) / f.slopes[1].at(*centre))))
        return max(slopes)

    def _by_columns(self, box: _Box, signs: SwitchSigns) -> arb:
        """`signs` are those that are proved in the box, which has made up others for switches that do not matter."""
        local = self._local(box)
        cuts = [root for f in local.values() for y in box.y for root in self._zeros_on_a_side(f, box.x, y)]
        columns = []
        for span in _between(box.x, cuts, self._sliver):
            graphs = {
                k: Graph(self._switches[k], f, box.y, self._sliver * _ROOT_SHARE)
                for k, f in local.items()
                if _sign(f.at(span.middle, box.y.low)) != _sign(f.at(span.middle, box.y.high))
            }
            meetings = [x for pair in combinations(graphs.values(), 2) for x in self._meetings(*pair, span, box.y)]
            columns += [(part, graphs) for part in _between(span, meetings, self._sliver)]
        cells = [cell for span, graphs in columns for cell in self._stacked(span, graphs, local, box)]
        ends = [box.x.low, *(end for span, _ in columns for end in span), box.x.high]
        slivers = (Edge(low, high) for low, high in zip(ends[::2], ends[1::2], strict=True) if low < high)
        bounds = (self._bounded(_Box(sliver, box.y, signs)) for sliver in slivers)
        return sum((self._over_a_cell(*cell) for cell in cells), sum(bounds, arb(0)))

    def _stacked(
        self, span: Edge, graphs: dict[int, Graph], local: dict[int, PlaneFunction], box: _Box
    ) -> Iterator[tuple[CurvedRectangle, BoundedFormula]]:
        """The cells of a column in which no graphs meet, from the bottom up."""
        heights = {k: graph.at(span.middle) for k, graph in graphs.items()}
        order = sorted(graphs, key=lambda k: heights[k].mid())
        if not all(heights[k].is_finite() for k in order) or not all(
            heights[j] < heights[k] for j, k in pairwise(order)
        ):
            raise _Undecided
        signs = [way or _sign(local[k].at(span.middle, box.y.low)) for k, way in enumerate(box.signs)]
        bottom: Level | Graph = Level(box.y.low)
        for k in order:
            below, signs[k] = self._case(tuple(signs)), -signs[k]
            if below != self._case(tuple(signs)):
                yield CurvedRectangle(span, bottom, graphs[k]), below
                bottom = graphs[k]
        yield CurvedRectangle(span, bottom, Level(box.y.high)), self._case(tuple(signs))

    def _zeros_on_a_side(self, f: PlaneFunction, span: Edge, y: arb) -> Iterator[arb]:
        """Narrow balls that hold all the zeros of a switch at one height."""
        slope, waiting = f.slopes[0], [span]
        for _ in range(_SIDE_STEPS_PER_BIT * ctx.prec):
            if not waiting:
                return
            part = waiting.pop()
            if ball_sign(f.on(part.ball, y)):
                continue
            ways = ball_sign(f.at(part.low, y) * f.at(part.high, y)) if ball_sign(slope.on(part.ball, y)) else None
            root = UNKNOWN
            if ways == -1:
                root = bracketed_root(lambda x: f.at(x, y), lambda x: slope.at(x, y), part, self._sliver)
            if root.is_finite() or part.length < self._sliver:
                yield root if root.is_finite() else part.ball
            elif ways != 1:
                waiting += part.halves()
        raise _Undecided

    def _meetings(self, first: Graph, second: Graph, span: Edge, heights: Edge) -> list[arb]:
        """Where two graphs meet. If the gradients of their switches are nowhere parallel, they do so at most once."""
        f, g = first.formula, second.formula
        (a, b), (c, d) = ([slope.on(span.ball, heights.ball) for slope in own.slopes] for own in (f, g))
        sides = [_sign(first.at(x) - second.at(x)) for x in span]
        if not ball_sign(a * d - b * c):
            if (first.over(span, 1).real - second.over(span, 1).real).contains(0):
                raise _Undecided
            return []
        if sides[0] == sides[1]:
            return []
        x, y = span.middle, first.at(span.middle).mid()
        for _ in range(_MOST_NEWTON_STEPS):
            (a, b), (c, d) = ([slope.at(x, y) for slope in own.slopes] for own in (f, g))
            u, v = (own.at(x, y) / (a * d - b * c) for own in (f, g))
            x, y = (x - d * u + b * v).mid(), (y + c * u - a * v).mid()
            if abs(d * u - b * v) < self._sliver * _ROOT_SHARE:
                ends = [(x + way * self._sliver).mid() for way in (-1, 1)]
                is_inside = span.low <= ends[0] and ends[1] <= span.high
                if is_inside and [ball_sign(first.at(end) - second.at(end)) for end in ends] == sides:
                    return [ends[0].union(ends[1])]
                break
        raise _Undecided

    def _over_a_cell(self, whole: CurvedRectangle, case: BoundedFormula) -> arb:
        """By Gauss's rule, on parts that are small enough for the function to be analytic well around them."""
        if case.formula is S.Zero:
            return arb(0)
        f, majorant = map(self._formula, case)
        total, waiting = arb(0), list(whole.peeled())
        while waiting and self._may_go_on():
            cell = waiting.pop()
            found = _by_one_rule(f, majorant, cell, self._tolerance)
            if isinstance(found, arb):
                total += found
            else:
                waiting += found
        return UNKNOWN if waiting else total


def _by_one_rule(
    f: PlaneFunction, majorant: PlaneFunction, cell: CurvedRectangle, tolerance: arb
) -> arb | Iterator[CurvedRectangle]:
    """The integral over a cell, or else its parts."""
    area = cell.span.length * cell.shares.length

    def largest(points: tuple[acb, acb, acb]) -> arb:
        x, y, height = points
        return (f.on(x, y) * height).abs_upper() * area if y.is_finite() else UNKNOWN

    x, y, height = (ball.real for ball in cell.across(1))
    if not y.is_finite():
        return cell.cut_along()
    if (bound := (majorant.on(x, y) * height * area).abs_upper()) < tolerance:
        return arb(0, bound)
    if not cell.along(ELLIPSES[0], cell.shares.ball)[1].is_finite():
        return cell.cut_along()
    along = best_rule(lambda rho: largest(cell.along(rho, cell.shares.ball)), tolerance)
    across = best_rule(lambda rho: largest(cell.across(rho)), tolerance) if along else None
    if along and across:
        return gauss(f, cell, along.points, across.points) + arb(0, (along.error + across.error).upper())
    # Beside a singular side, only cuts that run along that side help. Lines through the middle tell which it is.
    is_smooth_along = largest(cell.along(ELLIPSES[0], cell.shares.middle)).is_finite()
    is_smooth_across = largest((acb(cell.span.middle), *cell.across(ELLIPSES[0])[1:])).is_finite()
    is_wide = cell.span.length > abs(height).upper() * cell.shares.length
    return (
        cell.cut_along()
        if (is_wide if is_smooth_along == is_smooth_across else is_smooth_across)
        else cell.cut_across()
    )


def _sign(ball: arb) -> int:
    if not (way := ball_sign(ball)):
        raise _Undecided
    return way


def _widened(ends: Sequence[arb], by: arb) -> Edge:
    """Past the balls of both ends, outwards or, if `by` is negative, inwards."""
    low, high = ends[0] - by, ends[1] + by
    return Edge(low.lower(), high.upper()) if by > 0 else Edge(low.upper(), high.lower())


def _halves(box: _Box) -> list[_Box]:
    if box.x.length > box.y.length:
        return [box._replace(x=half) for half in box.x.halves()]
    return [box._replace(y=half) for half in box.y.halves()]


def _between(span: Edge, cuts: Iterable[arb], sliver: arb) -> Iterator[Edge]:
    """The parts of a span that keep a sliver away from each of the cuts."""
    start = span.low
    for low, high in sorted(((cut - sliver).lower(), (cut + sliver).upper()) for cut in cuts):
        if start < (stop := min(low, span.high)):
            yield Edge(start, stop)
        start = max(start, high)
    if start < span.high:
        yield Edge(start, span.high)

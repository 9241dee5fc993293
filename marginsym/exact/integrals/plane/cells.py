"""Gauss's rule in two variables, between two graphs y = h(x) that may be given implicitly.

If a function is at most M on the ellipse with the foci ±1 whose semi-axes add up to ρ, the rule of n points errs by at
most 64M/(15(ρ - 1)ρ^(2n - 1)). The error of a product of two rules is at most the sum of theirs.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from flint import acb, arb, ctx
from sympy import Expr

from marginsym.exact.balls.enclose import UNKNOWN, ball_sign
from marginsym.exact.functions.branch_cuts import NOT_ANALYTIC
from marginsym.exact.integrals.plane.formula import PlaneFunction, SumOfExponentials

# The ρ that are tried, while each gives fewer points than the one before.
ELLIPSES = (2, 4, 10, 40)
# A graph is sought in a disc this much wider than its last estimate, so many times.
_INFLATION, _MOST_DISCS = 1.4, 3
# With more points than this for each bit, two halves are cheaper.
_MOST_POINTS_PER_BIT = 0.5
# Newton's method doubles the digits, from a start at which the switch is proved to be nearly linear.
_MOST_NEWTON_STEPS = 10
# Off centre, since boundaries favour simple numbers.
_CUT = 0.4921875


class Edge(NamedTuple):
    """An interval with exact ends."""

    low: arb
    high: arb

    @property
    def ball(self) -> arb:
        return self.low.union(self.high)

    @property
    def length(self) -> arb:
        return self.high - self.low

    @property
    def middle(self) -> arb:
        return ((self.low + self.high) / 2).mid()

    @property
    def key(self) -> tuple[object, ...]:
        return self.low.man_exp(), self.high.man_exp()

    def halves(self) -> tuple[Edge, Edge]:
        cut = (self.low + self.length * _CUT).mid()
        return Edge(self.low, cut), Edge(cut, self.high)

    def ellipse(self, rho: float) -> acb:
        """A complex ball that holds it."""
        along, across = (self.length * (arb(rho) + way / arb(rho)) / 4 for way in (1, -1))
        return acb((self.low + self.high) / 2 + arb(0, along.upper()), arb(0, across.upper()))

    def nodes(self, count: int) -> list[arb]:
        middle, half = (self.low + self.high) / 2, self.length / 2
        return [middle + half * node for node in _gauss_rule(count, ctx.prec)[0]]


@lru_cache(256)
def _gauss_rule(count: int, precision: int) -> tuple[tuple[arb, ...], tuple[arb, ...]]:
    """The nodes in (-1, 1), and weights that add up to 1."""
    nodes, weights = zip(*(arb.legendre_p_root(count, k, weight=True) for k in range(count)), strict=True)
    return nodes, tuple(weight / 2 for weight in weights)


class Switch:
    """A function whose sign chooses between cases."""

    def __init__(self, expr: Expr) -> None:
        expr = SumOfExponentials(expr).as_a_difference_of_logarithms() if SumOfExponentials.fits(expr) else expr
        self._sum = SumOfExponentials(expr) if SumOfExponentials.fits(expr) else None
        self._scaled, self.formula = dict[int, PlaneFunction](), PlaneFunction(expr)

    def near(self, x: arb, y: arb) -> PlaneFunction:
        """A positive multiple of it that varies little around a point."""
        if self._sum is None:
            return self.formula
        if (index := self._sum.largest(x, y)) not in self._scaled:
            self._scaled[index] = PlaneFunction(self._sum.over(index))
        return self._scaled[index]


def bracketed_root(
    value: Callable[[arb], arb], slope: Callable[[arb], arb], span: Edge, width: arb, start: arb = UNKNOWN
) -> arb:
    """A ball around the one zero of a function that has opposite signs at the ends, or an unknown one.

    Newton's method, safeguarded by bisection. Only the signs on both sides of the result prove it.
    """
    (low, high), way = span, ball_sign(value(span.high))
    point, stride = start if low < start < high else span.middle, span.length
    for _ in range(2 * ctx.prec):
        excess = value(point)
        step = (excess / slope(point)).mid()
        if abs(step) < width / 4:
            left, right = (point - step - width / 2).mid(), (point - step + width / 2).mid()
            is_inside = span.low <= left and right <= span.high
            return left.union(right) if is_inside and value(left) * value(right) < 0 else UNKNOWN
        low, high = (low, point) if ball_sign(excess) == way else (point, high)
        guess = (point - step).mid()
        point = guess if low < guess and guess < high and 2 * abs(step) < stride else Edge(low, high).middle
        stride = abs(step) if step.is_finite() else stride
    return UNKNOWN


class Level:
    """The graph of a constant."""

    def __init__(self, height: arb) -> None:
        self._height = height

    def at(self, x: arb) -> arb:
        return self._height

    def over(self, span: Edge, rho: float) -> acb:
        return acb(self._height)

    def at_nodes(self, span: Edge, count: int) -> list[arb]:
        return [self._height] * count

    def misses(self, span: Edge, height: arb) -> bool:
        """Whether a cell may be cut at this height."""
        return True


class Graph:
    """The zeros of a switch that, for each x at hand, is strictly monotone in y and vanishes among the `heights`."""

    def __init__(self, switch: Switch, monotone: PlaneFunction, heights: Edge, width: arb) -> None:
        self._switch, self.formula, self._heights, self._width = switch, monotone, heights, width
        self._points: dict[object, arb] = {}
        # The points come close together, so each search starts from the height of the one before.
        self._last = UNKNOWN
        self._boxes: dict[object, acb] = {}
        self._nodes: dict[object, list[arb]] = {}

    def at(self, x: arb) -> arb:
        if (key := x.man_exp()) not in self._points:
            f, slope = self.formula, self.formula.slopes[1]
            found = bracketed_root(partial(f.at, x), partial(slope.at, x), self._heights, self._width, self._last)
            self._points[key], self._last = found, found.mid()
        return self._points[key]

    def over(self, span: Edge, rho: float) -> acb:
        """A ball around its values on an ellipse. A finite one proves it analytic there."""
        if (key := (span.key, rho)) not in self._boxes:
            self._boxes[key] = self._continued(span, span.ellipse(rho))
        return self._boxes[key]

    def misses(self, span: Edge, height: arb) -> bool:
        """Whether it is proved not to reach a height."""
        f = self._switch.near(span.middle, height)
        if ball_sign(f.on(span.ball, height)):
            return True
        return (
            bool(ball_sign(f.slopes[0].on(span.ball, height))) and f.at(span.low, height) * f.at(span.high, height) > 0
        )

    def _continued(self, span: Edge, xs: acb) -> acb:
        """If the slopes on a disc lie in a rectangle off 0, the switch is univalent there (Noshiro and Warschawski).

        It then has one zero in the disc, if its value at the centre is below the radius times the least slope.
        """
        if not (known := self.at(span.middle)).is_finite():
            return NOT_ANALYTIC
        f = self._switch.near(span.middle, y := known.mid())
        residual, slope = f.on(xs, acb(y)), f.slopes[1]
        distance = residual.abs_upper() / abs(slope.at(span.middle, y))
        for _ in range(_MOST_DISCS):
            # The disc holds the known zero, and so this branch.
            radius = (distance * _INFLATION + known.rad()).upper()
            slopes = slope.on(xs, acb(arb(y, radius), arb(0, radius)))
            if not (distance := residual.abs_upper() / slopes.abs_lower()).is_finite():
                break
            if distance < radius:
                step, within = residual / slopes, arb(0, distance.upper())
                return y - acb(*(part if part.rad() < distance else within for part in (step.real, step.imag)))
        return NOT_ANALYTIC

    def at_nodes(self, span: Edge, count: int) -> list[arb]:
        """By Newton's method at all nodes at once, where `over` has succeeded. The mean value theorem proves them."""
        if (key := (span.key, count)) in self._nodes:
            return self._nodes[key]
        y, xs = self.at(span.middle).mid(), span.nodes(count)
        f, ys = self._switch.near(span.middle, y), [y] * count
        for _ in range(_MOST_NEWTON_STEPS):
            steps = list(map(operator.truediv, f.values(xs, ys), f.slopes[1].values(xs, ys)))
            ys = [(y - step).mid() for y, step in zip(ys, steps, strict=True)]
            if all(step * step < self._width for step in steps):
                break
        reach = self.over(span, ELLIPSES[0]).real
        for y in ys:
            reach = reach if reach.contains(y) else reach.union(y)
        slope = f.slopes[1].on(span.ball, reach)
        self._nodes[key] = [y - excess / slope for y, excess in zip(ys, f.values(xs, ys), strict=True)]
        return self._nodes[key]


_WHOLE = Edge(arb(0), arb(1))


class CurvedRectangle(NamedTuple):
    """The points (x, (1 - s)·bottom(x) + s·top(x)), for x in `span` and s among the `shares`."""

    span: Edge
    bottom: Level | Graph
    top: Level | Graph
    shares: Edge = _WHOLE

    def _points(self, xs: acb, shares: acb, rho: float) -> tuple[acb, acb, acb]:
        """Balls around x, y and the height of the cell, while x stays within an ellipse."""
        low, high = self.bottom.over(self.span, rho), self.top.over(self.span, rho)
        return xs, (1 - shares) * low + shares * high if self.is_curved else low + shares * (high - low), high - low

    @property
    def is_curved(self) -> bool:
        return isinstance(self.bottom, Graph) or isinstance(self.top, Graph)

    def along(self, rho: float, shares: arb) -> tuple[acb, acb, acb]:
        """With x on an ellipse."""
        return self._points(self.span.ellipse(rho), acb(shares), rho)

    def across(self, rho: float) -> tuple[acb, acb, acb]:
        """With s on an ellipse. The real parts of the graphs hold their real values."""
        low, high = (acb(graph.over(self.span, 1).real) for graph in (self.bottom, self.top))
        return acb(self.span.ball), low + self.shares.ellipse(rho) * (high - low), high - low

    def cut_along(self) -> Iterator[CurvedRectangle]:
        for half in self.span.halves():
            yield from self._replace(span=half).peeled()

    def cut_across(self) -> Iterator[CurvedRectangle]:
        return (self._replace(shares=half) for half in self.shares.halves())

    def peeled(self) -> Iterator[CurvedRectangle]:
        """As a rectangle and low cells along its curves, if it is tall."""
        cuts = []
        for graph, way in ((self.bottom, 1), (self.top, -1)) if self.shares is _WHOLE and self.is_curved else ():
            heights = [way * graph.at(x).mid() for x in (self.span.low, self.span.middle, self.span.high)]
            room = (max(heights) - min(heights) + self.span.length) / 4 if isinstance(graph, Graph) else 0
            cuts.append((way * (max(heights) + room)).mid())
        is_tall = cuts and cuts[1] - cuts[0] > self.span.length
        if not (is_tall and self.bottom.misses(self.span, cuts[0]) and self.top.misses(self.span, cuts[1])):
            yield self
            return
        inner = [
            Level(cut) if isinstance(g, Graph) else g for g, cut in zip((self.bottom, self.top), cuts, strict=True)
        ]
        graphs = [self.bottom, *inner, self.top]
        yield from (CurvedRectangle(self.span, low, high) for low, high in pairwise(graphs) if low is not high)


class Rule(NamedTuple):
    """A number of points in one variable, and a bound on the error that it makes."""

    points: int
    error: arb


def best_rule(largest: Callable[[float], arb], tolerance: arb) -> Rule | None:
    """`largest(ρ)` bounds the integrand on an ellipse, times the area of the cell. None if the cell must be cut."""
    best = None
    for rho in ELLIPSES:
        scale = largest(rho) * 32 * rho / (15 * (arb(rho) - 1))
        if not scale.is_finite():
            break
        needed = float((scale / tolerance).upper().log()) / (2 * math.log(rho)) if scale > tolerance else 1
        if best is not None and needed > best.points - 1:
            break
        if needed < _MOST_POINTS_PER_BIT * ctx.prec:
            best = Rule(points := max(2, math.ceil(needed)), scale / arb(rho) ** (2 * points))
    return best


def gauss(f: PlaneFunction, cell: CurvedRectangle, along: int, across: int) -> arb:
    """The product rule with so many points in x and in s."""
    shares, xs, ys = cell.shares.nodes(across), [], []
    lows, highs = (graph.at_nodes(cell.span, along) for graph in (cell.bottom, cell.top))
    heights, column = list(map(operator.sub, highs, lows)), list[arb]()
    for x, low, height in zip(cell.span.nodes(along), lows, heights, strict=True):
        column = column if column and not cell.is_curved else [low + share * height for share in shares]
        xs += [x] * across
        ys += column
    values, inner, outer = f.values(xs, ys), _gauss_rule(across, ctx.prec)[1], _gauss_rule(along, ctx.prec)[1]
    sums = (sum(map(operator.mul, values[k * across : (k + 1) * across], inner)) for k in range(along))
    return sum(map(operator.mul, map(operator.mul, sums, heights), outer)) * cell.span.length * cell.shares.length

"""Cut the segments where the margin turns, and find what each part adds to P(M <= t)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Dummy, Expr, S, ceiling, floor

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.polynomials import rational_function
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import depends, derivative, size, substitute, symbols_of
from marginsym.exact.forms.tidy import in_logarithms, tidy
from marginsym.exact.integrals import integral_between, summation
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite
from marginsym.exact.solving.monotone import Branch, branches, inverses
from marginsym.exact.solving.pieces import Piece, overlaid
from marginsym.geometry.margin_law import LEVEL, Course, Share, Stairs
from marginsym.line.layout import Layout
from marginsym.line.segment import POINT, Counting, Repeated, Segment, is_short

_LISTED_ATOMS = 40


@dataclass(frozen=True)
class Slope:
    """A segment on which the margin is constant or strictly monotone. `branch` describes the margin there."""

    segment: Segment
    branch: Branch

    @cached_property
    def extremes(self) -> tuple[Expr, Expr]:
        """The least and the greatest margin, or their limits."""
        ends, measure = (self.branch.start, self.branch.stop), self.segment.measure
        if isinstance(measure, Counting) and self.branch.direction:
            indices = measure.indices(self.branch.low, self.branch.high)
            ends = tuple(
                end
                if is_infinite(index)
                else tidy(substitute(self.branch.function, self.branch.x, measure.place(index)))
                for end, index in zip(ends, indices, strict=True)
            )
        return (ends[0], ends[1]) if self.branch.direction >= 0 else (ends[1], ends[0])


@dataclass(frozen=True)
class Reach:
    """A slope, the point `crossing` on it at which M = LEVEL, and its share of the law of M."""

    slope: Slope
    crossing: Expr | None
    share: Share


def slopes(layout: Layout) -> list[Slope]:
    found: list[Slope] = []
    for stretch, segments in zip(layout.stretches, layout.parts, strict=True):
        if isinstance(stretch.measure, Repeated) and stretch.measure.damped:
            raise Unsupported(
                f"the margin of eta = {stretch.site.eta} has infinitely many different peaks, so P(M <= t) has "
                "infinitely many cases; try a bounded support"
            )
        signed = layout.costs.signed_margin(stretch.site.eta)
        if isinstance(stretch.measure, Counting) or stretch.measure is POINT:
            found += (slope for segment in segments for slope in _on_integers(segment, layout))
        else:
            found += _on_an_interval(segments, branches(signed, layout.x, stretch.low, stretch.high))
    return found


def _on_an_interval(segments: list[Segment], signed: list[Branch]) -> Iterator[Slope]:
    layers: list[list[Piece[Segment | Branch]]] = [
        [Piece(p.low, p.high, p) for p in parts] for parts in (segments, signed)
    ]
    for low, high, (segment, branch) in overlaid(layers):
        assert isinstance(segment, Segment) and isinstance(branch, Branch)
        way = segment.sign
        start = S.Zero if low == segment.low and segment is not segments[0] else tidy(way * branch.start)
        stop = S.Zero if high == segment.high and segment is not segments[-1] else tidy(way * branch.stop)
        margin = Branch(way * branch.function, branch.x, low, high, start, stop, way * branch.direction)
        yield Slope(replace(segment, low=low, high=high), margin)


def _on_integers(segment: Segment, layout: Layout) -> Iterator[Slope]:
    margin, measure = segment.sign * layout.costs.signed_margin(segment.site.eta), segment.measure
    if not isinstance(measure, Counting):
        value = tidy(margin)
        yield Slope(segment, Branch(value, segment.x, segment.low, segment.high, value, value, 0))
        return
    if any(map(symbols_of, measure.indices(segment.low, segment.high))):
        raise Unsupported("the steps of P(M <= t) depend on the parameters in number or order; give them values")
    for part, branch in segment.cut((b.low, b.high, b) for b in branches(margin, segment.x, segment.low, segment.high)):
        first, last = measure.indices(part.low, part.high)
        if branch is None:
            yield from _on_integers(part, layout)
        elif branch.direction and is_short(first, last, _LISTED_ATOMS):
            for index in range(first, last + 1):
                yield from _on_integers(part.atom(measure.place(S(index))), layout)
        else:
            yield Slope(part, branch)


def reaches(all_slopes: list[Slope]) -> list[Reach]:
    found: list[Reach] = []
    implicit: list[Inverse] = []
    # From the right, so that of two mirror images the positive one has the name.
    for slope in reversed(all_slopes):
        if slope.branch.direction == 0:
            found.append(Reach(slope, None, Share.atom(slope.branch.start, slope.segment.mass())))
            continue
        parts = [(b.low, b.high, (b, crossing)) for b, crossing in inverses(slope.branch, LEVEL)]
        for segment, solved in reversed(list(slope.segment.cut(parts))):
            if solved is None:
                value = tidy(substitute(slope.branch.function, segment.x, segment.low))
                branch = Branch(value, segment.x, segment.low, segment.low, value, value, 0)
                found.append(Reach(Slope(segment, branch), None, Share.atom(value, segment.mass())))
            else:
                part, crossing = Slope(segment, solved[0]), _through_a_twin(solved[1], implicit)
                found.append(Reach(part, crossing, _share(part, crossing)))
    return found[::-1]


def _through_a_twin(crossing: Expr, known: list[Inverse]) -> Expr:
    """A branch without a closed form, written through an earlier one if it is its mirror image or its shift."""
    if not isinstance(crossing, Inverse):
        return crossing
    for twin in known:
        if _may_be_as_long(crossing, twin):
            for way, ends in ((-1, (twin.high, twin.low)), (1, (twin.low, twin.high))):
                if (shift := _shift(crossing, twin, way, ends)) is not None:
                    return shift + way * twin
    known.append(crossing)
    return crossing


def _may_be_as_long(first: Inverse, second: Inverse) -> bool:
    ends = first.high, first.low, second.high, second.low
    if any(symbols_of(end) or is_infinite(end) for end in ends):
        return True
    a, b, c, d = map(enclose, ends)
    return bool((a - b).overlaps(c - d))


def _shift(branch: Inverse, twin: Inverse, way: int, ends: tuple[Expr, Expr]) -> Expr | None:
    """The c for which x -> c + way * x takes the twin to the branch."""
    pairs = list(zip((branch.low, branch.high), ends, strict=True))
    finite = [a - way * b for a, b in pairs if not (is_infinite(a) or is_infinite(b))]
    if not finite or any(a != way * b for a, b in pairs if is_infinite(a) or is_infinite(b)):
        return None
    shift = min(finite, key=size)
    if shift.has(Root) or not vanishes(finite[0] - finite[-1]):
        return None
    return (
        shift
        if vanishes(substitute(branch.function, branch.variable, shift + way * twin.variable) - twin.function)
        else None
    )


def _share(slope: Slope, crossing: Expr) -> Share:
    segment, rising = slope.segment, slope.branch.direction > 0
    x, density, measure = segment.x, segment.site.density, segment.measure
    if isinstance(measure, Counting):
        return _staircase(slope, crossing, measure)
    ends = (segment.low, crossing) if rising else (crossing, segment.high)
    if isinstance(measure, Repeated):
        return Share(*slope.extremes, segment.mass(), measure.mass(density, x, (segment.low, segment.high), ends))
    margin = slope.branch.function
    # Where the margin is the CDF of the feature, up to scale, it is uniform, whatever its inverse may be.
    rate = None if rational_function(margin, x) else factored(density / derivative(margin, x))
    if rate is not None and not depends(rate, x):
        below = slope.branch.direction * rate * (LEVEL - slope.extremes[0])
    else:
        below = integral_between(density, x, segment.low, segment.high, *ends)
    near, far = (segment.low, segment.high) if rising else (segment.high, segment.low)
    margin = slope.branch.function
    course = Course(x, near, far, slope.branch.direction, margin, density, margin * density, crossing)
    return Share(*slope.extremes, segment.mass(), below, course=course)


def _staircase(slope: Slope, crossing: Expr, measure: Counting) -> Share:
    segment, rising = slope.segment, slope.branch.direction > 0
    x, (first, last) = segment.x, measure.indices(segment.low, segment.high)
    mass, margin = (substitute(f, x, measure.place(x)) for f in (segment.site.density, slope.branch.function))
    step = (floor if rising else ceiling)(
        in_logarithms(tidy((crossing - measure.offset) / measure.step)), evaluate=False
    )
    index = Dummy("j", integer=True)
    up_to = summation(mass, x, *((first, index) if rising else (index, last)))
    below = substitute(up_to, index, step)
    nearest, farthest = (first, last) if rising else (last, first)
    way = slope.branch.direction
    course = Course(x, nearest, farthest, way, margin, mass, margin * mass, step, substitute(up_to, index, x))
    at_least = S.Zero if is_infinite(nearest) else substitute(mass, x, nearest)
    return Share(*slope.extremes, segment.mass(), below, at_least, Stairs(step, x, margin, first, last), course)

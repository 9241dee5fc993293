"""A subset of the line as finitely many breakpoints, between which it is empty, full or periodic.

All numbers are compared by `exact.signs`, so they may hold parameters, and a set then holds for the current cell.
"""

from __future__ import annotations

import operator
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sympy import Expr, S, oo

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import size
from marginsym.exact.signs.rounding import integer_part
from marginsym.exact.signs.sign import ascending, by_value, compare, floor_of, inside, is_infinite
from marginsym.limits import MAX_PIECES

# From whether a point is in each of two sets, whether it is in the result.
Connective = Callable[[bool, bool], bool]


class Breakpoint(NamedTuple):
    """A point, whether it belongs, and what fills the open interval from it to the next breakpoint."""

    point: Expr
    belongs: bool
    after: bool | Periodic


class Gap(NamedTuple):
    """An open interval between two breakpoints: full, empty, or the same as a periodic set there."""

    low: Expr
    high: Expr
    filling: bool | Periodic


@dataclass(frozen=True)
class Periodic:
    """A periodic subset of the whole line that is neither empty nor full. `periodic` builds one, with its least period.

    The `breakpoints` are those of one period, in order, and what follows each is full or empty.
    """

    period: Expr
    breakpoints: tuple[Breakpoint, ...]

    @property
    def is_discrete(self) -> bool:
        return not any(mark.after for mark in self.breakpoints)

    def __invert__(self) -> Periodic:
        return Periodic(self.period, tuple(Breakpoint(p, not held, not after) for p, held, after in self.breakpoints))

    def __contains__(self, point: Expr) -> bool:
        mark = self.breakpoint(self.index_at(point))
        return bool(mark.belongs if mark.belongs != mark.after and compare(mark.point, point) == 0 else mark.after)

    def breakpoint(self, index: Expr | int) -> Breakpoint:
        """They are numbered by all the integers, from left to right. An index with symbols needs one to a period."""
        count = len(self.breakpoints)
        shifts, place = (index, 0) if count == 1 else divmod(int(index), count)
        mark = self.breakpoints[place]
        return mark._replace(point=expand(mark.point + shifts * self.period)) if shifts != 0 else mark

    def index_at(self, point: Expr) -> Expr:
        """The number of the last breakpoint that is not past a finite point."""
        periods = steps_between(self.breakpoints[0].point, point, self.period)
        if len(self.breakpoints) == 1:
            return integer_part(periods)
        shifts = floor_of(periods)
        phase = by_value(expand(point - shifts * self.period))
        place = bisect_right(self.breakpoints, phase, 1, key=lambda mark: by_value(mark.point))
        return shifts * len(self.breakpoints) + place - 1

    def unrolled(self, low: Expr, high: Expr) -> RealSet:
        """A set without periodic parts that agrees with this one strictly between two finite ends."""
        first, last = self.index_at(low), self.index_at(high)
        if not (steps := last - first).is_Integer or steps > MAX_PIECES:
            raise Unsupported(f"cannot list the repeats of a periodic set between {brief(low)} and {brief(high)}")
        marks = [self.breakpoint(first + step) for step in range(steps + 1)]
        if steps and compare(marks[-1].point, high) == 0:
            marks.pop()
        return RealSet(marks[0].after, tuple(marks[1:]))


@dataclass(frozen=True, eq=False)
class RealSet:
    """`start` fills the line up to the first of the `breakpoints`, which are finite and in order.

    `|`, `&`, `-`, `^` and `~` are the operations of sets. They raise `Unsupported` where two periodic parts meet on a
    half-line without a common period, or on an interval with more than `MAX_PIECES` breakpoints.

    >>> odd = RealSet.progression(S(1), S(2)) & RealSet.interval(S(0), oo)
    >>> S(7) in odd, S(-7) in odd, bool(odd & RealSet.progression(S(0), S(4)))
    (True, False, False)
    """

    start: bool | Periodic
    breakpoints: tuple[Breakpoint, ...] = ()

    @staticmethod
    def interval(low: Expr, high: Expr, low_open: bool = False, high_open: bool = False) -> RealSet:
        """Either end may be infinite. It is empty if the ends are the wrong way round."""
        if (order := compare(low, high)) >= 0:
            return EMPTY if order or low_open or high_open else RealSet.points([low])
        ends = Breakpoint(low, not low_open, True), Breakpoint(high, not high_open, False)
        return RealSet(is_infinite(low), tuple(end for end in ends if not is_infinite(end.point)))

    @staticmethod
    def points(members: Iterable[Expr]) -> RealSet:
        """Those of the numbers that are finite."""
        return RealSet(False, tuple(Breakpoint(p, True, False) for p in ascending(members) if not is_infinite(p)))

    @staticmethod
    def progression(origin: Expr, step: Expr) -> RealSet:
        """The points origin + k*step for all integers k, with a positive step. `&` with an interval gives a run."""
        return RealSet(Periodic(step, (Breakpoint(origin, True, False),)))

    @staticmethod
    def union(parts: Sequence[RealSet]) -> RealSet:
        """By halves, so that n parts take about n*log(n) comparisons."""
        if len(parts) < 2:
            return parts[0] if parts else EMPTY
        return RealSet.union(parts[: len(parts) // 2]) | RealSet.union(parts[len(parts) // 2 :])

    def repeated(self, origin: Expr, period: Expr) -> RealSet:
        """The part in [origin, origin + period), which must not be periodic, with all its shifts by the period."""
        part = self & RealSet.interval(origin, origin + period, high_open=True)
        marks = [mark for mark in part.breakpoints if compare(mark.point, origin + period) < 0]
        if not marks or compare(marks[0].point, origin):
            marks.insert(0, Breakpoint(origin, False, False))
        return RealSet(periodic(period, marks))

    def __or__(self, other: RealSet) -> RealSet:
        return _combined(self, other, operator.or_)

    def __and__(self, other: RealSet) -> RealSet:
        return _combined(self, other, operator.and_)

    def __xor__(self, other: RealSet) -> RealSet:
        return _combined(self, other, operator.ne)

    def __sub__(self, other: RealSet) -> RealSet:
        return self & ~other

    def __invert__(self) -> RealSet:
        return REALS ^ self

    def __bool__(self) -> bool:
        return next(self.samples(), None) is not None

    def __contains__(self, point: Expr) -> bool:
        if is_infinite(point):
            return False
        passed = bisect_right(self.breakpoints, by_value(point), key=lambda mark: by_value(mark.point))
        if not passed:
            return _holds(self.start, point)
        mark = self.breakpoints[passed - 1]
        return mark.belongs if compare(mark.point, point) == 0 else _holds(mark.after, point)

    @property
    def ends(self) -> list[Expr]:
        """The isolated points, and the finite ends of the intervals and of the periodic parts, in order."""
        return [mark.point for mark in self.breakpoints]

    @property
    def gaps(self) -> list[Gap]:
        ends, fillings = [-oo, *self.ends, oo], [self.start, *(mark.after for mark in self.breakpoints)]
        return list(map(Gap, ends, ends[1:], fillings))

    @property
    def periodic_parts(self) -> list[Periodic]:
        return [gap.filling for gap in self.gaps if isinstance(gap.filling, Periodic)]

    def samples(self) -> Iterator[Expr]:
        """Members from left to right: one in each gap that has any, and each breakpoint that belongs."""
        for gap, mark in zip(self.gaps, [*self.breakpoints, None], strict=True):
            if (member := _member_of(gap)) is not None:
                yield member
            if mark is not None and mark.belongs:
                yield mark.point


EMPTY, REALS = RealSet(False), RealSet(True)


def steps_between(origin: Expr, point: Expr, step: Expr) -> Expr:
    """(point - origin)/step, multiplied out only if that is shorter, so that a cell still knows its integer part."""
    quotient = (point - origin) / step
    return min(quotient, expand(quotient), key=size)


def periodic(period: Expr, breakpoints: Sequence[Breakpoint]) -> bool | Periodic:
    """The filling with these breakpoints in each period, of which there must be at least one."""
    before = [mark.after for mark in (breakpoints[-1], *breakpoints)]
    marks = [mark for mark, left in zip(breakpoints, before, strict=False) if not left == mark.belongs == mark.after]
    if not marks:
        return breakpoints[0].belongs
    for count in (count for count in range(1, len(marks)) if len(marks) % count == 0):
        shorter = period * count / len(marks)
        pairs = zip(marks, marks[count:], strict=False)
        if all(one[1:] == other[1:] and compare(one.point + shorter, other.point) == 0 for one, other in pairs):
            return Periodic(shorter, tuple(marks[:count]))
    return Periodic(period, tuple(marks))


def _holds(filling: bool | Periodic, point: Expr) -> bool:
    return filling if isinstance(filling, bool) else point in filling


def _member_of(gap: Gap) -> Expr | None:
    """For a periodic filling, it is the first from a finite end, or from 0."""
    low, high, filling = gap
    if isinstance(filling, bool):
        return inside(low, high) if filling else None
    if is_infinite(low):
        low = S.Zero if is_infinite(high) else high - 2 * filling.period
    index = filling.index_at(low)
    after = filling.breakpoint(index).after
    # This ends within one period, as the filling is not empty.
    while True:
        mark = filling.breakpoint(index := index + 1)
        is_inside = compare(mark.point, high) < 0
        if after:
            return inside(low, mark.point if is_inside else high)
        if mark.belongs or not is_inside:
            return mark.point if is_inside else None
        low, after = mark.point, mark.after


def _combined(left: RealSet, right: RealSet, connective: Connective) -> RealSet:
    """A sweep over the breakpoints of both sets, from left to right."""
    waiting = [list(reversed(left.breakpoints)), list(reversed(right.breakpoints))]
    fillings = [left.start, right.start]
    # The first stands for -oo, and holds the filling that the result starts with.
    marks: list[Breakpoint] = []
    low, belongs = -oo, False
    while True:
        high = min((stack[-1].point for stack in waiting if stack), key=by_value, default=oo)
        part = _combined_between(fillings[0], fillings[1], connective, low, high)
        if not marks or not _continues(marks[-1].after, Breakpoint(low, belongs, part.start)):
            marks.append(Breakpoint(low, belongs, part.start))
        marks += part.breakpoints
        if high is oo:
            return RealSet(marks[0].after, tuple(marks[1:]))
        at_high = fillings.copy()
        for side, stack in enumerate(waiting):
            if stack and compare(stack[-1].point, high) == 0:
                _, at_high[side], fillings[side] = stack.pop()
        # One of the two is a breakpoint's own answer, which may make the other needless.
        low, belongs = high, _holds(_combined_between(at_high[0], at_high[1], connective, high, high).start, high)


def _continues(before: bool | Periodic, mark: Breakpoint) -> bool:
    """Whether nothing changes at a breakpoint."""
    if isinstance(before, bool) or isinstance(mark.after, bool):
        return before == mark.after == mark.belongs
    if before != mark.after:
        is_same_period = expand(before.period / mark.after.period) is S.One
        if not is_same_period or _on_common_period(before, mark.after, operator.ne, before.period) is not False:
            return False
    return (mark.point in before) == mark.belongs


def _combined_between(
    left: bool | Periodic, right: bool | Periodic, connective: Connective, low: Expr, high: Expr
) -> RealSet:
    """A set that is right strictly between the ends, and has no breakpoints elsewhere."""
    if isinstance(left, bool):
        return RealSet(_mapped(right, connective(left, False), connective(left, True)))
    if isinstance(right, bool):
        return RealSet(_mapped(left, connective(False, right), connective(True, right)))
    ratio = expand(left.period / right.period)
    if ratio.is_Rational and ratio.q * len(left.breakpoints) + ratio.p * len(right.breakpoints) <= MAX_PIECES:
        return RealSet(_on_common_period(left, right, connective, left.period * ratio.q))
    if is_infinite(low) or is_infinite(high):
        raise Unsupported(
            f"cannot combine endless sets with the periods {brief(left.period)} and {brief(right.period)}"
        )
    return _combined(left.unrolled(low, high), right.unrolled(low, high), connective)


def _mapped(filling: bool | Periodic, outside: bool, within: bool) -> bool | Periodic:
    """The filling that is `within` on the members of another, and `outside` elsewhere."""
    if isinstance(filling, bool) or outside == within:
        return within if filling else outside
    return filling if within else ~filling


def _on_common_period(left: Periodic, right: Periodic, connective: Connective, period: Expr) -> bool | Periodic:
    origin, belongs, _ = left.breakpoints[0]
    part = _combined(left.unrolled(origin, origin + period), right.unrolled(origin, origin + period), connective)
    return periodic(period, [Breakpoint(origin, connective(belongs, origin in right), part.start), *part.breakpoints])

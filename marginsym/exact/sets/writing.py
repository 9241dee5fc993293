"""A `RealSet` as the SymPy set that a lecturer would write."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sympy import ConditionSet, Expr, Mod, Or, Range, S, Set, Symbol, floor
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.progression import progression
from marginsym.exact.sets.real_set import (
    Breakpoint,
    Gap,
    Periodic,
    RealSet,
    integer_part,
    steps_between,
)
from marginsym.exact.signs.rounding import is_whole, rounded_up
from marginsym.exact.signs.sign import ascending, by_value, compare, is_infinite, sign
from marginsym.sympy_internals import raw_node

# So many integers fit on a line, and read more easily than a range.
_MOST_LISTED_INTEGERS = 12
# A longer middle is left as it is, since it would be compared with the tail period by period.
_MOST_JOINED_PERIODS = 50


class _Component(NamedTuple):
    """An interval or, with equal ends, a point."""

    low: Expr
    high: Expr
    low_open: bool
    high_open: bool


class _PointRun(NamedTuple):
    """The points from `first` to `last`, which may be infinite, that differ from `origin` by whole steps."""

    first: Expr
    last: Expr
    step: Expr
    origin: Expr


def to_sympy(region: RealSet, x: Symbol, *, ranges: bool = True) -> Set:
    """A union of intervals, points, runs of points, and conditions on the remainder of `x` for periodic intervals.

    A run of integers is a `Range`. Without `ranges`, an endless one is an `ImageSet`, like any other progression.
    """
    region = _with_longest_tails(_with_bounded_parts_unrolled(region, ranges))
    components = list(_components(region))
    isolated = [part.low for part in components if part.low == part.high]
    parts = [build.interval(*part) for part in components if part.low != part.high]
    runs: list[_PointRun] = []
    # Each periodic part takes the isolated points that continue it out of that list.
    for gap in region.gaps:
        if isinstance(filling := gap.filling, Periodic) and filling.is_discrete:
            for mark in filling.breakpoints:
                _add_run(runs, _run_in(gap, mark.point, filling.period), isolated)
        elif isinstance(filling, Periodic):
            parts.append(_periodic_intervals(gap, filling, x, isolated))
    listed: list[Expr] = []
    for run in runs:
        if not (ranges and _is_of_integers(run.origin, run.step)):
            parts.append(_as_image(run))
        elif (steps := (run.last - run.first) / run.step).is_Integer and steps < _MOST_LISTED_INTEGERS:
            listed += [run.first + index * run.step for index in range(steps + 1)]
        else:
            parts.append(_as_range(run))
    return build.union([*parts, build.points(ascending([*isolated, *listed]) if listed else isolated)])


def _is_of_integers(origin: Expr, step: Expr) -> bool:
    return bool(step.is_Integer) and is_whole(origin)


def _with_longest_tails(region: RealSet) -> RealSet:
    """The same set, in which each endless periodic part takes in as much of the middle as agrees with it."""
    for way in (1, -1):
        tail, ends = region.gaps[-1 if way > 0 else 0].filling, region.ends
        if isinstance(tail, bool) or tail.is_discrete or len(ends) < 2 or any(map(symbols_of, ends)):
            continue
        if compare(ends[-1] - ends[0], _MOST_JOINED_PERIODS * tail.period) > 0:
            continue
        unrolled = tail.unrolled(ends[0] - tail.period, ends[-1] + tail.period)
        middle = RealSet.interval(ends[0], ends[-1])
        differences = ((region & middle) ^ (unrolled & middle)).ends
        if way > 0:
            kept = RealSet.interval(S.NegativeInfinity, differences[-1] if differences else ends[0])
        else:
            kept = RealSet.interval(differences[0] if differences else ends[-1], S.Infinity)
        region = (region & kept) | (RealSet(tail) - kept)
    return region


def _with_bounded_parts_unrolled(region: RealSet, ranges: bool) -> RealSet:
    """The same set, in which a bounded periodic part is left only if it will be written with ranges."""
    for low, high, filling in region.gaps:
        if isinstance(filling, bool) or is_infinite(low) or is_infinite(high):
            continue
        are_integers = all(_is_of_integers(mark.point, filling.period) for mark in filling.breakpoints)
        is_short = not symbols_of(excess := high - low - 2 * filling.period) and sign(excess) <= 0
        if (is_short and not symbols_of(low)) or not (ranges and filling.is_discrete and are_integers):
            span = RealSet.interval(low, high, True, True)
            region = (region - span) | (filling.unrolled(low, high) & span)
    return region


def _components(region: RealSet) -> Iterator[_Component]:
    """The intervals and isolated points outside the periodic gaps, from left to right."""
    marks = [Breakpoint(S.NegativeInfinity, False, region.start), *region.breakpoints]
    for index, (point, belongs, after) in enumerate(marks):
        if after is True:
            end = marks[index + 1] if index + 1 < len(marks) else Breakpoint(S.Infinity, False, False)
            yield _Component(point, end.point, not belongs, not end.belongs)
        elif belongs and marks[index - 1].after is not True:
            yield _Component(point, point, False, False)


def _run_in(gap: Gap, origin: Expr, step: Expr) -> _PointRun:
    """The points origin + k*step that lie strictly inside a gap."""

    def point(end: Expr, rounded: Callable[[Expr], Expr], shift: int) -> Expr:
        return end if is_infinite(end) else expand(origin + (rounded(steps_between(origin, end, step)) + shift) * step)

    first, last = point(gap.low, integer_part, 1), point(gap.high, rounded_up, -1)
    return _PointRun(first, last, step, origin)


def _add_run(runs: list[_PointRun], run: _PointRun, isolated: list[Expr]) -> None:
    """Append a run, made longer by the `isolated` points and the earlier run that continue it, which are removed."""
    first, last, step, origin = run
    while _take(isolated, first - step):
        first -= step
    while _take(isolated, last + step):
        last += step
    if earlier := next((other for other in runs if other.step == step and other.last + step == first), None):
        runs.remove(earlier)
        first, origin = earlier.first, min(earlier.origin, origin, key=size)
    runs.append(_PointRun(first, last, step, origin))


def _take(points: list[Expr], wanted: Expr) -> bool:
    """Remove a point from an ascending list, and say whether it was there."""
    index = bisect_left(points, by_value(wanted), key=by_value)
    if is_there := index < len(points) and compare(points[index], wanted) == 0:
        del points[index]
    return is_there


def _as_image(run: _PointRun) -> Set:
    """For an endless run."""
    if not is_infinite(run.first):
        return progression(run.first, run.step, False)
    if not is_infinite(run.last):
        return progression(run.last, -run.step, False)
    shifts = S.Zero if symbols_of(periods := steps_between(S.Zero, run.origin, run.step)) else integer_part(periods)
    return progression(expand(run.origin - shifts * run.step), run.step, True)


def _as_range(run: _PointRun) -> Set:
    first, last, step, _ = run
    if symbols_of(first) or symbols_of(last):
        # An end such as n/2 must stay an integer while the other parameters are given their values.
        start, stop = (end if end.is_integer or is_infinite(end) else floor(end) for end in (first, last + 1))
        return raw_node(Range, start, stop, step)
    if is_infinite(first) and is_infinite(last):
        return S.Integers if step == 1 else _as_image(run)
    return Range(last, first, -step).reversed if is_infinite(first) else Range(first, last + 1, step)


def _periodic_intervals(gap: Gap, filling: Periodic, x: Symbol, isolated: list[Expr]) -> Set:
    """An endless gap, as a condition on the remainder after the start of one interval.

    A finite end of the gap that continues it is taken out of `isolated`.
    """
    low, high, period = gap.low, gap.high, filling.period
    holds_low, holds_high = (not is_infinite(end) and end in filling and _take(isolated, end) for end in (low, high))
    if not is_infinite(low):
        start, _, low_open, _ = _components_in(filling, low, low + period, holds_low, True)[0]
        reach = build.interval(start, high, low_open)
    elif not is_infinite(high):
        _, stop, _, high_open = _components_in(filling, high - period, high, True, holds_high)[-1]
        start = _components_in(filling, stop - period, stop, False, True)[0].low
        reach = build.interval(low, stop, high_open=high_open)
    else:
        start, reach = next(mark.point for mark in filling.breakpoints if mark.after), S.Reals
    remainder = Mod(x - start, period, evaluate=False)
    one_period = _components_in(filling, start, start + period, True, False)
    return ConditionSet(x, Or(*(_lies_in(remainder, part, start) for part in one_period)), reach)


def _components_in(filling: Periodic, low: Expr, high: Expr, holds_low: bool, holds_high: bool) -> list[_Component]:
    wider = filling.unrolled(low - filling.period, high + filling.period)
    return list(_components(wider & RealSet.interval(low, high, not holds_low, not holds_high)))


def _lies_in(remainder: Expr, part: _Component, start: Expr) -> Boolean:
    if part.low == part.high:
        return build.relation(remainder, "==", part.low - start)
    lower = build.relation(remainder, ">" if part.low_open else ">=", part.low - start)
    return lower & build.relation(remainder, "<" if part.high_open else "<=", part.high - start)

"""Formulas that several derivations on the line share."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from sympy import Dummy, Expr, Integral, Sum, Symbol

from marginsym.exact.calculus import substitute
from marginsym.exact.periods import shifted
from marginsym.exact.sign import is_infinite
from marginsym.line.segment import POINT, Counting, Repeated, Segment
from marginsym.steps import Cases, Maths, maths

MOST_ROWS = 12


def between(x: Symbol, low: Expr, high: Expr, sign: str = "<") -> Maths:
    """low < x < high, without an infinite end."""
    if low == high:
        return maths("{x} = {point}", x=x, point=low)
    if is_infinite(low) and is_infinite(high):
        return maths("{x} ∈ ℝ", x=x)
    if is_infinite(high):
        return maths("{x} > {low}" if sign == "<" else "{x} ≥ {low}", x=x, low=low)
    return maths(
        f"{{x}} {sign} {{high}}" if is_infinite(low) else f"{{low}} {sign} {{x}} {sign} {{high}}",
        x=x,
        low=low,
        high=high,
    )


def place(segment: Segment) -> Maths:
    """Where a segment lies."""
    measure = segment.measure
    if isinstance(measure, Counting):
        first, last = (measure.place(index) for index in measure.indices(segment.low, segment.high))
        span = between(segment.x, first, last, "≤")
        return (
            span
            if measure.step == 1
            else maths('{span}, {x} ≡ {r} " mod " {n}', span=span, x=segment.x, r=measure.offset, n=measure.step)
        )
    return between(segment.x, segment.low, segment.high)


def by_cases(segments: Sequence[Segment], formula: Callable[[Segment], Expr]) -> object | None:
    """One formula if all segments have the same, or else a brace; None if that would be too long to read."""
    rows: list[tuple[Expr, Segment]] = []
    for segment in segments:
        value = formula(segment)
        if rows and rows[-1][0] == value and rows[-1][1].high == segment.low and segment.is_continuous:
            segment = Segment(segment.x, rows.pop()[1].low, segment.high, segment.site, segment.measure)
        rows.append((value, segment))
    if len({value for value, _ in rows}) == 1 and segments[0].measure is not POINT:
        return rows[0][0]
    return Cases([(value, place(segment)) for value, segment in rows]) if len(rows) <= MOST_ROWS else None


def written_out(segment: Segment, integrand: Expr, low: Expr, high: Expr) -> Expr:
    """The integral or sum over a segment, or a part of it, as it is written before it is worked out."""
    x, measure = segment.x, segment.measure
    if isinstance(measure, Counting):
        return Sum(substitute(integrand, x, measure.place(x)), (x, *measure.indices(low, high)))
    if isinstance(measure, Repeated):
        k = Dummy("k", integer=True)
        return Sum(
            Integral(shifted(integrand, x, k * measure.period), (x, low, high)), (k, measure.first, measure.last)
        )
    return integrand if measure is POINT else Integral(integrand, (x, low, high))

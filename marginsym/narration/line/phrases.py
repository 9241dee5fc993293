"""Places and formulas that several derivations on the line share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from sympy import Expr, Max, Min, Piecewise, S, Symbol, im

from marginsym.exact.calculus import depends, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import is_infinite
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.probability.line.joint import Classes, Regression
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.segment import LENGTH, POINT, Counting, Segment
from marginsym.steps import Cases, Letter, Maths, maths
from marginsym.steps.phrases import between

# More rows than this are too many to read.
MOST_ROWS = 12

CONTACT = Letter("s", "contact")
DISTANCE = Letter("u", "distance", positive=True)


def parameters(layout: Layout) -> frozenset[Symbol]:
    posed, cut = layout.posed, layout.cut
    given = [posed.prior if isinstance(posed, Classes) else S.Zero, cut.at_zero, cut.at_one]
    given += [posed.eta] if isinstance(posed, Regression) else []
    given += [value for s in layout.stretches for value in (s.low, s.high, s.eta, s.density)]
    return frozenset().union(*map(symbols_of, given)) - {layout.x}


def density_noun(layout: Layout) -> str:
    kinds = {stretch.is_continuous for stretch in layout.stretches}
    return "density" if kinds == {True} else "mass function" if kinds == {False} else "density or mass"


def weight(layout: Layout, label: int) -> Maths:
    """The name of the density or mass function of a class."""
    return maths(f"f_{'⊖⊕'[label]}({{x}})", x=layout.x)


def as_given(eta: Expr) -> Expr:
    """Eta without SymPy's provision for a complex feature, which `real_root` brings."""
    return eta.replace(im, lambda _: S.Zero) if eta.has(im) else eta


def whole_eta(layout: Layout) -> Expr | None:
    """One formula without cases that gives eta on the whole support, if there is one."""
    if isinstance(layout.posed, Regression):
        eta = as_given(layout.posed.eta)
        return None if eta.has(Piecewise, Min, Max) else eta
    formulas = {stretch.eta for stretch in layout.stretches}
    return formulas.pop() if len(formulas) == 1 else None


def is_stepwise(layout: Layout) -> bool:
    return not any(depends(stretch.eta, layout.x) for stretch in layout.stretches)


def holds_at(layout: Layout, segment: Segment, point: Expr) -> bool:
    """Whether the segment's formula for eta is plainly right at one of its ends too."""
    try:
        return not is_infinite(point) and tidy(layout.posed.eta_at(point)) == tidy(
            value_at(segment.eta, layout.x, point)
        )
    except Undefined:
        return False


def place(segment: Segment) -> Maths:
    """Where a segment lies."""
    measure = segment.measure
    if not isinstance(measure, Counting):
        return between(segment.x, segment.low, segment.high)
    first, last = segment.hull()
    span = between(segment.x, first, last, "≤≤")
    if measure.step == 1 or first == last:
        return span
    residue = f'" {"odd" if measure.offset else "even"}"' if measure.step == 2 else '≡ {r} " mod " {n}'
    return maths(f"{{span}}, {{x}} {residue}", span=span, x=segment.x, r=measure.offset, n=measure.step)


def by_cases(layout: Layout, segments: Sequence[Segment], formula: Callable[[Segment], Expr]) -> object | None:
    """One formula if all segments have the same, or else a brace; None if that would be too long to read."""
    rows: list[tuple[Expr, Segment, Segment]] = []
    for segment in segments:
        value = formula(segment)
        joins = rows and rows[-1][0] == value and _continues(rows[-1][2], segment)
        rows.append((value, rows.pop()[1] if joins else segment, segment))
    if len({value for value, _, _ in rows}) == 1:
        return rows[0][0]
    if len(rows) > MOST_ROWS:
        return None
    taken = {segment.low for segment in segments if segment.measure is POINT}
    cases, is_mixed = [], any(s.is_lattice for s in segments) and any(s.is_continuous for s in segments)
    for value, first, last in reversed(rows):
        where = place(replace(first, high=last.high))
        if first.measure is LENGTH:
            ends = ((first, first.low), (last, last.high))
            closed = [point not in taken and holds_at(layout, segment, point) for segment, point in ends]
            taken |= {first.low} if closed[0] else set()
            where = between(layout.x, first.low, last.high, "".join("<≤"[end] for end in closed))
        if is_mixed and first.measure is not POINT:
            kind = "whole" if first.is_lattice else "not an atom"
            where = maths(f'{{where}}, {{x}} " {kind}"', where=where, x=layout.x)
        cases.append((first.measure is not POINT, value, where))
    # An atom may lie within another row's range, and a brace is read from the top.
    cases.reverse()
    return Cases([row[1:] for row in sorted(cases, key=lambda row: row[0])])


def _continues(first: Segment, second: Segment) -> bool:
    is_one_run = second.is_lattice and first.measure == second.measure
    return first.high == second.low and (second.measure is LENGTH or is_one_run)

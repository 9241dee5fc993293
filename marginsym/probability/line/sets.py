"""Parts of the support as SymPy sets."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sympy import (
    Complement,
    ConditionSet,
    Dummy,
    Expr,
    ImageSet,
    Lambda,
    Mod,
    Or,
    Range,
    S,
    Set,
    Symbol,
    Union,
    floor,
)
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.ring import content
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.progression import progression
from marginsym.exact.signs.sign import ascending, by_value, compare, is_infinite
from marginsym.exact.solving.roots import EndlessZeros
from marginsym.probability.line.joint import Regression
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.segment import LENGTH, POINT, Counting, Repeated, Segment, is_short
from marginsym.sympy_internals import raw_node

# An interval or a point: its ends, and whether each is left out.
Ends = tuple[Expr, Expr, bool, bool]

# A longer run of integers reads better as a range.
_LISTED_INTEGERS = 12


class _Progression(NamedTuple):
    start: Expr
    step: Expr
    both_ways: bool


def support(layout: Layout) -> Set:
    return raw_node(Union, *map(_closure, layout.stretches))


def _closure(stretch: Segment) -> Set:
    measure = stretch.measure
    if isinstance(measure, Counting):
        first, last = measure.indices(stretch.low, stretch.high)
        index = Dummy("j", integer=True)
        return ImageSet(Lambda(index, measure.place(index)), Range(first, last + 1))
    return build.points([stretch.low]) if measure is POINT else build.interval(*stretch.hull())


def where_sign(layout: Layout, operator: str) -> Set:
    """The points of the support at which eta is "==" or ">=" to the threshold."""
    wanted = (0,) if operator == "==" else (0, 1)
    try:
        segments = [segment for segment in layout.segments if segment.sign in wanted]
    except EndlessZeros:
        if any(stretch.measure is not LENGTH for stretch in layout.stretches):
            raise
        # The zeros follow no period, but the condition itself decides every point.
        ends = [end for end in layout.junctions_of([[stretch] for stretch in layout.stretches]) if end.sign in wanted]
        inner = [_by_condition(stretch, operator, layout.cut.threshold) for stretch in layout.stretches]
        return build.union([*inner, as_set(layout.x, [], ends)])
    junctions = [junction for junction in layout.junctions if junction.sign in wanted]
    if has_atoms_within_a_density(layout):
        return among_atoms(layout.x, segments, [own for own in layout.segments if own.sign not in wanted], junctions)
    found = as_set(layout.x, segments, junctions)
    if (
        any(stretch.measure is not LENGTH for stretch in layout.stretches)
        and found.has(ConditionSet)
        and isinstance(layout.posed, Regression)
        and all(layout.eta_at(j.point) is not None for j in layout.junctions)
    ):
        # Infinitely many intervals read best as the inequality that they solve.
        support, eta = as_set(layout.x, layout.segments, layout.junctions), layout.posed.eta
        if all(stretch.eta == eta for stretch in layout.stretches) and not support.has(ConditionSet):
            return ConditionSet(layout.x, _condition(eta - layout.cut.threshold, operator), support)
    return found


def has_atoms_within_a_density(layout: Layout) -> bool:
    """Whether a run of atoms, at which the stretches are not cut, belongs to one of several laws."""
    laws = layout.posed.laws
    return layout.stretches[0].is_continuous and len(laws) > 1 and any(law.lattices for law in laws)


def among_atoms(x: Symbol, kept: Sequence[Segment], others: Sequence[Segment], junctions: Sequence[Junction]) -> Set:
    """As `as_set`, where on the integers the masses decide, whatever the densities around them say."""
    spread = as_set(x, [segment for segment in kept if segment.is_continuous], junctions)
    if (lost := [segment for segment in others if not segment.is_continuous]) and spread is not S.EmptySet:
        spread = Complement(spread, as_set(x, lost), evaluate=False)
    return build.union([spread, as_set(x, [segment for segment in kept if not segment.is_continuous])])


def _by_condition(stretch: Segment, operator: str, threshold: Expr) -> Set:
    span = build.interval(stretch.low, stretch.high, True, True)
    return ConditionSet(stretch.x, _condition(stretch.eta - threshold, operator), span)


def _condition(excess: Expr, operator: str) -> Boolean:
    """excess >= 0, or = 0, as cos(x) >= 1/3 rather than 3 cos(x)/8 - 1/8 >= 0."""
    constant, rest = excess.as_coeff_Add(rational=True)
    scale = content(rest)
    return build.relation(rest / scale, operator, -constant / scale)


def as_set(x: Symbol, segments: Sequence[Segment], junctions: Sequence[Junction] = ()) -> Set:
    """The union of some open segments and the points of some junctions."""
    spans: dict[object, list[Ends]] = {LENGTH: []}
    for segment in segments:
        if not segment.is_lattice:
            is_open = segment.measure is not POINT
            spans.setdefault(segment.measure if is_open else LENGTH, []).append(
                (segment.low, segment.high, is_open, is_open)
            )
    for junction in junctions:
        spans.setdefault(junction.measure, []).append((junction.point, junction.point, False, False))
    plain = _merged(spans.pop(LENGTH))
    repeated = [(measure, _merged(own)) for measure, own in spans.items() if isinstance(measure, Repeated)]
    dotted = [(measure, own) for measure, own in repeated if all(low == high for low, high, _, _ in own)]
    endless = [part for pair in repeated if pair not in dotted for part in _repeated(x, *pair, plain)]
    endless += _as_images(
        [ray for measure, own in dotted for ray in _progressions([span[0] for span in own], measure, plain)]
    )
    runs = list(_runs([segment for segment in segments if segment.is_lattice], plain))
    singles = build.points([low for low, high, _, _ in plain if low == high])
    return build.union([*(build.interval(*span) for span in plain if span[0] != span[1]), singles, *endless, *runs])


def _merged(spans: Iterable[Ends]) -> list[Ends]:
    """Disjoint spans in order, with those that touch joined."""
    found: list[Ends] = []
    for low, high, low_open, high_open in sorted(spans, key=lambda span: (by_value(span[0]), span[2])):
        if found and not (found[-1][3] and low_open) and compare(found[-1][1], low) == 0:
            start, stop, start_open, _ = found.pop()
            found.append((start, stop if low == high else high, start_open, high_open))
        else:
            found.append((low, high, low_open, high_open))
    return found


def _repeated(x: Symbol, measure: Repeated, spans: list[Ends], plain: list[Ends]) -> Iterator[Set]:
    """The shifts of some spans of one period. If they fill a tail, that is added to `plain`."""
    period = measure.period
    start, stop = spans[0][0], spans[-1][1]
    reach = build.interval(*measure.hull(start, stop), spans[0][2], spans[-1][3])
    if len(spans) == 1 and compare(stop - start, period) == 0 and not (spans[0][2] and spans[0][3]):
        ends = (reach.start, reach.end, bool(reach.left_open), bool(reach.right_open))
        plain[:] = _merged([*plain, ends])
        return
    phase = Mod(x - start, period, evaluate=False)
    conditions = []
    for low, high, low_open, high_open in spans:
        if compare(low - start, period) == 0:
            continue  # the end of the period has the phase 0
        lower = build.relation(phase, ">" if low_open else ">=", low - start)
        conditions.append(lower & build.relation(phase, "<" if high_open else "<=", high - start))
    if not spans[-1][3] and compare(stop - start, period) == 0:
        conditions.append(build.relation(phase, "==", S.Zero))
    yield ConditionSet(x, Or(*conditions), reach)


def _progressions(points: list[Expr], measure: Repeated, plain: list[Ends]) -> Iterator[_Progression]:
    """The shifts of some points. A point of `plain` that continues one is moved into it."""
    step = measure.period / len(points)
    if any(compare(point, points[0] + index * step) for index, point in enumerate(points)):
        step = measure.period
    else:
        points = [points[-1] if measure.first and not measure.last else points[0]]
    way = 1 if measure.last else -1
    for point in points:
        for span in list(reversed(plain) if way > 0 else plain):
            if span[0] == span[1] and compare(span[0], point - way * step) == 0:
                plain.remove(span)
                point = span[0]
        yield _Progression(point, way * step, bool(measure.first and measure.last))


def _as_images(progressions: list[_Progression]) -> Iterator[Set]:
    """Each as a set. Two that run away from each other are one."""
    while progressions:
        start, step, both_ways = progressions.pop()
        backwards = _Progression(start - step, -step, False)
        if backwards in progressions:
            progressions.remove(backwards)
            start, step, both_ways = min(start, backwards.start, key=size), abs(step), True
        yield progression(start, step, both_ways)


def _runs(segments: list[Segment], plain: list[Ends]) -> Iterator[Set]:
    """Runs of integers as ranges. They take in the single points next to them, and give short ones to `plain`."""
    singles = {span[0] for span in plain if span[0] == span[1]}
    found = []
    for measure, group in groupby(segments, key=lambda segment: segment.measure):
        assert isinstance(measure, Counting)
        runs: list[list[Expr]] = []
        for segment in group:
            first, last = segment.hull()
            while first - measure.step in singles:
                first -= measure.step
                singles.remove(first)
            while last + measure.step in singles:
                last += measure.step
                singles.remove(last)
            if runs and runs[-1][1] + measure.step == first:
                first = runs.pop()[0]
            runs.append([first, last])
        for first, last in runs:
            if is_short(first, last, _LISTED_INTEGERS * measure.step):
                singles.update(map(S, range(first, last + 1, measure.step)))
            else:
                found.append(_range(first, last, measure))
    plain[:] = [*(span for span in plain if span[0] != span[1]), *((p, p, False, False) for p in ascending(singles))]
    return iter(found)


def _range(first: Expr, last: Expr, measure: Counting) -> Set:
    if symbols_of(first) or symbols_of(last):
        # An end such as n/2 must stay an integer while the other parameters are given their values.
        start, stop = (end if end.is_integer or is_infinite(end) else floor(end) for end in (first, last + 1))
        return raw_node(Range, start, stop, S(measure.step))
    if is_infinite(first) and is_infinite(last):
        return S.Integers if measure.step == 1 else progression(S(measure.offset), S(measure.step), True)
    return Range(last, first, -measure.step).reversed if is_infinite(first) else Range(first, last + 1, measure.step)

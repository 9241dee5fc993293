"""The part of a line that is shown, and its segments sampled as arcs and stems."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sympy import Expr

from marginsym.plots.features.stems import Stem
from marginsym.plots.features.window import Span, padded, spans
from marginsym.plots.floats import Array, number, sampled
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.segment import POINT, Counting, Measure, Repeated, Segment

_POINTS = 700
_MOST_PERIODS = 8
_MOST_STEMS = 2000
# Where each arc is sampled besides, as shares of its length: its formulas may fail at the very ends.
_NEAR_THE_ENDS = np.array([1e-12, 1e-6, 1e-3, 0.5, 1 - 1e-3, 1 - 1e-6, 1 - 1e-12])


@dataclass(frozen=True)
class Arc:
    """The visible part of a continuous segment, or of one copy of it."""

    points: Array
    eta: Array
    density: Array
    weights: Sequence[Array]
    sign: int | None


def visible(layout: Layout, junctions: list[Junction] | None) -> tuple[Span, list[Arc], list[Stem]]:
    """The view and what lies in it. Without junctions, the signs of the segments are unknown too."""
    is_signed = junctions is not None
    segments = layout.segments if is_signed else layout.stretches
    bulks = [span for law in layout.posed.laws for span in spans(law)]
    view = _view(bulks, segments, junctions or [])
    grid = np.concatenate([np.linspace(*view, _POINTS), *(np.linspace(*span, 100) for span in set(bulks))])
    arcs = [arc for s in segments if s.is_continuous for arc in _arcs(s, view, grid, is_signed)]
    stems = [stem for s in segments if not s.is_continuous for stem in _stems(s, view, is_signed)]
    return view, arcs, stems


def copies(junction: Junction, view: Span) -> list[float]:
    """Where a junction appears in the view: once, or once in each period."""
    point = number(junction.point)
    return [point + shift for shift in _shifts(junction.measure, point, point, view)]


def _view(bulks: list[Span], segments: list[Segment], junctions: list[Junction]) -> Span:
    """The bulk of the law and the landmarks near it, but no more periods than can be told apart."""
    low, high = min(span[0] for span in bulks), max(span[1] for span in bulks)
    width = high - low or max(1.0, abs(low))
    marks = [number(j.point) for j in junctions if not isinstance(j.measure, Repeated)]
    marks += [number(end) for s in segments if not s.is_continuous for end in _outer_atoms(s)]
    near = [low, high, *(mark for mark in marks if low - 2 * width <= mark <= high + 2 * width)]
    low, high = min(near), max(near)
    for measure in {s.measure for s in segments}:
        if isinstance(measure, Repeated) and high - low > (most := _MOST_PERIODS * number(measure.period)):
            low = max(low, min(-most / 2, high - most)) if low <= 0 <= high else (low + high - most) / 2
            high = low + most
    return padded(low, high) if low < high else (low - width, high + width)


def _outer_atoms(segment: Segment) -> tuple[Expr, ...]:
    measure = segment.measure
    if isinstance(measure, Counting):
        return tuple(map(measure.place, measure.indices(segment.low, segment.high)))
    return (segment.low,)


def _shifts(measure: Measure, low: float, high: float, view: Span) -> list[float]:
    """How far each visible copy of an interval lies from it."""
    if not isinstance(measure, Repeated):
        return [0.0] if low <= view[1] and view[0] <= high else []
    period = number(measure.period)
    first = max(number(measure.first), math.ceil((view[0] - high) / period))
    last = min(number(measure.last), math.floor((view[1] - low) / period))
    return [k * period for k in range(int(first), int(last) + 1)]


def _arcs(segment: Segment, view: Span, grid: Array, is_signed: bool) -> Iterator[Arc]:
    x, formulas, low, high = segment.x, segment.formulas, number(segment.low), number(segment.high)
    repeats = isinstance(segment.measure, Repeated) and not segment.measure.damped
    for shift in _shifts(segment.measure, low, high, view):
        start, stop = max(low + shift, view[0]), min(high + shift, view[1])
        points = np.sort(np.append(grid[(start < grid) & (grid < stop)], start + (stop - start) * _NEAR_THE_ENDS))
        yield Arc(
            points,
            sampled(formulas.eta, {x: points - shift * repeats}),
            sampled(formulas.density, {x: points}),
            [sampled(weight, {x: points}) for weight in formulas.weights or ()],
            segment.sign if is_signed else None,
        )


def _stems(segment: Segment, view: Span, is_signed: bool) -> Iterator[Stem]:
    x, formulas, measure, sign = segment.x, segment.formulas, segment.measure, segment.sign if is_signed else None
    if measure is POINT:
        yield Stem(number(segment.low), number(formulas.eta), number(formulas.density), sign)
    elif isinstance(measure, Counting):
        first, last = map(number, measure.indices(segment.low, segment.high))
        first = max(first, math.ceil((view[0] - measure.offset) / measure.step))
        last = min(last, math.floor((view[1] - measure.offset) / measure.step))
        stride = math.ceil((view[1] - view[0]) / measure.step / _MOST_STEMS)
        places = measure.offset + measure.step * np.arange(first, last + 1, stride, dtype=float)
        for values in zip(
            places, sampled(formulas.eta, {x: places}), sampled(formulas.density, {x: places}), strict=True
        ):
            yield Stem(values[0], values[1], values[2], sign)

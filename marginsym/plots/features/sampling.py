"""The visible part of the line, and its segments as floats."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from sympy import Expr, Symbol

from marginsym.laws.data import LineLaw
from marginsym.plots.classes import DrawnClass
from marginsym.plots.features.stems import Stem
from marginsym.plots.features.window import AxisRange, padded, ranges_of_mass
from marginsym.plots.floats import Array, number, sampled
from marginsym.plots.labels import formula
from marginsym.probability.line.layout import Junction
from marginsym.probability.line.segment import POINT, Counting, Measure, Repeated, Segment

# About one and a half to a pixel of the panel.
_POINTS = 700
# Past this, a reader cannot tell the periods apart.
_MOST_PERIODS = 8
# So many fill the panel, and any others are skipped evenly.
_MOST_STEMS = 2000
# Where each curve is sampled besides, as shares of its length: its formulas may fail at the very ends.
_NEAR_THE_ENDS = np.array([1e-12, 1e-6, 1e-3, 0.5, 1 - 1e-3, 1 - 1e-6, 1 - 1e-12])


@dataclass(frozen=True)
class SampledSegment:
    """The visible part of a continuous segment, or of one copy of it, as floats.

    `weights` are the class densities times their priors, if the model has them. `sign` is that of eta minus the
    threshold, if it is known.
    """

    points: Array
    eta: Array
    density: Array
    weights: Sequence[Array]
    sign: int | None


def visible_parts(
    laws: Sequence[LineLaw], segments: list[Segment], junctions: list[Junction] | None
) -> tuple[AxisRange, list[SampledSegment], list[Stem]]:
    """The view and what lies in it. Without junctions, the signs of the segments are unknown too."""
    is_signed = junctions is not None
    ranges = [span for law in laws for span in ranges_of_mass(law)]
    view = _view(ranges, segments, junctions or [])
    grid = np.concatenate([np.linspace(*view, _POINTS), *(np.linspace(*span, 100) for span in set(ranges))])
    curves = [curve for s in segments if s.is_continuous for curve in _curves(s, view, grid, is_signed)]
    stems = [stem for s in segments if not s.is_continuous for stem in _stems(s, view, is_signed)]
    return view, curves, stems


def places_in_view(junction: Junction, view: AxisRange) -> list[float]:
    """Where a junction appears in the view: once, or once in each period."""
    point = number(junction.point)
    return [point + shift for shift in _shifts(junction.measure, point, point, view)]


def _view(ranges: list[AxisRange], segments: list[Segment], junctions: list[Junction]) -> AxisRange:
    """Most of the mass, with the contacts and atoms near it, but no more periods than can be told apart."""
    low, high = min(span[0] for span in ranges), max(span[1] for span in ranges)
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
    """The first and the last atom of a discrete segment."""
    measure = segment.measure
    if isinstance(measure, Counting):
        return tuple(map(measure.place, measure.indices(segment.low, segment.high)))
    return (segment.low,)


def _shifts(measure: Measure, low: float, high: float, view: AxisRange) -> list[float]:
    """How far each visible copy of an interval lies from it."""
    if not isinstance(measure, Repeated):
        return [0.0] if low <= view[1] and view[0] <= high else []
    period = number(measure.period)
    first = max(number(measure.first), math.ceil((view[0] - high) / period))
    last = min(number(measure.last), math.floor((view[1] - low) / period))
    return [k * period for k in range(int(first), int(last) + 1)]


def _curves(segment: Segment, view: AxisRange, grid: Array, is_signed: bool) -> Iterator[SampledSegment]:
    x, formulas, low, high = segment.x, segment.formulas, number(segment.low), number(segment.high)
    repeats = isinstance(segment.measure, Repeated) and not segment.measure.damped
    for shift in _shifts(segment.measure, low, high, view):
        start, stop = max(low + shift, view[0]), min(high + shift, view[1])
        points = np.sort(np.append(grid[(start < grid) & (grid < stop)], start + (stop - start) * _NEAR_THE_ENDS))
        yield SampledSegment(
            points,
            sampled(formulas.eta, {x: points - shift * repeats}),
            sampled(formulas.density, {x: points}),
            [sampled(weight, {x: points}) for weight in formulas.weights or ()],
            segment.sign if is_signed else None,
        )


def _stems(segment: Segment, view: AxisRange, is_signed: bool) -> Iterator[Stem]:
    x, formulas, measure, sign = segment.x, segment.formulas, segment.measure, segment.sign if is_signed else None
    if measure is POINT:
        weights = [number(weight) for weight in formulas.weights or ()]
        yield Stem(number(segment.low), number(formulas.eta), number(formulas.density), sign, weights)
    elif isinstance(measure, Counting):
        first, last = map(number, measure.indices(segment.low, segment.high))
        first = max(first, math.ceil((view[0] - measure.offset) / measure.step))
        last = min(last, math.floor((view[1] - measure.offset) / measure.step))
        stride = math.ceil((view[1] - view[0]) / measure.step / _MOST_STEMS)
        places = measure.offset + measure.step * np.arange(first, last + 1, stride, dtype=float)
        columns = (sampled(f, {x: places}) for f in (formulas.eta, formulas.density, *(formulas.weights or ())))
        for place, eta, mass, *weights in zip(places, *columns, strict=True):
            yield Stem(place, eta, mass, sign, weights)


def tallest(curves: Sequence[SampledSegment], stems: Sequence[Stem], classes: Sequence[DrawnClass]) -> float:
    """The height that the lower panel needs. A density that is unbounded at an end runs off the top."""
    scales = np.array([own.scale for own in classes])
    heights = [(scales * stem.weights).max() if classes else stem.mass for stem in stems]
    for curve in curves:
        whole = curve.density if (scales == 1).all() else (scales[:, None] * curve.weights).max(axis=0)
        density, share = np.nan_to_num(whole), np.interp(curve.points, curve.points[[0, -1]], [0, 1])
        rising = (density[0] > 1.2 * density[1]) & (share < 0.02) | (density[-1] > 1.2 * density[-2]) & (share > 0.98)
        heights.append(density[~rising].max(initial=0))
    return max(heights, default=0)


def name_the_line(below: Axes, x: Symbol, curves: Sequence[SampledSegment], stems: Sequence[Stem]) -> None:
    below.set_xlabel(formula("{x}", x=x))
    below.set_ylabel("probability" if not curves else "density, mass" if stems else "density")
    if not curves and all(stem.place.is_integer() for stem in stems):
        below.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))

"""A model with one feature: eta with its contacts and Bayes regions, above the law of X."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from sympy import Expr

from marginsym.decision.line_contacts import contact_expansions
from marginsym.exact.signs.sign import compare
from marginsym.exact.solving.pieces import Undefined
from marginsym.plots.features.stems import Stem, draw_stems, draw_threshold
from marginsym.plots.features.window import AxisRange, padded, ranges_of_mass
from marginsym.plots.floats import Array, number, sampled
from marginsym.plots.labels import formula, region_label
from marginsym.plots.omissions import Omissions
from marginsym.plots.style import GREY, INK, SHADE, TIE, TINT
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.segment import POINT, Counting, Measure, Repeated, Segment

# More dots at jumps would run together, and more kinds of contact would outnumber the markers.
_MOST_JUMPS = 40
_MOST_KINDS = 4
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


def draw_line(above: Axes, below: Axes, layout: Layout, omissions: Omissions) -> None:
    junctions = omissions.optional("the Bayes regions and the contacts", lambda: layout.junctions)
    view, curves, stems = _visible_parts(layout, junctions)

    threshold = layout.cut.threshold
    draw_threshold(above, threshold)
    _draw_eta(above, curves)
    _draw_density(below, curves, max((stem.mass for stem in stems), default=0))
    draw_stems(above, below, stems, threshold)
    if junctions:
        omissions.optional("the ends of the jumps", lambda: _draw_jumps(above, layout, view))
        _draw_contacts(above, layout, view, omissions)
    above.set(xlim=view, ylabel=formula("η({x})", x=layout.x))
    low, high = above.get_ylim()
    segments = layout.stretches if junctions is None else layout.segments
    above.set_ylim((max(low, -0.06), min(high, 1.06)) if any(s.sign for s in segments) else (-0.06, 1.06))
    below.set_xlabel(formula("{x}", x=layout.x))
    below.set_ylabel("probability" if not curves else "density, mass" if stems else "density")
    if not curves and all(stem.place.is_integer() for stem in stems):
        below.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def _draw_eta(above: Axes, curves: list[SampledSegment]) -> None:
    region = region_label()
    for curve in curves:
        if curve.sign is not None and curve.sign >= 0:
            above.axvspan(
                curve.points[0], curve.points[-1], color=SHADE, lw=0, zorder=0, label=region, antialiased=False
            )
        if curve.sign == 0:
            above.plot(curve.points, curve.eta, color=TIE, lw=5, solid_capstyle="butt", label="ties")
        above.plot(curve.points, curve.eta, color=INK, lw=1.4, zorder=3)


def _draw_density(below: Axes, curves: list[SampledSegment], tallest: float) -> None:
    """`tallest` is the mass of the heaviest atom, which must fit the panel too."""
    classes = [(":", formula("(1 − p)f_⊖")), ("-.", formula("p f_⊕"))] if curves and curves[0].weights else []
    for curve in curves:
        below.fill_between(curve.points, curve.density, color=TINT, lw=0.3)
        below.plot(curve.points, curve.density, color=GREY if classes else INK, lw=0.8)
        for weight, (dashes, label) in zip(curve.weights, classes, strict=False):
            below.plot(curve.points, np.where(weight > 0, weight, np.nan), dashes, color=INK, lw=1.1, label=label)
        # A density that is unbounded at an end runs off the top.
        density, share = np.nan_to_num(curve.density), np.interp(curve.points, curve.points[[0, -1]], [0, 1])
        rising = (density[0] > 1.2 * density[1]) & (share < 0.02) | (density[-1] > 1.2 * density[-2]) & (share > 0.98)
        tallest = max(tallest, density[~rising].max(initial=0))
    below.set_ylim(0, 1.15 * tallest or 1)


def _draw_jumps(above: Axes, layout: Layout, view: AxisRange) -> None:
    """A hollow dot at each limit that eta does not take, and a full one at its value."""
    edges = [(j, j.left, j.right) for j in layout.junctions if j.left and j.right and _may_jump(j, j.left, j.right)]
    if sum(len(_places_in_view(junction, view)) for junction, _, _ in edges) > _MOST_JUMPS:
        return
    for junction, left, right in edges:
        limits = layout.eta_beside(left, -1), layout.eta_beside(right, 1)
        if compare(*limits):
            dots = dict.fromkeys(map(number, limits), "white")
            with suppress(Undefined):
                dots[number(layout.posed.eta_at(junction.point))] = INK
            places = _places_in_view(junction, view)
            for height, face in dots.items():
                above.plot(places, [height] * len(places), "o", color=INK, mfc=face, ms=3.5, mew=0.8, zorder=3.5)


def _may_jump(junction: Junction, left: Segment, right: Segment) -> bool:
    """False only where eta is known to be continuous, or where its limits differ from period to period."""
    if left.high != right.low:
        return not (isinstance(junction.measure, Repeated) and junction.measure.damped)
    return junction.sign != 0 or left.eta != right.eta


def _draw_contacts(above: Axes, layout: Layout, view: AxisRange, omissions: Omissions) -> None:
    found = (
        omissions.optional("the contacts", lambda: [(a.junction, a.contact()) for a in contact_expansions(layout)])
        or []
    )
    with_orders = len({(contact.kind, contact.order) for _, contact in found}) <= _MOST_KINDS
    places: dict[str, list[float]] = defaultdict(list)
    for junction, contact in found:
        order = f" of order {formula('{k}', k=contact.order)}" if with_orders else ""
        if shown := _places_in_view(junction, view):
            kind = contact.kind.replace("endpoint", "endpoint contact") + order
            places["jump" if contact.is_a_jump else kind] += shown
        elif not isinstance(junction.measure, Repeated):
            omissions.leave_out(f"the contact at {number(junction.point):.4g}")
    level = number(layout.cut.threshold)
    for (label, own), marker in zip(places.items(), cycle("s^vP")):
        if np.diff(sorted(own)).min(initial=np.inf) < (view[1] - view[0]) / 100:
            label += f" ({len(own)} points)"
        above.plot(own, [level] * len(own), marker, color=INK, mfc="white", ms=6, mew=1.1, label=label, zorder=5)


def _visible_parts(
    layout: Layout, junctions: list[Junction] | None
) -> tuple[AxisRange, list[SampledSegment], list[Stem]]:
    """The view and what lies in it. Without junctions, the signs of the segments are unknown too."""
    is_signed = junctions is not None
    segments = layout.segments if is_signed else layout.stretches
    ranges = [span for law in layout.posed.laws for span in ranges_of_mass(law)]
    view = _view(ranges, segments, junctions or [])
    grid = np.concatenate([np.linspace(*view, _POINTS), *(np.linspace(*span, 100) for span in set(ranges))])
    curves = [curve for s in segments if s.is_continuous for curve in _curves(s, view, grid, is_signed)]
    stems = [stem for s in segments if not s.is_continuous for stem in _stems(s, view, is_signed)]
    return view, curves, stems


def _places_in_view(junction: Junction, view: AxisRange) -> list[float]:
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

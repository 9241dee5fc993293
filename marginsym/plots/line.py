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

from marginsym.exact.signs.sign import compare
from marginsym.exact.solving.pieces import Undefined
from marginsym.line.contacts import approaches
from marginsym.line.layout import Junction, Layout
from marginsym.line.segment import POINT, Counting, Measure, Repeated, Segment
from marginsym.plots.parts import Parts
from marginsym.plots.stems import Stem, draw_stems, draw_threshold
from marginsym.plots.style import GREY, INK, SHADE, TINT, formula
from marginsym.plots.values import Array, number, sampled
from marginsym.plots.window import Span, spans

_POINTS = 700
_MOST_PERIODS = 8
_MOST_STEMS = 2000
_MOST_JUMPS = 40
_MOST_KINDS = 4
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


def draw_line(above: Axes, below: Axes, layout: Layout, parts: Parts) -> None:
    junctions = parts.optional("the Bayes regions and the contacts", lambda: layout.junctions)
    segments = layout.stretches if junctions is None else layout.segments
    bulks = [span for law in layout.posed.laws for span in spans(law)]
    view = _view(bulks, segments, junctions or [])
    grid = np.concatenate([np.linspace(*view, _POINTS), *(np.linspace(*span, 100) for span in set(bulks))])
    arcs = [arc for s in segments if s.is_continuous for arc in _arcs(s, view, grid, junctions is not None)]
    stems = [stem for s in segments if not s.is_continuous for stem in _stems(s, view, junctions is not None)]

    threshold = layout.costs.threshold
    draw_threshold(above, threshold)
    _draw_eta(above, arcs)
    _draw_density(below, arcs, max((stem.mass for stem in stems), default=0))
    draw_stems(above, below, stems, threshold)
    if junctions:
        parts.optional("the ends of the jumps", lambda: _draw_jumps(above, layout, view))
        _draw_contacts(above, layout, view, parts)
    above.set(xlim=view, ylabel=formula("η({x})", x=layout.x))
    low, high = above.get_ylim()
    above.set_ylim((max(low, -0.06), min(high, 1.06)) if any(s.sign for s in segments) else (-0.06, 1.06))
    below.set_xlabel(formula("{x}", x=layout.x))
    below.set_ylabel("probability" if not arcs else "density, mass" if stems else "density")
    if not arcs and all(stem.place.is_integer() for stem in stems):
        below.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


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
    margin = 0.04 * (high - low) or width
    return low - margin, high + margin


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


def _copies(junction: Junction, view: Span) -> list[float]:
    point = number(junction.point)
    return [point + shift for shift in _shifts(junction.measure, point, point, view)]


def _arcs(segment: Segment, view: Span, grid: Array, is_signed: bool) -> Iterator[Arc]:
    x, site, low, high = segment.x, segment.site, number(segment.low), number(segment.high)
    repeats = isinstance(segment.measure, Repeated) and not segment.measure.damped
    for shift in _shifts(segment.measure, low, high, view):
        start, stop = max(low + shift, view[0]), min(high + shift, view[1])
        points = np.sort(np.append(grid[(start < grid) & (grid < stop)], start + (stop - start) * _NEAR_THE_ENDS))
        yield Arc(
            points,
            sampled(site.eta, {x: points - shift * repeats}),
            sampled(site.density, {x: points}),
            [sampled(weight, {x: points}) for weight in site.weights or ()],
            segment.sign if is_signed else None,
        )


def _stems(segment: Segment, view: Span, is_signed: bool) -> Iterator[Stem]:
    x, site, measure, sign = segment.x, segment.site, segment.measure, segment.sign if is_signed else None
    if measure is POINT:
        yield Stem(number(segment.low), number(site.eta), number(site.density), sign)
    elif isinstance(measure, Counting):
        first, last = map(number, measure.indices(segment.low, segment.high))
        first = max(first, math.ceil((view[0] - measure.offset) / measure.step))
        last = min(last, math.floor((view[1] - measure.offset) / measure.step))
        stride = math.ceil((view[1] - view[0]) / measure.step / _MOST_STEMS)
        places = measure.offset + measure.step * np.arange(first, last + 1, stride, dtype=float)
        for values in zip(places, sampled(site.eta, {x: places}), sampled(site.density, {x: places}), strict=True):
            yield Stem(values[0], values[1], values[2], sign)


def _draw_eta(above: Axes, arcs: list[Arc]) -> None:
    region = f"Bayes rule predicts {formula('⊕')}"
    for arc in arcs:
        if arc.sign is not None and arc.sign >= 0:
            above.axvspan(arc.points[0], arc.points[-1], color=SHADE, lw=0, zorder=0, label=region, antialiased=False)
        if arc.sign == 0:
            above.plot(arc.points, arc.eta, color="0.6", lw=5, solid_capstyle="butt", label="ties")
        above.plot(arc.points, arc.eta, color=INK, lw=1.4, zorder=3)


def _draw_density(below: Axes, arcs: list[Arc], tallest: float) -> None:
    classes = [(":", formula("(1 − p)f_⊖")), ("-.", formula("p f_⊕"))] if arcs and arcs[0].weights else []
    for arc in arcs:
        below.fill_between(arc.points, arc.density, color=TINT, lw=0.3)
        below.plot(arc.points, arc.density, color=GREY if classes else INK, lw=0.8)
        for weight, (dashes, label) in zip(arc.weights, classes, strict=False):
            below.plot(arc.points, np.where(weight > 0, weight, np.nan), dashes, color=INK, lw=1.1, label=label)
        # A density that is unbounded at an end runs off the top.
        density, share = np.nan_to_num(arc.density), np.interp(arc.points, arc.points[[0, -1]], [0, 1])
        rising = (density[0] > 1.2 * density[1]) & (share < 0.02) | (density[-1] > 1.2 * density[-2]) & (share > 0.98)
        tallest = max(tallest, density[~rising].max(initial=0))
    below.set_ylim(0, 1.15 * tallest or 1)


def _draw_jumps(above: Axes, layout: Layout, view: Span) -> None:
    """A hollow dot at each limit that eta does not take, and a full one at its value."""
    seams = [(j, j.left, j.right) for j in layout.junctions if j.left and j.right and _may_jump(j, j.left, j.right)]
    if sum(len(_copies(junction, view)) for junction, _, _ in seams) > _MOST_JUMPS:
        return
    for junction, left, right in seams:
        limits = layout.eta_beside(left, -1), layout.eta_beside(right, 1)
        if compare(*limits):
            dots = dict.fromkeys(map(number, limits), "white")
            with suppress(Undefined):
                dots[number(layout.posed.eta_at(junction.point))] = INK
            places = _copies(junction, view)
            for height, face in dots.items():
                above.plot(places, [height] * len(places), "o", color=INK, mfc=face, ms=3.5, mew=0.8, zorder=3.5)


def _may_jump(junction: Junction, left: Segment, right: Segment) -> bool:
    if left.high != right.low:
        return not (isinstance(junction.measure, Repeated) and junction.measure.damped)
    return junction.sign != 0 or left.site.eta != right.site.eta


def _draw_contacts(above: Axes, layout: Layout, view: Span, parts: Parts) -> None:
    found = parts.optional("the contacts", lambda: [(a.junction, a.contact()) for a in approaches(layout)]) or []
    with_orders = len({(contact.kind, contact.order) for _, contact in found}) <= _MOST_KINDS
    places: dict[str, list[float]] = defaultdict(list)
    for junction, contact in found:
        order = f" of order {formula('{k}', k=contact.order)}" if with_orders else ""
        if visible := _copies(junction, view):
            places[contact.kind.replace("endpoint", "endpoint contact") + order] += visible
        elif not isinstance(junction.measure, Repeated):
            parts.leave_out(f"the contact at {number(junction.point):.4g}")
    level = number(layout.costs.threshold)
    for (label, own), marker in zip(places.items(), cycle("s^vP")):
        if np.diff(sorted(own)).min(initial=np.inf) < (view[1] - view[0]) / 100:
            label += f" ({len(own)} points)"
        above.plot(own, [level] * len(own), marker, color=INK, mfc="white", ms=6, mew=1.1, label=label, zorder=5)

"""A model with one feature: eta with its contacts and Bayes regions, above the law of X."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from marginsym.decision.line_contacts import contact_expansions
from marginsym.exact.signs.sign import compare
from marginsym.exact.solving.pieces import Undefined
from marginsym.plots.features.arcs import Arc, copies, visible
from marginsym.plots.features.stems import draw_stems, draw_threshold
from marginsym.plots.features.window import Span
from marginsym.plots.floats import number
from marginsym.plots.labels import formula, region_label
from marginsym.plots.omissions import Omissions
from marginsym.plots.style import GREY, INK, SHADE, TIE, TINT
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.segment import Repeated, Segment

_MOST_JUMPS = 40
_MOST_KINDS = 4


def draw_line(above: Axes, below: Axes, layout: Layout, omissions: Omissions) -> None:
    junctions = omissions.optional("the Bayes regions and the contacts", lambda: layout.junctions)
    view, arcs, stems = visible(layout, junctions)

    threshold = layout.costs.threshold
    draw_threshold(above, threshold)
    _draw_eta(above, arcs)
    _draw_density(below, arcs, max((stem.mass for stem in stems), default=0))
    draw_stems(above, below, stems, threshold)
    if junctions:
        omissions.optional("the ends of the jumps", lambda: _draw_jumps(above, layout, view))
        _draw_contacts(above, layout, view, omissions)
    above.set(xlim=view, ylabel=formula("η({x})", x=layout.x))
    low, high = above.get_ylim()
    segments = layout.stretches if junctions is None else layout.segments
    above.set_ylim((max(low, -0.06), min(high, 1.06)) if any(s.sign for s in segments) else (-0.06, 1.06))
    below.set_xlabel(formula("{x}", x=layout.x))
    below.set_ylabel("probability" if not arcs else "density, mass" if stems else "density")
    if not arcs and all(stem.place.is_integer() for stem in stems):
        below.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def _draw_eta(above: Axes, arcs: list[Arc]) -> None:
    region = region_label()
    for arc in arcs:
        if arc.sign is not None and arc.sign >= 0:
            above.axvspan(arc.points[0], arc.points[-1], color=SHADE, lw=0, zorder=0, label=region, antialiased=False)
        if arc.sign == 0:
            above.plot(arc.points, arc.eta, color=TIE, lw=5, solid_capstyle="butt", label="ties")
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
    if sum(len(copies(junction, view)) for junction, _, _ in seams) > _MOST_JUMPS:
        return
    for junction, left, right in seams:
        limits = layout.eta_beside(left, -1), layout.eta_beside(right, 1)
        if compare(*limits):
            dots = dict.fromkeys(map(number, limits), "white")
            with suppress(Undefined):
                dots[number(layout.posed.eta_at(junction.point))] = INK
            places = copies(junction, view)
            for height, face in dots.items():
                above.plot(places, [height] * len(places), "o", color=INK, mfc=face, ms=3.5, mew=0.8, zorder=3.5)


def _may_jump(junction: Junction, left: Segment, right: Segment) -> bool:
    if left.high != right.low:
        return not (isinstance(junction.measure, Repeated) and junction.measure.damped)
    return junction.sign != 0 or left.eta != right.eta


def _draw_contacts(above: Axes, layout: Layout, view: Span, omissions: Omissions) -> None:
    found = (
        omissions.optional("the contacts", lambda: [(a.junction, a.contact()) for a in contact_expansions(layout)])
        or []
    )
    with_orders = len({(contact.kind, contact.order) for _, contact in found}) <= _MOST_KINDS
    places: dict[str, list[float]] = defaultdict(list)
    for junction, contact in found:
        order = f" of order {formula('{k}', k=contact.order)}" if with_orders else ""
        if shown := copies(junction, view):
            kind = contact.kind.replace("endpoint", "endpoint contact") + order
            places["jump" if contact.is_a_jump else kind] += shown
        elif not isinstance(junction.measure, Repeated):
            omissions.leave_out(f"the contact at {number(junction.point):.4g}")
    level = number(layout.costs.threshold)
    for (label, own), marker in zip(places.items(), cycle("s^vP")):
        if np.diff(sorted(own)).min(initial=np.inf) < (view[1] - view[0]) / 100:
            label += f" ({len(own)} points)"
        above.plot(own, [level] * len(own), marker, color=INK, mfc="white", ms=6, mew=1.1, label=label, zorder=5)

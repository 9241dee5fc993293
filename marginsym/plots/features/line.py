"""A model with one feature: eta with its contacts and Bayes regions, above the law of X."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from marginsym.decision.line_contacts import contact_expansions
from marginsym.exact.signs.sign import compare
from marginsym.exact.solving.pieces import Undefined
from marginsym.plots.classes import DrawnClass
from marginsym.plots.features.sampling import SampledSegment, name_the_line, places_in_view, tallest, visible_parts
from marginsym.plots.features.stems import draw_stems, draw_threshold
from marginsym.plots.features.window import AxisRange
from marginsym.plots.floats import number
from marginsym.plots.labels import formula, region_label
from marginsym.plots.omissions import Omissions
from marginsym.plots.style import GREY, INK, SHADE, TIE, TINT
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.segment import Repeated, Segment

# More dots at jumps would run together, and more kinds of contact would outnumber the markers.
_MOST_JUMPS = 40
_MOST_KINDS = 4


def draw_line(above: Axes, below: Axes, layout: Layout, classes: Sequence[DrawnClass], omissions: Omissions) -> None:
    """`classes` is empty unless class laws were given."""
    junctions = omissions.optional("the Bayes regions and the contacts", lambda: layout.junctions)
    segments = layout.stretches if junctions is None else layout.segments
    view, curves, stems = visible_parts(layout.posed.laws, segments, junctions)

    threshold = layout.cut.threshold
    draw_threshold(above, threshold)
    _draw_eta(above, curves)
    _draw_density(below, curves, classes)
    draw_stems(above, below, stems, threshold, classes)
    below.set_ylim(0, 1.15 * tallest(curves, stems, classes) or 1)
    if junctions:
        _draw_boundary([above, below] if classes else [above], junctions, view)
        omissions.optional("the ends of the jumps", lambda: _draw_jumps(above, layout, view))
        _draw_contacts(above, layout, view, omissions)
    above.set(xlim=view, ylabel=formula("η({x})", x=layout.x))
    low, high = above.get_ylim()
    above.set_ylim((max(low, -0.06), min(high, 1.06)) if any(s.sign for s in segments) else (-0.06, 1.06))
    name_the_line(below, layout.x, curves, stems)
    if any(own.scale != 1 for own in classes):
        below.set_ylabel("weight × cost")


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


def _draw_density(below: Axes, curves: list[SampledSegment], classes: Sequence[DrawnClass]) -> None:
    """Densities that are weighted by costs no longer add up to that of X, which is then left out."""
    for curve in curves:
        if all(own.scale == 1 for own in classes):
            below.fill_between(curve.points, curve.density, color=TINT, lw=0.3)
            below.plot(curve.points, curve.density, color=GREY if classes else INK, lw=0.8)
        for weight, own in zip(curve.weights, classes, strict=False):
            below.plot(curve.points, np.where(weight > 0, own.scale * weight, np.nan), **own.line)


def _draw_boundary(panels: Sequence[Axes], junctions: list[Junction], view: AxisRange) -> None:
    """Between class densities, and where eta jumps across the threshold, so that no contact marks it."""
    changes = [(j, j.left, j.right) for j in junctions if j.changes_decision and j.left and j.right]
    marked = [j for j, left, right in changes if len(panels) > 1 or _may_jump(j, left, right)]
    places = [place for junction in marked for place in places_in_view(junction, view)]
    for axes in panels if 0 < len(places) <= _MOST_JUMPS else ():
        axes.vlines(places, 0, 1, GREY, lw=0.7, transform=axes.get_xaxis_transform(), label="decision boundary")


def _draw_jumps(above: Axes, layout: Layout, view: AxisRange) -> None:
    """A hollow dot at each limit that eta does not take, and a full one at its value."""
    edges = [(j, j.left, j.right) for j in layout.junctions if j.left and j.right and _may_jump(j, j.left, j.right)]
    if sum(len(places_in_view(junction, view)) for junction, _, _ in edges) > _MOST_JUMPS:
        return
    for junction, left, right in edges:
        limits = layout.eta_beside(left, -1), layout.eta_beside(right, 1)
        if compare(*limits):
            dots = dict.fromkeys(map(number, limits), "white")
            with suppress(Undefined):
                dots[number(layout.posed.eta_at(junction.point))] = INK
            places = places_in_view(junction, view)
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
        if shown := places_in_view(junction, view):
            kind = contact.kind.replace("endpoint", "endpoint contact") + order
            places["jump" if contact.is_a_jump else kind] += shown
        elif not isinstance(junction.measure, Repeated):
            omissions.leave_out(f"the contact at {number(junction.point):.4g}")
    level = number(layout.cut.threshold)
    for (label, own), marker in zip(places.items(), cycle("s^vP")):
        if np.diff(sorted(own)).min(initial=np.inf) < (view[1] - view[0]) / 100:
            label += f" ({len(own)} points)"
        above.plot(own, [level] * len(own), marker, color=INK, mfc="white", ms=6, mew=1.1, label=label, zorder=5)

"""The steps to a risk."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Basic, Expr, S

from marginsym.exact.pieces import Undefined, value_at
from marginsym.exact.tidy import tidy
from marginsym.geometry.wording import added, chain
from marginsym.line import sets
from marginsym.line.layout import Junction, Layout
from marginsym.line.losses import Charge, label_of
from marginsym.line.narration.phrases import MOST_ROWS, written_out
from marginsym.line.segment import LENGTH, Segment
from marginsym.steps import Block, Maths, step


def expectation(name: Maths, owed: list[Charge], values: list[Expr], total: Expr) -> Iterator[Block]:
    if not owed or len(owed) > MOST_ROWS:
        yield step(
            "Adding up over the support gives" if owed else "Nothing is paid anywhere, so",
            "{value}.",
            value=chain(name, total),
        )
        return
    integrals = [written_out(c.segment, tidy(c.integrand), c.segment.low, c.segment.high) for c in owed]
    closed = not total.has(*{type(term) for term in integrals if not term.is_Atom and hasattr(term, "limits")})
    parts = (
        added(map(tidy, values))
        if len(values) > 1 and closed and any(hasattr(term, "limits") for term in integrals)
        else None
    )
    verb = (
        "Integrating against the density"
        if any(charge.segment.is_continuous for charge in owed)
        else "Summing over the values of the feature"
    )
    yield step(
        f"{verb} gives", "{value}.", value=chain(name, None if integrals == [total] else added(integrals), parts, total)
    )


def comparison(layout: Layout, rule: Basic, parts: list[tuple[Segment, int]]) -> Iterator[Block]:
    ones = [segment for segment, label in parts if label]
    differing = [segment for segment, label in parts if label != segment.bayes]
    points = list(_labelled_points(layout, rule, parts))
    chosen = sets.as_set(layout.x, ones, [junction for junction, label in points if label])
    found = sets.as_set(
        layout.x, differing, [j for j, label in points if j.sign is not None and label != (j.sign >= 0)]
    )
    if chosen is S.EmptySet:
        yield step("The rule $g$ predicts $⊖$ on the whole support.")
    else:
        yield step("Within the support, the rule $g$ predicts $⊕$ on ${chosen}$.", chosen=chosen)
    if found is S.EmptySet:
        yield step("It agrees with $g^*$ everywhere.")
    else:
        yield step("It disagrees with $g^*$ on", "D = {{g ≠ g^*}} = {found}.", found=found)


def _labelled_points(layout: Layout, rule: Basic, parts: list[tuple[Segment, int]]) -> Iterator[tuple[Junction, int]]:
    """The ends of the parts, each with the rule's label there."""
    junctions = {junction.point: junction for junction in layout.junctions if junction.measure is LENGTH}
    for segment, _ in parts:
        for point in (segment.low, segment.high) if segment.measure is LENGTH else ():
            if not point.is_infinite:
                junctions.setdefault(point, Junction(point, segment, segment, segment.sign))
    for point, junction in junctions.items():
        try:
            yield junction, label_of(value_at(rule, layout.x, point), layout.x, point, point)
        except Undefined:
            continue

"""The steps to the threshold set, the contacts and the Bayes rule."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, FiniteSet, Mul, S, Set, Symbol

from marginsym.exact.algebra import factored
from marginsym.exact.calculus import separate, size
from marginsym.exact.series import Term
from marginsym.exact.tidy import tidy
from marginsym.line.contacts import Approach
from marginsym.line.layout import Junction, Layout
from marginsym.line.narration.phrases import by_cases
from marginsym.line.segment import Repeated, Segment
from marginsym.steps import Block, Evaluated, Table, maths, step

_MOST_TOLD_ONE_BY_ONE = 4


def excess(layout: Layout, segment: Segment) -> Expr:
    """Eta minus the threshold, factored if that is not much longer."""
    plain = segment.site.eta - layout.costs.threshold
    product = factored(plain)
    return product if size(product) <= size(plain) + 2 else plain


def threshold_set(layout: Layout, found: Set) -> Iterator[Block]:
    values = {"x": layout.x, "level": layout.costs.threshold, "found": found}
    formula = by_cases(layout.stretches, lambda stretch: excess(layout, stretch))
    opening = "The threshold set $S$ consists of the points of the support at which $η({x}) = {level}$."
    if formula is None:
        yield step(f"{opening} Solving this on each part of the support gives", "S = {found}.", **values)
        return
    yield step(f"{opening} Here", "η({x}) − {level} = {formula},", formula=formula, **values)
    if found is S.EmptySet:
        yield step("which vanishes nowhere on the support, so $S = ∅$.")
    elif isinstance(found, FiniteSet) and len(found) == 1 and size(found.args[0]) <= 2:
        yield step(
            "which on the support vanishes only at ${x} = {point}$, so $S = {found}$.", point=found.args[0], **values
        )
    else:
        yield step("and its zeros on the support are", "S = {found}.", **values)


def contacts(layout: Layout, approaches: list[Approach]) -> Iterator[Block]:
    if not approaches:
        if any(junction.sign == 0 for junction in layout.junctions) or any(not s.sign for s in layout.segments):
            yield step("No point of $S$ is an isolated zero within an interval of the support, so there is no contact.")
        return
    for measure in dict.fromkeys(approach.junction.measure for approach in approaches):
        if isinstance(measure, Repeated):
            yield step(
                "The pattern of signs repeats with period ${period}$, so one period shows every kind of contact.",
                period=measure.period,
            )
    if len(approaches) <= _MOST_TOLD_ONE_BY_ONE:
        for approach in approaches:
            yield from _contact(layout, approach)
        return
    yield step(
        "At each point of $S$, the leading term of $η − {level}$ at a distance $u$ gives the order of the contact, and "
        "its signs on the two sides give the kind.",
        level=layout.costs.threshold,
    )
    u = Symbol("u", positive=True)
    rows = [
        [a.junction.point, *("none" if term is None else term.at(u) for term in (a.left, a.right)), c.order, c.kind]
        for a in approaches
        for c in [a.contact()]
    ]
    yield Table(["point", "on the left", "on the right", "order", "kind"], rows)


def _contact(layout: Layout, approach: Approach) -> Iterator[Block]:
    contact, junction, x = approach.contact(), approach.junction, layout.x
    point = junction.point
    values = {"x": x, "level": layout.costs.threshold, "point": point, "order": contact.order, "at": Evaluated(point)}
    both = _on_both_sides(approach, x)
    if both is not None and junction.right is not None and both == excess(layout, junction.right):
        lead = "Since $η({x}) − {level} = {term}$ exactly,"
        values["term"] = both
    else:
        sides = [(junction.left, approach.left, -1, "↑"), (junction.right, approach.right, 1, "↓")]
        told = (
            [(both, "→")]
            if both is not None
            else [(_beside(t, x, point, way), arrow) for _, t, way, arrow in sides if t]
        )
        lines = [
            maths(f'η({{x}}) − {{level}} ~ {{term}} " as " {{x}} {arrow} {{point}}', term=term, **values)
            for term, arrow in told
        ]
        yield step(
            "Near ${x} = {at}$,",
            "{first}, {second}," if lines[1:] else "{first},",
            first=lines[0],
            second=lines[-1],
            **values,
        )
        lead = "so"
    yield step(f"{lead} the contact at ${{point}}$ has {_order(approach)}. {_kind(junction, contact.kind)}", **values)


def _beside(term: Term, x: Symbol, point: Expr, side: int) -> Expr:
    return _unspread(term.at(Symbol("u", positive=True)), side * (x - point))


def _unspread(formula: Expr, distance: Expr) -> Expr:
    """`formula` at a distance, without multiplying a constant into it."""
    u = Symbol("u", positive=True)
    constant, rest = separate(formula, u, Mul)
    shape = rest.xreplace({u: distance})
    return (
        Mul(tidy(constant), shape, evaluate=False) if shape.is_Add and constant is not S.One else tidy(constant) * shape
    )


def _on_both_sides(approach: Approach, x: Symbol) -> Expr | None:
    """One formula for both leading terms, if there is one."""
    left, right, point = approach.left, approach.right, approach.junction.point
    if left is None or right is None:
        return None
    u = Symbol("u", positive=True)
    for distance, mirrored in ((x - point, -u), (abs(x - point), u)):
        if tidy(right.at(u).xreplace({u: mirrored}) - left.at(u)) is S.Zero:
            return _unspread(right.at(u), distance)
    return None


def _order(approach: Approach) -> str:
    terms = [term for term in (approach.left, approach.right) if term is not None]
    if approach.contact().order is S.Infinity:
        return "infinite order: it is flatter than any power"
    proviso = ", up to a logarithmic factor" if any(term.drift for term in terms) else ""
    return (
        "order ${order}$, the larger of those on its two sides"
        if terms[0].order != terms[-1].order
        else "order ${order}$"
    ) + proviso


def _kind(junction: Junction, kind: str) -> str:
    if kind == "endpoint":
        return "Only one side of it lies in the support, so it is an endpoint contact."
    if kind == "crossing":
        return "The sign changes there, so it is a crossing."
    side = "above" if junction.left and junction.left.sign > 0 else "below"
    return f"On both sides $η$ stays {side} ${{level}}$, so it is a tangency."


def bayes_region(layout: Layout, found: Set) -> Iterator[Block]:
    values = {"x": layout.x, "level": layout.costs.threshold, "found": found}
    opening = "The Bayes rule $g^*$ predicts $⊕$ where $η({x}) ≥ {level}$, and $⊖$ elsewhere."
    if found is S.EmptySet:
        yield step(f"{opening} Here $η < {{level}}$ on the whole support, so it always predicts $⊖$.", **values)
    elif all(segment.bayes for segment in layout.segments) and all(j.sign != -1 for j in layout.junctions):
        yield step(f"{opening} That holds on the whole support ${{found}}$, so it always predicts $⊕$.", **values)
    else:
        yield step(f"{opening} Within the support, it predicts $⊕$ on", "{{η ≥ {level}}} = {found}.", **values)


def decision_boundary(layout: Layout, changes: list[Junction], found: Set) -> Iterator[Block]:
    touching = [
        j.point for j in layout.junctions if j.sign == 0 and j.left and j.right and j.left.sign * j.right.sign > 0
    ]
    aside = " At a tangency it is the same on both sides." if touching else ""
    if not changes:
        yield step(f"The decision changes at no point, so the decision boundary is empty.{aside}")
        return
    if any(junction.sign != 0 for junction in changes):
        aside += " A jump of $η$ across ${level}$ counts too."
    yield step(
        f"The decision boundary, where the decision changes, is ${{found}}$.{aside}",
        found=found,
        level=layout.costs.threshold,
    )

"""The steps to the order and kind of each contact."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, Mul, S, Symbol

from marginsym.decision.line_contacts import ContactExpansion
from marginsym.exact.calculus import separate, size, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.line.phrases import CONTACT, DISTANCE, whole_eta
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.segment import Repeated
from marginsym.steps import Block, Evaluated, Table, maths, step

_MOST_TOLD_ONE_BY_ONE, _LONGEST_INLINE = 2, 8


def contacts(layout: Layout, expansions: list[ContactExpansion]) -> Iterator[Block]:
    if not expansions:
        if any(not segment.sign and segment.is_continuous for segment in layout.segments):
            yield step(
                "None of these points is an isolated zero: $η$ has a plateau at the threshold, and there is no contact."
            )
        elif any(not segment.sign for segment in layout.segments):
            yield step("An isolated atom at the threshold is a tie, not a contact, so there is no contact.")
        return
    for measure in dict.fromkeys(expansion.junction.measure for expansion in expansions):
        if isinstance(measure, Repeated):
            yield step(
                "There are infinitely many contacts, whose kinds recur with period ${period}$, so one period will do.",
                period=measure.period,
            )
    slopes = [_slope(expansion) for expansion in expansions]
    if any(isinstance(a.junction.measure, Repeated) and a.junction.measure.damped for a in expansions):
        # The coefficients shrink from one period to the next.
        yield step(
            "The leading term of $η − {level}$ on each side gives the order and the kind:", level=layout.cut.threshold
        )
        yield Table(["contact", "order", "kind"], [[one.junction.point, *_verdict(one)] for one in expansions])
    elif None not in slopes:
        yield from _simple(layout, [expansion.junction.point for expansion in expansions], slopes)
    elif len(expansions) <= _MOST_TOLD_ONE_BY_ONE:
        for expansion, slope in zip(expansions, slopes, strict=True):
            yield from (
                _contact(layout, expansion) if slope is None else _simple(layout, [expansion.junction.point], [slope])
            )
    else:
        yield from _table(layout, expansions)


def _verdict(expansion: ContactExpansion) -> tuple[Expr, str]:
    contact = expansion.contact()
    return contact.order, "jump" if contact.is_a_jump else contact.kind


def _slope(expansion: ContactExpansion) -> Expr | None:
    """The derivative of eta, if it has one that is not 0."""
    left, right = expansion.left, expansion.right
    if left is None or right is None or any(term.order != 1 or term.drift for term in (left, right)):
        return None
    slope = tidy(right.coefficient)
    return slope if tidy(left.coefficient + slope) is S.Zero else None


def _simple(layout: Layout, points: list[Expr], slopes: list[Expr | None]) -> Iterator[Block]:
    long = any(size(value) > _LONGEST_INLINE for value in (*points, *slopes))
    if len(points) > (1 if long else _MOST_TOLD_ONE_BY_ONE):
        yield step("Each contact is a crossing of order $1$, since the slope of $η$ there is not $0$:")
        rows = [[point, Evaluated(slope)] for point, slope in zip(points, slopes, strict=True)]
        yield Table([maths('"contact " {s}', s=CONTACT), maths("η′({s})", s=CONTACT)], rows)
        return
    shown = [maths("η′({point}) = {slope}", point=p, slope=slope) for p, slope in zip(points, slopes, strict=True)]
    if len(points) == 1:
        yield step(
            "Since ${slope} ≠ 0$, the contact at ${point}$ is a crossing of order $1$.", slope=shown[0], point=points[0]
        )
    else:
        yield step("The slopes {slopes} are not $0$, so both contacts are crossings of order $1$.", slopes=shown)


def _table(layout: Layout, expansions: list[ContactExpansion]) -> Iterator[Block]:
    yield step(
        "At a small distance ${u}$ from a contact, the leading term of $η − {level}$ gives the order, and its signs on "
        "the two sides give the kind:",
        level=layout.cut.threshold,
        u=DISTANCE,
    )
    rows = [
        [a.junction.point, *("outside" if t is None else t.at(DISTANCE) for t in (a.left, a.right)), *_verdict(a)]
        for a in expansions
    ]
    yield Table(["contact", "on the left", "on the right", "order", "kind"], rows)


def _contact(layout: Layout, expansion: ContactExpansion) -> Iterator[Block]:
    x, point, level = layout.x, expansion.junction.point, layout.cut.threshold
    values = {"x": x, "level": level, "point": point, "order": expansion.contact().order}
    verdict = f"the contact at ${{point}}$ has {_order(expansion)}. {_kind(expansion)}"
    both, eta = _on_both_sides(expansion, x), whole_eta(layout)
    if both is not None and eta is not None and both == eta - level:
        shape = separate(both, x, Mul)[1]
        yield step(f"Since $η − {{level}}$ is a constant multiple of ${{shape}}$, {verdict}", shape=shape, **values)
        return
    sides = [(expansion.left, point - x, "↑"), (expansion.right, x - point, "↓")]
    told = [(both, "→")] if both is not None else [(_at(t.at(DISTANCE), u), arrow) for t, u, arrow in sides if t]
    lines = [maths(f'{{term}} " as " {{x}} {arrow} {{point}}', term=term, **values) for term, arrow in told]
    if len(lines) == 1:
        yield step("Expanding about ${point}$ gives", "η({x}) − {level} ~ {line},", line=lines[0], **values)
    else:
        yield step(
            "On the two sides of ${point}$ we have",
            "η({x}) − {level} ~ {left},  η({x}) − {level} ~ {right},",
            left=lines[0],
            right=lines[1],
            **values,
        )
    yield step(f"so {verdict}", **values)


def _at(formula: Expr, distance: Expr) -> Expr:
    """`formula` at a distance, without multiplying a constant into it."""
    constant, rest = separate(formula, DISTANCE, Mul)
    constant, shape = tidy(constant), rest.xreplace({DISTANCE: distance})
    return Mul(constant, shape, evaluate=False) if shape.is_Add and constant is not S.One else constant * shape


def _on_both_sides(expansion: ContactExpansion, x: Symbol) -> Expr | None:
    """One formula for both leading terms, if there is one."""
    if expansion.left is None or expansion.right is None:
        return None
    left, right, offset = expansion.left.at(DISTANCE), expansion.right.at(DISTANCE), x - expansion.junction.point
    for distance, mirrored in ((offset, -DISTANCE), (abs(offset) if not symbols_of(offset) - {x} else None, DISTANCE)):
        if distance is not None and tidy(right.xreplace({DISTANCE: mirrored}) - left) is S.Zero:
            return _at(right, distance)
    return None


def _order(expansion: ContactExpansion) -> str:
    terms = [term for term in (expansion.left, expansion.right) if term is not None]
    order = expansion.contact().order
    if order is S.Infinity:
        return "infinite order: it is flatter than any power"
    if order is S.Zero:
        return "order $0$: " + ("it is steeper than any power" if any(t.drift for t in terms) else "$η$ has a jump")
    larger = ", the larger of the two" if terms[0].order != terms[-1].order else ""
    return "order ${order}$" + larger + (", up to a slowly varying factor" if any(t.drift for t in terms) else "")


def _kind(expansion: ContactExpansion) -> str:
    left, right = expansion.junction.left, expansion.junction.right
    if left is None or right is None:
        return "Only one side of it lies in the support, so it is an endpoint contact."
    if (contact := expansion.contact()).is_a_jump:
        if contact.order is not S.Zero:
            side = "left" if expansion.left is not None and expansion.left.order is S.Zero else "right"
            return f"On its {side}, $η$ jumps away from ${{level}}$."
        return f"The sign of $η − {{level}}$ {'is the same on both sides' if left.sign == right.sign else 'changes'}."
    if left.sign != right.sign:
        return "The sign changes there, so it is a crossing."
    return f"On both sides $η$ stays {'above' if left.sign > 0 else 'below'} ${{level}}$, so it is a tangency."

"""The steps to the threshold set and the decision boundary."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, FiniteSet, S, Set

from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.calculus import depends, size
from marginsym.narration.line.equations import (
    equation,
    is_solved,
    log_odds,
    log_odds_cut,
    odds_name,
    root_of_a_square,
    undone,
)
from marginsym.narration.line.phrases import is_stepwise, whole_eta
from marginsym.probability.line.joint import Classes
from marginsym.probability.line.layout import Junction, Layout
from marginsym.probability.line.segment import LENGTH
from marginsym.steps import Block, Evaluated, Maths, Role, joined, maths, step

NO_SIDES = step(
    "The support consists of isolated points, which have no sides, so the decision boundary is empty."
).that(Role.ASIDE)
_NO_SOLUTION = "which no point of the support satisfies"


def threshold_set(layout: Layout, found: Set) -> Iterator[Block]:
    values = {"x": layout.x, "level": layout.cut.threshold, "found": Evaluated(found)}
    opening = "The threshold set $S$ consists of the points of the support at which $η({x}) = {level}$."
    key = None if is_stepwise(layout) else _key_step(layout)
    if key is not None:
        yield step(f"{opening} {key[0]}", "{key},", key=key[1], **values)
        remark = (
            key[2]
            if found is S.EmptySet
            else "of whose two roots only one lies in the support" * _loses_a_root(layout, found)
        )
        yield step(f"{remark}{', ' * bool(remark)}so $S = {{found}}$.", found=values["found"])
    elif found is S.EmptySet:
        yield step(f"{opening} There is no such point, so $S = ∅$.", **values)
    else:
        lead = "Here" if is_stepwise(layout) else f"Solving this {'on each piece ' * (whole_eta(layout) is None)}gives"
        yield step(f"{opening} {lead} $S = {{found}}$.", **values)


def _key_step(layout: Layout) -> tuple[str, Maths, str] | None:
    """A lead, the equation in a form that shows its solutions, and the clause for when there is none."""
    eta, x, cut = whole_eta(layout), layout.x, layout.cut
    if eta is None:
        return None
    if (odds := log_odds(layout)) is not None and isinstance(layout.posed, Classes):
        level = log_odds_cut(layout)
        forms = [(odds_name(layout), level), *(form for form in undone(odds, x, level) if is_solved(form[0], x))]
        return "In terms of the log odds, this reads", joined(" ⇔ ", map(equation, forms)), _NO_SOLUTION
    plain = eta - cut.threshold
    product, forms = factored(plain), [*undone(eta, x, cut.threshold)]
    splits = sum(power for factor, power in factors(plain)[1] if power > 0 and depends(factor, x)) > 1
    vanishing = len(forms) == 1 and forms[0][1] is S.Zero and forms[0][0] != x
    if is_solved(forms[-1][0], x) and not vanishing and not (splits and size(product) <= size(plain) + 6):
        if forms[0][0] == x and not any(stretch.is_lattice for stretch in layout.stretches):
            return None
        return "This equation reduces to", joined(" ⇔ ", map(equation, forms)), _NO_SOLUTION
    excess = product if size(product) <= size(plain) + (6 if splits else 2) else plain
    if excess.is_Add:
        return None if forms[0][0] == eta else ("This equation reduces to", _balanced(*forms[0]), _NO_SOLUTION)
    return (
        "We have",
        maths("η({x}) − {level} = {excess}", x=x, level=cut.threshold, excess=excess),
        "which is never $0$ on the support",
    )


def _loses_a_root(layout: Layout, found: Set) -> bool:
    """Whether the equation comes down to a square, and the set has only one of its two solutions."""
    x, odds = layout.x, log_odds(layout)
    f, level = (whole_eta(layout), layout.cut.threshold) if odds is None else (odds, log_odds_cut(layout))
    if f is None or not isinstance(found, FiniteSet) or len(found) > 1:
        return False
    return root_of_a_square(*undone(f, x, level)[-1], x) is not None


def _balanced(left: Expr, right: Expr) -> Maths:
    """cos x = x, for cos(x)/4 - x/4 = 0."""
    if right is S.Zero and len(left.args) == 2 and left.is_Add:
        first, second = sorted(left.primitive()[1].args, key=lambda term: term.could_extract_minus_sign())
        if second.could_extract_minus_sign():
            left, right = first, -second
    return equation((left, right))


def decision_boundary(layout: Layout, changes: list[Junction], found: Set) -> Iterator[Block]:
    touching = [j for j in layout.junctions if j.sign == 0 and j.left and j.right and j.left.sign * j.right.sign > 0]
    if not any(segment.is_continuous for segment in layout.segments):
        yield NO_SIDES
    elif not changes:
        aside = ", not even at a tangency" if touching else ""
        yield step(f"At no point do the decisions on the two sides differ{aside}, so the decision boundary is empty.")
    else:
        yield step("The decision boundary, where the prediction changes, is ${found}$.", found=found)
        if touching:
            yield step("A tangency does not belong to it, since the decision is the same on both sides.")
        jumps: list[Expr] = [junction.point for junction in changes if junction.sign != 0]
        if jumps:
            shifts = " and in each further period" * any(j.sign != 0 and j.measure is not LENGTH for j in changes)
            text = f"At {{jumps}}{shifts} the decision changes by a jump, and $η$ is not ${{level}}$ there."
            yield step(text, jumps=jumps, level=layout.cut.threshold)

"""Sets that are given by an index: the points kπ, or the intervals [2kπ, (2k + 1)π], for k in ℤ."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sympy import ConditionSet, Dummy, Expr, ImageSet, Lambda, Mod, S, Set, Union, expand
from sympy.logic.boolalg import And

from marginsym.exact.algebra.factoring import coefficients
from marginsym.exact.signs.sign import known_sign
from marginsym.reading.meaning.relations import comparison
from marginsym.reading.syntax.trees import Node, Unreadable, brackets, inside, is_equation, is_membership, kind

if TYPE_CHECKING:
    from marginsym.reading.meaning.sets import Sets


def is_an_index(node: Node) -> bool:
    """Whether it is `k ∈ …` or `k integer`."""
    is_declared = kind(node) == "declaration" and node.children[1:] == ["integer"]
    return (is_declared or is_membership(node)) and kind(node.children[0]) == "NAME"


def family(builder: Sets, member: Node, index: Node) -> Set:
    """The union of a point or an interval, which may be written as a condition on x, over an index."""
    variable = index.children[0]
    indices = builder.plain_set(index.children[2]) if is_membership(index) else S.Integers
    if is_equation(member) and kind(member.children[0]) == "NAME":
        return points(builder, member.children[2], variable, indices)
    if kind(member) == "chain" and len(member.children) == 5 and kind(member.children[2]) == "NAME":
        low, first, _, second, high = member.children
        if {first, second} <= {"<", "<="}:
            return _intervals(builder, [low, high], (first, second), variable, indices)
    if kind(member) == "group" and len(inside(member)) == 2 and brackets(member) != "{}":
        first, second = ("<" if bracket in "()" else "<=" for bracket in brackets(member))
        return _intervals(builder, inside(member), (first, second), variable, indices)
    return points(builder, member, variable, indices)


def points(builder: Sets, formula: Node, variable: Node, indices: Set) -> Set:
    """The values of a formula, as its variable runs through the indices."""
    index = _index(variable)
    with builder.binding(variable, index):
        images = [ImageSet(Lambda(index, value), indices) for value in builder.points([formula])]
    return Union(*images, evaluate=False) if len(images) > 1 else images[0]


def _intervals(builder: Sets, ends: list[Node], signs: tuple[str, str], variable: Node, indices: Set) -> Set:
    """One interval and its shifts by a period, as a condition on the remainder."""
    index, x = _index(variable), Dummy("x")
    with builder.binding(variable, index):
        low, high = map(builder.formula, ends)
    line, width = coefficients(low, index) or [], expand(high - low)
    period: Expr = line[1] if len(line) == 2 else S.Zero
    is_apart = not width.has(index) and known_sign(width) == known_sign(period - width) == 1
    if not is_apart or indices not in (S.Integers, S.Naturals, S.Naturals0):
        raise Unreadable(ends[0], "expected intervals of one length with gaps between, as in [2kπ, (2k + 1)π], k ∈ Z")
    remainder = Mod(x - line[0], period, evaluate=False)
    holds = [comparison(S.Zero, signs[0], remainder), comparison(remainder, signs[1], width)]
    return ConditionSet(x, And(*holds, comparison(x, ">=", line[0] + period * indices.inf)), S.Reals)


def _index(variable: Node) -> Dummy:
    if kind(variable) != "NAME":
        raise Unreadable(variable, "expected a variable")
    # SymPy's intersections go wrong unless the index is real.
    return Dummy(str(variable), real=True)

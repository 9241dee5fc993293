"""Working that is written as a chain, such as `1/4 + 1/25 = 0.29` or `Φ(−1) ≈ 0.159`. It stands for its first side."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from sympy import Basic, Expr, Set

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.relations import vanishes_by_relations
from marginsym.exact.signs.sign import by_value, compare, is_infinite
from marginsym.reading.meaning.builder import Builder
from marginsym.reading.meaning.numerals import Decimal
from marginsym.reading.syntax.trees import Node, Unreadable, kind, leaves

_DISAGREE = "the two sides are not seen to agree; give one side only"


def is_working(node: Node) -> bool:
    """Whether the node is a chain of = and ≈ alone."""
    return kind(node) == "chain" and set(node.children[1::2]) <= {"==", "≈"}


def first_side(builder: Builder, chain: Node) -> Expr:
    """Each later side must be proved equal to it or, with decimals, be right to one unit in their last place."""
    start = chain.children[0]
    value = builder.formula(start)
    for sign, node in _later_sides(builder, chain):
        other = builder.formula(node := _without_dots(node))
        if not _agree(value, other, builder.numerals.within(start), builder.numerals.within(node)):
            raise Unreadable(sign, _DISAGREE)
    _keep_first_side(builder, chain)
    return value


def first_set(builder: Builder, chain: Node) -> Basic:
    """As in {√2} ≈ {1.414}. The sets must be made in the same way, of points and ends that agree."""
    value = builder.set(chain.children[0])
    for sign, node in _later_sides(builder, chain):
        other, decimals = builder.set(node), builder.numerals.within(chain)
        if not _sets_agree(value, other, decimals):
            raise Unreadable(sign, _DISAGREE)
    _keep_first_side(builder, chain)
    return value


def _later_sides(builder: Builder, chain: Node) -> list[tuple[Node, Node]]:
    """A text that is read again with other values for its decimals was checked the first time."""
    return [] if builder.numerals.factors else list(zip(chain.children[1::2], chain.children[2::2], strict=True))


def _without_dots(node: Node) -> Node:
    """After an exact side, 0.4583… only shows how its decimal begins."""
    has_dots = kind(node) == "run" and kind(node.children[0]) == "NUMBER" and node.children[1:] == ["…"]
    return node.children[0] if has_dots else node


def _keep_first_side(builder: Builder, chain: Node) -> None:
    """The decimals of the other sides do not make the value, and any side that is worked out will do."""
    places = [{leaf.start_pos for leaf in leaves(side)} for side in chain.children[::2]]
    if any(map(builder.unworked.isdisjoint, places)):
        builder.unworked.difference_update(*places)
    for side in chain.children[2::2]:
        builder.numerals.forget(side)


def _agree(value: Expr, other: Expr, own: Sequence[Decimal], others: Sequence[Decimal]) -> bool:
    """Whether two sides are equal, or within one unit of the last place of the decimals typed in them."""
    if value == other or is_infinite(value) or is_infinite(other):
        return value == other
    if symbols_of(value) or symbols_of(other):
        return vanishes_by_relations(value - other)
    unit = max(_unit(value, own), _unit(other, others))
    with suppress(InvalidInput, Unsupported):
        return compare(other - unit, value) < 0 < compare(other + unit, value) if unit else compare(value, other) == 0
    return False


def _unit(value: Expr, decimals: Sequence[Decimal]) -> Expr:
    """The last place of the decimal that the value is, or else of the finest that it was made from."""
    alone = [typed for typed in decimals if typed.value == abs(value)]
    # A decimal such as 0.5 beside others is exact.
    return min((typed.unit for typed in alone or decimals if alone or typed.digits > 1), default=0)


def _sets_agree(one: Basic, other: Basic, decimals: Sequence[Decimal]) -> bool:
    """Whether two sets have the same shape, and their numbers agree one by one."""
    if one == other or symbols_of(one) or symbols_of(other):
        return one == other
    if isinstance(one, Expr) and isinstance(other, Expr):
        return _agree(one, other, *([d for d in decimals if d.value == abs(side)] for side in (one, other)))
    if one.func != other.func or not one.args or len(one.args) != len(other.args):
        return False
    return all(_sets_agree(*pair, decimals) for pair in zip(_in_order(one), _in_order(other), strict=True))


def _in_order(whole: Basic) -> list[Basic]:
    """The points of a list or the parts of a union from left to right, and any other parts as they stand."""

    def start(part: Basic) -> Expr:
        return part if isinstance(part, Expr) else start(_in_order(part)[0])

    is_unordered = isinstance(whole, Set) and (whole.is_FiniteSet or whole.is_Union)
    return sorted(whole.args, key=lambda part: by_value(start(part))) if is_unordered else list(whole.args)

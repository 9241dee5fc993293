"""SymPy's conditions, cases and sets, built as they stand.

Its own constructors would decide again, and slowly, what has been proved already.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sympy import And, Basic, Expr, FiniteSet, Interval, Or, Piecewise, S, Set, Tuple, Union, default_sort_key
from sympy.core.relational import Relational
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean

from marginsym.exact.signs.sign import is_infinite
from marginsym.sympy_internals import raw_connective, raw_finite_set, raw_node


def relation(left: Expr, operator: str, right: Expr) -> Boolean:
    return raw_node(Relational.ValidRelationOperator[operator], left, right)


def connected(operation: type[And | Or], conditions: Iterable[Boolean]) -> Boolean:
    """`And` or `Or`, without SymPy's search for a simpler form."""
    parts = {part for condition in conditions for part in operation.make_args(condition)} - {operation.identity}
    if operation.zero in parts or len(parts) < 2:
        return operation.zero if operation.zero in parts else next(iter(parts), operation.identity)
    return raw_connective(operation, parts)


def cases(rows: Sequence[tuple[Basic, Boolean]]) -> Basic:
    """A Piecewise whose last case takes all that is left."""
    if len(rows) == 1:
        return rows[0][0]
    pairs = [*rows[:-1], (rows[-1][0], S.true)]
    return raw_node(Piecewise, *(raw_node(ExprCondPair, *pair) for pair in pairs))


def like(node: Basic, arguments: Sequence[Basic]) -> Basic:
    """The same condition, cases or set, with equal arguments in another form."""
    if isinstance(node, And | Or):
        return connected(type(node), arguments)
    if isinstance(node, FiniteSet | Union):
        return type(node)(*arguments, evaluate=False)
    return raw_node(type(node), *arguments)


def interval(low: Expr, high: Expr, low_open: bool = False, high_open: bool = False) -> Set:
    """For ends that are proved to be in order. An infinite end is open."""
    if is_infinite(low) and is_infinite(high):
        return S.Reals
    flags = (
        S.true if is_open or is_infinite(end) else S.false for end, is_open in ((low, low_open), (high, high_open))
    )
    return raw_node(Interval, low, high, *flags)


def points(members: Sequence[Expr]) -> Set:
    """The set of some distinct numbers, or tuples of them, which are given in order."""
    if not members:
        return S.EmptySet
    # SymPy's own order is that of size for rationals, and equality of sets relies on it.
    numbers = (number for member in members for number in (member.args if isinstance(member, Tuple) else [member]))
    if len(members) > 1 and not all(number.is_Rational for number in numbers):
        return FiniteSet(*members, evaluate=False)
    return raw_finite_set(members)


def union(parts: Iterable[Set]) -> Set:
    """The union of disjoint sets."""
    kept = [part for part in parts if part is not S.EmptySet]
    if len(kept) <= 1:
        return kept[0] if kept else S.EmptySet
    return Union(*sorted(kept, key=default_sort_key), evaluate=False)

"""The cells on which the user's assumptions hold."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from sympy import And, Contains, Expr, Interval, Mod, Not, Or, S, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanFunction

from marginsym.cells.cell import Cell, all_where
from marginsym.cells.region import ParameterRegion
from marginsym.cells.signs import ANY, NONZERO, POSITIVE, ZERO, Fact
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.signs import scope
from marginsym.exact.signs.sign import RELATIONS, is_infinite


def root_cell(symbols: Iterable[Symbol], condition: Boolean | bool = True) -> list[Cell]:
    """Disjoint cells that make up the values allowed by the symbols' assumptions and the condition.

    Inside a scope they extend the current cell. An equation is solved for the latest symbol that it can be.

    >>> from sympy import Ne, Symbol
    >>> a = Symbol("a", positive=True)
    >>> [cell.sign(a - 1) for cell in root_cell([a], Ne(a, 1))]
    [-1, 1]
    """
    outer = scope.current.get()
    assert outer is None or isinstance(outer, Cell)
    base = outer or Cell(ParameterRegion())
    condition = S.true if condition is True else S.false if condition is False else condition
    if not isinstance(condition, Boolean) or condition.is_Symbol:
        raise InvalidInput(f"an assumption must be a condition such as a > 0, not {brief(condition)}")
    listed = symbols if isinstance(symbols, (list, tuple)) else sorted(symbols, key=str)
    new = [x for x in dict.fromkeys([*listed, *sorted(symbols_of(condition), key=str)]) if x not in base.symbols]
    region = replace(base.region, symbols=(*base.symbols, *new))
    facts = [(x, ZERO if x.is_zero else NONZERO) for x in new if x.is_zero is not None]
    cells = all_where([replace(base, region=region, outer=outer, section=None)], facts)
    return [part for cell in cells for part in _satisfying(cell, condition, True)]


def _satisfying(cell: Cell, condition: Boolean, truth: bool) -> list[Cell]:
    """The disjoint parts of the cell on which the condition has this truth value."""
    if condition in (S.true, S.false):
        return [cell] if bool(condition) == truth else []
    if isinstance(condition, Not):
        return _satisfying(cell, condition.args[0], not truth)
    if isinstance(condition, (And, Or)):
        # The simplest come first, since they may be what makes the others real.
        parts = sorted(condition.args, key=size)
        needs_all = isinstance(condition, And) == truth
        found, rest = [], [cell]
        for part in parts:
            if not needs_all:
                found += [piece for left in rest for piece in _satisfying(left, part, truth)]
            rest = [piece for left in rest for piece in _satisfying(left, part, truth == needs_all)]
        return rest if needs_all else found
    if condition.is_Relational and isinstance(condition.lhs, Expr) and isinstance(condition.rhs, Expr):
        gap, signs = _as_fact(condition, cell.region)
        return cell.where(gap, signs if truth else ANY - signs, or_unreal=not truth)
    if isinstance(condition, Contains) and isinstance(condition.args[1], Interval):
        return _satisfying(cell, condition.args[1].as_relational(condition.args[0]), truth)
    if isinstance(condition, BooleanFunction) and (plain := condition.to_nnf(simplify=False)) != condition:
        return _satisfying(cell, plain, truth)
    raise Unsupported(f"cannot use the assumption {brief(condition)}; write it with inequalities, Eq, Ne, & and |")


def _as_fact(relation: Relational, region: ParameterRegion) -> Fact:
    """A relation as the signs that the difference of its sides may take."""
    left, right, signs = relation.lhs, relation.rhs, RELATIONS[relation.rel_op]
    if isinstance(right, Mod):
        left, right, signs = right, left, frozenset(-s for s in signs)
    # A parity is compared with 0 and never with 1, so that it has one pivot.
    if isinstance(left, Mod) and left.args[1] == 2 and right == 1 and region.is_whole(left.args[0]):
        right, signs = S.Zero, frozenset(s + 1 for s in signs - POSITIVE)
    return left if is_infinite(left) else -right if is_infinite(right) else left - right, signs

"""Which of several formulas is least, and by how much: two functions that a `Distribution` works out."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, permutations

from sympy import And, Basic, Expr, Function, Or, S
from sympy.logic.boolalg import Boolean

from marginsym.exact.forms import build


class ArgMin(Function):
    """The position, from 0, of the least argument. Of equal ones, the last."""


class Lead(Function):
    """The second least argument, less the least."""


def is_least(formulas: Sequence[Expr], index: int) -> Boolean:
    """That `ArgMin` of the formulas is `index`, as comparisons."""
    rivals = ((other, "<=" if other < index else "<") for other in range(len(formulas)) if other != index)
    return build.connected(And, (_compared(formulas[index], way, formulas[other]) for other, way in rivals))


def in_comparisons(node: Basic) -> Basic:
    """The same formula or condition with cases in place of `ArgMin` and `Lead`."""
    if not node.has(ArgMin, Lead):
        return node
    if node.is_Equality and isinstance(node.lhs, ArgMin):
        return is_least(node.lhs.args, int(node.rhs))
    if node.is_Equality and isinstance(node.lhs, Lead) and node.rhs is S.Zero:
        pairs = combinations(range(len(node.lhs.args)), 2)
        return build.connected(Or, (_leading_pair(node.lhs.args, *pair, "==") for pair in pairs))
    if isinstance(node, Lead):
        ranked = permutations(range(len(node.args)), 2)
        return build.cases([(node.args[b] - node.args[a], _leading_pair(node.args, a, b, "<=")) for a, b in ranked])
    return node.func(*map(in_comparisons, node.args))


def _leading_pair(formulas: Sequence[Expr], first: int, second: int, way: str) -> Boolean:
    """That two formulas stand in a relation, and that no other is below the second."""
    others = (formula for index, formula in enumerate(formulas) if index not in (first, second))
    behind = (_compared(formulas[second], "<=", other) for other in others)
    return build.connected(And, [_compared(formulas[first], way, formulas[second]), *behind])


def _compared(left: Expr, way: str, right: Expr) -> Boolean:
    return build.relation(left - right, way, S.Zero)

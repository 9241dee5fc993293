"""`Abs`, `sign`, `Min`, `Max` and powers of a negative base, replaced by the formula that they have on a region."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sympy import Abs, Expr, Max, Min, S, sign

from marginsym.cells.signs import NEGATIVE, NONNEGATIVE, NONZERO, Signs
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.calculus import symbols_of

if TYPE_CHECKING:
    from marginsym.cells.region import Region


def with_choices_made(region: Region, expr: Expr) -> tuple[Expr, Expr | None]:
    """`expr` with each choice made that the region decides, and the pivot of one that it does not."""
    choices, needed = {}, None
    for node in nodes(expr):
        if node.is_Pow and symbols_of(node.exp) and region.is_whole(node.exp) and region.signs(node.base) == NEGATIVE:
            signs, pivot = region.oddness(node.exp)
            choice = (-1) ** min(signs) * (-node.base) ** node.exp if len(signs) == 1 else None
        elif isinstance(node, (Abs, sign, Min, Max)) and symbols_of(node):
            signs, pivot = region.find(node.args[0] - node.args[1] if node.args[1:] else node.args[0])
            choice = _chosen(node, signs)
        else:
            continue
        if choice is not None:
            choices[node] = choice
        elif needed is None or pivot is not None:
            needed = pivot
    return expr.xreplace(choices) if choices else expr, needed


def _chosen(node: Expr, signs: Signs) -> Expr | None:
    """`signs` are those of the only argument, or of the first less the second."""
    first = node.args[0]
    if isinstance(node, sign):
        return S(min(signs)) if len(signs) == 1 else None
    if signs >= NONZERO:
        return None
    if isinstance(node, Abs):
        return first if signs <= NONNEGATIVE else -first
    return node.func(first if (signs <= NONNEGATIVE) == isinstance(node, Max) else node.args[1], *node.args[2:])

"""Periods of waves and sawteeth, and what an expression is like on a far tail."""

from __future__ import annotations

from functools import reduce

import sympy as sp
from sympy import Basic, Expr, S, Symbol, pi
from sympy.functions.elementary.piecewise import ExprCondPair

from marginsym.exact.algebra.factoring import linear
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends
from marginsym.exact.functions import WAVES
from marginsym.exact.signs.sign import by_value, sign
from marginsym.exact.solving.pieces import pieces


def period_of(expr: Basic, x: Symbol) -> Expr | None:
    """A common period of the waves and sawteeth with linear arguments, if there are any and they have one."""
    found = [period for node in sp.preorder_traversal(expr) if (period := _own_period(node, x)) is not None]
    ratios = [period / found[0] for period in found]
    if not found or not all(ratio.is_Rational for ratio in ratios):
        return None
    return found[0] * reduce(sp.lcm, ratios)


def _own_period(node: Basic, x: Symbol) -> Expr | None:
    """The period of a wave, a sawtooth or a power of a negative number, if its argument is linear in `x`."""
    if isinstance(node, WAVES):
        argument, length = node.args[0], 2 * pi
    elif isinstance(node, (sp.floor, sp.ceiling, sp.frac, sp.Mod)):
        argument, length = node.args[0], node.args[1] if isinstance(node, sp.Mod) else S.One
    elif node.is_Pow and node.base.is_Rational and node.base.p < 0:
        argument, length = node.exp, S(2)
    else:
        return None
    line = linear(argument, x) if depends(argument, x) and not depends(length, x) else None
    return length / (sign(line[1]) * line[1]) if line is not None and sign(line[1]) else None


def shifted(expr: Basic, x: Symbol, shift: Expr) -> Basic:
    """`expr` at x + shift. With their arguments multiplied out, SymPy takes whole periods out of the waves."""

    def visit(node: Basic) -> Basic:
        if not depends(node, x):
            return node
        if node.is_Symbol:
            return x + shift
        node = sp.Mod(node.args[0], 1, evaluate=False) if isinstance(node, sp.frac) else node
        arguments = [visit(argument) for argument in node.args]
        return node.func(*(map(expand, arguments) if _own_period(node, x) is not None else arguments))

    return visit(expr)


def repeats(expr: Basic, x: Symbol, period: Expr) -> bool:
    """True if `expr` is proved to have that period."""
    return shifted(expr, x, period) == shifted(expr, x, S.Zero)


def settled(expr: Basic, x: Symbol, low: Expr, high: Expr, way: int) -> tuple[Basic, Expr]:
    """`expr` towards one infinite end, past every break in its parts that do not oscillate, and where that starts."""
    starts = [low if way > 0 else high]

    def visit(node: Basic) -> Basic:
        if not depends(node, x):
            return node
        if isinstance(node, ExprCondPair) or period_of(node, x) is not None:
            return node.func(*map(visit, node.args))
        far = pieces(node, x, low, high)[-1 if way > 0 else 0]
        starts.append(far.low if way > 0 else far.high)
        return far.value

    return visit(expr), (max if way > 0 else min)(starts, key=by_value)

"""Inverse functions, as the solution of an equation near a point."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

import sympy as sp
from sympy import Dummy, Expr, Integer, S, exp, factorial, oo

from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.series.nodes import power_series, solution
from marginsym.exact.signs.sign import compare, is_infinite, sign

_W = Dummy("w")


def erfcinv_form(z: Expr, at: Expr) -> Expr | None:
    if not sign(at):
        return solution(1 / z, 1 / sp.erfc(_W), _W, oo, -1)
    return None if compare(at, S(2)) else -solution(1 / (2 - z), 1 / sp.erfc(_W), _W, oo, -1)


def lambert_form(z: Expr, at: Expr, branch: Expr = S.Zero) -> Expr | None:
    if at is oo:
        return solution(z, _W * exp(_W), _W, oo, -1)
    if not sign(at) and branch:
        return solution(-1 / z, -exp(-_W) / _W, _W, -oo, 1)
    if not sign(at):
        return z * power_series(z, lambda: (Integer(-k) ** (k - 1) / factorial(k) for k in count(1)))
    if compare(at, -exp(-1)):
        return None
    return solution(1 / (1 + sp.E * z), 1 / (1 + _W * exp(_W + 1)), _W, -1, -1 if branch else 1)


def inverse_form(node: Inverse, at: Expr, leaning: Callable[[Expr], int]) -> Expr:
    """The inverse near the limit `at` of its level."""
    rising = compare(node.stop, node.start)
    ends = ((node.start, node.low, 1), (node.stop, node.high, -1))
    for value, end, side in ends:
        beyond = -side * rising * compare(at, value)
        if beyond > 0:
            return end
        if beyond == 0 and is_infinite(at):
            return solution(sign(at) * node.level, sign(at) * node.function, node.variable, end, side)
        if beyond == 0:
            point, direction = end, leaning(node.level - at)
            if direction != side * rising:
                return end
            break
    else:
        point, direction = node.func(*node.args[:4], at, *node.args[5:]), leaning(node.level - at)
    if not direction:
        return point
    return solution(
        direction / (node.level - at), direction / (node.function - at), node.variable, point, direction * rising
    )

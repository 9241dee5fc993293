"""Exact formulas as floats. Balls do the work, so nothing overflows on the way and every function is known."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from flint import arb, ctx
from sympy import Expr, Symbol

from marginsym.exact.balls.enclose import enclose, program
from marginsym.exact.balls.nodes import approximate
from marginsym.exact.calculus import symbols_of

# NumPy is an optional dependency, whose types are not checked.
Array = Any
_BITS = 128


def number(value: Expr) -> float:
    return float(value) if value.is_Rational or value.is_infinite else float(approximate(value, {}, 53))


def sampled(expr: Expr, at: Mapping[Symbol, Array]) -> Array:
    """The values on a grid, whose axes broadcast together, with nan where there is none."""
    with ctx.workprec(_BITS):
        balls = {x: np.frompyfunc(arb, 1, 1)(np.asarray(points, float)) for x, points in at.items()}
        for node, operation in program(expr):
            if operation is not None:
                balls[node] = np.frompyfunc(operation, len(node.args), 1)(*(balls[part] for part in node.args))
            elif not symbols_of(node):
                balls[node] = np.array(enclose(node), object)
            elif not node.is_Symbol:
                pointwise = np.frompyfunc(
                    lambda *point, f=node: enclose(f, dict(zip(at, point, strict=True))), len(at), 1
                )
                balls[node] = pointwise(*(balls[x] for x in at))
        with np.errstate(all="ignore"):
            floats = np.vectorize(lambda ball: float(ball) if ball.is_finite() else np.nan, otypes=[float])(balls[expr])
    return np.broadcast_to(floats, np.broadcast_shapes(*map(np.shape, at.values())))


def to_scale(expr: Expr, x: Symbol, points: Array) -> Array:
    """Values with a small relative error, however much cancels, as logarithmic axes need."""
    return np.array([float(approximate(expr, {x: float(point)}, 10)) for point in points])

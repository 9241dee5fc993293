"""Exact formulas as floats. Balls do the work, so nothing overflows on the way and every function is known."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from flint import arb, ctx
from sympy import Expr, Symbol

from marginsym.exact.balls.enclose import BITS, ball_operation, enclose
from marginsym.exact.balls.nodes import approximate
from marginsym.exact.evaluation import Operation, compile_program

# NumPy is an optional dependency, whose types are not checked.
Array = Any


def number(value: Expr) -> float:
    """A constant as a float."""
    return float(value) if value.is_Rational or value.is_infinite else float(approximate(value, {}, 53))


def sampled(expr: Expr, at: Mapping[Symbol, Array]) -> Array:
    """The values on a grid, whose axes broadcast together, with nan where there is none."""
    with ctx.workprec(BITS):
        balls = {x: np.frompyfunc(arb, 1, 1)(np.asarray(points, float)) for x, points in at.items()}

        def pointwise(node: Expr) -> Array:
            function = np.frompyfunc(lambda *point: enclose(node, dict(zip(at, point, strict=True))), len(at), 1)
            return function(*balls.values())

        program = compile_program(expr, list(at), _on_arrays)
        found = program.run([*balls.values(), *(np.array(enclose(c), object) for c in program.constants)], pointwise)
        with np.errstate(all="ignore"):
            floats = np.vectorize(lambda ball: float(ball) if ball.is_finite() else np.nan, otypes=[float])(found)
    return np.broadcast_to(floats, np.broadcast_shapes(*map(np.shape, at.values())))


def _on_arrays(node: Expr) -> Operation | None:
    operation = ball_operation(node)
    return None if operation is None else np.frompyfunc(operation, len(node.args), 1)


def sampled_accurately(expr: Expr, x: Symbol, points: Array) -> Array:
    """Values with a small relative error, however much cancels, as logarithmic axes need."""
    return np.array([float(approximate(expr, {x: float(point)}, 10)) for point in points])

"""A monotone branch of an equation, solved for all levels at once."""

from __future__ import annotations

import numpy as np
from sympy import Expr

from marginsym.exact.arrays.estimates import (
    ROUNDING,
    Array,
    ArrayArguments,
    Estimate,
    among,
    estimate,
    estimate_node,
    in_floats,
)
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import derivative
from marginsym.limits import guarded

# Bisection alone pins down a float in about half as many steps.
_MAX_STEPS = 100
# Newton's method doubles the digits, so after a step this small beside the point, all are right.
_LAST_STEP = 1e-9


@estimate_node.register
def _inverse(node: Inverse, at: ArrayArguments) -> Estimate:
    """The error is that of the equation, over its slope."""
    low, high, level, start, stop = (estimate(argument, at) for argument in node.args[2:])
    way = np.sign(stop.value - start.value)
    past_start, before_stop = way * (level.value - start.value), way * (stop.value - level.value)
    value, error = (np.where(past_start <= 0, *ends) for ends in zip(low, high, strict=True))
    if (inside := (past_start > 0) & (before_stop > 0)).any():
        here, (target, doubt) = among(at, inside), level.among(inside)
        slope = guarded(lambda: derivative(node.function, node.variable))
        found = _newton(node, slope, here, target, low.value[inside], high.value[inside], way[inside])
        there = {**here, node.variable: Estimate(found)}
        reached = estimate(node.function, there)
        miss = abs(reached.value - target) + reached.error + doubt
        value[inside], error[inside] = found, miss / abs(in_floats(slope, there)) + ROUNDING * abs(found)
    # At an end the slope may be 0, so a level that may lie on either side of it is in doubt. So is a nan.
    is_clear = (abs(past_start) >= level.error + start.error) & (abs(before_stop) >= level.error + stop.error)
    return Estimate(value, np.where(is_clear, error, np.inf))


def _newton(node: Inverse, slope: Expr, at: ArrayArguments, level: Array, low: Array, high: Array, way: Array) -> Array:
    """Newton's method, safeguarded by bisection. Each point drops out when it is done."""
    x, stride = _between(low, high), np.full(level.shape, np.inf)
    found, active = x.copy(), np.arange(x.size)
    for _ in range(_MAX_STEPS):
        here = {**among(at, active), node.variable: Estimate(x)}
        excess = in_floats(node.function, here) - level
        low, high = np.where(way * excess < 0, x, low), np.where(way * excess > 0, x, high)
        step = excess / in_floats(slope, here)
        guess, step = x - step, abs(step)
        is_done = step <= _LAST_STEP * abs(x)
        is_safe = is_done | ((low < guess) & (guess < high) & (step < stride))
        following = guess if is_safe.all() else np.where(is_safe, guess, _between(low, high))
        found[active], stride = following, abs(following - x)
        if not (goes_on := ~is_done & (stride > 0)).any():
            break
        active, x, level, low, high, way, stride = (
            array[goes_on] for array in (active, following, level, low, high, way, stride)
        )
    return found


def _between(low: Array, high: Array) -> Array:
    """The middle or, towards an infinite end, a point twice as far out."""
    outwards = np.where(np.isfinite(low), low + 1 + abs(low), np.where(np.isfinite(high), high - 1 - abs(high), 0.0))
    return np.where(np.isfinite(high - low), (low + high) / 2, outwards)

"""The values of an answer: each case where it applies, in floats, and again by balls at the points that need it."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from functools import lru_cache, reduce

import numpy as np
from sympy import ITE, And, Dummy, Expr, Integral, Not, Or, Piecewise, S, Sum, Symbol, ceiling, floor
from sympy.logic.boolalg import Boolean

from marginsym.errors import Unsupported, brief
from marginsym.exact.arrays.estimates import (
    NEGLIGIBLE,
    ROUNDING,
    Array,
    ArrayArguments,
    Estimate,
    among,
    at_a_point,
    count_of,
    estimate,
    estimate_node,
)
from marginsym.exact.balls.lambdified import unpacked
from marginsym.exact.calculus import CACHE_SIZE, symbols_of
from marginsym.limits import guarded, unless_refused

# The error that is allowed: absolute, or relative for a value above 1.
_TOLERANCE = 1e-12
# A small value must still have so many digits, for a plot on logarithmic axes.
_RELATIVE_TOLERANCE = 1e-8
_RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def as_array(packed: bytes, *values: Array) -> Array:
    """What the code from `lambdify` calls."""
    return values_on(*unpacked(packed, values))


def values_on(expr: Expr, at: Mapping[Symbol, Array]) -> Array:
    """Floats to about 1e-12, with nan where there is no value. The arrays or numbers of `at` broadcast together."""
    if any(map(np.iscomplexobj, at.values())):
        raise TypeError(f"{brief(expr)} takes real numbers only")
    arrays = np.broadcast_arrays(*(np.asarray(values, float) for values in at.values()))
    with np.errstate(all="ignore"):
        found = _values(expr, {x: Estimate(array.ravel()) for x, array in zip(at, arrays, strict=True)})
    return found.reshape(arrays[0].shape if at else ())[()]


def _values(expr: Expr, at: ArrayArguments) -> Array:
    found = np.full(count_of(at), np.nan)
    waiting = np.flatnonzero(reduce(operator.and_, (~np.isnan(own.value) for own in at.values()), True))
    for formula, condition in expr.args if isinstance(expr, Piecewise) else [(expr, S.true)]:
        applies = _holds(condition, among(at, waiting)) if waiting.size else np.zeros(0, bool)
        if applies.any():
            method = _values if isinstance(formula, Piecewise) else _refined
            found[waiting[applies]] = method(formula, among(at, waiting[applies]))
        waiting = waiting[~applies]
    return found


@estimate_node.register
def _inner_cases(node: Piecewise, at: ArrayArguments) -> Estimate:
    values = _values(node, at)
    return Estimate(values, ROUNDING * abs(values))


def _holds(condition: Boolean, at: ArrayArguments) -> Array:
    """Both sides are compared as floats, so that t = 0.1 counts as 1/10."""
    if condition in (S.true, S.false):
        return np.full(count_of(at), bool(condition))
    if condition.is_Symbol:  # `cse` has named it
        return at[condition].value != 0
    if condition.is_Relational:
        return _RELATIONS[condition.rel_op](*(estimate(side, at).value for side in condition.args))
    connective = {And: np.all, Or: np.any, Not: lambda parts, _: ~parts[0], ITE: lambda parts, _: np.where(*parts)}
    if type(condition) not in connective:
        raise Unsupported(f"cannot evaluate the condition {brief(condition)} on an array")
    return connective[type(condition)]([_holds(part, at) for part in condition.args], 0)


def _refined(formula: Expr, at: ArrayArguments) -> Array:
    """The floats that are accurate enough, and the values by balls at the other points."""
    if not symbols_of(formula):
        return estimate(formula, at).value
    formula, at = _with_steps_named(formula, at)
    rough = estimate(formula, at)
    values = rough.value.copy()
    is_close = np.isfinite(values) & (rough.error <= _allowed(values))
    is_trusted = is_close & (rough.error <= _RELATIVE_TOLERANCE * abs(values) + NEGLIGIBLE)
    if formula.has(Integral, Sum) and not _passes_spot_checks(formula, among(at, is_trusted), values[is_trusted]):
        is_close[:] = is_trusted[:] = False
    for point in np.flatnonzero(~is_trusted):
        values[point] = _by_balls(formula, at, point, values[point] if is_close[point] else None)
    return values


def _with_steps_named(formula: Expr, at: ArrayArguments) -> tuple[Expr, ArrayArguments]:
    """With a symbol for each integer part that floats settle. Balls then agree on it, and work once for each step."""
    steps = {node: estimate(node, at) for node in formula.atoms(floor, ceiling) if symbols_of(node) <= at.keys()}
    settled = tuple(node for node, found in steps.items() if not found.error.any())
    if not settled:
        return formula, at
    named, names = guarded(lambda: _named(formula, settled))
    return named, {**at, **{names[node]: Estimate(steps[node].value) for node in settled}}


@lru_cache(CACHE_SIZE)
def _named(formula: Expr, steps: tuple[Expr, ...]) -> tuple[Expr, dict[Expr, Symbol]]:
    names = {node: Dummy("n", integer=True) for node in steps}
    return formula.xreplace(names), names


def _allowed(values: Array) -> Array:
    return _TOLERANCE * np.maximum(1, abs(values))


def _passes_spot_checks(formula: Expr, at: ArrayArguments, values: Array) -> bool:
    """Sampling can miss a narrow or remote peak without a sign. Balls cannot, so they check the outermost points."""
    if not values.size:
        return True
    points = {int(pick(at[x].value)) for x in symbols_of(formula) for pick in (np.argmin, np.argmax)}
    return all(abs(_by_balls(formula, at, i, values[i]) - values[i]) <= _allowed(values[i]) for i in points)


def _by_balls(formula: Expr, at: ArrayArguments, point: int, rough: float | None) -> float:
    """The value at one point. A `rough` one that is within the tolerance stands if balls give none."""
    if rough is None:
        return at_a_point(formula, at, point)
    with unless_refused():
        if not math.isnan(value := at_a_point(formula, at, point)):
            return value
    return rough

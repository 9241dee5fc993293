"""Floats that carry an estimate of their rounding error (Wilkinson's running error analysis), as a kind of number."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce, singledispatch
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from marginsym.exact.arrays.functions import float_operation
from marginsym.exact.balls.nodes import ByBalls, approximate
from marginsym.exact.calculus import CACHE_SIZE, symbols_of
from marginsym.exact.evaluation import Operation, cached_program

# NumPy is an optional dependency, whose types are not checked.
Array = Any

ROUNDING = sys.float_info.epsilon / 2
FLOAT_BITS = sys.float_info.mant_dig
# An exact 0, as at t = 0, never gets right digits, so a ball this small around it is taken for 0.
NEGLIGIBLE = 1e-30
# A function's slope is measured over this many times the error of its argument, which may be less than one place.
_STRETCH = 16
# Of an argument of floor or ceiling: what a count of a million loses in a quotient such as 1/(1 - t).
_MAX_ROUNDING = 1e-3


class Estimate(NamedTuple):
    """Values and the sizes of their errors, each an array or one float for all points. An error may be inf or nan."""

    value: Array
    error: Array = 0.0

    def among(self, points: Array) -> Estimate:
        """At some of the points."""
        return Estimate(*(part[points] if np.ndim(part) else part for part in self))


# The values of the symbols. All arrays have one dimension, and the same length.
ArrayArguments = Mapping[Symbol, Estimate]


def among(at: ArrayArguments, points: Array) -> ArrayArguments:
    """Some of the points, by a mask or by their positions."""
    return {symbol: values.among(points) for symbol, values in at.items()}


def count_of(at: ArrayArguments) -> int:
    return max((np.size(values.value) for values in at.values()), default=1)


def estimate(expr: Expr, at: ArrayArguments) -> Estimate:
    """With a value and an error for each point. NumPy's warnings must be off."""
    program = cached_program(expr, symbols_of(expr), _estimate_operation)
    values = [*(at[x] for x in program.variables), *map(constant, program.constants)]
    found = program.run(values, lambda node: estimate_node(node, at))
    return Estimate(*(np.broadcast_to(part, count_of(at)) for part in found))


def in_floats(expr: Expr, at: ArrayArguments) -> Array:
    """The values alone, in a third of the time."""
    program = cached_program(expr, symbols_of(expr), float_operation)
    values = [*(at[x].value for x in program.variables), *(constant(node).value for node in program.constants)]
    return program.run(values, lambda node: estimate_node(node, at).value)


@lru_cache(CACHE_SIZE)
def constant(node: Expr) -> Estimate:
    """The nearest float."""
    is_plain = node.is_Rational and max(abs(node.p), node.q).bit_length() <= FLOAT_BITS
    value = np.float64(node.p / node.q if is_plain else approximate(node, {}, FLOAT_BITS, math.ulp(0)))
    is_exact = math.isinf(value) or (is_plain and node.q.bit_count() == 1)
    return Estimate(value, 0.0 if is_exact else ROUNDING * abs(value))


@singledispatch
def estimate_node(node: Expr, at: ArrayArguments) -> Estimate:
    """For a node that is not worked out from its arguments. One with no method for arrays goes by balls."""
    return point_by_point(node, at)


def point_by_point(node: Expr, at: ArrayArguments) -> Estimate:
    return _rounded(np.array([at_a_point(node, at, point) for point in range(count_of(at))]), 0.0)


def at_a_point(expr: Expr, at: ArrayArguments, point: int) -> float:
    """The nearest float, by balls."""
    return _by_balls(expr, frozenset((x, float(at[x].value[point])) for x in symbols_of(expr)))


@lru_cache(CACHE_SIZE)
def _by_balls(expr: Expr, values: frozenset[tuple[Symbol, float]]) -> float:
    return float(approximate(expr, dict(values), FLOAT_BITS, NEGLIGIBLE))


@estimate_node.register
def _by_its_argument(node: ByBalls, at: ArrayArguments) -> Estimate:
    return estimate(node.args[0], at)


def _estimate_operation(node: Expr) -> Operation | None:
    if (operation := float_operation(node)) is None:
        return None
    if node.is_Add:
        return lambda *terms: _rounded(operation(*(term.value for term in terms)), sum(map(_error_as_a_term, terms)))
    if node.is_Mul:
        return lambda *factors: reduce(_product, factors)
    if operation is np.power:
        return _power
    if isinstance(node, sp.floor | sp.ceiling):
        return partial(_integer_part, 1 if isinstance(node, sp.floor) else -1)
    return partial(_by_differences, operation)


def _rounded(value: Array, error: Array) -> Estimate:
    """An infinity has no error, so that 1/(1 + exp(1000)) is a trusted 0."""
    return Estimate(value, np.where(np.isinf(value), 0.0, error + ROUNDING * abs(value)))


def _error_as_a_term(term: Estimate) -> Array:
    """The partial sums are rounded too."""
    return term.error + ROUNDING * abs(term.value)


def _product(left: Estimate, right: Estimate) -> Estimate:
    return _rounded(left.value * right.value, abs(left.value) * right.error + abs(right.value) * left.error)


def _power(base: Estimate, exponent: Estimate) -> Estimate:
    """A negative base has a power at an integer, but none beside it."""
    size = _by_differences(np.power, Estimate(abs(base.value), base.error), exponent)
    is_negative = base.value < 0
    return (
        Estimate(size.value * np.power(-1.0, is_negative * exponent.value), size.error) if is_negative.any() else size
    )


def _integer_part(way: int, argument: Estimate) -> Estimate:
    """The floor or, for the `way` -1, the ceiling. At t = 0.6, which is just short of 3/5, floor(5*t) is meant to be 3.

    So what lies within its error of an integer is taken for that, unless the error is too large to be a rounding.
    """
    value = way * np.floor(way * argument.value + np.minimum(_STRETCH * argument.error, _MAX_ROUNDING))
    return Estimate(value, np.where(argument.error < _MAX_ROUNDING, 0.0, 1 + argument.error))


def _by_differences(operation: Callable[..., Array], *arguments: Estimate) -> Estimate:
    """Each argument is moved by its error in turn. So a jump or an edge of the domain close by shows too."""
    values = [argument.value for argument in arguments]
    value, error = operation(*values), 0.0
    for place, (own, doubt) in enumerate(arguments):
        if np.ndim(doubt) or doubt:
            moved = operation(*values[:place], own + _STRETCH * doubt, *values[place + 1 :])
            error = error + abs(moved - value) / _STRETCH
    return _rounded(value, error)

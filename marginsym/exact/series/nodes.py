"""The two kinds of node that a function's local form may hold beside elementary functions."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from sympy import Dummy, Expr, Integer, S, Symbol

from marginsym.exact.series.truncated import hypergeometric


class PowerSeries(Expr):
    """A convergent or asymptotic power series in its first argument, which tends to 0."""

    is_commutative = True
    coefficients: Callable[[], Iterable[Expr]]


class Solution(Expr):
    """`Solution(level, function, w, point, side)`: the w near a point at which a function that tends to +oo there
    takes a level."""

    is_commutative = True
    bound_symbols = property(lambda self: [self.args[2]])
    free_symbols = property(lambda self: self.args[0].free_symbols)


def power_series(z: Expr, coefficients: Callable[[], Iterable[Expr]]) -> Expr:
    """The series in `z` whose coefficients, from the constant up, each call of `coefficients` gives anew."""
    node = PowerSeries(z, Dummy())
    node.coefficients = coefficients
    return node


def hypergeometric_series(above: list[Expr], below: list[Expr], z: Expr) -> Expr:
    return power_series(z, lambda: hypergeometric(above, below))


def solution(level: Expr, function: Expr, w: Symbol, point: Expr, side: int) -> Expr:
    return Solution(level, function, w, S(point), Integer(side))

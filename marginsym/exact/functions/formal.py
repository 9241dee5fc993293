"""The two kinds of node that a function's local form may hold beside elementary functions. `series` expands them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import count

from sympy import Dummy, Expr, Integer, S, Symbol


class PowerSeries(Expr):
    """A convergent or asymptotic power series in its first argument, which tends to 0."""

    is_commutative = True
    coefficients: Callable[[], Iterable[Expr]]


class LocalInverse(Expr):
    """`LocalInverse(level, function, w, point, side)`: the w on one side of a point at which a function that tends to
    +oo there takes a large level."""

    is_commutative = True
    bound_symbols = property(lambda self: [self.args[2]])
    free_symbols = property(lambda self: self.args[0].free_symbols)


def power_series(z: Expr, coefficients: Callable[[], Iterable[Expr]]) -> Expr:
    """The series in `z` whose coefficients, from the constant up, each call of `coefficients` gives anew."""
    node = PowerSeries(z, Dummy())
    node.coefficients = coefficients
    return node


def hypergeometric_coefficients(above: list[Expr], below: list[Expr], scale: Expr = S.One) -> Iterator[Expr]:
    """The Taylor coefficients of pFq(above; below; scale*z), up to the last that is not plainly 0."""
    coefficient = S.One
    for k in count():
        yield coefficient
        coefficient *= scale / (k + 1)
        for a in above:
            coefficient *= a + k
        for b in below:
            coefficient /= b + k
        if coefficient is S.Zero:
            return


def hypergeometric_series(above: list[Expr], below: list[Expr], z: Expr) -> Expr:
    """pFq(above; below; z), for a `z` that tends to 0."""
    return power_series(z, lambda: hypergeometric_coefficients(above, below))


def local_inverse(level: Expr, function: Expr, w: Symbol, point: Expr, side: int) -> Expr:
    return LocalInverse(level, function, w, S(point), Integer(side))

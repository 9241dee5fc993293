"""Sets of signs, and what is known of the sign of one expression."""

from __future__ import annotations

from typing import NamedTuple

from sympy import Expr

Signs = frozenset[int]
# An expression, and the signs that it may take.
Fact = tuple[Expr, Signs]

NEGATIVE, ZERO, POSITIVE = frozenset({-1}), frozenset({0}), frozenset({1})
NONPOSITIVE, NONZERO, NONNEGATIVE = NEGATIVE | ZERO, NEGATIVE | POSITIVE, ZERO | POSITIVE
ANY = NONZERO | ZERO


class Finding(NamedTuple):
    """Every sign that an expression may take and, if there are several, the expression to split on first."""

    signs: Signs
    pivot: Expr | None = None

    def also(self, other: Finding) -> Finding:
        """Both findings are true of one expression."""
        return Finding(self.signs & other.signs, other.pivot if self.pivot is None else self.pivot)

    def scaled(self, direction: int) -> Finding:
        return Finding(times(self.signs, only(direction)), self.pivot)


class Undecided(Exception):
    """A step of a proof needs a sign that varies. `pivot` is the expression to split on, if there is one."""

    def __init__(self, pivot: Expr | None) -> None:
        self.pivot = pivot


def only(sign: int) -> Signs:
    return (ZERO, POSITIVE, NEGATIVE)[sign]


def times(left: Signs, right: Signs) -> Signs:
    """The signs that a product may have."""
    return frozenset(a * b for a in left for b in right)


def plus(left: Signs, right: Signs) -> Signs:
    """The signs that a sum may have."""
    return ANY if left | right >= NONZERO else frozenset(a or b for a in left for b in right)

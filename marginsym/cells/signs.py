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


class PossibleSigns(NamedTuple):
    """Every sign that an expression may take and, if there are several, the expression to split on first."""

    signs: Signs
    pivot: Expr | None = None

    def intersect(self, other: PossibleSigns) -> PossibleSigns:
        """What follows from two proofs about one expression. The first pivot is kept."""
        return PossibleSigns(self.signs & other.signs, other.pivot if self.pivot is None else self.pivot)

    def scaled(self, direction: int) -> PossibleSigns:
        """The signs after multiplying by 1 or -1."""
        return PossibleSigns(times(self.signs, only(direction)), self.pivot)


class SignVaries(Exception):
    """A step of a proof needs a sign that varies. `pivot` is the expression to split on, if there is one."""

    def __init__(self, pivot: Expr | None) -> None:
        self.pivot = pivot


def only(sign: int) -> Signs:
    """The set of one sign."""
    return (ZERO, POSITIVE, NEGATIVE)[sign]


def times(left: Signs, right: Signs) -> Signs:
    """The signs that a product may have."""
    return frozenset(a * b for a in left for b in right)


def plus(left: Signs, right: Signs) -> Signs:
    """The signs that a sum may have."""
    return ANY if left | right >= NONZERO else frozenset(a or b for a in left for b in right)

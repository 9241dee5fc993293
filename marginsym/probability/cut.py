"""The threshold at which a statistic is cut, and the margin by which it clears that."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, S, Symbol

from marginsym.exact.arithmetic import added, difference, multiplied, quotient
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import compare


@dataclass(frozen=True)
class Cut:
    """The margin is `at_zero` where the statistic is 0, falls linearly to 0, and rises to `at_one` where it is 1.

    For eta these two are the costs of a false positive and of a false negative.
    """

    at_zero: Expr = S.One
    at_one: Expr = S.One
    # Given if the statistic is a margin itself, which may then exceed 1.
    bound: Expr | None = None

    @classmethod
    def of_a_margin(cls, bound: Expr) -> Cut:
        return cls(S.Zero, S.One, bound)

    @property
    def symbols(self) -> frozenset[Symbol]:
        return symbols_of(self.at_zero) | symbols_of(self.at_one)

    @property
    def is_plain(self) -> bool:
        """Whether the margin is |2 eta - 1|."""
        return self.at_zero is S.One and self.at_one is S.One

    @cached_property
    def slope(self) -> Expr:
        return added(self.at_zero, self.at_one)

    @cached_property
    def threshold(self) -> Expr:
        return quotient(self.at_zero, self.slope)

    @property
    def largest_margin(self) -> Expr:
        return self.bound or (self.at_zero if compare(self.at_zero, self.at_one) >= 0 else self.at_one)

    def signed_margin(self, value: Expr) -> Expr:
        return difference(multiplied(self.slope, value), self.at_zero)

    def scaled(self, factor: Expr) -> Cut:
        return self if factor is S.One else Cut(factor * self.at_zero, factor * self.at_one)

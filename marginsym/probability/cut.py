"""The costs of the two errors, and the threshold and margin that follow from them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Expr, S, Symbol

from marginsym.errors import InvalidInput
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import compare, is_infinite, sign


@dataclass(frozen=True)
class Costs:
    false_positive: Expr = S.One
    false_negative: Expr = S.One

    def validate(self) -> None:
        for name, cost in (("false_positive_cost", self.false_positive), ("false_negative_cost", self.false_negative)):
            if is_infinite(cost) or sign(cost) <= 0:
                raise InvalidInput(f"{name} must be positive and finite, but it is {cost}")

    @property
    def symbols(self) -> frozenset[Symbol]:
        return symbols_of(self.false_positive) | symbols_of(self.false_negative)

    def at(self, values: Mapping[Symbol, Expr]) -> Costs:
        return Costs(self.false_positive.xreplace(values), self.false_negative.xreplace(values))

    @property
    def are_plain(self) -> bool:
        return self.false_positive is S.One and self.false_negative is S.One

    @property
    def total(self) -> Expr:
        return self.false_positive + self.false_negative

    @property
    def threshold(self) -> Expr:
        return self.false_positive / self.total

    @property
    def largest_margin(self) -> Expr:
        return self.false_positive if compare(self.false_positive, self.false_negative) >= 0 else self.false_negative

    def signed_margin(self, eta: Expr) -> Expr:
        """What predicting 1 saves. Its absolute value is the margin."""
        return self.total * eta - self.false_positive

    def of_predicting(self, label: int, eta: Expr) -> Expr:
        """The conditional risk of a label, 0 or 1."""
        return self.false_positive * (1 - eta) if label else self.false_negative * eta


def check_prior(prior: Expr) -> None:
    if sign(prior) <= 0 or compare(prior, S.One) >= 0:
        raise InvalidInput(f"the prior P(Y=1) must lie strictly between 0 and 1, but it is {prior}")

"""The joint law of the features and the label."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Add, Expr, S

from marginsym.errors import InvalidInput, brief
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import compare, sign
from marginsym.probability.distribution import Condition, Distribution, Mean, total_weight, weight
from marginsym.steps import Block


@dataclass(frozen=True)
class Population:
    """The distribution has one part for each class, unless there are `formulas` for the posteriors.

    `introduction` says what is given, and `known_priors` are those that were.
    """

    labels: tuple[Hashable, ...]
    distribution: Distribution
    introduction: Callable[[], Iterable[Block]]
    formulas: tuple[Expr, ...] | None = None
    known_priors: tuple[Expr, ...] | None = None

    @cached_property
    def weights(self) -> tuple[Expr, ...]:
        """Formulas in proportion to the posteriors, with the sum `total`."""
        return self.formulas or tuple(map(weight, range(len(self.labels))))

    @property
    def total(self) -> Expr:
        return S.One if self.formulas else total_weight(len(self.labels))

    def posterior(self, label: int) -> Expr:
        return self.weights[label] / self.total

    def mass(self, shares: Sequence[Expr], *where: Condition) -> Mean:
        """Σ shares[k]·P(Y = k, and the conditions hold)."""
        weighted = Add(*(share * own for share, own in zip(shares, self.weights, strict=True)))
        return self.weighted_mean(weighted / self.total, *where, bounded=True)

    def weighted_mean(self, f: Expr, *where: Condition, bounded: bool) -> Mean:
        """Of a formula in the weights. If class laws are given, its terms on a table are theirs, and no products."""
        mean = self.distribution.expect(f, *where, bounded=bounded)
        if self.known_priors is None or not any(own.mass for own in mean.summands):
            return mean
        return replace(mean, summands=tuple(own._replace(mass=None) for own in mean.summands))

    @cached_property
    def priors(self) -> tuple[Expr, ...]:
        shares = (self.posterior(label) for label in range(len(self.labels)))
        return self.known_priors or tuple(self.distribution.expect(share, bounded=True).value for share in shares)

    def expect(self, f: Expr, *where: Condition, given: int | None = None, bounded: bool = False) -> Mean:
        """Under the law of the features or, `given` a label, under its class's law."""
        if given is None:
            return self.distribution.expect(f, *where, bounded=bounded)
        if not sign(prior := self.priors[given]):
            raise InvalidInput(
                f"the label {brief(repr(self.labels[given]))} has probability 0, so its class has no law"
            )
        return self.weighted_mean(f * self.posterior(given) / prior, *where, bounded=bounded)


def check_priors(labels: Sequence[Hashable], priors: Sequence[Expr]) -> None:
    for label, prior in reversed(list(zip(labels, priors, strict=True))):
        if sign(prior) <= 0 or (len(labels) == 2 and compare(prior, S.One) >= 0):
            raise InvalidInput(f"the prior P(Y={brief(label)}) must lie strictly between 0 and 1, but it is {prior}")
    if compare(whole := Add(*priors), S.One):
        raise InvalidInput(f"the priors must sum to 1, but their sum is {brief(tidy(whole))}")

"""The law of the features, as a sum of parts, and what can be asked of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from sympy import Add, Basic, Dummy, Expr, Mul, S, Set, Symbol, Tuple
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, brief
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.calculus import depends, derivative, involves, separate
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import WorkedIntegral
from marginsym.steps import Block

# A SymPy set or, for a table, a frozenset of its values.
Region = Any
# A condition on the features and the weights or, for a table, the set of the values at which it holds.
Condition: TypeAlias = Boolean | frozenset[Hashable]


@cache
def weight(part: int) -> Symbol:
    """In a formula: the density or mass of one part of the law at the point, times that part's probability."""
    return Dummy(f"w{part}", nonnegative=True)


@cache
def total_weight(parts: int) -> Expr:
    return Add(*map(weight, range(parts)))


def linear_in_weights(f: Expr, parts: int) -> list[Expr] | None:
    """The formulas c with f = Σ c[k]·weight(k)/total_weight, if there are such."""
    symbols, whole = [*map(weight, range(parts))], f * total_weight(parts)
    multiples = [derivative(whole, symbol) for symbol in symbols]
    return None if any(involves(multiple, symbols) for multiple in multiples) else multiples


class Summand(NamedTuple):
    """One integral, sum or single product in a mean. The limits of each variable go from the innermost out."""

    formula: Expr
    limits: tuple[tuple[Symbol, Expr, Expr], ...] = ()
    is_sum: bool = False
    # An integrand, of which the formula is a constant multiple, and how its integral or sum was found.
    record: tuple[Expr, WorkedIntegral] | None = None
    # Of the point of a table whose product this is.
    mass: Expr | None = None

    def times(self, factor: Expr) -> Summand:
        return self._replace(formula=factor * self.formula)

    @property
    def value(self) -> Expr | None:
        """None if it was not recorded."""
        if not self.limits:
            return self.formula
        multiple = self._multiple()
        return None if multiple is None or self.record is None else multiple * self.record[1].value

    @property
    def antiderivative(self) -> Expr | None:
        multiple, found = self._multiple(), self.record and self.record[1].antiderivative
        return None if multiple is None or not found else multiple * found()

    def _multiple(self) -> Expr | None:
        if self.record is None or self.record[0] is S.Zero:
            return None
        x = self.limits[0][0]
        (scale, shape), (unit, recorded) = separate(self.formula, x, Mul), separate(self.record[0], x, Mul)
        multiple = scale / unit if shape == recorded else factored(self.formula / self.record[0])
        return None if depends(multiple, x) else multiple


@dataclass(frozen=True)
class Mean:
    """A value, the integrals and sums that add up to it, and the steps to the variables that those are written in."""

    value: Expr
    summands: tuple[Summand, ...] = ()
    steps: tuple[Block, ...] = ()

    @classmethod
    def added(cls, means: Sequence[Mean]) -> Mean:
        """The sum of some finite means."""
        summands = tuple(summand for mean in means for summand in mean.summands)
        steps = tuple(block for mean in means for block in mean.steps)
        return cls(tidy(Add(*(mean.value for mean in means))), summands, steps)


class Extreme(NamedTuple):
    """A value that a formula takes or tends to, and the point at which it does, if that is known."""

    value: Expr
    point: object = None


class Distribution(ABC):
    """A valid law, for numbers or for one case of its parameters.

    A formula or a condition may hold the features and each part's `weight`, and must then keep its value when all the
    weights are scaled alike. So `weight(0)/total_weight(2)` is the chance that a point is from the first of two parts.
    """

    features: tuple[Symbol, ...]
    parts: int

    @abstractmethod
    def expect(self, f: Expr, *where: Condition, bounded: bool = False) -> Mean:
        """The mean of `f` times the indicator that all the conditions hold. It may be infinite.

        A caller who knows `f` to be `bounded` spares the proof of convergence.
        """

    @abstractmethod
    def region(self, *where: Condition) -> Region:
        """The points of the support at which all the conditions hold."""

    @abstractmethod
    def boundary(self, choice: Expr) -> Region:
        """The points at which an `ArgMin` changes its value."""

    @abstractmethod
    def value(self, f: Expr, point: Any) -> Expr:
        """The value at a point of the support: a `Tuple` of numbers, or one of a table's values."""

    @abstractmethod
    def extremes(self, f: Expr) -> list[Extreme]:
        """Candidates for the essential supremum of |f|, which is the largest of their absolute values, or else 0."""

    @property
    @abstractmethod
    def dimension(self) -> int:
        """The number of features that have a density somewhere."""

    def condition_of(self, rule: Basic) -> Basic:
        """A set of points as the condition for lying in it. A condition or a formula stays as it is."""
        if not isinstance(rule, Set):
            return rule
        return rule.as_relational(*self.features) if len(self.features) == 1 else rule.contains(Tuple(*self.features))


def sum_of_means(values: Iterable[Expr], f: Expr) -> Expr:
    """The sum of the means of `f` over disjoint regions, which may be infinite."""
    listed = list(values)
    if S.Infinity in listed and S.NegativeInfinity in listed:
        raise InvalidInput(f"the mean of {brief(f)} has no value: its positive and its negative part both diverge")
    return next((value for value in listed if value in (S.Infinity, S.NegativeInfinity)), Add(*listed))


def outside_the_support(point: object) -> InvalidInput:
    return InvalidInput(f"the point {brief(point)} lies outside the support")

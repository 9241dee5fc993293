"""The interface between the kinds of model and the questions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass

from sympy import Expr, S, Symbol

from marginsym.exact.series import Term, limit
from marginsym.exact.signs.sign import compare
from marginsym.exact.solving.pieces import Undefined, pieces, value_at
from marginsym.geometry.contact import Contact
from marginsym.geometry.costs import Costs
from marginsym.geometry.margin_law import MarginLaw
from marginsym.steps import Block, Letter, Maths, Worked

# The value of eta, in a loss.
ETA = Letter("eta")
# What is paid at a point, as a formula in ETA, given the Bayes label and the rule's label there (0 or 1).
Loss = Callable[[int, int], Expr]
# A SymPy set or, for a table, a frozenset of its labels.
Region = object
# Set while a geometry is built for parameter values that are proved valid. A second proof would only add cases.
known_valid: ContextVar[bool] = ContextVar("marginsym known valid", default=False)


def at_constant(loss: Expr, eta: Expr) -> Expr:
    """A continuous loss at one value of eta, where its formula may need a limit, as 0 log 0 does."""
    try:
        return value_at(loss, ETA, eta)
    except Undefined:
        side = 1 if compare(eta, S.One) < 0 else -1
        beside = pieces(loss, ETA, eta, S.One)[0] if side > 0 else pieces(loss, ETA, S.Zero, eta)[-1]
        return limit(beside.value, ETA, eta, side)


@dataclass(frozen=True)
class SmallMargins:
    """The first terms of P(0 < M <= t) as t falls to 0; none if there is a gap.

    If they are not `sharp`, as for some step functions, only the order of the first one is right.
    """

    terms: tuple[Term, ...]
    sharp: bool = True


class Geometry(ABC):
    """A valid model, for numbers or for one case of its parameters. Its constructor raises `InvalidInput` otherwise.

    The steps of each answer may repeat those of another, and take those of `setting` as read.
    """

    costs: Costs

    @abstractmethod
    def setting(self) -> Iterable[Block]:
        """What is given, and why it is a valid model."""

    @abstractmethod
    def support(self) -> Region: ...

    def undecided_points(self) -> list[Expr]:
        """The points at which the Bayes decision is a convention: eta has no value, or a class density jumps."""
        return []

    @abstractmethod
    def threshold_set(self) -> Worked[Region]: ...

    @abstractmethod
    def contacts(self) -> Worked[list[Contact]]: ...

    @abstractmethod
    def bayes_region(self) -> Worked[Region]: ...

    @abstractmethod
    def decision_boundary(self) -> Worked[Region]: ...

    @abstractmethod
    def tie_mass(self) -> Worked[Expr]: ...

    @abstractmethod
    def margin_gap(self) -> Worked[Expr]: ...

    @abstractmethod
    def margin_law(self, t: Expr) -> Worked[MarginLaw]:
        """The steps call the level `t`. If that is a number, they derive the one case that it falls in, and the
        result need be right at that level alone."""

    @abstractmethod
    def small_margins(self, t: Symbol, terms: int) -> Worked[SmallMargins]: ...

    def leading_power(self, t: Symbol) -> Worked[SmallMargins]:
        """For the exponent alone. If the term is not sharp, it may also lack a logarithm."""
        return self.small_margins(t, 1)

    @abstractmethod
    def expectation(self, loss: Loss, name: Maths, rule: object = None) -> Worked[Expr]:
        """The mean loss of a rule, which is the Bayes rule if None. The steps write `name` left of the equals sign."""

    @abstractmethod
    def comparison(self, rule: object) -> Iterable[Block]:
        """Where a rule predicts 1, and where it disagrees with the Bayes rule."""

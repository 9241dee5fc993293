"""The interface between the kinds of model and the questions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable

from sympy import Expr, Symbol

from marginsym.decision.contact import Contact
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Region
from marginsym.probability.margin_law import MarginLaw
from marginsym.probability.statistic import Loss, SmallMargins
from marginsym.steps import Block, Maths, Worked


class MarginGeometry(ABC):
    """The margin of a valid model, for numbers or for one case of its parameters.

    The steps of each answer may repeat those of another, and take the statement of the model as read.
    """

    cut: Cut

    @abstractmethod
    def threshold_set(self) -> Worked[Region]: ...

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


class Geometry(MarginGeometry):
    """Eta against its threshold, for two actions. The constructor raises `InvalidInput` unless the model is valid."""

    @abstractmethod
    def setting(self) -> Iterable[Block]:
        """What is given, and why it is a valid model."""

    @abstractmethod
    def support(self) -> Region: ...

    def undecided_points(self) -> list[Expr]:
        """The points at which the Bayes decision is a convention: eta has no value, or a class density jumps."""
        return []

    @abstractmethod
    def contacts(self) -> Worked[list[Contact]]: ...

    @abstractmethod
    def bayes_region(self) -> Worked[Region]: ...

    @abstractmethod
    def decision_boundary(self) -> Worked[Region]: ...

    @abstractmethod
    def expectation(self, loss: Loss, name: Maths, rule: object = None) -> Worked[Expr]:
        """The mean loss of a rule, which is the Bayes rule if None. The steps write `name` left of the equals sign."""

    def rule_region(self, rule: object) -> Iterable[Block]:
        """Where a rule predicts 1. Its risk needs no more."""
        return self.comparison(rule)

    @abstractmethod
    def comparison(self, rule: object) -> Iterable[Block]:
        """Where a rule predicts 1, and where it disagrees with the Bayes rule."""

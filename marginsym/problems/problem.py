"""A model as the user posed it, with its parameters still open. Each kind of model adds its own `geometry`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sympy import Expr, Symbol

from marginsym.cells import Cell, explore, root_cell
from marginsym.errors import InvalidInput
from marginsym.exact.calculus import symbols_of
from marginsym.geometry.base import Geometry
from marginsym.laws import all_features, parameters
from marginsym.probability.cut import Costs
from marginsym.steps import Step


class Problem(ABC):
    @property
    @abstractmethod
    def features(self) -> tuple[Symbol, ...]:
        """The plain symbols in which the geometry and its rules are written."""

    @property
    @abstractmethod
    def parameters(self) -> frozenset[Symbol]: ...

    @abstractmethod
    def eta(self) -> object: ...

    @abstractmethod
    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> Geometry:
        """The geometry with `values` for some of the parameters, within the current scope."""

    def shortened(self, costs: Costs) -> tuple[Problem, Step] | None:
        """A simpler problem that is valid for the same values and has the same law of the margin, and why."""
        return None


@dataclass(frozen=True)
class ByEta(Problem):
    """A formula for eta, and the independent laws of the features."""

    formula: Expr
    laws: tuple[object, ...]

    @property
    def features(self) -> tuple[Symbol, ...]:
        return all_features(self.laws)

    @property
    def parameters(self) -> frozenset[Symbol]:
        return symbols_of(self.formula).difference(self.features).union(*map(parameters, self.laws))

    def eta(self) -> Expr:
        return self.formula


@dataclass(frozen=True)
class ByClasses(Problem):
    """The independent laws of the same features in each class, and P(Y=1)."""

    class0: tuple[object, ...]
    class1: tuple[object, ...]
    prior: Expr

    @property
    def features(self) -> tuple[Symbol, ...]:
        return all_features(self.class0)

    @property
    def parameters(self) -> frozenset[Symbol]:
        return symbols_of(self.prior).union(*map(parameters, self.class0 + self.class1))

    def eta_by_cases(self, posterior: Callable[[Cell], Expr]) -> list[tuple[Cell, Expr]]:
        """Eta on each cell of the parameters on which the laws are valid."""
        outcomes = explore(root_cell(self.parameters), posterior)
        valid = [(cell, eta) for cell, eta in outcomes if not isinstance(eta, InvalidInput)]
        if not valid:
            raise InvalidInput(f"the laws are valid for no value of the parameters; for instance, {outcomes[-1][1]}")
        return valid

"""A model as the user posed it, with its parameters still open. Each kind of feature space completes it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from sympy import Add, Expr, S, Symbol, Tuple

from marginsym.cells import Cell, explore, root_cell
from marginsym.decision.population import Population, check_priors
from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import sign
from marginsym.geometry.base import Geometry
from marginsym.laws import all_features, categories_of, parameters
from marginsym.narration.actions import given_posteriors
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Distribution
from marginsym.probability.statistic import known_valid
from marginsym.steps import Block, Step


class Problem(ABC):
    labels: tuple[Hashable, ...]

    @property
    @abstractmethod
    def features(self) -> tuple[Symbol, ...]:
        """The plain symbols in which its formulas and rules are written."""

    @property
    @abstractmethod
    def parameters(self) -> frozenset[Symbol]: ...

    @property
    def table_values(self) -> Collection[Hashable] | None:
        """All its points, if they are the user's own objects, which SymPy never sees. Sets are then frozensets."""
        return None

    @property
    def categories(self) -> Mapping[Symbol, tuple[Hashable, ...]]:
        """The labels of each categorical feature. Inside, a label is its position among them."""
        return {}

    @abstractmethod
    def posterior(self, label: int) -> Any:
        """A formula in the features or, where the points have names, a dict."""

    @abstractmethod
    def population(self, values: Mapping[Symbol, Expr]) -> Population:
        """With `values` for some of the parameters, within the current scope. It is proved valid."""

    @abstractmethod
    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> Geometry:
        """Eta against its threshold, for two labels, with `values` for some of the parameters. It is proved valid."""

    def has_a_geometry(self, values: Mapping[Symbol, Expr]) -> bool:
        """If not, its `population` answers what it can."""
        return True

    @property
    def is_checked_by_its_geometry(self) -> bool:
        return True

    def shortened(self, cut: Cut) -> tuple[Problem, Step] | None:
        """A simpler problem that is valid for the same values and has the same law of the margin, and why."""
        return None


@dataclass(frozen=True)
class ByPosteriors(Problem):
    """A formula for the posterior of each label, or eta alone, and the independent laws of the features."""

    labels: tuple[Hashable, ...]
    formulas: tuple[Expr, ...]
    laws: tuple[object, ...]

    @classmethod
    def by_eta(cls, eta: Expr, laws: tuple[object, ...]) -> Self:
        return cls((0, 1), (eta,), laws)

    @cached_property
    def posteriors(self) -> tuple[Expr, ...]:
        return (1 - self.eta, self.eta) if len(self.formulas) == 1 else self.formulas

    @cached_property
    def features(self) -> tuple[Symbol, ...]:
        return all_features(self.laws)

    @property
    def parameters(self) -> frozenset[Symbol]:
        return (frozenset().union(*map(symbols_of, self.formulas)) - {*self.features}).union(
            *map(parameters, self.laws)
        )

    @property
    def categories(self) -> Mapping[Symbol, tuple[Hashable, ...]]:
        return categories_of(self.laws)

    @property
    def eta(self) -> Expr:
        return self.formulas[-1]

    def posterior(self, label: int) -> Any:
        return self.posteriors[label]

    @property
    def is_checked_by_its_geometry(self) -> bool:
        return len(self.formulas) == 1 or self.formulas[0] == 1 - self.eta

    @abstractmethod
    def _distribution(self, values: Mapping[Symbol, Expr]) -> tuple[Distribution, Callable[[], Iterable[Block]]]:
        """The proved law of the features, and the steps that describe it."""

    def population(self, values: Mapping[Symbol, Expr]) -> Population:
        distribution, described = self._distribution(values)
        formulas = tuple(formula.xreplace(values) for formula in self.posteriors)
        if not known_valid.get():
            self._prove_posteriors(distribution, Add(*formulas), values)

        def introduction() -> Iterator[Block]:
            yield from described()
            yield given_posteriors(self.labels, formulas, self.features)

        return Population(self.labels, distribution, introduction, formulas)

    def _prove_eta(self, values: Mapping[Symbol, Expr]) -> None:
        self.geometry(Cut(), values)

    def _prove_posteriors(self, distribution: Distribution, total: Expr, values: Mapping[Symbol, Expr]) -> None:
        for label, formula in zip(self.labels, self.posteriors, strict=True):
            try:
                self.by_eta(formula, self.laws)._prove_eta(values)
            except InvalidInput as fault:
                raise InvalidInput(f"for the posterior of {brief(repr(label))}, {fault}") from None
        if not vanishes(total - 1) and sign(distribution.expect(S.One, build.relation(total, "!=", S.One)).value):
            raise InvalidInput(f"the posteriors must sum to 1, but their sum is {brief(tidy(total))}")


@dataclass(frozen=True)
class ByClasses(Problem):
    """For each label, the independent laws of the same features in its class, and its prior."""

    labels: tuple[Hashable, ...]
    classes: tuple[tuple[object, ...], ...]
    priors: tuple[Expr, ...]

    @property
    def features(self) -> tuple[Symbol, ...]:
        return all_features(self.classes[0])

    @property
    def parameters(self) -> frozenset[Symbol]:
        return symbols_of(Tuple(*self.priors)).union(*(parameters(law) for own in self.classes for law in own))

    @property
    def categories(self) -> Mapping[Symbol, tuple[Hashable, ...]]:
        return categories_of(law for own in self.classes for law in own)

    def priors_at(self, values: Mapping[Symbol, Expr]) -> tuple[Expr, ...]:
        found = tuple(prior.xreplace(values) for prior in self.priors)
        check_priors(self.labels, found)
        return found

    def _by_cases(self, posterior: Callable[[Cell], Expr]) -> list[tuple[Cell, Expr]]:
        """A posterior on each cell of the parameters on which the laws are valid."""
        outcomes = explore(root_cell(self.parameters), posterior)
        valid = [(cell, eta) for cell, eta in outcomes if not isinstance(eta, InvalidInput)]
        if not valid:
            raise InvalidInput(f"the laws are valid for no value of the parameters; for instance, {outcomes[-1][1]}")
        return valid

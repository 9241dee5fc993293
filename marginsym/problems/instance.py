"""A model for numbers, or for one case of its parameters: what each question is asked of."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from sympy import Expr, Symbol

from marginsym.decision.actions import Actions
from marginsym.decision.losses import LossTable
from marginsym.decision.population import Population
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.geometry.base import Geometry, MarginGeometry
from marginsym.geometry.lead import LeadGeometry
from marginsym.narration import actions as narration
from marginsym.narration.wording import BINARY_LABELS, costs_and_threshold
from marginsym.probability.cut import Cut
from marginsym.probability.statistic import known_valid
from marginsym.problems.problem import Problem
from marginsym.steps import Block, Maths, Step, as_setup, maths, step


class Instance:
    """The constructor proves it valid, unless it is `known` to be, and raises `InvalidInput` otherwise.

    Where two actions cut eta at a threshold, `costs` says what each error costs, and the `geometry` of eta answers
    most questions. For all models, `actions` answers them from the `population` and the `losses`.
    The margin M is `margin_scale` times what the second-best action loses.
    """

    def __init__(
        self, problem: Problem, values: Mapping[Symbol, Expr], losses: LossTable, margin_scale: Expr, known: bool
    ) -> None:
        self.problem, self.values, self.losses, self.margin_scale = problem, values, losses, margin_scale
        losses.validate()
        self.costs = losses.cut
        with _validity(known):
            if self.costs is None or not problem.is_checked_by_its_geometry:
                vars(self)["population"] = problem.population(values)
            self._geometry = problem.geometry(self.costs.scaled(margin_scale), values) if self.costs else None

    @cached_property
    def population(self) -> Population:
        with _validity(known=True):
            return self.problem.population(self.values)

    @cached_property
    def actions(self) -> Actions:
        return Actions(self.population, self.losses)

    @cached_property
    def margin(self) -> MarginGeometry:
        return self._geometry or LeadGeometry(self.actions, self.margin_scale)

    @property
    def geometry(self) -> Geometry:
        """For a question that only makes sense where eta is cut at a threshold."""
        if self._geometry is None:
            self.require_two_labels()
            if len(self.losses.actions) != 2:
                raise InvalidInput(f"this question is for two actions, but there are {_listed(self.losses.actions)}")
            raise Unsupported("this question needs each of the two actions to be the better one in its own class")
        return self._geometry

    def require_two_labels(self) -> None:
        if len(self.losses.labels) != 2:
            raise InvalidInput(f"this question is for two labels, but there are {_listed(self.losses.labels)}")

    def require_labels_as_actions(self) -> None:
        if set(self.losses.actions) != set(self.losses.labels):
            raise InvalidInput(
                f"this question needs the actions to be the labels, but they are {_listed(self.losses.actions)}"
            )

    @property
    def error_costs(self) -> Cut:
        """For a question that prices the two errors, and nothing else."""
        self.require_labels_as_actions()
        if self.geometry and self.costs and self.losses.prices_errors_only:
            return self.costs
        raise Unsupported("this question needs a loss table in which the right label costs nothing")

    def label_name(self, label: int) -> object:
        """As the steps write it."""
        return BINARY_LABELS[label] if self.costs else self.losses.labels[label]

    def action_name(self, action: int) -> object:
        return BINARY_LABELS[action] if self.costs else self.losses.actions[action]

    def posterior_name(self, label: int) -> Maths:
        return maths("η" if label else "1 − η") if self.costs else narration.posterior(self.losses.labels[label])

    def setting(self) -> list[Block]:
        """What is given, as the setup of a derivation."""
        blocks = list(self._given())
        if self.costs and not any(isinstance(block, Step) and "η" in block.names for block in blocks):
            blocks.insert(0, step("").defining("η", "Write $η$ for the probability that $Y = ⊕$, given the features."))
        return as_setup(blocks)

    def _given(self) -> Iterator[Block]:
        labels = self.losses.labels
        if self.costs is None:
            yield from self.population.introduction()
            yield from narration.losses(self.losses)
            return
        if labels != (0, 1):
            yield step(
                "We write $⊕$ for the label ${one}$, and $⊖$ for ${zero}$.", zero=labels[0], one=labels[1]
            ).defining("⊕⊖")
        yield from self.geometry.setting()
        if self.losses.prices_errors_only:
            yield from costs_and_threshold(self.costs)
        else:
            yield from narration.two_actions(self.losses, self.costs)


def _listed(names: tuple[object, ...]) -> str:
    return f"{len(names)}: {brief(', '.join(map(repr, names)))}"


@contextmanager
def _validity(known: bool) -> Iterator[None]:
    token = known_valid.set(known)
    try:
        yield
    finally:
        known_valid.reset(token)

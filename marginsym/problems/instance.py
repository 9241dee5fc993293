"""A model for numbers, or for one case of its parameters: what each question is asked of."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeGuard, TypeVar

from sympy import Basic, Expr, Symbol

from marginsym.decision.actions import Actions
from marginsym.decision.losses import LossTable
from marginsym.decision.population import Population
from marginsym.decision.rules import partition
from marginsym.errors import InvalidInput, OutOfTime, Unsupported, brief
from marginsym.exact.calculus import symbols_of
from marginsym.geometry.base import Geometry, MarginGeometry
from marginsym.geometry.lead import LeadGeometry
from marginsym.narration import actions as narration
from marginsym.narration.wording import BINARY_LABELS, costs_and_threshold, margin_meaning
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Condition, Mean, Region
from marginsym.probability.statistic import Loss, known_valid
from marginsym.problems.problem import ByClasses, ByPosteriors, Problem
from marginsym.routes.base import OffRoute, Route, Steps, Structure
from marginsym.routes.margin import RoutedMargin
from marginsym.steps import OWN_LABELS, Block, Maths, Step, Worked, as_setup, maths, step

Result = TypeVar("Result")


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
        self.costs = losses.cut if problem.has_a_geometry(values) else None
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
        return RoutedMargin(self._geometry or LeadGeometry(self.actions, self.margin_scale), self.by_route)

    @property
    def geometry(self) -> Geometry:
        """For a question that only makes sense where eta is cut at a threshold."""
        if self._geometry is None:
            self.require_two_labels()
            if len(self.losses.actions) != 2:
                raise InvalidInput(f"this question is for two actions, but there are {_listed(self.losses.actions)}")
            if self.losses.cut:
                raise Unsupported("beside other features, a count must take finitely many values for this question")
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

    @cached_property
    def structure(self) -> Structure:
        """Of a model that is given by laws."""
        # The routes take a while to load, which a plain answer need not wait for.
        from marginsym.problems.structure import sources_of

        problem, losses = self.problem, self.losses
        assert isinstance(problem, ByClasses | ByPosteriors)
        return Structure(
            problem.features,
            sources_of(problem, self.values),
            problem.eta.xreplace(self.values) if isinstance(problem, ByPosteriors) else None,
            losses,
            self.costs and self.costs.scaled(self.margin_scale),
            self.margin_scale,
            [*map(self.label_name, range(len(losses.labels)))],
            [*map(self.action_name, range(len(losses.actions)))] if losses.actions == losses.labels else losses.actions,
            self._region,
            lambda: self.actions,
            self._geometry,
        )

    @cached_property
    def route(self) -> Route | None:
        """The textbook's way with a model of this structure, if it has one of its own."""
        problem = self.problem
        if not isinstance(problem, ByClasses | ByPosteriors):
            return None
        if isinstance(problem, ByPosteriors) and (len(problem.features) == 1 or self.costs is None):
            return None
        from marginsym.routes.choice import route_for
        from marginsym.routes.count_line import one_count

        return route_for(self.structure) or (one_count(self.structure) if problem.parameters else None)

    def _region(self, rule: object, action: int) -> Region:
        if self._geometry is not None and rule is None and action == 1:
            return self._geometry.bayes_region().result
        return self.population.distribution.region(partition(self.actions, rule)[action])

    def by_route(self, worked: Worked[Result], tell: Callable[[Route, Any], Steps]) -> Worked[Result]:
        """The engine's answer, with the steps that the route tells from it or, if it cannot, with the engine's own."""

        def steps() -> Steps:
            if self.route is None:
                return worked.steps()
            try:
                return tuple(tell(self.route, worked.result))
            except OutOfTime:
                raise
            except (OffRoute, Unsupported):
                return *self._setting_off_the_route(), *worked.steps()

        return Worked(worked.result, steps)

    def off_the_route(self, worked: Worked[Result]) -> Worked[Result]:
        """The engine's steps, for a question whose other answers may come `by_route`."""
        return Worked(worked.result, lambda: (*(self._setting_off_the_route() if self.route else ()), *worked.steps()))

    def mean_of(self, name: Maths, loss: Loss, meaning: Callable[[], Steps]) -> Worked[Expr]:
        """The mean of a loss that depends on eta alone, after the steps that give its `meaning`."""
        mean = self.geometry.expectation(loss, name)
        worked = Worked(mean.result, lambda: (*meaning(), *mean.steps()))
        return self.by_route(worked, lambda route, value: route.mean(name, loss, value, meaning()))

    def _setting_off_the_route(self) -> Steps:
        """Normal classes have their log ratio already, on which the engine's log odds can build."""
        from marginsym.routes.normal_line import NormalLine
        from marginsym.routes.normal_space import NormalSpace

        setting = self.derived_setting()
        if isinstance(self.route, NormalSpace):
            with suppress(OffRoute):
                return *self.route.log_ratio(), *setting
        return self.route.with_its_log_ratio(setting) if isinstance(self.route, NormalLine) else setting

    @property
    def has_several_laws(self) -> bool:
        """Whether it is given by the laws of several features."""
        return isinstance(self.problem, ByClasses | ByPosteriors) and len(self.problem.features) > 1

    def as_integrated(self, mean: Mean, f: Expr, where: Condition, given: int | None) -> Mean:
        """The mean of `f` where a condition holds, in a class if one is `given`, with the plainest working."""
        if not (self.has_several_laws and mean.steps and isinstance(where, Basic)):
            return mean
        from marginsym.routes.events import in_the_plane

        return in_the_plane(self.structure, f, where, given, mean)

    def as_on_route(self, value: Result, write: Callable[[Route, Result], Result]) -> Result:
        """An answer in the textbook's form. Only in symbols does that differ from the engine's."""
        has_symbols = isinstance(value, Basic) and symbols_of(value) and isinstance(self.problem, ByClasses)
        return write(self.route, value) if has_symbols and self.route else value

    def setting(self, for_a_route: bool = False) -> list[Block]:
        """What is given, as the setup of a derivation. An answer by a route needs only the statement."""
        if for_a_route and self.route is not None:
            return self._parted_setting()[0]
        blocks = [*self._laws(), *self._losses()]
        if self.costs and not any(map(_defines_eta, blocks)):
            blocks.insert(0, step("").defining("η", "Write $η$ for the probability that $Y = ⊕$, given the features."))
        return as_setup(blocks)

    def statement(self) -> list[Block]:
        """The setting without η, if the model is given by its classes."""
        return self._parted_setting()[0]

    def derived_setting(self) -> list[Block]:
        """What the `statement` leaves out."""
        return self._parted_setting()[1]

    @property
    def writes_densities(self) -> bool:
        """Whether f₀ and f₁ are written out, in the `statement` or by `class_densities`.

        With several features, those that the setting writes are the densities of only one of them.
        """
        blocks = (*self.statement(), *self.derived_setting())
        return not self.has_several_laws and any(map(_writes_densities, blocks))

    def class_densities(self) -> list[Block]:
        """The step that writes out the densities f₀ and f₁, where the `statement` only names their laws."""
        blocks = self.derived_setting() if self.writes_densities else []
        return [replace(block, is_optional=False) for block in blocks if _writes_densities(block)]

    def _parted_setting(self) -> tuple[list[Block], list[Block]]:
        """The statement of the model, and what only the engine's steps need: η, if classes are given, and its uses."""
        if not isinstance(self.problem, ByClasses):
            return self.setting(), []
        laws = list(self._laws())
        stated = next((place for place, block in enumerate(laws) if _is_derived(block)), len(laws))
        losses = [(isinstance(block, Step) and "η" in block.text, block) for block in self._losses()]
        return (
            as_setup([*laws[:stated], *(block for uses_eta, block in losses if not uses_eta)]),
            as_setup([*laws[stated:], *(block for uses_eta, block in losses if uses_eta)]),
        )

    def _laws(self) -> Iterator[Block]:
        """The steps that state the laws of the features and the label, after naming labels other than 0 and 1."""
        labels = self.losses.labels
        if self.losses.cut and labels != (0, 1):
            text = "The labels are $⊖$ and $⊕$, and $⊕$ counts as positive."
            yield step(text, **{OWN_LABELS: labels}).defining("⊕⊖")
        yield from self.geometry.setting() if self.costs else self.population.introduction()

    def _losses(self) -> Iterator[Block]:
        if self.costs is None:
            return narration.losses(self.losses)
        if self.losses.prices_errors_only:
            return chain(costs_and_threshold(self.costs), margin_meaning(self.costs, self.margin_scale))
        return narration.two_actions(self.losses, self.costs)


def _defines_eta(block: Block) -> bool:
    return isinstance(block, Step) and "η" in block.names


def _writes_densities(block: Block) -> TypeGuard[Step]:
    return isinstance(block, Step) and block.names == "f" and bool(block.display)


def _is_derived(block: Block) -> bool:
    return _defines_eta(block) or (isinstance(block, Step) and block.is_optional)


def _listed(names: tuple[object, ...]) -> str:
    return f"{len(names)}: {brief(', '.join(map(repr, names)))}"


@contextmanager
def _validity(known: bool) -> Iterator[None]:
    token = known_valid.set(known)
    try:
        yield
    finally:
        known_valid.reset(token)

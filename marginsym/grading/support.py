"""Where an answer is judged: within the support and, for a decision, apart from the ties."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from sympy import Basic, Complement, Expr, Piecewise, S

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.forms import build
from marginsym.grading.task import Task
from marginsym.posing.arguments import read_argument
from marginsym.probability.distribution import Region
from marginsym.problems.instance import Instance
from marginsym.questions.margins import threshold_set
from marginsym.questions.pointwise import conditional_regret
from marginsym.questions.question import question
from marginsym.questions.risks import excess_risk
from marginsym.registry import AnswerKind
from marginsym.steps import Worked


@question("the support")
def support(instance: Instance) -> Worked[Region]:
    return Worked(instance.geometry.support() if instance.costs else instance.population.distribution.region())


@question("the support")
def _decided_support(instance: Instance) -> Worked[Region]:
    """Without the points at which the Bayes decision is a convention."""
    whole, points = support(instance).result, instance.geometry.undecided_points() if instance.costs else []
    return Worked(Complement(whole, build.points(points), evaluate=False) if points else whole)


def within_of(task: Task) -> Any:
    if task.model is None:
        return S.UniversalSet
    return task.family.ask(_decided_support if task.kind is AnswerKind.DECISION_REGION else support).result


def ties_of(task: Task) -> Any:
    """The points at which a Bayes rule may take either label."""
    return task.family.ask(threshold_set).result if task.kind is AnswerKind.DECISION_REGION else S.EmptySet


def excused_labels(task: Task) -> frozenset[Any]:
    """The values of a table that a Bayes region may hold or lack: its ties, and those that never occur."""
    if task.model is None or task.kind is not AnswerKind.DECISION_REGION:
        return frozenset()
    try:
        return ties_of(task) | (frozenset(task.family.problem.table_values or ()) - task.family.ask(support).result)
    except Unsupported:  # they depend on a parameter
        return frozenset()


def excess_risk_across_jumps(region: Basic, task: Task) -> Expr | None:
    """For a Bayes region in several features where η jumps, whose edges may go either way. Otherwise None."""
    is_in_space = task.kind is AnswerKind.DECISION_REGION and len(task.features) > 1
    if (
        is_in_space
        and task.model is not None
        and len(task.model.actions) == len(task.model.labels) == 2
        and task.model.eta.has(Piecewise)
    ):
        with suppress(InvalidInput, Unsupported):
            return task.family.ask(excess_risk, rule=read_argument(task.family, "rule", region)).result
    return None


def margin_of_decision(task: Task) -> Expr:
    """What the worse label costs more, for a decision at one point."""
    return conditional_regret(label=0, **task.arguments) + conditional_regret(label=1, **task.arguments)

"""Where an answer is judged: within the support and, for a decision, apart from the ties."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from sympy import (
    Add,
    And,
    Basic,
    Complement,
    ConditionSet,
    Eq,
    Expr,
    Interval,
    Not,
    Or,
    Piecewise,
    S,
    Symbol,
    Tuple,
    Union,
    default_sort_key,
    floor,
)
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import is_infinite
from marginsym.grading.task import Task
from marginsym.posing.arguments import as_a_condition, read_argument
from marginsym.probability.distribution import Condition, Region
from marginsym.problems.instance import Instance
from marginsym.questions.formulas import lead_of
from marginsym.questions.margins import threshold_set
from marginsym.questions.pointwise import conditional_regret
from marginsym.questions.probabilities import probability
from marginsym.questions.question import question
from marginsym.questions.risks import excess_risk
from marginsym.registry import REGIONS_OF_RULES, AnswerKind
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


@question("the ties")
def _ties(instance: Instance, action: int) -> Worked[Region]:
    if instance.costs:
        return threshold_set(instance)
    return Worked(instance.population.distribution.region(instance.actions.is_tied_for_best(action)))


def ties_of(task: Task) -> Any:
    """The points that the region of a rule may hold or lack: where its action ties for the best, and idle edges."""
    if task.kind not in REGIONS_OF_RULES:
        return S.EmptySet
    if task.kind is AnswerKind.REGION_OF_A_RULE:
        return frozenset() if isinstance(task.right, frozenset) else _idle_edges(task)
    ties = task.family.ask(_ties, action=task.action).result
    if isinstance(ties, frozenset):
        return ties
    if task.is_mistaken and len(task.features) > 1:
        return _idle_edges(task)
    if (task.family.losses.cut and not task.is_mistaken) or len(task.features) > 1:
        return ties
    return _with_points(ties, _idle_edges(task))


def _with_points(region: Basic, points: Basic) -> Basic:
    if isinstance(region, Piecewise):
        return build.cases([(_with_points(part, points), holds) for part, holds in (row.args for row in region.args)])
    return Union(region, points, evaluate=False)


def _edges(value: Basic, features: Sequence[Symbol]) -> list[Boolean]:
    """An equation for each end of an interval in a set or a formula, and for each inequality in the features."""
    ends = {end for part in value.atoms(Interval) for end in part.args[:2] if not is_infinite(end)}
    sides = [(features[0], end) for end in ends if len(features) == 1]
    sides += [own.args for own in value.atoms(Relational) if own.rel_op not in ("==", "!=") and own.has(*features)]
    return [build.relation(left, "==", right) for left, right in sorted(sides, key=default_sort_key)]


def _is_null(task: Task, event: Boolean) -> bool:
    with suppress(InvalidInput, Unsupported):
        return bool(task.family.ask(probability, event=event).result == 0)
    return False


def _idle_edges(task: Task) -> Basic:
    """Those of the right region that have the probability 0."""
    features = task.features
    idle = [edge for edge in _edges(task.right, features) if _is_null(task, edge)]
    if len(features) == 1:
        return build.points([edge.rhs for edge in idle if edge.lhs == features[0]])
    return ConditionSet(Tuple(*features), build.connected(Or, idle), S.Reals ** len(features))


def where_a_formula_counts(task: Task) -> tuple[Boolean, dict[Symbol, Expr]]:
    """For a formula in the features: the support less the formula's idle edges, and symbols for whole features."""
    features, whole = task.features, within_of(task)
    if isinstance(whole, Piecewise):
        inside = Or(*(And(holds, as_a_condition(task.family, part)) for part, holds in _disjoint(whole)))
    else:
        inside = as_a_condition(task.family, whole)
    edges = [Not(edge) for edge in _edges(Tuple(task.right, whole), features) if _is_null(task, edge)]
    counts = {x: Symbol(x.name, integer=True) for x in features if Eq(floor(x), x) in And.make_args(inside)}
    counts |= {x: Symbol(x.name, integer=True) for x in features if Eq(x, floor(x)) in And.make_args(inside)}
    return And(inside, *edges).xreplace(counts), counts


def _disjoint(cases: Piecewise) -> Iterator[tuple[Basic, Boolean]]:
    earlier: list[Boolean] = []
    for part, holds in (row.args for row in cases.args):
        yield part, And(holds, *earlier)
        earlier.append(Not(holds))


@question("the event")
def _region(instance: Instance, event: Condition) -> Worked[Region]:
    distribution = instance.population.distribution
    return Worked(event if isinstance(event, frozenset) else distribution.region(distribution.condition_of(event)))


def values_where(event: object, task: Task) -> frozenset[Any]:
    """The values of categorical features that are listed, or that meet a condition."""
    return task.family.ask(_region, event=read_argument(task.family, "event", event)).result


def excused_labels(task: Task) -> frozenset[Any]:
    """The values of a table that a Bayes region may hold or lack: its ties, and those that never occur."""
    if task.model is None or task.kind not in REGIONS_OF_RULES:
        return frozenset()
    try:
        return ties_of(task) | (frozenset(task.family.problem.table_values or ()) - task.family.ask(support).result)
    except Unsupported:  # they depend on a parameter
        return frozenset()


@question("the probability of a difference")
def _mass_apart(instance: Instance, event: Boolean, action: int) -> Worked[Expr]:
    """Of the points, ties aside, at which a region differs from the Bayes region of an action."""
    actions, distribution = instance.actions, instance.population.distribution
    own, best, tied = distribution.condition_of(event), actions.bayes_rule[action], actions.is_tied_for_best(action)
    sides = [(own, Not(best)), (Not(own), best)]
    return Worked(Add(*(distribution.expect(S.One, *side, Not(tied), bounded=True).value for side in sides)))


def mass_in_error(region: Basic, task: Task) -> Expr | None:
    """What is 0 just if a Bayes region is right, for several features where a posterior jumps. Otherwise None.

    There an edge may go either way, so no single point refutes an answer.
    """
    if task.kind is not AnswerKind.DECISION_REGION or task.model is None or len(task.features) < 2:
        return None
    family = task.family
    with suppress(InvalidInput, Unsupported):
        if any(family.problem.posterior(label).has(Piecewise) for label in range(1, len(task.model.labels))):
            if family.losses.cut and task.action == 1:
                return family.ask(excess_risk, rule=read_argument(family, "rule", region)).result
            return family.ask(_mass_apart, event=read_argument(family, "event", region), action=task.action).result
    return None


def margin_of_decision(task: Task) -> Expr:
    """What the second-best action costs more, for a decision at one point."""
    if task.model is None:
        return conditional_regret(label=0, **task.arguments) + conditional_regret(label=1, **task.arguments)
    risks = [task.model.conditional_risk(action, **task.arguments) for action in task.model.actions]
    return lead_of(risks)

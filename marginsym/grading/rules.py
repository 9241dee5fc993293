"""Answers that are a rule with any actions, or one of those actions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from sympy import Expr, S

from marginsym.decision.rules import first_that_holds
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.signs.sign import known_sign
from marginsym.exact.solving.partial import value_of
from marginsym.grading.compare.values import with_values
from marginsym.grading.task import Task
from marginsym.grading.verdict import Verdict
from marginsym.posing.arguments import as_a_condition, family_of_rules
from marginsym.posing.recipe import place_of
from marginsym.questions.best_rule import best_rule
from marginsym.questions.risks import risk
from marginsym.reading.rules import action_named, rule_cases
from marginsym.registry import AnswerKind

# An action's position, and where it is taken, as text or as an object. None is all that is left.
NumberedAction = tuple[int, object]


def cases_in(answer: object, task: Task) -> Sequence[NumberedAction] | None:
    """The cases of an answer that gives a Bayes region as a rule. The grammar itself reads rules with 0 and 1."""
    if task.model is None or task.kind is not AnswerKind.DECISION_REGION:
        return None
    actions, values = task.model.actions, task.family.problem.table_values
    if isinstance(answer, Mapping) and values is not None and set(answer) == set(values) != set(actions):
        return [(place_of(action, actions, "action"), {value}) for value, action in answer.items()]
    if isinstance(answer, Mapping):
        return [(place_of(a, actions, "action"), None if own in (True,) else own) for a, own in answer.items()]
    return rule_cases(answer, actions) if isinstance(answer, str) and actions != (0, 1) else None


def is_a_whole_rule(answer: object, task: Task) -> bool:
    """Such an answer is judged on the region of every action."""
    if len({action for action, _ in cases_in(answer, task) or ()}) > 1:
        return True
    if task.wants_a_rule and task.model is not None and not cases_in(answer, task):
        first, *_, last = task.model.actions
        raise InvalidInput(f"the answer must be a rule with its actions, such as '{first} if x < 0, else {last}'")
    return task.wants_a_rule


def region_of_action(cases: Sequence[NumberedAction], task: Task, read: Callable[[object], Any]) -> Any:
    """Where the rule takes the task's action. `read` gives a condition, a set or the values of a table."""
    family = task.family
    if (values := family.problem.table_values) is not None:
        events = [(action, values if own is None else read(own)) for action, own in cases]
        taken = {value: action for action, event in reversed(events) for value in event}
        return frozenset(value for value, action in taken.items() if action == task.action)
    conditions = [(action, S.true if own is None else as_a_condition(family, read(own))) for action, own in cases]
    return first_that_holds(conditions, len(family.losses.actions))[task.action]


def verdict_on_action(answer: object, task: Task, reveal: bool) -> Verdict:
    """For the decision at a point. Every action of least conditional risk is right."""
    model, at = task.model, task.arguments["at"]
    assert model is not None
    given = _action_in(answer, model.actions)
    if (
        given == task.right
        or known_sign(model.conditional_risk(given, at) - model.conditional_risk(task.right, at)) == 0
    ):
        return Verdict("correct", "This is correct.", given)
    shown = f"; the answer is {task.right}" if reveal else ""
    return Verdict("incorrect", f"This is not right: another action has a smaller conditional risk{shown}.", given)


def as_another_minimiser(found: Verdict, task: Task) -> Verdict:
    """Values that differ from ours may give a rule of the family with the same least risk."""
    model, keys = task.model, task.right.keys
    if model is None or len(found.read_as) != len(keys) or not all(isinstance(own, Expr) for own in found.read_as):
        return found
    family, arguments = family_of_rules(task.family, task.arguments["rule"], [task.arguments["over"]])
    values = dict(zip(arguments["over"], found.read_as, strict=True))
    are_allowed = not any(
        getattr(value, f"is_{fact}") == (not holds)
        for x, value in values.items()
        for fact, holds in x.assumptions0.items()
    )
    with suppress(InvalidInput, Unsupported):
        if are_allowed and value_of(with_values(arguments["allowed"], values)) is S.true:
            own = family.ask(risk, rule=with_values(arguments["rule"], values)).result
            if known_sign(own - family.ask(best_rule, **arguments).result.risk) == 0:
                return Verdict("correct", "This is correct.", found.read_as, worked_out=found.worked_out)
    return found


def _action_in(answer: object, actions: tuple[Hashable, ...]) -> Hashable:
    place = action_named(answer, actions) if isinstance(answer, str) else place_of(answer, actions, "action")
    if place is None:
        known = brief(", ".join(map(str, actions)))
        raise InvalidInput(f"the answer must be one of the actions {known}, not '{brief(answer, 40)}'")
    return actions[place]

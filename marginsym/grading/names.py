"""Names in an answer that its question does not know."""

from __future__ import annotations

from sympy import Basic, Set, Symbol

from marginsym.errors import InvalidInput
from marginsym.exact.calculus import symbols_of
from marginsym.grading.task import Task, is_a_condition, is_a_set
from marginsym.reading.syntax.vocabulary import name_key
from marginsym.registry import AnswerKind
from marginsym.render.derivation import plain_text

# Beside a model these name its other quantities, so `η ≥ 1/2` is the definition and no answer.
_OF_A_MODEL = ("eta", "M", "Y")


def renaming(value: Basic, task: Task) -> dict[Basic, Basic]:
    """A sole unknown name stands for the question's one variable, if that is absent. Any other is refused."""
    # A dummy is ours, and stands for a decimal.
    unknown = sorted((s for s in symbols_of(value) - set(task.symbols.values()) if not s.is_Dummy), key=str)
    if not unknown:
        return {}
    variables, name = _variables(task), unknown[0]
    is_free = len(unknown) == 1 and not (task.model is not None and name_key(name.name) in _OF_A_MODEL)
    if is_free and not is_a_set(value):
        if len(variables) == 1 and variables[0] not in symbols_of(value):
            return {name: variables[0]}
        if not variables and is_a_set(task.right):
            # A set of numbers that comes without its model has no name for its points.
            return {}
    names = " and ".join(map(plain_text, unknown))
    raise InvalidInput(f"the question does not know the name{'s' * (len(unknown) > 1)} {names}; {_advice(task, value)}")


def foreign_symbols(value: object, task: Task) -> frozenset[Symbol]:
    """The features in a formula that cannot depend on them."""
    if not isinstance(value, Basic) or not isinstance(task.right, Basic) or is_a_set(task.right):
        return frozenset()
    if task.kind is AnswerKind.FORMULA_IN_FEATURES and task.arguments.get("at") is None:
        return frozenset()
    return symbols_of(value).intersection(task.features) - symbols_of(task.right)


def _variables(task: Task) -> tuple[Symbol, ...]:
    """What the answer is a function of. The parameters of a model are not among them."""
    if is_a_set(task.right):
        return task.features
    if task.level is not None:
        return (task.level,)
    return tuple(task.symbols.values()) if task.model is None else ()


def _advice(task: Task, value: Basic) -> str:
    if is_a_set(task.right) and task.features:
        index = ", and an index needs its range, as in k ∈ Z" * isinstance(value, Set)
        return f"the answer must be a set or a condition on {', '.join(map(plain_text, task.features))}{index}"
    allowed = sorted(plain_text(symbol) for symbol in task.symbols.values() if symbol not in task.features)
    if allowed:
        return f"the answer may use {', '.join(allowed)}"
    return "the answer must be " + ("yes or no" if is_a_condition(task.right) else "a number")

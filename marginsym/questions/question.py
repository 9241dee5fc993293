"""A question: a function of an instance of any model, and all that the rest of the package knows about it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from sympy import Expr, S

from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import RELATIONS, compare
from marginsym.problems.instance import Instance
from marginsym.questions.arguments import ARGUMENTS
from marginsym.steps import Block, Maths, Role, Worked, plays

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Question(Generic[Arguments, Result]):
    work: Callable[Concatenate[Instance, Arguments], Worked[Result]]
    # The answer in prose, such as "the Bayes risk".
    noun: str
    # The display that states the answer: a template with `{result}`, or a function of that and the call.
    # None if the result is not the answer as the user sees it.
    statement: str | Callable[..., Maths] | None = "{result}"
    # Whether all models with the same law of the margin have the same answer.
    of_the_margin: bool = False
    # The argument whose symbol is no parameter, such as t in P(M <= t), or the score in a loss.
    variable: str | None = None
    # If the answer is a supremum, the name of its kind in `questions.deferred`.
    supremum: str = ""
    # Whether all its steps come `by_route`, so that they need only the statement of the model before them.
    has_routes: bool = False
    # Whether the steps rely on η, where the model is given by its classes.
    needs_eta: bool = True
    # Whether the answer depends on the priors, where those are given.
    needs_priors: bool = True
    # The argument whose ends are trivial. If it holds a symbol, the derivation takes it to lie between them.
    inner: str | None = None
    # Steps that lead to the answer for all values of the parameters without cases, if the model allows them.
    at_once: Callable[[Instance, Any], list[Block] | None] | None = None

    def __call__(self, instance: Instance, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Worked[Result]:
        for name, value in kwargs.items():
            if isinstance(value, Expr) and not (name == self.variable and symbols_of(value)):
                check_limits(name, value)
        return self.work(instance, *args, **kwargs)

    @cached_property
    def optional(self) -> frozenset[str]:
        """The arguments for which None stands for the default."""
        return frozenset(name for name, own in signature(self.work).parameters.items() if own.default is None)

    def setting(self, instance: Instance) -> list[Block]:
        blocks = instance.setting(self.has_routes) if self.needs_eta else instance.statement()
        return [block for block in blocks if self.needs_priors or not plays(block, Role.STATES_PRIORS)]

    def is_at_a_trivial_end(self, arguments: Mapping[str, Any], on_a_cell: Callable[[Expr], Expr]) -> bool:
        if self.inner is None:
            return False
        return any(on_a_cell(arguments[self.inner]) == end for _, end in ARGUMENTS[self.inner].limits)

    def stated(self, result: object, instance: Instance, **arguments: Any) -> Maths | None:
        if isinstance(self.statement, str):
            return Maths(self.statement, {"result": result})
        return self.statement and self.statement(result, instance, **arguments)


def question(
    noun: str, statement: str | Callable[..., Maths] | None = "{result}", **traits: Any
) -> Callable[[Callable[Concatenate[Instance, Arguments], Worked[Result]]], Question[Arguments, Result]]:
    """Make a `Question` of a function. Each of its arguments must be in `ARGUMENTS`."""
    return lambda work: Question(work, noun, statement, **traits)


def check_limits(name: str, value: Expr) -> None:
    """With parameters, this sets apart the values at which an argument is out of its range."""
    argument = ARGUMENTS[name]
    if not all(compare(value, S(end)) in RELATIONS[relation] for relation, end in argument.limits):
        raise InvalidInput(f"{name} {argument.needs}, but it is {brief(value)}")

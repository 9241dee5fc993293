"""A question: a function of any geometry, and what a derivation calls its answer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from marginsym.geometry.base import Geometry
from marginsym.steps import Maths, Worked

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Question(Generic[Arguments, Result]):
    work: Callable[Concatenate[Geometry, Arguments], Worked[Result]]
    # The answer in prose, such as "the Bayes risk".
    noun: str
    # The display that states the answer: a template with `{result}`, or a function of that and the arguments.
    statement: str | Callable[..., Maths]
    # Whether all models with the same law of the margin have the same answer.
    of_the_margin: bool
    # The argument whose symbol is no parameter, such as t in P(M <= t), or the score in a loss.
    variable: str | None

    def __call__(self, geometry: Geometry, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Worked[Result]:
        return self.work(geometry, *args, **kwargs)

    def stated(self, result: object, **arguments: Any) -> Maths:
        if isinstance(self.statement, str):
            return Maths(self.statement, {"result": result})
        return self.statement(result, **arguments)


def question(
    noun: str,
    statement: str | Callable[..., Maths] = "{result}",
    *,
    of_the_margin: bool = False,
    variable: str | None = None,
) -> Callable[[Callable[Concatenate[Geometry, Arguments], Worked[Result]]], Question[Arguments, Result]]:
    return lambda work: Question(work, noun, statement, of_the_margin, variable)

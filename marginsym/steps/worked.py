"""A result together with its steps."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar

from marginsym.limits import guarded
from marginsym.steps.blocks import Block

Result = TypeVar("Result", covariant=True)


Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Worked(Generic[Result]):
    """A result, and its steps, which are built only when they are asked for."""

    result: Result
    steps: Callable[[], Iterable[Block]] = tuple


def explainable(work: Callable[Arguments, Worked[Result]]) -> Callable[Arguments, Result]:
    """Make a public function that returns the result alone. `explain` finds the steps under its `worked`."""

    @functools.wraps(work)
    def answer(*args: Any, **kwargs: Any) -> Result:
        return guarded(lambda: work(*args, **kwargs).result)

    answer.worked = work  # type: ignore[attr-defined]
    return answer

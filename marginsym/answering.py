"""The way from a function that returns its steps to a public question that returns its answer."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, ParamSpec, TypeVar

from sympy import Basic

from marginsym.exact.forms.hyperbolic import with_hyperbolic_functions
from marginsym.exact.forms.portable import portable
from marginsym.limits import DEFAULT_SECONDS, guarded
from marginsym.steps import Worked

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def explainable(work: Callable[Arguments, Worked[Result]]) -> Callable[Arguments, Result]:
    """A public function or method that returns the result alone. `explain` finds the steps under its `worked`.

    It keeps to the `time_limit` of its first argument, if that has one.
    """

    @functools.wraps(work)
    def answer(*args: Any, **kwargs: Any) -> Result:
        def attempt() -> Any:
            try:
                return handed_over(work(*args, **kwargs).result)
            except TypeError:
                # Binding the arguments beforehand would cost a simple question a twentieth of its time.
                if (mismatch := _mismatch(work, args, kwargs)) is None:
                    raise
                return mismatch

        if isinstance(found := guarded(attempt, _seconds(args)), TypeError):
            raise found
        return found

    answer.worked = work  # type: ignore[attr-defined]
    return answer


def worked_by(question: Any, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Worked[Any]:
    """The steps and the result of a public function or method, in the forms that the engine works with."""
    if (work := getattr(question, "worked", None)) is None:
        return Worked(question(*args, **kwargs))
    args = (question.__self__, *args) if inspect.ismethod(question) else args
    return guarded(lambda: work(*args, **kwargs), _seconds(args))


def _seconds(args: tuple[Any, ...]) -> float | None:
    return getattr(args[0], "time_limit", DEFAULT_SECONDS) if args else DEFAULT_SECONDS


def require_fitting_call(function: Callable[..., object], args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    """Raise Python's own TypeError, which under a guard passes for a bug of ours."""
    if (mismatch := _mismatch(function, args, kwargs)) is not None:
        raise mismatch


def _mismatch(function: Callable[..., object], args: tuple[Any, ...], kwargs: dict[str, Any]) -> TypeError | None:
    try:
        if inspect.ismethod(function):
            args, function = (function.__self__, *args), function.__func__
        inspect.signature(function).bind(*args, **kwargs)
    except TypeError as mismatch:
        return TypeError(f"{getattr(function, 'func', function).__name__}(): {mismatch}")
    return None


def handed_over(answer: Any) -> Any:
    """An answer with each SymPy value in it in its `portable` form."""
    if isinstance(answer, Basic):
        return portable(with_hyperbolic_functions(answer))
    if isinstance(answer, list):
        return [handed_over(member) for member in answer]
    if isinstance(answer, dict):
        return {key: handed_over(value) for key, value in answer.items()}
    if is_dataclass(answer) and not isinstance(answer, type):
        old = {field.name: object.__getattribute__(answer, field.name) for field in fields(answer) if field.init}
        new = handed_over(old)
        return answer if new == old else replace(answer, **new)
    return answer

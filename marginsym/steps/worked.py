"""A result together with its steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from marginsym.steps.blocks import Block

Result = TypeVar("Result", covariant=True)


@dataclass(frozen=True)
class Worked(Generic[Result]):
    """A result, and its steps, which are built only when they are asked for."""

    result: Result
    steps: Callable[[], Iterable[Block]] = tuple

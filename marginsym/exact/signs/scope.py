"""Who decides the sign of an expression with parameters in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from sympy import Expr

from marginsym.errors import Unsupported


class Contradiction(Unsupported):
    """Two signs that were both proved cannot both hold, so no parameter values are left in the scope."""


class Scope(Protocol):
    """A set of parameter values. Where a sign is not the same on all of it, `sign` abandons the computation with an
    exception that is no `Exception`, and whoever opened the scope runs it again on each part."""

    def sign(self, expr: Expr) -> int: ...

    def steady_sign(self, expr: Expr) -> int:
        """The sign of what the caller has proved to be continuous and nowhere 0 on this scope."""

    def known_sign(self, expr: Expr) -> int | None:
        """The sign if it is cheaply proved to be the same throughout. This never splits the scope."""


current: ContextVar[Scope | None] = ContextVar("marginsym scope", default=None)


@contextmanager
def within(scope: Scope | None) -> Iterator[None]:
    """Let `scope` decide the signs of parameters in this block."""
    token = current.set(scope)
    try:
        yield
    finally:
        current.reset(token)

"""Where an antiderivative is sought. Each method works near one point, and the whole interval is checked at the end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from sympy import Expr, Symbol, log

from marginsym.errors import Unsupported, brief
from marginsym.exact.calculus import substitute
from marginsym.exact.sign import known_sign, sign


@dataclass
class Search:
    """What all the branches of one search share."""

    method: Callable[[Expr, Place], Expr | None]
    steps_left: int
    # Set by a change of variable that may break down somewhere in the interval.
    doubtful: bool = False


@dataclass(frozen=True)
class Place:
    x: Symbol
    point: Expr
    search: Search
    depth: int = 0

    def primitive(self, f: Expr) -> Expr | None:
        return self.search.method(f, self)

    def deeper(self) -> Place:
        return replace(self, depth=self.depth + 1)

    def value(self, expr: Expr) -> Expr:
        return substitute(expr, self.x, self.point)

    def sign(self, expr: Expr) -> int:
        """The sign near the point, where `expr` should not vanish."""
        found = sign_of(self.value(expr))
        if not found:
            raise Unsupported(f"{brief(expr)} vanishes at {brief(self.point)}")
        return found

    def log(self, expr: Expr) -> Expr:
        """The logarithm of the absolute value."""
        return log(self.sign(expr) * expr)


def sign_of(expr: Expr) -> int:
    found = known_sign(expr)
    return sign(expr) if found is None else found


def is_zero(expr: Expr) -> bool:
    return not sign_of(expr)

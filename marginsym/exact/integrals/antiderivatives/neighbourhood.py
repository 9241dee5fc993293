"""Where an antiderivative is sought. Each method works near one point, and the whole interval is checked at the end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from sympy import Dummy, Expr, S, Symbol, log

from marginsym.errors import Unsupported, brief
from marginsym.exact.arithmetic import multiplied
from marginsym.exact.calculus import applied, substitute
from marginsym.exact.signs.sign import known_sign, sign

# Substitutions and integrations by parts can undo one another, so their nesting is bounded.
MAX_NESTED_METHODS = 8
# A variable for each depth of the search, and another that is known to be positive.
_VARIABLES = [Dummy(f"u{depth}") for depth in range(MAX_NESTED_METHODS)]
_POSITIVE = [Dummy(f"v{depth}", positive=True) for depth in range(MAX_NESTED_METHODS)]


@dataclass
class AntiderivativeSearch:
    """What all the branches of one search share."""

    method: Callable[[Expr, Neighbourhood], Expr | None]
    steps_left: int
    # Set by a change of variable that may break down somewhere in the interval.
    may_break_down: bool = False


@dataclass(frozen=True)
class Neighbourhood:
    """The variable, and the point near which all signs are taken."""

    x: Symbol
    point: Expr
    search: AntiderivativeSearch
    depth: int = 0

    def antiderivative(self, f: Expr) -> Expr | None:
        return self.search.method(f, self)

    def deeper(self) -> Neighbourhood:
        return replace(self, depth=self.depth + 1)

    def new_variable(self, positive: bool = False) -> Symbol:
        return (_POSITIVE if positive else _VARIABLES)[self.depth]

    def in_variable(self, u: Symbol, g: Expr, integrand: Expr, safe: bool) -> Expr | None:
        """An antiderivative of a function of u = g(x), in terms of u.

        The change is safe if g is analytic, with a slope that is not 0, wherever the old integrand is analytic.
        """
        found = Neighbourhood(u, self.value(g), self.search, self.depth + 1).antiderivative(integrand)
        self.search.may_break_down |= found is not None and not safe
        return found

    def substituted(self, g: Expr, integrand: Expr, safe: bool) -> Expr | None:
        """As `in_variable`, for a function of `new_variable()`, and in terms of x again."""
        u = self.new_variable()
        found = self.in_variable(u, g, integrand, safe)
        return None if found is None else substitute(found, u, g)

    def value(self, expr: Expr) -> Expr:
        return substitute(expr, self.x, self.point)

    def sign(self, expr: Expr) -> int:
        """The sign near the point, where `expr` should not vanish."""
        found = sign(self.value(expr))
        if not found:
            raise Unsupported(f"{brief(expr)} vanishes at {brief(self.point)}")
        return found

    def orientation(self, expr: Expr) -> int | None:
        """The sign near the point, if it comes cheaply and is not 0."""
        return known_sign(self.value(expr)) or None

    def log(self, expr: Expr) -> Expr:
        """The logarithm of the absolute value."""
        return applied(log, multiplied(S(self.sign(expr)), expr))

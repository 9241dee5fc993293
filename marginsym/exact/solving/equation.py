"""What the rules that solve an equation are given, and what they propose."""

from __future__ import annotations

from typing import NamedTuple

from sympy import Dummy, Expr, Symbol

from marginsym.exact.calculus import substitute
from marginsym.exact.forms.reshape import Substitution
from marginsym.exact.signs.sign import steady_sign

# Stands for both sides of an equation, in coefficients that are needed once with each.
LEVEL = Dummy("level")


class Point(NamedTuple):
    """The variable, and a point of the branch on which the equation is solved."""

    x: Symbol
    location: Expr

    def value(self, expr: Expr) -> Expr:
        return substitute(expr, self.x, self.location)

    def sign(self, expr: Expr) -> int:
        """The sign that chooses between two formulas. Where it is 0, both give the same value at the point."""
        return steady_sign(self.value(expr)) or 1


class Equation(NamedTuple):
    """function = level, which holds as far from the point as none of the seams vanishes.

    With a `change`, the function is one of the new variable, which is solved for first.
    """

    function: Expr
    level: Expr
    seams: tuple[Expr, ...] = ()
    change: Substitution | None = None

    @classmethod
    def through(cls, change: Substitution, level: Expr) -> Equation:
        return cls(change.outer, level, change=change)

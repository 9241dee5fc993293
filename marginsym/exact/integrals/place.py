"""Where an antiderivative is sought. Each method works near one point, and the whole interval is checked at the end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from sympy import Expr, Mul, S, Symbol, log

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import size, substitute
from marginsym.exact.signs.sign import known_sign, sign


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


def exponents_of(product: Expr) -> dict[Expr, Expr]:
    """The exponent of each base."""
    found: dict[Expr, Expr] = {}
    for factor in Mul.make_args(product):
        base, exponent = (factor, S.One) if factor.is_Rational else factor.as_base_exp()
        found[base] = found.get(base, S.Zero) + exponent
    return found


def shortest(expr: Expr) -> Expr:
    """`expr` as it stands, factored or multiplied out."""
    return expr if expr.is_Atom else min(expr, factored(expr), expand(expr), key=size)


def sign_of(expr: Expr) -> int:
    found = known_sign(expr)
    return sign(expr) if found is None else found


def is_zero(expr: Expr) -> bool:
    return not sign_of(expr)

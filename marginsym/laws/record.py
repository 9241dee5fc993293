"""What is known of one named law, and the gamma quotients that several of them share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sympy import Expr, S, gamma
from sympy.logic.boolalg import Boolean

from marginsym.exact.arithmetic import added, multiplied, quotient
from marginsym.laws.data import LawPart

# A longer product or sum is slow to expand, and nobody would read it.
MOST_FACTORS = 50


@dataclass(frozen=True)
class LawRecord:
    """`needs` takes the law's arguments in SymPy's order, and `parts` takes the feature before them."""

    needs: Callable[..., Iterable[Boolean]]
    parts: Callable[..., Iterable[LawPart]]


def is_few(count: Expr) -> bool:
    """Whether a product or sum of this many terms is worth writing out."""
    return bool(count.is_Integer) and 0 <= count.p <= MOST_FACTORS


def rising(start: Expr, count: Expr) -> Expr:
    """Γ(start + count)/Γ(start)."""
    if is_few(count):
        return multiplied(*(added(start, S(step)) for step in range(count.p)))
    return quotient(gamma(added(start, count)), gamma(start))


def inverse_beta(a: Expr, b: Expr) -> Expr:
    """1/B(a, b)."""
    if is_few(a):
        a, b = b, a
    return quotient(rising(a, b), rising(S.One, added(b, S.NegativeOne)))

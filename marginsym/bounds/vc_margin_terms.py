"""The terms of the VC margin bound, written once for exact values and for the balls that the searches use."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import sympy
from flint import arb, ctx


class Arithmetic(NamedTuple):
    """What a formula needs beyond the four operations."""

    e: Callable[[], Any]
    exp: Callable[[Any], Any]
    log: Callable[[Any], Any]
    sqrt: Callable[[Any], Any]


EXACT = Arithmetic(lambda: sympy.E, sympy.exp, sympy.log, sympy.sqrt)
BALLS = Arithmetic(arb.const_e, arb.exp, lambda value: arb(value).log(), arb.sqrt)


def unrounded_dimension(using: Arithmetic, d: Any, M: Any) -> Any:
    """Convex and rising in M."""
    return 4 * d * M * using.log(2 * using.e() * M) / using.log(2)


def deviation(using: Arithmetic, n: Any, V: Any, delta: Any) -> Any:
    """While V < 2n: concave and rising in V, and falling in n and in delta."""
    return using.sqrt((V * using.log(2 * using.e() * n / V) + using.log(8 / delta)) / n * 32)


def approximation(using: Arithmetic, gamma: Any, M: Any) -> Any:
    """Convex and falling in M, and falling in gamma."""
    return 4 * using.exp(-M * gamma**2 / 32)


def share_of_delta(delta: Any, M: Any) -> Any:
    """What each of the M + 1 thresholds of each vote length may spend, so that all together spend delta."""
    return delta / (M * (M + 1) ** 2)


def vote_dimension(d: int, M: int) -> int:
    """V_M. The unrounded value is irrational, so some precision decides its ceiling."""
    for doublings in count():
        with ctx.workprec((64 + (d * M).bit_length()) << doublings):
            rounded = unrounded_dimension(BALLS, d, M).ceil().unique_fmpz()
        if rounded is not None:
            break
    return int(rounded)


def exact_vote_dimension(d: sympy.Expr, M: sympy.Expr) -> sympy.Expr:
    """V_M, for numbers or symbols."""
    if d.is_number and M.is_number:
        return sympy.Integer(vote_dimension(int(d), int(M)))
    return sympy.ceiling(unrounded_dimension(EXACT, d, M), evaluate=False)


def least_admissible_sample(V: int) -> int:
    """The least n with V < 2n."""
    return V // 2 + 1

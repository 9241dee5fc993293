"""Where each function of a real argument is defined, where it is analytic, and how it is undone."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, oo, pi

# Analytic on the whole real line.
ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.asinh, sp.erf, sp.erfc, sp.erfi, sp.Si)


class Domain(NamedTuple):
    """A function is defined where each of the `tests` of its arguments has one of the `signs`, and analytic where none
    of them is 0 either. No two tests are ever negative together, so their product tells as much."""

    tests: Callable[..., tuple[Expr, ...]]
    signs: frozenset[int]


_POSITIVE, _NONNEGATIVE, _NONZERO = frozenset({1}), frozenset({0, 1}), frozenset({-1, 1})
DOMAINS: dict[type, Domain] = {
    sp.log: Domain(lambda u: (u,), _POSITIVE),
    sp.acosh: Domain(lambda u: (u - 1,), _NONNEGATIVE),
    sp.erfcinv: Domain(lambda u: (u, 2 - u), _POSITIVE),
    sp.LambertW: Domain(lambda u, *lower: (u + sp.exp(-1), *(-u for _ in lower)), _NONNEGATIVE),
    **dict.fromkeys((sp.atanh, sp.erfinv), Domain(lambda u: (1 + u, 1 - u), _POSITIVE)),
    **dict.fromkeys((sp.asin, sp.acos), Domain(lambda u: (1 + u, 1 - u), _NONNEGATIVE)),
    **dict.fromkeys((sp.tan, sp.sec), Domain(lambda u: (sp.cos(u),), _NONZERO)),
    **dict.fromkeys((sp.cot, sp.csc), Domain(lambda u: (sp.sin(u),), _NONZERO)),
}


class OneToOne(NamedTuple):
    """A strictly monotone function, whose values run between `low` and `high`."""

    direction: int
    inverse: Callable[[Expr], Expr]
    low: Expr = -oo
    high: Expr = oo


ONE_TO_ONE: dict[type, OneToOne] = {
    sp.exp: OneToOne(1, sp.log, S.Zero),
    sp.log: OneToOne(1, sp.exp),
    sp.atan: OneToOne(1, sp.tan, -pi / 2, pi / 2),
    sp.asin: OneToOne(1, sp.sin, -pi / 2, pi / 2),
    sp.acos: OneToOne(-1, sp.cos, S.Zero, pi),
    sp.sinh: OneToOne(1, sp.asinh),
    sp.asinh: OneToOne(1, sp.sinh),
    sp.acosh: OneToOne(1, sp.cosh, S.Zero),
    sp.tanh: OneToOne(1, sp.atanh, -S.One, S.One),
    sp.atanh: OneToOne(1, sp.tanh),
    sp.erf: OneToOne(1, sp.erfinv, -S.One, S.One),
    sp.erfc: OneToOne(-1, lambda y: sp.erfinv(1 - y), S.Zero, S(2)),
    sp.erfinv: OneToOne(1, sp.erf),
    sp.erfcinv: OneToOne(-1, sp.erfc),
}

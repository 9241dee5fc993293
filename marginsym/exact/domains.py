"""Where each function of a real argument is defined, and where it is analytic."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy import Expr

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

"""Where each function of a real argument is defined, where it is analytic, and how it is undone.

A function may occur in a formula if it is in `ENTIRE`, `SPECIAL`, `SPELT_OUT` or `DOMAINS`. One in `ONE_TO_ONE` is also
undone in equations, and bounded tightly on wide intervals.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy import Expr, S, oo, pi

# Analytic on the whole real line.
ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.asinh, sp.erf, sp.erfc, sp.erfi, sp.Si)
# Taken only where their last argument is positive, which they are analytic in.
SPECIAL = (sp.gamma, sp.loggamma, sp.lowergamma, sp.uppergamma, sp.expint, sp.polygamma, sp.besseli, sp.besselk, sp.Ci)
# Replaced by their definitions before anything else is done.
SPELT_OUT: dict[type, Callable[..., Expr]] = {
    sp.re: lambda u: u,
    sp.im: lambda u: S.Zero,
    sp.conjugate: lambda u: u,
    sp.UnevaluatedExpr: lambda u: u,
    sp.cot: lambda u: sp.cos(u) / sp.sin(u),
    sp.sec: lambda u: 1 / sp.cos(u),
    sp.csc: lambda u: 1 / sp.sin(u),
    sp.coth: lambda u: 1 / sp.tanh(u),
    sp.sech: lambda u: 1 / sp.cosh(u),
    sp.csch: lambda u: 1 / sp.sinh(u),
    sp.sinc: lambda u: sp.sin(u) / u,
    sp.acot: lambda u: sp.Piecewise((pi / 2, sp.Eq(u, 0)), (sp.atan(1 / u), True)),
    sp.asec: lambda u: sp.acos(1 / u),
    sp.acsc: lambda u: sp.asin(1 / u),
    sp.acoth: lambda u: sp.atanh(1 / u),
    sp.asech: lambda u: sp.acosh(1 / u),
    sp.acsch: lambda u: sp.asinh(1 / u),
    sp.erfcinv: lambda u: sp.erfinv(1 - u),
    sp.factorial: lambda u: sp.gamma(u + 1),
    sp.frac: lambda u: u - sp.floor(u),
    sp.Mod: lambda u, period: u - period * sp.floor(u / period),
    sp.Contains: lambda u, subset: subset.as_relational(u),
}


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
    """A strictly monotone function, whose values run between `low` and `high` as its argument runs over `domain`."""

    direction: int
    inverse: Callable[[Expr], Expr]
    low: Expr = -oo
    high: Expr = oo
    domain: tuple[Expr, Expr] = (-oo, oo)


_UNIT = (S.NegativeOne, S.One)
ONE_TO_ONE: dict[type, OneToOne] = {
    sp.exp: OneToOne(1, sp.log, S.Zero),
    sp.log: OneToOne(1, sp.exp, domain=(S.Zero, oo)),
    sp.atan: OneToOne(1, sp.tan, -pi / 2, pi / 2),
    sp.asin: OneToOne(1, sp.sin, -pi / 2, pi / 2, _UNIT),
    sp.acos: OneToOne(-1, sp.cos, S.Zero, pi, _UNIT),
    sp.sinh: OneToOne(1, sp.asinh),
    sp.asinh: OneToOne(1, sp.sinh),
    sp.acosh: OneToOne(1, sp.cosh, S.Zero, domain=(S.One, oo)),
    sp.tanh: OneToOne(1, sp.atanh, -S.One, S.One),
    sp.atanh: OneToOne(1, sp.tanh, domain=_UNIT),
    sp.erf: OneToOne(1, sp.erfinv, -S.One, S.One),
    sp.erfc: OneToOne(-1, lambda y: sp.erfinv(1 - y), S.Zero, S(2)),
    sp.erfinv: OneToOne(1, sp.erf, domain=_UNIT),
    sp.erfcinv: OneToOne(-1, sp.erfc, domain=(S.Zero, S(2))),
}


def is_never_zero(f: Expr) -> bool:
    """Whether `f` plainly has no zero on an analytic piece, where radicands and arguments of gamma are positive."""
    if f.is_Mul:
        return all(map(is_never_zero, f.args))
    if f.is_Pow:
        return not f.exp.is_Integer or is_never_zero(f.base)
    if isinstance(f, sp.polygamma):
        return bool(f.args[0].is_positive)
    return isinstance(f, (sp.exp, sp.gamma, sp.factorial)) or bool(f.is_Rational and f.p)

"""Sums of the terms of the Poisson, binomial and negative binomial laws, times a polynomial."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sympy import Add, Dummy, Expr, Mul, S, Symbol, betainc, binomial, exp, factorial, gamma, lowergamma

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, substitute
from marginsym.exact.integrals.constants import is_zero, sign_of
from marginsym.exact.integrals.dense import dense, minus
from marginsym.exact.integrals.parts import exponents_of
from marginsym.exact.integrals.sums.terms import ADDED_UP
from marginsym.exact.signs.sign import is_infinite, known_sign

_M = Dummy("m")
_LONGEST_SHIFT = 30


class _Law(NamedTuple):
    """`total` times terms t(m) that add up to 1 from m = 0 to `last`, with (m + 1) * t(m + 1) = growth(m) * t(m)."""

    term: Expr
    growth: Expr
    last: Expr
    total: Expr
    # The sum of the terms past the n-th, for 0 <= n <= last.
    beyond: Callable[[Expr], Expr]


def in_gammas(f: Expr, j: Symbol) -> Expr:
    """With gamma for factorials and binomial coefficients, and with the quotients that are rational worked out."""

    def rule(node: Expr) -> Expr:
        if not depends(node, j):
            return node
        if isinstance(node, factorial):
            return gamma(node.args[0] + 1)
        if isinstance(node, binomial):
            n, k = node.args
            return rule(gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)))
        if node.is_Mul:
            gammas = {base.args[0]: n for base, n in exponents_of(node).items() if isinstance(base, gamma)}
            for top, bottom in ((a, b) for a in gammas for b in gammas if gammas[a] > 0 > gammas[b]):
                if (gap := top - bottom).is_Integer and abs(gap) <= _LONGEST_SHIFT and depends(top, j):
                    return rule(node * gamma(bottom) / gamma(top) * _rising(bottom, int(gap)))
        return node

    return transformed(f, rule)


def _rising(start: Expr, count: int) -> Expr:
    """gamma(start + count) / gamma(start)."""
    return Mul(*(start + step for step in range(count))) / Mul(*(start + step for step in range(count, 0)))


def counting_sum(f: Expr, ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The sum of ratio**j * f, where f is rational but for one factorial below the line and at most one more gamma."""
    gammas = {base.args[0]: n for base, n in exponents_of(f).items() if isinstance(base, gamma)}
    offset = next((u - j - 1 for u, n in gammas.items() if n == -1 and (u - j).is_Integer), None)
    if offset is None or len(gammas) > 2 or is_zero(ratio):
        return None
    rest = f / Mul(*(gamma(u) ** n for u, n in gammas.items()))
    del gammas[j + offset + 1]
    # A divisor j + k joins the factorial.
    poles = [base - j for base, n in exponents_of(factored(rest)).items() if n.is_negative and (base - j).is_Integer]
    if poles and 0 < (longer := max(poles) - offset) <= _LONGEST_SHIFT:
        rest, offset = factored(rest * _rising(j + offset + 1, int(longer))), offset + longer
    poly = dense(substitute(rest, j, _M - offset), _M)
    law = _law({substitute(u, j, _M - offset): n for u, n in gammas.items()}, ratio)
    if poly is None or law is None:
        return None
    # poly(m) = Q(m + 1)*growth(m) - Q(m)*m + a constant
    outside, slope = S.Zero, expand(substitute(law.growth, _M, S.One) - substitute(law.growth, _M, S.Zero))
    while len(poly) > 1:
        step = poly[-1] / (slope - 1) * _M ** (len(poly) - 2)
        change = dense(substitute(step, _M, _M + 1) * law.growth - step * _M, _M) or []
        outside, poly = outside + step, minus(poly, change)[: len(poly) - 1]
    first, last = low + offset, high + offset
    edges = -substitute(outside * _M * law.term, _M, first)
    if not is_infinite(last):
        edges += substitute(substitute(outside, _M, _M + 1) * law.growth * law.term, _M, last)
    middle = _between(law, first, last) if poly[0] != 0 else S.Zero
    return None if middle is None else law.total / ratio**offset * (edges + poly[0] * middle)


def _law(other: dict[Expr, Expr], r: Expr) -> _Law | None:
    """The series of r**m/m!, times the gamma with the given argument and power, if there is one."""
    if not other:
        term = exp(-r) * r**_M / factorial(_M)
        return _Law(term, r, S.Infinity, exp(r), lambda n: lowergamma(n + 1, r) / factorial(n))
    ((u, power),) = other.items()
    if sign_of(r) < 0:
        return None
    if power == 1 and not depends(shape := u - _M, _M) and sign_of(shape) > 0 and sign_of(r - 1) < 0:
        return _Law(
            binomial(u - 1, _M) * r**_M * (1 - r) ** shape,
            r * u,
            S.Infinity,
            gamma(shape) / (1 - r) ** shape,
            lambda n: (n + shape) * binomial(n + shape - 1, n) * betainc(n + 1, shape, 0, r),
        )
    if power == -1 and not depends(size := u + _M - 1, _M) and size.is_integer:
        p, q = factored(r / (1 + r)), factored(1 / (1 + r))

        def beyond(n: Expr) -> Expr:
            # The usual form has a second parameter of 0 at n = size.
            return binomial(size, n) * (
                (size + 1) * betainc(n + 1, size - n + 1, 0, p) - p ** (n + 1) * q ** (size - n)
            )

        term = binomial(size, _M) * p**_M * q ** (size - _M)
        return _Law(term, r * (u - 1), size, q**-size / gamma(size + 1), beyond)
    return None


def _between(law: _Law, first: Expr, last: Expr) -> Expr | None:
    def head(count: Expr) -> Expr:
        return Add(*(substitute(law.term, _M, S(m)) for m in range(count)))

    def tail(n: Expr) -> Expr:
        if n.is_Integer and n <= ADDED_UP:
            return 1 - head(n)
        return law.beyond(n - 1) if known_sign(n) == 1 else law.beyond(n) + substitute(law.term, _M, n)

    if last == law.last:
        return tail(first)
    if is_infinite(last) or (last.is_Integer and law.last.is_Integer and last > law.last):
        return None
    return tail(first) - (tail(last + 1) if last.is_Integer else law.beyond(last))

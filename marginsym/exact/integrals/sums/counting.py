"""Sums of the terms of the Poisson, binomial and negative binomial laws, times a polynomial."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sympy import Add, Dummy, Expr, Mul, S, Symbol, betainc, binomial, cos, exp, factorial, gamma, lowergamma, pi, sin

from marginsym.exact.algebra.dense import Dense, dense, divided, from_dense, minus
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import split_products, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.large import is_huge_power
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.functions import RECORDS
from marginsym.exact.integrals.parts import exponents_of, is_zero
from marginsym.exact.integrals.sums.elementary import ADDED_UP, WRITTEN_OUT
from marginsym.exact.integrals.unevaluated import ExactSum
from marginsym.exact.signs.sign import is_infinite, known_sign, sign
from marginsym.sympy_internals import evaluate_in_questions

_M = Dummy("m")
# A quotient of gamma functions becomes a polynomial whose degree is their shift.
_MAX_SHIFT = 30
# Past so many terms, their factorials have thousands of digits.
_LONGEST_GAMMA = 1000
# For these steps, the roots of unity have rational real parts.
_STEPS = (2, 3, 4, 6)


class _CountingLaw(NamedTuple):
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
        if isinstance(node, (factorial, binomial)) and (definition := RECORDS[type(node)].definition):
            return rule(definition(*node.args))
        if node.is_Mul:
            gammas = {base.args[0]: n for base, n in exponents_of(node).items() if isinstance(base, gamma)}
            for top, bottom in (
                (a, b) for a in gammas for b in gammas if gammas[a].is_positive and gammas[b].is_negative
            ):
                if (gap := top - bottom).is_Integer and abs(gap) <= _MAX_SHIFT and depends(top, j):
                    return rule(node * gamma(bottom) / gamma(top) * _rising(bottom, int(gap)))
        return node

    return transformed(f, rule)


def _rising(start: Expr, count: int) -> Expr:
    """gamma(start + count) / gamma(start)."""
    return Mul(*(start + step for step in range(count))) / Mul(*(start + step for step in range(count, 0)))


def counting_sum(f: Expr, ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The sum of ratio**j * f, where f is rational but for one factorial below the line and at most one more gamma."""
    gammas = {base.args[0]: n for base, n in exponents_of(f).items() if isinstance(base, gamma)}
    lines = {u: line for u, n in gammas.items() if n == -1 and (line := dense(u - 1, j)) and len(line) == 2}
    below = next((u for u, (b, a) in lines.items() if b.is_Integer and a.is_Integer and a > 0), None)
    if below is None or len(gammas) > 2 or is_zero(ratio):
        return None
    # The factorial is that of m = step*j + offset.
    offset, step = lines[below]
    rest = factored(substitute(f / Mul(*(gamma(u) ** n for u, n in gammas.items())), j, (_M - offset) / step))
    del gammas[below]
    # A divisor m + k joins the factorial.
    poles = [base - _M for base, n in exponents_of(rest).items() if n.is_negative and (base - _M).is_Integer]
    if poles and 0 < (longer := max(poles)) <= _MAX_SHIFT:
        rest, offset = substitute(factored(rest * _rising(_M + 1, int(longer))), _M, _M - longer), offset + longer
    poly, first, last = dense(rest, _M), step * low + offset, step * high + offset
    if poly is None:
        return None
    if step > 1:
        return _every_few_terms(poly, ratio, step, offset, first) if is_infinite(last) and not gammas else None
    law = _law({substitute(u, j, _M - offset): n for u, n in gammas.items()}, ratio)
    found = None if law is None else _moment(poly, law, first, last)
    return None if law is None or found is None else law.total / ratio**offset * found


def _every_few_terms(poly: Dense, ratio: Expr, step: Expr, offset: Expr, first: Expr) -> Expr | None:
    """The sum of poly(m) * ratio**((m - offset)/step) / m! over m = first, first + step, and so on."""
    if step not in _STEPS or not first.is_Integer or first > step * WRITTEN_OUT or sign(ratio) < 0:
        return None
    z = split_products(ratio ** (1 / step), lambda factor: known_sign(factor) or None)
    parts = [-from_dense(poly, S(m)) * z**m / factorial(m) for m in range(first % step, first, step)]
    # Each falling factorial m*(m - 1)*... shifts the series by its length.
    for length in range(len(poly)):
        poly, (c,) = divided(poly, [S(-length), S.One])
        parts.append(c * z**length * _exponential_section(z, step, first - length))
    return Add(*parts) / z**offset


def _exponential_section(z: Expr, step: Expr, residue: Expr) -> Expr:
    """The terms z**m/m! of exp(z) with m = residue modulo step, by the roots of unity."""
    # Not as cosh or sinh, so that the parts of a law are seen to add up to 1.
    real = exp(z) + (0 if step % 2 else (-1) ** residue * exp(-z))
    angles = (2 * pi * k / step for k in range(1, (step + 1) // 2))
    return (real + Add(*(2 * exp(z * cos(a)) * cos(z * sin(a) - (residue % step) * a) for a in angles))) / step


def _moment(poly: Dense, law: _CountingLaw, first: Expr, last: Expr) -> Expr | None:
    """The sum of poly(m) * law.term from `first` to `last`."""
    # poly(m) = Q(m + 1)*growth(m) - Q(m)*m + a constant
    outside, slope = S.Zero, expand(substitute(law.growth, _M, S.One) - substitute(law.growth, _M, S.Zero))
    while len(poly) > 1:
        step = poly[-1] / (slope - 1) * _M ** (len(poly) - 2)
        change = dense(substitute(step, _M, _M + 1) * law.growth - step * _M, _M) or []
        outside, poly = outside + step, minus(poly, change)[: len(poly) - 1]
    edges = -substitute(outside * _M * law.term, _M, first)
    if not is_infinite(last):
        edges += substitute(substitute(outside, _M, _M + 1) * law.growth * law.term, _M, last)
    middle = _between(law, first, last) if poly[0] != 0 else S.Zero
    return None if middle is None else edges + poly[0] * middle


def _law(other: dict[Expr, Expr], r: Expr) -> _CountingLaw | None:
    """The series of r**m/m!, times the gamma with the given argument and power, if there is one."""
    if not other:
        term = exp(-r) * r**_M / factorial(_M)
        return _CountingLaw(term, r, S.Infinity, exp(r), lambda n: _poisson_beyond(n, r))
    ((u, power),) = other.items()
    if sign(r) < 0:
        return None
    if power == 1 and not depends(shape := u - _M, _M) and sign(shape) > 0 and sign(r - 1) < 0:
        return _CountingLaw(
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
        return _CountingLaw(term, r * (u - 1), size, q**-size / gamma(size + 1), beyond)
    return None


def _poisson_beyond(n: Expr, rate: Expr) -> Expr:
    """P(N > n) for a Poisson law."""
    found = _long_poisson_tail(n, rate)
    return lowergamma(n + 1, rate) / factorial(n) if found is None else found


def _long_poisson_tail(n: Expr, rate: Expr) -> Expr | None:
    """P(N > n) as a sum, or None if its terms are few and short enough for SymPy to write them out.

    The sum is over the side without the mode, so that a small probability is no difference of two large ones.
    """
    if not (n.is_Integer and n > 0 and (n > _LONGEST_GAMMA or (rate.is_Rational and is_huge_power(rate, n)))):
        return None
    j = Dummy("j")
    term = exp(-rate) * rate**j / factorial(j)
    if not symbols_of(rate) and known_sign(n - rate) == 1:
        return ExactSum(term, (j, n + 1, S.Infinity))
    return 1 - ExactSum(term, (j, S.Zero, n))


def _long_lower_gamma(shape: Expr, rate: Expr) -> Expr | None:
    """A formula with parameters comes by such a shape when numbers are put into it."""
    found = _long_poisson_tail(shape - 1, rate) if rate.is_positive else None
    return None if found is None else factorial(shape - 1) * found


evaluate_in_questions(lowergamma, _long_lower_gamma)


def _between(law: _CountingLaw, first: Expr, last: Expr) -> Expr | None:
    """The probability from `first` to `last`."""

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

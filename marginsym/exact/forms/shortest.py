"""The shortest way to write sums, products and quotients, with the functions in them taken as they are."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from sympy import Add, Expr, Mul, S, exp

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.ring import (
    expand,
    has_many_denominators,
)
from marginsym.exact.arithmetic import added
from marginsym.exact.calculus import CACHE_SIZE, size, symbols_of

# Nobody reads a longer formula, so no time is spent on its form.
MAX_TIDIED_SIZE = 600
# A plain sum reads more easily than a product, unless that is shorter by this factor.
_WORTH_FACTORING = 0.8


@lru_cache(CACHE_SIZE)
def shortest(expr: Expr) -> Expr:
    """Multiplied out, as it is, or factored, whichever is shortest."""
    terms = Add.make_args(expr)
    if len(terms) < 3 and not any(node.is_Add for term in terms for node in _outer_nodes(term)):
        return added(*map(_with_exponentials_joined, terms))
    apart = Add(*map(shortest, terms)) if len(terms) > 1 and any(map(has_a_denominator, terms)) else expr
    if len(terms) > 1 and has_many_denominators(apart):
        return apart
    try:
        whole = _with_rational_denominator(expand(expr))
        if size(whole) > MAX_TIDIED_SIZE:
            return expr
        product = factored(whole)
    except Unsupported:  # too large to multiply out
        return expr
    best = min(whole, apart, expr, key=size)
    return with_minus_sign_absorbed(
        product if size(product) <= size(best) * (_WORTH_FACTORING if best.is_Add else 1) else best
    )


def has_a_denominator(term: Expr) -> bool:
    """Whether a sum stands below its line."""
    return any(factor.is_Pow and factor.base.is_Add and factor.exp.is_negative for factor in Mul.make_args(term))


def _outer_nodes(expr: Expr) -> Iterator[Expr]:
    """A term, its factors, and the bases of their whole powers."""
    yield expr
    for part in expr.args if expr.is_Mul else (expr.base,) if expr.is_Pow and expr.exp.is_Integer else ():
        yield from _outer_nodes(part)


def exponential_factors(product: Expr) -> list[Expr]:
    return [factor for factor in Mul.make_args(product) if isinstance(factor, exp) or factor is S.Exp1]


def _with_exponentials_joined(expr: Expr) -> Expr:
    """exp(a) exp(b) as exp(a + b)."""
    powers = exponential_factors(expr)
    if len(powers) < 2:
        return expr
    rest = (factor for factor in expr.args if factor not in powers)
    return Mul(exp(shortest(Add(*(factor.as_base_exp()[1] for factor in powers)))), *rest)


def with_minus_sign_absorbed(expr: Expr) -> Expr:
    """-(t - 1)/(t + 1) as (1 - t)/(t + 1)."""
    constant, rest = expr.as_coeff_Mul(rational=True)
    for factor in Mul.make_args(rest) if constant.p < 0 and expr.is_Mul else ():
        base, power = factor.as_base_exp()
        if base.is_Add and power.is_Integer and power.p % 2 and any(term.as_coeff_Mul()[0] < 0 for term in base.args):
            return Mul(-constant, (-base) ** power, *(other for other in Mul.make_args(rest) if other is not factor))
    return expr


def _with_rational_denominator(expr: Expr) -> Expr:
    """1/(1 + sqrt(2)) as sqrt(2) - 1."""
    for factor in Mul.make_args(expr):
        if factor.is_Pow and factor.exp is S.NegativeOne and factor.base.is_Add and len(factor.base.args) == 2:
            first, second = factor.base.args
            norm = None if symbols_of(factor) else first**2 - second**2
            if norm is not None and norm.is_Rational and norm:
                return expand(expr / factor * (first - second) / norm)
    return expr

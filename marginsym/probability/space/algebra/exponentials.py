"""Products of exponentials as one exponential, which SymPy does not keep them as."""

from __future__ import annotations

from sympy import Add, Expr, Mul, exp, log, sift

from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import symbols_of


def split_exponential(term: Expr) -> tuple[Expr, Expr]:
    """The factors of a term other than its exponentials, and the sum of their exponents."""
    powers, rest = sift(Mul.make_args(term), _is_exponential, binary=True)
    return Mul(*rest), expand(Add(*(power.exp * log(power.base) for power in powers)))


def one_exponential(expr: Expr) -> Expr:
    """A product with its exponentials joined. Any other expression is unchanged."""
    if not expr.is_Mul or sum(map(_is_exponential, expr.args)) < 2:
        return expr
    rest, exponent = split_exponential(expr)
    return rest * exp(exponent)


def with_exponentials_joined(expr: Expr) -> Expr:
    return transformed(expr, one_exponential)


def _is_exponential(factor: Expr) -> bool:
    """SymPy writes exp(x·log 6) as 6**x."""
    return isinstance(factor, exp) or bool(
        factor.is_Pow and factor.base.is_Rational and factor.base.p > 0 and symbols_of(factor.exp)
    )

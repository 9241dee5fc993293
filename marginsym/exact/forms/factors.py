"""Products with the signs that their factors are known to have: 1 − p, and not p − 1, for a probability p."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sympy import Expr, FiniteSet, Integral, Interval, Mul, S, Union, fraction, log, sqrt
from sympy.core.relational import Relational

from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build

# The sign of a formula where the product is used, or None.
SignOf = Callable[[Expr], int | None]


def with_positive_factors(value: Any, sign_of: SignOf) -> Any:
    """A formula, a set or an inequality in an equal form. Anything else stays as it is."""
    if isinstance(value, Interval | FiniteSet | Union | Relational):
        parts = tuple(with_positive_factors(part, sign_of) for part in value.args)
        return value if parts == value.args else build.like(value, parts)
    if not isinstance(value, Expr) or value.is_Matrix or not symbols_of(value):
        return value

    def rule(node: Expr) -> Expr:
        # The engine's own integrals, of a subclass, hold what it has proved of them.
        if type(node) is Integral:
            return Integral(with_positive_factors(node.function, sign_of), *node.limits)
        return _with_one_root(_turned(node, sign_of), sign_of) if node.is_Mul else node

    return transformed(value, rule)


def _turned(product: Expr, sign_of: SignOf) -> Expr:
    """Unless that only puts a minus in front. A denominator is turned even then."""
    way, factors, is_below = S.One, [], False
    for factor in product.args:
        base, power = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, S.One)
        if (opposite := _opposite(base, sign_of)) is not None:
            way, factor, is_below = way * (-1) ** (power % 2), opposite**power, is_below or power < 0
        factors.append(factor)
    is_better = is_below or way * product.as_coeff_Mul()[0] > 0
    return Mul(way, *factors) if is_better and tuple(factors) != product.args else product


def _opposite(factor: Expr, sign_of: SignOf) -> Expr | None:
    """Of a sum, or of the logarithm of a quotient, that is negative."""
    is_a_quotient = isinstance(factor, log) and all(map(symbols_of, fraction(factor.args[0])))
    if not (factor.is_Add or is_a_quotient) or not symbols_of(factor) or sign_of(factor) != -1:
        return None
    return log(1 / factor.args[0]) if is_a_quotient else -factor


def _with_one_root(product: Expr, sign_of: SignOf) -> Expr:
    """√(ab) for √a·√b, where both are positive."""
    factors = Mul.make_args(product)
    roots = [own for own in factors if own.is_Pow and own.exp is S.Half and symbols_of(own)]
    if len(roots) < 2 or any(sign_of(root.base) != 1 for root in roots):
        return product
    return Mul(*(own for own in factors if own not in roots), sqrt(Mul(*(root.base for root in roots))))

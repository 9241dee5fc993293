"""Products with the signs that a case of the parameters gives them: 1 − p, and not p − 1, for a probability p."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sympy import Expr, FiniteSet, Integral, Interval, Mul, S, Union, fraction, log, sqrt
from sympy.core.relational import Relational

from marginsym.cells import Cell
from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build


def with_positive_factors(value: Any, cells: Sequence[Cell]) -> Any:
    """A formula, a set or a condition on a feature, in a form that is equal for all values of the parameters."""
    if isinstance(value, Interval | FiniteSet | Union):
        parts = tuple(with_positive_factors(part, cells) for part in value.args)
        return value if parts == value.args else build.like(value, parts)
    if isinstance(value, Relational) and not symbols_of(value) <= set(cells[0].symbols):
        return build.like(value, [with_positive_factors(side, cells) for side in value.args])
    if not isinstance(value, Expr) or value.is_Matrix or not symbols_of(value) & set(cells[0].symbols):
        return value

    def rule(node: Expr) -> Expr:
        # The engine's own integrals, of a subclass, hold what it has proved of them.
        if type(node) is Integral:
            return Integral(with_positive_factors(node.function, cells), *node.limits)
        return _with_one_root(_turned(node, cells), cells) if node.is_Mul else node

    return transformed(value, rule)


def _turned(product: Expr, cells: Sequence[Cell]) -> Expr:
    """Unless that only puts a minus in front. A denominator is turned even then."""
    way, factors, is_below = S.One, [], False
    for factor in product.args:
        base, power = factor.args if factor.is_Pow and factor.exp.is_Integer else (factor, S.One)
        if (opposite := _opposite(base, cells)) is not None:
            way, factor, is_below = way * (-1) ** (power % 2), opposite**power, is_below or power < 0
        factors.append(factor)
    is_better = is_below or way * product.as_coeff_Mul()[0] > 0
    return Mul(way, *factors) if is_better and tuple(factors) != product.args else product


def _with_one_root(product: Expr, cells: Sequence[Cell]) -> Expr:
    """√(ab) for √a·√b, where both are positive."""
    factors = Mul.make_args(product)
    roots = [own for own in factors if own.is_Pow and own.exp is S.Half and _sign(own.base, cells) == 1]
    if len(roots) < 2:
        return product
    return Mul(*(own for own in factors if own not in roots), sqrt(Mul(*(root.base for root in roots))))


def _sign(value: Expr, cells: Sequence[Cell]) -> int | None:
    """Of a formula in the parameters alone, if all the cells agree on it."""
    if not frozenset() < symbols_of(value) <= set(cells[0].symbols):
        return None
    signs = {cell.known_sign(value) for cell in cells}
    return signs.pop() if len(signs) == 1 else None


def _opposite(factor: Expr, cells: Sequence[Cell]) -> Expr | None:
    """Of a sum, or of the logarithm of a quotient, that is negative on the cells."""
    is_a_quotient = isinstance(factor, log) and all(map(symbols_of, fraction(factor.args[0])))
    if not (factor.is_Add or is_a_quotient) or _sign(factor, cells) != -1:
        return None
    return log(1 / factor.args[0]) if is_a_quotient else -factor

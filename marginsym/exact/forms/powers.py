"""Rules for roots and powers. Each gives an equal form, wherever the expression is real."""

from __future__ import annotations

import sympy as sp
from sympy import Add, Expr, Mul, Pow, S, exp, log

from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.rewrite import (
    is_radical,
    nodes,
    transformed,
)
from marginsym.exact.algebra.ring import (
    content,
    expand,
    prime_powers,
)
from marginsym.exact.calculus import size, symbols_of, without
from marginsym.exact.forms.shortest import shortest


def tidy_power(base: Expr, power: Expr) -> Expr:
    """base**power, for an exponent that is no plain integer: sqrt(16t + 4) as 2 sqrt(4t + 1), and the like."""
    if isinstance(base, exp):
        return exp(base.args[0] * power)
    if base.is_Mul and symbols_of(power) and sp.fraction(base)[0] is S.One:
        return Pow(1 / base, -power)
    if base.is_Pow and symbols_of(base.exp) and _has_a_positive_base(base):
        return Pow(base.base, shortest(base.exp * power))
    if base.is_Pow and base.exp is S.NegativeOne:
        return tidy_power(base.base, -power)
    for factor in base.args if base.is_Mul and symbols_of(power) else ():
        if factor.is_Pow and _has_a_positive_base(factor) and (factor.exp * power).is_Rational:
            return factor.base ** (factor.exp * power) * tidy_power(without(base, factor), power)
    if base.is_Add and power.is_Rational:
        outside = Mul(*(prime ** int(count / power.q) for prime, count in prime_powers(content(base))))
        if outside is not S.One:
            return outside**power.p * (base / outside**power.q) ** power
    return Pow(base, power)


def _has_a_positive_base(power: Pow) -> bool:
    """A power is real only for such a base, unless its exponent is an integer or a fraction."""
    return bool(power.base.is_positive or (symbols_of(power.exp) and not power.exp.is_integer))


def with_powers_joined(expr: Expr) -> Expr:
    """x * x**a / x**b as x**(a - b + 1)."""
    return transformed(expr, _joined) if any(node.is_Pow and symbols_of(node.exp) for node in nodes(expr)) else expr


def _joined(node: Expr) -> Expr:
    """A product with the exponents of each base added up, if that is shorter."""
    exponents: dict[Expr, list[Expr]] = {}
    for factor in node.args if node.is_Mul else ():
        base, power = factor.args if factor.is_Pow else (factor, S.One)
        exponents.setdefault(base, []).append(power)
    if all(len(powers) == 1 for powers in exponents.values()):
        return node
    return min(node, Mul(*(base ** shortest(Add(*powers)) for base, powers in exponents.items())), key=size)


def with_powers_inside(node: Expr) -> Expr:
    """(2**a - 1)/2**a as 1 - 2**-a."""
    if not node.is_Mul or not any(map(_is_exponential, nodes(node))):
        return node
    constant, parts = factors(node)
    powers = Mul(*(factor**count for factor, count in parts if _is_exponential(factor)))
    sums = [
        factor for factor, count in parts if count == 1 and factor.is_Add and any(map(_is_exponential, nodes(factor)))
    ]
    if len(sums) != 1 or powers is S.One:
        return node
    others = (factor**count for factor, count in parts if not _is_exponential(factor) and factor != sums[0])
    inside = expand(sums[0] * powers)
    return Mul(constant * content(inside), inside / content(inside), *others)


def _is_exponential(node: Expr) -> bool:
    return bool(node.is_Pow and node.base.is_Rational and symbols_of(node.exp))


def exponential_as_power(node: Expr) -> Expr:
    """exp(c log(u)) as u**c."""
    logarithms = (
        [part for part in Mul.make_args(node.args[0]) if isinstance(part, log)] if isinstance(node, exp) else []
    )
    return logarithms[0].args[0] ** (node.args[0] / logarithms[0]) if len(logarithms) == 1 else node


def has_content_under_a_root(node: Expr) -> bool:
    return bool(is_radical(node) and node.base.is_Add) and content(node.base) is not S.One


def with_content_outside(node: Expr) -> Expr:
    """sqrt(2t + 2) as sqrt(2) sqrt(t + 1), so that roots of multiples of one sum may cancel."""
    if not has_content_under_a_root(node):
        return node
    return content(node.base) ** node.exp * (node.base / content(node.base)) ** node.exp

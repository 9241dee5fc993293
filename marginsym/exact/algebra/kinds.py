"""What kind of function an expression is, by the way it is built. SymPy's own tests are slow."""

from __future__ import annotations

from collections.abc import Collection

import sympy as sp
from sympy import Basic, Expr, S, Symbol

from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.calculus import involves
from marginsym.exact.functions import WITHOUT_ZEROS


def is_polynomial(expr: Expr, variables: Collection[Symbol]) -> bool:
    """Whether the variables stand only in sums, products and positive whole powers."""
    if expr.is_Symbol or not involves(expr, variables):
        return True
    if expr.is_Pow:
        return bool(expr.exp.is_Integer and expr.exp.p > 0) and is_polynomial(expr.base, variables)
    return (expr.is_Add or expr.is_Mul) and all(is_polynomial(part, variables) for part in expr.args)


def is_rational(expr: Expr, x: Symbol) -> bool:
    """Whether `x` stands only in sums, products and whole powers."""
    if expr.is_Add or expr.is_Mul:
        return all(is_rational(argument, x) for argument in expr.args)
    if expr.is_Pow and expr.exp.is_Integer:
        return is_rational(expr.base, x)
    return expr == x or not involves(expr, [x])


def is_in_radicals(expr: Expr, variables: Collection[Symbol]) -> bool:
    """Whether the variables stand only in sums, products and rational powers."""
    moving = (node for node in nodes(expr) if involves(node, variables))
    return all(
        node.is_Add or node.is_Mul or node.is_Symbol or (node.is_Pow and node.exp.is_Rational) for node in moving
    )


def is_never_zero(f: Expr) -> bool:
    """Whether `f` plainly has no zero on an analytic piece, where radicands and arguments of gamma are positive."""
    if f.is_Mul:
        return all(map(is_never_zero, f.args))
    if f.is_Pow:
        return not f.exp.is_Integer or is_never_zero(f.base)
    if isinstance(f, sp.polygamma):
        return bool(f.args[0].is_positive)
    return isinstance(f, WITHOUT_ZEROS) or bool(f.is_Rational and f.p)


def has_no_value(expr: Basic) -> bool:
    """Whether SymPy has found a part of it to be undefined, or not real."""
    return expr.has(S.NaN, S.ComplexInfinity, S.ImaginaryUnit)

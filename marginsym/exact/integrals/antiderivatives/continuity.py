"""Prove that a formula is analytic on a whole interval.

An antiderivative found near one point is then one throughout, by the identity theorem.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, Symbol

from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.polynomials import rational_function
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.balls.intervals import bounds
from marginsym.exact.calculus import depends, has_parameters
from marginsym.exact.functions import DOMAINS, functions_where
from marginsym.exact.functions.record import WHOLE_LINE
from marginsym.exact.solving.roots import zeros

_ENTIRE = functions_where(lambda record: record.domain is WHOLE_LINE)


def singularity_tests(expr: Expr, x: Symbol) -> Iterator[Expr]:
    """Functions such that `expr` is analytic wherever none of them vanishes."""
    for node in dict.fromkeys(nodes(expr)):
        if not depends(node, x) or node.is_Symbol or node.is_Add or node.is_Mul or isinstance(node, _ENTIRE):
            continue
        last = node.args[-1]
        if node.is_Pow:
            if depends(node.base, x) and not (last.is_integer and last.is_nonnegative):
                yield node.base
        elif type(node) in DOMAINS:
            yield from DOMAINS[type(node)].tests(*node.args)
        elif isinstance(node, sp.betainc):
            yield from (last, 1 - last)
        else:
            yield last


def is_continuous(found: Expr, f: Expr, x: Symbol, low: Expr, high: Expr, may_break_down: bool) -> bool:
    """Whether `found`, an antiderivative of `f` near one point, is analytic from `low` to `high`."""
    if not may_break_down and rational_function(f, x) is not None:
        return True
    if not (needed := _factors(list(singularity_tests(found, x)), x)):
        return True
    # Terms of f may have poles that cancel, as in (exp(x) - 1)/x.
    divisors = _factors([n.base for n in nodes(f) if n.is_Pow and n.exp.is_Integer and n.exp < 0], x)
    known = _factors(list(singularity_tests(f, x)), x)
    if not has_parameters(f, x, low, high):
        known -= divisors
    if not may_break_down:
        needed = divisors
    return all(_has_no_zero(factor, x, low, high) for factor in sorted(needed - known, key=sp.default_sort_key))


def _factors(exprs: list[Expr], x: Symbol) -> set[Expr]:
    bases = {factor.as_base_exp()[0] for expr in exprs for factor, _ in factors(expr)[1]}
    return {base for base in bases if depends(base, x)}


def _has_no_zero(expr: Expr, x: Symbol, low: Expr, high: Expr) -> bool:
    """By SymPy's assumptions, by interval arithmetic, or last by looking for the zeros."""
    if expr.xreplace({x: sp.Dummy(real=True)}).is_positive:
        return True
    if not has_parameters(expr, x, low, high):
        span = bounds(expr, x, low, high)
        if span.low > 0 or span.high < 0:
            return True
    return not zeros(expr, x, low, high)

"""Integration by parts."""

from __future__ import annotations

import sympy as sp
from sympy import Expr, Mul, Symbol

from marginsym.exact.algebra.dense import dense
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import split_products
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative, substitute
from marginsym.exact.functions import HYPERBOLIC, WAVES, functions_where
from marginsym.exact.integrals.antiderivatives.neighbourhood import Neighbourhood
from marginsym.exact.integrals.parts import parts_with, polynomial_factor

_BY_PARTS = functions_where(lambda record: record.is_differentiated_by_parts)
_PERIODIC = (sp.exp, *WAVES, *HYPERBOLIC)
_MARK = sp.Dummy()


def by_parts(f: Expr, near: Neighbourhood) -> Expr | None:
    """One integration by parts, if a factor gets simpler by differentiation and both new integrals are found."""
    chosen = _to_differentiate(f, near.x)
    outer = None if chosen is None else near.deeper().antiderivative(f / chosen)
    if chosen is None or outer is None:
        return None
    # A logarithm times an arctangent, or either over a linear form, leads to dilogarithms.
    added = {node for node in parts_with(outer, near.x) if isinstance(node, (sp.log, sp.atan, sp.Ei, sp.Si, sp.Ci))}
    if dense(chosen, near.x) is None and not added <= {chosen.as_base_exp()[0]}:
        return None
    base = chosen.as_base_exp()[0]
    slope = derivative(chosen, near.x)
    # The slope of a plain logarithm leads to partial fractions, which are shorter as they are.
    has_pole = base.is_Function and not isinstance(chosen, sp.log) and 1 / base.args[0] in Mul.make_args(slope)
    line = dense(base.args[0], near.x) if has_pole else None
    if line is not None and len(line) == 2 and line[0] != 0 and dense(outer, near.x) is not None:
        # With this constant of integration, the denominator of the slope cancels.
        outer = factored(outer - substitute(outer, near.x, -line[0] / line[1]))
        slope = factored(slope)
    if isinstance(chosen, (sp.asin, sp.acos)):
        slope = Mul(*(_with_denominator_outside(factor, near) for factor in Mul.make_args(slope)))
    rest = near.deeper().antiderivative(outer * slope)
    return None if rest is None else outer * chosen - rest


def _to_differentiate(f: Expr, x: Symbol) -> Expr | None:
    """The factor of `f` to differentiate, if there is a promising one."""
    for factor in Mul.make_args(f):
        base, count = factor.as_base_exp()
        if isinstance(base, _BY_PARTS) and count.is_Integer and count > 0:
            rest = {type(node) for node in parts_with(f / factor, x) if node.is_Function}
            if isinstance(base, (sp.erf, sp.erfc, sp.lowergamma)):
                return factor if rest <= {sp.exp} else None
            return factor if not rest or base.has(*_PERIODIC) else None
    # A linear form times a function of one angle, such as x/cosh(x)**2
    poly, kernel = polynomial_factor(f, x)
    waves = [node for node in parts_with(kernel, x) if isinstance(node, _PERIODIC)]
    angles = {wave.args[0] for wave in waves}
    linear = len(angles) == 1 and all(len(dense(part, x) or ()) == 2 for part in (poly, *angles))
    return poly if linear and not depends(kernel.xreplace(dict.fromkeys(waves, _MARK)), x) else None


def _with_denominator_outside(root: Expr, near: Neighbourhood) -> Expr:
    """sqrt(1 - 1/x**2) as sqrt(x**2 - 1)/x, near the point of `near`."""
    if not root.is_Pow or root.exp.is_integer:
        return root
    top, bottom = sp.fraction(factored(root.base))
    if not depends(bottom, near.x) or not (way := near.orientation(bottom)):
        return root
    near.search.may_break_down = True
    below = split_products((way * bottom) ** -root.exp, near.orientation)
    return expand(way * top) ** root.exp * below

"""Whether a formula can be evaluated at the very end of its range, or needs a case of its own there."""

from __future__ import annotations

from sympy import Expr, S, Symbol

from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.enclose import enclose
from marginsym.exact.rewrite import nodes
from marginsym.exact.sign import is_infinite
from marginsym.questions.supremum.effort import is_closed


def has_a_value(formula: Expr, x: Symbol, point: Expr) -> bool:
    """Each part is tried on its own, since in the whole SymPy cancels two terms that are both undefined."""
    if formula.is_polynomial(x):
        return True
    for part in nodes(formula):
        if (part.is_Pow or part.is_Function or hasattr(part, "enclosure")) and depends(part, x):
            value = substitute(part, x, point)
            if value.has(S.NaN, S.ComplexInfinity) or is_infinite(value):
                return False
    value = substitute(formula, x, point)
    return is_closed(formula, x) if symbols_of(value) else bool(enclose(value).is_finite()) or value.is_Rational

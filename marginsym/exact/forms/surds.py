"""A quotient in one square root, with that root above the line only."""

from __future__ import annotations

from sympy import Dummy, Expr, fraction, sqrt

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import by_definitions, nodes, without_squares
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.functions import INVERSE_HYPERBOLIC

_ROOT = Dummy("root")


def rationalised(expr: Expr) -> tuple[Expr, Expr] | None:
    """A factored form, and the conjugate by which it was extended. They are equal wherever that is not 0.

    None if there are several square roots.
    """
    roots = {node for node in nodes(expr) if node.is_Pow and node.exp.is_Rational and node.exp.q == 2}
    bases = {root.base for root in roots}
    if len(bases) > 1:
        return None
    square = bases.pop() if bases else _ROOT**2

    def reduced(polynomial: Expr) -> Expr:
        return expand(without_squares(expand(polynomial), _ROOT, square))

    top, bottom = map(reduced, fraction(factored(expr.xreplace({root: _ROOT**root.exp.p for root in roots}))))
    conjugate, back = bottom.xreplace({_ROOT: -_ROOT}), {_ROOT: sqrt(square)}
    if (norm := reduced(bottom * conjugate)) == 0:
        return None
    return factored(reduced(top * conjugate) / norm).xreplace(back), conjugate.xreplace(back)


def without_inverse_hyperbolics(constant: Expr) -> Expr | None:
    """A constant quotient in exp(arcosh(c)) or its like, which is c plus a square root."""
    found = rationalised(by_definitions(constant)) if constant.has(*INVERSE_HYPERBOLIC) else None
    return None if found is None or enclose(found[1]).contains(0) else found[0]

"""Shorter forms of what an integration leaves, which hold for the signs that the current scope knows."""

from __future__ import annotations

from sympy import Abs, Dummy, Expr, Mul, Pow, S, sqrt

from marginsym.exact.algebra.factoring import factors, linear
from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.angles import with_plain_angles
from marginsym.exact.signs.sign import known_sign

_ROOT = Dummy("r")


def settled(value: Expr) -> Expr:
    """Tidied, with the roots of squares taken, and each angle under one name."""
    value = tidy(value)
    ways = {node: way * node.args[0] for node in value.atoms(Abs) if (way := known_sign(node.args[0]))}
    ways |= {node: taken for node in value.atoms(Pow) if (taken := _denested(node)) is not None}
    return with_plain_angles(tidy(value.xreplace(ways)) if ways else value)


def _denested(node: Pow) -> Expr | None:
    """sqrt(t + 1 + 2 sqrt(t)) as sqrt(t) + 1, as where an ellipse meets an edge."""
    if not (node.exp.is_Rational and node.exp.q == 2 and node.base.is_Add and len(symbols_of(node)) == 1):
        return None
    [x], roots = symbols_of(node), [n for n in node.base.atoms(Pow) if n.exp is S.Half and symbols_of(n)]
    line = linear(roots[0].base, x) if len(roots) == 1 else None
    if line is None:
        return None
    constant, parts = factors(substitute(node.base.xreplace({roots[0]: _ROOT}), x, (_ROOT**2 - line[0]) / line[1]))
    half = Mul(*(part ** (count // 2) for part, count in parts)).xreplace({_ROOT: roots[0]})
    way = None if any(count % 2 for _, count in parts) else known_sign(half)
    return (way * sqrt(constant) * half) ** (2 * node.exp) if way else None

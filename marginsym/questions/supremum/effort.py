"""Which equations are worth an exact attempt. The limits count operations, so that a refusal comes at once."""

from __future__ import annotations

from sympy import Expr, Symbol

from marginsym.exact.algebra.factoring import factors, in_one_generator
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.calculus import depends, size

_LONGEST_FORMULA = 400
_LONGEST_FACTOR = 36
_LONGEST_WITH_TWO_ROOTS = 150
_MOST_GENERATORS = 3


def is_closed(formula: Expr, x: Symbol) -> bool:
    """Whether it is free of implicit roots and unevaluated integrals in x."""
    return not any(hasattr(node, "enclosure") and depends(node, x) for node in nodes(formula))


def is_solvable(f: Expr, x: Symbol) -> bool:
    """Whether each factor is a polynomial in one function of x, or else is short."""
    if size(f) > _LONGEST_FORMULA or not is_closed(f, x):
        return False
    hard = (part for part, power in factors(f)[1] if power > 0 and part.is_Add and in_one_generator(part, x) is None)
    return all(_is_short(part, x) for part in hard)


def _is_short(f: Expr, x: Symbol) -> bool:
    moving = {node for node in nodes(f) if depends(node, x)}
    functions = {node for node in moving if node.is_Function or (node.is_Pow and not node.exp.is_Rational)}
    radicands = {node.base for node in moving if node.is_Pow and node.exp.is_Rational and node.exp.q > 1}
    if not functions and len(radicands) <= 2:
        return size(f) <= _LONGEST_WITH_TWO_ROOTS
    return size(f) <= _LONGEST_FACTOR and len(functions) + len(radicands) <= _MOST_GENERATORS

"""Signs of expressions in a `Root` or an `Inverse`, read from the function that defines it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sympy import Expr

from marginsym.cells.functions import smoothness
from marginsym.cells.proofs.calculus import sign_pattern
from marginsym.cells.signs import (
    POSITIVE,
    ZERO,
    Finding,
    Undecided,
    only,
)
from marginsym.exact.algebra.factoring import coefficients
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.signs.sign import is_infinite

if TYPE_CHECKING:
    from marginsym.cells.region import Region


def by_defining_function(region: Region, expr: Expr) -> Finding | None:
    """None, unless `expr` is linear in a solution, or a function of it alone that has no zero."""
    for node in dict.fromkeys(node for node in nodes(expr) if isinstance(node, (Root, Inverse)) and symbols_of(node)):
        found = coefficients(expr.xreplace({node: node.variable}), node.variable) or []
        if len(found) == 2 and not depends(found[0] + found[1], node.variable):
            direction = region.sole_sign(found[1])
            return against(region, node, -found[0] / found[1]).scaled(direction) if direction else None
        if (steady := _along(region, expr.xreplace({node: node.variable}), node)) is not None:
            return steady
    return None


def _along(region: Region, function: Expr, node: Root | Inverse) -> Finding | None:
    """The sign of a function at the node, if it has no parameters and no zero in the node's whole interval."""
    x, ends = node.variable, (node.low, node.high)
    if symbols_of(function) != {x} or any(map(symbols_of, ends)) or smoothness(function) != []:
        return None
    pattern = sign_pattern(function, x, *ends)
    if pattern is None or pattern[0]:
        return None
    places = [against(region, node, end) for end in ends if not is_infinite(end)]
    touching = next((place for place in places if 0 in place.signs), None)
    return Finding(only(pattern[1][0])) if touching is None else Finding(only(pattern[1][0]) | ZERO, touching.pivot)


def against(region: Region, node: Root | Inverse, value: Expr) -> Finding:
    """The sign of `node - value`, read from the function that defines the node."""
    for end, side in ((node.low, 1), (node.high, -1)):
        place = 1 if is_infinite(end) else side * region.sole_sign(value - end)
        if place > 0:
            continue
        limit = None if isinstance(node, Root) else node.start if side > 0 else node.stop
        if place < 0 or limit is None or is_infinite(limit):
            return Finding(only(side))
        # A level beyond the limit gives the end itself.
        signs, pivot = region.find(node.level - limit).scaled(side * _direction(region, node))
        return Finding(frozenset(side * max(s, 0) for s in signs), pivot)
    return region.find(node.residual(value)).scaled(-_direction(region, node))


def _direction(region: Region, node: Root | Inverse) -> int:
    if isinstance(node, Inverse):
        first, last = node.start, node.stop
        change = last if is_infinite(last) else -first if is_infinite(first) else last - first
    elif is_infinite(node.low) and is_infinite(node.high):
        raise Undecided(None)
    else:
        end, side = (node.low, -1) if is_infinite(node.high) else (node.high, 1)
        change = side * substitute(node.function, node.variable, end)
    signs, pivot = region.defined(change)
    if len(signs - ZERO) != 1:
        raise Undecided(pivot)
    return 1 if signs - ZERO == POSITIVE else -1

"""Signs of expressions in a `Root` or an `Inverse`, read from the function that defines it."""

from __future__ import annotations

from flint import fmpq_mpoly
from sympy import Add, Dummy, Expr, S, exp
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from marginsym.cells.functions import smoothness
from marginsym.cells.parameter_set import ParameterSet
from marginsym.cells.proofs.calculus import sign_pattern
from marginsym.cells.proofs.monotone import exponentiated
from marginsym.cells.signs import (
    POSITIVE,
    ZERO,
    PossibleSigns,
    SignVaries,
    only,
    times,
)
from marginsym.exact.algebra.factoring import coefficients, collected, factored, factors, linear
from marginsym.exact.algebra.rewrite import by_definitions, nodes
from marginsym.exact.algebra.ring import Ring
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import size, substitute, symbols_of
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite

# Stands for a solution. Its own variable might be captured by another solution in the same expression.
_X = Dummy("x")
# A longer function would be multiplied out and factored once for each generator of its equation.
_MAX_SIZE = 200


def by_defining_function(region: ParameterSet, expr: Expr) -> PossibleSigns | None:
    """None, unless `expr` is linear in a solution, has no zero near it, or gets simpler by its equation."""
    for node in _solutions(expr):
        function = expr.xreplace({node: _X})
        if (line := linear(function, _X)) is not None:
            direction = region.sole_sign(line[1])
            return compare_solution(region, node, -line[0] / line[1]).scaled(direction) if direction else None
        if (steady := _sign_on_bracket(region, function, node)) is not None:
            return steady
        simpler = exponentiated(function, _X, region.orientation) or _by_its_equation(region, function, node)
        if simpler is not None and len((found := region.find(substitute(simpler, _X, node))).signs) == 1:
            return found
    return None


def _sign_on_bracket(region: ParameterSet, function: Expr, node: Root | Inverse) -> PossibleSigns | None:
    """The sign of a function at the node, if it has no parameters and no zero in the node's whole interval."""
    if symbols_of(function) != {_X} or smoothness(function) != []:
        return None
    ends = _outer_bound(region, node.low, -1), _outer_bound(region, node.high, 1)
    if any(map(is_infinite, ends)) and function.has(TrigonometricFunction):
        return None
    pattern = sign_pattern(function, _X, *ends)
    if pattern is None or pattern[0]:
        return None
    places = [compare_solution(region, node, end) for end in (node.low, node.high) if not is_infinite(end)]
    touching = next((place for place in places if 0 in place.signs), None)
    return (
        PossibleSigns(only(pattern[1][0]))
        if touching is None
        else PossibleSigns(only(pattern[1][0]) | ZERO, touching.pivot)
    )


def _outer_bound(region: ParameterSet, end: Expr, side: int) -> Expr:
    """A constant that the end does not pass on that side."""
    if not symbols_of(end):
        return end
    return S.Zero if side not in region.signs(end) else side * S.Infinity


def _by_its_equation(region: ParameterSet, function: Expr, node: Root | Inverse) -> Expr | None:
    """A function with the same value at the node, whose factors are each polynomial in it or free of parameters.

    At the root of sin(x) = a x, the slope cos(x) - a is cos(x) - sin(x)/x. At that of exp(x) = a x, exp(x) - a is
    a x - a.
    """
    if size(function) > _MAX_SIZE or _is_simple(function) or not _solves_its_equation(region, node):
        return None
    function, equation = by_definitions(function), by_definitions(node.residual(_X))
    ring = Ring(equation, function)
    relation, (top, bottom) = ring.fraction(equation)[0], ring.fraction(function)
    for index, degree in enumerate(relation.degrees()):
        if degree != 1 or top.degrees()[index] <= 0:
            continue
        rest, scale = map(ring.expr, collected(relation, index))
        above, below = (_with_generator(ring, poly, index, -rest / scale) for poly in (top, bottom))
        # If the scale were 0 at the node, the rest would be too.
        nonzero = (0 not in region.signs(substitute(part, _X, node)) for part in (scale, rest))
        if _is_simple(simpler := factored(above / below)) and any(nonzero):
            return simpler
    return None


def _is_simple(function: Expr) -> bool:
    """Whether each factor is an exponential, a polynomial in the solution, or free of parameters."""
    sums = (factor for factor, _ in factors(function)[1] if not isinstance(factor, exp))
    return all(symbols_of(factor) <= {_X} or coefficients(factor, _X) is not None for factor in sums)


def is_identity(region: ParameterSet, expr: Expr) -> bool:
    """As `vanishes`, which takes every `Inverse` to solve its equation. Here that must be proved, or not be needed."""
    if not vanishes(expr, region.orientation):
        return False
    doubtful = [node for node in _solutions(expr) if not _solves_its_equation(region, node)]
    return not doubtful or vanishes(expr.xreplace({node: Dummy() for node in doubtful}), region.orientation)


def _solutions(expr: Expr) -> list[Root | Inverse]:
    """The roots and inverses in `expr` that depend on parameters."""
    return [*dict.fromkeys(node for node in nodes(expr) if isinstance(node, (Root, Inverse)) and symbols_of(node))]


def _solves_its_equation(region: ParameterSet, node: Root | Inverse) -> bool:
    """An `Inverse` does not, if its level lies beyond the values of its function."""
    if isinstance(node, Root):
        return True
    start, stop = (region.signs(end if is_infinite(end) else end - node.level) for end in (node.start, node.stop))
    return 1 not in times(start, stop)


def _with_generator(ring: Ring, poly: fmpq_mpoly, index: int, value: Expr) -> Expr:
    """The polynomial with a value for one generator."""
    return Add(*(ring.expr(part) * value**power for power, part in enumerate(collected(poly, index))))


def compare_solution(region: ParameterSet, node: Root | Inverse, value: Expr) -> PossibleSigns:
    """The signs of `node - value`. Within the node's interval, they are read from its monotone function.

    It raises `SignVaries` if the place of `value` against the ends of that interval varies.
    """
    for end, side in ((node.low, 1), (node.high, -1)):
        place = 1 if is_infinite(end) else side * region.sole_sign(value - end)
        if place > 0:
            continue
        limit = None if isinstance(node, Root) else node.start if side > 0 else node.stop
        if place < 0 or limit is None or is_infinite(limit):
            return PossibleSigns(only(side))
        # A level beyond the limit gives the end itself.
        signs, pivot = region.find(node.level - limit).scaled(side * _direction(region, node))
        return PossibleSigns(frozenset(side * max(s, 0) for s in signs), pivot)
    return region.find(node.residual(value)).scaled(-_direction(region, node))


def _direction(region: ParameterSet, node: Root | Inverse) -> int:
    """1 if the node's function crosses its level upwards, and -1 if downwards. Or it raises `SignVaries`."""
    if isinstance(node, Inverse):
        first, last = node.start, node.stop
        change = last if is_infinite(last) else -first if is_infinite(first) else last - first
    elif is_infinite(node.low) and is_infinite(node.high):
        raise SignVaries(None)
    else:
        end, side = (node.low, -1) if is_infinite(node.high) else (node.high, 1)
        change = side * substitute(node.function, node.variable, end)
    signs, pivot = region.find_if_real(change)
    if len(signs - ZERO) != 1:
        raise SignVaries(pivot)
    return 1 if signs - ZERO == POSITIVE else -1

"""Signs by calculus: between the zeros of a function of one parameter, or along a direction in which it is monotone."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise

from sympy import Dummy, Expr, LambertW, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from marginsym.cells.functions import is_smooth, smoothness
from marginsym.cells.parameter_set import ParameterSet
from marginsym.cells.signs import ANY, NONZERO, POSITIVE, Fact, PossibleSigns, Signs, only, plus, times
from marginsym.errors import Unsupported
from marginsym.exact.algebra.kinds import is_in_radicals
from marginsym.exact.calculus import CACHE_SIZE, derivative, size, substitute, symbols_of
from marginsym.exact.signs.scope import within
from marginsym.exact.signs.sign import inside, is_infinite, sign
from marginsym.exact.solving.roots import zeros

# Isolating the zeros of a longer transcendental formula may take seconds, for a sign that a split settles too.
_MAX_SIZE = 40


def _affordable(region: ParameterSet, expr: Expr) -> bool:
    """Whether the methods of calculus are worth trying on `expr`."""
    return is_in_radicals(expr, symbols_of(expr)) or (region.thorough and size(expr) <= _MAX_SIZE)


def by_zeros(region: ParameterSet, expr: Expr, x: Symbol) -> PossibleSigns | None:
    """The signs of an expression in `x` alone, from a sign chart: its zeros, and one point between each two.

    It must be analytic inside the range of `x`. None if it is not, or if its zeros cannot be listed, or only slowly, as
    with two W functions.
    """
    span = region.range(x)
    if x not in region.symbols or not _affordable(region, expr) or len(expr.atoms(LambertW)) > 1:
        return None
    endless = (is_infinite(span.low) or is_infinite(span.high)) and expr.has(TrigonometricFunction)
    if endless or not is_smooth(region.interior, expr):
        return None
    # Zeros are slow to rule out beside an end at which the function vanishes and is not analytic.
    singular = any(not is_infinite(end) and not _holds_at(region, smoothness(expr), x, end) for end in span[:2])
    if singular and len(steady := by_slope(region, expr)) == 1:
        return PossibleSigns(steady)
    if (pattern := sign_pattern(expr, x, span.low, span.high)) is None:
        return None
    roots, between = pattern
    places = [region.compare_with(x, root) for root in roots]
    sides = [POSITIVE, *(place.signs for place in places), only(-1)]
    signs = {s for s, (left, right) in zip(between, pairwise(sides), strict=True) if 1 in left and -1 in right}
    signs |= {0 for place in places if 0 in place.signs}
    for end, held in ((span.low, span.holds_low), (span.high, span.holds_high)):
        if held and not (there := region.find_if_real(substitute(expr, x, end)).signs) <= signs:
            places.append(region.compare_with(x, end))
            signs |= there if 0 in places[-1].signs else set()
    return PossibleSigns(frozenset(signs), next((place.pivot for place in places if len(place.signs) > 1), None))


@lru_cache(CACHE_SIZE)
def sign_pattern(expr: Expr, x: Symbol, low: Expr, high: Expr) -> tuple[list[Expr], list[int]] | None:
    """The zeros of an analytic function on an open interval, and its signs around them. None if they are refused."""
    # A namesake without assumptions, since the values between integers count too.
    real = Dummy(x.name)
    expr = substitute(expr, x, real)
    try:
        with within(None):
            roots = list(zeros(expr, real, low, high))
            return roots, [sign(substitute(expr, real, inside(*ends))) for ends in pairwise([low, *roots, high])]
    except Unsupported:
        return None


def by_slope(region: ParameterSet, expr: Expr) -> Signs:
    """The signs that follow from the value at one end of a real parameter's range, and the slope from there on.

    This is the mean value theorem. It needs `expr` to be analytic within the constant bounds, and continuous up to that
    end.
    """
    symbols, box = symbols_of(expr), region.box
    if is_in_radicals(expr, symbols) or not _affordable(box, expr) or box.slopes_taken or not is_smooth(box, expr):
        return ANY
    box.slopes_taken = True
    try:
        for x in region.in_order(x for x in symbols if not x.is_integer):
            slope, span = box.signs(derivative(expr, x)), box.range(x)
            for end in span[:2] if not slope >= NONZERO else ():
                if not is_infinite(end) and _holds_at(box, smoothness(expr, only_continuous=True), x, end):
                    change = times(slope, span.signs_against(end))
                    if (found := plus(box.signs(substitute(expr, x, end)), change)) != ANY:
                        return found
    finally:
        box.slopes_taken = False
    return ANY


def _holds_at(box: ParameterSet, facts: list[Fact] | None, x: Symbol, end: Expr) -> bool:
    """Whether the facts hold with `end` for `x`, whatever the other symbols are."""
    there = ((box.find_if_real(substitute(part, x, end)).signs, signs) for part, signs in facts or ())
    return all(found and found <= signs for found, signs in there)

"""Signs by calculus: between the zeros of a function of one parameter, or along a direction in which it is monotone."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from sympy import Dummy, Expr, LambertW, Symbol
from sympy.functions.elementary.trigonometric import TrigonometricFunction

from marginsym.cells.functions import is_smooth, smoothness
from marginsym.cells.signs import ANY, NONZERO, POSITIVE, Fact, Finding, Signs, only, plus, times
from marginsym.errors import Unsupported
from marginsym.exact.algebra.kinds import is_in_radicals
from marginsym.exact.calculus import CACHE_SIZE, derivative, size, substitute, symbols_of
from marginsym.exact.signs.scope import within
from marginsym.exact.signs.sign import inside, is_infinite, sign
from marginsym.exact.solving.roots import zeros

if TYPE_CHECKING:
    from marginsym.cells.region import Region

_LARGEST_SIZE = 40


def _affordable(region: Region, expr: Expr) -> bool:
    return is_in_radicals(expr, symbols_of(expr)) or (region.thorough and size(expr) <= _LARGEST_SIZE)


def by_zeros(region: Region, expr: Expr, x: Symbol) -> Finding | None:
    """For an expression in `x` alone. None if its zeros cannot be listed, or only slowly, as with two W functions."""
    span = region.range(x)
    if x not in region.symbols or not _affordable(region, expr) or len(expr.atoms(LambertW)) > 1:
        return None
    endless = (is_infinite(span.low) or is_infinite(span.high)) and expr.has(TrigonometricFunction)
    if endless or not is_smooth(region.interior, expr):
        return None
    # Zeros are slow to rule out beside an end at which the function vanishes and is not analytic.
    singular = any(not is_infinite(end) and not _holds_at(region, smoothness(expr), x, end) for end in span[:2])
    if singular and len(steady := by_slope(region, expr)) == 1:
        return Finding(steady)
    if (pattern := sign_pattern(expr, x, span.low, span.high)) is None:
        return None
    roots, between = pattern
    places = [region.beside(x, root) for root in roots]
    sides = [POSITIVE, *(place.signs for place in places), only(-1)]
    signs = {s for s, (left, right) in zip(between, pairwise(sides), strict=True) if 1 in left and -1 in right}
    signs |= {0 for place in places if 0 in place.signs}
    for end, held in ((span.low, span.holds_low), (span.high, span.holds_high)):
        if held and not (there := region.defined(substitute(expr, x, end)).signs) <= signs:
            places.append(region.beside(x, end))
            signs |= there if 0 in places[-1].signs else set()
    return Finding(frozenset(signs), next((place.pivot for place in places if len(place.signs) > 1), None))


@lru_cache(CACHE_SIZE)
def sign_pattern(expr: Expr, x: Symbol, low: Expr, high: Expr) -> tuple[list[Expr], list[int]] | None:
    """The zeros, and the signs around them."""
    # A namesake without assumptions, since the values between integers count too.
    real = Dummy(x.name)
    expr = substitute(expr, x, real)
    try:
        with within(None):
            roots = list(zeros(expr, real, low, high))
            return roots, [sign(substitute(expr, real, inside(*ends))) for ends in pairwise([low, *roots, high])]
    except Unsupported:
        return None


def by_slope(region: Region, expr: Expr) -> Signs:
    """The signs that follow from the value at one end of a real parameter's range, and the slope from there on."""
    symbols, box = symbols_of(expr), region.box
    if is_in_radicals(expr, symbols) or not _affordable(box, expr) or box.slopes_taken or not is_smooth(box, expr):
        return ANY
    box.slopes_taken = True
    try:
        for x in region.in_order(x for x in symbols if not x.is_integer):
            slope, span = box.signs(derivative(expr, x)), box.range(x)
            for end in span[:2] if not slope >= NONZERO else ():
                if not is_infinite(end) and _holds_at(box, smoothness(expr, only_continuous=True), x, end):
                    change = times(slope, span.against(end))
                    if (found := plus(box.signs(substitute(expr, x, end)), change)) != ANY:
                        return found
    finally:
        box.slopes_taken = False
    return ANY


def _holds_at(box: Region, facts: list[Fact] | None, x: Symbol, end: Expr) -> bool:
    there = ((box.defined(substitute(part, x, end)).signs, signs) for part, signs in facts or ())
    return all(found and found <= signs for found, signs in there)

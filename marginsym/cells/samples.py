"""A point in a region, and whether one point can speak for all."""

from __future__ import annotations

from random import Random

from sympy import Expr, Rational, S, Symbol

from marginsym.cells.region import Region
from marginsym.cells.signs import NONZERO
from marginsym.errors import Unsupported
from marginsym.exact.algebra import coefficients
from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.enclose import enclose
from marginsym.exact.sign import floor_of, is_infinite

_TRIES = 200


def sample(region: Region, symbols: list[Symbol]) -> dict[Symbol, Expr] | None:
    random = Random(0)
    for attempt in range(_TRIES):
        point = {x: _value(region, x, random, 2 + attempt // 8) for x in symbols}
        if all(_holds(region, point, expr, signs) for expr, signs in region.facts.items()):
            return point
    return None


def _value(region: Region, x: Symbol, random: Random, reach: int) -> Expr:
    span = region.range(x)
    step = Rational(random.randint(4, 8), 6) * Rational(2) ** (random.randint(-reach, reach) // 2)
    if is_infinite(span.low):
        value = random.choice((-1, -1, 0, 1, 1)) * step if is_infinite(span.high) else span.high - step
    else:
        value = span.low + (step if is_infinite(span.high) else (span.high - span.low) * step / (1 + step))
    if not x.is_integer:
        return value
    whole = floor_of(value + S.Half)
    return whole if region.parity(x) in (None, whole.p % 2) else whole + 1


def _holds(region: Region, point: dict[Symbol, Expr], expr: Expr, signs: frozenset[int]) -> bool:
    try:
        ball = enclose(expr, {x: enclose(point[x]) for x in symbols_of(expr)})
        if (ball > 0 and 1 not in signs) or (ball < 0 and -1 not in signs):
            return False
        for x in symbols_of(expr):
            expr = substitute(expr, x, point[x])
        found = region.defined(expr).signs
    except Unsupported:
        return False
    return bool(found) and found <= signs


def is_convex(region: Region, symbols: frozenset[Symbol]) -> bool:
    """Whether the values of these symbols, with those tied to them, are real and cut out by linear conditions."""
    linked = region.linked(symbols)
    return not any(x.is_integer for x in linked) and all(
        signs != NONZERO and all(_is_flat(expr, x) for x in symbols_of(expr))
        for expr, signs in region.facts_about(symbols)
    )


def _is_flat(expr: Expr, x: Symbol) -> bool:
    found = coefficients(expr, x)
    return found is not None and len(found) == 2 and not symbols_of(found[1])

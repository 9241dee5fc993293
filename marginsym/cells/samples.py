"""A point in a region, and whether one point can speak for all."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import product
from random import Random

from flint import ctx
from sympy import Expr, Rational, S, Symbol

from marginsym.cells.functions import domain, is_smooth, without_known_factors
from marginsym.cells.region import ParameterRegion
from marginsym.cells.signs import NONNEGATIVE, NONZERO, POSITIVE, Fact, Signs
from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.balls.enclose import BITS, ball_sign, enclose
from marginsym.exact.calculus import depends, substitute, symbols_of
from marginsym.exact.signs.sign import floor_of, is_infinite

# The search widens as it goes, to steps between about 2**-13 and 2**13. A thin region may still be missed.
_MAX_TRIES = 200
# Exact values are far dearer than balls.
_MAX_EXACT_TRIES = 8


def sample(region: ParameterRegion, symbols: list[Symbol]) -> dict[Symbol, Expr] | None:
    """Values that are proved to lie in the region, if a seeded search finds some."""
    random, exact_tries = Random(0), _MAX_EXACT_TRIES
    for attempt in range(_MAX_TRIES):
        point = {x: _random_value(region, x, random, 2 + attempt // 8) for x in symbols}
        if (doubts := _doubtful_facts(region, point)) is None or (doubts and (exact_tries := exact_tries - 1) < 0):
            continue
        if all(_holds(region, point, *fact) for fact in doubts):
            return point
    return None


def _random_value(region: ParameterRegion, x: Symbol, random: Random, spread: int) -> Expr:
    """A value within the constant bounds of `x`, or an integer next to one. `spread` widens its scale."""
    span = region.range(x)
    step = Rational(random.randint(4, 8), 6) * Rational(2) ** (random.randint(-spread, spread) // 2)
    if is_infinite(span.low):
        value = random.choice((-1, -1, 0, 1, 1)) * step if is_infinite(span.high) else span.high - step
    else:
        value = span.low + (step if is_infinite(span.high) else (span.high - span.low) * step / (1 + step))
    if not x.is_integer:
        return value
    whole = floor_of(value + S.Half)
    return whole if region.parity(x) in (None, whole.p % 2) else whole + 1


def _doubtful_facts(region: ParameterRegion, point: dict[Symbol, Expr]) -> list[Fact] | None:
    """Those whose sign or whose being real no ball settles at a point. None if a ball speaks against one."""
    doubts = []
    with suppress(Unsupported), ctx.workprec(BITS):
        here = {x: enclose(value) for x, value in point.items()}
        for fact in region.facts.items():
            balls = [(enclose(part, here), allowed) for part, allowed in (*domain(fact[0], region.box), fact)]
            if any(ball.is_nan() or ball_sign(ball) not in (None, *allowed) for ball, allowed in balls):
                return None
            doubts += [] if all(ball_sign(ball) for ball, _ in balls) else [fact]
        return doubts
    return None


def _holds(region: ParameterRegion, point: dict[Symbol, Expr], expr: Expr, signs: Signs) -> bool:
    """Whether a fact is proved to hold at a point."""
    try:
        for x in symbols_of(expr):
            expr = substitute(expr, x, point[x])
        found = region.find_if_real(expr).signs
    except Unsupported:
        return False
    return bool(found) and found <= signs


def is_connected(region: ParameterRegion, symbols: frozenset[Symbol]) -> bool:
    """Whether the values of these symbols, with those tied to them, are proved to form one connected set.

    The symbols are projected away one by one, as in Fourier-Motzkin elimination. A set of intervals with continuous
    ends over a connected base is connected. It needs each fact to be linear in the symbol that goes.
    """
    linked = region.linked(symbols)
    if any(x.is_integer for x in linked):
        return False
    facts = {expr: signs for expr, signs in region.facts.items() if symbols_of(expr) & linked}
    if not facts:
        return True
    region = replace(region, facts=facts)
    projections = ((x, _projection(region, x)) for x in region.in_order(frozenset().union(*map(symbols_of, facts))))
    return any(projection is not None and is_connected(projection, linked - {x}) for x, projection in projections)


def _projection(region: ParameterRegion, x: Symbol) -> ParameterRegion | None:
    """The projection along `x`, if the region is an interval over each point of it, whose ends move continuously."""
    base = region.without(x)
    ends: dict[int, list[tuple[Expr, bool]]] = {-1: [], 1: []}
    for expr, signs in [*region.range(x).facts(x), *(fact for fact in region.facts.items() if depends(fact[0], x))]:
        line = linear(expr, x)
        if line is None or signs >= NONZERO or not all(is_smooth(base, part) for part in line):
            return None
        if (direction := base.orientation(line[1])) is None:
            return None
        for side in (-1, 1):
            if side * direction not in signs:
                ends[side].append((-line[0] / line[1], 0 in signs))
    facts = dict(base.facts)
    for (low, holds_low), (high, holds_high) in product(ends[-1], ends[1]):
        needed = NONNEGATIVE if holds_low and holds_high else POSITIVE
        if not base.signs(high - low) <= needed:
            room = without_known_factors(high - low, base.orientation)
            if not symbols_of(room):
                return None
            facts[room] = facts.get(room, needed) & needed
    return replace(base, facts=facts)

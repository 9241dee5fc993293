"""Narrow the one crossing of a level down to the working precision. Only proved signs move the bracket."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from flint import arb, ctx
from sympy import Expr, Symbol

from marginsym.exact.balls.enclose import UNKNOWN, ball_sign, enclose, taylor


def crossing(
    function: Expr, x: Symbol, level: arb, ends: tuple[arb, arb], rising: bool, at: Mapping[Symbol, arb]
) -> arb:
    """A ball around the point where `function` passes `level`. The ends may be infinite or singular."""
    low, high = (
        end if not end.is_finite() else edge(end) for end, edge in zip(ends, (arb.lower, arb.upper), strict=True)
    )

    def side(point: arb, value: arb | None = None) -> int | None:
        """-1 left of the crossing, 1 right of it, and None where neither is proved."""
        if not (ends[0] < point and point < ends[1]):
            return None
        excess = enclose(function, {**at, x: point}) - level if value is None else value
        return ball_sign(excess if rising else -excess) or None

    # Steps towards a crossing at 0 would never become small beside the point itself, so 0 is tried first.
    point, run, stride = arb(0) if low < 0 < high else _between(low, high, 0), 0, arb.pos_inf()
    for _ in range(4 * ctx.prec):
        value, slope = taylor(function, x, point, 2, at)
        where = side(point, value - level)
        if where is None:
            break
        low, high = (low, point) if where > 0 else (point, high)
        run = run + where if run * where > 0 else where
        correction = ((value - level).mid() / slope.mid()).mid()
        guess = (point - correction).mid()
        if guess == point:
            break
        if low < guess and guess < high and 3 * abs(correction) < stride:
            point, run = guess, 0
        else:
            point = _between(low, high, run)
        stride = abs(correction) if correction.is_finite() else stride
    low, high = _tightened(point, low, -1, side), _tightened(point, high, 1, side)
    return low.union(high) if low.is_finite() and high.is_finite() else UNKNOWN


def _between(low: arb, high: arb, run: int) -> arb:
    """The next point to try. After a run of moves in one direction, it leaps further that way."""
    leap = arb(2) ** (1 + run * run // 8)
    if low.is_finite() and high.is_finite():
        return (low + (high - low) / leap if run > 0 else high - (high - low) / leap).mid()
    if low.is_finite() or high.is_finite():
        start, direction = (low, 1) if low.is_finite() else (high, -1)
        return (start + direction * (abs(start) + 1) * (leap - 1)).mid()
    return arb(0)


def _tightened(point: arb, edge: arb, direction: int, side: Callable[[arb], int | None]) -> arb:
    """A proved edge of the bracket as close to `point` as can be found, or else the old one."""
    reach = (abs(point) if point != 0 else arb(1)) * arb(2) ** (2 - ctx.prec)
    for attempt in range(ctx.prec):
        candidate = (point + direction * reach).mid()
        if not (candidate < edge if direction > 0 else candidate > edge):
            break
        if side(candidate) == direction:
            return candidate
        reach *= 2 ** (2 + attempt)
    return edge

"""Where eta never stops oscillating, one period stands for all."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sympy import Basic, Dummy, Expr, Mod, Mul, S, Symbol, ceiling, floor, frac, oo

from marginsym.exact.calculus import substitute
from marginsym.exact.signs.sign import by_value, is_infinite, sign
from marginsym.exact.solving.periods import period_of, repeats, settled, shifted
from marginsym.exact.solving.pieces import Undefined, value_at
from marginsym.exact.solving.roots import zeros
from marginsym.probability.line.damped import steady_factors
from marginsym.probability.line.joint import PosedLine, Regression
from marginsym.probability.line.segment import LENGTH, Counting, Measure, Repeated

# Each residue class becomes a segment of its own.
_MOST_RESIDUES = 60


class _Tail(NamedTuple):
    """The model on the far part of a tail, which begins at `start`."""

    posed: PosedLine
    start: Expr
    period: Expr
    damped: bool

    def repeated(self, first: Expr, last: Expr) -> Repeated:
        return Repeated(self.period, first, last, self.damped)


def periodic_parts(
    posed: PosedLine, threshold: Expr, low: Expr, high: Expr
) -> Iterator[tuple[PosedLine, Expr, Expr, Measure]]:
    """An interval as a middle part and, where eta's sign repeats on a tail, one period of that tail."""
    ends = ((low, -1), (high, 1))
    left, right = (_tail(posed, threshold, low, high, way) if is_infinite(end) else None for end, way in ends)
    if left and right and left.posed == right.posed and is_infinite(left.start) and is_infinite(right.start):
        yield right.posed, S.Zero, right.period, right.repeated(-oo, oo)
        return
    start = low if left is None else S.Zero if is_infinite(left.start) else left.start
    stop = high if right is None else max(start, S.Zero if is_infinite(right.start) else right.start, key=by_value)
    if left is not None:
        yield left.posed, start - left.period, start, left.repeated(-oo, S.Zero)
    if start != stop:
        yield posed, start, stop, LENGTH
    if right is not None:
        yield right.posed, stop, stop + right.period, right.repeated(S.Zero, oo)


def _tail(posed: PosedLine, threshold: Expr, low: Expr, high: Expr, way: int) -> _Tail | None:
    """The tail in one direction, if the sign of eta minus the threshold comes to repeat there."""
    x = posed.x
    if not isinstance(posed, Regression) or period_of(posed.eta, x) is None:
        return None
    eta, start = settled(posed.eta, x, low, high, way)
    period = period_of(eta, x)
    if period is None or ((damped := not repeats(eta, x, period)) and eta.has(floor, ceiling, frac, Mod)):
        return None
    if damped:
        # Its sign repeats past the last zero or pole of the factors that do not.
        steady = [factor for factor, _ in steady_factors(eta - threshold, x, period)]
        if any(period_of(factor, x) is not None for factor in steady):
            return None
        cuts = zeros(Mul(*steady), x, *((start, high) if way > 0 else (low, start)))
        start = (cuts[-1] if way > 0 else cuts[0]) if cuts else start
        # The first copy must be like the others, so it keeps clear of where a formula is singular or 0.
        start = start if is_infinite(start) or _is_ordinary(steady, x, start) else start + way * period
    return _Tail(replace(posed, eta=eta), start, period, damped)


def _is_ordinary(parts: list[Expr], x: Symbol, point: Expr) -> bool:
    try:
        return all(sign(value_at(part, x, point)) for part in parts)
    except Undefined:
        return False


def residue_classes(expr: Basic, x: Symbol, within: Counting) -> Iterator[tuple[Basic, Counting]]:
    """`expr` on each class of integers on which signs such as (-1)**x, and other short cycles, are constant."""
    period = period_of(expr, x)
    if period is None or not period.is_Rational or (step := math.lcm(period.p, within.step)) > _MOST_RESIDUES:
        yield expr, within
        return
    index = Dummy("j", integer=True)
    for offset in range(within.offset, step, within.step):
        measure = Counting(step, offset)
        there = shifted(substitute(expr, x, measure.place(index)), index, S.Zero)
        there = there.replace(lambda node: node.is_Pow, _with_a_positive_base)
        yield substitute(there, index, (x - offset) / step), measure


def _with_a_positive_base(node: Expr) -> Expr:
    if node.is_Pow and node.base.is_Rational and node.base.p < 0 and node.exp.is_integer:
        return S.NegativeOne**node.exp * (-node.base) ** node.exp
    return node

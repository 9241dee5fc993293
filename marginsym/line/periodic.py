"""Where eta never stops oscillating, one period stands for all."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sympy import Dummy, Expr, Mul, S, oo

from marginsym.exact.algebra import factors
from marginsym.exact.calculus import substitute
from marginsym.exact.periods import period_of, repeats, settled, shifted
from marginsym.exact.rewrite import transformed
from marginsym.exact.roots import zeros
from marginsym.exact.sign import by_value, is_infinite
from marginsym.line.problems import Posed, Regression
from marginsym.line.segment import LENGTH, Counting, Measure, Repeated

_MOST_RESIDUES = 60


def periodic_parts(posed: Posed, threshold: Expr, low: Expr, high: Expr) -> Iterator[tuple[Posed, Expr, Expr, Measure]]:
    """An interval as a middle part and, where eta's sign repeats on a tail, one period of that tail."""
    left, right = (
        _tail(posed, threshold, low, high, way) if is_infinite(end) else None for end, way in ((low, -1), (high, 1))
    )
    if (
        left is not None
        and right is not None
        and left[0] == right[0]
        and is_infinite(left[1])
        and is_infinite(right[1])
    ):
        yield right[0], S.Zero, right[2], Repeated(right[2], -oo, oo)
        return
    start = low if left is None else S.Zero if is_infinite(left[1]) else left[1]
    stop = high if right is None else max(start, S.Zero if is_infinite(right[1]) else right[1], key=by_value)
    if left is not None:
        yield left[0], start - left[2], start, Repeated(left[2], -oo, S.Zero)
    if start != stop:
        yield posed, start, stop, LENGTH
    if right is not None:
        yield right[0], stop, stop + right[2], Repeated(right[2], S.Zero, oo)


def _tail(posed: Posed, threshold: Expr, low: Expr, high: Expr, way: int) -> tuple[Posed, Expr, Expr] | None:
    """The model on the far part of a tail, the point where that starts, and the period."""
    if not isinstance(posed, Regression) or period_of(posed.eta, posed.x) is None:
        return None
    eta, start = settled(posed.eta, posed.x, low, high, way)
    period = period_of(eta, posed.x)
    if period is None:
        return None
    if not repeats(eta, posed.x, period):
        # A damped wave: its sign repeats past the last zero of the factors that do not.
        steady = [factor for factor, _ in factors(eta - threshold)[1] if not repeats(factor, posed.x, period)]
        if any(period_of(factor, posed.x) is not None for factor in steady):
            return None
        ends = (start, high) if way > 0 else (low, start)
        cuts = zeros(Mul(*steady), posed.x, *ends)
        start = (cuts[-1] + period if way > 0 else cuts[0] - period) if cuts else start
    return replace(posed, eta=eta), start, period


def residue_classes(posed: Posed) -> Iterator[tuple[Posed, Counting]]:
    """The model on each class of integers on which signs such as (-1)**x, and other short cycles, are constant."""
    period = period_of(posed.eta, posed.x) if isinstance(posed, Regression) else None
    if not isinstance(posed, Regression) or period is None or not period.is_Rational or period.p > _MOST_RESIDUES:
        yield posed, Counting()
        return
    index = Dummy("j", integer=True)
    for offset in range(period.p):
        measure = Counting(period.p, offset)
        eta = shifted(substitute(posed.eta, posed.x, measure.place(index)), index, S.Zero)
        eta = transformed(eta, _with_a_positive_base)
        yield replace(posed, eta=substitute(eta, index, (posed.x - offset) / period.p)), measure


def _with_a_positive_base(node: Expr) -> Expr:
    if node.is_Pow and node.base.is_Rational and node.base.p < 0 and node.exp.is_integer:
        return S.NegativeOne**node.exp * (-node.base) ** node.exp
    return node

"""Damped waves: eta minus the threshold is a factor that repeats times an envelope that does not."""

from __future__ import annotations

from collections.abc import Callable

from sympy import Expr, Mul, S, Symbol, oo

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.intervals import Span, bounds, span_product
from marginsym.exact.calculus import has_parameters
from marginsym.exact.signs.sign import by_value
from marginsym.exact.solving.periods import repeats
from marginsym.probability.line.segment import LENGTH, Repeated, Segment

# Each period that is taken out becomes segments of its own.
_MOST_PERIODS = 100


def steady_factors(excess: Expr, x: Symbol, period: Expr) -> list[tuple[Expr, int]]:
    """The factors that do not repeat, with their powers."""
    return [(factor, power) for factor, power in factors(excess)[1] if not repeats(factor, x, period)]


def wave_and_envelope(segment: Segment, threshold: Expr) -> tuple[Expr, Expr]:
    assert isinstance(segment.measure, Repeated)
    excess = segment.eta - threshold
    steady = steady_factors(excess, segment.x, segment.measure.period)
    constant, parts = factors(excess)
    wave = Mul(constant, *(factor**power for factor, power in parts if (factor, power) not in steady))
    return wave, Mul(*(factor**power for factor, power in steady))


def excess_bounds(segment: Segment, threshold: Expr) -> Span:
    """Bounds on eta minus the threshold, on a damped segment and all its shifts."""
    wave, envelope = wave_and_envelope(segment, threshold)
    x = segment.x
    return span_product(bounds(wave, x, segment.low, segment.high), bounds(envelope, x, *segment.hull()))


def unroll_periods(
    segment: Segment, threshold: Expr, is_small: Callable[[Span], bool]
) -> tuple[list[Segment], list[Segment]]:
    """The first shifts of a damped segment one by one, and the tails beyond them, whose `excess_bounds` are small."""
    measure = segment.measure
    assert isinstance(measure, Repeated)
    if has_parameters(segment.eta, segment.x, segment.low, segment.high, threshold):
        raise Unsupported(
            f"cannot tell where the damped wave {brief(segment.eta)} dies down; give its parameters values"
        )
    counts, tails = {-1: 0, 1: 0}, []
    for way in filter(measure.runs_on, (-1, 1)):
        for counts[way] in range(_MOST_PERIODS):
            tail = segment.beyond(S(way * counts[way]), way)
            if is_small(excess_bounds(tail, threshold)):
                tails.append(tail)
                break
        else:
            raise Unsupported(
                f"cannot prove that the wave {brief(segment.eta)} dies down within {_MOST_PERIODS} periods"
            )
    return [segment.copy(S(k), LENGTH) for k in range(-counts[-1], counts[1] + 1)], tails


def interval_of_large_margins(stretches: list[Segment], threshold: Expr, excess: Expr) -> tuple[Expr, Expr]:
    """An interval outside which the damped stretches keep eta within `excess` of the threshold."""
    room = enclose(excess)
    low, high = [], []
    for stretch in stretches:
        if stretch.is_damped:
            for tail in unroll_periods(stretch, threshold, lambda span: -room < span.low and span.high < room)[1]:
                if tail.measure.runs_on(1):
                    high.append(tail.low)
                else:
                    low.append(tail.high)
    return min(low, key=by_value, default=-oo), max(high, key=by_value, default=oo)

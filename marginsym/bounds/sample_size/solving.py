"""The least whole N from which an inequality in n holds, for numbers or on one cell of the parameters.

An n *fails* if the bound is above the target there, or is not real. So N is one more than the last whole n that fails.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from sympy import Expr, Integer, Max, Mul, S, Symbol, ceiling, exp, floor, log, oo

from marginsym.bounds.sample_size.rewriting import (
    Envelope,
    envelope,
    has_roundings,
    on_residue_class,
    period_of,
    signed_powers,
    with_one_exponential,
    without_binomials,
)
from marginsym.bounds.search import MAX_SAMPLE_DIGITS, least
from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.balls.enclose import BITS, enclosed_sign
from marginsym.exact.calculus import depends, derivative, has_parameters, size, symbols_of, weighted_terms
from marginsym.exact.forms import build
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import by_value, compare, floor_of, is_infinite, known_sign, sign, sign_at
from marginsym.exact.solving.monotone import Branch, branches, inverses, sign_chart
from marginsym.exact.solving.pieces import Piece, Undefined, pieces, value_at

# Up to here, the whole numbers before the bound starts to fall are tried one by one, at about a millisecond each.
_MOST_TRIED_IN_TURN = 100


@dataclass(frozen=True)
class Inequality:
    """bound ≤ target, where `n` is a positive symbol that the target does not hold."""

    bound: Expr
    target: Expr
    n: Symbol

    @property
    def has_parameters(self) -> bool:
        return has_parameters(self.bound, self.n, self.target)

    @property
    def left_end(self) -> Expr:
        """Where the search begins. From 0, a crossing with parameters need not be compared with 1."""
        return S.Zero if self.has_parameters else S.One

    def fails_at(self, point: Expr) -> bool:
        try:
            return compare(value_at(self.bound, self.n, point), self.target) > 0
        except Undefined:
            return True


class FallingPart(NamedTuple):
    """A formula whose derivative is negative beyond `start`."""

    formula: Expr
    derivative: Expr
    start: Expr


class FailingRange(NamedTuple):
    """An interval, or one point, in which every real n fails."""

    low: Expr
    high: Expr
    has_low: bool = False
    has_high: bool = False


@dataclass(frozen=True)
class SampleSizeProof:
    """N, with what proves it. A method fills in only what it uses."""

    inequality: Inequality
    size: Expr
    # The bound's formula for large n, if it is real there, and its limit.
    tail: Piece[Expr] | None = None
    limit: Expr | None = None
    # The tail falls beyond the whole number `falls_from`, since all these parts do, and meets the target at `crossing`.
    parts: tuple[FallingPart, ...] = ()
    falls_from: Expr | None = None
    crossing: Expr | None = None
    # Whether the whole numbers below `falls_from` were tried one by one.
    is_tried_in_turn: bool = False
    # Where the n fail that no other argument covers: one list for each residue class, from that of n = 1 on.
    failing: tuple[tuple[FailingRange, ...], ...] = ()
    period: int = 1
    # With roundings: the formulas around the bound, and the whole numbers between which they leave N.
    envelope: Envelope | None = None
    window: tuple[Expr, Expr] | None = None


def solve(inequality: Inequality) -> SampleSizeProof:
    """The first method that applies: an envelope of roundings, residue classes, the tail, and last a sign chart."""
    n = inequality.n
    inequality = replace(inequality, bound=without_binomials(inequality.bound, n))
    powers = signed_powers(inequality.bound, n)
    if has_roundings(inequality.bound, n):
        if powers or inequality.has_parameters:
            raise Unsupported(
                f"a bound with floor or ceiling of {n} can hold no other symbol, and no power of a negative number; "
                "give numbers, or leave the rounding out"
            )
        return _by_envelope(inequality)
    if powers:
        return _by_residue_classes(inequality, powers)
    inequality = replace(inequality, bound=with_one_exponential(inequality.bound, n))
    tail = _real_pieces(inequality.bound, n, inequality.left_end, oo)[-1]
    if tail.value is S.NaN:
        return SampleSizeProof(inequality, oo, tail)
    # A bound that oscillates has no limit, or no last turn. The sign chart may cope with it all the same.
    last, parts = None, None
    with suppress(Unsupported):
        last = limit(tail.value, n, oo, -1)
        if compare(last, inequality.target) > 0:
            return SampleSizeProof(inequality, oo, tail, last)
        parts = _falling_parts(tail.value, n, tail.low)
    if parts and (found := _by_falling_tail(SampleSizeProof(inequality, oo, tail, last, parts))):
        return found
    failing = _failing_ranges(inequality, inequality.left_end, oo)
    return SampleSizeProof(inequality, _after_last_failure(failing), failing=(failing,))


def _real_pieces(formula: Expr, n: Symbol, low: Expr, high: Expr) -> list[Piece[Expr]]:
    """The analytic pieces, and those with the value nan on which the formula is not real."""
    if compare(low, high) >= 0:
        return []
    try:
        return pieces(formula, n, low, high)
    except Undefined as gap:
        middle = Piece(gap.low, gap.high, S.NaN)
    return [*_real_pieces(formula, n, low, middle.low), middle, *_real_pieces(formula, n, middle.high, high)]


def _falling_parts(formula: Expr, n: Symbol, low: Expr) -> tuple[FallingPart, ...] | None:
    """Parts whose fall makes an analytic formula fall for large n, or None if it does not.

    A sum falls if its terms do, and a root, an exponential or a logarithm if its argument does. The derivatives of
    those parts are short, where that of the whole can have too many radicals to solve.
    """
    _, terms = weighted_terms(formula, n)
    inner: list[Expr] = []
    if len(terms) > 1:
        inner = [scale * term for scale, term in terms]
    elif terms and sign(terms[0][0]) > 0:
        formula = terms[0][1]
        inner = [formula.args[0]] if isinstance(formula, exp | log) else _radicand(formula, n)
    found = [_falling_parts(part, n, low) for part in inner]
    if found and None not in found:
        return tuple(part for parts in found for part in parts or ())
    slope = derivative(formula, n)
    start, _, direction = sign_chart(slope, n, low, oo)[-1]
    return (FallingPart(formula, slope, start),) if direction < 0 else None


def _radicand(product: Expr, n: Symbol) -> list[Expr]:
    """For a product of roots and powers of n, which is positive, its least power without those roots."""
    powers = [factor.as_base_exp() for factor in Mul.make_args(product)]
    if not all(power.is_Rational and (power.q > 1 or base == n) for base, power in powers):
        return []
    degree = math.lcm(*(power.q for _, power in powers))
    return [Mul(*(base ** (power * degree) for base, power in powers))] if degree > 1 else []


def _by_falling_tail(known: SampleSizeProof) -> SampleSizeProof | None:
    """Once the bound falls, it crosses the target once at most. None if parameters blur where it starts to fall."""
    inequality, tail = known.inequality, known.tail
    assert tail is not None
    turn = max((part.start for part in known.parts), key=by_value)
    if symbols_of(turn) and not turn.is_integer:
        return None
    first = _ceiling(turn)
    known = replace(known, falls_from=first)
    if compare(known.limit, inequality.target) == 0:
        return known

    def is_above(point: Expr) -> bool:
        return sign_of_excess(inequality, tail.value, point) > 0

    is_inside = compare(first, tail.low) > 0
    if first != 0 and not (is_above(first) if is_inside else inequality.fails_at(first)):
        return _before_the_fall(known)
    if not inequality.has_parameters:
        size = least(lambda point: not is_above(Integer(point)), int(first) + 1)
        return replace(known, size=Integer(size))
    crossing = crossing_of_tail(known)
    return replace(known, size=first + 1 if crossing is None else ceiling(crossing), crossing=crossing)


def crossing_of_tail(known: SampleSizeProof) -> Expr | None:
    """Where the falling tail meets the target. None if it starts below it, after a point at which it has no value."""
    assert known.tail is not None
    formula, n, target = known.tail.value, known.inequality.n, known.inequality.target
    highest = limit(formula, n, known.falls_from, 1)
    if compare(highest, target) <= 0:
        return None
    return _crossing(Branch(formula, n, known.falls_from, oo, highest, known.limit, -1), target)


def _before_the_fall(known: SampleSizeProof) -> SampleSizeProof:
    """The bound meets the target from where it starts to fall, so the last failure, if any, comes before that."""
    inequality, first = known.inequality, known.falls_from
    assert first is not None
    if first.is_Integer and first <= _MOST_TRIED_IN_TURN:
        last = next((whole for whole in range(first - 1, 0, -1) if inequality.fails_at(Integer(whole))), 0)
        return replace(known, size=Integer(last + 1), is_tried_in_turn=True)
    if symbols_of(first) and len(known.parts) > 1:
        peak = brief(value_at(inequality.bound, inequality.n, first))
        raise Unsupported(
            f"cannot follow the bound below {inequality.n} = {brief(first)}, where its terms pull both ways; that "
            f"matters only for a target of at least {peak}, so rule that out, as with assume={inequality.target} < 1"
        )
    failing = _failing_ranges(inequality, inequality.left_end, first)
    return replace(known, size=_after_last_failure(failing), failing=(failing,))


def _crossing(branch: Branch, target: Expr) -> Expr:
    """Where a monotone branch takes a value between its limits."""
    *earlier, (_, last) = inverses(branch, target)
    found = next((n for part, n in earlier if compare(part.stop, target) * branch.direction >= 0), last)
    return transformed(found, _in_positive_quantities)


def _in_positive_quantities(node: Expr) -> Expr:
    """As books write a sample size: ln(2/δ) for −ln(δ/2), (ε − a)² for (a − ε)², and (a/ε)^p for (ε/a)^(−p)."""
    if node.is_Pow and node.base.is_Add and node.exp.is_even and known_sign(node.base) == -1:
        return (-node.base) ** node.exp
    if node.is_Pow and node.base.is_Mul and symbols_of(node.exp) and node.exp.could_extract_minus_sign():
        return (1 / node.base) ** -node.exp if known_sign(node.base) == 1 else node
    if not (node.is_Mul and node.could_extract_minus_sign()):
        return node
    turned = []
    for factor in node.args:
        base, power = factor.as_base_exp()
        if isinstance(base, log) and abs(power) == 1 and known_sign(base) == -1:
            turned.append(-node / factor * log(1 / base.args[0]) ** power)
    return min([*turned, node], key=size)


def sign_of_excess(inequality: Inequality, formula: Expr, point: Expr) -> int:
    """The sign of a formula less the target, at a whole number near which the formula is analytic."""
    excess, n = formula - inequality.target, inequality.n
    if has_parameters(excess, n, point):
        return sign_at(excess, n, point)
    if point > 10**MAX_SAMPLE_DIGITS:
        raise Unsupported(f"{brief(formula)} is still above the target at the limit of {n} = 10^{MAX_SAMPLE_DIGITS}")
    # Neighbouring values differ by about one part in n.
    found = enclosed_sign(excess, {n: point}, BITS + 2 * int(point).bit_length())
    return found or sign_at(excess, n, point)


def _failing_ranges(inequality: Inequality, low: Expr, high: Expr) -> tuple[FailingRange, ...]:
    """From left to right, where low ≤ n < high fails, by the sign chart of bound − target. Only n > 0 counts."""
    joined: list[FailingRange] = []
    for found in _failing_points_and_intervals(inequality, low, high):
        if joined and joined[-1].high == found.low and (joined[-1].has_high or found.has_low):
            found = joined.pop()._replace(high=found.high, has_high=found.has_high)
        joined.append(found)
    return tuple(joined)


def _failing_points_and_intervals(inequality: Inequality, low: Expr, high: Expr) -> Iterator[FailingRange]:
    for start, stop, formula in _real_pieces(inequality.bound, inequality.n, low, high):
        may_be_whole = symbols_of(start) or compare(start, floor_of(start)) == 0
        # Any other end makes no difference to N, and its exact value can be costly.
        if start != 0 and may_be_whole and inequality.fails_at(start):
            yield FailingRange(start, start, has_low=True, has_high=True)
        if formula is S.NaN:
            yield FailingRange(start, stop)
        elif inequality.has_parameters and depends(formula, inequality.n):
            yield from _failing_on_branches(branches(formula, inequality.n, start, stop), inequality.target)
        else:
            chart = sign_chart(formula - inequality.target, inequality.n, start, stop)
            yield from (FailingRange(left, right) for left, right, way in chart if way > 0)


def _failing_on_branches(monotone: list[Branch], target: Expr) -> Iterator[FailingRange]:
    """The turns of the bound do not depend on the target, and so make far fewer cases than a sign chart would."""
    for branch in monotone:
        starts_above, ends_above = (compare(value, target) > 0 for value in (branch.start, branch.stop))
        has_high = ends_above and branch is not monotone[-1]
        if starts_above and (ends_above or compare(branch.stop, target) == 0):
            yield FailingRange(branch.low, branch.high, has_high=has_high)
        elif starts_above:
            yield FailingRange(branch.low, _crossing(branch, target))
        elif ends_above:
            low = branch.low if compare(branch.start, target) == 0 else _crossing(branch, target)
            yield FailingRange(low, branch.high, has_high=has_high)


def _after_last_failure(failing: tuple[FailingRange, ...], residue: int = 1, period: int = 1) -> Expr:
    """One more than the last whole n of a residue class in these ranges, or 1. With parameters, it may have cases."""
    size = S.One
    for low, high, has_low, has_high in failing:
        if is_infinite(high):
            return oo
        start, stop = (low - residue) / period, (high - residue) / period
        first = residue + period * (_ceiling(start) if has_low else _floor(start) + 1)
        last = residue + period * (_floor(stop) if has_high else _ceiling(stop) - 1)
        if not symbols_of(last - first):
            size = last + 1 if last - first >= 0 else size
        elif (period == 1 and size == first) or known_sign(high - low - period) == 1:
            # In the first case, a range without a whole number has last + 1 = first, which changes nothing.
            size = last + 1
        else:
            size = build.cases([(last + 1, build.relation(last + 1, ">", first)), (size, S.true)])
    return size


def _floor(value: Expr) -> Expr:
    return floor(value) if symbols_of(value) else floor_of(value)


def _ceiling(value: Expr) -> Expr:
    return ceiling(value) if symbols_of(value) else -floor_of(-value)


def _by_residue_classes(inequality: Inequality, powers: list[Expr]) -> SampleSizeProof:
    """On each residue class of n, a power of a negative number has one sign, or is never real."""
    n, period = inequality.n, period_of(powers, inequality.n)
    failing, sizes = [], []
    for residue in range(1, period + 1):
        on_class = replace(inequality, bound=on_residue_class(inequality.bound, powers, n, residue))
        failing.append(_failing_ranges(on_class, inequality.left_end, oo))
        sizes.append(_after_last_failure(failing[-1], residue, period))
        if sizes[-1] is oo:
            break
    # Each size is at least 1.
    larger = [size for size in dict.fromkeys(sizes) if size is not S.One] or [S.One]
    size = oo if oo in larger else Max(*larger, evaluate=not any(map(symbols_of, larger)))
    return SampleSizeProof(inequality, size, failing=tuple(failing), period=period)


def _by_envelope(inequality: Inequality) -> SampleSizeProof:
    """Formulas without roundings, below and above the bound, leave a finite window, in which a sign chart finds N."""
    n, around = inequality.n, envelope(inequality.bound, inequality.n)
    # -1/u is real and at most 0 just where u is positive.
    holds_from = max([S.One, *(solve(Inequality(-1 / part, S.Zero, n)).size for part in around.positives)])
    lowest, highest = (solve(replace(inequality, bound=side)).size for side in (around.low, around.high))
    if holds_from is oo or (highest is oo and lowest is not oo):
        raise Unsupported(
            f"cannot tell whether {brief(inequality.bound)} stays at or below the target for large {n}, since that "
            "depends on the rounding; write it without floor and ceiling"
        )
    if lowest is oo:
        return SampleSizeProof(inequality, oo, envelope=around)
    window = lowest if lowest > holds_from else S.One, max(highest, holds_from)
    failing = _failing_ranges(inequality, *window)
    size = max(window[0], _after_last_failure(failing))
    return SampleSizeProof(inequality, size, failing=(failing,), envelope=around, window=window)

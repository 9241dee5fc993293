"""Balls that are proved to hold an integral: Gauss's rule with Arb's error bounds, and proved bounds on the tails."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from flint import acb, arb, ctx
from sympy import Dummy, Expr, Integral, Pow, S, Symbol, cos, exp, pi, sin

from marginsym.exact.algebra.dense import dense, divided, from_dense
from marginsym.exact.algebra.polynomials import from_fmpq
from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.balls.enclose import UNKNOWN, enclose
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.balls.recognise import exactly
from marginsym.exact.calculus import CACHE_SIZE, depends, substitute, symbols_of
from marginsym.exact.integrals.enclosures.ends import SingularEnd
from marginsym.exact.integrals.enclosures.evaluator import At, Evaluator
from marginsym.exact.integrals.enclosures.tails import oscillating_tail
from marginsym.exact.integrals.parts import with_factored_base
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite

# An integrand takes a real ball, or with True a complex one on which it must be analytic.
Integrand = Callable[[Any, bool], Any]

# About 600 digits. Signs ask for far more bits of a constant that may be 0, which would outlast the time limit.
MAX_QUADRATURE_BITS = 2048
# For the rounding in a sum of many thousands of values.
GUARD_BITS = 30
_ANGLE = Dummy("phi")
# In the variable s of a `SingularEnd`: where a bound on the tail must exist if it ever will, and where to give up.
_FAR_ENOUGH, _FARTHEST = 12, 2**20
# With a goal this low the caller wants only a bound, and gets few evaluations.
_ROUGH_BITS = 24
# Gauss's rule needs points in proportion to the bits. The cap ends the work on what is not analytic.
_EVALUATIONS_PER_BIT, _MAX_EVALUATIONS = 400, 120_000


def enclose_integral(f: Expr, x: Symbol, low: Expr, high: Expr, at: At) -> arb:
    """A ball around the integral. It is wide, or not finite, where nothing better is proved."""
    if ctx.prec > MAX_QUADRATURE_BITS:
        return UNKNOWN
    (low, first), (high, last) = _resolved(low, at), _resolved(high, at)
    if low == high:
        return arb(0)
    if first > last:
        return -enclose_integral(f, x, high, low, at)
    if not first < last:
        return (last - first) * enclose(f, {**at, x: first.union(last)})
    if f.has(Integral) and (smooth := _without_roots_at_the_ends(f, x, low, high)) is not None:
        return enclose_integral(smooth, _ANGLE, S.Zero, pi / 2, at)
    goal = attainable_bits([f, low, high], x, at)
    with ctx.workprec(goal + GUARD_BITS):
        # Balls lose much in a denominator that was multiplied out.
        f = transformed(f, with_factored_base)
        wavy = (is_infinite(low) or is_infinite(high)) and f.has(sin, cos)
        return (_with_oscillating_tails if wavy else _between)(f, x, low, high, at, goal)


def _with_oscillating_tails(f: Expr, x: Symbol, low: Expr, high: Expr, at: At, goal: int) -> arb:
    """As `_between`, with the slowly damped waves at each infinite end taken by parts."""
    total, ends = arb(0), {-1: low, 1: high}
    for side in (side for side in ends if is_infinite(ends[side])):
        tail = oscillating_tail(substitute(f, x, side * x), x, side * enclose(ends[-side], at), at, goal)
        if tail is not None:
            ends[side] = S(side * tail.start)
            total += tail.ball + (_between(tail.steady, x, S(tail.start), S.Infinity, at, goal) if tail.steady else 0)
    return total + _between(f, x, ends[-1], ends[1], at, goal)


@lru_cache(CACHE_SIZE)
def _without_roots_at_the_ends(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The integrand in φ on [0, π/2], where x = low + (high - low)·sin²φ. None unless that removes a square root.

    It removes those that vanish at an end, where quadrature would need many inner integrals.
    """
    if is_infinite(low) or is_infinite(high) or f.has(_ANGLE):
        return None
    length, roots = high - low, {}
    for root in f.atoms(Pow):
        whole = dense(root.base, x) if root.exp.is_Rational and root.exp.q == 2 and depends(root, x) else None
        poly, taken = whole or [], S.One
        for end, way, wave in ((low, 1, sin), (high, -1, cos)) if whole else ():
            if len(poly) > 1 and vanishes(from_dense(poly, end)):
                poly = [length * c for c in divided(poly, [-way * end, S(way)])[0]]
                taken *= wave(_ANGLE) ** (2 * root.exp)
        if taken is not S.One:
            roots[root] = taken * from_dense(poly, x) ** root.exp
    if not roots:
        return None
    return substitute(f.xreplace(roots), x, low + length * sin(_ANGLE) ** 2) * 2 * length * sin(_ANGLE) * cos(_ANGLE)


def attainable_bits(exprs: list[Expr], x: Symbol, at: At) -> int:
    """The working precision, or less where the values of the symbols are rough."""
    used = frozenset().union(*map(symbols_of, exprs)) - {x}
    return min([ctx.prec, *(max(at[symbol].rel_accuracy_bits(), 0) + 10 for symbol in used if symbol in at)])


def _resolved(end: Expr, at: At) -> tuple[Expr, arb]:
    """A limit and its ball. One that has come to rest at an end of its range is written as that end."""
    if isinstance(end, Inverse):
        level, start, stop = (enclose(part, at) for part in (end.level, end.start, end.stop))
        for edge, near, far in ((end.low, start, stop), (end.high, stop, start)):
            if (level <= near and near < far) or (level >= near and near > far):
                return _resolved(edge, at)
    ball = enclose(end, at)
    if ball.is_exact() and not ball.is_nan() and not end.is_Rational:
        end = from_fmpq(exactly(ball)) if ball.is_finite() else S.Infinity if ball > 0 else S.NegativeInfinity
    return end, ball


def _between(f: Expr, x: Symbol, low: Expr, high: Expr, at: At, goal: int) -> arb:
    """Gauss's rule up to each end where `f` is analytic. Any other end gets a variable of its own."""
    evaluators = {analytic: Evaluator(f, [x], at, analytic) for analytic in (False, True)}
    first, last = enclose(low, at), enclose(high, at)
    cuts = _inner_points(first, last)
    probes = (cuts[0] + (cuts[1] - cuts[0]) * share for share in (0.4375, 0.71875))
    if not any(evaluators[True](acb(probe.mid())).is_finite() for probe in probes):
        # Nothing is known off the real line, and halving alone would get nowhere.
        return (last - first) * evaluators[False](first.union(last)) if (last - first).is_finite() else UNKNOWN
    total, singular = arb(0), []
    for index, (end, ball) in enumerate(((low, first), (high, last))):
        side, cuts[index] = 2 * index - 1, cuts[index].mid()
        reach = arb(0, abs(ball - cuts[index]).upper() / 1024)
        if not is_infinite(end) and evaluators[True](acb(ball + reach, reach)).is_finite():
            cuts[index] = ball.mid()
            total += side * (ball - ball.mid()) * evaluators[False](ball)
        elif (ball - cuts[index]) * side > 0 or is_infinite(end):
            cuts[index] = _anchor(ball, cuts[index], side)
            singular.append((from_fmpq(exactly(cuts[index])), end, side))
        else:
            return (last - first) * evaluators[False](first.union(last))
    total += _gauss(lambda ball, analytic: evaluators[analytic](ball), cuts[0], cuts[1], goal, arb(0))
    for start, end, side in singular:
        # What cancels near a finite end, short of a zero that can be divided out, takes more bits.
        with ctx.workprec(ctx.prec + (goal // 2 if is_infinite(end) else goal)):
            if symbols_of(f + end) == {x} and not is_infinite(end) and total.is_finite() and not total.contains(0):
                total += _fixed_end(f, x, start, end, side, goal, ctx.prec, _rough_exponent(total.abs_lower()))
            else:
                total += _to_the_end(_end(f, x, start, end, side, at), goal, total)
    return total


def _rough_exponent(size: arb) -> int:
    """The largest multiple of 3 such that 2 to that power is at most a positive exact number."""
    mantissa, exponent = map(int, size.man_exp())
    return (exponent + mantissa.bit_length() - 1) // 3 * 3


def _anchor(end: arb, cut: arb, side: int) -> arb:
    """A point between a cut and a singular end, which stays where it is as the other limit moves a little."""
    distance = abs(end - cut).lower()
    if not (end.is_finite() and distance > 0):
        return cut
    anchor = (end - side * arb(2) ** _rough_exponent(distance)).mid()
    return anchor if (end - anchor) * side > 0 else cut


@lru_cache(CACHE_SIZE)
def _fixed_end(f: Expr, x: Symbol, start: Expr, end: Expr, side: int, goal: int, _precision: int, scale: int) -> arb:
    """The dearest part of an integral is remembered, since a search or a root asks for many with one singular end."""
    return _to_the_end(_end(f, x, start, end, side, {}), goal, arb(2) ** scale)


def _inner_points(first: arb, last: arb) -> list[arb]:
    """Two points between ends that may be infinite."""
    if first.is_finite() and last.is_finite():
        return [first + (last - first) / 4, last - (last - first) / 4]
    if not (first.is_finite() or last.is_finite()):
        return [arb(-1), arb(1)]
    step = 1 + abs(first if first.is_finite() else last) / 1024
    return [first + step, first + 2 * step] if first.is_finite() else [last - 2 * step, last - step]


def _end(f: Expr, x: Symbol, start: Expr, end: Expr, side: int, at: At) -> SingularEnd:
    """In the variable in which the tail can be bounded."""
    usual = SingularEnd(f, x, start, end, side, at)
    doubly_exponential = any(node.args[0].has(exp) for node in f.atoms(exp))
    if not (is_infinite(end) and doubly_exponential) or usual.tail(_FAR_ENOUGH).is_finite():
        return usual
    return SingularEnd(f, x, start, end, side, at, steep=True)


def _to_the_end(end: SingularEnd, goal: int, before: arb) -> arb:
    """Ever further in s, until the tail is below `goal` bits of the whole, of which `before` is the other part."""
    total, best, start, stop = arb(0), UNKNOWN, 0, 2
    while stop <= _FARTHEST and (before + total).is_finite():
        # After one rough part, precision in the others is wasted.
        magnitude = (abs(before) + abs(total)).upper().max((before + total).rad() * arb(2) ** (goal - 4))
        total += _gauss(end, arb(start), arb(stop), goal, magnitude)
        ball = total + end.tail(stop)
        if ball.rad() <= 2 * total.rad() + magnitude * arb(2) ** -goal:
            return ball if ball.rad() < best.rad() or not best.is_finite() else best
        if ball.is_finite():
            best = ball
        elif stop > 4 * goal:
            break
        start, stop = stop, stop + stop // 2
    return best


def _gauss(integrand: Integrand, low: arb, high: arb, goal: int, magnitude: arb) -> arb:
    """The integral between two exact points, to `goal` bits of its own size or of `magnitude`.

    flint uses Petras' algorithm: Gauss-Legendre quadrature where the integrand is proved analytic, and bisection.
    """

    def function(z: acb, analytic: bool) -> acb:
        return integrand(z, True) if analytic else acb(integrand(z.real, False))

    sample = (integrand(low + (high - low) * 0.4375, False) * (high - low)).abs_lower()
    unit = arb(2) ** -goal
    return arb_integral(
        function,
        low,
        high,
        rel_tol=unit,
        abs_tol=unit * (magnitude.max(sample) if sample.is_finite() else magnitude),
        eval_limit=min(_EVALUATIONS_PER_BIT * goal, _MAX_EVALUATIONS) if goal > _ROUGH_BITS else 20 * goal,
        depth_limit=8 * ctx.prec,
        use_heap=True,
    )


def arb_integral(function: Callable[[acb, bool], acb], low: arb, high: arb, **options: Any) -> arb:
    """The real part of `acb.integral`, with any exception passed on as it is. flint itself would mangle one."""
    failures: list[BaseException] = []

    def guarded(z: acb, analytic: bool) -> acb:
        try:
            return acb(0) if failures else function(z, analytic)
        except BaseException as error:  # noqa: BLE001 - it is raised again below
            failures.append(error)
            return acb(0)

    total = acb.integral(guarded, low, high, **options)
    if failures:
        raise failures[0]
    return total.real

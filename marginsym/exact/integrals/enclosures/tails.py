"""Bounds on the tail of an integral or a sum: where it may be cut off, and the remainders of formulas for slow ones.

Waves that die out too slowly for quadrature are taken here, by repeated integration by parts.
"""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from flint import acb, arb
from sympy import Dummy, Expr, Mul, S, Symbol, cos, sin

from marginsym.exact.balls.enclose import UNKNOWN, enclose, taylor
from marginsym.exact.balls.recognise import integer_below
from marginsym.exact.calculus import depends, derivative, substitute, without
from marginsym.exact.integrals.enclosures.evaluator import At, Evaluator
from marginsym.exact.integrals.enclosures.growth import Growth
from marginsym.exact.integrals.exponential import constant_harmonic, exponential_term, harmonics
from marginsym.exact.integrals.parts import summands

_W = Dummy("w", positive=True)
# Each costs four times as many evaluations.
_MAX_QUARTERINGS = 3


def tail_bound(f: Expr, x: Symbol, start: int, at: At) -> arb:
    """A ball around the integral of |f| from `start` on, and around its sum over the integers past `start`."""
    return Growth(_W, arb(start), at, {}).tail(substitute(f, x, _W) * _W) if start >= 3 else UNKNOWN


def cutoff(f: Expr, x: Symbol, start: int, at: At, allowed: arb) -> int | None:
    """A point far past `start`, beyond which the tail is at most `allowed`."""
    far = (start << 2**k for k in range(3, 13))
    return next((point for point in far if tail_bound(f, x, point - 1, at).rad() <= allowed), None)


def derivative_bound(f: Expr, x: Symbol, order: int, start: int, end: int, at: At, most: arb) -> arb:
    """A bound on the integral of |f^(order)|/order! from `start` > 0 to `end`, or UNKNOWN if it would reach `most`.

    It uses Cauchy's estimate on complex boxes that grow with x, and so needs f to be analytic on them.
    """
    function, total, left = Evaluator(f, [x], at, analytic=True), arb(0), arb(start)
    while left < end:
        radius = (left / 8).mid()
        height = _height(function, acb(arb(left + radius, 2 * radius), arb(0, radius)), _MAX_QUARTERINGS)
        total, left = total + height * 2 * radius / radius**order, (left + 2 * radius).lower()
        if not total < most:
            return UNKNOWN
    return total


def _height(function: Evaluator, box: acb, quarterings: int) -> arb:
    """A bound on a box, taken in quarters where a ball around a high power is so wide as to hold a pole."""
    if (value := function(box)).is_finite() or not quarterings:
        return value.abs_upper()
    real, imaginary = (
        [arb(side.mid() + way * side.rad() / 2, side.rad() / 2) for way in (-1, 1)] for side in (box.real, box.imag)
    )
    return reduce(arb.max, (_height(function, acb(a, b), quarterings - 1) for a in real for b in imaginary))


class OscillatingTail(NamedTuple):
    """From `start` to infinity, the integrand is `steady` plus waves whose integral lies in `ball`."""

    start: int
    steady: Expr
    ball: arb


def oscillating_tail(f: Expr, x: Symbol, beyond: arb, at: At, goal: int) -> OscillatingTail | None:
    """The tail from some point past `beyond`. None if there are no such waves, or if they die out fast."""
    split = _split(f, x)
    if split is None:
        return None
    steady, waves = split
    speeds = [enclose(derivative(angle, x), at).abs_lower() for _, angle, _ in waves]
    if not (waves and all(speed > 0 for speed in speeds)):
        return None
    near = beyond if beyond > 0 else arb(0)
    # So far out, the remainder after 3/4 of `goal` integrations by parts is small enough.
    start = -integer_below(-(near + 6 * goal / min(speeds) + 4).upper())
    if tail_bound(f, x, start, at).rad() < abs(enclose(f, {**at, x: near + 1})) * arb(2) ** -goal:
        return None
    ball = sum((_by_parts(*wave, x, start, at, goal) for wave in waves), arb(0))
    return OscillatingTail(start, steady, ball) if ball.is_finite() else None


def _split(f: Expr, x: Symbol) -> tuple[Expr, list[tuple[Expr, Expr, tuple[Expr, Expr]]]] | None:
    """The part without waves, and the amplitude, angle and coefficients of each harmonic."""
    steady, waves = S.Zero, []
    for part in summands(f, x):
        wavy = Mul(*(n for n in Mul.make_args(part) if isinstance(n.as_base_exp()[0], (sin, cos)) and depends(n, x)))
        term, amplitude = exponential_term(wavy, x), without(part, wavy)
        if term is None or term.growth != 1:
            return None
        spectrum = harmonics(term.waves, x)
        steady += amplitude * constant_harmonic(spectrum, x)
        waves += [(amplitude, angle, pair) for angle, pair in spectrum.items() if depends(angle, x)]
    return steady, waves


def _by_parts(g: Expr, angle: Expr, pair: tuple[Expr, Expr], x: Symbol, start: int, at: At, goal: int) -> arb:
    """The integral of g * (c*cos(angle) + s*sin(angle)) from `start` on, for (c, s) = pair and a linear angle.

    It is integrated by parts many times, and the remainder is bounded by Cauchy's estimate.
    """
    speed, order = enclose(derivative(angle, x), at), 3 * goal // 4
    scale = tail_bound(g, x, start, at).rad()
    end = cutoff(g, x, start, at, scale * arb(2) ** -goal) if scale.is_finite() else None
    if end is None:
        return UNKNOWN
    weight = arb.fac_ui(order) / abs(speed) ** order
    error = weight * derivative_bound(g, x, order, start, end, at, scale / weight) + tail_bound(g, x, end, at)
    if not error.is_finite():
        return UNKNOWN
    total, turn = acb(arb(0, error.abs_upper()), arb(0, error.abs_upper())), acb(0, speed)
    for point, side in ((start, -1), (end, 1)):
        series = taylor(g, x, arb(point), order, at)
        outside = sum(c * arb.fac_ui(k) / (turn * (-turn) ** k) for k, c in enumerate(series))
        total += side * outside * acb(0, enclose(angle, {**at, x: arb(point)})).exp()
    return enclose(pair[0], at) * total.real + enclose(pair[1], at) * total.imag

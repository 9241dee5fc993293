"""Sums term by term, and those of a polynomial times a geometric term, times sines and cosines."""

from __future__ import annotations

import math

import sympy as sp
from sympy import Add, Expr, S, Symbol, cos, sin

from marginsym.exact.algebra.dense import Dense, from_dense
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import derivative, substitute
from marginsym.exact.forms.tidy import shortest
from marginsym.exact.integrals.exponential import harmonics
from marginsym.exact.integrals.parts import is_zero
from marginsym.exact.signs.sign import is_infinite, sign

# Up to so many terms are written out, and up to so many are added up if that leaves a short number.
WRITTEN_OUT = 12
ADDED_UP = 200


def written_out(f: Expr, j: Symbol, low: Expr, count: int) -> Expr:
    return Add(*(substitute(f, j, low + step) for step in range(count)))


def geometric_sum(poly: Dense, waves: list[Expr], ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The sum of ratio**j * poly * the product of the waves."""
    if is_infinite(high) and not is_small(ratio):
        return None
    parts = [_antidifference(poly, ratio, angle, pair, j) for angle, pair in harmonics(waves, j).items()]
    before = Add(*parts) * ratio**j
    return (S.Zero if is_infinite(high) else substitute(before, j, high + 1)) - substitute(before, j, low)


def is_small(ratio: Expr) -> bool:
    """Whether |ratio| < 1."""
    return _against_one(ratio) < 0 < sign(ratio + 1)


def _against_one(ratio: Expr) -> int:
    return sign(ratio.args[0] if isinstance(ratio, sp.exp) else ratio - 1)


def _antidifference(poly: Dense, ratio: Expr, angle: Expr, pair: tuple[Expr, Expr], j: Symbol) -> Expr:
    """G with G(j + 1)*ratio - G(j) = poly * (c*cos(angle) + s*sin(angle)), for (c, s) = pair."""
    (c, s), speed = pair, derivative(angle, j)
    real, imaginary = ratio * cos(speed), ratio * sin(speed)
    if not _against_one(real) and is_zero(imaginary):
        powers = (coefficient * sp.bernoulli(k + 1, j) / (k + 1) for k, coefficient in enumerate(poly))
        return expand(Add(*powers)) * (c * cos(angle) + s * sin(angle))
    # Undetermined coefficients u - iv of the complex form, from the highest power down.
    norm = (1 - ratio) ** 2 if speed == 0 else ratio**2 - 2 * real + 1
    cosines, sines = [S.Zero] * len(poly), [S.Zero] * len(poly)
    for k in reversed(range(len(poly))):
        u, v = (Add(*(math.comb(m, k) * side[m] for m in range(k + 1, len(poly)))) for side in (cosines, sines))
        u, v = c * poly[k] - real * u - imaginary * v, s * poly[k] - real * v + imaginary * u
        cosines[k] = -((1 - real) * u + imaginary * v) / norm
        sines[k] = (imaginary * u - (1 - real) * v) / norm
        if speed != 0:
            cosines[k], sines[k] = shortest(cosines[k]), shortest(sines[k])
    return from_dense(cosines, j) * cos(angle) + from_dense(sines, j) * sin(angle)

"""Classroom questions with answers that were derived on paper. None comes from marginsym or from SymPy."""

from __future__ import annotations

from typing import NamedTuple

from sympy import E, Expr, Max, Min, Rational, S, Symbol, asin, atanh, cos, erf, exp, log, oo, pi, sin, sqrt
from sympy.stats import (
    Beta,
    Binomial,
    Cauchy,
    Exponential,
    Gamma,
    Geometric,
    Laplace,
    Normal,
    Pareto,
    Poisson,
    Uniform,
)

x, y, t = Symbol("x", real=True), Symbol("y", real=True), Symbol("t", positive=True)
HALF = S.Half


class OnTheLine(NamedTuple):
    """`cdf` is P(M ≤ t) for 0 < t < 1. The Bayes `risk` is half its integral over that range."""

    eta: Expr
    law: object
    threshold_set: list[Expr]
    cdf: Expr
    risk: Expr


_UNIT, _CENTRED = Uniform(x, 0, 1), Uniform(x, -1, 1)
# M ≤ t where η lies between these.
_LOW, _HIGH = (1 - t) / 2, (1 + t) / 2
# The laws of the margin, with their risks, where η is the square of a uniform variable and of a uniform angle's cosine.
_SQUARE = sqrt(_HIGH) - sqrt(_LOW), (2 - sqrt(2)) / 3
_ARCSINE = 2 * asin(t) / pi, HALF - 1 / pi
_EDGE = sqrt(log(2))

MODELS = [
    OnTheLine(x, _UNIT, [HALF], t, Rational(1, 4)),
    OnTheLine(HALF + x**2 / 4, _CENTRED, [S.Zero], Min(1, sqrt(2 * t)), Rational(5, 12)),
    OnTheLine((1 + x**3) / 2, _CENTRED, [S.Zero], t ** Rational(1, 3), Rational(3, 8)),
    OnTheLine(x**2, _UNIT, [sqrt(HALF)], *_SQUARE),
    OnTheLine(4 * x * (1 - x), _UNIT, [HALF - sqrt(2) / 4, HALF + sqrt(2) / 4], *_SQUARE),
    OnTheLine(sqrt(x), _UNIT, [Rational(1, 4)], t, Rational(1, 4)),
    OnTheLine(abs(x), _CENTRED, [-HALF, HALF], t, Rational(1, 4)),
    OnTheLine(Min(1, 2 * x), _UNIT, [Rational(1, 4)], t / 2, Rational(1, 8)),
    OnTheLine(x, Beta(x, 2, 2), [HALF], (3 * t - t**3) / 2, Rational(5, 16)),
    OnTheLine(x, Beta(x, 1, 3), [HALF], (3 * t + t**3) / 4, Rational(7, 32)),
    OnTheLine(exp(-x), Exponential(x, 4), [log(2)], (t + t**3) / 2, Rational(3, 16)),
    OnTheLine(x / (1 + x), Uniform(x, 0, 3), [S.One], (Min(3, _HIGH / _LOW) - _LOW / _HIGH) / 3, Rational(1, 3)),
    OnTheLine(1 / x, Pareto(x, 1, 2), [S(2)], t, Rational(1, 4)),
    OnTheLine(log(x), Uniform(x, 1, E), [sqrt(E)], (exp(_HIGH) - exp(_LOW)) / (E - 1), (sqrt(E) - 1) / (sqrt(E) + 1)),
    OnTheLine((1 + sin(x)) / 2, Uniform(x, -pi / 2, pi / 2), [S.Zero], *_ARCSINE),
    OnTheLine(cos(x) ** 2, Uniform(x, 0, pi), [pi / 4, 3 * pi / 4], *_ARCSINE),
    OnTheLine(1 / (1 + x**2), Cauchy(x, 0, 1), [S.NegativeOne, S.One], *_ARCSINE),
    OnTheLine(1 / (1 + exp(-x)), Uniform(x, -2, 2), [S.Zero], Min(1, atanh(t)), 1 - log((1 + E**2) / 2) / 2),
    OnTheLine((1 + exp(-abs(x))) / 2, Laplace(x, 0, 1), [], t, Rational(1, 4)),
    OnTheLine(
        exp(-(x**2)),
        Normal(x, 0, 1),
        [-_EDGE, _EDGE],
        erf(sqrt(-log(_LOW) / 2)) - erf(sqrt(-log(_HIGH) / 2)),
        erf(_EDGE / sqrt(2)) + (1 - 2 * erf(_EDGE * sqrt(3 * HALF))) / sqrt(3),
    ),
]


class OfALaw(NamedTuple):
    """The `subject` is an event or a formula in the features of some independent laws."""

    laws: list[object]
    subject: object
    value: Expr


_NORMAL = Normal(x, 0, 1)
_SQUARE_OF_POINTS, _TWO_NORMALS = [_UNIT, Uniform(y, 0, 1)], [_NORMAL, Normal(y, 0, 1)]
_TWO_RATES = [Exponential(x, 1), Exponential(y, 2)]

PROBABILITIES = [
    OfALaw([_UNIT], x**2 < HALF, sqrt(HALF)),
    OfALaw([Uniform(x, 0, 2 * pi)], sin(x) > HALF, Rational(1, 3)),
    OfALaw([Uniform(x, -2, 2)], x**3 > x, HALF),
    OfALaw([Normal(x, 1, 2)], x > 3, (1 - erf(sqrt(HALF))) / 2),
    OfALaw([_NORMAL], abs(x) < 2, erf(sqrt(2))),
    OfALaw([Exponential(x, 2)], (x > 1) & (x < 3), exp(-2) - exp(-6)),
    OfALaw([Beta(x, 2, 3)], x < HALF, Rational(11, 16)),
    OfALaw([Gamma(x, 2, 1)], x > 1, 2 / E),
    OfALaw([Cauchy(x, 0, 1)], x**2 > 3, Rational(1, 3)),
    OfALaw([Poisson(x, 2)], x >= 2, 1 - 3 * exp(-2)),
    OfALaw([Binomial(x, 10, HALF)], x >= 8, Rational(7, 128)),
    OfALaw([Geometric(x, Rational(1, 3))], x > 2, Rational(4, 9)),
    OfALaw(_SQUARE_OF_POINTS, x + y < HALF, Rational(1, 8)),
    OfALaw(_SQUARE_OF_POINTS, x * y < HALF, (1 + log(2)) / 2),
    OfALaw(_SQUARE_OF_POINTS, x**2 + y**2 < 1, pi / 4),
    OfALaw(_TWO_RATES, x < y, Rational(1, 3)),
    OfALaw(_TWO_NORMALS, x + y > 1, (1 - erf(HALF)) / 2),
    OfALaw(_TWO_NORMALS, x**2 + y**2 < 2, 1 - 1 / E),
]
EXPECTATIONS = [
    OfALaw([_UNIT], x * exp(x), S.One),
    OfALaw([_UNIT], -x * log(x), Rational(1, 4)),
    OfALaw([_UNIT], Min(x, 1 - x), Rational(1, 4)),
    OfALaw([_UNIT], 1 / x, oo),
    OfALaw([Normal(x, 1, 2)], x**3, S(13)),
    OfALaw([_NORMAL], abs(x), sqrt(2 / pi)),
    OfALaw([_NORMAL], Max(x, 0), 1 / sqrt(2 * pi)),
    OfALaw([_NORMAL], cos(x), exp(-HALF)),
    OfALaw([Exponential(x, 2)], Min(x, 1), (1 - exp(-2)) / 2),
    OfALaw([Beta(x, 2, 3)], x**2, Rational(1, 5)),
    OfALaw([Gamma(x, 3, 1)], 1 / x, HALF),
    OfALaw([Laplace(x, 0, 1)], x**4, S(24)),
    OfALaw([Poisson(x, 2)], 1 / (1 + x), (1 - exp(-2)) / 2),
    OfALaw([Geometric(x, HALF)], x**2, S(6)),
    OfALaw(_SQUARE_OF_POINTS, abs(x - y), Rational(1, 3)),
    OfALaw(_SQUARE_OF_POINTS, Max(x, y), Rational(2, 3)),
    OfALaw(_TWO_RATES, Min(x, y), Rational(1, 3)),
    OfALaw(_TWO_NORMALS, (x + y) ** 4, S(12)),
]

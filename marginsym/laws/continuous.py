"""The named laws with a density. Each gives what it needs of its arguments, and then its parts."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sympy import Abs, Expr, Mul, S, Symbol, exp, gamma, oo, pi, sqrt
from sympy.logic.boolalg import Boolean

from marginsym.laws.data import Part, Spread
from marginsym.laws.needs import at_most, below, positive

ZERO, ONE, HALF = S.Zero, S.One, S.Half
_MOST_SUMMANDS = 50


@dataclass(frozen=True)
class Family:
    needs: Callable[..., Iterable[Boolean]]
    parts: Callable[..., Iterable[Part]]


def _uniform(x: Symbol, a: Expr, b: Expr) -> list[Spread]:
    return [Spread(a, b, ONE / (b - a))]


def _normal(x: Symbol, mean: Expr, deviation: Expr) -> list[Spread]:
    return [Spread(-oo, oo, exp(-((x - mean) ** 2) / (2 * deviation**2)) / (sqrt(2 * pi) * deviation))]


def _exponential(x: Symbol, rate: Expr) -> list[Spread]:
    return [Spread(ZERO, oo, rate * exp(-rate * x))]


def _beta(x: Symbol, a: Expr, b: Expr) -> list[Spread]:
    return [Spread(ZERO, ONE, Mul(gamma(a + b) / gamma(a) / gamma(b), x ** (a - 1), (1 - x) ** (b - 1)))]


def _cauchy(x: Symbol, centre: Expr, scale: Expr) -> list[Spread]:
    return [Spread(-oo, oo, scale / pi / ((x - centre) ** 2 + scale**2))]


def _gamma(x: Symbol, shape: Expr, scale: Expr) -> list[Spread]:
    return [Spread(ZERO, oo, x ** (shape - 1) * exp(-x / scale) / (gamma(shape) * scale**shape))]


def _laplace(x: Symbol, centre: Expr, scale: Expr) -> list[Spread]:
    return [Spread(-oo, oo, exp(-Abs(x - centre) / scale) / (2 * scale))]


def _trapezoidal(x: Symbol, a: Expr, b: Expr, c: Expr, d: Expr) -> list[Spread]:
    height = 2 / (d + c - a - b)
    return [Spread(a, b, height / (b - a) * (x - a)), Spread(b, c, height), Spread(c, d, height / (d - c) * (d - x))]


CONTINUOUS: dict[str, Family] = {
    "Uniform": Family(lambda a, b: [below(a, b)], _uniform),
    "Normal": Family(lambda _, deviation: positive(deviation), _normal),
    "Exponential": Family(positive, _exponential),
    "Beta": Family(positive, _beta),
    "Cauchy": Family(lambda _, scale: positive(scale), _cauchy),
    "Gamma": Family(positive, _gamma),
    "Laplace": Family(lambda _, scale: positive(scale), _laplace),
    "Triangular": Family(
        lambda a, b, c: [below(a, b), at_most(a, c), at_most(c, b)], lambda x, a, b, c: _trapezoidal(x, a, c, c, b)
    ),
}

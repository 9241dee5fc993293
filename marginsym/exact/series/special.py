"""Special functions near their singular points and at infinity.

Each `*_form` takes the arguments and the limit `at` of the last, and gives what equals the function near there. It
gives None where the function is analytic.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count

import sympy as sp
from sympy import Add, Expr, Integer, Mul, S, cos, exp, factorial, gamma, log, oo, pi, sin, sqrt

from marginsym.errors import Unsupported, brief
from marginsym.exact.series.nodes import hypergeometric_series, power_series
from marginsym.exact.signs.sign import compare, floor_of, is_infinite, sign


def _pole(value: Expr) -> int | None:
    """n, if the value is the integer -n <= 0."""
    if is_infinite(value) or sign(value) > 0:
        return None
    whole = floor_of(value)
    return None if compare(value, whole) else -int(whole)


def _bernoulli_tail(s: Expr, z: Expr) -> Expr:
    """What the Euler-Maclaurin formula adds for the power -s."""
    return power_series(
        z**-2, lambda: (sp.bernoulli(2 * k) / factorial(2 * k) * sp.rf(s + 1, 2 * k - 2) for k in count(1))
    )


def gamma_form(z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return sqrt(2 * pi / z) * exp(z * log(z) - z + _bernoulli_tail(S.Zero, z) / z)
    n = _pole(at)
    return None if n is None else gamma(z + n + 1) / Mul(*(z + k for k in range(n + 1)))


def loggamma_form(z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return (z - S.Half) * log(z) - z + log(2 * pi) / 2 + _bernoulli_tail(S.Zero, z) / z
    return None if sign(at) > 0 else log(gamma(z))


def upper_gamma_form(a: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return z ** (a - 1) * exp(-z) * hypergeometric_series([S.One, 1 - a], [], -1 / z)
    if sign(at):
        return None
    n = _pole(a)
    if n is None:
        return gamma(a) - lower_gamma_form(a, z, at)
    regular = power_series(-z, lambda: (S.Zero if k == n else 1 / (factorial(k) * (k - n)) for k in count()))
    return (-1) ** n / factorial(n) * (sp.digamma(n + 1) - log(z)) - regular / z**n


def lower_gamma_form(a: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return gamma(a) - upper_gamma_form(a, z, at)
    return None if sign(at) else z**a / a * hypergeometric_series([a], [a + 1], -z)


def expint_form(n: Expr, z: Expr, at: Expr) -> Expr | None:
    form = upper_gamma_form(1 - n, z, at)
    return None if form is None else z ** (n - 1) * form


def zeta_form(s: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return z ** (1 - s) / (s - 1) + z**-s / 2 + s * z ** (-s - 1) * _bernoulli_tail(s, z)
    return None if sign(at) > 0 else z**-s + sp.zeta(s, z + 1)


def polygamma_form(n: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is oo and not sign(n):
        return log(z) - 1 / (2 * z) - _bernoulli_tail(S.One, z) / z**2
    if at is oo:
        return (-1) ** (n + 1) * factorial(n) * zeta_form(n + 1, z, at)
    return None if _pole(at) is None else sp.polygamma(n, z + 1) - (-1) ** n * factorial(n) / z ** (n + 1)


def polylog_form(s: Expr, z: Expr, at: Expr) -> Expr | None:
    if not sign(at):
        return z * power_series(z, lambda: (Integer(k) ** -s for k in count(1)))
    if at is -oo and s.is_Integer and s.p > 0:
        weights = [S.One, *((2 - S(4) ** (1 - k)) * sp.zeta(2 * k) for k in range(1, s.p // 2 + 1))]
        powers = (weight * log(-z) ** (s - 2 * k) / factorial(s - 2 * k) for k, weight in enumerate(weights))
        return -Add(*powers) - (-1) ** s * polylog_form(s, 1 / z, S.Zero)
    if compare(at, S.One):
        return None
    n, mu = _pole(1 - s), log(z)
    regular = power_series(mu, lambda: (S.Zero if k == n else sp.zeta(s - k) / factorial(k) for k in count()))
    if n is None:
        return regular + gamma(1 - s) * (-mu) ** (s - 1)
    return regular + mu**n / factorial(n) * (sp.harmonic(n) - log(-mu))


def ei_form(z: Expr, at: Expr, leaning: Callable[[Expr], int]) -> Expr | None:
    if is_infinite(at):
        return exp(z) / z * hypergeometric_series([S.One, S.One], [], 1 / z)
    return (
        None
        if sign(at)
        else sp.EulerGamma + log(leaning(z) * z) + z * hypergeometric_series([S.One, S.One], [S(2), S(2)], z)
    )


def _auxiliary(z: Expr) -> tuple[Expr, Expr]:
    """The two amplitudes of the sine and cosine integrals at infinity."""
    small = -4 / z**2
    return hypergeometric_series([S.One, S.One, S.Half], [S.One], small) / z, hypergeometric_series(
        [S.One, S.One, 3 * S.Half], [S.One], small
    ) / z**2


def si_form(z: Expr, at: Expr) -> Expr | None:
    if is_infinite(at):
        first, second = _auxiliary(z)
        return sign(at) * pi / 2 - first * cos(z) - second * sin(z)
    return None if sign(at) else z * hypergeometric_series([S.Half], [3 * S.Half, 3 * S.Half], -(z**2) / 4)


def ci_form(z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        first, second = _auxiliary(z)
        return first * sin(z) - second * cos(z)
    regular = hypergeometric_series([S.One, S.One], [S(2), S(2), 3 * S.Half], -(z**2) / 4)
    return None if sign(at) else sp.EulerGamma + log(z) - z**2 / 4 * regular


def bessel_i_form(n: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is -oo and n.is_Integer:
        return (-1) ** n * bessel_i_form(n, -z, oo)
    if at is oo:
        # The series may end, but the function has a part of the order of exp(-z) too: sin stands for a bounded factor.
        return exp(z) / sqrt(2 * pi * z) * hypergeometric_series([S.Half + n, S.Half - n], [], 1 / (2 * z)) + exp(
            -z
        ) * sin(z**2 + z)
    return None if sign(at) else _bessel_at_zero(n, z, 1)


def bessel_j_form(n: Expr, z: Expr, at: Expr) -> Expr | None:
    return None if sign(at) else _bessel_at_zero(n, z, -1)


def bessel_k_form(n: Expr, z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return exp(-z) * sqrt(pi / (2 * z)) * hypergeometric_series([S.Half + n, S.Half - n], [], -1 / (2 * z))
    if sign(at):
        return None
    m = _pole(-sign(n) * n)
    if m is None:
        return pi / (2 * sin(pi * n)) * (_bessel_at_zero(-n, z, 1) - _bessel_at_zero(n, z, 1))

    def coefficients() -> Iterator[Expr]:
        yield from ((-1) ** k * factorial(m - k - 1) / factorial(k) for k in range(m))
        for k in count():
            yield (-1) ** m * (sp.digamma(k + 1) + sp.digamma(m + k + 1)) / (factorial(k) * factorial(m + k))

    logarithmic = (-1) ** m * log(z / 2) * _bessel_at_zero(S(m), z, 1)
    return power_series(z**2 / 4, coefficients) / (2 * (z / 2) ** m) - logarithmic


def bessel_y_form(n: Expr, z: Expr, at: Expr) -> None:
    if not sign(at):
        raise Unsupported(f"cannot expand {brief(sp.bessely(n, z))} where its argument tends to 0")


def _bessel_at_zero(n: Expr, z: Expr, kind: int) -> Expr:
    """I for the kind 1, and J for -1."""
    if _pole(n):
        return kind**-n * _bessel_at_zero(-n, z, kind)
    return (z / 2) ** n / gamma(n + 1) * hypergeometric_series([], [n + 1], kind * z**2 / 4)


def betainc_form(a: Expr, b: Expr, low: Expr, z: Expr, at: Expr) -> Expr | None:
    if sign(at) and compare(at, S.One):
        return None
    if sign(a) <= 0 or sign(b) <= 0:
        raise Unsupported(f"cannot expand an incomplete beta function with the shapes {brief(a)} and {brief(b)}")
    whole = gamma(a) * gamma(b) / gamma(a + b)
    before = S.Zero if low is S.Zero else whole if low is S.One else sp.betainc(a, b, 0, low)
    return (whole - _beta_from_zero(b, a, 1 - z) if sign(at) else _beta_from_zero(a, b, z)) - before


def _beta_from_zero(a: Expr, b: Expr, z: Expr) -> Expr:
    return z**a / a * hypergeometric_series([a, 1 - b], [a + 1], z)

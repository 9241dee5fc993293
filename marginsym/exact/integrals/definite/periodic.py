"""Integrals over whole or half periods, by the Fourier series of log(a + b*cos(t)) and exp(a + b*cos(t))."""

from __future__ import annotations

from sympy import Add, Expr, Mul, S, Symbol, besseli, cos, exp, log, pi, sin

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative, substitute, without
from marginsym.exact.integrals.antiderivatives.search import antiderivative
from marginsym.exact.integrals.exponential import (
    Harmonics,
    constant_harmonic,
    exponential_term,
    harmonics,
    without_phase,
)
from marginsym.exact.integrals.parts import is_zero, square_root, summands
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite, sign


def periodic_integral(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """For a sum of such functions, each times a polynomial in sines and cosines."""
    if is_infinite(low) or is_infinite(high) or not (f.has(sin, cos) and f.has(log, exp)):
        return None
    terms = summands(f, x)
    if (found := _by_fourier(terms, x, low, high)) is not None:
        return found
    # An entropy is symmetric about a point where its two terms change places.
    for end, ends in ((low, (2 * low - high, high)), (high, (low, 2 * high - low))):
        if (found := _by_fourier(terms, x, *ends)) is not None and vanishes(substitute(f, x, 2 * end - x) - f):
            return found / 2
    return None


def _by_fourier(terms: list[Expr], x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The integral of a sum, if the mean of each term is known."""
    means = []
    for term in terms:
        if (mean := _mean(term, x, low, high)) is None:
            return None
        means.append(mean)
    return (high - low) * Add(*means)


def _mean(term: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The mean of one term over whole periods, or over half periods between points of symmetry."""
    kernel = next((part for part in Mul.make_args(term) if isinstance(part, (log, exp)) and depends(part, x)), None)
    if kernel is None:
        return _plain_mean(term, x, low, high)
    inner, outer = _as_one_cosine(kernel.args[0], x), _spectrum(without(term, kernel), x)
    if inner is None or outer is None:
        return None
    a, b, t = inner
    first, last = (expand(substitute(t, x, end) / pi) for end in (low, high))
    whole_periods = expand((last - first) / 2).is_Integer
    if not (whole_periods or (first.is_Integer and last.is_Integer)):
        return None
    parts = []
    for angle, pair in outer.items():
        n = expand(derivative(angle, x) / derivative(t, x))
        even, odd = without_phase(pair, expand(angle - n * t))
        if not n.is_Integer or not (whole_periods or odd == 0):
            return None
        if (coefficient := _coefficient(type(kernel), a, b, abs(n))) is None:
            return None
        parts.append(even * coefficient)
    return Add(*parts)


def _plain_mean(term: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    if _spectrum(term, x) is None or (found := antiderivative(term, x, low, high)) is None:
        return None
    return (substitute(found, x, high) - substitute(found, x, low)) / (high - low)


def _coefficient(kind: type, a: Expr, b: Expr, n: Expr) -> Expr | None:
    """The mean over a period of cos(n*t) times the logarithm or exponential of a + b*cos(t)."""
    if kind is exp:
        return exp(a) * besseli(n, b)
    if sign(a) <= 0 or sign(square := expand(a**2 - b**2)) < 0:
        return None
    root = S.Zero if is_zero(square) else square_root(square)
    return log((a + root) / 2) if n == 0 else S.Zero if is_zero(b) else -(((root - a) / b) ** n) / n


def _as_one_cosine(expr: Expr, x: Symbol) -> tuple[Expr, Expr, Expr] | None:
    """(a, b, t) with expr = a + b*cos(t), where t is linear in x and not constant."""
    spectrum = _spectrum(expr, x) or {}
    waves = [(angle, pair) for angle, pair in spectrum.items() if depends(angle, x)]
    if len(waves) != 1 or all(waves[0][1]) or is_zero(derivative(waves[0][0], x)):
        return None
    [(t, (c, s))] = waves
    a = constant_harmonic(spectrum, x)
    return (a, c, t) if c else (a, s, t - pi / 2)


def _spectrum(expr: Expr, x: Symbol) -> Harmonics | None:
    """As `harmonics`, for a polynomial in sines and cosines."""
    total: Harmonics = {}
    for part in summands(expr, x):
        term = exponential_term(part, x)
        if term is None or len(term.poly) != 1 or term.power != 0 or term.growth != 1:
            return None
        for angle, (c, s) in harmonics(term.waves, x).items():
            cosine, sine = total.get(angle, (S.Zero, S.Zero))
            total[angle] = cosine + term.poly[0] * c, sine + term.poly[0] * s
    return {angle: pair for angle, pair in total.items() if any(pair)}

"""Integrals over the line or a half-line: means under a Gaussian, and rational functions times waves or a Gaussian."""

from __future__ import annotations

from collections.abc import Callable

from sympy import Add, Dummy, Expr, Mul, S, Symbol, atan, cos, erf, erfc, exp, oo, pi, sin, sqrt

from marginsym.exact.algebra.dense import dense, from_dense, vertex
from marginsym.exact.algebra.kinds import is_rational
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative, substitute, without
from marginsym.exact.forms.tidy import shortest
from marginsym.exact.integrals.exponential import (
    ExponentialTerm,
    constant_harmonic,
    exponential_term,
    gaussian_reduction,
    harmonics,
    without_phase,
)
from marginsym.exact.integrals.partial_fractions import PartialFraction, partial_fractions
from marginsym.exact.integrals.parts import exponents_of, of_degree, square_root, sums_below
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import is_infinite, sign

ClosedForm = Callable[[Expr, Symbol, Expr, Expr], Expr | None]
_WIDTH = Dummy("b", positive=True)


def gaussian_integral(f: Expr, x: Symbol, low: Expr, high: Expr, closed_form: ClosedForm) -> Expr | None:
    """A polynomial times a Gaussian, times waves or error functions, over a range with an infinite end."""
    bounded = Mul(
        *(factor for factor in Mul.make_args(f) if isinstance(factor.as_base_exp()[0], (erf, erfc, sin, cos)))
    )
    term = exponential_term(f / bounded, x) if bounded != 1 and (is_infinite(low) or is_infinite(high)) else None
    form = None if term is None or term.power != 0 else of_degree(term.exponent, x, 2)
    if term is None or form is None or sign(form[2]) > 0:
        return None
    if not all(power.is_Integer and power > 0 for power in exponents_of(bounded).values()):
        return None
    outside, rest = gaussian_reduction(term.poly, form, x)
    (shift, peak), a = vertex(form), form[2]
    mean = S.Zero if rest == 0 else _gaussian_mean(bounded, x, -shift, -a, low, high)
    if mean is None:
        return None
    by_parts = S.Zero if outside == 0 else closed_form(outside * term.growth * derivative(bounded, x), x, low, high)
    if by_parts is None:
        return None
    edges = (
        side * limit(outside * term.growth * bounded, x, end, -side)
        for end, side in ((low, -1), (high, 1))
        if not is_infinite(end)
    )
    return rest * exp(peak) * sqrt(pi) / square_root(-a) * mean + Add(*edges) - by_parts


def _gaussian_mean(h: Expr, x: Symbol, centre: Expr, a: Expr, low: Expr, high: Expr) -> Expr | None:
    """The integral of h * exp(-a*(x - centre)**2) * sqrt(a/pi), over the line or one side of the centre."""
    side = is_infinite(high) - is_infinite(low)
    if side and expand((low if side > 0 else high) - centre) != 0:
        return None
    share = S.Half if side else S.One
    term = exponential_term(h, x)
    if term is not None:
        parts = []
        for angle, pair in harmonics(term.waves, x).items():
            (even, odd), speed = without_phase(pair, expand(substitute(angle, x, centre))), derivative(angle, x)
            if side and speed != 0 and odd != 0:
                return None
            parts.append(even * exp(-(speed**2) / (4 * a)))
        return share * Add(*parts)
    factors = [base for base, power in exponents_of(h).items() for _ in range(power)]
    lines = [line for factor in factors if isinstance(factor, erf) and len(line := dense(factor.args[0], x) or []) == 2]
    if len(lines) != len(factors) or len(lines) > 2:
        return None
    offsets, slopes = [expand(line[0] + line[1] * centre) for line in lines], [line[1] for line in lines]
    if len(lines) == 1 and not side:
        return erf(shortest(offsets[0] / square_root(1 + slopes[0] ** 2 / a)))
    if any(offsets):
        return None
    if len(lines) == 1:
        return side * atan(slopes[0] / square_root(a)) / pi
    return 2 * share * atan(Mul(*slopes) / square_root(a * (a + slopes[0] ** 2 + slopes[1] ** 2))) / pi


def pole_integral(f: Expr, x: Symbol, low: Expr, high: Expr, closed_form: ClosedForm) -> Expr | None:
    """Over the whole line, or over one side of 0 where `f` is even."""
    whole_line = is_infinite(low) and is_infinite(high)
    if not (whole_line or ((low, high) in ((0, oo), (-oo, 0)) and substitute(f, x, -x) == f)):
        return None
    fraction = Mul(*(factor for factor in Mul.make_args(f) if is_rational(factor, x)))
    term = exponential_term(without(f, fraction), x) if sums_below(fraction, x) else None
    if term is None or term.power != 0 or term.poly != [1] or bool(term.waves) == (term.growth != 1):
        return None
    split = partial_fractions(fraction, x)
    if split is None or any(len(q) != 3 or sign(vertex(q)[1]) != sign(q[2]) for _, q, _ in split[1]):
        return None
    poly, poles = split
    if term.waves:
        mean = constant_harmonic(harmonics(term.waves, x), x)
        rest = None if any(poly) else closed_form(mean * fraction, x, -oo, oo)
    else:
        rest = closed_form(from_dense(poly, x) * term.growth, x, -oo, oo)
    parts = [rest, *(_at_a_pole(pole, term, x) for pole in poles)]
    return None if None in parts else Add(*parts) / (1 if whole_line else 2)


def _at_a_pole(pole: PartialFraction, term: ExponentialTerm, x: Symbol) -> Expr | None:
    """With y = x - centre, the fraction is (even + odd*y)/(y**2 + b**2)**power. Higher powers come from d/db."""
    top, q, power = pole
    shift, height = vertex(q)
    even, odd = top[0] - top[1] * shift, top[1]
    found = (
        _with_waves(even, odd, term.waves, x, -shift) if term.waves else _with_gaussian(even, term.exponent, x, -shift)
    )
    if found is None:
        return None
    for lower in range(1, power):
        found = -derivative(found, _WIDTH) / (2 * lower * _WIDTH)
    return substitute(found, _WIDTH, square_root(height / q[2])) / q[2] ** power


def _with_waves(even: Expr, odd: Expr, waves: list[Expr], x: Symbol, centre: Expr) -> Expr:
    """Laplace's integrals, for the harmonics that are not constant."""
    parts = []
    for angle, pair in harmonics(waves, x).items():
        if depends(angle, x):
            speed, phase = derivative(angle, x), expand(substitute(angle, x, centre))
            (cosine, sine), side = without_phase(pair, phase), sign(speed)
            parts.append(pi * exp(-side * speed * _WIDTH) * (even * cosine / _WIDTH + side * odd * sine))
    return Add(*parts)


def _with_gaussian(even: Expr, exponent: Expr, x: Symbol, centre: Expr) -> Expr | None:
    """Only for a Gaussian about the centre of the poles."""
    form = of_degree(exponent, x, 2)
    if form is None or sign(form[2]) > 0:
        return None
    shift, peak = vertex(form)
    if expand(shift + centre) != 0:
        return None
    return even * pi / _WIDTH * exp(peak - form[2] * _WIDTH**2) * erfc(square_root(-form[2]) * _WIDTH)

"""Antiderivatives of a power or a polynomial, times an exponential, times sines and cosines."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from sympy import Add, Ci, Ei, Expr, Mul, S, Si, Symbol, cos, erf, erfi, exp, log, lowergamma, pi, sin, sqrt, uppergamma

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative
from marginsym.exact.integrals.algebraic import polynomial_primitive, root
from marginsym.exact.integrals.dense import Dense, dense, written
from marginsym.exact.integrals.place import Place, is_zero, sign_of
from marginsym.exact.signs.sign import known_sign

_MOST_WAVES = 24


class Term(NamedTuple):
    """poly(x) * x**power * growth * the product of the waves, whose angles are linear. growth is exp(exponent)."""

    poly: Dense
    power: Expr
    exponent: Expr
    growth: Expr
    waves: list[Expr]


def as_term(f: Expr, x: Symbol) -> Term | None:
    poly, power, exponent, growth, waves = S.One, S.Zero, S.Zero, S.One, []
    for factor in Mul.make_args(f):
        base, count = factor.as_base_exp()
        if not depends(base, x) and depends(count, x):
            if sign_of(base) <= 0:
                return None
            exponent, growth = exponent + count * log(base), growth * factor
        elif isinstance(base, (sin, cos)) and count.is_Integer and 0 < count <= _MOST_WAVES and depends(base, x):
            if len(dense(base.args[0], x) or ()) != 2:
                return None
            waves += [base] * int(count)
        elif base == x and not depends(count, x) and not (count.is_Integer and count > 0):
            power += count
        else:
            poly *= factor
    coefficients = dense(poly, x)
    return None if coefficients is None else Term(coefficients, power, exponent, growth, waves)


def harmonics(waves: list[Expr], x: Symbol) -> dict[Expr, tuple[Expr, Expr]]:
    """A product of sines and cosines as a sum: for each angle, the coefficients of its cosine and its sine."""
    total = {S.Zero: (S.One, S.Zero)}
    for wave in waves:
        step: defaultdict[Expr, tuple[Expr, Expr]] = defaultdict(lambda: (S.Zero, S.Zero))
        for angle, (c, s) in total.items():
            for side in (1, -1):
                new = expand(angle + side * wave.args[0])
                dc, ds = (c, s) if isinstance(wave, cos) else (-side * s, side * c)
                if derivative(new, x).could_extract_minus_sign():
                    new, ds = -new, -ds
                step[new] = step[new][0] + dc / 2, step[new][1] + ds / 2
        total = step
    return {angle: pair for angle, pair in total.items() if any(pair)}


def exponential(f: Expr, place: Place) -> Expr | None:
    x = place.x
    term = as_term(f, x)
    form = None if term is None or not (term.waves or term.exponent) else dense(term.exponent, x)
    if term is None or form is None or len(form) > 3:
        return None
    if len(form) == 3 and not is_zero(form[2]):
        if term.waves or not term.power.is_Integer:
            return None
        return _reciprocal_power(term, None, place) if term.power else _gaussian(term, form, x)
    rate = [*form, S.Zero][1]
    if term.power.is_Integer:
        return _reciprocal_power(term, rate, place) if term.power else _damped_waves(term, rate, x)
    return None if term.waves or (2 * term.power).is_Integer else _incomplete_gamma(term, form[0], rate, place)


def _damped_waves(term: Term, rate: Expr, x: Symbol) -> Expr:
    parts = []
    for angle, (c, s) in harmonics(term.waves, x).items():
        speed = derivative(angle, x)
        if not (known_sign(rate) or known_sign(speed)) and is_zero(rate) and is_zero(speed):
            parts.append(polynomial_primitive(term.poly, x) * (c * cos(angle) + s * sin(angle)))
            continue
        # Undetermined coefficients, from the highest power down.
        norm, cosines, sines = rate**2 + speed**2, [S.Zero], [S.Zero]
        for power in reversed(range(len(term.poly))):
            u, v = c * term.poly[power] - (power + 1) * cosines[0], s * term.poly[power] - (power + 1) * sines[0]
            cosines.insert(0, expand((rate * u - speed * v) / norm))
            sines.insert(0, expand((speed * u + rate * v) / norm))
        parts.append(written(cosines, x) * cos(angle) + written(sines, x) * sin(angle))
    return term.growth * Add(*parts)


def gaussian_reduction(poly: Dense, form: Dense, x: Symbol) -> tuple[Expr, Expr]:
    """A polynomial Q and a constant r with poly * exp(form) = (Q * exp(form))' + r * exp(form)."""
    _, b, a = form
    outside = [S.Zero, S.Zero]
    for power in range(len(poly) - 1, 0, -1):
        outside.insert(0, expand((poly[power] - b * outside[0] - (power + 1) * outside[1]) / (2 * a)))
    return written(outside, x), expand(poly[0] - b * outside[0] - outside[1])


def _gaussian(term: Term, form: Dense, x: Symbol) -> Expr:
    (c, b, a), (outside, rest) = form, gaussian_reduction(term.poly, form, x)
    found = outside * term.growth
    if rest == 0:
        return found
    side = sign_of(a)
    scale, height = root(side * a), exp(expand(c - b * b / (4 * a)))
    area = (erfi if side > 0 else erf)(factored(scale * (x + expand(b / (2 * a)))))
    return found + rest * height * sqrt(pi) / (2 * scale) * area


def _reciprocal_power(term: Term, rate: Expr | None, place: Place) -> Expr | None:
    """By parts down to 1/x, which gives Ei, Si or Ci. `rate` is None for a Gaussian."""
    x, power = place.x, term.power
    if len(term.poly) > 1 or power < -_MOST_WAVES or (term.waves and term.exponent):
        return None
    smooth = term.poly[0] * term.growth * Mul(*term.waves)
    if power < -1:
        outer = x ** (power + 1) / (power + 1)
        rest = place.primitive(expand(outer * derivative(smooth, x)))
        return None if rest is None else outer * smooth - rest
    if rate is None or power > 0:
        return None
    if not term.waves:
        return term.poly[0] * exp(expand(term.exponent - rate * x)) * (place.log(x) if is_zero(rate) else Ei(rate * x))
    parts = []
    for angle, (c, s) in harmonics(term.waves, x).items():
        speed = derivative(angle, x)
        phase = expand(angle - speed * x)
        even, odd = c * cos(phase) + s * sin(phase), s * cos(phase) - c * sin(phase)
        if even != 0:
            parts.append(even * (place.log(x) if is_zero(speed) else Ci(place.sign(speed * x) * speed * x)))
        parts.append(odd * Si(speed * x))
    return term.poly[0] * Add(*parts)


def _incomplete_gamma(term: Term, constant: Expr, rate: Expr, place: Place) -> Expr | None:
    if sign_of(rate) >= 0 or place.sign(place.x) < 0:
        return None
    parts = []
    for power, c in enumerate(term.poly):
        if c != 0:
            shape, z = term.power + power + 1, -rate * place.x
            parts.append(
                c * (-rate) ** -shape * (lowergamma(shape, z) if sign_of(shape) > 0 else -uppergamma(shape, z))
            )
    return exp(constant) * Add(*parts)

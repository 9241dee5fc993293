"""Antiderivatives of a power or a polynomial, times an exponential, times sines and cosines."""

from __future__ import annotations

from sympy import Add, Ci, Ei, Expr, Mul, S, Si, Symbol, cos, erf, erfi, exp, lowergamma, pi, sin, sqrt, uppergamma

from marginsym.exact.algebra.dense import Dense, dense, from_dense, vertex
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import added, difference, multiplied, quotient
from marginsym.exact.calculus import applied, derivative
from marginsym.exact.integrals.antiderivatives.algebraic import polynomial_antiderivative
from marginsym.exact.integrals.antiderivatives.neighbourhood import Neighbourhood
from marginsym.exact.integrals.exponential import (
    ExponentialTerm,
    exponential_term,
    gaussian_reduction,
    harmonics,
    without_phase,
)
from marginsym.exact.integrals.parts import is_zero, square_root
from marginsym.exact.signs.sign import known_sign, sign

# Each order takes one more integration by parts, and adds a term.
_MAX_POLE_ORDER = 24


def exponential(f: Expr, near: Neighbourhood) -> Expr | None:
    """For an `ExponentialTerm` whose exponent is linear or quadratic."""
    x = near.x
    term = exponential_term(f, x)
    form = None if term is None or not (term.waves or term.exponent) else dense(term.exponent, x)
    if term is None or form is None or len(form) > 3:
        return None
    if len(form) == 3 and not is_zero(form[2]):
        if term.waves or not term.power.is_Integer:
            return None
        return _reciprocal_power(term, None, near) if term.power else _gaussian(term, form, x)
    rate = [*form, S.Zero][1]
    if term.power.is_Integer:
        return _reciprocal_power(term, rate, near) if term.power else _damped_waves(term, rate, x)
    return None if term.waves or (2 * term.power).is_Integer else _incomplete_gamma(term, form[0], rate, near)


def _damped_waves(term: ExponentialTerm, rate: Expr, x: Symbol) -> Expr:
    """A polynomial times exp(rate*x) times waves, harmonic by harmonic."""
    parts = []
    for angle, (c, s) in harmonics(term.waves, x).items():
        speed = derivative(angle, x)
        if not (known_sign(rate) or known_sign(speed)) and is_zero(rate) and is_zero(speed):
            parts.append(polynomial_antiderivative(term.poly, x) * (c * cos(angle) + s * sin(angle)))
            continue
        # Undetermined coefficients, from the highest power down.
        norm, cosines, sines = added(multiplied(rate, rate), multiplied(speed, speed)), [S.Zero], [S.Zero]
        for power in reversed(range(len(term.poly))):
            u, v = c * term.poly[power] - (power + 1) * cosines[0], s * term.poly[power] - (power + 1) * sines[0]
            cosines.insert(0, expand(quotient(difference(multiplied(rate, u), multiplied(speed, v)), norm)))
            sines.insert(0, expand(quotient(added(multiplied(speed, u), multiplied(rate, v)), norm)))
        parts += (multiplied(from_dense(own, x), applied(wave, angle)) for own, wave in ((cosines, cos), (sines, sin)))
    return multiplied(term.growth, added(*parts))


def _gaussian(term: ExponentialTerm, form: Dense, x: Symbol) -> Expr:
    """A polynomial times the exponential of the quadratic `form`: a multiple of that, and erf or erfi."""
    a, (outside, rest) = form[2], gaussian_reduction(term.poly, form, x)
    found = outside if outside is S.Zero else multiplied(outside, term.growth)
    if rest == 0:
        return found
    side, (shift, peak) = sign(a), vertex(form)
    scale, height = square_root(side * a), exp(peak)
    area = applied(erfi if side > 0 else erf, factored(scale * (x + shift)))
    return added(found, multiplied(quotient(rest * height * sqrt(pi), 2 * scale), area))


def _reciprocal_power(term: ExponentialTerm, rate: Expr | None, near: Neighbourhood) -> Expr | None:
    """By parts down to 1/x, which gives Ei, Si or Ci. `rate` is None for a Gaussian."""
    x, power = near.x, term.power
    if len(term.poly) > 1 or power < -_MAX_POLE_ORDER or (term.waves and term.exponent):
        return None
    smooth = term.poly[0] * term.growth * Mul(*term.waves)
    if power < -1:
        outer = x ** (power + 1) / (power + 1)
        rest = near.antiderivative(expand(outer * derivative(smooth, x)))
        return None if rest is None else outer * smooth - rest
    if rate is None or power > 0:
        return None
    if not term.waves:
        return term.poly[0] * exp(expand(term.exponent - rate * x)) * (near.log(x) if is_zero(rate) else Ei(rate * x))
    parts = []
    for angle, pair in harmonics(term.waves, x).items():
        speed = derivative(angle, x)
        even, odd = without_phase(pair, expand(angle - speed * x))
        if even != 0:
            parts.append(even * (near.log(x) if is_zero(speed) else Ci(near.sign(speed * x) * speed * x)))
        parts.append(odd * Si(speed * x))
    return term.poly[0] * Add(*parts)


def _incomplete_gamma(term: ExponentialTerm, constant: Expr, rate: Expr, near: Neighbourhood) -> Expr | None:
    """A polynomial times any power of x > 0 times a falling exponential."""
    if sign(rate) >= 0 or near.sign(near.x) < 0:
        return None
    parts = []
    for power, c in enumerate(term.poly):
        if c != 0:
            shape, z = term.power + power + 1, -rate * near.x
            parts.append(c * (-rate) ** -shape * (lowergamma(shape, z) if sign(shape) > 0 else -uppergamma(shape, z)))
    return exp(constant) * Add(*parts)

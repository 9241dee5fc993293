"""Terms that are a power or a polynomial, times an exponential, times sines and cosines."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from sympy import Add, Expr, Mul, S, Symbol, cos, log, sin

from marginsym.exact.algebra.dense import Dense, dense, from_dense
from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import added, multiplied
from marginsym.exact.calculus import depends, derivative
from marginsym.exact.signs.sign import sign

# For each angle, the coefficients of its cosine and its sine.
Harmonics = dict[Expr, tuple[Expr, Expr]]

# A power of a sine or a cosine becomes half as many harmonics, each with a term in the answer.
_MAX_WAVE_POWER = 24


class ExponentialTerm(NamedTuple):
    """poly(x) * x**power * growth * the product of the waves, whose angles are linear. growth is exp(exponent)."""

    poly: Dense
    power: Expr
    exponent: Expr
    growth: Expr
    waves: list[Expr]


def exponential_term(f: Expr, x: Symbol) -> ExponentialTerm | None:
    """A product in that form, if it has it."""
    poly, power, exponent, growth, waves = S.One, S.Zero, S.Zero, S.One, []
    for factor in Mul.make_args(f):
        base, count = factor.as_base_exp()
        if not depends(base, x) and depends(count, x):
            if sign(base) <= 0:
                return None
            exponent, growth = added(exponent, multiplied(count, log(base))), multiplied(growth, factor)
        elif isinstance(base, (sin, cos)) and count.is_Integer and 0 < count <= _MAX_WAVE_POWER and depends(base, x):
            if len(dense(base.args[0], x) or ()) != 2:
                return None
            waves += [base] * int(count)
        elif base == x and not depends(count, x) and not (count.is_Integer and count > 0):
            power += count
        else:
            poly = multiplied(poly, factor)
    coefficients = dense(poly, x)
    return None if coefficients is None else ExponentialTerm(coefficients, power, exponent, growth, waves)


def harmonics(waves: list[Expr], x: Symbol) -> Harmonics:
    """A product of sines and cosines as a sum."""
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


def gaussian_reduction(poly: Dense, form: Dense, x: Symbol) -> tuple[Expr, Expr]:
    """A polynomial Q and a constant r with poly * exp(form) = (Q * exp(form))' + r * exp(form)."""
    _, b, a = form
    outside = [S.Zero, S.Zero]
    for power in range(len(poly) - 1, 0, -1):
        outside.insert(0, expand((poly[power] - b * outside[0] - (power + 1) * outside[1]) / (2 * a)))
    return from_dense(outside, x), expand(poly[0] - b * outside[0] - outside[1])


def without_phase(pair: tuple[Expr, Expr], phase: Expr) -> tuple[Expr, Expr]:
    """The coefficients of cos(t) and sin(t), from those of cos(t + phase) and sin(t + phase)."""
    c, s = pair
    return c * cos(phase) + s * sin(phase), s * cos(phase) - c * sin(phase)


def constant_harmonic(spectrum: Harmonics, x: Symbol) -> Expr:
    """The sum of the harmonics that do not depend on `x`."""
    return Add(*(without_phase(pair, angle)[0] for angle, pair in spectrum.items() if not depends(angle, x)))

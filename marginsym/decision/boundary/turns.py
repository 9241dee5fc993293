"""Integrals over a whole turn that are Bessel functions, as for an ellipse under a normal law."""

from __future__ import annotations

from sympy import Add, Expr, Mul, Pow, S, Symbol, besseli, cos, exp, pi, sin, sqrt

from marginsym.exact.algebra.factoring import monomials
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import derivative, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals.exponential import harmonics
from marginsym.probability.space.algebra.exponentials import split_exponential


def by_bessel_functions(integrand: Expr, angle: Symbol) -> Expr | None:
    """The integral over a whole turn of waves times exp(a·cos nθ + b·sin nθ), which is a sum of Bessel functions."""
    if not any(angle in symbols_of(split_exponential(node)[1]) for node in integrand.atoms(exp, Pow)):
        return None
    found = []
    for term in Add.make_args(expand(integrand)):
        outside, inside = (_fourier(part, angle) for part in split_exponential(term))
        if outside is None or inside is None:
            return None
        level = inside.pop(S.Zero, (S.Zero, S.Zero))[0]
        (speed, (a, b)), *others = inside.items() or [(S.One, (S.Zero, S.Zero))]
        if others:
            return None
        radius = tidy(sqrt(a**2 + b**2))
        for frequency, (c, s) in outside.items():
            if (n := frequency / speed).is_Integer and (radius != 0 or n == 0):
                # cos nφ and sin nφ of the phase φ, by the addition formulas.
                real, imaginary = S.One, S.Zero
                for _ in range(n):
                    real, imaginary = (real * a - imaginary * b) / radius, (real * b + imaginary * a) / radius
                found.append(2 * pi * exp(level) * expand(c * real + s * imaginary) * besseli(n, radius))
    return tidy(Add(*found))


def _fourier(expr: Expr, angle: Symbol) -> dict[Expr, tuple[Expr, Expr]] | None:
    """The coefficients of the cosine and the sine at each frequency."""
    found: dict[Expr, tuple[Expr, Expr]] = {}
    for term, scale in monomials(expr, [angle]).items():
        powers = [factor.as_base_exp() for factor in Mul.make_args(term) if factor is not S.One]
        if not all(base in (cos(angle), sin(angle)) and n.is_Integer and n > 0 for base, n in powers):
            return None
        for phase, (c, s) in harmonics([base for base, n in powers for _ in range(n)], angle).items():
            old = found.get(frequency := derivative(phase, angle), (S.Zero, S.Zero))
            found[frequency] = expand(old[0] + scale * c), expand(old[1] + scale * s) if frequency else S.Zero
    return {frequency: pair for frequency, pair in found.items() if any(pair)}

"""Integrals over the line of a rational function times waves or a Gaussian, pole by pole."""

from __future__ import annotations

from sympy import Add, Dummy, Expr, Mul, Symbol, erfc, exp, oo, pi

from marginsym.exact.algebra.kinds import is_rational
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative, substitute, without
from marginsym.exact.integrals.constants import square_root
from marginsym.exact.integrals.definite.gaussian import ClosedForm
from marginsym.exact.integrals.dense import from_dense, of_degree, vertex
from marginsym.exact.integrals.exponential import ExponentialTerm, exponential_term, harmonics, steady_part, turned
from marginsym.exact.integrals.fractions import Fraction, partial_fractions
from marginsym.exact.integrals.parts import sums_below
from marginsym.exact.signs.sign import is_infinite, sign

_WIDTH = Dummy("b", positive=True)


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
        mean = steady_part(harmonics(term.waves, x), x)
        rest = None if any(poly) else closed_form(mean * fraction, x, -oo, oo)
    else:
        rest = closed_form(from_dense(poly, x) * term.growth, x, -oo, oo)
    parts = [rest, *(_at_a_pole(pole, term, x) for pole in poles)]
    return None if None in parts else Add(*parts) / (1 if whole_line else 2)


def _at_a_pole(pole: Fraction, term: ExponentialTerm, x: Symbol) -> Expr | None:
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
            (cosine, sine), side = turned(pair, phase), sign(speed)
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

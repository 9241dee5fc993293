"""Means of waves and error functions under a Gaussian, over a whole line or a half-line."""

from __future__ import annotations

from collections.abc import Callable

from sympy import Add, Expr, Mul, S, Symbol, atan, cos, erf, erfc, exp, pi, sin, sqrt

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import derivative, substitute
from marginsym.exact.forms.tidy import shortest
from marginsym.exact.integrals.constants import square_root
from marginsym.exact.integrals.dense import dense, of_degree, vertex
from marginsym.exact.integrals.exponential import exponential_term, gaussian_reduction, harmonics, turned
from marginsym.exact.integrals.parts import exponents_of
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import is_infinite, sign

ClosedForm = Callable[[Expr, Symbol, Expr, Expr], Expr | None]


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
            (even, odd), speed = turned(pair, expand(substitute(angle, x, centre))), derivative(angle, x)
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

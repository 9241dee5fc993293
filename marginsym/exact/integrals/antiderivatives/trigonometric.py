"""Antiderivatives of functions of sines and cosines, circular or hyperbolic."""

from __future__ import annotations

from sympy import Dummy, Expr, Symbol, atan, cos, cosh, log, sin, sinh, tan, tanh

from marginsym.exact.algebra.dense import dense
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.kinds import is_rational
from marginsym.exact.algebra.rewrite import by_definitions, in_common_angles, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends
from marginsym.exact.functions import HYPERBOLIC, WAVES
from marginsym.exact.integrals.antiderivatives.neighbourhood import Neighbourhood
from marginsym.exact.integrals.parts import in_square, of_degree, parts_with, sums_below
from marginsym.exact.signs.sign import sign

_SINE, _COSINE = Dummy("s"), Dummy("c")
# Each circular function, and its hyperbolic namesake, in the sine and the cosine.
_RATIOS = {
    "sin": _SINE,
    "cos": _COSINE,
    "tan": _SINE / _COSINE,
    "cot": _COSINE / _SINE,
    "sec": 1 / _COSINE,
    "csc": 1 / _SINE,
}


def trigonometric(f: Expr, near: Neighbourhood) -> Expr | None:
    """A function of the circular, or the hyperbolic, functions of one angle."""
    x = near.x
    waves: list[Expr] = [node for node in parts_with(f, x) if isinstance(node, (*WAVES, *HYPERBOLIC))]
    if not waves or depends(f.xreplace(dict.fromkeys(waves, _SINE)), x):
        return None
    circular = all(isinstance(wave, WAVES) for wave in waves)
    polynomial = all(
        isinstance(wave, (sin, cos, sinh, cosh)) and dense(f.xreplace({wave: _SINE}), _SINE) for wave in waves
    )
    if circular and polynomial:
        return None  # a polynomial is simpler term by term, in multiple angles
    if circular and len({wave.args[0] for wave in waves}) > 1:
        f = in_common_angles(by_definitions(f))
        waves = [node for node in parts_with(f, x) if isinstance(node, WAVES)]
    family, angles = WAVES if circular else HYPERBOLIC, {wave.args[0] for wave in waves}
    if len(angles) != 1 or not all(isinstance(wave, family) for wave in waves):
        return None
    angle = angles.pop()
    form = of_degree(angle, x, 1)
    if form is None:
        return None
    r = f.xreplace({wave: _RATIOS[wave.func.__name__.removesuffix("h")] for wave in waves}) / form[1]
    if (change := _in_sine_or_cosine(r, angle, circular, near.new_variable())) is not None:
        return near.substituted(*change, safe=False)
    return None if polynomial else _through_the_tangent(r, angle, circular, near)


def _in_sine_or_cosine(r: Expr, angle: Expr, circular: bool, u: Symbol) -> tuple[Expr, Expr] | None:
    """By Bioche's rules, the new variable and the integrand in it, where `r` is odd in the sine or in the cosine."""
    # cosine**2 + e*sine**2 = 1
    sine, cosine, e = (sin, cos, 1) if circular else (sinh, cosh, -1)
    if (even := in_square(r.xreplace({_COSINE: u}) / _SINE, _SINE, e * (1 - u**2))) is not None:
        return cosine(angle), -e * even
    even = in_square(r.xreplace({_SINE: u}) / _COSINE, _COSINE, 1 - e * u**2)
    return None if even is None else (sine(angle), even)


def _through_the_tangent(r: Expr, angle: Expr, circular: bool, near: Neighbourhood) -> Expr | None:
    """Of the angle if `r` is even in the sine and cosine together, and else of half the angle."""
    s, c, u = _SINE, _COSINE, near.new_variable()
    tangent, e = (tan, 1) if circular else (tanh, -1)
    integrand = in_square(r.xreplace({s: u * c}) * c**2, c, 1 / (1 + e * u**2))
    if integrand is None and circular and (sums_below(r, s) or sums_below(r, c)):
        angle = angle / 2
        integrand = 2 * r.xreplace({s: 2 * u / (1 + u**2), c: (1 - u**2) / (1 + u**2)}) / (1 + u**2)
    if integrand is None or not is_rational(integrand, u):
        return None
    found = near.substituted(tangent(angle), integrand, safe=False)
    return None if found is None else _without_jumps(found, angle, near)


def _without_jumps(found: Expr, angle: Expr, near: Neighbourhood) -> Expr:
    """An antiderivative that is linear in arctangents of k*tan(angle) + m, changed by constants to be continuous."""

    def rule(node: Expr) -> Expr:
        if isinstance(node, log) and node.args[0] in (1 + tanh(angle), 1 - tanh(angle)):
            return (angle if node.args[0] == 1 + tanh(angle) else -angle) - log(cosh(angle))
        if node == log(1 + tan(angle) ** 2):
            return -2 * near.log(cos(angle))
        line = dense(node.args[0].xreplace({tan(angle): _SINE}), _SINE) if isinstance(node, atan) else None
        if line is None or len(line) != 2:
            return node
        side = sign(line[1])
        m, k, s, c = side * line[0], side * line[1], sin(2 * angle), cos(2 * angle)
        # The argument of 1 + (p + iq) * exp(-2i*angle) / n, where |p + iq| < n.
        p, q, n = expand(1 - k**2 + m**2), expand(2 * k * m), expand((1 + k) ** 2 + m**2)
        return side * (angle + atan(factored((q * c - p * s) / (n + p * c + q * s))))

    return transformed(found, rule)

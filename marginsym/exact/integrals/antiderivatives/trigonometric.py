"""Antiderivatives of functions of sines and cosines, circular or hyperbolic."""

from __future__ import annotations

from sympy import Dummy, Expr, atan, cos, cosh, log, sin, sinh, tan, tanh

from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import by_definitions, in_common_angles, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends
from marginsym.exact.integrals.antiderivatives.place import Place
from marginsym.exact.integrals.constants import sign_of
from marginsym.exact.integrals.dense import dense, of_degree
from marginsym.exact.integrals.parts import CIRCULAR, HYPERBOLIC, in_square, is_rational, parts_with, sums_below

_SINE, _COSINE = Dummy("s"), Dummy("c")


def trigonometric(f: Expr, place: Place) -> Expr | None:
    """A function of the circular, or the hyperbolic, functions of one angle, by Bioche's rules."""
    x = place.x
    waves = [node for node in parts_with(f, x) if isinstance(node, (*CIRCULAR, *HYPERBOLIC))]
    if not waves or depends(f.xreplace(dict.fromkeys(waves, _SINE)), x):
        return None
    circular = all(isinstance(wave, CIRCULAR) for wave in waves)
    polynomial = all(
        isinstance(wave, (sin, cos, sinh, cosh)) and dense(f.xreplace({wave: _SINE}), _SINE) for wave in waves
    )
    if circular and polynomial:
        return None  # a polynomial is simpler term by term, in multiple angles
    if circular and len({wave.args[0] for wave in waves}) > 1:
        f = in_common_angles(by_definitions(f))
        waves = [node for node in parts_with(f, x) if isinstance(node, CIRCULAR)]
    family, angles = CIRCULAR if circular else HYPERBOLIC, {wave.args[0] for wave in waves}
    if len(angles) != 1 or not all(isinstance(wave, family) for wave in waves):
        return None
    angle, s, c, u = angles.pop(), _SINE, _COSINE, place.new_variable()
    form = of_degree(angle, x, 1)
    if form is None:
        return None
    ratios = dict(zip(family, (s, c, s / c, c / s, 1 / c, 1 / s), strict=True))
    r, e = f.xreplace({wave: ratios[type(wave)] for wave in waves}) / form[1], 1 if circular else -1

    def in_variable(g: Expr, integrand: Expr) -> Expr | None:
        return place.substituted(g, integrand, safe=False)

    # cosine**2 + e*sine**2 = 1
    if (even := in_square(r.xreplace({c: u}) / s, s, e * (1 - u**2))) is not None:
        return in_variable(family[1](angle), -e * even)
    if (even := in_square(r.xreplace({s: u}) / c, c, 1 - e * u**2)) is not None:
        return in_variable(family[0](angle), even)
    even = in_square(r.xreplace({s: u * c}) * c**2, c, 1 / (1 + e * u**2))
    if even is None and circular and sums_below(f, x):
        angle, even = angle / 2, 2 * r.xreplace({s: 2 * u / (1 + u**2), c: (1 - u**2) / (1 + u**2)}) / (1 + u**2)
    if even is None or polynomial or not is_rational(even, u):
        return None
    found = in_variable(family[2](angle), even)
    return None if found is None else _without_jumps(found, angle, place)


def _without_jumps(found: Expr, angle: Expr, place: Place) -> Expr:
    """An antiderivative that is linear in arctangents of k*tan(angle) + m, changed by constants to be continuous."""

    def rule(node: Expr) -> Expr:
        if isinstance(node, log) and node.args[0] in (1 + tanh(angle), 1 - tanh(angle)):
            return (angle if node.args[0] == 1 + tanh(angle) else -angle) - log(cosh(angle))
        if node == log(1 + tan(angle) ** 2):
            return -2 * place.log(cos(angle))
        line = dense(node.args[0].xreplace({tan(angle): _SINE}), _SINE) if isinstance(node, atan) else None
        if line is None or len(line) != 2:
            return node
        side = sign_of(line[1])
        m, k, s, c = side * line[0], side * line[1], sin(2 * angle), cos(2 * angle)
        # The argument of 1 + (p + iq) * exp(-2i*angle) / n, where |p + iq| < n.
        p, q, n = expand(1 - k**2 + m**2), expand(2 * k * m), expand((1 + k) ** 2 + m**2)
        return side * (angle + atan(factored((q * c - p * s) / (n + p * c + q * s))))

    return transformed(found, rule)

"""Equations on the branch through a point, and the classical solutions: of polynomials, and by Lambert's W."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from sympy import Dummy, Expr, LambertW, S, Symbol, acos, acosh, asin, asinh, cos, cosh, exp, sin, sinh, sqrt

from marginsym.exact.algebra.dense import from_dense
from marginsym.exact.algebra.factoring import coefficients, factored
from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import multiplied, quotient
from marginsym.exact.calculus import applied, depends, derivative, substitute, symbols_of
from marginsym.exact.forms.reshape import Substitution
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.exact.signs.sign import sign, steady_sign

# Stands for both sides of an equation, in coefficients that are needed once with each.
LEVEL = Dummy("level")
# A shift multiplies out every power, and past this degree it is not worth the look for a pure one.
_MAX_SHIFTED_DEGREE = 24


class SamplePoint(NamedTuple):
    """The variable, and a point of the branch on which the equation is solved."""

    x: Symbol
    location: Expr

    def value(self, expr: Expr) -> Expr:
        return substitute(expr, self.x, self.location)

    def sign(self, expr: Expr) -> int:
        """The sign that chooses between two formulas. Where it is 0, both give the same value at the point."""
        return steady_sign(self.value(expr)) or 1


class Equation(NamedTuple):
    """function = level, which holds as far from the point as none of the seams vanishes.

    With a `change`, the function is one of the new variable, which is solved for first.
    """

    function: Expr
    level: Expr
    seams: tuple[Expr, ...] = ()
    change: Substitution | None = None

    @classmethod
    def through(cls, change: Substitution, level: Expr) -> Equation:
        return cls(change.outer, level, change=change)


def polynomial_in(inner: Expr, terms: list[Expr], f: Expr, y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """Solve for `inner` a polynomial whose coefficients, from the constant up, hold `LEVEL`: that is `f`, and `y`."""
    while terms and _drops_out(terms[-1], y):
        terms = terms[:-1]
    step = math.gcd(*(power for power, term in enumerate(terms) if term is not S.Zero))
    if step == 0:
        return
    if step > 1:
        inner, terms = inner**step, terms[::step]
    given = [substitute(term, LEVEL, y) for term in terms]
    if len(terms) == 2:
        yield Equation(inner, -given[0] / given[1])
    elif len(terms) == 3:
        c, b, a = given
        way = at.sign(substitute(2 * terms[2] * inner + terms[1], LEVEL, f))
        seams = (substitute(terms[2], LEVEL, f),) if depends(terms[2], LEVEL) else ()
        yield Equation(inner, (way * sqrt(expand(b * b - 4 * a * c)) - b) / (2 * a), seams)
    elif len(terms) - 1 > _MAX_SHIFTED_DEGREE:
        return
    elif any(depends(term, LEVEL) for term in terms[1:]):
        if terms[0] is not S.Zero and not any(depends(term, LEVEL) for term in terms[:-1]):
            yield from polynomial_in(1 / inner, terms[::-1], f, y, at)
    elif (shift := terms[-2] / ((len(terms) - 1) * terms[-1])) is not S.Zero:
        moved = coefficients(from_dense(terms, at.x - shift), at.x)
        if moved is not None and moved[-2] is S.Zero:
            yield from polynomial_in(inner + shift, moved, f, y, at)
    elif len(terms) == 4:
        yield _cubic(inner, terms[1] / terms[3], expand(-given[0] / given[3]), at)


def _drops_out(term: Expr, y: Expr) -> bool:
    if depends(term, LEVEL):
        return not symbols_of(y) and sign(substitute(term, LEVEL, y)) == 0
    return sign(term) == 0


def _cubic(u: Expr, p: Expr, y: Expr, at: SamplePoint) -> Equation:
    """Solve u**3 + p*u = y without complex numbers."""
    slope, way, third = sign(p), at.sign(u), S.One / 3
    if slope == 0:
        return Equation(u, way * (way * y) ** third)
    radius = tidy(2 * sqrt(slope * p / 3))
    ratio = shortest(4 * y / radius**3)
    # Between the zeros of the seam, each level is taken three times.
    seams = (3 * u**2 + 4 * p,) if slope < 0 else ()
    if seams and at.sign(seams[0]) < 0:
        middle = at.sign(3 * u**2 + p) < 0
        value = -radius * _trisected(sin, asin, ratio) if middle else way * radius * _trisected(cos, acos, way * ratio)
    elif symbols_of(y):
        value = radius * (_trisected(sinh, asinh, ratio) if slope > 0 else way * _trisected(cosh, acosh, way * ratio))
    else:
        spread, half = sqrt(y**2 / 4 + p**3 / 27), way * y / 2
        value = way * ((spread + half) ** third - slope * (slope * (spread - half)) ** third)
    return Equation(u, value, seams)


def _trisected(function: type[Expr], inverse: type[Expr], value: Expr) -> Expr:
    """The function at a third of the angle at which it has the value."""
    return applied(function, quotient(applied(inverse, value), S(3)))


def lambert(pair: list[Expr], y: Expr, at: SamplePoint) -> Iterator[Equation]:
    """Solve A*B = y, if log B is a multiple of a power of A, up to a constant: then Z exp(Z) is known."""
    x = at.x
    for first, second in (pair, pair[::-1]):
        base, n = (first, S.One) if isinstance(first, exp) else first.as_base_exp()
        if depends(n, x):
            continue
        rate = quotient(base, derivative(base, x))
        growth = factored(multiplied(quotient(derivative(second, x), second), rate))
        m = factored(multiplied(quotient(derivative(growth, x), growth), rate))
        if depends(m, x) or m is S.Zero:
            continue
        z, way = factored(growth / n), at.sign(base)
        multiple, rest = expand(z / tidy((way * base) ** m)), expand(second * exp(-expand(growth / m)))
        if not (depends(multiple, x) or depends(rest, x)):
            value = tidy(multiple * (y * way**n / rest) ** (m / n))
            w = LambertW(value) if at.sign(z + 1) > 0 else LambertW(value, -1)
            yield Equation(z, w, () if m == n == 1 else (base,))
            return

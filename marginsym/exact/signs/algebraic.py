"""Decide whether an algebraic number is 0.

A nonzero number of degree at most D and Weil height at most h is at least exp(-D h) in size (Liouville), so a ball that
is small enough settles the matter.
"""

from __future__ import annotations

import math
from functools import lru_cache

from flint import arb, ctx, fmpq_poly
from sympy import Expr, S, Symbol, acosh, asinh, cos, cosh, pi, sin, sinh, tan

from marginsym.exact.algebra.polynomials import (
    chebyshev,
    from_fmpq,
    from_polynomial,
    minimal_polynomial_of_cosine,
    polynomial,
    rational_function,
    to_fmpq,
)
from marginsym.exact.algebra.ring import linear_terms
from marginsym.exact.balls.enclose import ball_sign, enclose
from marginsym.exact.balls.implicit import Root
from marginsym.exact.calculus import CACHE_SIZE, substitute, symbols_of
from marginsym.exact.functions import ARCS
from marginsym.limits import MAX_DEGREE

# A bound on the height in bits, and the field extensions that the number needs, each with a bound on its degree.
HeightBound = tuple[float, frozenset[tuple[object, int]]]

# If Liouville's bound needs more bits, one ball would take too long, and the number is left undecided.
_MAX_BITS = 2**17
# A polynomial of this degree in a cosine is short enough as it is.
_SHORT_DEGREE = 3
# Each derivative of a Chebyshev polynomial puts two more powers of the sine below the line. This reaches the third.
_MAX_SINE_POWER = 5
# The inverse functions whose rational multiples each function takes to algebraic numbers.
_ARCS = {cos: ARCS, sin: ARCS, tan: ARCS, cosh: (acosh, asinh), sinh: (acosh, asinh)}


@lru_cache(CACHE_SIZE)
def evaluated(f: Expr, x: Symbol, point: Expr) -> Expr:
    """`f` at a point where it is defined."""
    fraction = None if symbols_of(point) else rational_function(f, x)
    found = None if fraction is None else _reduced_value(*fraction, point)
    return substitute(f, x, point) if found is None else found


def polynomial_at(poly: fmpq_poly, point: Expr) -> Expr:
    """The value, in lowest terms where the point is algebraic."""
    found = _reduced_value(poly, fmpq_poly([1]), point)
    return from_polynomial(poly, point) if found is None else found


def _reduced_value(above: fmpq_poly, below: fmpq_poly, point: Expr) -> Expr | None:
    """A quotient at a + b r, reduced by the minimal polynomial of r if that is known."""
    if point.is_Rational:
        divisor = below(to_fmpq(point))
        return from_fmpq(above(to_fmpq(point)) / divisor) if divisor else None
    shift, rest = point.as_coeff_Add(rational=True)
    scale, core = rest.as_coeff_Mul(rational=True)
    modulus = _minimal_polynomial(core)
    if modulus is None:
        return None
    whole = [part(fmpq_poly([to_fmpq(shift), to_fmpq(scale)])) for part in (above, below)]
    top, bottom = (part % modulus for part in whole)
    if bottom.is_zero():
        return None
    if core.is_Pow:
        return from_polynomial(top * bottom.xgcd(modulus)[1] % modulus, core)
    if isinstance(core, cos) and bottom.is_one() and (short := _over_a_sine(top, core, modulus)) is not None:
        return short
    # A remainder with enormous coefficients helps nobody, unless it is a constant.
    if max(top.degree(), bottom.degree()) > 0 and top.numer().height_bits() > whole[0].numer().height_bits() + 16:
        top, bottom = whole
    return from_polynomial(top, core) if bottom.is_one() else from_polynomial(top, core) / from_polynomial(bottom, core)


def _over_a_sine(poly: fmpq_poly, cosine: Expr, modulus: fmpq_poly) -> Expr | None:
    """A long polynomial in cos(a) as a linear one over a power of sin(a), as a Chebyshev polynomial's slope is."""
    sine = _sine_in_its_cosine(cosine) if poly.degree() > _SHORT_DEGREE else None
    if sine is None:
        return None
    for power in range(1, _MAX_SINE_POWER + 1):
        poly = poly * sine % modulus
        if poly.degree() <= 1:
            return from_polynomial(poly, cosine) / sin(cosine.args[0]) ** power
    return None


@lru_cache(CACHE_SIZE)
def _sine_in_its_cosine(cosine: Expr) -> fmpq_poly | None:
    """sin(a) is cos(a - pi/2), which is cos(k a) for some k if the order of a is a multiple of 4."""
    turn, modulus = cosine.args[0] / (2 * pi), _minimal_polynomial(cosine)
    if turn.q % 4 or modulus is None:
        return None
    k = (turn.p - turn.q // 4) * pow(turn.p, -1, turn.q) % turn.q
    return chebyshev(min(k, turn.q - k)) % modulus


@lru_cache(CACHE_SIZE)
def _minimal_polynomial(number: Expr) -> fmpq_poly | None:
    """That of a square root, of the cosine of a rational angle, or of the root of an irreducible polynomial."""
    if isinstance(number, Root):
        return polynomial(number.function, number.variable)
    if number.is_Pow and number.base.is_Rational and number.exp is S.Half:
        return fmpq_poly([-to_fmpq(number.base), 0, 1])
    if isinstance(number, cos) and (turn := number.args[0] / (2 * pi)).is_Rational and turn.q <= 8 * MAX_DEGREE:
        return minimal_polynomial_of_cosine(turn.q)
    return None


def is_algebraic(expr: Expr) -> bool:
    """Whether `expr` is built in a way that makes it algebraic."""
    return bool(expr.is_Rational) or _height_bound(expr) is not None


def is_algebraic_zero(expr: Expr) -> bool:
    """True if `expr` is algebraic and proved to be 0."""
    bound = _height_bound(expr)
    if bound is None:
        return False
    degree = math.prod(degree for _, degree in bound[1])
    needed = math.ceil(min(degree, _MAX_BITS) * max(bound[0], 1)) + 1
    for bits in (64, 2 * needed + 64, 8 * needed + 64):
        if bits > 2 * _MAX_BITS:
            break
        with ctx.workprec(bits):
            ball = enclose(expr)
            if ball_sign(ball):
                return False
            if needed < _MAX_BITS and ball.abs_upper() < arb(2) ** -needed:
                return True
    return False


@lru_cache(CACHE_SIZE)
def _height_bound(expr: Expr) -> HeightBound | None:
    """None unless `expr` is plainly algebraic. Heights add up in products, and nearly so in sums."""
    if expr.is_Rational:
        return math.log2(max(abs(expr.p), expr.q)), frozenset()
    if expr.is_Add or expr.is_Mul:
        return _combined([_height_bound(part) for part in expr.args], math.log2(len(expr.args)) if expr.is_Add else 0)
    if expr.is_Pow and expr.exp.is_Rational:
        base = _height_bound(expr.base)
        return base and (base[0] * abs(expr.exp.p) / expr.exp.q, base[1] | {(expr.base, expr.exp.q)})
    if isinstance(expr, Root) and (poly := polynomial(expr.function, expr.variable)) is not None:
        # The height is at most the logarithm of the Mahler measure, and that at most of the sum of the coefficients.
        return math.log2(sum(abs(int(c)) for c in poly.numer().coeffs())), frozenset({(expr, poly.degree())})
    if type(expr) in _ARCS:
        # Each is a rational function of degree at most 2 of the exponential of its angle.
        turn = _combined([_bound_of_exponential(c.p, c.q, arc, type(expr)) for c, arc in linear_terms(expr.args[0])], 0)
        return turn and (4 * turn[0] + 4, turn[1] | {("i", 2)})
    return None


def _bound_of_exponential(top: int, bottom: int, arc: Expr, function: type) -> HeightBound | None:
    """That of exp(i * top/bottom * arc), or of the same without i under a hyperbolic function."""
    if arc is pi and function not in (cosh, sinh):
        return 0, frozenset({(pi, 2 * bottom)})
    inner = _height_bound(arc.args[0]) if isinstance(arc, _ARCS[function]) else None
    return inner and ((2 * inner[0] + 2) * abs(top) / bottom, inner[1] | {(arc, 2 * bottom)})


def _combined(bounds: list[HeightBound | None], extra: float) -> HeightBound | None:
    """That of a sum or a product, with `extra` bits of height."""
    known = [bound for bound in bounds if bound is not None]
    if len(known) < len(bounds):
        return None
    return sum(height for height, _ in known) + extra, frozenset().union(*(fields for _, fields in known))

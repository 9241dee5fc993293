"""Sums of rational functions and of powers, by telescoping and by logarithms, zeta and hyperbolic functions."""

from __future__ import annotations

import math

import sympy as sp
from sympy import Add, Expr, Integer, Rational, S, Symbol, atan, cos, exp, log, pi, polygamma, polylog, sin, zeta

from marginsym.exact.algebra.dense import Dense, dense, divided, from_dense, vertex
from marginsym.exact.algebra.kinds import is_rational
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, substitute
from marginsym.exact.integrals.partial_fractions import partial_fractions
from marginsym.exact.integrals.parts import exponents_of, is_zero, of_degree, polynomial_factor, square_root
from marginsym.exact.integrals.sums.elementary import ADDED_UP, WRITTEN_OUT, geometric_sum, is_small, written_out
from marginsym.exact.signs.sign import is_infinite, known_sign, sign

# The orders of the roots of unity whose sines and cosines need one square root at most.
_SHORT_ROOTS_OF_UNITY = (2, 3, 4, 6)


def rational_sum(f: Expr, ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The sum of ratio**j * f, by partial fractions."""
    split = partial_fractions(f, j)
    if split is None:
        return None
    whole, fractions = split
    if ratio == 1 and is_infinite(high):
        harmonic = Add(*(top[-1] / q[-1] for top, q, power in fractions if power == 1))
        if not is_zero(expand(harmonic)):
            return None
    parts = [geometric_sum(whole, [], ratio, j, low, high) if any(whole) else S.Zero]
    shifts = [q[0] / q[1] for _, q, _ in fractions if len(q) == 2]
    for top, q, power in fractions:
        if len(q) == 2:
            found = _telescoped(Integer(power), q[0] / q[1], shifts, ratio, j, low, high) if top[0] != 0 else S.Zero
            parts.append(None if found is None else top[0] / q[1] ** power * found)
        else:
            parts.append(_even_quadratic(top, q, j, low) if power == 1 and ratio == 1 and is_infinite(high) else None)
    return None if None in parts else Add(*parts)


def _telescoped(s: Expr, shift: Expr, shifts: list[Expr], ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """As `_lerch`, through the pole furthest right among those a whole step away, so that like sums cancel."""
    steps = [gap for other in shifts if (gap := shift - other).is_Integer and gap <= WRITTEN_OUT]
    gap = int(max(steps)) if ratio == 1 else 0
    found, term = _lerch(s, shift - gap, ratio, j, low, high), (j + shift - gap) ** -s
    if found is None:
        return None
    return found - written_out(term, j, low, gap) + (0 if is_infinite(high) else written_out(term, j, high + 1, gap))


def power_sum(f: Expr, ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The sum of ratio**j * f, where f is a polynomial times any power of a linear form."""
    above, rest = polynomial_factor(f, j)
    exponents, top = exponents_of(rest), dense(above, j)
    base, exponent = exponents.popitem()
    form = None if exponents or depends(exponent, j) else of_degree(base, j, 1)
    if form is None or top is None or sign(form[1]) < 0:
        return None
    parts = []
    while top:
        top, (digit,) = divided(top, form)
        if digit != 0:
            if ratio == 1 and not (sign(exponent + 1) < 0 if is_infinite(high) else sign(exponent + 1)):
                return None
            found = _lerch(-exponent, form[0] / form[1], ratio, j, low, high)
            parts.append(None if found is None else digit * form[1] ** exponent * found)
        exponent += 1
    return None if None in parts else Add(*parts)


def _lerch(s: Expr, shift: Expr, ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The sum of ratio**j / (j + shift)**s. An infinite harmonic sum is given without its part that diverges."""
    first = low + shift
    if ratio == 1:
        # SymPy adds up such a sum at once, however long it is.
        added_up = s.is_Integer and any(end.is_Integer and end > ADDED_UP for end in (first, high))
        if added_up or (s.is_integer and not is_infinite(high) and known_sign(first) != 1):
            return None
        return _hurwitz(s, first) - (S.Zero if is_infinite(high) else _hurwitz(s, high + 1 + shift))
    if not (is_infinite(high) and first.is_Rational and 0 < first <= WRITTEN_OUT):
        return None
    if first.q > 1 and not (s == 1 and first.q in _SHORT_ROOTS_OF_UNITY):
        return None
    if is_zero(ratio) or not (is_small(ratio) or (ratio == -1 and sign(s) > 0)):
        return None
    skipped = math.ceil(first) - 1
    least = first - skipped
    whole = _multisection(ratio, least) if s == 1 else polylog(s, ratio) / ratio
    return (whole - written_out(ratio**j / (j + least) ** s, j, S.Zero, skipped)) * ratio ** (low - skipped)


def _multisection(ratio: Expr, shift: Rational) -> Expr:
    """The sum of ratio**j / (j + p/q) from j = 0, for 0 < p <= q.

    With z**q = |ratio|, these are every q-th term of the series of -log(1 - z), which the q-th roots of ±1 pick out.
    """
    p, q = shift.p, shift.q
    if q == 1:
        return -log(1 - ratio) / ratio
    way = sign(ratio)
    z = (way * ratio) ** Rational(1, q)
    if q == 2:
        return (log((1 + z) / (1 - z)) if way > 0 else 2 * atan(z)) / z
    parts = []
    for turn in range(way < 0, q + 1, 2):
        angle = pi * turn / q
        if turn in (0, q):
            parts.append(-cos(p * angle) * log(1 - z * cos(angle)))
        else:  # with its conjugate
            size, argument = log(1 - 2 * z * cos(angle) + z**2), atan(z * sin(angle) / (1 - z * cos(angle)))
            parts.append(2 * sin(p * angle) * argument - cos(p * angle) * size)
    return Add(*parts) / z**p


def _hurwitz(s: Expr, shift: Expr) -> Expr:
    """The Hurwitz zeta function, through Riemann's where it can be. For s = 1 it is less the part that diverges."""
    if s == 1:
        return -polygamma(0, shift)
    if shift.is_Rational and shift.q <= 2 and 0 < shift <= WRITTEN_OUT:
        whole = zeta(s) * (1 if shift.q == 1 else 2**s - 1)
        return whole - Add(*((shift - step) ** -s for step in range(1, math.ceil(shift))))
    return zeta(s, shift)


def over_all_integers(f: Expr, j: Symbol) -> Expr | None:
    """A rational function with simple complex poles, such as a wrapped Cauchy density."""
    split = partial_fractions(f, j) if is_rational(f, j) else None
    if split is None or any(split[0]) or not is_zero(expand(Add(*(top[-1] / q[-1] for top, q, _ in split[1])))):
        return None
    parts = [_wrapped(top, q) if len(q) == 3 and power == 1 else None for top, q, power in split[1]]
    return None if None in parts else Add(*parts)


def _wrapped(top: Dense, q: Dense) -> Expr | None:
    """The symmetric sum of top/q over all integers."""
    shift, k = vertex(q)
    if sign(k) != sign(q[2]):
        return None
    width = square_root(k / q[2])
    even, odd = (top[0] - top[1] * shift) / width, top[1]
    if shift.is_Integer:
        return pi * even * sp.coth(pi * width) / q[2]
    # As Poisson's kernel, whose extremes are squares.
    angle, r = expand(2 * pi * shift), exp(2 * pi * width)
    return pi * (even * (r**2 - 1) + 2 * r * odd * sin(angle)) / (q[2] * (r**2 + 1 - 2 * r * cos(angle)))


def _even_quadratic(top: Dense, q: Dense, j: Symbol, low: Expr) -> Expr | None:
    """The sum from `low` on, of a fraction that is even about an integer."""
    centre = -vertex(q)[0]
    if top[1] != 0 or not (centre.is_Integer and low.is_Integer and 0 <= low - centre <= WRITTEN_OUT):
        return None
    whole, f = _wrapped(top, q), top[0] / from_dense(q, j)
    return (
        None if whole is None else (whole + substitute(f, j, centre)) / 2 - written_out(f, j, centre, int(low - centre))
    )

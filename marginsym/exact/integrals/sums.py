"""Sums over integers: a closed form where there is one, and else the exact sum."""

from __future__ import annotations

import math

import sympy as sp
from sympy import Add, Expr, Integer, Mul, S, Symbol, cos, cosh, gamma, log, pi, polygamma, polylog, sin, sinh, zeta

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative, separate, size, substitute, symbols_of
from marginsym.exact.integrals.algebraic import root, vertex
from marginsym.exact.integrals.counting import counting_sum, in_gammas
from marginsym.exact.integrals.dense import Dense, dense, divided, of_degree, polynomial_factor, written
from marginsym.exact.integrals.exponential import as_term, harmonics
from marginsym.exact.integrals.fractions import is_rational, partial_fractions
from marginsym.exact.integrals.indefinite import summands
from marginsym.exact.integrals.place import exponents_of, is_zero, shortest, sign_of
from marginsym.exact.integrals.unevaluated import ExactSum
from marginsym.exact.signs.sign import is_infinite, known_sign
from marginsym.limits import activity

_WRITTEN_OUT = 12
_ADDED_UP = 200
_MOST_TERMS = 12


@activity("summing")
def summation(f: Expr, j: Symbol, low: Expr, high: Expr) -> Expr:
    """The sum over the integers from `low` to `high`, of an `f` that is smooth there. It must converge absolutely.

    A limit may be infinite, or an integer in terms of other symbols. Then `low <= high + 1` must hold, and for a
    binomial law each limit must lie in its support.

    >>> from sympy import S, Symbol, factorial, oo
    >>> j = Symbol("j")
    >>> summation(j/2**j, j, S(0), oo), summation(2**j/factorial(j), j, S(3), oo)
    (2, -5 + exp(2))
    """
    count = high - low + 1
    if count.is_Integer and count <= _WRITTEN_OUT:
        return _written_out(f, j, low, int(count))
    if is_infinite(low) and not is_infinite(high):
        return summation(substitute(f, j, -j), j, -high, -low)
    constant, f = separate(f, j, Mul)
    whole = ExactSum(f, (j, low, high))
    try:
        closed, left = _in_terms(f, j, low, high)
    except Unsupported:  # a sign that cannot be had, or an expansion that is too large: the sum is still exact
        closed, left = S.Zero, f
    if left == 0:
        found = constant * closed
        return shortest(found) if not symbols_of(found) else min(found, factored(found), key=size)
    scale, left = separate(left, j, Mul)
    forms = [whole, closed + scale * ExactSum(left, (j, low, high))]
    if count.is_Integer and count <= _ADDED_UP and len(Add.make_args(added := _written_out(f, j, low, int(count)))) < 4:
        return constant * added
    return constant * min(forms, key=size)


def _written_out(f: Expr, j: Symbol, low: Expr, count: int) -> Expr:
    return Add(*(substitute(f, j, low + step) for step in range(count)))


def _in_terms(f: Expr, j: Symbol, low: Expr, high: Expr) -> tuple[Expr, Expr]:
    """The sum of the terms that have one in closed form, and the other terms."""
    plain = in_gammas(f, j)
    if (found := _closed_form(plain, j, low, high)) is not None:
        return found, S.Zero
    terms = summands(plain, j)
    if len(terms) > _MOST_TERMS:
        return S.Zero, f
    sums = {term: _closed_form(term, j, low, high) for term in terms}
    return Add(*(s for s in sums.values() if s is not None)), Add(*(term for term, s in sums.items() if s is None))


def _closed_form(f: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """For constant * ratio**j * rest. A sum that diverges has none."""
    constant, f = separate(f, j, Mul)
    if is_infinite(low):
        found = _over_all_integers(f, j)
        return None if found is None else constant * found
    ratio, rest = S.One, S.One
    for factor in Mul.make_args(f):
        base, exponent = factor.as_base_exp()
        line = None if depends(base, j) else dense(exponent, j)
        if line is not None and len(line) == 2 and (line[1].is_integer or sign_of(base) > 0):
            constant, ratio = constant * base ** line[0], ratio * base ** line[1]
        else:
            rest *= factor
    method = counting_sum if any(isinstance(base, gamma) for base in exponents_of(rest)) else _without_gammas
    found = method(rest, ratio, j, low, high)
    return None if found is None else constant * found


def _without_gammas(f: Expr, ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    term = as_term(f, j)
    if term is not None and term.power == 0 and term.growth == 1:
        if is_infinite(high) and not _is_small(ratio):
            return None
        parts = [_antidifference(term.poly, ratio, angle, pair, j) for angle, pair in harmonics(term.waves, j).items()]
        before = Add(*parts) * ratio**j
        return (S.Zero if is_infinite(high) else substitute(before, j, high + 1)) - substitute(before, j, low)
    return _rational(f, ratio, j, low, high) if is_rational(f, j) else _powers(f, ratio, j, low, high)


def _is_small(ratio: Expr) -> bool:
    return _against_one(ratio) < 0 < sign_of(ratio + 1)


def _against_one(ratio: Expr) -> int:
    return sign_of(ratio.args[0] if isinstance(ratio, sp.exp) else ratio - 1)


def _antidifference(poly: Dense, ratio: Expr, angle: Expr, pair: tuple[Expr, Expr], j: Symbol) -> Expr:
    """G with G(j + 1)*ratio - G(j) = poly * (c*cos(angle) + s*sin(angle)), for (c, s) = pair."""
    (c, s), speed = pair, derivative(angle, j)
    real, imaginary = ratio * cos(speed), ratio * sin(speed)
    if not _against_one(real) and is_zero(imaginary):
        powers = (coefficient * sp.bernoulli(k + 1, j) / (k + 1) for k, coefficient in enumerate(poly))
        return expand(Add(*powers)) * (c * cos(angle) + s * sin(angle))
    # Undetermined coefficients u - iv of the complex form, from the highest power down.
    norm = (1 - ratio) ** 2 if speed == 0 else ratio**2 - 2 * real + 1
    cosines, sines = [S.Zero] * len(poly), [S.Zero] * len(poly)
    for k in reversed(range(len(poly))):
        u, v = (Add(*(math.comb(m, k) * side[m] for m in range(k + 1, len(poly)))) for side in (cosines, sines))
        u, v = c * poly[k] - real * u - imaginary * v, s * poly[k] - real * v + imaginary * u
        cosines[k] = -((1 - real) * u + imaginary * v) / norm
        sines[k] = (imaginary * u - (1 - real) * v) / norm
        if speed != 0:
            cosines[k], sines[k] = shortest(cosines[k]), shortest(sines[k])
    return written(cosines, j) * cos(angle) + written(sines, j) * sin(angle)


def _rational(f: Expr, ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    split = partial_fractions(f, j)
    if split is None:
        return None
    whole, fractions = split
    if ratio == 1 and is_infinite(high):
        harmonic = Add(*(top[-1] / q[-1] for top, q, power in fractions if power == 1))
        if not is_zero(expand(harmonic)):
            return None
    parts = [_without_gammas(written(whole, j), ratio, j, low, high) if any(whole) else S.Zero]
    shifts = [q[0] / q[1] for _, q, _ in fractions if len(q) == 2]
    for top, q, power in fractions:
        if len(q) == 2:
            found = _telescoped(Integer(power), q[0] / q[1], shifts, ratio, j, low, high) if top[0] != 0 else S.Zero
            parts.append(None if found is None else top[0] / q[1] ** power * found)
        else:
            parts.append(_even_quadratic(top, q, j, low) if power == 1 and ratio == 1 and is_infinite(high) else None)
    return None if None in parts else Add(*parts)


def _telescoped(s: Expr, shift: Expr, shifts: list[Expr], ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """As `_power_sum`, through the pole furthest right among those a whole step away, so that like sums cancel."""
    steps = [gap for other in shifts if (gap := shift - other).is_Integer and gap <= _WRITTEN_OUT]
    gap = int(max(steps)) if ratio == 1 else 0
    found, term = _power_sum(s, shift - gap, ratio, j, low, high), (j + shift - gap) ** -s
    if found is None:
        return None
    return found - _written_out(term, j, low, gap) + (0 if is_infinite(high) else _written_out(term, j, high + 1, gap))


def _powers(f: Expr, ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """A polynomial times any power of a linear form."""
    above, rest = polynomial_factor(f, j)
    exponents, top = exponents_of(rest), dense(above, j)
    base, exponent = exponents.popitem()
    form = None if exponents or depends(exponent, j) else of_degree(base, j, 1)
    if form is None or top is None or sign_of(form[1]) < 0:
        return None
    parts = []
    while top:
        top, (digit,) = divided(top, form)
        if digit != 0:
            if ratio == 1 and not (sign_of(exponent + 1) < 0 if is_infinite(high) else sign_of(exponent + 1)):
                return None
            found = _power_sum(-exponent, form[0] / form[1], ratio, j, low, high)
            parts.append(None if found is None else digit * form[1] ** exponent * found)
        exponent += 1
    return None if None in parts else Add(*parts)


def _power_sum(s: Expr, shift: Expr, ratio: Expr, j: Symbol, low: Expr, high: Expr) -> Expr | None:
    """The sum of ratio**j / (j + shift)**s. An infinite harmonic sum is given without its part that diverges."""
    first = low + shift
    if ratio == 1:
        # SymPy adds up such a sum at once, however long it is.
        added_up = s.is_Integer and any(end.is_Integer and end > _ADDED_UP for end in (first, high))
        if added_up or (s.is_integer and not is_infinite(high) and known_sign(first) != 1):
            return None
        return _hurwitz(s, first) - (S.Zero if is_infinite(high) else _hurwitz(s, high + 1 + shift))
    if not (is_infinite(high) and first.is_Integer and 0 < first <= _WRITTEN_OUT):
        return None
    if is_zero(ratio) or not (_is_small(ratio) or (ratio == -1 and sign_of(s) > 0)):
        return None
    whole = -log(1 - ratio) if s == 1 else polylog(s, ratio)
    return (whole - _written_out(ratio**j / j**s, j, S.One, int(first) - 1)) / ratio**shift


def _hurwitz(s: Expr, shift: Expr) -> Expr:
    if s == 1:
        return -polygamma(0, shift)
    if shift.is_Rational and shift.q <= 2 and 0 < shift <= _WRITTEN_OUT:
        whole = zeta(s) * (1 if shift.q == 1 else 2**s - 1)
        return whole - Add(*((shift - step) ** -s for step in range(1, math.ceil(shift))))
    return zeta(s, shift)


def _over_all_integers(f: Expr, j: Symbol) -> Expr | None:
    """A rational function with simple complex poles, such as a wrapped Cauchy density."""
    split = partial_fractions(f, j) if is_rational(f, j) else None
    if split is None or any(split[0]) or not is_zero(expand(Add(*(top[-1] / q[-1] for top, q, _ in split[1])))):
        return None
    parts = [_wrapped(top, q) if len(q) == 3 and power == 1 else None for top, q, power in split[1]]
    return None if None in parts else Add(*parts)


def _wrapped(top: Dense, q: Dense) -> Expr | None:
    """The symmetric sum of top/q over all integers."""
    shift, k = vertex(q)
    if sign_of(k) != sign_of(q[2]):
        return None
    width = root(k / q[2])
    even, odd = (top[0] - top[1] * shift) / width, top[1]
    if shift.is_Integer:
        return pi * even * sp.coth(pi * width) / q[2]
    angle = expand(2 * pi * shift)
    return pi * (even * sinh(2 * pi * width) + odd * sin(angle)) / (q[2] * (cosh(2 * pi * width) - cos(angle)))


def _even_quadratic(top: Dense, q: Dense, j: Symbol, low: Expr) -> Expr | None:
    """The sum from `low` on, of a fraction that is even about an integer."""
    centre = -vertex(q)[0]
    if top[1] != 0 or not (centre.is_Integer and low.is_Integer and 0 <= low - centre <= _WRITTEN_OUT):
        return None
    whole, f = _wrapped(top, q), top[0] / written(q, j)
    return (
        None
        if whole is None
        else (whole + substitute(f, j, centre)) / 2 - _written_out(f, j, centre, int(low - centre))
    )

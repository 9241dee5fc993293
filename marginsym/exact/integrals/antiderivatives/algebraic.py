"""Antiderivatives of rational functions, and of powers of linear and quadratic forms."""

from __future__ import annotations

from sympy import Expr, Mul, S, asin, asinh, atan, betainc, log, sqrt

from marginsym.exact.algebra.dense import Dense, dense, divided, from_dense, vertex
from marginsym.exact.algebra.kinds import is_rational
from marginsym.exact.algebra.ring import expand
from marginsym.exact.arithmetic import added, multiplied, quotient, raised, ratio
from marginsym.exact.calculus import applied
from marginsym.exact.forms.tidy import shortest
from marginsym.exact.integrals.antiderivatives.neighbourhood import Neighbourhood
from marginsym.exact.integrals.partial_fractions import partial_fractions
from marginsym.exact.integrals.parts import beta_form, exponents_of, is_zero, of_degree, polynomial_factor, square_root
from marginsym.exact.signs.sign import known_sign, sign

# The reduction formula gives one term for each power. Past this, an incomplete beta function is shorter.
_MAX_REDUCED_POWER = 40


def polynomial_antiderivative(poly: Dense, x: Expr) -> Expr:
    return from_dense([S.Zero, *(multiplied(c, ratio(1, power + 1)) for power, c in enumerate(poly))], x)


def rational(f: Expr, near: Neighbourhood) -> Expr | None:
    """A rational function, by partial fractions."""
    split = partial_fractions(f, near.x) if is_rational(f, near.x) else None
    if split is None:
        return None
    terms = [polynomial_antiderivative(split[0], near.x)]
    for top, q, power in split[1]:
        if len(q) == 3:
            terms.append(_quadratic_terms(top, q, from_dense(q, near.x), S(-power), near))
        elif top[0] != 0:
            terms.append(multiplied(quotient(top[0], q[1]), _power(from_dense(q, near.x), S(-power), near)))
    return added(*terms)


def _power(base: Expr, exponent: Expr, near: Neighbourhood) -> Expr:
    """An antiderivative of base**exponent with respect to the base."""
    higher = added(exponent, S.One)
    return near.log(base) if is_zero(higher) else quotient(raised(base, higher), higher)


def powers(f: Expr, near: Neighbourhood) -> Expr | None:
    """A polynomial times one power of a linear or quadratic form."""
    x = near.x
    above, rest = polynomial_factor(f, x)
    exponents = exponents_of(rest)
    if len(exponents) == 2 and all(e.is_Rational and e.q == 2 for e in exponents.values()):
        # Two square roots are one of the product.
        least = min(exponents.values())
        above *= Mul(*(base ** (e - least) for base, e in exponents.items()))
        exponents = {Mul(*exponents): least}
    if len(exponents) != 1 or any(e.has(x) for e in exponents.values()):
        return None
    ((base, exponent),), top = exponents.items(), dense(above, x)
    form = of_degree(base, x, 1) or of_degree(base, x, 2)
    if form is None or top is None or (len(form) == 3 and is_zero(vertex(form)[1])):
        return None
    terms = []
    while top:
        top, digit = divided(top, form)
        if len(form) == 3:
            terms.append(_quadratic_terms(digit, form, base, exponent, near))
        elif digit[0] != 0:
            terms.append(multiplied(quotient(digit[0], form[1]), _power(base, exponent, near)))
        exponent += 1
    return None if any(term.has(S.NaN) for term in terms) else added(*terms)


def _quadratic_terms(top: Dense, form: Dense, q: Expr, exponent: Expr, near: Neighbourhood) -> Expr:
    """An antiderivative of (top[0] + top[1]*x) * q**exponent, where q has the coefficients `form`; or nan."""
    slope = top[1] / (2 * form[2])
    rest = expand(top[0] - slope * form[1])
    if slope != 0 and exponent == -1 and (side := known_sign(form[2])) and side == known_sign(vertex(form)[1]):
        by_substitution = slope * applied(log, side * q)
    else:
        by_substitution = slope * _power(q, exponent, near) if slope != 0 else S.Zero
    return by_substitution + (rest * _quadratic_power(form, q, exponent, near) if rest != 0 else S.Zero)


def _quadratic_power(form: Dense, q: Expr, r: Expr, near: Neighbourhood) -> Expr:
    """An antiderivative of q**r, by the reduction formula down to r = 0, -1/2 or -1; or nan."""
    (shift, k), a = vertex(form), form[2]
    y = near.x + shift
    if not (2 * r).is_Integer or abs(r) > _MAX_REDUCED_POWER:
        near.search.may_break_down |= bool(r.is_integer)  # the base may then change its sign
        return S.NaN if r.is_integer and near.sign(q) < 0 else _symmetric_beta(a, k, y, q, r)
    if r == 0:
        return near.x
    if r > 0:
        return y * q**r / (2 * r + 1) + 2 * r * k / (2 * r + 1) * _quadratic_power(form, q, r - 1, near)
    if r < -1:
        lower = S.Zero if 2 * r == -3 else _quadratic_power(form, q, r + 1, near)
        return (2 * r + 3) / (2 * k * (r + 1)) * lower - y * q ** (r + 1) / (2 * k * (r + 1))
    if r == -1:
        if sign(a) == sign(k):
            return applied(atan, shortest(y / square_root(k / a))) / (a * square_root(k / a))
        reach = square_root(-k / a)
        return (near.log(y - reach) - near.log(y + reach)) / (2 * a * reach)
    if sign(a) < 0:
        if form[0] == 0:
            return 2 * sign(form[1]) * applied(asin, sqrt(-a * near.x / form[1])) / square_root(-a)
        return applied(asin, shortest(y / square_root(-k / a))) / square_root(-a)
    if sign(k) > 0:
        return applied(asinh, shortest(y / square_root(k / a))) / square_root(a)
    return near.log(square_root(a) * y + sqrt(q)) / square_root(a)


def _symmetric_beta(a: Expr, k: Expr, y: Expr, q: Expr, r: Expr) -> Expr:
    """An antiderivative of q**r for q = a*y**2 + k, as for Student's law, or nan."""
    if sign(k) < 0:
        return S.NaN
    side = sign(a)
    shape, sine = (-r - S.Half, square_root(a) * y / sqrt(q)) if side > 0 else (r + 1, y * square_root(-a / k))
    if sign(shape) <= 0:
        return S.NaN
    return k**r * square_root(side * k / a) * 2 ** (2 * shape - 1) * betainc(shape, shape, 0, (1 + sine) / 2)


def incomplete_beta(f: Expr, near: Neighbourhood) -> Expr | None:
    """For x**p * (a + b*x)**q, where that has no elementary antiderivative."""
    x = near.x
    form = beta_form(f, x)
    if form is None:
        return None
    p, q, a, b = form
    if p.is_Rational and q.is_Rational and any(e.is_Integer for e in (p, q, p + q)):
        return None  # elementary, by Chebyshev's substitutions
    if (p.is_integer and near.sign(x) < 0) or (q.is_integer and near.sign(a + b * x) < 0):
        return None
    side = sign(b)
    second, z = (q + 1, -b * x / a) if side < 0 else (-p - q - 1, b * x / (a + b * x))
    if sign(p + 1) <= 0 or sign(second) <= 0:
        return None
    near.search.may_break_down |= bool(p.is_integer or q.is_integer)
    return a**q * (side * a / b) ** (p + 1) * betainc(p + 1, second, 0, z)

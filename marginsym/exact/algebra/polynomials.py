"""Polynomials and rational functions of one variable with rational coefficients, in flint."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly
from sympy import Expr, Integer, Rational, S, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.arithmetic import added, multiplied, raised
from marginsym.exact.calculus import CACHE_SIZE
from marginsym.limits import MAX_BITS, MAX_DEGREE, MAX_DIGITS
from marginsym.sympy_internals import raw_sum

# Enough for a float of 17 digits in a power of the highest degree.
_MAX_COEFFICIENT_BITS = 5 * MAX_BITS
# Beside a double zero, no number of halvings would show that a polynomial is nonnegative.
_MAX_HALVINGS = 2
_ONE = fmpq_poly([1])
# Composing with it is the Taylor shift by 1.
_X_PLUS_ONE = fmpz_poly([1, 1])


def to_fmpq(number: Rational) -> fmpq:
    return fmpq(number.p, number.q)


def from_fmpq(number: fmpq) -> Rational:
    return Rational.from_coprime_ints(int(number.p), int(number.q))


class DegreeTooHigh(Unsupported):
    """A polynomial is too large to multiply out."""


def check_degree(degree: int, expr: Expr) -> None:
    if degree > MAX_DEGREE:
        raise DegreeTooHigh(f"{brief(expr)} has degree {degree}, past the limit of {MAX_DEGREE}")


def check_coefficients(coefficients: Iterable[fmpq], power: int, expr: Expr) -> None:
    """Before a polynomial is raised to a power, in one call that no time limit can stop."""
    if power > 1 and power * (max((c.height_bits() for c in coefficients), default=0) - 1) > _MAX_COEFFICIENT_BITS:
        raise Unsupported(f"multiplied out, {brief(expr)} has numbers far past the limit of {MAX_DIGITS} digits")


@lru_cache(CACHE_SIZE)
def rational_function(expr: Expr, x: Symbol) -> tuple[fmpq_poly, fmpq_poly] | None:
    """The numerator and the monic denominator, in lowest terms, or None for any other kind of expression."""
    if expr.is_Rational:
        return fmpq_poly([to_fmpq(expr)]), _ONE
    if expr.is_Symbol:
        return (fmpq_poly([0, 1]), _ONE) if expr == x else None
    if expr.is_Pow and expr.base == x and expr.exp.is_Integer and 0 < expr.exp.p <= MAX_DEGREE:
        return fmpq_poly([0] * expr.exp.p + [1]), _ONE
    if expr.is_Pow and expr.exp.is_Integer:
        base, power = rational_function(expr.base, x), int(expr.exp)
        if base is None or (power < 0 and base[0].is_zero()):
            return None
        check_degree(abs(power) * max(part.degree() for part in base), expr)
        check_coefficients((c for part in base for c in part.coeffs()), abs(power), expr)
        top, bottom = base if power > 0 else base[::-1]
        return _lowest_terms(top ** abs(power), bottom ** abs(power))
    if not (expr.is_Add or expr.is_Mul):
        return None
    parts = []
    for argument in expr.args:
        if (part := rational_function(argument, x)) is None:
            return None
        parts.append(part)
    top, bottom = parts[0]
    for above, below in parts[1:]:
        if bottom is below is _ONE:
            top = top * above if expr.is_Mul else top + above
        else:
            top, bottom = _lowest_terms(top * above if expr.is_Mul else top * below + above * bottom, bottom * below)
        check_degree(max(top.degree(), bottom.degree()), expr)
    return top, bottom


def _lowest_terms(top: fmpq_poly, bottom: fmpq_poly) -> tuple[fmpq_poly, fmpq_poly]:
    if bottom.is_one():
        return top, _ONE
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return top // common, bottom // common


def polynomial(expr: Expr, x: Symbol) -> fmpq_poly | None:
    """`expr` as a polynomial with rational coefficients, if it is one in lowest terms."""
    fraction = rational_function(expr, x)
    return fraction[0] if fraction is not None and fraction[1].is_one() else None


def isolating_intervals(poly: fmpz_poly, low: int, high: int) -> list[tuple[fmpq, fmpq]]:
    """An interval for each real root between two integers, of a squarefree polynomial without rational roots.

    The bisection of Vincent, Collins and Akritas: by Descartes' rule, the sign changes of the transform that takes an
    interval to (0, oo) bound the roots in it.
    """
    found, pending = [], [(fmpq(low), fmpq(high), poly(fmpz_poly([low, high - low])))]
    while pending:
        start, stop, scaled = pending.pop()
        terms = scaled.coeffs()
        signs = [c > 0 for c in _on_the_half_line(scaled) if c]
        changes = sum(first != second for first, second in pairwise(signs))
        if changes == 1:
            found.append((start, stop))
        elif changes:
            left, middle = fmpz_poly([c << power for power, c in enumerate(reversed(terms))][::-1]), (start + stop) / 2
            pending += [(middle, stop, left(_X_PLUS_ONE)), (start, middle, left)]
    return found


def is_plainly_nonnegative(poly: fmpq_poly, low: fmpq, high: fmpq, halvings: int = _MAX_HALVINGS) -> bool:
    """Whether no Bernstein coefficient is negative, on the interval or on its halves. False proves nothing."""
    if all(c >= 0 for c in _on_the_half_line(poly(fmpq_poly([low, high - low])).numer())):
        return True
    halves = (low, (low + high) / 2), ((low + high) / 2, high)
    return halvings > 0 and all(is_plainly_nonnegative(poly, *half, halvings - 1) for half in halves)


def _on_the_half_line(poly: fmpz_poly) -> list[fmpz]:
    """The coefficients of the transform that takes (0, 1) to (0, oo), and keeps the sign."""
    return fmpz_poly(poly.coeffs()[::-1])(_X_PLUS_ONE).coeffs()


def root_bound(poly: fmpz_poly) -> int:
    """A power of two above the size of every root (Fujiwara)."""
    degree, lead = poly.degree(), poly.leading_coefficient().bit_length()
    return 4 << max(0, *(-((lead - c.bit_length()) // (degree - power)) for power, c in enumerate(poly.coeffs()[:-1])))


def chebyshev(k: int) -> fmpq_poly:
    """cos(k a) as a polynomial in cos(a)."""
    return fmpq_poly(fmpz_poly.chebyshev_t(k))


def minimal_polynomial_of_cosine(order: int) -> fmpq_poly:
    """That of cos(2 pi k/order), for each k that is prime to the order."""
    return fmpq_poly(fmpz_poly.cos_minpoly(order))(fmpq_poly([0, 2]))


def from_polynomial(poly: fmpq_poly, x: Expr) -> Expr:
    terms = [
        multiplied(from_fmpq(c), raised(x, Integer(power)) if power else S.One)
        for power, c in enumerate(poly.coeffs())
        if c
    ]
    return raw_sum(terms) if x.is_Symbol else added(*terms)

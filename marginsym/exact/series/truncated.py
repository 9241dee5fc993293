"""Arithmetic on the first terms of an asymptotic series, with a remainder that is always accounted for."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count, islice
from typing import NamedTuple

from flint import fmpq_poly
from sympy import Add, Expr, Integer, Mul, Pow, Rational, S, exp, log

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factored, factors
from marginsym.exact.algebra.polynomials import from_fmpq, to_fmpq
from marginsym.exact.calculus import symbols_of
from marginsym.exact.functions import WITHOUT_ZEROS
from marginsym.exact.functions.formal import hypergeometric_coefficients
from marginsym.exact.series.scale import (
    ONE,
    Monomial,
    compare_growth,
    descending,
    exponential,
    gathered,
    iterated_log,
    normal_form,
    power_of_x,
)
from marginsym.exact.signs.sign import known_sign, sign

SeriesTerm = tuple[Monomial, Expr]

# From this length, a product of plain power series is left to flint.
_MIN_TERMS_FOR_FLINT = 6
# Composition takes cubic time, so without flint it stops at this depth.
_MAX_SLOW_DEPTH = 24
# flint's polynomials are dense, so exponents far apart would waste memory.
_MAX_SPAN = 4096


class TooShallow(Exception):
    """The terms at hand do not determine the result. More of them might."""


class Series(NamedTuple):
    """A sum of terms, from the largest down, plus o(remainder). Without a remainder it is exact.

    A coefficient may hide a zero. That is tested only where it matters, as the test may split the parameters.
    Each operation keeps at most `depth` terms.
    """

    terms: tuple[SeriesTerm, ...] = ()
    remainder: Monomial | None = None

    def is_zero(self) -> bool:
        return not self.terms and self.remainder is None

    def bound(self) -> Monomial:
        """A monomial that bounds a series other than zero."""
        return self.terms[0][0] if self.terms else self.remainder or ONE

    def rest(self) -> Series:
        return Series(self.terms[1:], self.remainder)

    def without_leading_zeros(self) -> Series:
        """The same series, starting with a term that is proved not to be 0, if it has any."""
        first = next((k for k, (_, c) in enumerate(self.terms) if is_nonzero(c)), len(self.terms))
        return Series(self.terms[first:], self.remainder)

    def scaled(self, coefficient: Expr, monomial: Monomial = ONE) -> Series:
        terms = tuple((m.times(monomial), c * coefficient) for m, c in self.terms)
        return Series(terms, None if self.remainder is None else self.remainder.times(monomial))

    def times(self, other: Series, depth: int) -> Series:
        """Cauchy's product, to `depth` terms."""
        if self.is_zero() or other.is_zero():
            return ZERO
        for one, many in ((self, other), (other, self)):
            if one.remainder is None and len(one.terms) == 1:
                return many.scaled(one.terms[0][1], one.terms[0][0])
        remainders = [
            a.remainder.times(b.bound()) for a, b in ((self, other), (other, self)) if a.remainder is not None
        ]
        if min(len(self.terms), len(other.terms)) >= _MIN_TERMS_FOR_FLINT and self._is_plain() and other._is_plain():
            top = self.bound().times(other.bound()).degree().p
            product = enumerate((self._polynomial() * other._polynomial()).coeffs())
            first = islice(((power_of_x(Integer(top - k)), from_fmpq(c)) for k, c in product if c), depth + 1)
            return collected(first, remainders, depth)
        # The product of the i-th and the j-th terms has i + j larger monomials before it.
        rows = enumerate(self.terms[: depth + 1])
        products = [(m.times(n), c * d) for i, (m, c) in rows for n, d in other.terms[: depth + 1 - i]]
        return collected(products, remainders, depth, count_zeros=True)

    def _is_plain(self) -> bool:
        """Whether the terms are rational multiples of whole powers that are not far apart."""
        plain = all(c.is_Rational and m.is_power() and m.degree().is_Integer for m, c in self.terms)
        return plain and int(self.bound().degree() - self.terms[-1][0].degree()) <= _MAX_SPAN

    def _polynomial(self) -> fmpq_poly:
        poly, top = fmpq_poly(), self.bound().degree().p
        for monomial, coefficient in reversed(self.terms):
            poly[top - monomial.degree().p] = to_fmpq(coefficient)
        return poly

    def split(self) -> tuple[list[SeriesTerm], Expr, Series]:
        """The terms that tend to infinity, the constant, and the rest."""
        large: list[SeriesTerm] = []
        for k, (monomial, coefficient) in enumerate(self.terms):
            growth = compare_growth(monomial)
            if growth < 0:
                return large, S.Zero, Series(self.terms[k:], self.remainder)
            if growth == 0:
                return large, coefficient, Series(self.terms[k + 1 :], self.remainder)
            large.append((monomial, coefficient))
        return large, S.Zero, Series((), self.remainder)

    def has_vanishing_remainder(self) -> bool:
        """Whether the remainder tends to 0."""
        return self.remainder is None or compare_growth(self.remainder) <= 0

    def limit(self) -> Expr | None:
        """None if the remainder hides it."""
        large, constant, _ = self.split()
        if direction := next(filter(None, (sign(c) for _, c in large)), 0):
            return direction * S.Infinity
        return constant if self.has_vanishing_remainder() else None

    def _leading_times_rest(self) -> tuple[Monomial, Expr, Series]:
        """m, c and a small e with self = c*m*(1 + e)."""
        series = self.without_leading_zeros()
        if not series.terms:
            raise TooShallow
        monomial, coefficient = series.terms[0]
        return monomial, coefficient, series.rest().scaled(1 / coefficient, monomial.power(S.NegativeOne))

    def whole_power(self, exponent: int, depth: int) -> Series:
        """By repeated squaring, for a positive exponent. It needs no leading term."""
        if exponent == 1:
            return self
        half = self.whole_power(exponent // 2, depth)
        square = half.times(half, depth)
        return square.times(self, depth) if exponent % 2 else square

    def power(self, exponent: Expr, depth: int) -> Series:
        """By the binomial series. The leading coefficient must be positive, unless the exponent is an integer."""
        monomial, coefficient, small = self._leading_times_rest()
        if not exponent.is_integer:
            _require_positive(coefficient)
        binomials = hypergeometric_coefficients([-exponent], [], S.NegativeOne)
        return small.put_into(binomials, depth).scaled(_raised(coefficient, exponent), monomial.power(exponent))

    def log(self, depth: int) -> Series:
        """By the series of log(1 + e). The leading coefficient must be positive."""
        monomial, coefficient, small = self._leading_times_rest()
        _require_positive(coefficient)
        tail = small.put_into((Rational((-1) ** (k + 1), k) if k else S.Zero for k in count()), depth)
        return total([Series((*monomial.logarithm(), (ONE, log(coefficient)))), tail], depth)

    def exp(self, depth: int) -> Series:
        """If the remainder does not tend to 0, there is only a bound, and only for a series that tends to -oo."""
        if not self.has_vanishing_remainder():
            terms = self.without_leading_zeros().terms
            if not terms or sign(terms[0][1]) > 0:
                raise TooShallow
            return Series((), exponential([(terms[0][0], terms[0][1] / 2)]))
        large, constant, small = self.split()
        return small.put_into(hypergeometric_coefficients([], []), depth).scaled(exp(constant), exponential(large))

    def put_into(self, coefficients: Iterable[Expr], depth: int) -> Series:
        """A power series, convergent or asymptotic, at this series, which tends to 0."""
        if self.is_zero():
            return collected([(ONE, next(iter(coefficients)))], [], 1)
        if len(self.terms) > 1 and depth > _MAX_SLOW_DEPTH and not self._is_plain():
            depth = _MAX_SLOW_DEPTH
        parts: list[Series] = []
        power = UNIT
        for k, coefficient in enumerate(coefficients):
            if len(parts) == depth or k > 2 * depth + 2:
                parts.append(Series((), power.bound()))
                break
            power = power.times(self, depth - len(parts)) if k else power
            if coefficient is not S.Zero:
                parts.append(power.scaled(coefficient))
        return total(parts, depth)


ZERO = Series()
UNIT = Series(((ONE, S.One),))
# What is bounded is small beside anything that tends to infinity, however slowly.
BOUNDED = Series((), iterated_log(6))


def cheap_sign(value: Expr) -> int | None:
    """The sign, unless it would split the parameters."""
    return known_sign(value) if symbols_of(value) else sign(value)


def is_nonzero(coefficient: Expr) -> bool:
    """Decided factor by factor, so that parameters meet only the questions that matter."""
    if not symbols_of(coefficient):
        return bool(sign(coefficient))
    constant, parts = factors(coefficient)
    doubtful = (f for f, power in parts if power > 0 and not isinstance(f, WITHOUT_ZEROS))
    return bool(constant) and all(is_nonzero(f.base) or not sign(f.exp) if f.is_Pow else sign(f) for f in doubtful)


def _raised(coefficient: Expr, exponent: Expr) -> Expr:
    """With (b**e)**p as b**(e*p) for b > 0, so that a root such as b**(1/p) is seen to solve its equation."""
    if not symbols_of(exponent):
        return Pow(coefficient, exponent)
    powers = [factor.as_base_exp() for factor in Mul.make_args(coefficient)]
    if not all(known_sign(base) == 1 for base, _ in powers):
        return Pow(coefficient, exponent)
    return Mul(*(base ** factored(inner * exponent) for base, inner in powers))


def _require_positive(coefficient: Expr) -> None:
    if cheap_sign(coefficient) == -1:
        raise Unsupported(f"cannot expand a root or a logarithm of what starts with the negative {brief(coefficient)}")


def total(parts: Iterable[Series], depth: int) -> Series:
    parts = list(parts)
    remainders = [part.remainder for part in parts if part.remainder is not None]
    return collected((term for part in parts for term in part.terms), remainders, depth)


def collected(terms: Iterable[SeriesTerm], remainders: list[Monomial], depth: int, count_zeros: bool = False) -> Series:
    """The series of terms in any order. With `count_zeros`, terms beyond the first `depth` monomials may be missing."""
    parts = gathered(term for term in terms if term[1] is not S.Zero)
    groups = descending(waiting := dict.fromkeys([*parts, *remainders]))
    kept: list[SeriesTerm] = []
    left = len(waiting)
    for taken, group in enumerate(groups, 1):
        addends = [c for monomial in group for c in parts.get(monomial, ())]
        coefficient = addends[0] if len(addends) == 1 else normal_form(Add(*addends))
        if coefficient is not S.Zero:
            kept.append((group[0], coefficient))
        left -= len(group)
        if any(monomial in remainders for monomial in group) or (
            left and (taken if count_zeros else len(kept)) >= depth
        ):
            return Series(tuple(kept), group[0])
    return Series(tuple(kept))

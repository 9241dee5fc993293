"""Any expression as a quotient of polynomials in its generators: symbols, exponentials, radicals and other functions.

Powers of one base share a generator, so that exp(2x) is the square of exp(x), and x the square of sqrt(x). Treating
generators as independent may miss an identity, but never invents one.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce

from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx, fmpz
from sympy import Add, Expr, Integer, Mul, Pow, Rational, S, exp, log

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.polynomials import (
    check_coefficients,
    check_degree,
    from_fmpq,
    from_polynomial,
    polynomial,
    to_fmpq,
)
from marginsym.exact.arithmetic import added, is_monomial, multiplied, quotient, raised, ratio
from marginsym.exact.calculus import CACHE_SIZE, applied, size, symbols_of
from marginsym.limits import MAX_DEGREE, spend

RingFraction = tuple[fmpq_mpoly, fmpq_mpoly]
# base ** (multiple * monomial)
BasePower = tuple[Expr, Expr, Rational]

# No time limit can stop flint once it has started to multiply, so the size of a product is checked first.
_MAX_TERMS = 200_000
# Over a common denominator, a sum may double in length with each further one.
_MAX_COMMON_DENOMINATORS = 3
# Only primes of about so many bits are split off, since factoring in full could take any time.
_SMALL_PRIME_BITS = 16


# Measured: a search takes about this many steps of `limits.spend` for each term that a ring builds.
_STEPS_PER_TERM = 4
_TERMS_PER_STEP_OF_A_GCD = 8
# A term with a long coefficient takes more.
_BITS_PER_STEP = 64


class Ring:
    """The polynomial ring that holds the given expressions."""

    def __init__(self, *exprs: Expr) -> None:
        spend(_STEPS_PER_TERM)
        self._parts: dict[Expr, list[BasePower]] = {}
        self._fractions: dict[Expr, RingFraction] = {}
        self._exponentials: list[Expr] = []
        for expr in exprs:
            self._collect(expr)
        self._collect_exponentials()
        multiples = defaultdict(list)
        for parts in self._parts.values():
            for base, monomial, multiple in parts:
                multiples[base, monomial].append(multiple)
        self._units = {key: _common_unit(key, found) for key, found in multiples.items()}
        units = dict.fromkeys(self._unit(part) for parts in self._parts.values() for part in parts)
        # Outer generators come first, so that relations can be used from the outside in.
        self.powers: list[BasePower] = sorted(units, key=lambda part: -size(part[0]) - size(part[1]))
        self._index = {part: index for index, part in enumerate(self.powers)}
        self.context = fmpq_mpoly_ctx.get(("g", max(len(self.powers), 1)), "lex")
        self._one = self.context.constant(1)

    def generator(self, index: int) -> Expr:
        """The expression for which a variable of the ring stands."""
        base, monomial, unit = self.powers[index]
        return _power(base, multiplied(unit, monomial))

    def fraction(self, expr: Expr) -> RingFraction:
        """The numerator and denominator, without a common factor, of one of the expressions or a part of it."""
        if expr not in self._fractions:
            self._fractions[expr] = self._convert(expr)
        return self._fractions[expr]

    def expr(self, poly: fmpq_mpoly, over: Iterable[int] = ()) -> Expr:
        """The polynomial as a sum, with each term divided by the monomial whose exponents are `over`."""
        spend((_STEPS_PER_TERM + poly.leading_coefficient().height_bits() // _BITS_PER_STEP) * len(poly))
        shift = tuple(over) or (0,) * self.context.nvars()
        return added(
            *(self._term(c, (n - s for n, s in zip(powers, shift, strict=True))) for powers, c in poly.terms())
        )

    def _term(self, coefficient: fmpq, powers: Iterable[int]) -> Expr:
        """The term with these powers of the generators, in which the powers of each base are joined."""
        exponents = defaultdict(list)
        for (base, monomial, unit), power in zip(self.powers, powers, strict=False):
            if power:
                exponents[base].append(multiplied(unit, Integer(int(power)), monomial))
        return multiplied(from_fmpq(coefficient), *(_power(base, added(*terms)) for base, terms in exponents.items()))

    def _collect(self, expr: Expr) -> None:
        """Note the powers of generators that make up each part of `expr`."""
        if expr.is_Rational or expr in self._parts:
            return
        if expr.is_Add or expr.is_Mul:
            for argument in expr.args:
                self._collect(argument)
        elif isinstance(expr, exp) or expr is S.Exp1:
            self._parts[expr] = []
            self._exponentials.append(expr)
        elif not expr.is_Pow:
            self._parts[expr] = [(expr, S.One, S.One)]
        elif expr.exp.is_Integer:
            self._collect(expr.base)
        else:
            self._parts[expr] = [part for c, m in linear_terms(expr.exp) for part in _power_parts(expr.base, m, c)]

    def _collect_exponentials(self) -> None:
        """Keep each exponent whole, as the user wrote it, unless some are sums of multiples of the others."""
        exponents = {node: node.args[0] if node.args else S.One for node in self._exponentials}
        moving = [exponent for exponent in exponents.values() if symbols_of(exponent)]
        whole = _as_multiples(moving)
        for node, exponent in exponents.items():
            terms = [whole[exponent]] if exponent in whole else linear_terms(exponent)
            self._parts[node] = [part for c, m in terms for part in _exponential_parts(m, c)]

    def _unit(self, part: BasePower) -> BasePower:
        base, monomial, multiple = part
        return base, monomial, self._units[base, monomial] or abs(multiple)

    def _convert(self, expr: Expr) -> RingFraction:
        """As `fraction`, without the memory."""
        if expr.is_Rational:
            return self.context.constant(to_fmpq(expr)), self._one
        if expr in self._parts:
            sides = [self._one, self._one]
            for part in self._parts[expr]:
                unit = self._unit(part)
                power = part[2].p * unit[2].q // (part[2].q * unit[2].p)
                sides[power < 0] = sides[power < 0] * self.context.gen(self._index[unit]) ** abs(power)
            return _cancelled(sides[0], sides[1])
        if expr.is_Pow:
            top, bottom = self.fraction(expr.base)[:: 1 if expr.exp > 0 else -1]
            if bottom.is_zero():
                raise Unsupported(f"{brief(expr)} divides by zero")
            return _raised(top, expr), _raised(bottom, expr)
        return reduce(_sum if expr.is_Add else _product, map(self.fraction, expr.args))


def _power(base: Expr, exponent: Expr) -> Expr:
    return applied(exp, exponent) if base is S.Exp1 else raised(base, exponent)


def _power_parts(base: Expr, monomial: Expr, multiple: Rational) -> list[BasePower]:
    bases = prime_powers(base) if base.is_Rational and base.p > 0 else [(base, 1)]
    return [
        (own, term, multiplied(Integer(count), c, multiple))
        for own, count in bases
        for c, term in _proper_terms(monomial)
    ]


@lru_cache(CACHE_SIZE)
def _proper_terms(monomial: Expr) -> list[tuple[Rational, Expr]]:
    """A fraction in symbols as its quotient and the terms of its remainder, so b**(p/(p - 1)) is b * b**(1/(p - 1))."""
    has_a_sum_below = any(f.is_Pow and f.base.is_Add and f.exp.is_negative for f in Mul.make_args(monomial))
    if not (has_a_sum_below and symbols_of(monomial) and monomial.is_rational_function()):
        return [(S.One, monomial)]
    ring = Ring(*sorted(symbols_of(monomial), key=str), monomial)
    top, bottom = ring.fraction(monomial)
    whole, rest = map(ring.expr, divmod(top, bottom))
    return [*linear_terms(whole), *((c, term / ring.expr(bottom)) for c, term in linear_terms(rest))]


def _exponential_parts(monomial: Expr, multiple: Rational) -> list[BasePower]:
    """exp(multiple * monomial) as powers, in which exp(c log(u)) is u**c."""
    logarithms = [factor for factor in Mul.make_args(monomial) if isinstance(factor, log)]
    if len(logarithms) == 1:
        return _power_parts(logarithms[0].args[0], monomial / logarithms[0], multiple)
    return [(S.Exp1, monomial, multiple)]


def prime_powers(number: Rational) -> list[tuple[Integer, int]]:
    """The factors of a positive rational. A large one may be composite."""
    return [
        (Integer(int(prime)), direction * int(count))
        for part, direction in ((number.p, 1), (number.q, -1))
        if part > 1
        for prime, count in fmpz(part).factor_smooth(_SMALL_PRIME_BITS, 0)
    ]


def common_measure(numbers: Sequence[Rational]) -> Rational:
    """The largest rational of which all are whole multiples."""
    return ratio(math.gcd(*(c.p for c in numbers)), math.lcm(*(c.q for c in numbers)))


def content(total: Expr) -> Rational:
    """The positive rational that can be taken out of a sum."""
    return common_measure([term.as_coeff_Mul(rational=True)[0] for term in Add.make_args(total)])


def _common_unit(key: tuple[Expr, Expr], multiples: list[Rational]) -> Rational | None:
    """The largest rational that divides all the multiples, unless that would make the degrees enormous."""
    if key[1] is S.One and key[0] is not S.Exp1:
        multiples = [*multiples, S.One]
    unit = common_measure(multiples)
    return unit if all(abs(c.p) * unit.q <= MAX_DEGREE * unit.p * c.q for c in multiples) else None


def _as_multiples(exponents: list[Expr]) -> dict[Expr, tuple[Rational, Expr]]:
    """Each exponent as a multiple of one of a few that are independent up to constants, or {} if they are not."""
    if len(exponents) <= 1:
        return {exponent: exponent.as_coeff_Mul(rational=True) for exponent in exponents}
    vectors = [{m: c for c, m in linear_terms(exponent)} for exponent in exponents]
    monomials = list(dict.fromkeys(m for vector in vectors for m in vector))
    leaders: dict[tuple[Rational, ...], tuple[Rational, Expr]] = {}
    multiples = {}
    for exponent, vector in zip(exponents, vectors, strict=True):
        if not vector:
            return {}
        first = next(vector[m] for m in monomials if m in vector)
        own, core = exponent.as_coeff_Mul(rational=True)
        scale, leader = leaders.setdefault(tuple(vector.get(m, 0) / first for m in monomials), (first / own, core))
        multiples[exponent] = first / scale, leader
    rows = [[to_fmpq(c) for c, m in zip(row, monomials, strict=True) if symbols_of(m)] for row in leaders]
    return multiples if rows[0] and fmpq_mat(rows).rank() == len(rows) else {}


def _cancelled(top: fmpq_mpoly, bottom: fmpq_mpoly) -> RingFraction:
    """In lowest terms, with a monic denominator."""
    if bottom.is_one():
        return top, bottom
    spend((len(top) + len(bottom)) // _TERMS_PER_STEP_OF_A_GCD)
    common = top.gcd(bottom)
    top, bottom = top / common, bottom / common
    scale = bottom.leading_coefficient()
    return top / scale, bottom / scale


def _sum(left: RingFraction, right: RingFraction) -> RingFraction:
    if left[1] == right[1]:
        return _cancelled(left[0] + right[0], left[1])
    return _cancelled(_times(left[0], right[1]) + _times(right[0], left[1]), _times(left[1], right[1]))


def _product(left: RingFraction, right: RingFraction) -> RingFraction:
    return _cancelled(_times(left[0], right[0]), _times(left[1], right[1]))


def _times(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
    if len(left) * len(right) > _MAX_TERMS:
        _check_terms(math.prod(int(m + n) + 1 for m, n in zip(left.degrees(), right.degrees(), strict=True)))
    return left * right


def _raised(poly: fmpq_mpoly, expr: Pow) -> fmpq_mpoly:
    """To the size of the whole exponent of `expr`, unless that would pass a limit."""
    power = abs(int(expr.exp))
    check_coefficients(poly.coeffs(), power, expr)
    if not poly.is_constant():
        check_degree(power, expr)
        dense = math.prod(power * int(degree) + 1 for degree in poly.degrees())
        _check_terms(min(dense, math.comb(power + len(poly) - 1, power)))
    return poly**power


def _check_terms(count: int) -> None:
    if count > _MAX_TERMS:
        raise Unsupported(f"multiplying out would pass the limit of {_MAX_TERMS} terms")


@lru_cache(CACHE_SIZE)
def expand(expr: Expr) -> Expr:
    """`expr` multiplied out, over one denominator unless that is a single term. Arguments of functions stay."""
    if expr.is_Atom or all(map(is_monomial, Add.make_args(expr))):
        return expr
    if expr.is_Add and not symbols_of(expr) and has_many_denominators(expr):
        return Add(*map(expand, expr.args))
    if (multiplied_out := _expanded_in_one_symbol(expr)) is not None:
        return multiplied_out
    ring = Ring(expr)
    top, bottom = ring.fraction(expr)
    if len(bottom) == 1:
        return ring.expr(top / bottom.leading_coefficient(), over=bottom.monoms()[0])
    # An exponential that divides the denominator goes above the line, with a negative exponent.
    least = bottom.term_content().monoms()[0]
    over = [power * (base is S.Exp1) for power, (base, _, _) in zip(least, ring.powers, strict=True)]
    return quotient(ring.expr(top, over), ring.expr(bottom, over))


def _expanded_in_one_symbol(expr: Expr) -> Expr | None:
    """A polynomial with rational coefficients needs no ring."""
    if len(symbols_of(expr)) != 1:
        return None
    [x] = symbols_of(expr)
    try:
        poly = polynomial(expr, x)
    except Unsupported:  # its degree is too high, but a ring holds only the terms that are there
        return None
    if poly is None:
        return None
    spend(_STEPS_PER_TERM * (1 + len(expr.args)))
    return from_polynomial(poly, x)


def has_many_denominators(expr: Expr) -> bool:
    """Whether `expr` is a sum that would grow exponentially over a common denominator."""
    powers = (factor for term in Add.make_args(expr) for factor in Mul.make_args(term) if factor.is_Pow)
    return (
        len({p.base for p in powers if p.base.is_Add and p.exp.is_Integer and p.exp.p < 0}) > _MAX_COMMON_DENOMINATORS
    )


@lru_cache(CACHE_SIZE)
def linear_terms(expr: Expr) -> list[tuple[Rational, Expr]]:
    """The rational coefficient and the rest of each term of `expr` multiplied out."""
    factors = (factor for term in Add.make_args(expr) for factor in Mul.make_args(term))
    if any((factor.base if factor.is_Pow else factor).is_Add for factor in factors):
        expr = expand(expr)
    return [term.as_coeff_Mul(rational=True) for term in Add.make_args(expr) if term is not S.Zero]

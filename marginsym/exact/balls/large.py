"""Exact numbers that are too large to work out, or for Python to print."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from flint import arb, ctx, fmpq, fmpz
from sympy import AtomicExpr, Basic, Expr, Mul, Pow, Rational, Symbol, log
from sympy.printing.precedence import PRECEDENCE

from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.nodes import Enclosed
from marginsym.exact.calculus import CACHE_SIZE, derivative, symbols_of
from marginsym.limits import MAX_BITS


def bits_of(number: Rational) -> int:
    return max(abs(number.p), number.q).bit_length()


def is_huge_power(base: Rational, exponent: Rational) -> bool:
    """Whether SymPy would pass the limit of digits. For a q-th root it forms a radicand of up to base**(q - 1)."""
    if base.p in (-1, 0, 1) and base.q == 1:
        return False
    has_no_radicand = base.q == 1 and (exponent.p == 1 or (0 < base.p < 2**64 and fmpz(base.p).is_prime()))
    times = max(abs(exponent.p) // exponent.q, 0 if has_no_radicand else exponent.q - 1)
    # The first is at most log2(base), and the second keeps an exact root of a long number.
    return times > 1 and (bits_of(base) - 1) * times > MAX_BITS


class HugePower(Enclosed, Expr):
    """`HugePower(base, exponent)`, for a positive base: it is worked out only within the limit of digits.

    >>> from sympy import N, Rational
    >>> HugePower(Rational(1, 2), 3), HugePower(Rational(9999, 10000), 10**6)
    (1/8, (9999/10000)**1000000)
    >>> N(_[1], 5)
    3.7015e-44
    """

    is_commutative = True
    precedence = PRECEDENCE["Pow"]

    def __new__(cls, base: Expr, exponent: Expr | int) -> Expr:
        exponent = Rational(exponent) if isinstance(exponent, int) else exponent
        if symbols_of(base) or symbols_of(exponent):
            return Expr.__new__(cls, base, exponent)
        # SymPy would raise a rational factor of the base by itself.
        scale = base.as_coeff_Mul(rational=True)[0]
        is_huge = exponent.is_Rational and is_huge_power(scale, exponent)
        return Expr.__new__(cls, base, exponent) if is_huge else Pow(base, exponent)

    def as_written(self) -> Expr:
        """For printing alone: any arithmetic on it would work it out."""
        return Pow(*self.args, evaluate=False)

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        with ctx.workprec(ctx.prec + _whole_bits(enclose(self.args[1], at))):
            base, exponent = (enclose(argument, at) for argument in self.args)
            return base**exponent

    def _eval_is_positive(self) -> bool | None:
        return self.args[0].is_positive

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        base, exponent = self.args
        return self * derivative(exponent * log(base), symbol)

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.as_written())

    _latex = _pretty = _sympystr


def with_coefficients_absorbed(expr: Expr) -> Expr:
    """With each huge power taking in what it can of the rational beside it: 3/2*(2/3)**(n + 1) is (2/3)**n.

    So equal multiples of one power have one form, without being worked out.
    """

    def absorbed(product: Mul) -> Expr:
        coefficient, rest = product.as_coeff_Mul(rational=True)
        for power in Mul.make_args(rest):
            if isinstance(power, HugePower) and all(part.is_Rational for part in power.args) and power.args[0].q > 1:
                base, exponent = power.args
                for step in (1, -1):
                    while _height(coefficient / base**step) < _height(coefficient):
                        coefficient, exponent = coefficient / base**step, exponent + step
                rest = rest.xreplace({power: HugePower(base, exponent)})
        return coefficient * rest

    return expr.replace(lambda node: node.is_Mul, absorbed) if _has_huge_power(expr) else expr


@lru_cache(CACHE_SIZE)
def _has_huge_power(node: Basic) -> bool:
    return isinstance(node, HugePower) or any(map(_has_huge_power, node.args))


def _height(number: Rational) -> int:
    return abs(number.p) * number.q


def _whole_bits(ball: arb) -> int:
    """The bits before the point, which a power with this exponent loses. Past the limit, its ball just grows wide."""
    if not ball.is_finite():
        return 0
    mantissa, exponent = ball.abs_upper().mid().man_exp()
    return min(max(0, int(exponent + mantissa.bit_length())), MAX_BITS)


class LongRational(Enclosed, AtomicExpr):
    """`LongRational(p, q)`: a positive fraction with more digits than Python prints. `doit()` gives a `Rational`."""

    is_commutative = is_positive = is_rational = is_number = True
    precedence = PRECEDENCE["Add"]

    def __new__(cls, p: int, q: int) -> LongRational:
        number = AtomicExpr.__new__(cls)
        number.p, number.q = p, q
        return number

    def _hashable_content(self) -> tuple[int, int]:
        return self.p, self.q

    __getnewargs__ = _hashable_content

    def doit(self, **hints: Any) -> Rational:
        return Rational.from_coprime_ints(self.p, self.q)

    def enclosure(self, at: Mapping[Symbol, arb]) -> arb:
        return arb(fmpq(self.p, self.q))

    def _sympystr(self, printer: Any) -> str:
        return str(fmpq(self.p, self.q))

    def _latex(self, printer: Any) -> str:
        return str(fmpz(self.p)) if self.q == 1 else rf"\frac{{{fmpz(self.p)}}}{{{fmpz(self.q)}}}"

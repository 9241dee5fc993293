"""Real arithmetic that refuses, before SymPy starts on it, whatever would grow past the limit of size."""

from __future__ import annotations

import math
from collections.abc import Sequence

import sympy
from sympy import Abs, Add, Basic, Expr, Mul, Pow, Rational, S, exp, log, sign

from marginsym.exact.balls.large import HugePower, LongRational, is_huge_power
from marginsym.limits import MAX_DIGITS

# Larger than any sample size in a bound. A power with such an exponent is enclosed, not worked out.
MAX_EXPONENT = 10**9
# A finite sum of up to so many terms is added up term by term, so its terms need not be smooth.
MAX_TERMS = 1000
# SymPy looks for factors under a root, and on the way raises them to powers as high as the root's index.
_MAX_DIGITS_UNDER_ROOT = 200
_MAX_ROOT_WORK = 10**5
# The exact values of these get longer in step with their arguments.
_GROWING = (sympy.gamma, sympy.factorial, sympy.binomial, sympy.zeta, sympy.lowergamma, sympy.uppergamma, sympy.polylog)
_ROOT_TOO_LARGE = "the number under this root, or the index of the root, is too large"
TOO_LARGE = f"this makes a number past the limit of {MAX_DIGITS} digits"


def digits(number: Rational) -> float:
    """Those of the numerator or the denominator, whichever is longer."""
    return math.log10(max(abs(number.p), number.q))


def magnitude(value: Expr) -> float:
    """Roughly the absolute value of a constant. For a formula, that of the largest fraction in it."""
    if not value.is_number:
        return max(map(magnitude, value.atoms(Rational)), default=1)
    if value.is_infinite:
        return 0
    estimate = value if value.is_Rational else value.evalf(5)
    return float(abs(estimate)) if estimate.is_Number else 1


def depth(value: Expr) -> int:
    """The levels of operations in a formula."""
    return 1 + max(map(depth, value.args), default=0)


def degree(value: Basic) -> float:
    """Roughly how many times longer the exact value of a formula is than the fractions that are put into it."""
    if not value.args or value.is_number:
        return 1
    inner = max(map(degree, value.args), default=1)
    if value.is_Pow:
        return inner * max(magnitude(value.exp), 1)
    return inner * max(map(magnitude, value.args)) if isinstance(value, _GROWING) else inner


def total(terms: Sequence[Expr]) -> Expr:
    """The sum. Raises ValueError if its common denominator could be too long."""
    denominators = {_coefficient(term).q for term in terms}
    if sum(map(math.log10, denominators)) > 4 * MAX_DIGITS:
        raise ValueError(TOO_LARGE)
    return Add(*terms)


def product(factors: Sequence[Expr]) -> Expr:
    """The product. Raises ValueError if its coefficient or its radicand could be too long."""
    if sum(digits(_coefficient(factor)) for factor in factors) > 4 * MAX_DIGITS:
        raise ValueError(TOO_LARGE)
    # SymPy puts roots together under one sign.
    parts = [part for factor in factors for part in Mul.make_args(factor)]
    if sum(digits(part.base) for part in parts if part.is_Pow and part.base.is_Rational) > _MAX_DIGITS_UNDER_ROOT:
        raise ValueError(_ROOT_TOO_LARGE)
    return _with_one_long_number(Mul(*factors))


def _with_one_long_number(value: Expr) -> Expr:
    """A typed number of thousands of digits takes part in no arithmetic but that which makes it a fraction."""
    parts = Mul.make_args(value)
    long = [
        part for part in parts if isinstance(part.as_base_exp()[0], LongRational) and part.as_base_exp()[1] in (1, -1)
    ]
    if not long:
        return value
    number = _coefficient(value) * Mul(*(part.doit() for part in long))
    rest = (part for part in parts if part not in long and not part.is_Rational)
    return Mul(sign(number), LongRational(abs(number.p), number.q), *rest)


def reciprocal(value: Expr) -> Expr:
    """1/value. Raises ValueError for 0, where SymPy would give complex infinity."""
    if value is S.Zero:
        raise ValueError("division by zero")
    return Pow(value, -1)


def exponential(exponent: Expr) -> Expr:
    """exp(exponent). Raises ValueError if a constant term of the exponent is too large."""
    # SymPy turns exp(n*log(2)) into 2**n, even as one term of a sum.
    for term in Add.make_args(exponent):
        if term.is_number:
            scale = max([1 / math.log(10), *(_digits_per_unit(inner.args[0]) for inner in term.atoms(log))])
            if magnitude(term) * scale > MAX_DIGITS * (1 if term.has(log) else 10):
                raise ValueError(TOO_LARGE)
    return exp(exponent)


def power(base: Expr, exponent: Expr) -> Expr:
    """`base**exponent`, where an odd root of a negative number is the real one."""
    if base is S.Exp1:
        return exponential(exponent)
    if base.func is exp:
        return exponential(product([base.exp, exponent]))
    if base.is_Rational and base > 0 and exponent.is_Rational and is_huge_power(base, exponent):
        # It stays as it is, as in our own answers. A whole number is wanted as one, and so meets the limit.
        if abs(exponent) > MAX_EXPONENT or (base.is_Integer and exponent.is_Integer):
            raise ValueError(TOO_LARGE)
        return HugePower(base, exponent)
    reach = magnitude(exponent)
    scale = _digits_per_unit(base)
    if reach * scale > MAX_DIGITS or (reach > MAX_EXPONENT and exponent.is_number):
        raise ValueError(TOO_LARGE)
    if exponent.is_Integer:
        return Pow(base, exponent)
    if exponent.is_number and not exponent.is_Number and base.is_extended_negative:
        raise ValueError("this has no real value")
    if exponent.is_Rational and scale > min(_MAX_DIGITS_UNDER_ROOT, _MAX_ROOT_WORK / exponent.q):
        raise ValueError(_ROOT_TOO_LARGE)
    # SymPy would merge an inner odd root with this power by the rules of the complex root.
    base = base.replace(_is_doubtful_odd_root, lambda root: _real_power(*root.args))
    if _is_odd_fraction(exponent) and (base.is_number or base.is_extended_nonpositive):
        return _real_power(base, exponent)
    return Pow(base, exponent)


def _coefficient(value: Expr) -> Rational:
    return value.as_coeff_Mul(rational=True)[0]


def _digits_per_unit(base: Expr) -> float:
    """Roughly how many digits the numbers in a power gain, as its exponent grows by 1."""
    if base.is_Rational:
        return digits(base)
    # SymPy takes a power inside each of these.
    if base.is_Piecewise:
        return max(_digits_per_unit(value) for value, _ in base.args)
    if base.is_number:
        return max([math.log10(max(magnitude(base), 2)), *map(digits, base.atoms(Rational))])
    if base.is_Mul:
        return sum(map(_digits_per_unit, base.args))
    return _digits_per_unit(base.args[0]) if base.is_Pow or base.func is Abs else 0


def _is_odd_fraction(exponent: Expr) -> bool:
    return bool(exponent.is_Rational and exponent.q > 1 and exponent.q % 2)


def _is_doubtful_odd_root(value: Expr) -> bool:
    """Whether it is an odd root of what may be negative."""
    return bool(value.is_Pow and _is_odd_fraction(value.exp) and not value.base.is_extended_nonnegative)


def _real_power(base: Expr, exponent: Rational) -> Expr:
    """The real value of a power whose exponent has an odd denominator."""
    if base.is_extended_nonnegative:
        return Pow(base, exponent)
    if base.is_extended_nonpositive:
        return S.NegativeOne**exponent.p * Pow(-base, exponent)
    return sign(base) ** (exponent.p % 2) * Pow(Abs(base, evaluate=False), exponent)

"""What the caller gives, made exact and checked against the limits of size."""

from __future__ import annotations

import math
import numbers
from decimal import Decimal
from fractions import Fraction

from sympy import Basic, Expr, Float, I, Integer, Mul, Rational, S, exp
from sympy.stats.rv import RandomSymbol

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.calculus import without
from marginsym.limits import MAX_BITS, MAX_DEPTH, MAX_DIGITS, MAX_NODES
from marginsym.sympy_internals import float_parts

# Fractions with larger denominators lie so densely that one is close to any float.
_LARGEST_DENOMINATOR = 10**6
# The same, for a number that is recovered through a logarithm or a power, and among many candidates.
_SIMPLE_DENOMINATOR = 1000
# The coefficients that people put before an exponential, from the simplest up.
_SCALES = sorted(
    {Fraction(p, q) for p in range(1, 11) for q in (*range(1, 11), 20, 100)}, key=lambda r: r.numerator * r.denominator
)
# The error that a few operations on floats leave, in units of the last place.
_ULPS = 4
# A fraction must have this many times fewer rivals of its length than the decimal has, or it may be close by chance.
_NO_ACCIDENT = 1000
# The reciprocal of a longer decimal would lie close to too many floats by chance.
_DIVISOR_DIGITS = 11
# A SymPy float of at most this precision came from one of Python's.
_DOUBLE_BITS = 53


def meant(value: float) -> Fraction:
    """The number that someone meant by a finite float: its decimal, unless a number close by is far simpler.

    That may be a fraction, or the reciprocal of a decimal, which is what SymPy keeps of x/1234.56789.
    """
    binary = Fraction(value)
    reach = _ULPS * Fraction(math.ulp(value))
    # Arithmetic on floats may have spoilt the last digits, as in 0.1 + 0.2.
    rounded = Decimal(f"{value:.15g}")
    decimal = (rounded if abs(Fraction(rounded) - binary) <= reach else Decimal(repr(float(value)))).normalize()
    simple = binary.limit_denominator(_LARGEST_DENOMINATOR)
    is_simpler = abs(simple.numerator) * simple.denominator * _NO_ACCIDENT < _significand(decimal)
    if simple and is_simpler and abs(simple - binary) <= reach:
        return simple
    if value and math.isfinite(1 / value):
        divisor = Decimal(f"{1 / value:.{_DIVISOR_DIGITS}g}")
        longest = min(_significand(decimal), _significand(Decimal(repr(float(value)))) // _NO_ACCIDENT)
        if _significand(divisor) < longest and abs(1 / Fraction(divisor) - binary) <= reach:
            return 1 / Fraction(divisor)
    return Fraction(decimal)


def _significand(decimal: Decimal) -> int:
    return int("".join(map(str, decimal.normalize().as_tuple().digits)))


def exact(value: object, name: str) -> Basic:
    """A Python number or SymPy object without floats. `name` says what it is, for the message if it is neither."""
    if isinstance(value, Basic):
        floats = _survey(value, name)
        if not floats:
            return value
        if any(_exact_float(number).q > _LARGEST_DENOMINATOR for number in floats):
            return _without_floats(value.replace(lambda node: node.is_Mul and node.args[0].is_Float, _unfolded), floats)
        return _without_floats(value, floats)
    if isinstance(value, bool):
        return S.true if value else S.false
    if isinstance(value, numbers.Rational):
        return exact(Rational(int(value.numerator), int(value.denominator)), name)
    if isinstance(value, Decimal) and value.is_finite():
        return exact(Fraction(value), name)
    if isinstance(value, numbers.Real):
        if math.isnan(value):
            raise InvalidInput(f"{name} is not a number (nan)")
        if math.isinf(value):
            return S.Infinity if float(value) > 0 else S.NegativeInfinity
        # A float32 means its own shortest decimal, and not that of the double that it widens to.
        return Rational(*meant(value if isinstance(value, float) else float(str(value))).as_integer_ratio())
    raise InvalidInput(f"{name} must be a number or a SymPy expression, not the {type(value).__name__} {brief(value)}")


def exact_expression(value: object, name: str) -> Expr:
    """As `exact`, for what must be a number or a formula, and not a condition or a set."""
    result = exact(value, name)
    if not isinstance(result, Expr) or result.is_Matrix:
        raise InvalidInput(f"{name} must be a number or a formula, not {brief(result)}")
    return result


def _exact_float(number: Float) -> Rational:
    """What was meant by a double. A float of higher precision is its own decimal."""
    mantissa, exponent, precision = float_parts(number)
    if precision <= _DOUBLE_BITS and 1e-300 < abs(float(number)) < 1e300:
        return Rational(*meant(float(number)).as_integer_ratio())
    if abs(exponent) > 4 * MAX_DIGITS:
        raise Unsupported(f"the number {number} is past the limit of {MAX_DIGITS} digits")
    return Rational(str(number)) if mantissa else Integer(0)


def _without_floats(value: Basic, floats: set[Float]) -> Basic:
    return value.xreplace({number: _exact_float(number) for number in floats})


def _unfolded(product: Expr) -> Expr:
    """Undo SymPy's folding of decimals: exp(x - 0.5) arrives as 0.6065*exp(x), and sqrt(0.5*x) as 0.7071*sqrt(x)."""
    number, rest = product.as_coeff_Mul()
    if not number.is_Float or _exact_float(number).q <= _LARGEST_DENOMINATOR or not 1e-300 < abs(number) < 1e300:
        return product
    size, way = abs(float(number)), 1 if number > 0 else -1
    for factor in Mul.make_args(rest):
        if isinstance(factor, exp):
            for scale in _SCALES:
                power = math.log(size / scale)
                if (found := _close_fraction(power, 1 + abs(power))) is not None:
                    return (
                        way * Rational(*scale.as_integer_ratio()) * exp(factor.args[0] + found) * without(rest, factor)
                    )
        degree = exact(factor.exp, "a power").q if factor.is_Pow and factor.exp.is_Number else 1
        if 1 < degree <= 4 and (found := _close_fraction(size**degree, degree * size**degree)) is not None:
            return way * found ** Rational(1, degree) * rest
    return product


def _close_fraction(value: float, error_scale: float) -> Rational | None:
    """A fraction so simple and so close that it is no accident."""
    simple = Fraction(value).limit_denominator(_SIMPLE_DENOMINATOR)
    close = (
        simple and abs(value) < _SIMPLE_DENOMINATOR and abs(simple - Fraction(value)) <= _ULPS * math.ulp(error_scale)
    )
    return Rational(*simple.as_integer_ratio()) if close else None


def _survey(value: Basic, name: str) -> set[Float]:
    """The floats in `value`. On the way, refuse what is not real or is too large."""
    floats, level, size = set(), [value], 0
    for _ in range(MAX_DEPTH):
        size += len(level)
        if size > MAX_NODES:
            raise Unsupported(f"{name} is past the limit of {MAX_NODES} terms and operations")
        for node in level:
            if node.is_Float:
                floats.add(node)
            elif node.is_Rational and max(abs(node.p), node.q).bit_length() > MAX_BITS:
                raise Unsupported(f"{name} holds a number past the limit of {MAX_DIGITS} digits")
            elif isinstance(node, RandomSymbol):
                raise Unsupported(f"{name} holds the random variable {node}; only the model's features can be random")
            elif node is I:
                raise InvalidInput(f"{name} must be real, but it holds the imaginary unit")
            elif node is S.ComplexInfinity or (node is S.NaN and node is value):
                raise InvalidInput(f"{name} is not defined: it holds {node}")
        level = [argument for node in level for argument in node.args if isinstance(argument, Basic)]
        if not level:
            return floats
    raise Unsupported(f"{name} is past the limit of {MAX_DEPTH} levels of nesting")

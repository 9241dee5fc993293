"""Balls that are proved to hold a value, or the first Taylor coefficients of a function.

A ball that is not finite says nothing. Where an argument's ball reaches just outside a function's real domain, the
result covers the part inside, so the caller must know that the expression is real.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial, reduce
from typing import Any

import sympy as sp
from flint import acb, arb, arb_poly, arb_series, ctx, fmpq
from sympy import Basic, Expr, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.polynomials import polynomial, to_fmpq
from marginsym.exact.calculus import CACHE_SIZE, derivative, symbols_of
from marginsym.exact.evaluation import Operation, cached_program
from marginsym.exact.functions import RECORDS
from marginsym.exact.functions.elementary import reciprocal_series
from marginsym.limits import spend

UNKNOWN = arb("nan")
# The precision of a first look.
BITS = 128
# From so many terms, a sum may cancel enough to be worth extra bits.
_LONG_SUM = 4
# Extra bits come in multiples of this, since few different precisions keep the cache of constants useful.
_EXTRA_BITS = 256
# In one step of `limits.spend`.
_SERIES_OPERATIONS_PER_STEP = 8


def enclose(expr: Expr, at: Mapping[Symbol, arb] | None = None) -> arb:
    """A ball around the value, at flint's current precision, with the balls `at` for the free symbols.

    A node of ours, such as a root or an integral, takes part through its own method `enclosure(at)`.
    """
    symbols, precision, balls = symbols_of(expr), ctx.prec, at or {}
    if not symbols:
        return _constant(expr, precision)
    if not symbols <= balls.keys():
        raise Unsupported(f"cannot evaluate {brief(expr)} without a value for {min(symbols - balls.keys(), key=str)}")
    if (found := _long_polynomial(expr, balls, 1)) is not None:
        return found[0]
    program = cached_program(expr, symbols, ball_operation)
    values = [balls[x] for x in program.variables] + [_constant(node, precision) for node in program.constants]
    return program.run(values, lambda node: _opaque(node, balls))


def ball_sign(ball: arb) -> int | None:
    """The sign that all numbers in the ball share, or None."""
    return 1 if ball > 0 else -1 if ball < 0 else 0 if ball.is_zero() else None


def enclosed_sign(expr: Expr, at: Mapping[Symbol, Expr] | None = None, bits: int = BITS) -> int | None:
    """The sign that one ball proves, with the constants `at` for the free symbols, or None."""
    with ctx.workprec(bits):
        return ball_sign(enclose(expr, {x: enclose(value) for x, value in (at or {}).items()}))


def taylor(expr: Expr, x: Symbol, point: arb, count: int, at: Mapping[Symbol, arb] | None = None) -> list[arb]:
    """Balls that hold the first `count` Taylor coefficients in `x` about every point of the ball `point`."""
    here = {**(at or {}), x: point}
    if count == 1:
        return [enclose(expr, here)]
    if symbols_of(expr) == {x} and (found := _long_polynomial(expr, here, count)) is not None:
        return found

    def from_the_derivative(node: Expr) -> arb_series:
        slope = taylor(derivative(node, x), x, point, count - 1, here)
        return arb_series([enclose(node, here), *(c / (k + 1) for k, c in enumerate(slope))], prec=count)

    program = cached_program(expr, (x,), series_operation)
    spend(len(program.instructions) // _SERIES_OPERATIONS_PER_STEP)
    try:
        values = [arb_series([point, 1], prec=count), *(enclose(node, here) for node in program.constants)]
        with series_of_length(count):
            return padded(program.run(values, from_the_derivative), count)
    except (ValueError, ZeroDivisionError):  # flint's way to say that a divisor may vanish
        return [UNKNOWN] * count


def _long_polynomial(expr: Expr, at: Mapping[Symbol, arb], count: int) -> list[arb] | None:
    """The Taylor coefficients of a polynomial at an exact point, with the extra bits that cancellation needs."""
    if not expr.is_Add or len(expr.args) < _LONG_SUM or len(symbols_of(expr)) != 1:
        return None
    (x,) = symbols_of(expr)
    poly, point, wanted = polynomial(expr, x), at.get(x), ctx.prec
    if poly is None or point is None or not (point.is_exact() and point.is_finite()):
        return None
    found = []
    for order in range(1, count + 1):
        for extra in (32, wanted + 2 * poly.degree(), 2 * (wanted + poly.numer().height_bits() + poly.degree())):
            with ctx.workprec(wanted + extra):
                value = poly.numer()(point) / poly.denom()
            if value.rel_accuracy_bits() >= wanted:
                break
        found.append(value)
        poly = poly.derivative() / order
    return found


@contextmanager
def series_of_length(count: int) -> Iterator[None]:
    """flint cuts each series silently to this length, which is global."""
    cap, ctx.cap = ctx.cap, count
    try:
        yield
    finally:
        ctx.cap = cap


def padded(series: arb | arb_series | arb_poly, count: int) -> list[arb]:
    """The first coefficients, zeros included. Those past a series' own precision are unknown."""
    found = [series] if isinstance(series, arb) else series.coeffs()
    known = min(count, series.prec) if isinstance(series, arb_series) else count
    return (found + [arb(0)] * known)[:known] + [UNKNOWN] * (count - known)


@lru_cache(4 * CACHE_SIZE)
def _constant(expr: Expr, precision: int) -> arb:
    """The ball of a constant. Each part is remembered, since the same ones come up again and again."""
    if expr.is_Rational:
        return arb(fmpq(expr.p, expr.q))
    if expr.is_Float:
        return arb(to_fmpq(sp.Rational(expr)))
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]()
    operation = ball_operation(expr)
    if operation is None:
        return _opaque(expr, {})
    if expr.is_Add and len(expr.args) > 2 * _LONG_SUM:
        # Large coefficients in a long sum mostly cancel.
        height = max(abs(term.as_coeff_Mul(rational=True)[0].p).bit_length() for term in expr.args)
        precision += 2 * height // _EXTRA_BITS * _EXTRA_BITS + _EXTRA_BITS * (height > 16)
    with ctx.workprec(precision):
        return operation(*(_constant(argument, precision) for argument in expr.args))


def _opaque(node: Expr, at: Mapping[Symbol, arb]) -> arb:
    if hasattr(node, "enclosure"):
        return node.enclosure(at)
    raise Unsupported(f"cannot bound the value of {brief(node)}; write it with elementary functions or erf")


def ball_operation(node: Basic) -> Operation | None:
    """What turns balls for the arguments of `node` into a ball for its value."""
    if node.is_Pow and node.exp.is_Integer:
        return lambda base, _, power=int(node.exp): _integer_power(base, power)
    return _BALLS.get(type(node))


def series_operation(node: Basic) -> Operation | None:
    """What turns Taylor series for the arguments of `node` into one for its value.

    They have flint's current length, and a constant argument is a ball.
    """
    if node.is_Pow and node.exp.is_Integer:
        return lambda base, _, power=int(node.exp): _series_power(base, power)
    return _SERIES.get(type(node))


def complex_operation(node: Basic) -> Operation | None:
    """What turns complex balls for the arguments of `node` into one for its value.

    A finite result also proves that the node is analytic on them.
    """
    if node.is_Pow and node.exp.is_Integer:
        return lambda z, _, power=int(node.exp): z**power if power > 0 else (1 / z) ** -power
    return _COMPLEX_BALLS.get(type(node))


def _sum(*terms: Any) -> Any:
    return reduce(operator.add, terms)


def _product(*factors: Any) -> Any:
    return reduce(operator.mul, factors)


def _series_product(*factors: arb | arb_series) -> arb_series:
    # flint takes 0 times an unknown coefficient for 0, which would hide a singular factor.
    count = ctx.cap
    if all(term.is_finite() for factor in factors for term in padded(factor, count)):
        return _product(*factors)
    return arb_series([UNKNOWN] * count, prec=count)


def _integer_power(base: arb, power: int) -> arb:
    """Around 0, flint would give an even power negative values."""
    if power < 0:
        return _integer_power(1 / base, -power)
    if not base.contains(0):
        return base**power
    reach = base.abs_upper() ** power
    return reach.union(-reach if power % 2 else 0)


def _series_power(base: arb_series, power: int) -> arb_series:
    """By repeated squaring, which needs no logarithm of the constant term."""
    if power < 0:
        return _series_power(reciprocal_series(base), -power)
    if power <= 1:
        return base
    half = _series_power(base, power // 2)
    return half * half * base if power % 2 else half * half


def _series_real_power(base: Any, power: Any) -> arb_series:
    return (base.log() * power).exp()


def _real_power(base: arb, power: arb) -> arb:
    """flint gives up on a base that holds 0, where a positive power is continuous."""
    if base.is_finite() and base.contains(0) and power > 0:
        above = (base.upper() ** power).union(0) if base.upper() > 0 else arb(0)
        # A negative base has a real power, of either sign, where the exponent is an integer.
        is_signed = base.lower() < 0 and power.contains_integer()
        return above.union(arb(0, ((-base.lower()) ** power).upper())) if is_signed else above
    return base**power


_CONSTANTS: dict[Expr, Callable[[], arb]] = {
    sp.pi: arb.pi,
    sp.E: arb.const_e,
    sp.EulerGamma: arb.const_euler,
    sp.Catalan: arb.const_catalan,
    sp.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
    sp.oo: arb.pos_inf,
    -sp.oo: arb.neg_inf,
    sp.nan: arb.nan,
    sp.zoo: arb.nan,
    sp.I: arb.nan,
}
_BALLS: dict[type, Operation] = {
    sp.Add: _sum,
    sp.Mul: _product,
    sp.Pow: _real_power,
    **{head: record.ball for head, record in RECORDS.items() if record.ball},
}
_SERIES: dict[type, Operation] = {
    sp.Add: _sum,
    sp.Mul: _series_product,
    sp.Pow: _series_real_power,
    **{head: record.taylor for head, record in RECORDS.items() if record.taylor},
}
_COMPLEX_BALLS: dict[type, Operation] = {
    sp.Add: _sum,
    sp.Mul: _product,
    sp.Pow: partial(acb.pow, analytic=True),
    **{head: record.complex_ball for head, record in RECORDS.items() if record.complex_ball},
}

"""Balls that are proved to hold a value, or the first Taylor coefficients of a function.

A ball that is not finite says nothing. Where an argument's ball reaches just outside a function's real domain, the
result covers the part inside, so the caller must know that the expression is real.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, reduce
from typing import Any

import sympy as sp
from flint import arb, arb_poly, arb_series, ctx, fmpq
from sympy import Basic, Expr, Symbol

from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.polynomials import polynomial, to_fmpq
from marginsym.exact.calculus import CACHE_SIZE, derivative, symbols_of

Operation = Callable[..., Any]
UNKNOWN = arb("nan")
# The precision of a first look.
BITS = 128
_LONG = 4
_BOOST = 256


def enclose(expr: Expr, at: Mapping[Symbol, arb] | None = None) -> arb:
    """A ball around the value, at flint's current precision, with the balls `at` for the free symbols.

    A node of ours, such as a root or an integral, takes part through its own method `enclosure(at)`.
    """
    if not symbols_of(expr):
        return _constant(expr, ctx.prec)
    if at and (found := _long_polynomial(expr, at, 1)) is not None:
        return found[0]
    values: dict[Basic, arb] = dict(at or {})
    for node, operation in program(expr):
        if operation is not None:
            values[node] = operation(*(values[argument] for argument in node.args))
        elif not symbols_of(node):
            values[node] = _constant(node, ctx.prec)
        elif node.is_Symbol and node not in values:
            raise Unsupported(f"cannot evaluate {brief(expr)} without a value for {node}")
        elif not node.is_Symbol:
            values[node] = _opaque(node, at or {})
    return values[expr]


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
    try:
        values: dict[Basic, Any] = {x: arb_series([point, 1], prec=count)}
        with series_of_length(count):
            for node, _ in program(expr):
                if x not in symbols_of(node):
                    values[node] = enclose(node, here)
                elif not node.is_Symbol:
                    values[node] = _series(node, values, x, here, count)
        return padded(values[expr], count)
    except (ValueError, ZeroDivisionError):  # flint's way to say that a divisor may vanish
        return [UNKNOWN] * count


def _long_polynomial(expr: Expr, at: Mapping[Symbol, arb], count: int) -> list[arb] | None:
    """The Taylor coefficients of a polynomial at an exact point, with the extra bits that cancellation needs."""
    if not expr.is_Add or len(expr.args) < _LONG or len(symbols_of(expr)) != 1:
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


def _series(node: Expr, values: Mapping[Basic, Any], x: Symbol, here: Mapping[Symbol, arb], count: int) -> arb_series:
    operation = _series_operation(node)
    if operation is not None:
        arguments = [values[argument] for argument in node.args]
        # flint takes 0 times an unknown coefficient for 0, which would hide a singular factor.
        if node.is_Mul and not all(term.is_finite() for factor in arguments for term in padded(factor, count)):
            return arb_series([UNKNOWN] * count, prec=count)
        return operation(*arguments)
    # Any other function is the integral of its derivative.
    slope = taylor(derivative(node, x), x, here[x], count - 1, here)
    return arb_series([enclose(node, here), *(c / (k + 1) for k, c in enumerate(slope))], prec=count)


@lru_cache(CACHE_SIZE)
def program(expr: Expr) -> tuple[tuple[Expr, Operation | None], ...]:
    """Each distinct part of `expr`, after its arguments, with its operation. Leaves and constants have none."""
    order: dict[Expr, Operation | None] = {}

    def visit(node: Expr) -> None:
        if node not in order:
            operation = ball_operation(node) if symbols_of(node) else None
            for argument in node.args if operation else ():
                visit(argument)
            order[node] = operation

    visit(expr)
    return tuple(order.items())


@lru_cache(4 * CACHE_SIZE)
def _constant(expr: Expr, precision: int) -> arb:
    if expr.is_Rational:
        return arb(fmpq(expr.p, expr.q))
    if expr.is_Float:
        return arb(to_fmpq(sp.Rational(expr)))
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]()
    operation = ball_operation(expr)
    if operation is None:
        return _opaque(expr, {})
    if expr.is_Add and len(expr.args) > 2 * _LONG:
        # Large coefficients in a long sum mostly cancel. Few different precisions keep the cache useful.
        height = max(abs(term.as_coeff_Mul(rational=True)[0].p).bit_length() for term in expr.args)
        precision += 2 * height // _BOOST * _BOOST + _BOOST * (height > 16)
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
    return BALLS.get(type(node))


def _series_operation(node: Expr) -> Operation | None:
    if node.is_Pow and node.exp.is_Integer:
        return lambda base, _, power=int(node.exp): _series_power(base, power)
    return _SERIES.get(type(node))


def _integer_power(base: arb, power: int) -> arb:
    if power < 0:
        return _integer_power(1 / base, -power)
    if not base.contains(0):
        return base**power
    reach = base.abs_upper() ** power
    return reach.union(-reach if power % 2 else 0)


def _series_power(base: arb_series, power: int) -> arb_series:
    if power < 0:
        return _series_power(_reciprocal(base), -power)
    if power <= 1:
        return base
    half = _series_power(base, power // 2)
    return half * half * base if power % 2 else half * half


def _reciprocal(series: arb_series) -> arb_series:
    if padded(series, 1)[0].contains(0):
        raise ZeroDivisionError
    return series.inv()


def _real_power(base: arb, power: arb) -> arb:
    if base.is_finite() and base.contains(0) and power > 0:
        above = (base.upper() ** power).union(0) if base.upper() > 0 else arb(0)
        # A negative base has a real power, of either sign, where the exponent is an integer.
        is_signed = base.lower() < 0 and power.contains_integer()
        return above.union(arb(0, ((-base.lower()) ** power).upper())) if is_signed else above
    return base**power


def _clamped(function: Operation, low: Callable[[], arb], high: Callable[[], arb] = arb.pos_inf) -> Operation:
    """A monotone function that is finite at the edges of its domain, where flint gives up."""

    def apply(ball: arb) -> arb:
        value = function(ball)
        if value.is_finite() or not ball.is_finite() or ball < low() or ball > high():
            return value
        return function(ball.lower().max(low())).union(function(ball.upper().min(high())))

    return apply


def _lambert(ball: arb, branch: arb | None = None) -> arb:
    index = 0 if branch is None else round(float(branch))
    value = ball.lambertw(index)
    if value.is_finite() or not ball.overlaps(-arb(-1).exp()):
        return value
    return (ball.upper() + 4 * ball.rad() + arb(2) ** (4 - ctx.prec)).upper().lambertw(index).union(-1)


def _hyperbolic(rule: Operation) -> Operation:
    return lambda series: rule(series.exp(), (-series).exp())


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
_SHARED: dict[type, Operation] = {
    sp.Add: lambda *terms: reduce(operator.add, terms),
    sp.Mul: lambda *factors: reduce(operator.mul, factors),
    **{getattr(sp, name): operator.methodcaller(name) for name in ("exp", "log", "sin", "cos", "tan", "atan")},
    **{getattr(sp, name): operator.methodcaller(name) for name in ("erf", "erfc", "erfi", "gamma")},
}
# A function that is missing here gets its series from its derivative.
_SERIES: dict[type, Operation] = {
    **_SHARED,
    sp.Pow: lambda base, power: (base.log() * power).exp(),
    sp.asin: lambda series: series.asin(),
    sp.acos: lambda series: series.acos(),
    sp.sinh: _hyperbolic(lambda up, down: (up - down) / 2),
    sp.cosh: _hyperbolic(lambda up, down: (up + down) / 2),
    sp.tanh: lambda series: 1 - 2 * _reciprocal((2 * series).exp() + 1),
}
BALLS: dict[type, Operation] = {
    **_SHARED,
    **{
        getattr(sp, name): operator.methodcaller(name)
        for name in "cot sec csc sinh cosh tanh coth sech csch asinh atanh erfinv erfcinv floor sinc".split()  # noqa: SIM905
    },
    **{getattr(sp, name): operator.methodcaller(name.lower()) for name in ("Ei", "Si", "Ci", "Shi", "Chi", "li")},
    sp.Pow: _real_power,
    sp.Abs: abs,
    sp.sign: arb.sgn,
    sp.ceiling: arb.ceil,
    sp.Min: lambda *balls: reduce(arb.min, balls),
    sp.Max: lambda *balls: reduce(arb.max, balls),
    sp.asin: _clamped(arb.asin, lambda: arb(-1), lambda: arb(1)),
    sp.acos: _clamped(arb.acos, lambda: arb(-1), lambda: arb(1)),
    sp.acosh: _clamped(arb.acosh, lambda: arb(1)),
    sp.acot: lambda ball: (1 / ball).atan(),
    sp.atan2: arb.atan2,
    sp.LambertW: _lambert,
    sp.loggamma: arb.lgamma,
    sp.factorial: lambda ball: (ball + 1).gamma(),
    sp.binomial: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    sp.beta: lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    sp.betainc: lambda a, b, low, high: high.beta_lower(a, b) - low.beta_lower(a, b),
    sp.lowergamma: lambda shape, ball: ball.gamma_lower(shape),
    sp.uppergamma: lambda shape, ball: ball.gamma_upper(shape),
    sp.expint: lambda order, ball: ball.expint(order),
    sp.polygamma: lambda n, ball: ball.digamma() if n == 0 else (-1) ** (n + 1) * (n + 1).gamma() * (n + 1).zeta(ball),
    sp.zeta: lambda s, shift=None: s.zeta(shift),
    sp.polylog: lambda order, ball: ball.polylog(order),
    **{getattr(sp, f"bessel{kind}"): lambda n, z, k=kind: getattr(z, f"bessel_{k}")(n) for kind in "ijky"},
}

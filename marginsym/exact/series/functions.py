"""Each function near its singular points and at infinity, as elementary functions and power series."""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp
from sympy import Expr, Integer, S, cos, exp, factorial, gamma, log, oo, pi, sin, sqrt

from marginsym.exact.algebra.rewrite import by_definitions
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.series.inverses import erfcinv_form, inverse_form, lambert_form
from marginsym.exact.series.nodes import hypergeometric_series
from marginsym.exact.series.special import (
    bessel_i_form,
    bessel_j_form,
    bessel_k_form,
    bessel_y_form,
    betainc_form,
    ci_form,
    ei_form,
    expint_form,
    gamma_form,
    loggamma_form,
    lower_gamma_form,
    polygamma_form,
    polylog_form,
    si_form,
    upper_gamma_form,
    zeta_form,
)
from marginsym.exact.signs.sign import compare, is_infinite, sign


def _erfc(z: Expr, at: Expr) -> Expr | None:
    if not is_infinite(at):
        return None
    return 1 - sign(at) + exp(-(z**2)) / (z * sqrt(pi)) * hypergeometric_series([S.One, S.Half], [], -(z**-2))


def _asin(z: Expr, at: Expr) -> Expr | None:
    end = _unit_end(at)
    return end * (pi / 2 - 2 * sp.asin(sqrt((1 - end * z) / 2))) if end else None


def _unit_end(at: Expr) -> int:
    return next((end for end in (1, -1) if not compare(at, Integer(end))), 0)


def _acosh(z: Expr, at: Expr) -> Expr | None:
    if at is oo:
        return log(z + sqrt(z**2 - 1))
    return None if compare(at, S.One) else 2 * sp.asinh(sqrt((z - 1) / 2))


def _mapped(form: Expr | None, rule: Callable[[Expr], Expr]) -> Expr | None:
    return None if form is None else rule(form)


def _exponential(kind: type) -> Callable[[Expr, Expr], Expr | None]:
    return lambda z, at: by_definitions(kind(z)) if is_infinite(at) else None


def _tanh(z: Expr, at: Expr) -> Expr | None:
    return sign(at) * (1 - 2 / (exp(2 * sign(at) * z) + 1)) if is_infinite(at) else None


def _entire(z: Expr, at: Expr) -> None:
    return None


def _quotient(top: Callable[[Expr], Expr], bottom: type) -> Callable[[Expr, Expr], Expr | None]:
    return lambda z, at: top(z) / bottom(z) if is_infinite(at) or not sign(bottom(at)) else None


# From the arguments, of which only the last moves, and its limit: a form that holds near there, or None where the
# function is analytic.
_LOCAL_FORMS: dict[type, Callable[..., Expr | None]] = {
    **{kind: _exponential(kind) for kind in (sp.sinh, sp.cosh)},
    sp.tanh: _tanh,
    **dict.fromkeys((sin, cos), _entire),
    sp.bessely: bessel_y_form,
    sp.besselj: bessel_j_form,
    sp.tan: _quotient(sin, cos),
    sp.cot: _quotient(cos, sin),
    sp.sec: _quotient(lambda z: S.One, cos),
    sp.csc: _quotient(lambda z: S.One, sin),
    sp.asin: _asin,
    sp.acos: lambda z, at: _mapped(_asin(z, at), lambda form: pi / 2 - form),
    sp.atan: lambda z, at: sign(at) * pi / 2 - sp.atan(1 / z) if is_infinite(at) else None,
    sp.asinh: lambda z, at: sign(at) * log(sign(at) * z + sqrt(z**2 + 1)) if is_infinite(at) else None,
    sp.acosh: _acosh,
    sp.atanh: lambda z, at: (log(1 + z) - log(1 - z)) / 2 if _unit_end(at) else None,
    sp.erfc: _erfc,
    sp.erf: lambda z, at: _mapped(_erfc(z, at), lambda form: 1 - form),
    sp.erfi: lambda z, at: (
        exp(z**2) / (z * sqrt(pi)) * hypergeometric_series([S.One, S.Half], [], z**-2) if is_infinite(at) else None
    ),
    sp.erfcinv: erfcinv_form,
    sp.erfinv: lambda z, at: erfcinv_form(1 - z, 1 - at),
    gamma: gamma_form,
    sp.loggamma: loggamma_form,
    sp.lowergamma: lower_gamma_form,
    sp.uppergamma: upper_gamma_form,
    sp.expint: expint_form,
    sp.betainc: betainc_form,
    sp.zeta: zeta_form,
    sp.polygamma: polygamma_form,
    sp.polylog: polylog_form,
    sp.Si: si_form,
    sp.Ci: ci_form,
    sp.besseli: bessel_i_form,
    sp.besselk: bessel_k_form,
}
_MOVING_ARGUMENT = {Inverse: 4, sp.LambertW: 0, sp.Ei: 0, sp.zeta: 1}
_RECIPROCALS = {
    sp.acot: sp.atan,
    sp.asec: sp.acos,
    sp.acsc: sp.asin,
    sp.acoth: sp.atanh,
    sp.asech: sp.acosh,
    sp.acsch: sp.asinh,
}
_DEFINITIONS: dict[type, Callable[..., Expr]] = {
    **{kind: lambda z, other=other: other(1 / z) for kind, other in _RECIPROCALS.items()},
    factorial: lambda z: gamma(z + 1),
    sp.binomial: lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)),
    sp.beta: lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    sp.betainc_regularized: lambda a, b, low, high: sp.betainc(a, b, low, high) / sp.beta(a, b),
    sp.coth: lambda z: 1 / sp.tanh(z),
    sp.sech: lambda z: 1 / sp.cosh(z),
    sp.csch: lambda z: 1 / sp.sinh(z),
    sp.sinc: lambda z: sin(z) / z,
    sp.li: lambda z: sp.Ei(log(z)),
    sp.Shi: lambda z: (sp.Ei(z) - sp.Ei(-z)) / 2,
    sp.Chi: lambda z: (sp.Ei(z) + sp.Ei(-z)) / 2,
}


def defined(node: Expr, moving: list[int], leaning: Callable[[Expr], int]) -> Expr | None:
    """A function through more basic ones. `leaning` gives the sign of an expression near the point."""
    kind, arguments = type(node), node.args
    if kind in _DEFINITIONS:
        return _DEFINITIONS[kind](*arguments)
    if kind in (sp.Abs, sp.sign):
        return leaning(arguments[0]) * (arguments[0] if kind is sp.Abs else S.One)
    if kind is sp.atan2:
        rise, run = map(leaning, arguments)
        return (0 if run > 0 else (rise or 1) * pi) + sp.atan(arguments[0] / arguments[1]) if run else rise * pi / 2
    if kind is sp.betainc and 2 in moving:
        a, b, low, high = arguments
        return sp.betainc(a, b, S.Half, high) - sp.betainc(a, b, S.Half, low) if 3 in moving else -kind(a, b, high, low)
    return None


def is_tabulated(node: Expr, position: int) -> bool:
    """Whether `local_form` knows all the singular points of a function in one of its arguments."""
    if type(node) in _MOVING_ARGUMENT:
        return position == _MOVING_ARGUMENT[type(node)]
    return type(node) in _LOCAL_FORMS and position == len(node.args) - 1


def local_form(node: Expr, at: Expr, leaning: Callable[[Expr], int]) -> Expr | None:
    """What equals a tabulated function as its argument tends to `at`. None if it has no special form there."""
    if isinstance(node, Inverse):
        return inverse_form(node, at, leaning)
    if isinstance(node, sp.LambertW):
        return lambert_form(node.args[0], at, *node.args[1:])
    if isinstance(node, sp.Ei):
        return ei_form(node.args[0], at, leaning)
    return _LOCAL_FORMS[type(node)](*node.args, at)

"""Gamma, beta and zeta integrals from 0, as Mellin transforms."""

from __future__ import annotations

from sympy import Dummy, Expr, Mul, S, Symbol, exp, gamma, log, pi, polygamma, sin, zeta

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, separate
from marginsym.exact.integrals.constants import is_zero, sign_of
from marginsym.exact.integrals.dense import beta_form
from marginsym.exact.integrals.parts import exponents_of, parts_with
from marginsym.exact.signs.sign import is_infinite

_U = Dummy("u", positive=True)


def euler(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """Gamma, beta and zeta integrals in a power of x, from 0, and their first derivatives in the exponent."""
    if low != 0 or any(node.is_Function and not isinstance(node, (exp, log)) for node in parts_with(f, x)):
        return None
    exponents = exponents_of(f)
    p, logarithms = exponents.pop(x, S.Zero), exponents.pop(log(x), S.Zero)
    rest = Mul(*(base**power for base, power in exponents.items()))
    inner = {node.as_base_exp()[1] for node in parts_with(rest, x) if node.is_Pow and node.base == x} or {S.One}
    k = inner.pop()
    if inner or logarithms not in (0, 1) or depends(p + k, x) or depends(rest := rest.xreplace({x**k: _U}), x):
        return None
    side = sign_of(k)
    if not side or (side < 0 and not is_infinite(high)):
        return None
    constant, rest = separate(rest, _U, Mul)
    found = _mellin(rest, expand((p + 1) / k), high if is_infinite(high) else high**k)
    if found is None or (logarithms and found[1] is None):
        return None
    return constant * found[0] * (found[1] / k if logarithms else 1) / (side * k)


def _mellin(g: Expr, s: Expr, high: Expr) -> tuple[Expr, Expr | None] | None:
    """The integral of u**(s - 1) * g(u) from 0 to `high`, and its logarithmic derivative in s where that is simple."""
    form = beta_form(g, _U)
    if form is not None and form[0] == 0:
        _, q, a, b = form
        side = sign_of(b)
        if not (is_infinite(high) if side > 0 else not is_infinite(high) and is_zero(expand(a + b * high))):
            return None
        second, scale = -q - s if side > 0 else q + 1, side * a / b
        if sign_of(s) <= 0 or sign_of(second) <= 0:
            return None
        beta = pi / sin(pi * s) if s + second == 1 else gamma(s) * gamma(second) / gamma(s + second)
        return a**q * scale**s * beta, log(scale) + polygamma(0, s) - polygamma(0, second if side > 0 else s + second)
    growths = [node for node in parts_with(g, _U) if isinstance(node, exp)]
    rate = expand(growths[0].args[0] / _U) if len(growths) == 1 and is_infinite(high) else _U
    if depends(rate, _U) or sign_of(s) <= 0:
        return None
    side = sign_of(rate)
    whole = gamma(s) / (side * rate) ** s
    if g == growths[0] and side < 0:
        return whole, polygamma(0, s) - log(-rate)
    large = growths[0] ** side
    if expand(g * (large - 1)) == 1 and sign_of(s - 1) > 0:
        return whole * zeta(s), None
    if expand(g * (large + 1)) == 1 and not is_zero(s - 1):
        return whole * (1 - 2 ** (1 - s)) * zeta(s), None
    return None

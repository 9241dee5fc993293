"""Classical integrals over a whole line or half-line, whose integrands have no antiderivative."""

from __future__ import annotations

from collections.abc import Callable

from sympy import (
    Add,
    Dummy,
    Expr,
    Mul,
    S,
    Symbol,
    atan,
    cos,
    erf,
    erfc,
    exp,
    gamma,
    log,
    pi,
    polygamma,
    sin,
    sqrt,
    zeta,
)

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, derivative, separate, substitute
from marginsym.exact.integrals.algebraic import beta_form, root
from marginsym.exact.integrals.dense import dense, of_degree
from marginsym.exact.integrals.exponential import as_term, gaussian_reduction, harmonics
from marginsym.exact.integrals.place import exponents_of, is_zero, shortest, sign_of
from marginsym.exact.integrals.substitution import moving
from marginsym.exact.signs.sign import is_infinite

ClosedForm = Callable[[Expr, Symbol, Expr, Expr], Expr | None]
_U = Dummy("u", positive=True)


def gaussian(f: Expr, x: Symbol, low: Expr, high: Expr, closed_form: ClosedForm) -> Expr | None:
    """A polynomial times a Gaussian, times waves or error functions, over a range with an infinite end."""
    bounded = Mul(
        *(factor for factor in Mul.make_args(f) if isinstance(factor.as_base_exp()[0], (erf, erfc, sin, cos)))
    )
    term = as_term(f / bounded, x) if bounded != 1 and (is_infinite(low) or is_infinite(high)) else None
    form = None if term is None or term.power != 0 else of_degree(term.exponent, x, 2)
    if term is None or form is None or sign_of(form[2]) > 0:
        return None
    if not all(power.is_Integer and power > 0 for power in exponents_of(bounded).values()):
        return None
    outside, rest = gaussian_reduction(term.poly, form, x)
    c, b, a = form
    mean = S.Zero if rest == 0 else _gaussian_mean(bounded, x, expand(-b / (2 * a)), -a, low, high)
    if mean is None:
        return None
    by_parts = S.Zero if outside == 0 else closed_form(outside * term.growth * derivative(bounded, x), x, low, high)
    if by_parts is None:
        return None
    edges = (
        side * substitute(outside * term.growth * bounded, x, end)
        for end, side in ((low, -1), (high, 1))
        if not is_infinite(end)
    )
    return rest * exp(expand(c - b * b / (4 * a))) * sqrt(pi) / root(-a) * mean + Add(*edges) - by_parts


def _gaussian_mean(h: Expr, x: Symbol, centre: Expr, a: Expr, low: Expr, high: Expr) -> Expr | None:
    """The integral of h * exp(-a*(x - centre)**2) * sqrt(a/pi), over the line or one side of the centre."""
    side = is_infinite(high) - is_infinite(low)
    if side and expand((low if side > 0 else high) - centre) != 0:
        return None
    share = S.Half if side else S.One
    term = as_term(h, x)
    if term is not None:
        parts = []
        for angle, (c, s) in harmonics(term.waves, x).items():
            phase, speed = expand(substitute(angle, x, centre)), derivative(angle, x)
            if side and speed != 0 and s * cos(phase) - c * sin(phase) != 0:
                return None
            parts.append((c * cos(phase) + s * sin(phase)) * exp(-(speed**2) / (4 * a)))
        return share * Add(*parts)
    factors = [base for base, power in exponents_of(h).items() for _ in range(power)]
    lines = [line for factor in factors if isinstance(factor, erf) and len(line := dense(factor.args[0], x) or []) == 2]
    if len(lines) != len(factors) or len(lines) > 2:
        return None
    offsets, slopes = [expand(line[0] + line[1] * centre) for line in lines], [line[1] for line in lines]
    if len(lines) == 1 and not side:
        return erf(shortest(offsets[0] / root(1 + slopes[0] ** 2 / a)))
    if any(offsets):
        return None
    if len(lines) == 1:
        return side * atan(slopes[0] / root(a)) / pi
    return 2 * share * atan(Mul(*slopes) / root(a * (a + slopes[0] ** 2 + slopes[1] ** 2))) / pi


def euler(f: Expr, x: Symbol, low: Expr, high: Expr) -> Expr | None:
    """Gamma, beta and zeta integrals in a power of x, from 0, and their first derivatives in the exponent."""
    if low != 0 or any(node.is_Function and not isinstance(node, (exp, log)) for node in moving(f, x)):
        return None
    exponents = exponents_of(f)
    p, logarithms = exponents.pop(x, S.Zero), exponents.pop(log(x), S.Zero)
    rest = Mul(*(base**power for base, power in exponents.items()))
    inner = {node.as_base_exp()[1] for node in moving(rest, x) if node.is_Pow and node.base == x} or {S.One}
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
    growths = [node for node in moving(g, _U) if isinstance(node, exp)]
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

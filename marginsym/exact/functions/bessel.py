"""The Bessel functions, whose first argument is the order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import sympy as sp
from flint import acb, arb, ctx
from sympy import Expr, S, exp, factorial, gamma, log, oo, pi, sin, sqrt

from marginsym.errors import Unsupported, brief
from marginsym.exact.functions.branch_cuts import (
    NOT_ANALYTIC,
    in_right_half_plane,
    only_where,
)
from marginsym.exact.functions.formal import hypergeometric_series, power_series
from marginsym.exact.functions.gamma_functions import pole_index
from marginsym.exact.functions.record import (
    POSITIVE_HALF_LINE,
    Approach,
    FunctionNames,
    FunctionRecord,
    Treatment,
    scipy_function,
)


def _at_zero(near: Approach, n: Expr, z: Expr, kind: int) -> Expr:
    """The series of I for the kind 1, and of J for -1."""
    if pole_index(near, n):
        return kind**-n * _at_zero(near, -n, z, kind)
    return (z / 2) ** n / gamma(n + 1) * hypergeometric_series([], [n + 1], kind * z**2 / 4)


def _local_i(near: Approach, n: Expr, z: Expr) -> Expr | None:
    """Hankel's expansion at infinity, and the power series at 0."""
    if near.limit is -oo and n.is_Integer:
        return (-1) ** n * _local_i(replace(near, limit=oo), n, -z)
    if near.limit is oo:
        series = hypergeometric_series([S.Half + n, S.Half - n], [], 1 / (2 * z))
        # The series may end, but the function has a part of the order of exp(-z) too: sin stands for a bounded factor.
        return exp(z) / sqrt(2 * pi * z) * series + exp(-z) * sin(z**2 + z)
    return _at_zero(near, n, z, 1) if near.is_at(0) else None


def _local_k(near: Approach, n: Expr, z: Expr) -> Expr | None:
    """Hankel's expansion at infinity. At 0, a whole order brings in a logarithm."""
    if near.limit is oo:
        return exp(-z) * sqrt(pi / (2 * z)) * hypergeometric_series([S.Half + n, S.Half - n], [], -1 / (2 * z))
    if not near.is_at(0):
        return None
    m = pole_index(near, -near.sign(n) * n)
    if m is None:
        return pi / (2 * sin(pi * n)) * (_at_zero(near, -n, z, 1) - _at_zero(near, n, z, 1))

    def coefficients() -> Iterator[Expr]:
        yield from ((-1) ** k * factorial(m - k - 1) / factorial(k) for k in range(m))
        for k in count():
            yield (-1) ** m * (sp.digamma(k + 1) + sp.digamma(m + k + 1)) / (factorial(k) * factorial(m + k))

    logarithmic = (-1) ** m * log(z / 2) * _at_zero(near, S(m), z, 1)
    return power_series(z**2 / 4, coefficients) / (2 * (z / 2) ** m) - logarithmic


def _local_y(near: Approach, n: Expr, z: Expr) -> None:
    if near.is_at(0):
        raise Unsupported(f"cannot expand {brief(sp.bessely(n, z))} where its argument tends to 0")


def _complex_i(n: acb, z: acb) -> acb:
    """Of a whole order, it is entire."""
    return z.bessel_i(n) if (n.imag.is_zero() and n.real.is_integer()) or in_right_half_plane(z) else NOT_ANALYTIC


def _k_at_a_point(n: Any, z: Any) -> Any:
    """For a middling z, 3|z| bits cancel in flint's series. If that is half of them, it turns to a slow integral."""
    size = float(z.abs_upper())
    with ctx.workprec(ctx.prec + (7 * int(size) if size < ctx.prec else 0)):
        return z.bessel_k(n)


def _k(n: Any, z: Any) -> Any:
    """By the mean value theorem, since flint's own ball grows as exp(z) where the value falls as exp(-z)."""
    least = z.real.lower()
    if not (least > 1 and z.is_finite() and n.imag.is_zero()):
        return z.bessel_k(n)
    # |K(z)| is at most K(Re z), which rises with |n|, and -K′ is the mean of the two neighbouring orders.
    error = arb(0, (_k_at_a_point((n.abs_upper() + 1).upper(), least) * (z - z.mid()).abs_upper()).abs_upper())
    return _k_at_a_point(n, z.mid()) + (acb(error, error) if isinstance(z, acb) else error)


def _bessel(head: Any, treatment: Treatment, letter: str, meaning: str | None = None, **facts: Any) -> FunctionRecord:
    names = FunctionNames(printed_letter=letter, has_subscript=True, meaning={2: meaning} if meaning else {})
    return FunctionRecord(head, treatment, names, arity=(2, 2), largest_argument=100, **facts)


RECORDS = (
    _bessel(
        sp.besseli,
        Treatment.ANALYTIC,
        "I",
        "${besseli}$ is the modified Bessel function of the first kind",
        domain=POSITIVE_HALF_LINE,
        ball=lambda n, z: z.bessel_i(n),
        complex_ball=_complex_i,
        local_form=_local_i,
        envelope=lambda theta, n, u: theta * exp(u),
        on_arrays=scipy_function("iv"),
    ),
    _bessel(
        sp.besselk,
        Treatment.ANALYTIC,
        "K",
        "${besselk}$ is the modified Bessel function of the second kind",
        domain=POSITIVE_HALF_LINE,
        ball=_k,
        complex_ball=only_where(in_right_half_plane, _k),
        local_form=_local_k,
        # It is the integral of exp(-u cosh(v)) cosh(n v) over v > 0, and cosh(v) is above 1 + v**2/2.
        envelope=lambda theta, n, u: theta * sqrt(pi / 2) * exp(n**2 / (2 * u) - u) / sqrt(u),
        # K₀(u) is below E₁(u/2), which is below log(1 + 2/u). For n > 0, u**n K(u) falls from its limit at 0.
        envelope_at_zero=lambda theta, n, u: theta * (log(1 + 2 / u) if n == 0 else sp.gamma(n) * (2 / u) ** n / 2),
        on_arrays=scipy_function("kv"),
    ),
    _bessel(
        sp.besselj,
        Treatment.IN_ANSWERS,
        "J",
        ball=lambda n, z: z.bessel_j(n),
        complex_ball=only_where(in_right_half_plane, lambda n, z: z.bessel_j(n)),
        local_form=lambda near, n, z: _at_zero(near, n, z, -1) if near.is_at(0) else None,
        on_arrays=scipy_function("jv"),
    ),
    _bessel(
        sp.bessely,
        Treatment.IN_ANSWERS,
        "Y",
        ball=lambda n, z: z.bessel_y(n),
        complex_ball=only_where(in_right_half_plane, lambda n, z: z.bessel_y(n)),
        local_form=_local_y,
        on_arrays=scipy_function("yv"),
    ),
)

"""The exponential, logarithmic and trigonometric integrals, and the polylogarithm."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import Any

import sympy as sp
from flint import acb, arb, arb_series
from sympy import Add, Expr, Integer, S, cos, exp, factorial, gamma, log, oo, pi, sin

from marginsym.exact.functions.branch_cuts import (
    NOT_ANALYTIC,
    in_right_half_plane,
    only_where,
)
from marginsym.exact.functions.formal import hypergeometric_series, power_series
from marginsym.exact.functions.gamma_functions import local_uppergamma, pole_index
from marginsym.exact.functions.record import (
    ODD,
    POSITIVE_HALF_LINE,
    WHOLE_LINE,
    Approach,
    FunctionNames,
    FunctionRecord,
    Monotone,
    Treatment,
    scipy_function,
)


def _local_expint(near: Approach, n: Expr, z: Expr) -> Expr | None:
    form = local_uppergamma(near, 1 - n, z)
    return None if form is None else z ** (n - 1) * form


def _local_ei(near: Approach, z: Expr) -> Expr | None:
    if near.is_infinite:
        return exp(z) / z * hypergeometric_series([S.One, S.One], [], 1 / z)
    if not near.is_at(0):
        return None
    return sp.EulerGamma + log(near.sign_nearby(z) * z) + z * hypergeometric_series([S.One, S.One], [S(2), S(2)], z)


def _amplitudes(z: Expr) -> tuple[Expr, Expr]:
    """The asymptotic series of the two auxiliary functions f and g of the sine and cosine integrals."""
    f, g = (hypergeometric_series([S.One, S.One, last], [S.One], -4 / z**2) for last in (S.Half, 3 * S.Half))
    return f / z, g / z**2


def _local_si(near: Approach, z: Expr) -> Expr | None:
    if near.is_infinite:
        f, g = _amplitudes(z)
        return near.sign(near.limit) * pi / 2 - f * cos(z) - g * sin(z)
    return z * hypergeometric_series([S.Half], [3 * S.Half, 3 * S.Half], -(z**2) / 4) if near.is_at(0) else None


def _local_ci(near: Approach, z: Expr) -> Expr | None:
    if near.limit is oo:
        f, g = _amplitudes(z)
        return f * sin(z) - g * cos(z)
    regular = hypergeometric_series([S.One, S.One], [S(2), S(2), 3 * S.Half], -(z**2) / 4)
    return sp.EulerGamma + log(z) - z**2 / 4 * regular if near.is_at(0) else None


def _shi_ball(ball: arb) -> arb:
    """It is increasing, and flint's own ball loses even its sign on a wide one."""
    return ball.shi() if ball.is_exact() else ball.lower().shi().union(ball.upper().shi())


def _local_shi(near: Approach, z: Expr) -> Expr | None:
    if near.is_infinite:
        return (sp.Ei(z) - sp.Ei(-z)) / 2
    # SymPy's derivative, sinh(z)/z, has no value at 0.
    return z * hypergeometric_series([S.Half], [3 * S.Half, 3 * S.Half], z**2 / 4) if near.is_at(0) else None


def _local_polylog(near: Approach, s: Expr, z: Expr) -> Expr | None:
    """The power series at 0, the inversion formula at -oo, and the series in log(z) at 1."""
    if near.is_at(0):
        return z * power_series(z, lambda: (Integer(k) ** -s for k in count(1)))
    if near.limit is -oo and s.is_Integer and s.p > 0:
        weights = [S.One, *((2 - S(4) ** (1 - k)) * sp.zeta(2 * k) for k in range(1, s.p // 2 + 1))]
        powers = (weight * log(-z) ** (s - 2 * k) / factorial(s - 2 * k) for k, weight in enumerate(weights))
        return -Add(*powers) - (-1) ** s * _local_polylog(replace(near, limit=S.Zero), s, 1 / z)
    if not near.is_at(1):
        return None
    n, mu = pole_index(near, 1 - s), log(z)
    regular = power_series(mu, lambda: (S.Zero if k == n else sp.zeta(s - k) / factorial(k) for k in count()))
    if n is None:
        return regular + gamma(1 - s) * (-mu) ** (s - 1)
    return regular + mu**n / factorial(n) * (sp.harmonic(n) - log(-mu))


def _expint_on_arrays(np: Any, special: Any, order: Any, u: Any) -> Any:
    by_gamma = u ** (order - 1) * special.gamma(1 - order) * special.gammaincc(1 - order, u)
    return np.where(order < 1, by_gamma, np.where(order % 1 == 0, special.expn(np.floor(order), u), np.nan))


RECORDS = (
    FunctionRecord(
        sp.expint,
        Treatment.ANALYTIC,
        FunctionNames(
            printed_letter="E",
            has_subscript=True,
            meaning={2: "${expint}_n(z) = ∫_1^∞ v^(−n) e^(−zv) dv$ is the generalised exponential integral"},
        ),
        arity=(2, 2),
        largest_argument=100,
        domain=POSITIVE_HALF_LINE,
        ball=lambda order, ball: ball.expint(order),
        complex_ball=only_where(in_right_half_plane, lambda order, z: z.expint(order)),
        local_form=_local_expint,
        envelope=lambda theta, order, u: theta * exp(-u) / u,
        on_arrays=_expint_on_arrays,
        is_known_to_lambdify=False,
    ),
    FunctionRecord(
        sp.Ei,
        Treatment.IN_ANSWERS,
        FunctionNames(
            needs_bracket=True, meaning={1: '$"Ei"(z) = "p.v." ∫_(−∞)^z e^v/v dv$ is the exponential integral'}
        ),
        largest_argument=1e4,
        ball=arb.ei,
        complex_ball=lambda z: z.ei() if z.real > 0 else -(-z).expint(1) if z.real < 0 else NOT_ANALYTIC,
        local_form=_local_ei,
        on_arrays=scipy_function("expi"),
    ),
    FunctionRecord(
        sp.li,
        Treatment.IN_ANSWERS,
        FunctionNames(can_be_typed=False),
        definition=lambda u: sp.Ei(log(u)),
        ball=arb.li,
        on_arrays=lambda np, special, u: special.expi(np.log(u)),
        is_known_to_lambdify=False,
    ),
    FunctionRecord(
        sp.Si,
        Treatment.ANALYTIC,
        FunctionNames(needs_bracket=True, meaning={1: '$"Si"(z) = ∫_0^z (sin v)/v dv$ is the sine integral'}),
        largest_argument=1e4,
        domain=WHOLE_LINE,
        values=(S(-2), S(2)),
        parity=ODD,
        ball=arb.si,
        complex_ball=acb.si,
        taylor=arb_series.si,
        local_form=_local_si,
        on_arrays=lambda np, special, u: special.sici(u)[0],
    ),
    FunctionRecord(
        sp.Ci,
        Treatment.ANALYTIC,
        FunctionNames(needs_bracket=True, meaning={1: '$"Ci"(z) = −∫_z^∞ (cos v)/v dv$ is the cosine integral'}),
        largest_argument=1e4,
        domain=POSITIVE_HALF_LINE,
        ball=arb.ci,
        complex_ball=only_where(in_right_half_plane, acb.ci),
        local_form=_local_ci,
        # One integration by parts bounds its size by 2/u.
        envelope=lambda theta, u: (4 * theta - 2) / u,
        on_arrays=lambda np, special, u: special.sici(u)[1],
    ),
    FunctionRecord(
        sp.Shi,
        Treatment.ANALYTIC,
        FunctionNames(
            needs_bracket=True, meaning={1: '$"Shi"(z) = ∫_0^z (sinh v)/v dv$ is the hyperbolic sine integral'}
        ),
        largest_argument=1e4,
        domain=WHOLE_LINE,
        monotone=Monotone(1, None),
        parity=ODD,
        is_differentiated_by_parts=True,
        ball=_shi_ball,
        complex_ball=acb.shi,
        taylor=arb_series.shi,
        local_form=_local_shi,
        # Compare the Taylor series term by term.
        envelope=lambda theta, u: (1 + theta) * (sp.cosh(u) - 1) / u,
        on_arrays=lambda np, special, u: special.shichi(u)[0],
        is_known_to_lambdify=False,
    ),
    FunctionRecord(
        sp.Chi,
        Treatment.IN_ANSWERS,
        FunctionNames(needs_bracket=True),
        largest_argument=1e4,
        definition=lambda u: (sp.Ei(u) + sp.Ei(-u)) / 2,
        ball=arb.chi,
        on_arrays=lambda np, special, u: special.shichi(u)[1],
        is_known_to_lambdify=False,
    ),
    FunctionRecord(
        sp.polylog,
        Treatment.IN_ANSWERS,
        FunctionNames(letters=("Li",), printed="Li", has_subscript=True, meaning={2: "Li is the polylogarithm"}),
        arity=(2, 2),
        ball=lambda order, ball: ball.polylog(order),
        local_form=_local_polylog,
        on_arrays=lambda np, special, order, u: np.where(order == 2, special.spence(1 - u), np.nan),
        is_known_to_lambdify=False,
    ),
)

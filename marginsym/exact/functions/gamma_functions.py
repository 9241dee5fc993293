"""The gamma, beta and zeta functions, complete and incomplete."""

from __future__ import annotations

from itertools import count
from typing import Any

import sympy as sp
from flint import acb, arb, arb_series, ctx
from sympy import Expr, Mul, S, exp, factorial, gamma, log, oo, pi, sqrt

from marginsym.errors import Unsupported, brief
from marginsym.exact.functions.branch_cuts import (
    NOT_ANALYTIC,
    in_right_half_plane,
    only_where,
)
from marginsym.exact.functions.formal import hypergeometric_series, power_series
from marginsym.exact.functions.record import (
    POSITIVE_HALF_LINE,
    Approach,
    FunctionNames,
    FunctionRecord,
    Treatment,
    scipy_function,
)


def pole_index(near: Approach, value: Expr) -> int | None:
    """n, if the value is the integer -n <= 0, where the gamma function has a pole."""
    if value in (oo, -oo) or near.sign(value) > 0:
        return None
    whole = near.floor(value)
    return None if near.sign(value - whole) else -int(whole)


def _bernoulli_tail(s: Expr, z: Expr) -> Expr:
    """What the Euler-Maclaurin formula adds for the power -s."""
    return power_series(
        z**-2, lambda: (sp.bernoulli(2 * k) / factorial(2 * k) * sp.rf(s + 1, 2 * k - 2) for k in count(1))
    )


def _stirling(theta: Expr, u: Expr) -> Expr:
    """Stirling's formula for log(gamma(u)), whose remainder lies between 0 and the first term that is left out."""
    return (u - S.Half) * log(u) - u + log(2 * pi) / 2 + theta / (12 * u)


def _local_gamma(near: Approach, z: Expr) -> Expr | None:
    """Stirling's series at infinity, and the recurrence at a pole."""
    if near.limit is oo:
        return sqrt(2 * pi / z) * exp(z * log(z) - z + _bernoulli_tail(S.Zero, z) / z)
    n = pole_index(near, near.limit)
    return None if n is None else gamma(z + n + 1) / Mul(*(z + k for k in range(n + 1)))


def _local_loggamma(near: Approach, z: Expr) -> Expr | None:
    if near.limit is oo:
        return _stirling(S.Zero, z) + _bernoulli_tail(S.Zero, z) / z
    return None if near.sign(near.limit) > 0 else log(gamma(z))


def local_uppergamma(near: Approach, a: Expr, z: Expr) -> Expr | None:
    """The asymptotic series at infinity. At 0, a shape that is a pole of gamma brings in a logarithm."""
    if near.limit is oo:
        return z ** (a - 1) * exp(-z) * hypergeometric_series([S.One, 1 - a], [], -1 / z)
    if not near.is_at(0):
        return None
    n = pole_index(near, a)
    if n is None:
        return gamma(a) - _local_lowergamma(near, a, z)
    regular = power_series(-z, lambda: (S.Zero if k == n else 1 / (factorial(k) * (k - n)) for k in count()))
    return (-1) ** n / factorial(n) * (sp.digamma(n + 1) - log(z)) - regular / z**n


def _local_lowergamma(near: Approach, a: Expr, z: Expr) -> Expr | None:
    if near.limit is oo:
        return gamma(a) - local_uppergamma(near, a, z)
    return z**a / a * hypergeometric_series([a], [a + 1], -z) if near.is_at(0) else None


def _local_zeta(near: Approach, s: Expr, z: Expr | None = None) -> Expr | None:
    """In the shift of the Hurwitz zeta function."""
    if z is None:
        raise Unsupported(f"cannot expand {brief(sp.zeta(s))}; write it with elementary functions or erf")
    if near.limit is oo:
        return z ** (1 - s) / (s - 1) + z**-s / 2 + s * z ** (-s - 1) * _bernoulli_tail(s, z)
    return None if near.sign(near.limit) > 0 else z**-s + sp.zeta(s, z + 1)


def _local_polygamma(near: Approach, n: Expr, z: Expr) -> Expr | None:
    """The Euler-Maclaurin series at infinity, and the recurrence at a pole."""
    if near.limit is oo and not near.sign(n):
        return log(z) - 1 / (2 * z) - _bernoulli_tail(S.One, z) / z**2
    if near.limit is oo:
        return (-1) ** (n + 1) * factorial(n) * _local_zeta(near, n + 1, z)
    if pole_index(near, near.limit) is None:
        return None
    return sp.polygamma(n, z + 1) - (-1) ** n * factorial(n) / z ** (n + 1)


def _polygamma_envelope(theta: Expr, n: Expr, u: Expr) -> Expr:
    """The series of the Hurwitz zeta function is its integral, plus between half its first term and all of it."""
    integral = -log(u) if n == 0 else gamma(n) / u**n
    return (-1) ** (n + 1) * (integral + (1 + theta) * gamma(n + 1) / (2 * u ** (n + 1)))


def _polygamma_series(n: arb, series: arb_series) -> arb_series:
    """From that of log(gamma), in one call. The Hurwitz zeta function would be far slower, term by term."""
    order, count, (centre, *rest) = n.unique_fmpz(), ctx.cap, series.coeffs() or [arb(0)]
    if order is None or order < 0 or not centre > 0:
        return arb_series([arb.nan()] * count, prec=count)
    try:
        ctx.cap += int(order) + 1
        found = arb_series([centre, 1], prec=ctx.cap).lgamma()
        for _ in range(int(order) + 1):
            found = found.derivative()
    finally:
        ctx.cap = count
    return found(arb_series([0, *rest], prec=series.prec))


def _local_betainc(near: Approach, a: Expr, b: Expr, low: Expr, z: Expr) -> Expr | None:
    """The hypergeometric series at 0, and its mirror image at 1."""
    if not (near.is_at(0) or near.is_at(1)):
        return None
    if near.sign(a) <= 0 or near.sign(b) <= 0:
        raise Unsupported(f"cannot expand an incomplete beta function with the shapes {brief(a)} and {brief(b)}")
    whole = _beta(a, b)
    before = S.Zero if low is S.Zero else whole if low is S.One else sp.betainc(a, b, 0, low)
    return (_beta_from_zero(a, b, z) if near.is_at(0) else whole - _beta_from_zero(b, a, 1 - z)) - before


def _beta(a: Expr, b: Expr) -> Expr:
    return gamma(a) * gamma(b) / gamma(a + b)


def _beta_from_zero(a: Expr, b: Expr, z: Expr) -> Expr:
    return z**a / a * hypergeometric_series([a, 1 - b], [a + 1], z)


def _betainc_in_its_upper_limit(moving: list[int], _: object, a: Expr, b: Expr, low: Expr, high: Expr) -> Expr | None:
    if 2 not in moving:
        return None
    return (
        sp.betainc(a, b, S.Half, high) - sp.betainc(a, b, S.Half, low) if 3 in moving else -sp.betainc(a, b, high, low)
    )


def _binomial_ball(n: Any, k: Any) -> Any:
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _incomplete_beta_on_arrays(np: Any, special: Any, a: Any, b: Any, low: Any, high: Any) -> Any:
    return special.beta(a, b) * (special.betainc(a, b, high) - special.betainc(a, b, low))


RECORDS = (
    FunctionRecord(
        gamma,
        Treatment.ANALYTIC,
        FunctionNames(letters=("Gamma", "gamma"), printed_letter="Γ"),
        largest_argument=1000,
        domain=POSITIVE_HALF_LINE,
        has_no_zero=True,
        is_positive_on_positives=True,
        ball=arb.gamma,
        complex_ball=acb.gamma,
        taylor=arb_series.gamma,
        local_form=_local_gamma,
        envelope=lambda theta, u: exp(_stirling(theta, u)),
        on_arrays=scipy_function("gamma"),
    ),
    FunctionRecord(
        sp.loggamma,
        Treatment.ANALYTIC,
        largest_argument=1e4,
        domain=POSITIVE_HALF_LINE,
        is_ill_conditioned=True,
        ball=arb.lgamma,
        complex_ball=only_where(in_right_half_plane, acb.lgamma),
        local_form=_local_loggamma,
        envelope=_stirling,
        on_arrays=scipy_function("loggamma"),
    ),
    FunctionRecord(
        factorial,
        Treatment.ABBREVIATION,
        largest_argument=1000,
        has_no_zero=True,
        is_positive_on_positives=True,
        definition=lambda u: gamma(u + 1),
        unfolds_in_proofs=True,
        ball=lambda ball: (ball + 1).gamma(),
        taylor=lambda series: (series + 1).gamma(),
        on_arrays=lambda np, special, n: special.gamma(n + 1),
    ),
    FunctionRecord(
        sp.binomial,
        Treatment.IN_ANSWERS,
        FunctionNames(letters_before_a_pair=("C",)),
        arity=(2, 2),
        largest_argument=1000,
        definition=lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)),
        ball=_binomial_ball,
        complex_ball=_binomial_ball,
        on_arrays=scipy_function("binom"),
    ),
    FunctionRecord(
        sp.zeta,
        Treatment.IN_ANSWERS,
        FunctionNames(
            letters=("zeta",),
            printed_letter="ζ",
            meaning={
                1: "${zeta}(s) = ∑_(j=1)^∞ j^(−s)$ is Riemann's zeta function",
                2: "${zeta}(s, a) = ∑_(j=0)^∞ (j + a)^(−s)$ is the Hurwitz zeta function",
            },
        ),
        arity=(1, 2),
        largest_argument=100,
        ball=lambda s, shift=None: s.zeta(shift),
        complex_ball=lambda s, *shift: s.zeta(*shift) if all(map(in_right_half_plane, shift)) else NOT_ANALYTIC,
        local_form=_local_zeta,
        on_arrays=scipy_function("zeta"),
    ),
    FunctionRecord(
        sp.lowergamma,
        Treatment.ANALYTIC,
        FunctionNames(
            letters_before_a_pair=("gamma",),
            printed_letter="γ",
            meaning={2: "${lowergamma}(s, z) = ∫_0^z v^(s−1) e^(−v) dv$ is the lower incomplete gamma function"},
        ),
        arity=(2, 2),
        largest_argument=100,
        domain=POSITIVE_HALF_LINE,
        is_positive_on_positives=True,
        is_differentiated_by_parts=True,
        ball=lambda shape, ball: ball.gamma_lower(shape),
        complex_ball=only_where(in_right_half_plane, lambda shape, z: z.gamma_lower(shape)),
        local_form=_local_lowergamma,
        envelope=lambda theta, shape, u: theta * gamma(shape),
        on_arrays=lambda np, special, a, u: special.gamma(a) * special.gammainc(a, u),
    ),
    FunctionRecord(
        sp.uppergamma,
        Treatment.ANALYTIC,
        FunctionNames(
            letters_before_a_pair=("Gamma",),
            printed_letter="Γ",
            meaning={2: "${gamma}(s, z) = ∫_z^∞ v^(s−1) e^(−v) dv$ is the upper incomplete gamma function"},
        ),
        arity=(2, 2),
        largest_argument=100,
        domain=POSITIVE_HALF_LINE,
        is_positive_on_positives=True,
        definition=lambda shape, u: gamma(shape) - sp.lowergamma(shape, u),
        unfolds_in_proofs=True,
        ball=lambda shape, ball: ball.gamma_upper(shape),
        complex_ball=only_where(in_right_half_plane, lambda shape, z: z.gamma_upper(shape)),
        local_form=local_uppergamma,
        # Under the integral, v**shape * exp(-v/2) is at most (2*shape/e)**shape.
        envelope=lambda theta, shape, u: 2 * theta * (shape + 1) ** shape * exp(-u / 2) / u,
        on_arrays=lambda np, special, a, u: special.gamma(a) * special.gammaincc(a, u),
    ),
    FunctionRecord(
        sp.beta,
        Treatment.IN_ANSWERS,
        FunctionNames(
            letters=("beta",),
            letters_before_a_pair=("B", "beta"),
            printed_letter="B",
            meaning={2: "${beta}$ is the beta function"},
        ),
        arity=(2, 2),
        largest_argument=100,
        has_no_zero=True,
        is_positive_on_positives=True,
        definition=_beta,
        unfolds_in_proofs=True,
        ball=lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
        on_arrays=scipy_function("beta"),
    ),
    FunctionRecord(
        sp.betainc,
        Treatment.IN_ANSWERS,
        FunctionNames(
            meaning={4: '$"betainc"(a, b, u, v) = ∫_u^v w^(a−1) (1 − w)^(b−1) dw$ is the incomplete beta function'}
        ),
        arity=(4, 4),
        largest_argument=1e6,
        ball=lambda a, b, low, high: high.beta_lower(a, b) - low.beta_lower(a, b),
        complex_ball=only_where(
            lambda z: z.real > 0 and z.real < 1, lambda a, b, low, z: z.beta_lower(a, b) if low == 0 else NOT_ANALYTIC
        ),
        local_form=_local_betainc,
        in_one_variable=_betainc_in_its_upper_limit,
        on_arrays=_incomplete_beta_on_arrays,
    ),
    FunctionRecord(
        sp.betainc_regularized,
        Treatment.IN_ANSWERS,
        FunctionNames(can_be_typed=False),
        arity=(4, 4),
        definition=lambda a, b, low, high: sp.betainc(a, b, low, high) / sp.beta(a, b),
    ),
    FunctionRecord(
        sp.digamma,
        Treatment.ABBREVIATION,
        FunctionNames(can_be_typed=False, printed_letter="ψ", meaning={1: "${digamma}$ is the digamma function"}),
        definition=lambda u: sp.polygamma(0, u),
    ),
    FunctionRecord(
        sp.polygamma,
        Treatment.ANALYTIC,
        FunctionNames(
            printed_letter="ψ",
            meaning={2: "${polygamma}(n, z)$ is the derivative of order $n$ of the digamma function"},
        ),
        arity=(2, 2),
        largest_argument=100,
        domain=POSITIVE_HALF_LINE,
        ball=lambda n, ball: ball.digamma() if n == 0 else (-1) ** (n + 1) * (n + 1).gamma() * (n + 1).zeta(ball),
        complex_ball=only_where(in_right_half_plane, lambda n, z: z.polygamma(n)),
        taylor=_polygamma_series,
        local_form=_local_polygamma,
        envelope=_polygamma_envelope,
        on_arrays=scipy_function("polygamma"),
    ),
)

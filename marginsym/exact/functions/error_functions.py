"""The error function and its relatives."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from flint import acb, arb, arb_series
from sympy import Dummy, Expr, S, exp, oo, pi, sqrt

from marginsym.exact.functions.branch_cuts import (
    NOT_ANALYTIC,
    krawczyk,
)
from marginsym.exact.functions.formal import hypergeometric_series, local_inverse
from marginsym.exact.functions.record import (
    ODD,
    POSITIVE,
    WHOLE_LINE,
    Approach,
    FunctionDomain,
    FunctionNames,
    FunctionRecord,
    Monotone,
    Treatment,
    scipy_function,
)

_W = Dummy("w")


class GaussianTail(sp.Function):
    """erfc of a large positive argument, which SymPy would at times write as 2 minus that of a negative one."""


def _far_erf(side: int, u: Expr) -> Expr:
    return side * (1 - GaussianTail(side * u))


def _erfc_envelope(theta: Expr, u: Expr) -> Expr:
    """The asymptotic series alternates about the function."""
    return (1 - theta / (2 * u**2)) * exp(-(u**2)) / (u * sqrt(pi))


def _local_erfc(near: Approach, z: Expr) -> Expr | None:
    if not near.is_infinite:
        return None
    tail = exp(-(z**2)) / (z * sqrt(pi)) * hypergeometric_series([S.One, S.Half], [], -(z**-2))
    return 1 - near.sign(near.limit) + tail


def _local_erf(near: Approach, z: Expr) -> Expr | None:
    form = _local_erfc(near, z)
    return None if form is None else 1 - form


def _local_erfi(near: Approach, z: Expr) -> Expr | None:
    return exp(z**2) / (z * sqrt(pi)) * hypergeometric_series([S.One, S.Half], [], z**-2) if near.is_infinite else None


def _local_erfcinv(near: Approach, z: Expr) -> Expr | None:
    if near.is_at(0):
        return local_inverse(1 / z, 1 / sp.erfc(_W), _W, oo, -1)
    return -local_inverse(1 / (2 - z), 1 / sp.erfc(_W), _W, oo, -1) if near.is_at(2) else None


def _complex_erfinv(z: acb) -> acb:
    """flint has none. The ball is widened to reach the real line, so that the solution continues the real one."""

    def slope(w: acb) -> acb:
        return 2 * (-w * w).exp() / arb.pi().sqrt()

    real_point = z.real.mid()
    if not abs(real_point) < 1:
        return NOT_ANALYTIC
    centre = acb(real_point.erfinv().mid())
    return krawczyk(centre, centre.erf() - z.union(acb(real_point)), slope(centre).mid(), slope)


RECORDS = (
    FunctionRecord(
        sp.erf,
        Treatment.ANALYTIC,
        FunctionNames(inverse="erfinv"),
        largest_argument=1e4,
        domain=WHOLE_LINE,
        values=(S.NegativeOne, S.One),
        monotone=Monotone(1, sp.erfinv),
        parity=ODD,
        is_differentiated_by_parts=True,
        ball=arb.erf,
        complex_ball=acb.erf,
        taylor=arb_series.erf,
        local_form=_local_erf,
        at_infinity=_far_erf,
        on_arrays=scipy_function("erf"),
    ),
    FunctionRecord(
        sp.erfc,
        Treatment.ANALYTIC,
        FunctionNames(inverse="erfcinv"),
        largest_argument=1e4,
        domain=WHOLE_LINE,
        values=(S.Zero, S(2)),
        monotone=Monotone(-1, lambda y: sp.erfinv(1 - y)),
        has_no_zero=True,
        definition=lambda u: 1 - sp.erf(u),
        unfolds_in_proofs=True,
        is_differentiated_by_parts=True,
        ball=arb.erfc,
        complex_ball=acb.erfc,
        taylor=arb_series.erfc,
        local_form=_local_erfc,
        at_infinity=lambda side, u: 1 - _far_erf(side, u),
        envelope=_erfc_envelope,
        on_arrays=scipy_function("erfc"),
    ),
    FunctionRecord(
        GaussianTail,
        Treatment.IN_ANSWERS,
        FunctionNames(can_be_typed=False),
        values=(S.Zero, S(2)),
        definition=sp.erfc,
        ball=arb.erfc,
        complex_ball=acb.erfc,
        envelope=_erfc_envelope,
    ),
    FunctionRecord(
        sp.erfi,
        Treatment.ANALYTIC,
        largest_argument=1e4,
        domain=WHOLE_LINE,
        monotone=Monotone(1, None),
        parity=ODD,
        ball=arb.erfi,
        complex_ball=acb.erfi,
        taylor=arb_series.erfi,
        local_form=_local_erfi,
        # Compare the Taylor series term by term.
        envelope=lambda theta, u: (1 + theta) * (exp(u**2) - 1) / (u * sqrt(pi)),
        on_arrays=scipy_function("erfi"),
    ),
    FunctionRecord(
        sp.erfinv,
        Treatment.ANALYTIC,
        domain=FunctionDomain(lambda u: (1 + u, 1 - u), POSITIVE),
        monotone=Monotone(1, sp.erf, (S.NegativeOne, S.One)),
        parity=ODD,
        is_ill_conditioned=True,
        ball=arb.erfinv,
        complex_ball=_complex_erfinv,
        local_form=lambda near, z: _local_erfcinv(replace(near, limit=1 - near.limit), 1 - z),
        on_arrays=scipy_function("erfinv"),
    ),
    FunctionRecord(
        sp.erfcinv,
        Treatment.ABBREVIATION,
        domain=FunctionDomain(lambda u: (u, 2 - u), POSITIVE),
        monotone=Monotone(-1, sp.erfc, (S.Zero, S(2))),
        definition=lambda u: sp.erfinv(1 - u),
        unfolds_in_proofs=True,
        ball=arb.erfcinv,
        local_form=_local_erfcinv,
        on_arrays=scipy_function("erfcinv"),
    ),
)

"""The exponential and the logarithm, and the circular and hyperbolic functions with their inverses."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp
from flint import acb, arb, arb_series
from sympy import Expr, S, cos, exp, log, oo, pi, sin, sqrt

from marginsym.exact.functions.branch_cuts import (
    off_imaginary_rays,
    off_real_rays,
    only_where,
)
from marginsym.exact.functions.record import (
    EVEN,
    NONNEGATIVE,
    NONZERO,
    ODD,
    POSITIVE,
    WHOLE_LINE,
    Approach,
    FunctionDomain,
    FunctionFamily,
    FunctionNames,
    FunctionRecord,
    Monotone,
    Treatment,
    nowhere_singular,
)

_UNIT_INTERVAL = (S.NegativeOne, S.One)
_CLOSED_UNIT_DOMAIN = FunctionDomain(lambda u: (1 + u, 1 - u), NONNEGATIVE)
_OFF_ZEROS_OF_COS, _OFF_ZEROS_OF_SIN = (
    FunctionDomain(lambda u: (cos(u),), NONZERO),
    FunctionDomain(lambda u: (sin(u),), NONZERO),
)
_OFF_ZERO = FunctionDomain(lambda u: (u,), NONZERO)


def _circular(head: Any, treatment: Treatment, **facts: Any) -> FunctionRecord:
    names = FunctionNames(inverse=f"a{head.__name__}", omits_brackets=True)
    return FunctionRecord(head, treatment, names, family=FunctionFamily.CIRCULAR, largest_argument=1e100, **facts)


def _hyperbolic(head: Any, treatment: Treatment, **facts: Any) -> FunctionRecord:
    names = FunctionNames(inverse=f"a{head.__name__}", omits_brackets=True)
    return FunctionRecord(
        head, treatment, names, family=FunctionFamily.HYPERBOLIC, largest_argument=1e4, unfolds_in_proofs=True, **facts
    )


def _inverse_circular(head: Any, treatment: Treatment, **facts: Any) -> FunctionRecord:
    name = f"arc{head.__name__[1:]}"
    names = FunctionNames(synonyms=(name,), printed=name, omits_brackets=True)
    return FunctionRecord(head, treatment, names, family=FunctionFamily.INVERSE_CIRCULAR, **facts)


def _inverse_hyperbolic(head: Any, treatment: Treatment, **facts: Any) -> FunctionRecord:
    stem = head.__name__[1:]
    names = FunctionNames(synonyms=(f"arc{stem}", f"ar{stem}"), printed=f"ar{stem}", omits_brackets=True)
    return FunctionRecord(head, treatment, names, family=FunctionFamily.INVERSE_HYPERBOLIC, **facts)


def _up_to_the_edges(function: Callable[[arb], arb], low: arb, high: arb) -> Callable[[arb], arb]:
    """The ball of a monotone function that is finite at the edges of its domain, where flint gives up."""

    def apply(ball: arb) -> arb:
        value = function(ball)
        if value.is_finite() or not ball.is_finite() or ball < low or ball > high:
            return value
        return function(ball.lower().max(low)).union(function(ball.upper().min(high)))

    return apply


def _odd_with(near: Callable[[acb], acb], far: Callable[[acb], acb]) -> Callable[[acb], acb]:
    """An odd function with another formula right of 1, where flint's own loses all on a wide box."""
    return lambda z: far(z) if z.real > 1 else -far(-z) if z.real < -1 else near(z)


_complex_atan = only_where(off_imaginary_rays, _odd_with(acb.atan, lambda z: arb.pi() / 2 - (1 / z).atan()))
_complex_asinh = only_where(
    off_imaginary_rays,
    _odd_with(acb.asinh, lambda z: z.log() + (1 + (1 + (1 / z) ** 2).sqrt(analytic=True)).log(analytic=True)),
)


def reciprocal_series(series: arb_series) -> arb_series:
    """Raises `ZeroDivisionError` if the constant term may be 0."""
    if series[0].contains(0):
        raise ZeroDivisionError
    return series.inv()


def _sinh(u: Expr) -> Expr:
    return (exp(u) - exp(-u)) / 2


def _cosh(u: Expr) -> Expr:
    return (exp(u) + exp(-u)) / 2


def _tanh(u: Expr) -> Expr:
    return (exp(2 * u) - 1) / (exp(2 * u) + 1)


def _atanh(u: Expr) -> Expr:
    return (log(1 + u) - log(1 - u)) / 2


def _far_atan(side: int, u: Expr) -> Expr:
    return side * pi / 2 - sp.atan(1 / u)


def _far_asinh(side: int, u: Expr) -> Expr:
    return side * log(side * u + sqrt(u**2 + 1))


def _only_at_infinity(form: Callable[[int, Expr], Expr]) -> Callable[[Approach, Expr], Expr | None]:
    """The local form of a function without finite singular points."""
    return lambda near, z: form(near.sign(near.limit), z) if near.is_infinite else None


def _as_a_quotient(top: Callable[[Expr], Expr], bottom: Any) -> Callable[[Approach, Expr], Expr | None]:
    """The local form of a quotient of entire functions."""
    return lambda near, z: top(z) / bottom(z) if near.is_infinite or not near.sign(bottom(near.limit)) else None


def _local_asin(near: Approach, z: Expr) -> Expr | None:
    end = next((end for end in (1, -1) if near.is_at(end)), None)
    return None if end is None else end * (pi / 2 - 2 * sp.asin(sqrt((1 - end * z) / 2)))


def _local_acos(near: Approach, z: Expr) -> Expr | None:
    form = _local_asin(near, z)
    return None if form is None else pi / 2 - form


def _local_acosh(near: Approach, z: Expr) -> Expr | None:
    if near.limit is oo:
        return log(z + sqrt(z**2 - 1))
    return 2 * sp.asinh(sqrt((z - 1) / 2)) if near.is_at(1) else None


def _atan2_as_atan(moving: list[int], sign_nearby: Callable[[Expr], int], y: Expr, x: Expr) -> Expr:
    rise, run = sign_nearby(y), sign_nearby(x)
    return (0 if run > 0 else (rise or 1) * pi) + sp.atan(y / x) if run else rise * pi / 2


# All expansions and bounds on growth are written in these two, so they have neither a local form nor an envelope.
_SCALE = (
    FunctionRecord(
        exp,
        Treatment.ANALYTIC,
        domain=WHOLE_LINE,
        values=(S.Zero, oo),
        monotone=Monotone(1, log),
        has_no_zero=True,
        ball=arb.exp,
        complex_ball=acb.exp,
        taylor=arb_series.exp,
    ),
    FunctionRecord(
        log,
        Treatment.ANALYTIC,
        FunctionNames(synonyms=("ln",), printed="ln", omits_brackets=True),
        domain=FunctionDomain(lambda u: (u,), POSITIVE),
        monotone=Monotone(1, exp, (S.Zero, oo)),
        is_differentiated_by_parts=True,
        ball=arb.log,
        complex_ball=lambda z: z.log(analytic=True),
        taylor=arb_series.log,
    ),
)
_CIRCULAR = (
    _circular(
        sin,
        Treatment.ANALYTIC,
        domain=WHOLE_LINE,
        values=_UNIT_INTERVAL,
        parity=ODD,
        ball=arb.sin,
        complex_ball=acb.sin,
        taylor=arb_series.sin,
        local_form=nowhere_singular,
    ),
    _circular(
        cos,
        Treatment.ANALYTIC,
        domain=WHOLE_LINE,
        values=_UNIT_INTERVAL,
        parity=EVEN,
        ball=arb.cos,
        complex_ball=acb.cos,
        taylor=arb_series.cos,
        local_form=nowhere_singular,
    ),
    _circular(
        sp.tan,
        Treatment.ANALYTIC,
        domain=_OFF_ZEROS_OF_COS,
        parity=ODD,
        is_ill_conditioned=True,
        definition=lambda u: sin(u) / cos(u),
        unfolds_in_proofs=True,
        ball=arb.tan,
        complex_ball=acb.tan,
        taylor=arb_series.tan,
        local_form=_as_a_quotient(sin, cos),
    ),
    _circular(
        sp.cot,
        Treatment.ABBREVIATION,
        domain=_OFF_ZEROS_OF_SIN,
        definition=lambda u: cos(u) / sin(u),
        unfolds_in_proofs=True,
        ball=arb.cot,
        local_form=_as_a_quotient(cos, sin),
    ),
    _circular(
        sp.sec,
        Treatment.ABBREVIATION,
        domain=_OFF_ZEROS_OF_COS,
        definition=lambda u: 1 / cos(u),
        unfolds_in_proofs=True,
        ball=arb.sec,
        local_form=_as_a_quotient(lambda z: S.One, cos),
    ),
    _circular(
        sp.csc,
        Treatment.ABBREVIATION,
        domain=_OFF_ZEROS_OF_SIN,
        definition=lambda u: 1 / sin(u),
        unfolds_in_proofs=True,
        ball=arb.csc,
        local_form=_as_a_quotient(lambda z: S.One, sin),
    ),
    FunctionRecord(
        sp.sinc, Treatment.ABBREVIATION, definition=lambda u: sin(u) / u, ball=arb.sinc, complex_ball=acb.sinc
    ),
)
_HYPERBOLIC = (
    _hyperbolic(
        sp.sinh,
        Treatment.ANALYTIC,
        domain=WHOLE_LINE,
        monotone=Monotone(1, sp.asinh),
        parity=ODD,
        definition=_sinh,
        ball=arb.sinh,
        complex_ball=acb.sinh,
        taylor=lambda series: (series.exp() - (-series).exp()) / 2,
        local_form=_only_at_infinity(lambda _, z: _sinh(z)),
    ),
    _hyperbolic(
        sp.cosh,
        Treatment.ANALYTIC,
        domain=WHOLE_LINE,
        values=(S.One, oo),
        monotone=Monotone(1, sp.acosh, (S.Zero, oo)),
        parity=EVEN,
        has_no_zero=True,
        definition=_cosh,
        ball=arb.cosh,
        complex_ball=acb.cosh,
        taylor=lambda series: (series.exp() + (-series).exp()) / 2,
        local_form=_only_at_infinity(lambda _, z: _cosh(z)),
    ),
    _hyperbolic(
        sp.tanh,
        Treatment.ANALYTIC,
        domain=WHOLE_LINE,
        values=_UNIT_INTERVAL,
        monotone=Monotone(1, sp.atanh),
        parity=ODD,
        definition=_tanh,
        ball=arb.tanh,
        complex_ball=_odd_with(acb.tanh, lambda z: 2 / (1 + (-2 * z).exp()) - 1),
        taylor=lambda series: 1 - 2 * reciprocal_series((2 * series).exp() + 1),
        local_form=_only_at_infinity(lambda side, z: side * (1 - 2 / (exp(2 * side * z) + 1))),
        at_infinity=lambda _, u: _tanh(u),
    ),
    _hyperbolic(sp.coth, Treatment.ABBREVIATION, domain=_OFF_ZERO, definition=lambda u: 1 / sp.tanh(u), ball=arb.coth),
    _hyperbolic(sp.sech, Treatment.ABBREVIATION, domain=WHOLE_LINE, definition=lambda u: 1 / sp.cosh(u), ball=arb.sech),
    _hyperbolic(sp.csch, Treatment.ABBREVIATION, domain=_OFF_ZERO, definition=lambda u: 1 / sp.sinh(u), ball=arb.csch),
)
_INVERSE_CIRCULAR = (
    _inverse_circular(
        sp.asin,
        Treatment.ANALYTIC,
        domain=_CLOSED_UNIT_DOMAIN,
        values=(-pi / 2, pi / 2),
        monotone=Monotone(1, sin, _UNIT_INTERVAL),
        parity=ODD,
        is_ill_conditioned=True,
        is_differentiated_by_parts=True,
        ball=_up_to_the_edges(arb.asin, arb(-1), arb(1)),
        complex_ball=only_where(off_real_rays, acb.asin),
        taylor=arb_series.asin,
        local_form=_local_asin,
    ),
    _inverse_circular(
        sp.acos,
        Treatment.ANALYTIC,
        domain=_CLOSED_UNIT_DOMAIN,
        values=(S.Zero, pi),
        monotone=Monotone(-1, cos, _UNIT_INTERVAL),
        is_ill_conditioned=True,
        definition=lambda u: pi / 2 - sp.asin(u),
        unfolds_in_proofs=True,
        is_differentiated_by_parts=True,
        ball=_up_to_the_edges(arb.acos, arb(-1), arb(1)),
        complex_ball=only_where(off_real_rays, acb.acos),
        taylor=arb_series.acos,
        local_form=_local_acos,
    ),
    _inverse_circular(
        sp.atan,
        Treatment.ANALYTIC,
        domain=WHOLE_LINE,
        values=(-pi / 2, pi / 2),
        monotone=Monotone(1, sp.tan),
        parity=ODD,
        is_differentiated_by_parts=True,
        ball=arb.atan,
        complex_ball=_complex_atan,
        taylor=arb_series.atan,
        local_form=_only_at_infinity(_far_atan),
        at_infinity=_far_atan,
    ),
    # SymPy's arccotangent is odd, and jumps at 0.
    _inverse_circular(
        sp.acot,
        Treatment.PIECEWISE,
        values=(-pi / 2, pi / 2),
        definition=lambda u: sp.atan(1 / u),
        by_sign=lambda sign, u: sp.atan(1 / u) if sign else pi / 2,
        ball=lambda ball: (1 / ball).atan(),
        complex_ball=lambda z: _complex_atan(1 / z),
    ),
    _inverse_circular(sp.asec, Treatment.ABBREVIATION, definition=lambda u: sp.acos(1 / u)),
    _inverse_circular(sp.acsc, Treatment.ABBREVIATION, definition=lambda u: sp.asin(1 / u)),
    FunctionRecord(
        sp.atan2,
        Treatment.IN_ANSWERS,
        arity=(2, 2),
        largest_argument=1e100,
        ball=arb.atan2,
        in_one_variable=_atan2_as_atan,
    ),
)
_INVERSE_HYPERBOLIC = (
    _inverse_hyperbolic(
        sp.asinh,
        Treatment.ANALYTIC,
        domain=WHOLE_LINE,
        monotone=Monotone(1, sp.sinh),
        parity=ODD,
        definition=lambda u: _far_asinh(1, u),
        unfolds_in_proofs=True,
        is_differentiated_by_parts=True,
        ball=arb.asinh,
        complex_ball=_complex_asinh,
        local_form=_only_at_infinity(_far_asinh),
        at_infinity=_far_asinh,
    ),
    _inverse_hyperbolic(
        sp.acosh,
        Treatment.ANALYTIC,
        domain=FunctionDomain(lambda u: (u - 1,), NONNEGATIVE),
        values=(S.Zero, oo),
        monotone=Monotone(1, sp.cosh, (S.One, oo)),
        is_ill_conditioned=True,
        definition=lambda u: log(u + sqrt(u**2 - 1)),
        unfolds_in_proofs=True,
        is_differentiated_by_parts=True,
        ball=_up_to_the_edges(arb.acosh, arb(1), arb.pos_inf()),
        complex_ball=only_where(lambda z: z.real > 1, acb.acosh),
        local_form=_local_acosh,
    ),
    _inverse_hyperbolic(
        sp.atanh,
        Treatment.ANALYTIC,
        domain=FunctionDomain(lambda u: (1 + u, 1 - u), POSITIVE),
        monotone=Monotone(1, sp.tanh, _UNIT_INTERVAL),
        parity=ODD,
        is_ill_conditioned=True,
        definition=_atanh,
        unfolds_in_proofs=True,
        is_differentiated_by_parts=True,
        ball=arb.atanh,
        complex_ball=only_where(off_real_rays, acb.atanh),
        local_form=lambda near, z: _atanh(z) if near.is_at(1) or near.is_at(-1) else None,
    ),
    _inverse_hyperbolic(
        sp.acoth, Treatment.ABBREVIATION, is_ill_conditioned=True, definition=lambda u: sp.atanh(1 / u)
    ),
    _inverse_hyperbolic(sp.asech, Treatment.ABBREVIATION, definition=lambda u: sp.acosh(1 / u)),
    _inverse_hyperbolic(sp.acsch, Treatment.ABBREVIATION, definition=lambda u: sp.asinh(1 / u)),
)
RECORDS = (*_SCALE, *_CIRCULAR, *_HYPERBOLIC, *_INVERSE_CIRCULAR, *_INVERSE_HYPERBOLIC)

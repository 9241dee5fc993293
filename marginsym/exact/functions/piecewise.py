"""Functions with kinks or jumps, and SymPy's wrappers that mean nothing more on the real line."""

from __future__ import annotations

from functools import reduce

import sympy as sp
from flint import arb
from sympy import S, oo

from marginsym.exact.functions.branch_cuts import (
    NOT_ANALYTIC,
)
from marginsym.exact.functions.record import (
    EVEN,
    MAX_ARGUMENTS,
    FunctionNames,
    FunctionRecord,
    Treatment,
)

_UNTYPED = FunctionNames(can_be_typed=False)

RECORDS = (
    FunctionRecord(
        sp.Abs,
        Treatment.PIECEWISE,
        values=(S.Zero, oo),
        parity=EVEN,
        by_sign=lambda sign, u: sign * u,
        ball=abs,
        # SymPy writes the root of a real square so.
        complex_ball=lambda z: z if z.real > 0 else -z if z.real < 0 else NOT_ANALYTIC,
    ),
    FunctionRecord(
        sp.sign,
        Treatment.PIECEWISE,
        FunctionNames(synonyms=("sgn",), printed="sgn", omits_brackets=True),
        values=(S.NegativeOne, S.One),
        by_sign=lambda sign, u: S(sign),
        ball=arb.sgn,
    ),
    FunctionRecord(
        sp.Heaviside,
        Treatment.PIECEWISE,
        arity=(1, 2),
        by_sign=lambda sign, u, at_zero: S.One if sign > 0 else S.Zero if sign else at_zero,
    ),
    FunctionRecord(
        sp.Min,
        Treatment.PIECEWISE,
        FunctionNames(printed="min"),
        arity=(1, MAX_ARGUMENTS),
        ball=lambda *balls: reduce(arb.min, balls),
    ),
    FunctionRecord(
        sp.Max,
        Treatment.PIECEWISE,
        FunctionNames(printed="max"),
        arity=(1, MAX_ARGUMENTS),
        ball=lambda *balls: reduce(arb.max, balls),
    ),
    FunctionRecord(sp.floor, Treatment.PIECEWISE, ball=arb.floor),
    FunctionRecord(sp.ceiling, Treatment.PIECEWISE, FunctionNames(synonyms=("ceil",)), ball=arb.ceil),
    FunctionRecord(
        sp.frac, Treatment.ABBREVIATION, FunctionNames(needs_bracket=True), definition=lambda u: u - sp.floor(u)
    ),
    FunctionRecord(
        sp.Mod,
        Treatment.ABBREVIATION,
        FunctionNames(needs_bracket=True),
        arity=(2, 2),
        largest_argument=1e100,
        definition=lambda u, period: u - period * sp.floor(u / period),
    ),
    FunctionRecord(sp.re, Treatment.ABBREVIATION, _UNTYPED, definition=lambda u: u),
    FunctionRecord(sp.im, Treatment.ABBREVIATION, _UNTYPED, definition=lambda u: S.Zero),
    FunctionRecord(sp.conjugate, Treatment.ABBREVIATION, _UNTYPED, definition=lambda u: u),
    FunctionRecord(sp.UnevaluatedExpr, Treatment.ABBREVIATION, _UNTYPED, definition=lambda u: u),
    FunctionRecord(
        sp.Contains,
        Treatment.ABBREVIATION,
        _UNTYPED,
        arity=(2, 2),
        definition=lambda u, subset: subset.as_relational(u),
    ),
)

"""Lambert's W, which inverts w exp(w). Its lower branch has the second argument -1."""

from __future__ import annotations

from itertools import count
from typing import Any

import sympy as sp
from flint import acb, arb, ctx
from sympy import Dummy, Expr, Integer, S, exp, factorial, log, oo

from marginsym.exact.functions.branch_cuts import (
    NOT_ANALYTIC,
)
from marginsym.exact.functions.formal import local_inverse, power_series
from marginsym.exact.functions.record import (
    NONNEGATIVE,
    Approach,
    FunctionDomain,
    FunctionNames,
    FunctionRecord,
    Treatment,
)

_W = Dummy("w")


def _ball(ball: arb, branch: arb | None = None) -> arb:
    """flint gives up on a ball that holds the branch point -1/e, where both branches are -1."""
    index = 0 if branch is None else round(float(branch))
    value = ball.lambertw(index)
    if value.is_finite() or not ball.overlaps(-arb(-1).exp()):
        return value
    return (ball.upper() + 4 * ball.rad() + arb(2) ** (4 - ctx.prec)).upper().lambertw(index).union(-1)


def _complex_ball(z: acb, branch: acb | None = None) -> acb:
    if not z.real > -arb(-1).exp():
        return NOT_ANALYTIC
    # With `middle`, flint continues the lower branch to both sides of the segment on which it is real.
    return z.lambertw() if branch is None else z.lambertw(-1, middle=True) if z.real < 0 else NOT_ANALYTIC


def _local_form(near: Approach, z: Expr, branch: Expr = S.Zero) -> Expr | None:
    """The series from Lagrange's inversion theorem at 0. At the other singular points, its equation is reverted."""
    if near.limit is oo:
        return local_inverse(z, _W * exp(_W), _W, oo, -1)
    if near.is_at(0) and branch:
        return local_inverse(-1 / z, -exp(-_W) / _W, _W, -oo, 1)
    if near.is_at(0):
        return z * power_series(z, lambda: (Integer(-k) ** (k - 1) / factorial(k) for k in count(1)))
    if near.is_at(-exp(-1)):
        return local_inverse(1 / (1 + sp.E * z), 1 / (1 + _W * exp(_W + 1)), _W, -1, -1 if branch else 1)
    return None


def _on_arrays(np: Any, special: Any, u: Any, branch: Any = 0) -> Any:
    found = special.lambertw(u, int(branch), tol=1e-14)
    return np.where(found.imag == 0, found.real, np.nan)


RECORDS = (
    FunctionRecord(
        sp.LambertW,
        Treatment.ANALYTIC,
        FunctionNames(
            letters=("W",),
            printed_letter="W",
            meaning={
                1: "${LambertW}₀$ is the principal branch of Lambert's function, which inverts $w ↦ w e^w$",
                2: "${LambertW}₋₁$ is the lower branch of Lambert's function",
            },
        ),
        arity=(1, 2),
        variable=0,
        domain=FunctionDomain(lambda u, *lower: (u + exp(-1), *(-u for _ in lower)), NONNEGATIVE),
        is_ill_conditioned=True,
        ball=_ball,
        complex_ball=_complex_ball,
        local_form=_local_form,
        # For u = w exp(w) > 0, 1 + u lies between exp(w) and exp(2w).
        envelope=lambda theta, u: (1 + theta) * log(1 + u) / 2,
        on_arrays=_on_arrays,
    ),
)

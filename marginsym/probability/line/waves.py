"""A uniform feature under a symbolic number of waves, as in sin(k*x) on [0, 2*pi]: one wave stands for all."""

from __future__ import annotations

from typing import NamedTuple

from sympy import Expr, S

from marginsym.errors import Unsupported
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import substitute, symbols_of
from marginsym.exact.solving.periods import period_of, shifted
from marginsym.laws.data import LineLaw
from marginsym.probability.cut import Cut
from marginsym.steps import Step, step
from marginsym.steps.letters import random

_REASON = (
    "Here $η({x}) = {eta}$, and ${X}$ is uniform on an interval that is made of ${count}$ parts of length ${width}$. "
    "From one part to the next, the margin is only shifted or mirrored, so its law is the same on each. Wherever only "
    "that law matters, we therefore cut the support down to one part, and give the sets within that."
)


class Wave(NamedTuple):
    """The margin has the same law on this interval as on the whole support, for the `reason` given."""

    low: Expr
    high: Expr
    reason: Step


def one_wave(eta: Expr, law: LineLaw, cut: Cut) -> Wave | None:
    if law.name is None or law.name[0] != "Uniform":
        return None
    x, (low, high) = law.feature, law.name[1]
    try:
        period = period_of(eta, x)
    except Unsupported:
        return None
    for width in () if period is None else (period, period / 2):
        count = expand((high - low) / width)
        if not (symbols_of(count) and count.is_integer and count.is_positive and width.is_positive):
            continue
        # SymPy takes whole periods out of a wave, so that equal ones are spelt alike.
        here, there = shifted(eta, x, S.Zero), shifted(eta, x, width)
        images = [here, S.One - here] if cut.is_plain else [here]
        repeated = any(expand(there - image) is S.Zero for image in images)
        start = shifted(eta, x, low)
        if repeated or (shifted(there, x, width) == here and substitute(start, x, -x) == start):
            reason = step(_REASON, x=x, X=random(x), eta=eta, count=count, width=width)
            return Wave(S.Zero, width, reason) if repeated else Wave(low, expand(low + width), reason)
    return None

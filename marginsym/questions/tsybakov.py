"""The least constant in Tsybakov's condition: the supremum of P(M <= t) / t**alpha."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sympy import Expr, Max, S, Symbol

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import depends, derivative, substitute, symbols_of
from marginsym.exact.monotone import sign_chart
from marginsym.exact.sign import by_value, compare, is_infinite, known_sign, sign
from marginsym.exact.tidy import tidy
from marginsym.geometry.base import Geometry
from marginsym.geometry.margin_law import LEVEL, Case, MarginLaw
from marginsym.geometry.wording import chain
from marginsym.questions.margins import condition, margin_cdf, probability, ties_rule_it_out
from marginsym.steps import Block, Worked, maths, step


class Peak(NamedTuple):
    """A level at which the ratio may be largest. At 0, the ratio is a limit."""

    level: Expr
    ratio: Expr


def tsybakov_constant(geometry: Geometry, alpha: Expr, ties: bool) -> Worked[Expr]:
    if is_infinite(alpha) or sign(alpha) <= 0:
        raise InvalidInput(f"alpha must be positive and finite, but it is {alpha}")
    t, tied = Symbol("t"), geometry.tie_mass()
    if ties and sign(tied.result):
        return Worked(S.Infinity, lambda: (*tied.steps(), condition(ties), ties_rule_it_out(tied.result)))
    small = geometry.small_margins(t, 1)
    at_zero: Expr = S.Zero
    if small.result.terms:
        first = small.result.terms[0]
        growth = compare(alpha, first.order) or first.drift
        if growth > 0:
            unbounded = step(
                "For $α = {alpha}$ the ratio of the two sides is unbounded as $t ↓ 0$, so no $C$ will do.", alpha=alpha
            )
            return Worked(S.Infinity, lambda: (*small.steps(), condition(ties), unbounded))
        at_zero = first.coefficient if growth == 0 and small.result.sharp else S.Zero
    peaks = _highest(_peaks(geometry.margin_law(t).result.less(tied.result), alpha, at_zero))
    value = peaks[0].ratio if len(peaks) == 1 else Max(*(peak.ratio for peak in peaks), evaluate=False)

    def steps() -> Iterator[Block]:
        yield from margin_cdf(geometry, t, ties).steps()
        yield condition(ties)
        where = "approached as $t ↓ 0$" if peaks[0].level is S.Zero and len(peaks) == 1 else "reached at $t = {levels}$"
        yield step(
            f"For $α = {{alpha}}$, the least $C$ is the supremum of ${{left}}/t^α$. It is {where}, so",
            "{value}.",
            alpha=alpha,
            left=probability(t, ties),
            levels=[peak.level for peak in peaks],
            value=chain(maths("C"), value),
        )

    return Worked(value, steps)


def _peaks(law: MarginLaw, alpha: Expr, at_zero: Expr) -> list[Peak]:
    peaks = [Peak(case.start, case.at_start() / case.start**alpha) for case in law.cases[1:]]
    peaks.append(Peak(S.Zero, at_zero))
    for case, following in pairwise(law.cases):
        if depends(case.formula, LEVEL):
            peaks += _inner_peaks(case, following.start, alpha)
    return peaks


def _inner_peaks(case: Case, stop: Expr, alpha: Expr) -> Iterator[Peak]:
    if case.stairs:
        raise Unsupported("cannot find the supremum over infinitely many steps")
    slope = LEVEL * derivative(case.formula, LEVEL) - alpha * case.formula
    for (_, level, before), (_, _, after) in pairwise(sign_chart(slope, LEVEL, case.start, stop)):
        if before > 0 > after:
            yield Peak(level, substitute(case.formula, LEVEL, level) / level**alpha)


def _highest(peaks: list[Peak]) -> list[Peak]:
    """The highest peak or, with symbols, those that may be."""
    if not any(symbols_of(peak.ratio) for peak in peaks):
        best = max(peaks, key=lambda peak: by_value(peak.ratio))
        return [Peak(best.level, tidy(best.ratio))]
    kept: list[Peak] = []
    for peak in peaks:
        if not any(known_sign(other.ratio - peak.ratio) in (0, 1) for other in kept):
            kept = [
                *(other for other in kept if known_sign(peak.ratio - other.ratio) != 1),
                Peak(peak.level, tidy(peak.ratio)),
            ]
    return kept

"""Phrases that the steps of all kinds of model share."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr

from marginsym.probability.cut import Costs
from marginsym.steps import Block, Maths, joined, maths, step
from marginsym.steps.phrases import times

BY_TOTAL_PROBABILITY = "Weighting each value of the finite features by its probability gives"


def margin_definition(costs: Costs, point: object = None) -> Maths:
    """M = |2η(x) − 1|, or its like for unequal costs. Each question that speaks of M says this first."""
    total = "({total})" if costs.total.is_Add else "{total}"
    eta = "η" if point is None else "η({x})"
    return maths(f"M = |{total}{eta} − {{cost}}|", total=costs.total, x=point, cost=costs.false_positive)


def costs_and_threshold(costs: Costs) -> Iterator[Block]:
    """The costs, unless both are 1, and the threshold that they set."""
    if not costs.are_plain:
        yield step(
            "A false positive costs ${a}$ and a false negative ${b}$, so the two predictions are equally good where "
            "${one} = {other}$, that is, at the threshold $η = {level}$.",
            a=costs.false_positive,
            b=costs.false_negative,
            one=times(costs.false_positive, maths("1 − η")),
            other=times(costs.false_negative, maths("η")),
            level=costs.threshold,
        )


def probability(t: Expr, ties: bool) -> Maths:
    return maths("P(M ≤ {t})" if ties else "P(0 < M ≤ {t})", t=t)


def on_average(costs: Costs, missed: str, false_alarm: str) -> Maths:
    """Two templates, for what is paid if the label is 1 and if it is not, weighted by their chances and costs."""
    first = times(costs.false_negative, maths(f"η{missed}"))
    return joined(" + ", [first, times(costs.false_positive, maths(f"(1 − η){false_alarm}"))])

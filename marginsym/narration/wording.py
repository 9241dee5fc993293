"""Phrases that the steps of all kinds of model share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sympy import Expr, S

from marginsym.decision.losses import LossTable
from marginsym.probability.cut import Cut
from marginsym.steps import Block, Maths, Role, Step, joined, maths, step
from marginsym.steps.phrases import times

BINARY_LABELS = maths("⊖"), maths("⊕")
# Among the values of a step that takes the posteriors as known, without writing their letter.
RESTS_ON_ETA = {"rests_on": maths("η")}
BY_TOTAL_PROBABILITY = "By the law of total probability,"


def margin_definition(cut: Cut, point: object = None) -> Maths:
    """M = |2η(x) − 1|, or its like for unequal costs. Each question that speaks of M says this first."""
    if cut.bound is not None:
        return maths("M" if point is None else "M({x})", x=point)
    total = "" if cut.slope is S.One else "({total})" if cut.slope.is_Add else "{total}"
    eta = "η" if point is None else "η({x})"
    return maths(f"M = |{total}{eta} − {{cost}}|", total=cut.slope, x=point, cost=cut.at_zero)


def describe_priors(priors: Sequence[Expr], labels: Sequence[object] = BINARY_LABELS) -> Step:
    if len(set(priors)) == 1:
        told = step("The classes have equal priors.")
    else:
        rows = [maths("P(Y = {k}) = {prior}", k=k, prior=prior) for k, prior in zip(labels, priors, strict=True)]
        told = step("The prior is {rows}." if len(rows) == 2 else "The priors are {rows}.", rows=rows[len(rows) == 2 :])
    return told if any(prior.free_symbols for prior in priors) else told.that(Role.STATES_PRIORS)


def costs_and_threshold(cut: Cut) -> Iterator[Block]:
    """The costs, unless both are 1, and the threshold that they set."""
    if not cut.is_plain:
        yield step("A false positive costs ${a}$, and a false negative ${b}$.", a=cut.at_zero, b=cut.at_one)
        yield step(
            "The two predictions are equally good where ${one} = {other}$, that is, at the threshold $η = {level}$.",
            one=times(cut.at_zero, maths("1 − η")),
            other=times(cut.at_one, maths("η")),
            level=cut.threshold,
        ).that(Role.SETS_THRESHOLD)


def margin_meaning(cut: Cut, scale: Expr) -> Iterator[Block]:
    """Where the margin comes from, unless both costs are 1."""
    if not cut.is_plain:
        yield step(
            f"The margin $M$ at a given $η$ is {'' if scale is S.One else 'half '}the absolute difference between "
            "the expected costs of the two predictions, ${other}$ and ${one}$.",
            one=times(cut.at_zero, maths("1 − η")),
            other=times(cut.at_one, maths("η")),
        ).on_demand("M")


def probability(t: Expr, ties: bool) -> Maths:
    return maths("P(M ≤ {t})" if ties else "P(0 < M ≤ {t})", t=t)


def on_average(cut: Cut, missed: str, false_alarm: str) -> Maths:
    """Two templates, for what is paid if the label is 1 and if it is not, weighted by their chances and costs."""
    first = times(cut.at_one, maths(f"η{missed}"))
    return joined(" + ", [first, times(cut.at_zero, maths(f"(1 − η){false_alarm}"))])


def conditional_risks(losses: LossTable) -> Block:
    """What each of two actions costs on average, at a point."""
    if losses.is_zero_one:
        return step(
            "Predicting $⊕$ errs with probability $1 − η$, and predicting $⊖$ with probability $η$. The risk $R$ of a "
            "rule is the mean of that."
        )
    shares = maths("1 − η"), maths("η")
    terms = (
        [times(cost, share) for cost, share in zip(row, shares, strict=True) if cost is not S.Zero]
        for row in losses.rows
    )
    other, one = (joined(" + ", own or [0]) for own in terms)
    return step(
        "Predicting $⊕$ costs ${one}$ on average, and predicting $⊖$ costs ${other}$. The risk $R$ of a rule is the "
        "mean of that.",
        one=one,
        other=other,
    )

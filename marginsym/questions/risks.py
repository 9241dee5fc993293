"""The Bayes risk, and the risk, excess risk and disagreement of a rule."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, S

from marginsym.geometry.base import Geometry
from marginsym.narration.wording import margin_definition
from marginsym.probability.cut import Costs
from marginsym.probability.statistic import ETA, Region
from marginsym.questions.question import question
from marginsym.steps import Block, Worked, maths, step
from marginsym.steps.phrases import times


@question("the Bayes region", "{{g^* = ⊕}} = {result}")
def bayes_region(geometry: Geometry) -> Worked[Region]:
    return geometry.bayes_region()


@question("the decision boundary")
def decision_boundary(geometry: Geometry) -> Worked[Region]:
    return geometry.decision_boundary()


@question("the Bayes risk", "R(g^*) = {result}", of_the_margin=True)
def bayes_risk(geometry: Geometry) -> Worked[Expr]:
    mean = geometry.expectation(lambda bayes, _: geometry.costs.of_predicting(bayes, ETA), maths("R(g^*)"))

    def steps() -> Iterator[Block]:
        yield from geometry.bayes_region().steps()
        yield _conditional_risks(geometry.costs)
        yield from mean.steps()

    return Worked(mean.result, steps)


@question("the risk of the rule", "R(g) = {result}")
def risk(geometry: Geometry, rule: object) -> Worked[Expr]:
    mean = geometry.expectation(lambda _, label: geometry.costs.of_predicting(label, ETA), maths("R(g)"), rule)
    return Worked(mean.result, lambda: (*geometry.comparison(rule), _conditional_risks(geometry.costs), *mean.steps()))


@question("the excess risk", "R(g) − R(g^*) = {result}")
def excess_risk(geometry: Geometry, rule: object) -> Worked[Expr]:
    signed = geometry.costs.signed_margin(ETA)
    mean = geometry.expectation(lambda bayes, label: (bayes - label) * signed, maths("R(g) − R(g^*)"), rule)
    identity = step(
        "Where the two rules disagree, $g$ pays the margin ${margin}$ more than $g^*$ does, and elsewhere they pay the "
        "same, so the excess risk $R(g) − R(g^*)$ is $E[M·𝟙{{g ≠ g^*}}]$.",
        margin=margin_definition(geometry.costs),
    )
    return Worked(mean.result, lambda: (*geometry.comparison(rule), identity, *mean.steps()))


@question("the probability of disagreement", "P(g ≠ g^*) = {result}")
def disagreement(geometry: Geometry, rule: object) -> Worked[Expr]:
    mean = geometry.expectation(lambda bayes, label: S.One if bayes != label else S.Zero, maths("P(g ≠ g^*)"), rule)
    return Worked(mean.result, lambda: (*geometry.comparison(rule), *mean.steps()))


def _conditional_risks(costs: Costs) -> Block:
    if costs.are_plain:
        return step(
            "Predicting $⊕$ errs with probability $1 − η$, and predicting $⊖$ with probability $η$. The risk $R$ of a "
            "rule is the mean of that."
        )
    return step(
        "Predicting $⊕$ costs ${one}$ on average, and predicting $⊖$ costs ${other}$. The risk $R$ of a rule is the "
        "mean of that.",
        one=times(costs.false_positive, maths("1 − η")),
        other=times(costs.false_negative, maths("η")),
    )

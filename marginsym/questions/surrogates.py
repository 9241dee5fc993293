"""The risk under a surrogate loss: that of a given score, and the least of any."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, Lambda

from marginsym.exact.calculus import substitute
from marginsym.narration.means import mean_is
from marginsym.narration.wording import on_average
from marginsym.probability.distribution import Mean, sum_of_means
from marginsym.probability.statistic import Loss
from marginsym.probability.table.distribution import TableDistribution
from marginsym.problems.instance import Instance
from marginsym.questions.losses import SCORE, convex_loss
from marginsym.questions.question import question
from marginsym.questions.scores import ARGUMENT, by_cases, least_conditional_risk
from marginsym.steps import Block, Table, Worked, maths, step


@question("the least surrogate risk", of_the_margin=True, has_routes=True)
def surrogate_risk(instance: Instance, loss: Lambda) -> Worked[Expr]:
    """With costs, the loss on each class is weighted by the cost of missing that class."""
    phi, costs = convex_loss(loss), instance.error_costs
    sides = [by_cases([optimum.loss for optimum in phi.optima], phi.optima, costs, label) for label in (0, 1)]

    def meaning() -> Iterator[Block]:
        yield from least_conditional_risk(phi, costs)
        yield step("The score can be chosen at each point on its own, so the least $φ$-risk is the mean of $H(η)$.")

    return instance.mean_of(maths("E[H(η)]"), Loss(lambda bayes, _: sides[bayes]), meaning)


@question("the surrogate risk of the score", "R_φ(f) = {result}")
def risk_of_a_score(instance: Instance, loss: Lambda, score: Expr) -> Worked[Expr]:
    """The loss need not be convex."""
    costs, population = instance.error_costs, instance.population
    distribution = population.distribution
    paid = [substitute(loss.expr, SCORE, way * score) for way in (-1, 1)]
    # One class at a time, so that the kinks of its loss need not be compared with those of the other.
    terms = zip((costs.at_zero, costs.at_one), paid, strict=True)
    means = [population.expect(cost * own * population.posterior(label)) for label, (cost, own) in enumerate(terms)]
    infinite = sum_of_means((mean.value for mean in means), loss.expr).is_infinite
    mean = next(own for own in means if own.value.is_infinite) if infinite else Mean.added(means[::-1])

    def steps() -> Iterator[Block]:
        phi = loss.expr.xreplace({SCORE: ARGUMENT})
        if isinstance(distribution, TableDistribution):
            yield step("The loss is $φ({z}) = {phi}$, and the table gives the score $f$.", z=ARGUMENT, phi=phi)
            columns = zip(*(distribution.extremes(own) for own in (score, *paid[::-1])), strict=True)
            yield Table(
                ["point", "$f$", "$φ(f)$", "$φ(−f)$"], [[row[0].point, *(c.value for c in row)] for row in columns]
            )
        else:
            text = "The loss is $φ({z}) = {phi}$, and the score is $f({x}) = {score}$."
            yield step(text, z=ARGUMENT, phi=phi, x=list(distribution.features), score=score)
        yield from mean_is(
            "A point pays $φ(f)$ if its label is $⊕$, and $φ(−f)$ if it is $⊖$"
            f"{'' if costs.is_plain else ', times the cost of missing that label'}. So the $φ$-risk is",
            maths("R_φ(f) = E[{paid}]", paid=on_average(costs, "φ(f)", "φ(−f)")),
            mean,
        )

    return Worked(mean.value, steps)

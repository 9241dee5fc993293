"""The risk of k nearest neighbours, in the limit of a large sample."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from math import comb

from flint import fmpq_poly
from sympy import Add, Expr, S, binomial

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.polynomials import from_polynomial
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.means import written_out
from marginsym.narration.wording import on_average
from marginsym.probability.statistic import ETA, Loss
from marginsym.problems.instance import Instance
from marginsym.questions.question import question
from marginsym.steps import Block, Letter, Worked, joined, maths, step
from marginsym.steps.phrases import chain, times

# The loss is a polynomial in eta of degree k + 1, which is integrated exactly.
MAX_NEIGHBOURS = 199
# With more, the binomial probabilities are not written out one by one.
_MOST_WRITTEN = 5
_VOTES = Letter("j", "number of votes", integer=True)


def neighbour_count(k: Expr) -> int:
    if symbols_of(k):
        raise Unsupported(f"the risk of nearest neighbours has no formula in {brief(k)}; give k a value")
    if not (k.is_Integer and k.p > 0 and k.p % 2):
        raise InvalidInput(f"k must be a positive odd integer, so that a vote cannot tie, but it is {brief(k)}")
    if k > MAX_NEIGHBOURS:
        raise Unsupported(f"k = {k} is past the limit of {MAX_NEIGHBOURS} neighbours")
    return int(k)


@question("the limiting risk", of_the_margin=True, variable="k", has_routes=True)
def knn_risk(instance: Instance, k: Expr) -> Worked[Expr]:
    """The vote is a plain majority, whatever the costs. They price its errors."""
    count = neighbour_count(k)
    instance.require_labels_as_actions()
    if count == 1 and not (instance.costs and instance.losses.prices_errors_only):
        return instance.off_the_route(_of_the_nearest(instance))
    return _of_a_majority(instance, count)


def _of_the_nearest(instance: Instance) -> Worked[Expr]:
    """For any labels. A point and its neighbour draw theirs independently from the same posteriors."""
    population, losses = instance.population, instance.losses
    usual = losses.usual_costs[0] if len(set(losses.usual_costs)) == 1 else S.Zero
    weights = [population.weights[losses.labels.index(action)] for action in losses.actions]
    rows = ([(cost - usual) * own for cost, own in zip(row, population.weights, strict=True)] for row in losses.rows)
    paid = Add(*(own * Add(*row) for own, row in zip(weights, rows, strict=True))) / population.total**2
    mean = population.expect(paid, bounded=True)
    value = tidy(usual + mean.value)

    def steps() -> Iterator[Block]:
        yield step(
            "As the sample grows, the nearest neighbour of a point tends to that point, so its label is drawn from the "
            "same posteriors, independently of the point's own label."
        )
        formula = maths("1 − E[Σ_k η_k²]" if losses.is_zero_one else "E[Σ_(a, k) L(a, k) η_a η_k]")
        working = written_out(replace(mean, value=value), usual)
        yield step("So the risk tends to", "{risk}.", risk=chain(maths('R_(1"NN")'), formula, working, value))

    return Worked(value, steps)


def _chances_of_votes(k: int, votes: range) -> str:
    """The template for a sum of binomial probabilities, in brackets."""

    def power(base: str, n: int) -> str:
        return "" if n == 0 else base if n == 1 else f"{base}^({n})"

    terms = (f"{comb(k, j) if 0 < j < k else ''}{power('η', j)}{power('(1 − η)', k - j)}" for j in votes)
    return f"[{' + '.join(terms)}]"


def _of_a_majority(instance: Instance, k: int) -> Worked[Expr]:
    costs, eta = instance.error_costs, fmpq_poly([0, 1])
    majority = sum(comb(k, ones) * eta**ones * (1 - eta) ** (k - ones) for ones in range(k // 2 + 1, k + 1))
    missed, false_alarm = (from_polynomial(poly, ETA) for poly in (eta * (1 - majority), (1 - eta) * majority))
    loss = costs.at_one * missed + costs.at_zero * false_alarm
    name = maths('R_({k}"NN")', k=k)

    def meaning() -> Iterator[Block]:
        if k == 1:
            yield step(
                "As the sample grows, the nearest neighbour of a point tends to that point, so its label is $⊕$ with "
                "probability $η$, independently of the point's own label. The rule errs where the two labels differ."
            )
            lead = "That has the probability" if costs.is_plain else "That costs on average"
            paid, shown = on_average(costs, "(1 − η)", "η"), times(costs.slope, maths("η(1 − η)"))
        else:
            yield step(
                "As the sample grows, the ${k}$ nearest neighbours of a point tend to that point, so the number $B$ of "
                "their votes for $⊕$ is binomial, with ${k}$ trials and the probability $η$, and independent of the "
                "point's own label.",
                k=k,
            )
            lead = "So the majority" + (" errs with probability" if costs.is_plain else "'s errors cost on average")
            paid, shown = on_average(costs, f"P(B ≤ {k // 2})", f"P(B ≥ {k // 2 + 1})"), tidy(loss)
            if k <= _MOST_WRITTEN:
                few, many = (_chances_of_votes(k, own) for own in (range(k // 2 + 1), range(k // 2 + 1, k + 1)))
                paid = joined(" = ", [paid, on_average(costs, few, many)])
            else:
                yield step(
                    "For ${j} = 0, …, {k}$, we have $P(B = {j}) = {ways}η^{j} (1 − η)^({k} − {j})$.",
                    ways=binomial(k, _VOTES),
                    k=k,
                    j=_VOTES,
                )
        yield step(lead, "{paid} = {loss}.", paid=paid, loss=shown)
        yield step("The limiting risk ${name}$ is the mean of that.", name=name)

    return instance.mean_of(name, Loss(lambda _, __: loss), meaning)

"""Cover and Hart's bounds on the limiting risk of the nearest neighbour."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import S

from marginsym.exact.forms.tidy import tidy
from marginsym.problems.instance import Instance
from marginsym.questions import neighbours, risks
from marginsym.steps import Block, Evaluated, Role, Worked, step
from marginsym.theorems.losses import zero_one_loss
from marginsym.theorems.record import Conclusion, Convention, Theorem

_LIMIT = 'R_(1"NN")'


def _statement(words: Convention) -> Iterator[Block]:
    yield words.step(
        "Let ${X}$ lie in a Euclidean space, and let the label $Y$ take $K ≥ 2$ values, with the posteriors "
        "$η_k({x}) = P(Y = k | {X} = {x})$. Let each error cost $1$, and let $R(g^*)$ be the Bayes risk. Predict the "
        "label of the nearest of $n$ independent sample points, chosen at random if several are equally near. As "
        f"$n → ∞$, the probability of an error tends to ${_LIMIT} = 1 − E[Σ_k η_k({{X}})^2]$, and",
        f"R(g^*) ≤ {_LIMIT} ≤ R(g^*)·(2 − K/(K − 1)·R(g^*)).",
    )


def _proof(words: Convention) -> Iterator[Block]:
    yield words.step(
        "Let ${X}′$ be the nearest neighbour of ${X}$ among ${X}_1, …, {X}_n$. Given all these points, the labels of "
        "${X}$ and ${X}′$ are independent, so they differ with probability",
        "1 − Σ_k η_k({X})·η_k({X}′).",
    )
    yield words.step(
        "For the limit, it is therefore enough that $E[|η_k({X}′) − η_k({X})|] → 0$. Almost surely, every ball around "
        "${X}$ has positive probability, and so holds a sample point in the end. Thus ${X}′ → {X}$, and by dominated "
        "convergence $E[|f({X}′) − f({X})|] → 0$ for every bounded continuous $f$."
    )
    yield words.step(
        "A posterior need not be continuous, so we use Stone's argument. Cover the space by $N$ cones with their tips "
        "at ${X}$, so narrow that two directions in one cone make an angle below $π/3$. Of two points other than the "
        "tip in one cone, one that is at least as far from ${X}$ as the other is strictly nearer to that other than to "
        "${X}$. So, among all $n + 1$ points, at most one in each cone has ${X}$ as a nearest neighbour. If $m$ sample "
        "points coincide with ${X}$, each chooses it with probability $1/m$. In the mean, then, at most $N + 1$ points "
        "choose ${X}$. Exchanging ${X}$ with each ${X}_i$ in turn gives, for any $h ≥ 0$,",
        'E[h({X}′)] = Σ_i E[h({X}_i)·𝟙{{{X} " chooses " {X}_i}}] = Σ_i E[h({X})·𝟙{{{X}_i " chooses " {X}}}] '
        "≤ (N + 1)·E[h({X})].",
    ).that(Role.OPENS_PARAGRAPH)
    yield words.step(
        "Given $ε > 0$, there is a bounded continuous $f$ with $E[|η_k({X}) − f({X})|] ≤ ε$. With $h = |η_k − f|$, the "
        "triangle inequality gives",
        "E[|η_k({X}′) − η_k({X})|] ≤ (N + 1)ε + E[|f({X}′) − f({X})|] + ε.",
    )
    yield step("The middle term tends to $0$, and $ε$ is arbitrary, which proves the limit.")
    yield words.step(
        "For the bounds, let $r = 1 − max_k η_k$ be the least conditional risk, so that $R(g^*) = E[r]$. The "
        "posteriors have the sum $1$, so $Σ_k η_k^2 ≤ max_k η_k = 1 − r$, and taking means gives the lower bound. The "
        "$K − 1$ posteriors beside the largest have the sum $r$, so by the Cauchy–Schwarz inequality their squares add "
        "up to at least $r^2/(K − 1)$. Hence",
        "1 − Σ_k η_k^2 ≤ 1 − (1 − r)^2 − r^2/(K − 1) = 2r − K/(K − 1)·r^2.",
    ).that(Role.OPENS_PARAGRAPH)
    yield step("Taking means, with $E[r^2] ≥ E[r]^2$, gives the upper bound. $□$")


def _bounds(instance: Instance) -> Conclusion:
    least, limit = risks.bayes_risk(instance), neighbours.knn_risk(instance, k=S.One)
    count = len(instance.losses.labels)
    upper = tidy(least.result * (2 - count * least.result / (count - 1)))

    def steps() -> Iterator[Block]:
        yield from least.steps()
        yield step(
            f"With $K = {{K}}$, the theorem puts ${_LIMIT}$ between ${{low}}$ and ${{high}}$.",
            K=count,
            low=Evaluated(least.result),
            high=Evaluated(upper),
        )
        yield from limit.steps()

    return Worked([least.result, limit.result], steps)


COVER_HART = Theorem("Cover and Hart", _statement, _proof, lambda instance: [zero_one_loss(instance.losses)], _bounds)

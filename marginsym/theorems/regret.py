"""What the wrong decision loses: at one point, and on average."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import S

from marginsym.exact.forms.tidy import tidy
from marginsym.narration.wording import margin_definition
from marginsym.probability.statistic import ETA, Loss
from marginsym.problems.instance import Instance
from marginsym.questions import risks
from marginsym.steps import Block, Worked, maths, step
from marginsym.steps.phrases import chain, times
from marginsym.theorems.losses import labels_are_the_actions, two_labels, zero_one_loss
from marginsym.theorems.record import Conclusion, Convention, Theorem

TWO_LABELS = "Let the label $Y$ be $⊖$ or $⊕$, and $η({x}) = P(Y = ⊕ | {X} = {x})$."


def _least_risk(half: bool) -> str:
    return "½ − M" if half else "(1 − M)/2"


def _conditional_statement(words: Convention) -> Iterator[Block]:
    yield words.step(
        TWO_LABELS + " Let each error cost $1$, and let ${margin}$ be the margin. At each point, the Bayes rule $g^*$, "
        "which predicts $⊕$ where $η ≥ ½$ and $⊖$ elsewhere, has the least conditional risk, namely",
        f"min(η, 1 − η) = {_least_risk(words.half)},",
    )
    yield words.step("and the other label has the regret ${regret}$: its conditional risk is larger by that much.")


def _conditional_proof(words: Convention) -> Iterator[Block]:
    yield words.step(
        "Given ${X} = {x}$, predicting $⊕$ errs with probability $1 − η$, and predicting $⊖$ with probability $η$. "
        "These are the two conditional risks. Since $1 − η ≤ η$ exactly where $η ≥ ½$, the rule $g^*$ takes the "
        "smaller one. Their sum is $1$, and the larger exceeds the smaller by",
        "|η − (1 − η)| = |2η − 1| = {regret},",
    )
    yield words.step(
        "which is the regret of the other label. Of two numbers with the sum $1$ and the difference ${regret}$, the "
        f"smaller is ${_least_risk(words.half)}$. $□$"
    )


def _mean_margin(instance: Instance) -> Conclusion:
    """The Bayes risk by way of E[M]."""
    least = risks.bayes_risk(instance)
    if instance.costs is None:
        return Worked([least.result], least.steps)
    geometry, is_half = instance.geometry, instance.margin_scale is not S.One
    signed = geometry.cut.signed_margin(ETA)
    mean = geometry.expectation(Loss(lambda side, _: (2 * side - 1) * signed), maths("E[M]"))
    formula = maths(_least_risk(is_half).replace("M", "E[M]"))

    def steps() -> Iterator[Block]:
        yield from geometry.bayes_region().steps()
        yield step(
            "To average the least conditional risk, we need the mean of ${M}$.", M=margin_definition(geometry.cut)
        )
        yield from mean.steps()
        yield step("So the Bayes risk is", "{risk}.", risk=chain(maths("R(g^*)"), formula, least.result))

    return Worked([least.result], steps)


CONDITIONAL_REGRET = Theorem(
    "conditional risk and regret",
    _conditional_statement,
    _conditional_proof,
    lambda instance: [two_labels(instance.losses), zero_one_loss(instance.losses)],
    _mean_margin,
)


def _excess_statement(words: Convention) -> Iterator[Block]:
    margin = (
        "Let $r_0({x})$ and $r_1({x})$ be the mean costs of predicting $⊖$ and $⊕$, given ${X} = {x}$. The Bayes rule "
        f"$g^*$ takes the smaller, and the margin $M$ is {words.halved}$|r_1 − r_0|$."
        if words.costs
        else "Let each error cost $1$. The Bayes rule $g^*$ predicts $⊕$ where $η ≥ ½$, and the margin is ${margin}$."
    )
    yield words.step(
        f"{TWO_LABELS} Let these two labels be the only actions. {margin} Then the risk $R(g)$ of any rule $g$, which "
        "is its mean cost, satisfies",
        f"R(g) − R(g^*) = {'2' * words.half}E[M·𝟙{{{{g({{X}}) ≠ g^*({{X}})}}}}],",
    )
    yield step("so that no rule does better than $g^*$, and a disagreement at a tie, where $M = 0$, costs nothing.")


def _excess_proof(words: Convention) -> Iterator[Block]:
    risks_are = "" if words.costs else "Given ${X} = {x}$, predicting $⊖$ errs with probability $r_0 = η$, and "
    risks_are += "" if words.costs else "predicting $⊕$ with probability $r_1 = 1 − η$. "
    yield words.step(
        risks_are
        + "Write $r_g({x})$ for the one of $r_0({x})$ and $r_1({x})$ that belongs to the prediction $g({x})$. "
        "Conditioning on ${X}$ gives $R(g) = E[r_g({X})]$. Where $g = g^*$, the two rules have the same conditional "
        "risk. Elsewhere $g$ takes the only other action, and $g^*$ takes the better one, so the difference is "
        "$|r_1 − r_0| = {regret}$. At every point, then,",
        "r_g − r_(g^*) = {regret}·𝟙{{g ≠ g^*}}.",
    )
    yield words.step("Taking the mean over ${X}$ gives the identity. $□$")


def _cost_of_a_constant_rule(instance: Instance) -> Conclusion:
    if instance.costs is None:
        least = risks.bayes_risk(instance)
        return Worked([least.result], least.steps)
    geometry, signed = instance.geometry, instance.costs.signed_margin(ETA)
    excess = geometry.expectation(Loss(lambda side, _: tidy((side - 1) * signed)), maths("R(g) − R(g^*)"))

    def steps() -> Iterator[Block]:
        yield from geometry.bayes_region().steps()
        yield step(
            "The margin is ${M}$. For instance, the rule $g$ that always predicts $⊕$ disagrees with $g^*$ where "
            "$η < {level}$, so its excess risk is ${mean}$.",
            M=margin_definition(geometry.cut),
            level=geometry.cut.threshold,
            mean=times(1 / instance.margin_scale, maths("E[M·𝟙{{η < {level}}}]", level=geometry.cut.threshold)),
        )
        yield from excess.steps()

    return Worked([excess.result], steps)


def _with_other_actions(instance: Instance) -> Conclusion:
    remark = (
        "The proof only needs that there are two actions, so the identity happens to hold."
        if len(instance.losses.actions) == 2
        else "With more actions, a rule that leaves the best one loses at least what the second best does. So the "
        "right side is still a lower bound on the excess risk."
    )
    return Worked([], lambda: [step(remark)] * (len(instance.losses.actions) > 1))


EXCESS_RISK = Theorem(
    "excess risk",
    _excess_statement,
    _excess_proof,
    lambda instance: [two_labels(instance.losses), labels_are_the_actions(instance.losses)],
    _cost_of_a_constant_rule,
    _with_other_actions,
)

"""Decisions and risks at one value of eta."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Expr, Max, S

from marginsym.answering import explainable
from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.given import exact, exact_expression
from marginsym.exact.signs.sign import is_infinite, known_sign, sign
from marginsym.narration.wording import costs_and_threshold
from marginsym.probability.cut import Cut
from marginsym.probability.indicators import LABELS
from marginsym.steps import Block, Maths, Worked, maths, step
from marginsym.steps.phrases import chain


@explainable
def bayes_decision(eta: object, *, false_positive_cost: object = 1, false_negative_cost: object = 1) -> Worked[Expr]:
    """The label of least conditional risk: 1 where eta >= 1/2 or, with costs, their threshold, and otherwise 0.

    >>> bayes_decision(0.73), bayes_decision(0.5), bayes_decision(0.2), bayes_decision(0.4, false_negative_cost=2)
    (1, 1, 0, 1)
    """
    value, costs = _probability(eta), _costs(false_positive_cost, false_negative_cost)
    excess = value - costs.threshold
    way = known_sign(excess) if symbols_of(excess) else sign(excess)
    label = build.cases([(S.One, value >= costs.threshold), (S.Zero, S.true)]) if way is None else S(int(way >= 0))
    level = maths("½") if costs.is_plain else costs.threshold
    if way is None:
        verdict = step(f"{_given(value)}, its decision is", "{label}.", eta=value, label=label)
    else:
        text = f"Here $η = {{eta}} {'≥' if way >= 0 else '<'} {{level}}$, so it predicts ${'⊕' if way >= 0 else '⊖'}$."
        verdict = step(text, eta=value, level=level)
    rule = step(
        "The Bayes rule predicts $⊕$ if that label has a probability $η ≥ {level}$, and $⊖$ otherwise.", level=level
    )
    return Worked(label, lambda: (*_cost_steps(costs), rule, verdict))


@explainable
def conditional_risk(
    eta: object, label: object, *, false_positive_cost: object = 1, false_negative_cost: object = 1
) -> Worked[Expr]:
    """The mean cost where P(Y=1) is `eta`, if `label` is predicted: 1, or 0 or -1 for the other class.

    >>> conditional_risk(0.73, 1), conditional_risk(0.73, -1), conditional_risk(0.25, 0, false_negative_cost=2)
    (27/100, 73/100, 1/2)
    """
    value, predicted, costs = _probability(eta), _label(label), _costs(false_positive_cost, false_negative_cost)
    risk = _risks(costs, value)[predicted]
    mine, other = "⊕⊖" if predicted else "⊖⊕"
    outcome = "this has the probability" if costs.is_plain else "it costs on average"
    text = f"Predicting ${mine}$ is wrong when the label is ${other}$. {_given(value)}, {outcome}"
    working = _worked_out(_risk_templates(costs)[predicted], costs, value, risk)
    return Worked(risk, lambda: (*_cost_steps(costs), step(text, "{value}.", eta=value, value=working)))


@explainable
def conditional_regret(
    eta: object, label: object, *, false_positive_cost: object = 1, false_negative_cost: object = 1
) -> Worked[Expr]:
    """The conditional risk of `label` less that of the Bayes decision: the margin if they differ.

    >>> conditional_regret(0.73, -1), conditional_regret(0.73, 1)
    (23/50, 0)
    """
    value, predicted, costs = _probability(eta), _label(label), _costs(false_positive_cost, false_negative_cost)
    dearer = (1 - 2 * predicted) * costs.signed_margin(value)
    regret = Max(0, dearer) if symbols_of(dearer) else dearer if sign(dearer) > 0 else S.Zero
    risks = _risk_templates(costs)
    least, own = f"min({risks[0]}, {risks[1]})", "(1 − η)" if predicted and costs.is_plain else risks[predicted]
    text = (
        f"The regret of predicting ${'⊖⊕'[predicted]}$ is its "
        f"{'probability of error' if costs.is_plain else 'mean cost'} "
        f"less that of the Bayes decision, which is ${least}$. {_given(value)}, this is"
    )
    working = _worked_out(f"{own} − {least}", costs, value, regret)
    if not any(map(symbols_of, prices := _risks(costs, value))):
        lower = prices[1 - predicted] if regret is not S.Zero else prices[predicted]
        difference = maths("{own} − {lower}", own=prices[predicted], lower=lower)
        working = chain(maths(f"{own} − {least}", a=costs.at_zero, b=costs.at_one), difference, regret)
    told = step(text, "{value}.", eta=value, value=working, a=costs.at_zero, b=costs.at_one)
    return Worked(regret, lambda: (*_cost_steps(costs), told))


def _costs(false_positive: object, false_negative: object) -> Cut:
    given = {"false_positive_cost": false_positive, "false_negative_cost": false_negative}
    found = [exact_expression(cost, name) for name, cost in given.items()]
    for name, cost in zip(given, found, strict=True):
        if is_infinite(cost) or known_sign(cost) in (-1, 0):
            raise InvalidInput(f"{name} must be positive and finite, but it is {brief(cost)}")
    return Cut(*found)


def _risks(costs: Cut, eta: Expr) -> tuple[Expr, Expr]:
    """The conditional risks of predicting 0 and of predicting 1."""
    return costs.at_one * eta, costs.at_zero * (1 - eta)


def _risk_templates(costs: Cut) -> tuple[str, str]:
    """Markup for the conditional risks of predicting 0 and 1. A false positive costs {a}, a false negative {b}."""
    return (
        "η" if costs.at_one is S.One else "{b}·η",
        "1 − η" if costs.is_plain else "(1 − η)" if costs.at_zero is S.One else "{a}·(1 − η)",
    )


def _cost_steps(costs: Cut) -> Iterator[Block]:
    """The steps that state the costs and their threshold. There are none if both costs are 1."""
    if not costs.is_plain:
        yield step("Write $η$ for the probability of the label $⊕$.")
        yield from costs_and_threshold(costs)


def _is_named_eta(value: Expr) -> bool:
    return bool(value.is_Symbol) and value.name in ("eta", "η")


def _given(value: Expr) -> str:
    equation = "$η = P(Y = ⊕)$" if _is_named_eta(value) else "$η = P(Y = ⊕) = {eta}$"
    return f"With {equation} in $[0, 1]$" if symbols_of(value) else f"With {equation}"


def _worked_out(formula: str, costs: Cut, value: Expr, result: Expr) -> Maths:
    """A formula in η, the same with the value put in if that is a step of its own, and the result."""
    prices = {"a": costs.at_zero, "b": costs.at_one}
    if _is_named_eta(value):
        return chain(maths(formula, **prices), result if "min" in formula else None)
    numbers = maths(formula.replace("η", "{eta}"), eta=value, **prices) if value.is_number and formula != "η" else None
    return chain(maths(formula, **prices), numbers, result)


def is_no_probability(value: Expr) -> bool:
    """Whether it is proved to lie outside [0, 1]. A symbol gets the benefit of the doubt."""
    decide = known_sign if symbols_of(value) else sign
    return decide(value) == -1 or decide(1 - value) == -1


def _probability(eta: object) -> Expr:
    value = exact_expression(eta, "eta")
    if is_no_probability(value):
        raise InvalidInput(f"eta must lie in [0, 1], but it is {brief(value)}")
    return value


def _label(label: object) -> int:
    found = LABELS.get(exact(label, "the label"))
    if found is None:
        raise InvalidInput(f"a label is 1, or 0 or -1 for the other class, but it is {brief(label)}")
    return found

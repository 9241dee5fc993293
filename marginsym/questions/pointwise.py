"""Decisions and risks at one value of eta."""

from __future__ import annotations

from sympy import Expr, Max, S

from marginsym.answering import explainable
from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms import build
from marginsym.exact.given import exact, exact_expression
from marginsym.exact.signs.sign import compare, known_sign, sign
from marginsym.probability.cut import Costs
from marginsym.probability.indicators import LABELS
from marginsym.steps import Maths, Worked, maths, step
from marginsym.steps.phrases import chain


@explainable
def bayes_decision(eta: object) -> Worked[Expr]:
    """The label of least conditional risk: 1 where eta >= 1/2, and otherwise 0.

    >>> bayes_decision(0.73), bayes_decision(0.5), bayes_decision(0.2)
    (1, 1, 0)
    """
    value = _probability(eta)
    way = known_sign(value - S.Half) if symbols_of(value) else compare(value, S.Half)
    label = build.cases([(S.One, value >= S.Half), (S.Zero, S.true)]) if way is None else S(int(way >= 0))
    if way is None:
        verdict = step(f"{_given(value)}, its decision is", "{label}.", eta=value, label=label)
    else:
        verdict = step(
            f"Here $η = {{eta}} {'≥' if way >= 0 else '<'} ½$, so it predicts ${'⊕' if way >= 0 else '⊖'}$.", eta=value
        )
    rule = step("The Bayes rule predicts $⊕$ if that label has a probability $η ≥ ½$, and $⊖$ otherwise.")
    return Worked(label, lambda: (rule, verdict))


@explainable
def conditional_risk(eta: object, label: object) -> Worked[Expr]:
    """The probability of an error where P(Y=1) is `eta`, if `label` is predicted: 1, or 0 or -1 for the other class.

    >>> conditional_risk(0.73, 1), conditional_risk(0.73, -1)
    (27/100, 73/100)
    """
    value, predicted = _probability(eta), _label(label)
    risk = Costs().of_predicting(predicted, value)
    mine, other, formula = ("⊕", "⊖", "1 − η") if predicted else ("⊖", "⊕", "η")
    text = f"Predicting ${mine}$ is wrong when the label is ${other}$. {_given(value)}, this has the probability"
    return Worked(risk, lambda: [step(text, "{value}.", eta=value, value=_worked_out(formula, value, risk))])


@explainable
def conditional_regret(eta: object, label: object) -> Worked[Expr]:
    """The conditional risk of `label` less that of the Bayes decision: the margin |2 eta - 1| if they differ.

    >>> conditional_regret(0.73, -1), conditional_regret(0.73, 1)
    (23/50, 0)
    """
    value, predicted = _probability(eta), _label(label)
    dearer = (1 - 2 * predicted) * Costs().signed_margin(value)
    regret = Max(0, dearer) if symbols_of(value) else dearer if sign(dearer) > 0 else S.Zero
    mine, formula = ("⊕", "(1 − η) − min(η, 1 − η)") if predicted else ("⊖", "η − min(η, 1 − η)")
    text = (
        f"The regret of predicting ${mine}$ is its probability of error less that of the Bayes decision, which is "
        f"$min(η, 1 − η)$. {_given(value)}, this is"
    )
    return Worked(regret, lambda: [step(text, "{value}.", eta=value, value=_worked_out(formula, value, regret))])


def _is_named_eta(value: Expr) -> bool:
    return bool(value.is_Symbol) and value.name in ("eta", "η")


def _given(value: Expr) -> str:
    equation = "$η = P(Y = ⊕)$" if _is_named_eta(value) else "$η = P(Y = ⊕) = {eta}$"
    return f"With {equation} in $[0, 1]$" if symbols_of(value) else f"With {equation}"


def _worked_out(formula: str, value: Expr, result: Expr) -> Maths:
    """A formula in η, the same with the value put in if that is a step of its own, and the result."""
    if _is_named_eta(value):
        return chain(maths(formula), result if "min" in formula else None)
    numbers = maths(formula.replace("η", "{eta}"), eta=value) if value.is_number and formula != "η" else None
    return chain(maths(formula), numbers, result)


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

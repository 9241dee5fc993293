"""The hypotheses that only concern the labels, the actions and what they cost."""

from __future__ import annotations

from itertools import product

from sympy import Expr, S

from marginsym.decision.losses import LossTable
from marginsym.exact.signs.sign import compare, sign
from marginsym.theorems.record import Evidence, proved, refuted


def two_labels(losses: LossTable) -> Evidence:
    if len(losses.labels) == 2:
        return proved("There are two labels.")
    return refuted(
        "There are not two labels, but ${count}$: {names}.", count=len(losses.labels), names=[*losses.labels]
    )


def labels_are_the_actions(losses: LossTable) -> Evidence:
    if others := [action for action in losses.actions if action not in losses.labels]:
        return refuted("The actions are not the labels: {action} is an action, but no label.", action=others[0])
    if missing := [label for label in losses.labels if label not in losses.actions]:
        return refuted("The actions are not the labels: {label} is a label, but no action.", label=missing[0])
    return proved("The labels are the only actions.")


def zero_one_loss(losses: LossTable) -> Evidence:
    if (actions := labels_are_the_actions(losses)).holds is S.false:
        return actions
    for action, label in product(reversed(losses.labels), losses.labels):
        if compare(cost := _cost(losses, action, label), S(int(action != label))):
            return refuted(
                "The loss is not the 0–1 loss: predicting {action} costs ${cost}$ when the label is {label}.",
                action=action,
                label=label,
                cost=cost,
            )
    return proved("The loss is the 0–1 loss.")


def errors_cost_more(losses: LossTable) -> Evidence:
    """For two labels that are the actions."""
    for label, other in (losses.labels, losses.labels[::-1]):
        right, wrong = _cost(losses, label, label), _cost(losses, other, label)
        if sign(wrong - right) <= 0:
            return refuted(
                "When the label is {label}, an error costs ${wrong}$, which is no more than the ${right}$ that the "
                "right prediction costs.",
                label=label,
                right=right,
                wrong=wrong,
            )
    return proved("In each class, an error costs more than the right prediction.")


def _cost(losses: LossTable, action: object, label: object) -> Expr:
    return losses.rows[losses.actions.index(action)][losses.labels.index(label)]

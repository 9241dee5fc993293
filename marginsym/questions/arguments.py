"""The arguments of all questions, by name. This is plain data, so that the command's help need not load SymPy."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple


class Form(Enum):
    """What an argument is, which decides how it is read."""

    # A number, or a formula in parameters.
    NUMBER = auto()
    # The same, or a symbol of its own in which the answer is a formula.
    LEVEL = auto()
    # A small whole number.
    COUNT = auto()
    FLAG = auto()
    RULE = auto()
    # A condition on the features.
    EVENT = auto()
    # A formula in the features.
    FORMULA = auto()
    LABEL = auto()
    ACTION = auto()
    # A value of the feature, or one for each feature.
    POINT = auto()
    SURROGATE_LOSS = auto()


class Argument(NamedTuple):
    """Each of the `limits` is a relation and an end that the value must meet. `needs` says the same in words."""

    form: Form
    meaning: str
    limits: tuple[tuple[str, float], ...] = ()
    needs: str = ""


POSITIVE = ((">", 0), ("<", float("inf"))), "must be positive and finite"
A_PROBABILITY = ((">=", 0), ("<=", 1)), "is a probability, so it must lie in [0, 1]"

ARGUMENTS = {
    "t": Argument(Form.LEVEL, "the level in P(M <= t)"),
    "ties": Argument(Form.FLAG, "whether the points with M = 0 count"),
    "terms": Argument(
        Form.COUNT, "the number of terms", ((">=", 1), ("<=", 20)), "must be a whole number from 1 to 20"
    ),
    "alpha": Argument(Form.NUMBER, "the exponent in Tsybakov's condition", *POSITIVE),
    "rule": Argument(Form.RULE, "where a rule predicts 1, or which action it takes where"),
    "p": Argument(Form.NUMBER, "the probability of disagreement", *A_PROBABILITY),
    "k": Argument(Form.NUMBER, "the number of neighbours"),
    "loss": Argument(Form.SURROGATE_LOSS, "hinge, exponential, logistic, squared, or a convex formula"),
    "event": Argument(Form.EVENT, "a condition on the features"),
    "f": Argument(Form.FORMULA, "a formula in the features"),
    "given": Argument(Form.LABEL, "the label of the class whose law is meant"),
    "label": Argument(Form.LABEL, "a label"),
    "action": Argument(Form.ACTION, "an action"),
    "at": Argument(Form.POINT, "a value of the feature, or one for each feature"),
}

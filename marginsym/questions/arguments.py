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
    # A formula in the features or, on finitely many points, a dict of values.
    FORMULA = auto()
    LABEL = auto()
    ACTION = auto()
    # A value of the feature, or one for each feature.
    POINT = auto()
    SURROGATE_LOSS = auto()
    NUMBERS = auto()
    # A ±1 for each point of a sample, and such a row for each of some named rules.
    SIGNS = auto()
    VOTES = auto()
    # What the question reads itself.
    TEXT = auto()
    TEXTS = auto()


class Argument(NamedTuple):
    """Each of the `limits` is a relation and an end that the value must meet. `needs` says the same in words."""

    form: Form
    meaning: str
    limits: tuple[tuple[str, float], ...] = ()
    needs: str = ""


POSITIVE = ((">", 0), ("<", float("inf"))), "must be positive and finite"
A_PROBABILITY = ((">=", 0), ("<=", 1)), "is a probability, so it must lie in [0, 1]"

OF_MODELS = {
    "t": Argument(Form.LEVEL, "the level in P(M <= t)"),
    "ties": Argument(Form.FLAG, "leave out the points with M = 0"),
    "terms": Argument(
        Form.COUNT, "the number of terms", ((">=", 1), ("<=", 20)), "must be a whole number from 1 to 20"
    ),
    "alpha": Argument(Form.NUMBER, "the exponent in Tsybakov's condition", *POSITIVE),
    "up_to": Argument(Form.NUMBER, "the largest t in Tsybakov's condition", ((">", 0),), "must be positive"),
    "eps": Argument(Form.NUMBER, "the largest error of an estimate of eta", ((">=", 0),), "must be at least 0"),
    "estimate": Argument(Form.FORMULA, "an estimate of eta, as a formula in the features"),
    "smoothness": Argument(Form.NUMBER, "the Hölder exponent of eta", *POSITIVE),
    "score": Argument(Form.FORMULA, "a score, as a formula in the features"),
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
    "u": Argument(Form.NUMBER, "the false-positive rate on the ROC curve", *A_PROBABILITY),
    "level": Argument(Form.NUMBER, "the greatest false-positive rate of a test", *A_PROBABILITY),
    "s": Argument(Form.NUMBER, "the exponent in Chernoff's bound", A_PROBABILITY[0], "must lie in [0, 1]"),
    "over": Argument(Form.TEXTS, "a symbol of the rule, over which its risk is minimised"),
}
# Those that only the functions without a model take.
OF_FUNCTIONS = {
    "eta": Argument(Form.NUMBER, "the probability of the label 1", *A_PROBABILITY),
    "false_positive_cost": Argument(Form.NUMBER, "the cost of predicting 1 when Y=0"),
    "false_negative_cost": Argument(Form.NUMBER, "the cost of predicting 0 when Y=1"),
    "n": Argument(Form.NUMBER, "the number of training points; for sample_size, its name"),
    "target": Argument(Form.NUMBER, "find the least n at which the bound is below this"),
    "d": Argument(Form.NUMBER, "the VC dimension of the rules that vote"),
    "gamma": Argument(Form.NUMBER, "the margin, in (0, 1]"),
    "delta": Argument(Form.NUMBER, "the probability that the bound fails, in (0, 1)"),
    "M": Argument(Form.NUMBER, "the vote length (default: the best)"),
    "margin_error": Argument(Form.NUMBER, "the share of training margins that are at most gamma (default: 0)"),
    "bound": Argument(Form.TEXT, "a formula in n, for sample_size"),
    "assume": Argument(Form.TEXTS, "such as '0 < delta < 1', for sample_size"),
    "size": Argument(Form.NUMBER, "the number of rules, for finite_class_bound"),
    "error": Argument(Form.NUMBER, "the training error of a single rule (default: 0)"),
    "errors": Argument(Form.NUMBERS, "the errors of AdaBoost's rounds, such as '1/4, 0.3'"),
    "margins": Argument(Form.NUMBERS, "the training margins"),
    "rounds": Argument(Form.NUMBER, "the number of AdaBoost's rounds"),
    "votes": Argument(Form.VOTES, "a weak rule, such as 'h1: + + -'"),
    "labels": Argument(Form.SIGNS, "the labels of the sample, such as '+ - -'"),
}
ARGUMENTS = OF_MODELS | OF_FUNCTIONS

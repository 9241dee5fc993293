"""What the checker must know of a question, beyond the type of its answer."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    """When an answer that differs from ours is still right."""

    # Never.
    VALUE = auto()
    # If the difference is of smaller order than the last term.
    LEADING_TERMS = auto()
    # In part, if it is larger.
    LEAST_CONSTANT = auto()
    # Never, but it may be written as n ≥ N.
    LEAST_SAMPLE = auto()
    # At a tie.
    DECISION = auto()
    # If it differs only at ties, or outside the support.
    DECISION_REGION = auto()


class Asked(NamedTuple):
    """`level` is the argument along which an answer may be right in part.

    `rivals` are the quantities of `grading.quantities` that a left-hand side must not name.
    """

    kind: Kind = Kind.VALUE
    level: str = ""
    rivals: tuple[str, ...] = ()


_OF_ONE_RULE = ("Bayes risk", "accuracy")
_ASKED = {
    "margin_cdf": Asked(level="t", rivals=("other margins", "density")),
    "margin_asymptotic": Asked(Kind.LEADING_TERMS, "t", ("other margins", "density")),
    "margin_exponent": Asked(rivals=("constant",)),
    "tsybakov_constant": Asked(Kind.LEAST_CONSTANT, rivals=("exponent",)),
    "bayes_decision": Asked(Kind.DECISION),
    "bayes_region": Asked(Kind.DECISION_REGION, rivals=("other region",)),
    "bayes_risk": Asked(rivals=("excess risk", "accuracy")),
    "risk": Asked(rivals=(*_OF_ONE_RULE, "excess risk")),
    "excess_risk": Asked(rivals=(*_OF_ONE_RULE, "risk")),
    "disagreement": Asked(rivals=(*_OF_ONE_RULE, "risk", "excess risk")),
    "knn_risk": Asked(rivals=(*_OF_ONE_RULE, "excess risk")),
    "sample_size": Asked(Kind.LEAST_SAMPLE),
    "vc_sample_size": Asked(Kind.LEAST_SAMPLE),
    "psi_transform": Asked(level="t"),
    "least_excess_risk": Asked(level="p"),
}


def asked(name: str) -> Asked:
    return _ASKED.get(name, Asked())

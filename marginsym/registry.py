"""Every public question by name, for the command, sheets and the checker.

A question is any `explainable` method of `Model` or function of the package, so a new one is found here by itself. Its
arguments and their ranges are in `questions.arguments`. It needs a row below only if a different answer can be right.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property
from inspect import Parameter, getdoc, signature
from typing import Any, NamedTuple

import marginsym
from marginsym.model import Model


class AnswerKind(Enum):
    """When an answer that differs from ours is still right."""

    # Never.
    VALUE = auto()
    # If the difference is of smaller order than the last term.
    LEADING_TERMS = auto()
    # In part, if it is larger.
    LEAST_CONSTANT = auto()
    # Never, but it may be written as n ≥ N.
    LEAST_SAMPLE = auto()
    # If it attains the same minimum.
    MINIMISER = auto()
    # At a tie.
    DECISION = auto()
    # If it differs only at ties, or outside the support.
    DECISION_REGION = auto()
    # If it differs only on edges of probability 0, or outside the support.
    REGION_OF_A_RULE = auto()
    # The same, for a formula.
    FORMULA_IN_FEATURES = auto()


REGIONS_OF_RULES = AnswerKind.DECISION_REGION, AnswerKind.REGION_OF_A_RULE


class AnswerTraits(NamedTuple):
    """`level` is the argument along which an answer may be right in part.

    `rivals` are the quantities of `grading.quantities` that a left-hand side must not name.
    """

    kind: AnswerKind = AnswerKind.VALUE
    level: str = ""
    rivals: tuple[str, ...] = ()


_OF_ONE_RULE = ("Bayes risk", "accuracy")
_TRAITS = {
    "margin_cdf": AnswerTraits(level="t", rivals=("other margins", "density")),
    "margin_asymptotic": AnswerTraits(AnswerKind.LEADING_TERMS, "t", ("other margins", "density")),
    "margin_exponent": AnswerTraits(rivals=("constant",)),
    "tsybakov_constant": AnswerTraits(AnswerKind.LEAST_CONSTANT, rivals=("exponent",)),
    "posterior": AnswerTraits(AnswerKind.FORMULA_IN_FEATURES),
    "conditional_risk": AnswerTraits(AnswerKind.FORMULA_IN_FEATURES),
    "bayes_decision": AnswerTraits(AnswerKind.DECISION),
    "bayes_region": AnswerTraits(AnswerKind.DECISION_REGION, rivals=("other region",)),
    "bayes_rule": AnswerTraits(AnswerKind.REGION_OF_A_RULE),
    "bayes_risk": AnswerTraits(rivals=("excess risk", "accuracy")),
    "risk": AnswerTraits(rivals=(*_OF_ONE_RULE, "excess risk")),
    "excess_risk": AnswerTraits(rivals=(*_OF_ONE_RULE, "risk")),
    "disagreement": AnswerTraits(rivals=(*_OF_ONE_RULE, "risk", "excess risk")),
    "knn_risk": AnswerTraits(rivals=(*_OF_ONE_RULE, "excess risk")),
    "false_positive_rate": AnswerTraits(rivals=("false negatives", "true positives")),
    "false_negative_rate": AnswerTraits(rivals=("false positives", "true positives")),
    "sample_size": AnswerTraits(AnswerKind.LEAST_SAMPLE),
    "vc_sample_size": AnswerTraits(AnswerKind.LEAST_SAMPLE),
    "psi_transform": AnswerTraits(level="t"),
    "least_excess_risk": AnswerTraits(level="p"),
    "roc": AnswerTraits(level="u"),
    "worst_excess_risk": AnswerTraits(level="eps"),
    "neyman_pearson.region": AnswerTraits(AnswerKind.REGION_OF_A_RULE),
    "best_rule.at": AnswerTraits(AnswerKind.MINIMISER),
    "minimax.region": AnswerTraits(AnswerKind.REGION_OF_A_RULE),
    "plug_in.region": AnswerTraits(AnswerKind.REGION_OF_A_RULE),
}


def traits_of(name: str, part: str | None = None) -> AnswerTraits:
    return _TRAITS.get(f"{name}.{(part or '').partition('.')[0]}") or _TRAITS.get(name, AnswerTraits())


@dataclass(frozen=True)
class PublicQuestion:
    """A function, or a method of `Model` that is not bound to one yet."""

    function: Callable[..., Any]

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def summary(self) -> str:
        """The first paragraph of its docstring."""
        return " ".join((getdoc(self.function) or "").split("\n\n")[0].split())

    @cached_property
    def arguments(self) -> Mapping[str, bool]:
        """Each argument by name, and whether it must be given."""
        return {
            name: own.default is Parameter.empty
            for name, own in signature(self.function).parameters.items()
            if name != "self" and own.kind is not Parameter.VAR_POSITIONAL
        }


@cache
def model_questions() -> Mapping[str, PublicQuestion]:
    return {name: PublicQuestion(method) for name, method in vars(Model).items() if hasattr(method, "worked")}


@cache
def function_questions() -> Mapping[str, PublicQuestion]:
    """Those that need no model. This loads all of the package."""
    public = {name: getattr(marginsym, name) for name in marginsym.__all__}
    return {name: PublicQuestion(function) for name, function in public.items() if hasattr(function, "worked")}

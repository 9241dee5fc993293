"""A whole model from its texts, each of which may use the symbols of the others."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sympy import Expr

from marginsym.errors import InvalidInput, brief
from marginsym.limits import DEFAULT_SECONDS
from marginsym.model import Model, family_of
from marginsym.posing.text import Texts
from marginsym.questions.arguments import ARGUMENTS, Form
from marginsym.reading.reader import Expected, check_comma, read, read_number
from marginsym.reading.rules import action_named

_LOSS_NAME = re.compile(r"\s*[A-Za-z]{5,}\s*")
_EXPECTED: dict[Form, Expected] = {Form.RULE: "rule", Form.EVENT: "region", Form.FORMULA: "formula"}


@dataclass(frozen=True)
class ModelReading:
    """A model, and the symbols by which to read a rule or an answer for it."""

    model: Model
    symbols: tuple[Expr, ...]


def read_problem(
    eta: str | None = None,
    laws: Sequence[str] = (),
    *,
    class0: Sequence[str] = (),
    class1: Sequence[str] = (),
    classes: Mapping[Hashable, str | Sequence[str]] | None = None,
    posteriors: Mapping[Hashable, str] | None = None,
    prior: object = None,
    table: Mapping[Hashable, Sequence[object]] | None = None,
    assume: Sequence[str] = (),
    **keywords: Any,
) -> ModelReading:
    """Read η or the posteriors with the laws of the features, or the laws in each class, or a table.

    The other keywords are those of `Model`.

    >>> read_problem("1/2 + x^2/8", ["x ~ Uniform(-1, 1)"]).model.bayes_risk()
    11/24
    """
    by_class = bool(class0 or class1 or classes)
    if eta is not None and posteriors is not None:
        raise InvalidInput("give either eta or the posteriors, but not both")
    if classes and (class0 or class1):
        raise InvalidInput("give either classes, or class0 and class1, but not both")
    formulas = eta if posteriors is None else posteriors
    if table is None:
        _check_is_whole(formulas is not None, bool(laws), bool(class0 or classes), bool(class1 or classes))
    elif by_class or formulas is not None or laws:
        raise InvalidInput("a table is a whole model, so it cannot go with eta, a law or classes")
    if not by_class and prior is not None:
        raise InvalidInput("a prior goes with class0 and class1; eta and the law of X already decide it")

    texts = Texts()

    def values(given: Any, expected: Expected = "number") -> Any:
        if isinstance(given, Mapping):
            return {name: values(own, expected) for name, own in given.items()}
        if isinstance(given, list | tuple):
            return tuple(values(own, expected) for own in given)
        return texts.value(given, expected)

    assumed = texts.assumptions(list(assume))
    pose: Callable[..., Model]
    if table is not None:
        pose = partial(Model.from_table, values(table))
    elif by_class:
        by_label = {label: texts.laws(own) for label, own in (classes or {0: class0, 1: class1}).items()}
        pose = partial(Model.from_classes, by_label, prior=values(prior))
    else:
        found = texts.laws(laws)
        pose = partial(Model if posteriors is None else Model.from_posteriors, values(formulas, "formula"), *found)
    return ModelReading(pose(assume=assumed, **values(keywords)), texts.symbols)


def _check_is_whole(has_eta: bool, has_a_law: bool, has_class0: bool, has_class1: bool) -> None:
    by_class = has_class0 or has_class1
    if by_class and (has_eta or has_a_law):
        raise InvalidInput("give either eta and a law, or class0 and class1, but not both")
    if has_class0 != has_class1:
        raise InvalidInput(f"the law in class {int(has_class0)} is missing; give both class0 and class1")
    if not by_class and not (has_eta and has_a_law):
        missing = "the law of X is missing" if has_eta else "eta is missing"
        raise InvalidInput(f"{missing}; give eta and a law such as 'x ~ Uniform(-1, 1)', or class0 and class1")


def read_argument(name: str, text: str, problem: ModelReading | None) -> object:
    """The argument of a question, by its name. A text that only the model can read is left for it.

    >>> read_argument("loss", "Hinge", None), read_argument("alpha", "0,5", None)
    ('hinge', 1/2)
    """
    form = ARGUMENTS[name].form if name in ARGUMENTS else Form.NUMBER
    if form is Form.SURROGATE_LOSS:
        return text.strip().lower() if _LOSS_NAME.fullmatch(text) else read(text).value
    if problem is not None:
        model, values = problem.model, family_of(problem.model).problem.table_values
        if form in (Form.LABEL, Form.ACTION):
            return _named(text, model.labels if form is Form.LABEL else model.actions)
        if form is Form.POINT:
            return text if values is None else _named(text, list(values))
        if form in (Form.RULE, Form.EVENT) and (values is not None or model.actions != (0, 1)):
            return text
    expected = _EXPECTED.get(form, "number")
    if expected == "number":
        check_comma(text)
    return read(text, expected, () if problem is None else problem.symbols).value


def _named(text: str, known: Sequence[Hashable]) -> Hashable:
    """An unknown name stays as it is, and the question refuses it with the known ones."""
    place = action_named(text, known)
    return text if place is None else known[place]


def read_seconds(text: str | None, name: str) -> float | None:
    """A time limit, which may be `none`.

    >>> read_seconds("1/2", "time_limit"), read_seconds("None", "time_limit")
    (0.5, None)
    """
    if text is None:
        return DEFAULT_SECONDS
    seconds = math.inf if text.strip().lower() == "none" else float(read_number(text))
    if seconds <= 0:
        raise InvalidInput(f"{name} must be a positive number of seconds or 'none', but it is {brief(text)}")
    return None if math.isinf(seconds) else seconds

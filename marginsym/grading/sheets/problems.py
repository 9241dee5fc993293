"""A whole model from its texts, each of which may use the symbols of the others."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Basic, Expr

from marginsym.errors import InvalidInput, brief
from marginsym.limits import DEFAULT_SECONDS
from marginsym.model import Model, family_of
from marginsym.problems.labelled import TableProblem
from marginsym.reading.assumptions import read_assumptions
from marginsym.reading.laws import read_laws
from marginsym.reading.reader import Expected, check_comma, read, read_number
from marginsym.reading.tables import read_labels

_LOSS_NAME = re.compile(r"\s*[A-Za-z]{5,}\s*")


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
    prior: str | None = None,
    table: Mapping[str, Sequence[str]] | None = None,
    false_positive_cost: str | None = None,
    false_negative_cost: str | None = None,
    assume: Sequence[str] = (),
    time_limit: float | None = DEFAULT_SECONDS,
) -> ModelReading:
    """Read η with the laws of the features, or the laws in each class, or a table of (probability, η) pairs.

    >>> read_problem("1/2 + x^2/8", ["x ~ Uniform(-1, 1)"]).model.bayes_risk()
    11/24
    """
    by_class = bool(class0 or class1)
    if table is None:
        _check_is_whole(eta, laws, class0, class1)
    elif by_class or eta is not None or laws:
        raise InvalidInput("a table is a whole model, so it cannot go with eta, a law or classes")
    if not by_class and prior is not None:
        raise InvalidInput("a prior goes with class0 and class1; eta and the law of X already decide it")

    assumed = read_assumptions(assume)
    symbols: tuple[Expr, ...] = assumed.symbols
    groups = []
    for texts in (class0, class1) if by_class else (laws,):
        found = read_laws(texts, symbols)
        groups.append(list(found.laws))
        symbols = found.symbols

    def value(text: str, expected: Expected = "number") -> Basic:
        nonlocal symbols
        if expected == "number":
            check_comma(text)
        reading = read(text, expected, symbols)
        symbols += reading.new_symbols
        return reading.value

    formula = None if eta is None else value(eta, "formula")
    rows = {label: tuple(map(value, pair)) for label, pair in (table or {}).items()}
    numbers = {"prior": prior, "false_positive_cost": false_positive_cost, "false_negative_cost": false_negative_cost}
    keywords: dict[str, Any] = {name: value(text) for name, text in numbers.items() if text is not None}
    keywords |= {"assume": assumed.condition, "time_limit": time_limit}
    if table is not None:
        return ModelReading(Model.from_table(rows, **keywords), symbols)
    if by_class:
        return ModelReading(Model.from_classes(groups[0], groups[1], **keywords), symbols)
    return ModelReading(Model(formula, *groups[0], **keywords), symbols)


def _check_is_whole(eta: str | None, laws: Sequence[str], class0: Sequence[str], class1: Sequence[str]) -> None:
    by_class = bool(class0 or class1)
    if by_class and (eta is not None or laws):
        raise InvalidInput("give either eta and a law, or class0 and class1, but not both")
    if by_class and not (class0 and class1):
        raise InvalidInput(f"the law in class {int(bool(class0))} is missing; give both class0 and class1")
    if not by_class and (eta is None or not laws):
        missing = "eta is missing" if eta is None else "the law of X is missing"
        raise InvalidInput(f"{missing}; give eta and a law such as 'x ~ Uniform(-1, 1)', or class0 and class1")


def read_argument(name: str, text: str, problem: ModelReading | None) -> object:
    """The argument of a question, by its name: a rule, a loss or a number.

    >>> read_argument("loss", "Hinge", None), read_argument("alpha", "0,5", None)
    ('hinge', 1/2)
    """
    if name == "loss":
        return text.strip().lower() if _LOSS_NAME.fullmatch(text) else read(text).value
    if name == "rule" and problem is not None and isinstance(family_of(problem.model).problem, TableProblem):
        return read_labels(text, problem.model.eta)
    if name != "rule":
        check_comma(text)
    return read(text, "rule" if name == "rule" else "number", () if problem is None else problem.symbols).value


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

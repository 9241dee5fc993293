"""A whole model from its texts, each of which may use the symbols of the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sympy import Expr

from marginsym.errors import InvalidInput
from marginsym.limits import DEFAULT_SECONDS
from marginsym.reading.assumptions import read_assumptions
from marginsym.reading.laws import read_laws
from marginsym.reading.reader import Expected, read

if TYPE_CHECKING:
    from marginsym.model import Model


@dataclass(frozen=True)
class Problem:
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
    false_positive_cost: str | None = None,
    false_negative_cost: str | None = None,
    assume: Sequence[str] = (),
    time_limit: float | None = DEFAULT_SECONDS,
) -> Problem:
    """Read η with the laws of the features, or else the laws in each class.

    >>> read_problem("1/2 + x^2/8", ["x ~ Uniform(-1, 1)"]).model.bayes_risk()
    11/24
    """
    by_class = bool(class0 or class1)
    if by_class and (eta is not None or laws):
        raise InvalidInput("give either eta and a law, or class0 and class1, but not both")
    if by_class and not (class0 and class1):
        raise InvalidInput(f"the law in class {int(bool(class0))} is missing; give both class0 and class1")
    if not by_class and (eta is None or not laws):
        missing = "eta is missing" if eta is None else "the law of X is missing"
        raise InvalidInput(f"{missing}; give eta and a law such as 'x ~ Uniform(-1, 1)', or class0 and class1")
    if not by_class and prior is not None:
        raise InvalidInput("a prior goes with class0 and class1; eta and the law of X already decide it")

    # Only here is the engine needed, so that reading a number does not load it.
    from marginsym.model import Model

    assumed = read_assumptions(assume)
    symbols: tuple[Expr, ...] = assumed.symbols
    groups = []
    for texts in (class0, class1) if by_class else (laws,):
        found = read_laws(texts, symbols)
        groups.append(list(found.laws))
        symbols = found.symbols
    values = {}
    numbers = {"prior": prior, "false_positive_cost": false_positive_cost, "false_negative_cost": false_negative_cost}
    for name, text in {"eta": eta, **numbers}.items():
        if text is not None:
            expected: Expected = "number" if name in numbers else "formula"
            reading = read(text, expected, symbols)
            values[name] = reading.value
            symbols += reading.new_symbols
    keywords = {"assume": assumed.condition, "time_limit": time_limit}
    if by_class:
        return Problem(Model.from_classes(groups[0], groups[1], **values, **keywords), symbols)
    return Problem(Model(values.pop("eta"), *groups[0], **values, **keywords), symbols)

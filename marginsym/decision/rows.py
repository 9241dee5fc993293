"""The points of a finite model, with eta at each."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from sympy import Expr, S

from marginsym.errors import InvalidInput, brief, brief_list
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.given import exact
from marginsym.exact.signs.sign import compare, sign
from marginsym.probability.distribution import Region
from marginsym.probability.indicators import label_of, no_label
from marginsym.probability.messages import shown
from marginsym.probability.table.distribution import TableDistribution
from marginsym.probability.table.evaluate import Value, unpacked
from marginsym.steps import Block, Letter


class Row(NamedTuple):
    """A point of the support."""

    value: Hashable
    mass: Expr
    eta: Expr


@dataclass(frozen=True)
class FiniteSupport:
    """The support of a labelled table or of several finite features, with a statistic's value in each row.

    `name` stands for a point in a formula, and `predictions` gives a rule's label, 0 or 1, in each row.
    """

    rows: Sequence[Row]
    as_set: Callable[[list[Any]], Region]
    predictions: Callable[[Any], list[int]]
    introduction: Callable[[], Iterable[Block]] = tuple
    name: object = Letter("x")
    # If the rows are many: the few values of a statistic that has the same law of eta, by which the steps go.
    coarser: Callable[[], FiniteSupport | None] = lambda: None

    @classmethod
    def of(cls, table: TableDistribution, statistic: Expr) -> FiniteSupport:
        pairs = zip(table.points, table.values(statistic, name="eta"), strict=True)
        rows = [Row(point.value, unpacked(point.mass), _plain(value)) for point, value in pairs]
        return cls(rows, table.as_set, partial(predictions, table))


def _plain(value: Value) -> Expr:
    return tidy(value) if isinstance(value, Expr) else unpacked(value)


def predictions(table: TableDistribution, rule: Any) -> list[int]:
    """A rule is the values at which it predicts 1, a dict, or a set, condition or formula in the features."""
    if isinstance(rule, frozenset):
        return [int(point.value in rule) for point in table.points]
    if isinstance(rule, Mapping):
        if missing := [point.value for point in table.points if point.value not in rule]:
            raise InvalidInput(f"the rule gives no label for {brief_list(missing)}")
        return [label_in_row(rule[point.value], point.value) for point in table.points]
    pairs = zip(table.values(rule, name="the rule"), table.points, strict=True)
    return [label_in_row(unpacked(value), point.value) for value, point in pairs]


def check_eta(row: Row, name: str = "eta") -> None:
    if sign(row.eta) < 0 or compare(row.eta, S.One) > 0:
        raise InvalidInput(f"{name} must lie in [0, 1], but at {brief(repr(row.value))} it is {shown(row.eta)}")


def label_in_row(prediction: object, value: Hashable) -> int:
    """The label that a prediction means, which may be a Python object too."""
    if type(prediction) is int and -1 <= prediction <= 1:
        return max(prediction, 0)
    if isinstance(prediction, str):
        raise no_label(brief(repr(prediction)), f"at {brief(repr(value))}")
    return label_of(exact(prediction, "a label in the rule"), lambda: f"at {brief(repr(value))}")

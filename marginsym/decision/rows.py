"""The points of a finite model, and what its two kinds must say of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Protocol

from sympy import Expr, S

from marginsym.errors import InvalidInput, brief
from marginsym.exact.given import exact
from marginsym.exact.signs.sign import compare, sign
from marginsym.probability.indicators import label_of, no_label
from marginsym.probability.messages import shown
from marginsym.probability.statistic import Region
from marginsym.steps import Block


class Row(NamedTuple):
    """A point of the support."""

    value: Hashable
    mass: Expr
    eta: Expr


class Points(Protocol):
    """The support of a labelled table, or of several finite features."""

    rows: Sequence[Row]
    # What stands for a point in a formula.
    name: object

    def introduction(self) -> Iterable[Block]: ...

    def as_set(self, values: Sequence[Hashable]) -> Region: ...

    def predictions(self, rule: object) -> list[int]:
        """The rule's label, 0 or 1, in each row."""


def check_eta(row: Row) -> None:
    if sign(row.eta) < 0 or compare(row.eta, S.One) > 0:
        raise InvalidInput(f"eta must lie in [0, 1], but at {brief(repr(row.value))} it is {shown(row.eta)}")


def label_in_row(prediction: object, value: Hashable) -> int:
    """The label that a prediction means, which may be a Python object too."""
    if type(prediction) is int and -1 <= prediction <= 1:
        return max(prediction, 0)
    if isinstance(prediction, str):
        raise no_label(brief(repr(prediction)), f"at {brief(repr(value))}")
    return label_of(exact(prediction, "a label in the rule"), lambda: f"at {brief(repr(value))}")

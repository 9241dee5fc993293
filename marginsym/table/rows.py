"""The points of a finite model, and what its two kinds must say of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Protocol

from mpmath import nstr
from sympy import Expr, S

from marginsym.errors import InvalidInput, brief
from marginsym.exact.balls.implicit import approximate
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.geometry.base import Region
from marginsym.geometry.costs import LABELS
from marginsym.steps import Block

_LONGEST_BITS = 200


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


def label_of(prediction: object, value: Hashable) -> int:
    if type(prediction) is int and -1 <= prediction <= 1:
        return max(prediction, 0)
    found = None if isinstance(prediction, str) else LABELS.get(exact(prediction, "a label in the rule"))
    if found is None:
        raise InvalidInput(
            f"a rule takes the values 0 and 1, or -1 and 1, but at {brief(repr(value))} it is {brief(repr(prediction))}"
        )
    return found


def shown(number: Expr) -> str:
    """A number in a message, with a decimal where it is hard to read."""
    if symbols_of(number) or is_infinite(number) or (number.is_Rational and number.q <= 1000):
        return brief(number)
    decimal = f"about {nstr(approximate(number, {}, 80), 20)}"
    return decimal if number.is_Rational and number.q.bit_length() > _LONGEST_BITS else f"{brief(number)}, {decimal}"

"""A call that poses a model, without text or floats. It is what a pickle holds, and what `subs` changes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sympy import And, Expr, S
from sympy.logic.boolalg import Boolean

from marginsym.decision.losses import LossTable
from marginsym.errors import InvalidInput, brief, brief_list
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact, exact_expression
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.limits import DEFAULT_SECONDS
from marginsym.posing.text import Texts

BINARY = 0, 1
_COSTS = "false_positive_cost", "false_negative_cost"


@dataclass(frozen=True)
class Options:
    """The keywords of every way to pose a model."""

    false_positive_cost: Any = None
    false_negative_cost: Any = None
    loss: Any = None
    reject_cost: Any = None
    half_margin: bool = False
    assume: Any = True
    time_limit: float | None = DEFAULT_SECONDS

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Options:
        if not keywords:
            return _UNSET
        if unknown := keywords.keys() - cls.__dataclass_fields__:
            raise TypeError(f"a model got an unexpected keyword argument {min(unknown)!r}")
        return cls(**keywords)

    def read(self, texts: Texts, assumed: Sequence[object]) -> Options:
        """Exact, and without text. The assumptions have been read already."""
        if self is _UNSET:
            return _DEFAULTS

        def number(value: object, name: str) -> Expr | None:
            return None if value is None else exact_expression(texts.value(value), name)

        first, second = (number(getattr(self, name), name) for name in _COSTS)
        table = None if self.loss is None else _loss_rows(self.loss, texts)
        half = flag(self.half_margin, "half_margin")
        reject = number(self.reject_cost, "reject_cost")
        return Options(first, second, table, reject, half, _assumption(assumed), _seconds(self.time_limit))

    def losses(self, labels: tuple[Hashable, ...]) -> LossTable:
        if self is _DEFAULTS and labels is BINARY:
            return _ZERO_ONE
        costs = self.false_positive_cost, self.false_negative_cost
        if costs == (None, None):
            table = LossTable.zero_one(labels) if self.loss is None else _loss_table(self.loss, labels)
        elif self.loss is not None:
            raise InvalidInput("give either loss or the costs of the two errors, but not both")
        elif len(labels) != 2:
            raise InvalidInput(
                f"the costs of the two errors are for two labels, but there are {len(labels)}; give loss="
            )
        else:
            table = LossTable.of_two_errors(labels, *(S.One if cost is None else cost for cost in costs))
        table = table if self.reject_cost is None else table.with_rejection(self.reject_cost)
        if len(table.actions) < 2:
            raise InvalidInput("a decision needs at least two actions, but the loss table has one")
        if not table.symbols:
            table.validate()
        return table


@dataclass(frozen=True)
class Recipe:
    """`constructor` names a class method of the model, or is empty for the class itself."""

    constructor: str
    arguments: tuple[Any, ...]
    options: Options


def _loss_rows(loss: object, texts: Texts) -> dict[Hashable, dict[Hashable, Expr]]:
    if not (isinstance(loss, Mapping) and loss and all(isinstance(row, Mapping) for row in loss.values())):
        raise InvalidInput(f"loss is a dict {{action: {{label: cost, ...}}, ...}}, not {brief(repr(loss))}")
    return {
        action: {
            k: exact_expression(texts.value(cost), f"the loss of {brief(repr(action))}") for k, cost in row.items()
        }
        for action, row in loss.items()
    }


def _loss_table(loss: Mapping[Hashable, Mapping[Hashable, Expr]], labels: tuple[Hashable, ...]) -> LossTable:
    rows = {}
    for action, row in loss.items():
        costs = {place_of(label, labels, "label"): cost for label, cost in row.items()}
        if missing := [label for place, label in enumerate(labels) if place not in costs]:
            raise InvalidInput(
                f"the loss table gives the action {brief(repr(action))} no cost for {brief_list(missing)}"
            )
        rows[action] = tuple(costs[place] for place in range(len(labels)))
    return LossTable(labels, tuple(rows), tuple(rows.values()))


def place_of(name: object, names: tuple[Hashable, ...], noun: str) -> int:
    """The position of a label or an action. Where they are 0 and 1, -1 also names 0."""
    if isinstance(name, Hashable):
        places = {own: place for place, own in enumerate(names)}
        if names[:2] == (0, 1) and len(names) - (names[-1] == "reject") == 2:
            places[-1] = 0
        if name in places:
            return places[name]
    known = brief(", ".join(map(repr, names)))
    raise InvalidInput(f"there is no {noun} {brief(repr(name))}; the {noun}s are {known}")


def _assumption(assumed: Sequence[object]) -> Boolean:
    parts = [exact(part, "assume") for part in assumed]
    for part in parts:
        if not isinstance(part, Boolean) or part.is_Symbol:
            raise InvalidInput(f"assume must be a condition such as a > 0, not {brief(part)}")
    return parts[0] if len(parts) == 1 else And(*parts)


def _seconds(time_limit: float | None) -> float | None:
    if time_limit is None or (type(time_limit) is int and time_limit > 0):
        return time_limit and float(time_limit)
    value = exact_expression(time_limit, "time_limit")
    if symbols_of(value) or sign(value) <= 0:
        raise InvalidInput(f"time_limit must be a positive number of seconds, or None, but it is {brief(time_limit)}")
    return None if is_infinite(value) else float(time_limit)


def flag(value: object, name: str) -> bool:
    if value not in (True, False):
        raise InvalidInput(f"{name} must be True or False, but it is {brief(value)}")
    return bool(value)


# Most models have no keyword and the labels 0 and 1, and share what follows from that.
_UNSET = Options()
_DEFAULTS = Options().read(Texts(), [_UNSET.assume])
_ZERO_ONE = Options().losses(BINARY)

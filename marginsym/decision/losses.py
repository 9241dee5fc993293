"""What each action costs in each class."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr, S, Symbol

from marginsym.errors import InvalidInput, brief
from marginsym.exact.arithmetic import added, difference, multiplied
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import by_value, is_infinite, sign
from marginsym.probability.cut import Cut

REJECT = "reject"


@dataclass(frozen=True)
class LossTable:
    """`rows[a][k]` is the cost of the a-th action in the k-th class.

    `must_be_positive` names the entries that the caller gave as costs of their own, such as `reject_cost`.
    """

    labels: tuple[Hashable, ...]
    actions: tuple[Hashable, ...]
    rows: tuple[tuple[Expr, ...], ...]
    must_be_positive: tuple[tuple[str, int, int], ...] = ()

    @classmethod
    def zero_one(cls, labels: tuple[Hashable, ...]) -> LossTable:
        places = range(len(labels))
        return cls(labels, labels, tuple(tuple(S.Zero if a == k else S.One for k in places) for a in places))

    @classmethod
    def of_two_errors(cls, labels: tuple[Hashable, ...], false_positive: Expr, false_negative: Expr) -> LossTable:
        named = ("false_positive_cost", 1, 0), ("false_negative_cost", 0, 1)
        return cls(labels, labels, ((S.Zero, false_negative), (false_positive, S.Zero)), named)

    def with_rejection(self, cost: Expr) -> LossTable:
        if REJECT in self.actions:
            raise InvalidInput(f"reject_cost adds the action {REJECT!r}, but there is one of that name already")
        rows, named = (*self.rows, (cost,) * len(self.labels)), ("reject_cost", len(self.rows), 0)
        return LossTable(self.labels, (*self.actions, REJECT), rows, (*self.must_be_positive, named))

    @property
    def cost_of_rejecting(self) -> Expr | None:
        """None unless the last action is to reject, at one cost in every class."""
        return self.rows[-1][0] if self.actions[-1] == REJECT and len(set(self.rows[-1])) == 1 else None

    @property
    def without_rejection(self) -> LossTable:
        return self if self.cost_of_rejecting is None else LossTable(self.labels, self.actions[:-1], self.rows[:-1])

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset().union(*(symbols_of(cost) for row in self.rows for cost in row if not cost.is_Rational))

    def at(self, values: Mapping[Symbol, Expr]) -> LossTable:
        if not values:
            return self
        return replace(self, rows=tuple(tuple(cost.xreplace(values) for cost in row) for row in self.rows))

    def validate(self) -> None:
        for name, action, label in self.must_be_positive:
            cost, least = self.rows[action][label], 0 if name == "reject_cost" else 1
            if is_infinite(cost) or sign(cost) < least:
                raise InvalidInput(
                    f"{name} must be {'positive' if least else 'at least 0,'} and finite, but it is {cost}"
                )
        for own, row in zip(self.actions, self.rows, strict=True):
            if any(map(is_infinite, row)):
                raise InvalidInput(f"a loss must be finite, but that of the action {brief(repr(own))} is not")

    @property
    def is_zero_one(self) -> bool:
        return self.actions == self.labels and self.rows == LossTable.zero_one(self.labels).rows

    @property
    def by_preference(self) -> list[int]:
        """The actions, so ordered that a tie goes to the later one. It never goes to rejecting."""
        return sorted(range(len(self.actions)), key=lambda action: self.actions[action] != REJECT)

    def cost(self, action: int, shares: Sequence[Expr]) -> Expr:
        """The mean cost of an action, where the classes have these shares."""
        # Before SymPy multiplies by 0, it tries at length to prove the other factor finite.
        terms = (pair for pair in zip(self.rows[action], shares, strict=True) if pair[0] is not S.Zero)
        return added(*(multiplied(*pair) for pair in terms))

    @property
    def usual_costs(self) -> tuple[Expr, ...]:
        """The commonest cost in each class. Taking it from every action changes no decision, and leaves few terms."""
        columns = zip(*self.rows, strict=True)
        return tuple(max((counts := Counter(column)), key=lambda cost: (counts[cost], cost == 0)) for column in columns)

    @cached_property
    def cut(self) -> Cut | None:
        """With two classes and two actions, of which the second is the better in the second class only: its saving."""
        if not len(self.labels) == len(self.actions) == 2 or self.by_preference != [0, 1]:
            return None
        first, second = self.rows
        found = Cut(difference(second[0], first[0]), difference(first[1], second[1]))
        return found if sign(found.at_zero) > 0 and sign(found.at_one) > 0 else None

    @property
    def prices_errors_only(self) -> bool:
        """Whether the actions are the labels, and the right one costs nothing."""
        return self.actions == self.labels and all(row[place] is S.Zero for place, row in enumerate(self.rows))

    @property
    def greatest_regret(self) -> Expr:
        """No two actions differ by more than this in any class."""
        columns = [set(column) for column in zip(*self.rows, strict=True)]
        return max((max(column, key=by_value) - min(column, key=by_value) for column in columns), key=by_value)

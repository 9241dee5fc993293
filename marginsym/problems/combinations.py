"""The points of a model with several finite features, and the value of a formula or a rule at each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sympy import Basic, Expr, FiniteSet, Set, Symbol, Tuple

from marginsym.decision.rows import Row, label_in_row
from marginsym.errors import InvalidInput
from marginsym.exact.forms import build
from marginsym.exact.solving.pieces import Undefined
from marginsym.probability.indicators import checked_rule
from marginsym.probability.table.evaluate import compiled, packed, unpacked
from marginsym.steps import Block


class Combinations:
    """The rows, whose values are Tuples in lexicographic order."""

    def __init__(
        self, features: tuple[Symbol, ...], rows: Sequence[Row], introduction: Callable[[], Iterable[Block]]
    ) -> None:
        self.features, self.rows, self.introduction = features, rows, introduction
        self.name: object = list(features)

    def as_set(self, values: Sequence[Any]) -> Set:
        return build.points(values)

    def predictions(self, rule: object) -> list[int]:
        points: list[Any] = [row.value for row in self.rows]
        if isinstance(rule, FiniteSet):
            for member in rule.args:
                if not isinstance(member, Tuple) or len(member) != len(self.features):
                    raise InvalidInput(f"a point has one value for each of {self.features}, but the rule has {member}")
            if all(number.is_Rational for point in (*rule.args, *points) for number in point.args):
                chosen = set(rule.args)
                return [int(point in chosen) for point in points]
        if isinstance(rule, Set):
            rule = rule.contains(Tuple(*self.features))
        rule = checked_rule(rule, self.features[0])
        return list(map(label_in_row, values_at(rule, "the rule", self.features, points), points))


def values_at(formula: Basic, name: str, features: Sequence[Symbol], points: Sequence[Tuple]) -> list[Expr]:
    """`name` says what the formula is, for the message if it has no value somewhere."""
    at, found = compiled(formula, features), []
    for point in points:
        try:
            found.append(unpacked(at(list(map(packed, point.args)))))
        except Undefined as gap:
            raise InvalidInput(f"{name} must be real and defined on the whole support, but at {point} {gap}") from None
    return found

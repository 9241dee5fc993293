"""The distribution of features with finitely many values."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from sympy import Basic, Dummy, Expr, FiniteSet, Function, S, Symbol, Tuple, preorder_traversal

from marginsym.errors import InvalidInput, brief
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, compare
from marginsym.exact.solving.pieces import Undefined
from marginsym.probability.distribution import (
    Condition,
    Distribution,
    Extreme,
    Mean,
    Region,
    Summand,
    outside_the_support,
    weight,
)
from marginsym.probability.least import ArgMin, Lead
from marginsym.probability.table.evaluate import Value, compiled, packed, total, unpacked

# Nobody reads a sum with more different terms than this, so they are not simplified.
MOST_TIDIED = 100


class Tabulated(Function):
    """A function on a table, as its value at each `position`. One that was not given is nan."""


class TablePoint(NamedTuple):
    """A point of the support: as the user names it, as numbers if it has any, and each part's packed weight there.

    Its `position` counts the rows of probability 0 too.
    """

    value: Hashable
    coordinates: tuple[Expr, ...]
    weights: tuple[Value, ...]
    position: int

    @property
    def mass(self) -> Value:
        is_rational = not any(isinstance(own, Expr) for own in self.weights)
        return sum(self.weights[1:], self.weights[0]) if is_rational else packed(tidy(total(self.weights)))


class TableDistribution(Distribution):
    """`as_set` makes a region of some of the points' values."""

    def __init__(
        self, features: tuple[Symbol, ...], points: Sequence[TablePoint], as_set: Callable[[list[Any]], Region]
    ) -> None:
        self.features, self.points, self.as_set = features, points, as_set
        self.parts = len(points[0].weights)
        self._choices: dict[Basic, dict[int, Value]] = {}

    def values(self, f: Basic, rows: Sequence[int] | None = None, name: str = "") -> Iterator[Value]:
        """The packed value of a formula or a condition at each point, or at some of them."""
        rows = range(len(self.points)) if rows is None else rows
        if isinstance(f, FiniteSet) and self._is_rational(f):
            members = {member.args or (member,) for member in f.args}
            yield from (S(self.points[row].coordinates in members) for row in rows)
            return
        f = self.condition_of(f)
        choices = {node: Dummy() for node in preorder_traversal(f) if isinstance(node, ArgMin | Lead | Tabulated)}
        at = compiled(f.xreplace(choices), [*self._symbols, *choices.values()])
        for row in rows:
            try:
                yield at([*self._arguments(row), *(self._chosen(node, row) for node in choices)])
            except Undefined as gap:
                where = brief(self.points[row].value)
                raise InvalidInput(
                    f"{name or brief(f)} must be real and defined on the whole support, but at {where} {gap}"
                ) from None

    def _is_rational(self, members: FiniteSet) -> bool:
        """Whether a set and the points have only rational coordinates, and so can be matched as they are written."""
        listed = [member.args if isinstance(member, Tuple) else (member,) for member in members.args]
        for member, own in zip(members.args, listed, strict=True):
            if len(own) != len(self.features):
                raise InvalidInput(f"a point has one value for each of {self.features}, but the rule has {member}")
        return all(number.is_Rational for own in (*listed, *(p.coordinates for p in self.points)) for number in own)

    @property
    def _symbols(self) -> list[Symbol]:
        return [*self.features, *map(weight, range(self.parts))]

    def _arguments(self, row: int) -> list[Value]:
        return [*map(packed, self.points[row].coordinates), *self.points[row].weights]

    def _chosen(self, node: Basic, row: int) -> Value:
        if isinstance(node, Tabulated):
            if (value := node.args[self.points[row].position]) is S.NaN:
                raise InvalidInput(f"the dict gives no value for {brief(repr(self.points[row].value))}")
            return packed(value)
        known = self._choices.setdefault(node, {})
        if row not in known:
            options = [unpacked(compiled(option, self._symbols)(self._arguments(row))) for option in node.args]
            first = min(reversed(range(len(options))), key=lambda index: by_value(options[index]))
            least = options.pop(first)
            known[row] = packed(S(first) if isinstance(node, ArgMin) else min(options, key=by_value) - least)
        return known[row]

    def rows_where(self, where: Sequence[Condition]) -> list[int]:
        rows = list(range(len(self.points)))
        for condition in where:
            if isinstance(condition, frozenset):
                rows = [row for row in rows if self.points[row].value in condition]
            else:
                rows = [row for row, holds in zip(rows, self.values(condition, rows), strict=True) if holds]
        return rows

    def expect(self, f: Expr, *where: Condition, bounded: bool = False) -> Mean:
        rows = self.rows_where(where)
        products = [
            _product(self.points[row].mass, value) for row, value in zip(rows, self.values(f, rows), strict=True)
        ]
        if len(products) > MOST_TIDIED:
            return Mean(total(products))
        terms = [tidy(unpacked(product)) for product in products]
        summands = (Summand(term, mass=unpacked(self.points[row].mass)) for row, term in zip(rows, terms, strict=True))
        return Mean(tidy(total(map(packed, terms))), tuple(own for own in summands if own.formula is not S.Zero))

    def region(self, *where: Condition) -> Region:
        return self.as_set([self.points[row].value for row in self.rows_where(where)])

    def boundary(self, choice: Expr) -> Region:
        return self.as_set([])

    def extremes(self, f: Expr) -> list[Extreme]:
        return [Extreme(unpacked(value), point.value) for value, point in zip(self.values(f), self.points, strict=True)]

    @property
    def dimension(self) -> int:
        return 0

    def value(self, f: Expr, point: Any) -> Expr:
        for row, own in enumerate(self.points):
            if isinstance(point, Tuple):
                is_here = not any(compare(*pair) for pair in zip(own.coordinates, point, strict=True))
            else:
                is_here = own.value == point
            if is_here:
                return tidy(unpacked(next(self.values(f, [row]))))
        raise outside_the_support(point if isinstance(point, Tuple) else repr(point))


def _product(mass: Value, value: Value) -> Value:
    if isinstance(mass, Expr) or isinstance(value, Expr):
        return packed(unpacked(mass) * unpacked(value))
    return mass * value

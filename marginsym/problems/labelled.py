"""A model given as a table. Its values are the user's own objects, and SymPy never sees them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sympy import Expr, FiniteSet, S, Symbol

from marginsym.decision.rows import Row, check_eta, label_in_row
from marginsym.errors import InvalidInput, brief, brief_list
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact_expression
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.geometry.table import TableGeometry
from marginsym.probability.cut import Costs
from marginsym.probability.messages import shown
from marginsym.probability.table.evaluate import packed, total
from marginsym.problems.problem import Problem
from marginsym.steps import Block, Letter, Table, step

_SHAPE = "{value: (probability, eta)}"


@dataclass(frozen=True)
class TableProblem(Problem):
    """`entries` includes the rows of probability 0."""

    entries: tuple[Row, ...]
    features = ()

    @classmethod
    def read(cls, table: object) -> TableProblem:
        if not isinstance(table, Mapping) or not table:
            raise InvalidInput(f"a table is a dict {_SHAPE} with at least one row, not {brief(repr(table))}")
        return cls(tuple(_entry(value, pair) for value, pair in table.items()))

    @cached_property
    def parameters(self) -> frozenset[Symbol]:
        formulas = (number for row in self.entries for number in row[1:] if not number.is_Rational)
        return frozenset().union(*map(symbols_of, formulas))

    def eta(self) -> dict[Hashable, Expr]:
        return {row.value: row.eta for row in self.entries}

    def geometry(self, costs: Costs, values: Mapping[Symbol, Expr]) -> TableGeometry:
        entries: Sequence[Row] = self.entries
        if values:
            entries = [Row(value, mass.xreplace(values), eta.xreplace(values)) for value, mass, eta in entries]
        return TableGeometry(Labelled(entries), costs)


def _entry(value: Hashable, pair: Any) -> Row:
    try:
        if isinstance(pair, str | bytes | Mapping | set | frozenset):
            raise TypeError
        mass, eta = pair
    except (TypeError, ValueError):
        raise InvalidInput(f"a table is a dict {_SHAPE}, but {brief(repr(value))} has {brief(repr(pair))}") from None
    try:
        return Row(value, exact_expression(mass, "the probability"), exact_expression(eta, "eta"))
    except InvalidInput as error:
        raise InvalidInput(f"in the row {brief(repr(value))}, {error}") from None


class Labelled:
    name: object = Letter("x")

    def __init__(self, entries: Sequence[Row]) -> None:
        self.entries = entries
        for value, mass, _ in entries:
            if is_infinite(mass) or sign(mass) < 0:
                raise InvalidInput(f"a probability must lie in [0, 1], but that of {brief(repr(value))} is {mass}")
        whole = total(packed(row.mass) for row in entries)
        if compare(whole, S.One):
            raise InvalidInput(f"the probabilities must sum to 1, but their sum is {shown(whole)}")
        self.rows: Sequence[Row] = [row for row in entries if sign(row.mass)]
        for row in self.rows:
            check_eta(row)

    def introduction(self) -> Iterator[Block]:
        yield step("The table gives each value $x$ of the feature, its probability, and $η(x) = P(Y = ⊕ | X = x)$.")
        yield Table(["$x$", "$P(X = x)$", "$η(x)$"], self.entries)
        if len(self.rows) < len(self.entries):
            yield step("A value of probability $0$ is outside the support, and plays no part.")

    def as_set(self, values: Sequence[Hashable]) -> frozenset[Hashable]:
        return frozenset(values)

    def predictions(self, rule: object) -> list[int]:
        if isinstance(rule, Mapping):
            self._check_known(rule)
            if missing := [row.value for row in self.rows if row.value not in rule]:
                raise InvalidInput(f"the rule gives no label for {brief_list(missing)}")
            return [label_in_row(rule[row.value], row.value) for row in self.rows]
        assert isinstance(rule, Collection)
        self._check_known(rule)
        chosen = set(rule)
        return [int(row.value in chosen) for row in self.rows]

    def _check_known(self, values: Iterable[object]) -> None:
        known = {row.value for row in self.entries}
        if invented := [value for value in values if not isinstance(value, Hashable) or value not in known]:
            raise InvalidInput(f"the rule names {brief_list(invented)}, which the table does not have")


def table_rule(rule: object) -> Collection[object]:
    """A rule as plain Python, so that no symbol among its values is taken for a parameter."""
    if isinstance(rule, FiniteSet) or rule is S.EmptySet:
        return frozenset(rule.args)
    if not isinstance(rule, Mapping | set | frozenset | list | tuple | range):
        raise InvalidInput(
            "a rule for a table is the set of the values at which it predicts 1, or a dict with the label of each "
            f"value, not {brief(repr(rule))}"
        )
    return rule

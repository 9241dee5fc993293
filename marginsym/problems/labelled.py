"""A model given as a table. Its values are the user's own objects, and SymPy never sees them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import NamedTuple

from sympy import Expr, S, Symbol

from marginsym.decision.population import Population
from marginsym.decision.rows import FiniteSupport, Row, check_eta, predictions
from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact_expression
from marginsym.exact.signs.sign import compare, is_infinite, sign
from marginsym.geometry.table import TableGeometry
from marginsym.narration.actions import posterior
from marginsym.narration.table import feature_names
from marginsym.probability.cut import Cut
from marginsym.probability.messages import shown
from marginsym.probability.table.distribution import TableDistribution, TablePoint
from marginsym.probability.table.evaluate import packed, total
from marginsym.problems.problem import Problem
from marginsym.steps import Block, Maths, Table, maths, step

_FEATURE = Symbol("x")
_NULL_ROWS = step("A value of probability $0$ is outside the support, and plays no part.")


class Entry(NamedTuple):
    """A row of the table, with the posterior of each label."""

    value: Hashable
    mass: Expr
    posteriors: tuple[Expr, ...]


@dataclass(frozen=True)
class TableProblem(Problem):
    """`entries` includes the rows of probability 0. `taken` holds the names of parameters outside the table."""

    labels: tuple[Hashable, ...]
    entries: tuple[Entry, ...]
    taken: frozenset[str] = frozenset()

    @cached_property
    def features(self) -> tuple[Symbol, ...]:
        """A table of numbers has the feature x, unless that is the name of a parameter."""
        is_free = _FEATURE.name not in self.taken.union(map(str, self.parameters))
        return (_FEATURE,) if is_free and all(_is_a_number(entry.value) for entry in self.entries) else ()

    @cached_property
    def parameters(self) -> frozenset[Symbol]:
        formulas = (number for entry in self.entries for number in (entry.mass, *entry.posteriors))
        return frozenset().union(*(symbols_of(number) for number in formulas if not number.is_Rational))

    @cached_property
    def table_values(self) -> Collection[Hashable]:
        return dict.fromkeys(entry.value for entry in self.entries)

    def posterior(self, label: int) -> dict[Hashable, Expr]:
        return {entry.value: entry.posteriors[label] for entry in self.entries}

    def geometry(self, cut: Cut, values: Mapping[Symbol, Expr]) -> TableGeometry:
        entries = self._proved(values)
        whole = [Row(value, mass, posteriors[1]) for value, mass, posteriors in entries]
        rows, names = [row for row in whole if sign(row.mass)], feature_names(self.features)

        def introduction() -> Iterator[Block]:
            eta = maths("η({x})", **names)
            yield _opening(maths("{eta} = P(Y = ⊕ | {X} = {x})", eta=eta, **names), names)
            yield Table([names["x"], maths("P({X} = {x})", **names), eta], whole)
            yield from [_NULL_ROWS] * (len(rows) < len(whole))

        def labels_of(rule: object) -> list[int]:
            return predictions(self._distribution(entries), rule)

        return TableGeometry(FiniteSupport(rows, frozenset, labels_of, introduction, *self.features), cut)

    def population(self, values: Mapping[Symbol, Expr]) -> Population:
        entries = self._proved(values)
        distribution = self._distribution(entries)

        def introduction() -> Iterator[Block]:
            names = feature_names(self.features)
            yield _opening(maths("η_k = P(Y = k | {X} = {x})", **names), names)
            header = [names["x"], maths("P({X} = {x})", **names), *map(posterior, self.labels)]
            yield Table(header, [[value, mass, *posteriors] for value, mass, posteriors in entries])
            yield from [_NULL_ROWS] * (len(distribution.points) < len(entries))

        return Population(self.labels, distribution, introduction)

    def _distribution(self, entries: Sequence[Entry]) -> TableDistribution:
        points = [
            TablePoint(
                value,
                tuple(exact_expression(value, "x") for _ in self.features),
                tuple(packed(mass * p) for p in own),
                position,
            )
            for position, (value, mass, own) in enumerate(entries)
            if sign(mass)
        ]
        return TableDistribution(self.features, points, frozenset)

    def _proved(self, values: Mapping[Symbol, Expr]) -> Sequence[Entry]:
        entries: Sequence[Entry] = self.entries
        if values:
            entries = [
                Entry(v, mass.xreplace(values), tuple(p.xreplace(values) for p in own)) for v, mass, own in entries
            ]
        for value, mass, _ in entries:
            if is_infinite(mass) or sign(mass) < 0:
                raise InvalidInput(f"a probability must lie in [0, 1], but that of {brief(repr(value))} is {mass}")
        whole = total(packed(entry.mass) for entry in entries)
        if compare(whole, S.One):
            raise InvalidInput(f"the probabilities must sum to 1, but their sum is {shown(whole)}")
        # Long tables repeat few posteriors. The first row that has them is the witness.
        for posteriors, value in {own: v for v, mass, own in reversed(entries) if sign(mass)}.items():
            for number in reversed(posteriors):
                check_eta(Row(value, S.One, number), "eta" if len(posteriors) == 2 else "a posterior")
            if compare(whole := total(map(packed, posteriors)), S.One):
                raise InvalidInput(
                    f"the posteriors must sum to 1, but at {brief(repr(value))} their sum is {shown(whole)}"
                )
        return entries


def _is_a_number(value: object) -> bool:
    is_real = value.is_number and value.is_real if isinstance(value, Expr) else isinstance(value, Real)
    return bool(is_real) and not isinstance(value, bool) and abs(value) < float("inf")  # type: ignore[arg-type]


def _opening(eta: Maths, names: Mapping[str, object]) -> Block:
    text = "The table gives each value ${x}$ of the feature, its probability, and ${eta}$."
    return step(text, x=names["x"], eta=eta).defining("η", "Write ${eta}$.")

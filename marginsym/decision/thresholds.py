"""Where it can pay to put the thresholds of a rule on one feature."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import chain, combinations, pairwise
from typing import NamedTuple

from sympy import Basic, Expr, S, Symbol
from sympy.core.relational import Relational

from marginsym.cells.ranges import ValueRange
from marginsym.decision.actions import Actions
from marginsym.exact.calculus import involves
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import ascending, by_value, compare, floor_of, is_infinite
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.line.segment import LENGTH, Repeated
from marginsym.probability.table.distribution import TableDistribution


class Thresholds(NamedTuple):
    """The plainest `points` come first."""

    points: list[Expr]
    is_discrete: bool

    def within(self, span: ValueRange) -> list[Expr]:
        """With the ends that are left out too, if the risk is sure to tend to its value there."""
        closed = [point for point in self.points if compare(span.low, point) <= 0 <= compare(span.high, point)]
        return [point for point in closed if not self.is_discrete or is_infinite(point) or span.holds(point)]


def _is_by_thresholds(rule: Basic, features: Sequence[Symbol], symbols: Collection[Symbol]) -> bool:
    """Whether there is one feature, and the symbols stand only in inequalities between it and one of them."""
    plain = [
        own
        for own in rule.atoms(Relational)
        if own.rel_op[0] in "<>" and any({*own.args} == {*features, symbol} for symbol in symbols)
    ]
    return len(features) == 1 and not involves(rule.xreplace(dict.fromkeys(plain, Symbol("plain"))), symbols)


def worthwhile_thresholds(actions: Actions, rule: Basic, ranges: Mapping[Symbol, ValueRange]) -> Thresholds | None:
    """Points among which a best threshold lies, or to which it tends.

    None unless the symbols are thresholds, all real or all whole, on one feature with atoms alone or a density alone.
    Between two of the points no pair of actions changes its order, and the rule has no cut of its own. So thresholds
    there can be moved one way at no cost, alone or together, until they reach one.
    """
    distribution, are_whole = actions.population.distribution, {bool(symbol.is_integer) for symbol in ranges}
    if len(are_whole) > 1 or not _is_by_thresholds(rule, distribution.features, ranges):
        return None
    found = _among_reals(actions, rule, ranges, [end for span in ranges.values() for end in (span.low, span.high)])
    if found is None or True not in are_whole:
        return found
    rounded = ([point] if is_infinite(point) else [-floor_of(-point), floor_of(point)] for point in found.points)
    return found._replace(points=[*dict.fromkeys(chain(*rounded))])


def _among_reals(actions: Actions, rule: Basic, symbols: Collection[Symbol], ends: list[Expr]) -> Thresholds | None:
    distribution, weights = actions.population.distribution, actions.population.weights
    [x] = distribution.features
    risks = [actions.losses.cost(action, weights) for action in range(len(actions.losses.actions))]
    conditions = [build.relation(first - second, ">=", S.Zero) for first, second in combinations(risks, 2)]
    conditions += [own for own in rule.atoms(Relational) if not involves(own, symbols)]
    conditions += [build.relation(x, way, end) for end in ends if not is_infinite(end) for way in "<>"]
    if isinstance(distribution, TableDistribution):
        atoms = [point.coordinates[0] for point in distribution.points]
        rows = sorted(zip(atoms, *map(distribution.values, conditions), strict=True), key=lambda row: by_value(row[0]))
        changes = [row[0] for pair in pairwise(rows) if pair[0][1:] != pair[1][1:] for row in pair]
        return _beside_atoms([rows[0][0], *changes, rows[-1][0]], ends)
    assert isinstance(distribution, LineDistribution)
    found = [segment for condition in conditions for segment in distribution.layout(condition).segments]
    marks = [end for segment in found for end in segment.hull()]
    if any(isinstance(segment.measure, Repeated) for segment in found):
        return None
    if all(segment.measure is LENGTH for segment in found):
        return Thresholds(ascending([*marks, *ends]), False)
    return None if any(segment.is_continuous for segment in found) else _beside_atoms(marks, ends)


def _beside_atoms(atoms: Sequence[Expr], ends: Sequence[Expr]) -> Thresholds:
    """The atoms, and a point on each side of them, which a comparison may treat otherwise."""
    marks = ascending([S.NegativeInfinity, *atoms, *ends, S.Infinity])
    beside = []
    for low, high in pairwise(marks):
        # Between two marks there may be further atoms, but only on the integers.
        is_wide = is_infinite(low) or is_infinite(high) or compare(high - low, S.One) > 0
        sides = [(low, low + 1), (high - 1, high)] if is_wide else [(low, high)]
        beside += [(a + b) / 2 for a, b in sides if not (is_infinite(a) or is_infinite(b))]
    finite = marks[1:-1]
    return Thresholds([*finite, *(end for end in (finite[0] - 1, finite[-1] + 1)), *beside, marks[0], marks[-1]], True)

"""Any classes and actions on a few points, with one row of a table for each."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from sympy import Expr, S, Symbol

from marginsym.decision.actions import Actions, Partition
from marginsym.decision.losses import LossTable
from marginsym.exact.calculus import size
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.table import MOST_TERMS, expectation, feature_names
from marginsym.probability.line.distribution import LineDistribution
from marginsym.probability.line.segment import POINT
from marginsym.probability.table.distribution import TableDistribution
from marginsym.probability.table.evaluate import unpacked
from marginsym.steps import Block, Maths, Table, maths, step
from marginsym.steps.phrases import added, chain

# With more columns or longer entries, the table would be wider than the page.
_MOST_COLUMNS, _LONGEST_ENTRY = 5, 6


@dataclass(frozen=True)
class _Point:
    value: Hashable
    mass: Expr
    posteriors: list[Expr]
    action: int


@dataclass(frozen=True)
class RuleOnPoints:
    """A rule, called `name`, with its action at each point."""

    name: Maths
    losses: LossTable
    points: list[_Point]
    features: tuple[Symbol, ...]

    @classmethod
    def of(cls, name: Maths, actions: Actions, rule: Partition) -> RuleOnPoints | None:
        """None unless the support is a few points."""
        population, losses = actions.population, actions.losses
        support = population.distribution
        shares = [*map(population.posterior, range(len(losses.labels)))]
        if max(len(losses.actions), len(losses.labels)) > _MOST_COLUMNS:
            return None
        if isinstance(support, TableDistribution) and len(support.points) <= MOST_TERMS:
            places = [(point.value, unpacked(point.mass)) for point in support.points]
            columns = [[*map(unpacked, support.values(share))] for share in shares]
            columns += [
                [S(row in rows) for row in range(len(places))] for rows in (support.rows_where([w]) for w in rule)
            ]
        elif isinstance(support, LineDistribution) and _are_a_few_atoms(support):
            places = [(atom.low, atom.density) for atom in support.stretches]
            formulas = shares + [build.cases([(S.One, where), (S.Zero, S.true)]) for where in rule]
            columns = [[support.value(f, (value,)) for value, _ in places] for f in formulas]
        else:
            return None
        points = []
        for (value, mass), *row in zip(places, *columns, strict=True):
            posteriors, taken = [*map(tidy, row[: len(losses.labels)])], row[len(losses.labels) :]
            points.append(_Point(value, tidy(mass), posteriors, [*map(bool, taken)].index(True)))
        is_short = all(size(share) <= _LONGEST_ENTRY for point in points for share in point.posteriors)
        return cls(name, losses, points, support.features) if is_short else None

    def table(self) -> Iterator[Block]:
        """The action at each point, beside what the Bayes rule compares there, or its multiples."""
        losses, names = self.losses, feature_names(self.features)
        if losses.is_zero_one:
            text = "The table gives the joint probabilities $P({X} = {x}, Y = k)$, and the prediction of ${g}$."
            header = [maths("Y = {label}", label=label) for label in losses.labels]
            rows = [[tidy(point.mass * share) for share in point.posteriors] for point in self.points]
        else:
            text = "The table gives the conditional risk of each action at each point, and the action of ${g}$."
            header = [
                maths("P({X} = {x})", **names),
                *(maths("r_({action})", action=action) for action in losses.actions),
            ]
            rows = [[p.mass, *(self._cost(p, a) for a in range(len(losses.actions)))] for p in self.points]
        yield step(text, g=self.name, **names)
        pairs = zip(self.points, rows, strict=True)
        yield Table([names["x"], *header, self.name], [[p.value, *row, losses.actions[p.action]] for p, row in pairs])

    def _cost(self, point: _Point, action: int) -> Expr:
        return tidy(self.losses.cost(action, point.posteriors))

    def risk(self, name: Maths, value: Expr) -> Iterator[Block]:
        if not self.losses.is_zero_one:
            yield step("The risk $R$ is the mean conditional risk of the action taken.")
            yield expectation(name, ((point.mass, self._cost(point, point.action)) for point in self.points), value)
            return
        right = added(tidy(point.mass * point.posteriors[point.action]) for point in self.points)
        yield step(
            "The rule is right with the probability that each row has under its prediction, so its risk is",
            "{risk}.",
            risk=chain(name, maths("1 − ({right})", right=right), value),
        )


def _are_a_few_atoms(line: LineDistribution) -> bool:
    return len(line.stretches) <= MOST_TERMS and all(stretch.measure is POINT for stretch in line.stretches)

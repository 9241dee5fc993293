"""Bayes regions and risks for any classes and actions, from the population and the loss table alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from sympy import Add, And, Expr, S

from marginsym.decision.losses import LossTable
from marginsym.decision.population import Population
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.probability.distribution import Condition, Mean, Region
from marginsym.probability.least import ArgMin, Lead

# Where a rule takes each action. The conditions are disjoint.
Partition = Sequence[Condition]


class Risk(NamedTuple):
    """The `value` is what the `usual` costs come to, plus a mean over each action's region of what it costs beyond."""

    value: Expr
    usual: Expr
    beyond: list[Mean]


@dataclass(frozen=True)
class Actions:
    population: Population
    losses: LossTable

    @cached_property
    def extra_costs(self) -> list[list[Expr]]:
        """The loss table less the usual cost in each class. Under the 0–1 loss, only the right action has an entry."""
        usual = self.losses.usual_costs
        return [[cost - base for cost, base in zip(row, usual, strict=True)] for row in self.losses.rows]

    @cached_property
    def _scores(self) -> list[Expr]:
        """In order of preference: formulas that differ as the conditional risks do, times the total weight."""
        rows = (self.extra_costs[action] for action in self.losses.by_preference)
        return [Add(*(cost * own for cost, own in zip(row, self.population.weights, strict=True))) for row in rows]

    @cached_property
    def _choice(self) -> Expr:
        return ArgMin(*self._scores)

    @property
    def margin(self) -> Expr:
        """The conditional risk of the second-best action less that of the best."""
        return Lead(*self._scores) / self.population.total

    @cached_property
    def bayes_rule(self) -> Partition:
        places = (S(self.losses.by_preference.index(action)) for action in range(len(self.losses.actions)))
        return [build.relation(self._choice, "==", place) for place in places]

    def bayes_region(self, action: int) -> Region:
        return self.population.distribution.region(self.bayes_rule[action])

    @property
    def _is_tied(self) -> Condition:
        return build.relation(Lead(*self._scores), "==", S.Zero)

    def threshold_set(self) -> Region:
        return self.population.distribution.region(self._is_tied)

    def is_tied_for_best(self, action: int) -> Condition:
        """Where the action is as good as any, and another is too."""
        own = self._scores[self.losses.by_preference.index(action)]
        others = (build.relation(own, "<=", score) for score in self._scores if score != own)
        return build.connected(And, [self._is_tied, *others])

    def tie_mass(self) -> Mean:
        return self.population.distribution.expect(S.One, self._is_tied, bounded=True)

    def decision_boundary(self) -> Region:
        return self.population.distribution.boundary(self._choice)

    def bayes_decision(self, point: Any) -> int:
        return self.losses.by_preference[int(self.population.distribution.value(self._choice, point))]

    def risk(self, rule: Partition) -> Risk:
        usual = self.losses.usual_costs
        if len(set(usual)) == 1:
            base = usual[0]
        else:
            base = Add(*(cost * prior for cost, prior in zip(usual, self.population.priors, strict=True)))
        means = [self.population.mass(costs, where) for costs, where in zip(self.extra_costs, rule, strict=True)]
        return Risk(tidy(Add(base, *(mean.value for mean in means))), base, means)

    def agreement(self, rule: Partition) -> list[Mean]:
        """For each action, the probability that both the rule and the Bayes rule take it."""
        pairs = zip(rule, self.bayes_rule, strict=True)
        return [self.population.distribution.expect(S.One, *both, bounded=True) for both in pairs]

"""A rule as the condition under which it takes each action."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from sympy import And, Expr, Not, Or, S, Tuple
from sympy.logic.boolalg import Boolean

from marginsym.decision.actions import Actions, Partition
from marginsym.errors import InvalidInput, brief, brief_list
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import sign
from marginsym.probability.distribution import Condition
from marginsym.probability.table.distribution import TableDistribution


def first_that_holds(cases: Sequence[tuple[int, Boolean]], actions: int) -> Tuple:
    """From (action, condition) pairs: for each action where it is taken, and last where none is."""
    taken: list[Boolean] = [S.false] * actions
    earlier: list[Boolean] = []
    for action, condition in cases:
        taken[action] = build.connected(Or, [taken[action], build.connected(And, [*earlier, condition])])
        earlier.append(Not(condition))
    return Tuple(*taken, build.connected(And, earlier))


def partition(actions: Actions, rule: Any) -> Partition:
    """The rule is None for the Bayes rule, or in one of the forms that `posing` gives it. It must decide almost all."""
    distribution = actions.population.distribution
    if rule is None:
        return actions.bayes_rule
    if isinstance(rule, frozenset | Mapping):
        assert isinstance(distribution, TableDistribution)
        return _by_values([point.value for point in distribution.points], rule, len(actions.losses.actions))
    *taken, undecided = rule if isinstance(rule, Tuple) else _of_two_actions(distribution.condition_of(rule))
    if undecided is not S.false and sign(distribution.expect(S.One, undecided, bounded=True).value):
        raise InvalidInput(f"the rule takes no action on {brief(distribution.region(undecided))}")
    return taken


def _by_values(values: Sequence[Hashable], rule: frozenset[Hashable] | Mapping[Hashable, int], count: int) -> Partition:
    if isinstance(rule, frozenset):
        return [frozenset(values) - rule, rule]
    if missing := [value for value in values if value not in rule]:
        raise InvalidInput(f"the rule gives no action for {brief_list(missing)}")
    return [frozenset(value for value in values if rule[value] == action) for action in range(count)]


def _of_two_actions(rule: Boolean | Expr) -> list[Condition]:
    """From the condition for the second action, or a formula that is 1 for it, and 0 or -1 for the first."""
    if not isinstance(rule, Expr):
        return [Not(rule), rule, S.false]
    second, *first = (build.relation(rule, "==", S(value)) for value in (1, 0, -1))
    return [build.connected(Or, first), second, Not(build.connected(Or, [*first, second]))]

"""The confusion matrix of a rule, and its two error rates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sympy import Expr, S

from marginsym.decision.rules import partition
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.narration.means import mean_is
from marginsym.probability.attempts import open_integrals
from marginsym.probability.distribution import Mean
from marginsym.problems.instance import Instance
from marginsym.problems.line import LineByClasses
from marginsym.questions.probabilities import class_laws, prior_found
from marginsym.questions.question import question
from marginsym.questions.risks import regions_of
from marginsym.steps import Approximately, Block, Evaluated, Maths, Table, Worked, maths, step

# With more entries, the table alone is shown.
_MOST_WORKED_OUT = 9
# In operations.
_LONGEST_CELL = 30


def _rule_name(rule: object) -> Maths:
    return maths("g^*" if rule is None else "g")


def _rate(instance: Instance, rule: object, action: int, label: int, mean: Mean) -> Maths:
    names = {"g": _rule_name(rule), "a": instance.action_name(action), "k": instance.label_name(label)}
    rate = maths("P({g} = {a} | Y = {k})", **names)
    problem = instance.problem
    if isinstance(problem, LineByClasses) and mean.summands and not any(summand.limits for summand in mean.summands):
        return maths("{rate} = Σ_({x} : {g} = {a}) f_({k})({x})", rate=rate, x=problem.features[0], **names)
    return rate


def _rates(instance: Instance, rule: object, entries: list[tuple[int, int]]) -> list[Mean]:
    """For each action and label: the probability of the action's set under the law of that class."""
    where = partition(instance.actions, rule)
    return [instance.population.expect(S.One, where[action], given=label, bounded=True) for action, label in entries]


def _as_shown(instance: Instance, rule: object, action: int, label: int, mean: Mean) -> Mean:
    where = partition(instance.actions, rule)[action]
    if rule is None and instance.costs and instance.has_several_laws:
        where = build.relation(instance.population.posterior(1), ">=" if action else "<", instance.costs.threshold)
    return instance.as_integrated(mean, S.One, where, label)


def _written(instance: Instance, rule: object, means: dict[tuple[int, int], Mean]) -> dict[tuple[int, int], Expr]:
    def written(action: int, label: int) -> Expr:
        value = means[action, label].value
        return instance.as_on_route(value, lambda route, own: route.written_rate(rule, action, label, own))

    return {entry: written(*entry) for entry in means}


@question("the confusion matrix", has_routes=True)
def confusion(instance: Instance, rule: object = None) -> Worked[dict[object, dict[object, Expr]]]:
    labels, actions = instance.losses.labels, instance.losses.actions
    entries = [(action, label) for label in range(len(labels)) for action in range(len(actions))]
    means = dict(zip(entries, _rates(instance, rule, entries), strict=True))
    values = _written(instance, rule, means)
    rows = [[values[action, label] for action in range(len(actions))] for label in range(len(labels))]

    def working() -> Iterator[Block]:
        yield from regions_of(instance, rule)
        worked = [entry for entry in entries if means[entry].summands and len(entries) <= _MOST_WORKED_OUT]
        if len(actions) == 2:
            worked = [(action, label) for action, label in worked if action != min(label, 1)]
        shown = {entry: _as_shown(instance, rule, *entry, means[entry]) for entry in worked}
        yield from class_laws(instance, range(len(labels)))
        yield from (block for mean in shown.values() for block in mean.steps)
        for place, entry in enumerate(worked):
            lead = "Under the law of each class, we have" if place == 0 else "and" * (entry == worked[-1])
            name, end = _rate(instance, rule, *entry, means[entry]), "." if entry == worked[-1] else ","
            yield from mean_is(lead, name, replace(shown[entry], steps=()), end, prior_found(instance, entry[1]))
        yield from [step("In each class, the other action has the rest of the probability.")] * (len(actions) == 2)

    def steps() -> Iterator[Block]:
        yield from instance.by_route(Worked(values, working), lambda route, own: route.rates(rule, own)).steps()
        yield step("In the confusion matrix, each row gives the probability of each action in one class.")
        header = [
            "class",
            *(maths("{g} = {a}", g=_rule_name(rule), a=instance.action_name(a)) for a in range(len(actions))),
        ]
        yield Table(header, [[instance.label_name(k), *map(_cell, row)] for k, row in enumerate(rows)])

    return Worked({k: dict(zip(actions, row, strict=True)) for k, row in zip(labels, rows, strict=True)}, steps)


def _cell(value: Expr) -> object:
    """A long constant has been worked out above, and would only widen the table."""
    is_long = not symbols_of(value) and (size(value) > _LONGEST_CELL or open_integrals(value))
    return Approximately(value) if is_long else Evaluated(value)


def _error_rate(instance: Instance, rule: object, label: int, noun: str) -> Worked[Expr]:
    instance.require_two_labels()
    instance.require_labels_as_actions()
    action = instance.losses.actions.index(instance.losses.labels[1 - label])
    [mean] = _rates(instance, rule, [(action, label)])
    lead = f"The {noun} rate is the probability of predicting ${{a}}$ under the law of class ${{k}}$:"
    names: dict[str, Any] = {"a": instance.action_name(action), "k": instance.label_name(label)}
    values = _written(instance, rule, {(action, label): mean})

    def steps() -> Iterator[Block]:
        name, shown = _rate(instance, rule, action, label, mean), _as_shown(instance, rule, action, label, mean)
        yield from (*regions_of(instance, rule), *class_laws(instance, [label]))
        yield from mean_is(lead, name, shown, ".", prior_found(instance, label), **names)

    worked = Worked(values[action, label], steps)
    meaning = step(f"The {noun} rate of a rule is its probability of predicting ${{a}}$ in class ${{k}}$.", **names)
    return instance.by_route(worked, lambda route, _: (meaning, *route.rates(rule, values)))


@question("the false-positive rate", has_routes=True)
def false_positive_rate(instance: Instance, rule: object = None) -> Worked[Expr]:
    return _error_rate(instance, rule, 0, "false-positive")


@question("the false-negative rate", has_routes=True)
def false_negative_rate(instance: Instance, rule: object = None) -> Worked[Expr]:
    return _error_rate(instance, rule, 1, "false-negative")

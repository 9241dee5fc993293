"""Posteriors, conditional risks and the Bayes decision at one point of a model."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from sympy import Expr, Integer, S, Tuple

from marginsym.errors import Unsupported
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.wording import RESTS_ON_ETA
from marginsym.problems.instance import Instance
from marginsym.questions.question import question
from marginsym.steps import Block, Evaluated, Table, Worked, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import chain


def _posteriors(instance: Instance, at: Any) -> Worked[list[Expr]]:
    population = instance.population
    labels = range(len(population.labels))
    found = [tidy(population.distribution.value(population.posterior(label), at)) for label in labels]

    def steps() -> Iterator[Block]:
        point = at[0] if isinstance(at, Tuple) and len(at) == 1 else at
        yield step(
            "At the point ${point}$, the labels have the following posterior probabilities.",
            point=point,
            **RESTS_ON_ETA,
        )
        yield Table(["label", "posterior"], [[instance.label_name(k), Evaluated(found[k])] for k in labels])

    return Worked(found, steps)


@question("the posterior")
def posterior(instance: Instance, label: int, at: Any) -> Worked[Expr]:
    population = instance.population
    value = tidy(population.distribution.value(population.posterior(label), at))
    point = at[0] if isinstance(at, Tuple) and len(at) == 1 else at
    features = instance.problem.features
    X = random(features[0]) if len(features) == 1 else Tuple(*features) if features else maths("X")
    name = maths("P(Y = {label} | {X} = {point})", label=instance.label_name(label), X=X, point=point)
    return Worked(value, lambda: [step("At the given point,", "{value}.", value=chain(name, value), **RESTS_ON_ETA)])


def _conditional_risk(instance: Instance, action: int, posteriors: list[Expr]) -> tuple[Expr, object]:
    """The value, and the sum that gives it."""
    pairs = [pair for pair in zip(instance.losses.rows[action], posteriors, strict=True) if pair[0] != 0]
    working = joined(" + ", [share if cost == 1 else maths("{a}·{b}", a=cost, b=share) for cost, share in pairs] or [0])
    return tidy(instance.losses.cost(action, posteriors)), working


@question("the conditional risk")
def conditional_risk(instance: Instance, action: int, at: Any) -> Worked[Expr]:
    posteriors = _posteriors(instance, at)
    value, working = _conditional_risk(instance, action, posteriors.result)
    text = "Weighting the cost of the action ${action}$ in each class by its posterior gives"
    told = step(text, "{value}.", action=instance.action_name(action), value=chain(working, value))
    return Worked(value, lambda: (*posteriors.steps(), told))


def named_action(place: Expr, actions: Sequence[Hashable]) -> Any:
    """The action at a position. Where that depends on the parameters, the actions must be numbers."""
    if place.is_Integer:
        return actions[place]
    if not all(isinstance(action, int | Integer) for action in actions):
        cases = "; ".join(
            f"{actions[own]!r} {'otherwise' if holds is S.true else f'if {holds}'}" for own, holds in place.args
        )
        raise Unsupported(f"the best action depends on the parameters: it is {cases}. Give them values with subs")
    return build.cases([(S(actions[own]), holds) for own, holds in place.args])


@question("the best action", None)
def bayes_decision(instance: Instance, at: Any) -> Worked[Integer]:
    best = instance.actions.bayes_decision(at)

    def steps() -> Iterator[Block]:
        posteriors = _posteriors(instance, at)
        yield from posteriors.steps()
        if instance.losses.is_zero_one:
            reason = "The Bayes rule takes the greatest posterior, and of equal ones the last, so it predicts ${best}$."
        else:
            yield step("Weighting the costs of each action by these gives its conditional risk.")
            actions = range(len(instance.losses.actions))
            risks = (_conditional_risk(instance, action, posteriors.result)[0] for action in actions)
            rows = [
                [instance.action_name(action), Evaluated(risk)] for action, risk in zip(actions, risks, strict=True)
            ]
            yield Table(["action", "conditional risk"], rows)
            reason = "The Bayes rule takes the least of them, so its action is ${best}$."
        yield step(reason, best=instance.action_name(best))

    return Worked(Integer(best), steps)

"""Posteriors, conditional risks and the Bayes decision at one point of a model."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from sympy import Expr, Integer, S, Tuple

from marginsym.errors import Unsupported
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.wording import RESTS_ON_ETA
from marginsym.problems.instance import Instance
from marginsym.problems.problem import ByClasses
from marginsym.questions.question import question
from marginsym.routes.base import OffRoute
from marginsym.steps import Block, Evaluated, Maths, Table, Worked, joined, maths, step
from marginsym.steps.letters import random
from marginsym.steps.phrases import chain

if TYPE_CHECKING:
    from marginsym.routes.bayes_theorem import Likelihoods


def _values(instance: Instance, at: Any) -> list[Expr]:
    population = instance.population
    labels = range(len(population.labels))
    return [tidy(population.distribution.value(population.posterior(label), at)) for label in labels]


def _shown(instance: Instance, at: Any) -> Maths:
    """That the features are at a point, with the labels of the categorical ones."""
    features, categories = instance.problem.features, instance.problem.categories
    if not (features and isinstance(at, Tuple)):
        point = at[0] if isinstance(at, Tuple) and len(at) == 1 else at
        return maths("{X} = {point}", X=random(features[0]) if features else maths("X"), point=point)
    values = [categories[x][own] if x in categories else own for x, own in zip(features, at, strict=True)]
    if len(features) == 1:
        return maths("{X} = {point}", X=random(features[0]), point=values[0])
    return maths("({X}) = ({point})", X=list(features), point=values)


def _likelihoods(instance: Instance, at: Any) -> Likelihoods | None:
    """If class laws are given, and Bayes' theorem can be worked at the point alone."""
    if not isinstance(instance.problem, ByClasses):
        return None
    # The routes take a while to load, which a plain answer need not wait for.
    from marginsym.routes.bayes_theorem import Likelihoods

    are_written = instance.writes_densities
    try:
        return Likelihoods(instance.structure, at, _values(instance, at), are_written)
    except OffRoute:
        return None


def _at_the_point(
    instance: Instance, likelihoods: Likelihoods, at: Any, posteriors: Sequence[Expr] = ()
) -> Iterator[Block]:
    """With one feature, the densities are written out before they are evaluated."""
    yield from instance.class_densities() if likelihoods.are_written else ()
    yield from likelihoods.steps(_shown(instance, at), posteriors)


def _posteriors(instance: Instance, at: Any) -> Worked[list[Expr]]:
    found = _values(instance, at)

    def steps() -> Iterator[Block]:
        if (likelihoods := _likelihoods(instance, at)) is not None:
            yield from _at_the_point(instance, likelihoods, at, found)
            return
        yield from instance.derived_setting()
        text = "At ${point}$, the labels have the following posterior probabilities."
        yield step(text, point=_shown(instance, at), **RESTS_ON_ETA)
        yield Table(["label", "posterior"], [[instance.label_name(k), Evaluated(own)] for k, own in enumerate(found)])

    return Worked(found, steps)


@question("the posterior", needs_eta=False)
def posterior(instance: Instance, label: int, at: Any) -> Worked[Expr]:
    population = instance.population
    value = tidy(population.distribution.value(population.posterior(label), at))

    def steps() -> Iterator[Block]:
        name = maths("P(Y = {label} | {point})", label=instance.label_name(label), point=_shown(instance, at))
        if (likelihoods := _likelihoods(instance, at)) is not None:
            yield from _at_the_point(instance, likelihoods, at)
            yield step("So", "{value}.", value=chain(name, likelihoods.quotient(label), value))
        else:
            yield from instance.derived_setting()
            shown = chain(name, _by_its_name(instance, label, at), value)
            yield step("At the given point,", "{value}.", value=shown, **RESTS_ON_ETA)

    return Worked(value, steps)


def _by_its_name(instance: Instance, label: int, at: Any) -> Maths | None:
    """Such as 1 − η(2), for features whose values are numbers."""
    if not isinstance(at, Tuple) or not at or instance.problem.categories:
        return None
    is_the_rest = bool(instance.costs) and label == 0
    eta = instance.posterior_name(1 if is_the_rest else label)
    return maths("1 − " * is_the_rest + "{eta}({point})", eta=eta, point=list(at))


def _action_name(instance: Instance, action: int) -> object:
    """Two actions with names of their own keep them, since no threshold is spoken of here."""
    losses = instance.losses
    return instance.action_name(action) if losses.actions == losses.labels else losses.actions[action]


def _conditional_risk(instance: Instance, action: int, posteriors: list[Expr]) -> tuple[Expr, object]:
    """The value, and the sum that gives it."""
    pairs = [pair for pair in zip(instance.losses.rows[action], posteriors, strict=True) if pair[0] != 0]
    terms = [share if cost == 1 else maths("{a}·{b}", a=cost, b=share) for cost, share in pairs]
    # A cost that is the same in every class needs no weighting.
    is_told = len(set(instance.losses.rows[action])) > 1 and terms != [share for _, share in pairs[:1]]
    return tidy(instance.losses.cost(action, posteriors)), joined(" + ", terms) if is_told else None


@question("the conditional risk", needs_eta=False)
def conditional_risk(instance: Instance, action: int, at: Any) -> Worked[Expr]:
    posteriors = _posteriors(instance, at)
    value, working = _conditional_risk(instance, action, posteriors.result)
    text = "Weighting the cost of the action ${action}$ in each class by its posterior gives its conditional risk,"
    told = step(text, "{value}.", action=_action_name(instance, action), value=chain(working, value))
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


@question("the best action", None, needs_eta=False)
def bayes_decision(instance: Instance, at: Any) -> Worked[Integer]:
    best = instance.actions.bayes_decision(at)

    def steps() -> Iterator[Block]:
        posteriors = _posteriors(instance, at)
        yield from posteriors.steps()
        if instance.losses.is_zero_one:
            ties = ", and of equal ones the last" * (posteriors.result.count(posteriors.result[best]) > 1)
            reason = f"The Bayes rule takes the class of greatest posterior{ties}, so it predicts ${{best}}$."
        else:
            yield step("Weighting the costs of each action by these gives its conditional risk.")
            actions = range(len(instance.losses.actions))
            risks = [_conditional_risk(instance, action, posteriors.result) for action in actions]
            is_plain = all(share.is_Rational for share in posteriors.result)
            cells = [chain(working if is_plain else None, risk) for risk, working in risks]
            yield Table(["action", "conditional risk"], [[_action_name(instance, a), cells[a]] for a in actions])
            reason = "The Bayes rule takes the least of them, so its action is ${best}$."
        yield step(reason, best=_action_name(instance, best))

    return Worked(Integer(best), steps)

"""Probabilities and means under the law of the features, or of one class."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from sympy import Basic, Expr, S

from marginsym.exact.forms.tidy import tidy
from marginsym.exact.solving.roots import EndlessZeros
from marginsym.narration.means import mean_is
from marginsym.probability.distribution import Condition, Mean
from marginsym.problems.instance import Instance
from marginsym.problems.problem import ByClasses, ByPosteriors
from marginsym.questions.question import question
from marginsym.routes.base import OffRoute
from marginsym.steps import Block, Maths, Worked, maths, step
from marginsym.steps.letters import in_random_variables
from marginsym.steps.phrases import times

_WORDS = {frozenset({True}): ("integral", "density"), frozenset({False}): ("sum", "mass function")}
_DIVERGES = "Weighted by the law, the formula falls too slowly at an end, or grows too fast, for a finite mean:"


@question("the probability")
def probability(instance: Instance, event: Condition, given: int | None = None) -> Worked[Expr]:
    population = instance.population
    where = event if isinstance(event, frozenset) else population.distribution.condition_of(event)
    mean = population.expect(S.One, where, given=given, bounded=True)

    def steps() -> Iterator[Block]:
        features = population.distribution.features
        shown = (
            in_random_variables(where, features) if isinstance(where, Basic) else maths("X ∈ {values}", values=where)
        )
        # A set with endless steps has a probability, but no description.
        with suppress(EndlessZeros):
            found = population.distribution.region(where)
            yield step("Within the support, the event is the set ${found}$.", found=found)
        yield from _weighting(instance, given)
        yield from mean_is(
            _lead("Its probability is the {total} over that set of {density}:", mean, instance, given),
            _named("P({})", shown, instance, given),
            mean,
        )

    return Worked(mean.value, steps)


@question("the mean")
def expectation(instance: Instance, f: Expr, given: int | None = None) -> Worked[Expr]:
    population = instance.population
    mean = population.expect(f, given=given)

    def steps() -> Iterator[Block]:
        name = _named("E[{}]", in_random_variables(f, population.distribution.features), instance, given)
        if len(instance.problem.features) > 1 and isinstance(instance.problem, ByClasses | ByPosteriors):
            # The routes take a while to load, which a plain answer need not wait for.
            from marginsym.routes.moments import by_moments

            with suppress(OffRoute):
                yield from tuple(by_moments(instance.structure, f, given, name, mean.value))
                return
        yield from _weighting(instance, given)
        yield from mean_is(
            _DIVERGES
            if mean.value.is_infinite
            else _lead("The mean is the {total} of the formula times {density}:", mean, instance, given),
            name,
            mean,
        )

    return Worked(mean.value, steps)


def _lead(template: str, mean: Mean, instance: Instance, given: int | None) -> str:
    """With the words for what is added up."""
    kinds = {bool(summand.limits) and not summand.is_sum for summand in mean.summands}
    total, noun = _WORDS.get(frozenset(kinds), ("integral or sum", "density or mass"))
    if given is not None:
        density = f"the {noun} in that class"
    else:
        density = f"the {noun}" + ", in which each class counts with its prior" * bool(instance.population.known_priors)
    return template.format(total=total, density=density)


def _named(brackets: str, inside: object, instance: Instance, given: int | None) -> Maths:
    if given is None:
        return maths(brackets.format("{inside}"), inside=inside)
    return maths(brackets.format("{inside} | Y = {label}"), inside=inside, label=instance.label_name(given))


def _weighting(instance: Instance, given: int | None) -> Iterator[Block]:
    """Unless the class laws were given, the law of a class comes from Bayes' theorem."""
    if given is not None and instance.population.known_priors is None:
        yield step(
            "The label ${label}$ has the probability $P(Y = {label}) = E[{eta}] = {prior}$. By Bayes' theorem, its "
            "class has the law of the features reweighted by ${weight}$.",
            weight=times(tidy(1 / instance.population.priors[given]), instance.posterior_name(given)),
            label=instance.label_name(given),
            eta=instance.posterior_name(given),
            prior=instance.population.priors[given],
        )

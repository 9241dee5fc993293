"""Probabilities and means under the law of the features, or of one class."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from sympy import Basic, Expr, S

from marginsym.exact.solving.roots import EndlessZeros
from marginsym.laws.rebuilding import in_labels
from marginsym.narration.means import mean_is
from marginsym.narration.table import feature_names
from marginsym.probability.distribution import Condition, Mean
from marginsym.problems.instance import Instance
from marginsym.problems.line import LineByClasses
from marginsym.questions.question import question
from marginsym.routes.base import OffRoute
from marginsym.steps import Block, Maths, Worked, joined, maths, step
from marginsym.steps.letters import in_random_variables
from marginsym.steps.phrases import chain

_WORDS = {frozenset({True}): ("integral", "density"), frozenset({False}): ("sum", "mass function")}
_DIVERGES = "Weighted by the law, the formula falls too slowly at an end, or grows too fast, for a finite mean:"


@question("the probability")
def probability(instance: Instance, event: Condition, given: int | None = None) -> Worked[Expr]:
    population = instance.population
    where = event if isinstance(event, frozenset) else population.distribution.condition_of(event)
    mean = population.expect(S.One, where, given=given, bounded=True)

    def steps() -> Iterator[Block]:
        features = population.distribution.features
        if isinstance(where, Basic):
            shown = in_random_variables(in_labels(where, instance.problem.categories), features)
        else:
            shown = maths("{X} ∈ {values}", X=feature_names(features)["X"], values=where)
        if instance.has_several_laws and isinstance(where, Basic):
            # The routes take a while to load, which a plain answer need not wait for.
            from marginsym.routes.events import by_classes

            with suppress(OffRoute):
                yield from tuple(by_classes(instance.route, where, shown, given, mean.value))
                return
        # A set with endless steps has a probability, but no description.
        with suppress(EndlessZeros):
            found = population.distribution.region(where)
            yield step("Within the support, the event is the set ${found}$.", found=found)
        yield from class_laws(instance, [given])
        yield from mean_is(
            _lead("The probability of the event is the {total} over it of {density}:", mean, instance, given),
            _named("P({})", shown, instance, given),
            instance.as_integrated(mean, S.One, where, given),
            over=prior_found(instance, given),
        )

    return Worked(mean.value, steps)


@question("the mean")
def expectation(instance: Instance, f: Expr, given: int | None = None) -> Worked[Expr]:
    population = instance.population
    mean = population.expect(f, given=given)

    def steps() -> Iterator[Block]:
        name = _named("E[{}]", in_random_variables(f, population.distribution.features), instance, given)
        if instance.has_several_laws:
            # The routes take a while to load, which a plain answer need not wait for.
            from marginsym.routes.moments import by_moments

            with suppress(OffRoute):
                yield from tuple(by_moments(instance.structure, f, given, name, mean.value))
                return
        if given is None and isinstance(instance.problem, LineByClasses) and not mean.value.is_infinite:
            yield from _class_by_class(instance, f, name, mean.value)
            return
        yield from class_laws(instance, [given])
        yield from mean_is(
            _DIVERGES
            if mean.value.is_infinite
            else _lead("The mean is the {total} of the formula times {density}:", mean, instance, given),
            name,
            instance.as_integrated(mean, f, S.true, given),
            over=prior_found(instance, given),
        )

    return Worked(mean.value, steps)


def _class_by_class(instance: Instance, f: Expr, name: Maths, value: Expr) -> Iterator[Block]:
    population = instance.population
    shown, terms = in_random_variables(f, population.distribution.features), []
    for label, prior in enumerate(population.priors):
        mean = population.expect(f, given=label)
        lead = "Under the law of each class, we have" if label == 0 else "and" * bool(mean.steps)
        end = "." if label == len(population.priors) - 1 else ","
        yield from mean_is(lead, _named("E[{}]", shown, instance, label), mean, end)
        terms.append(maths("{prior}·{mean}", prior=prior, mean=mean.value))
    yield step("Weighting these by the priors gives", "{mean}.", mean=chain(name, joined(" + ", terms), value))


def _lead(template: str, mean: Mean, instance: Instance, given: int | None) -> str:
    """With the words for what is added up."""
    kinds = {bool(summand.limits) and not summand.is_sum for summand in mean.summands}
    # A continuous feature may have been integrated out beside a finite one.
    kinds |= {True} if instance.has_several_laws and instance.population.distribution.dimension else set()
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


def prior_found(instance: Instance, given: int | None) -> Expr | None:
    """The probability of a label, unless its class's law was given."""
    return None if given is None or instance.population.known_priors else instance.population.priors[given]


def class_laws(instance: Instance, labels: Sequence[int | None]) -> Iterator[Block]:
    """Unless the class laws were given, the law of a class comes from Bayes' theorem."""
    found = {k: prior for k in labels if k is not None and (prior := prior_found(instance, k)) is not None}
    names = {k: maths("P(Y = {label})", label=instance.label_name(k)) for k in found}
    priors = [chain(names[k], maths("E[{eta}]", eta=instance.posterior_name(k)), prior) for k, prior in found.items()]
    if len(found) == 1:
        [k] = found
        yield step(
            "By Bayes' theorem, the law of class ${label}$ is that of the features, weighted by ${eta}$ and divided by "
            "${prior}$.",
            label=instance.label_name(k),
            eta=instance.posterior_name(k),
            prior=priors[0],
        )
    elif found:
        yield step(
            "By Bayes' theorem, the law of a class is that of the features, weighted by the posterior of its label and "
            "divided by that label's probability:",
            "{priors}.",
            priors=joined(",  ", priors),
        )

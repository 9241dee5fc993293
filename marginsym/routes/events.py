"""Probabilities and means in several features, with the working that a reader would do."""

from __future__ import annotations

from collections.abc import Iterator

from sympy import Add, Expr, S
from sympy.logic.boolalg import Boolean

from marginsym.exact.calculus import symbols_of
from marginsym.geometry.space.double_integrals import double_integrals
from marginsym.probability.distribution import Mean
from marginsym.routes.base import OffRoute, Route, Structure
from marginsym.routes.classes import ClassRoute, equation, require_the_same
from marginsym.steps import Block, Maths, maths, step
from marginsym.steps.phrases import weighted


def in_the_plane(model: Structure, f: Expr, where: Boolean, given: int | None, mean: Mean) -> Mean:
    """The mean of `f` where a condition holds, as double integrals if those spare the law of a statistic."""
    population = model.actions().population
    if population.known_priors and not symbols_of(where).isdisjoint(population.weights):
        return mean
    if given is None:
        parts = [(source, source.weight * f) for source in model.sources]
    else:
        share = (S.One if population.known_priors else population.posterior(given)) / population.priors[given]
        parts = [(own, own.weight * share * f) for own in model.sources if own.label in (None, given)]
    return double_integrals(parts, [where] * (where is not S.true), proved=mean.value) or mean


def by_classes(route: Route | None, event: Boolean, shown: object, given: int | None, value: Expr) -> Iterator[Block]:
    """The probability of an event in each class, as that of a rule that predicts 1 on it."""
    if not isinstance(route, ClassRoute):
        raise OffRoute
    chances, labels = route.chances_of_an_event(event), range(len(route.priors)) if given is None else [given]
    found = [chances.of(1, label) for label in labels]
    shares = route.priors if given is None else [S.One]
    require_the_same(Add(*(share * own.value for share, own in zip(shares, found, strict=True))), value)
    yield from (*chances.steps, *(block for own in found for block in own.steps))
    for place, (label, own) in enumerate(zip(labels, found, strict=True)):
        name: Maths = maths("P({event} | Y = {k})", event=shown, k=route.model.label_names[label])
        is_last = place == len(found) - 1
        sides = equation(name, *own.working, shown=own.shown, value=own.value)
        yield step(chances.lead if place == 0 else "and" * is_last, "{sides}" + ",."[is_last], sides=sides)
    if given is None:
        total = weighted(zip(shares, (own.shown for own in found), strict=True))
        result = equation(
            maths("P({event})", event=shown), total, shown=value if value.is_Rational else total, value=value
        )
        yield step("Weighting these by the priors gives", "{result}.", result=result)

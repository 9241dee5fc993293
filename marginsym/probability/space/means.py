"""The mean under one source, by the method that gives the plainest answer."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sympy import Basic, Expr

from marginsym.errors import Unsupported
from marginsym.probability.attempts import first_answer
from marginsym.probability.space.algebra.formulas import variables_of
from marginsym.probability.space.joint import Source
from marginsym.probability.space.posed import Posed
from marginsym.probability.space.quadratic import mean_of_a_step_function
from marginsym.probability.space.regions.integrals import Integration, integral, total
from marginsym.probability.space.symmetry import View
from marginsym.probability.space.variables import views
from marginsym.steps import Block


class Integrated(NamedTuple):
    """The integrals, and the steps to the variables that they are written in."""

    integration: Integration
    steps: tuple[Block, ...] = ()


def source_mean(layers: list[Basic], integrand: Callable[..., Expr], source: Source, posed: Posed) -> Integrated:
    """The mean of `integrand`, which is given the formula or truth value of each layer."""

    def iterated(view: View) -> Integrated:
        return Integrated(total(integral(view.layers, integrand, domain) for domain in view.domains), view.steps)

    def by_a_quadratic_form() -> Integrated:
        mean = mean_of_a_step_function(layers, integrand, source, posed)
        return Integrated(Integration(mean.value), mean.steps)

    options = views(layers, source, posed)

    def by_the_views() -> Integrated:
        return first_answer((partial(iterated, view) for view in options), lambda found: found.integration.value)

    if len(variables_of(layers, posed.features)) <= 2:
        # In the plane, iterated integration gives the lecturer's one integral of Φ.
        return first_answer([by_the_views, by_a_quadratic_form])
    if all(len(domain.ranges) <= 2 for domain in options[0].domains):
        return first_answer([by_the_views, by_a_quadratic_form], lambda found: found.integration.value)
    with suppress(Unsupported):
        return by_a_quadratic_form()
    return by_the_views()

"""The laws of a model in the one form from which a route is chosen."""

from __future__ import annotations

from collections.abc import Mapping

from sympy import Expr, S, Symbol

from marginsym.probability.space.joint import Source, sources
from marginsym.probability.space.validity import with_proved_laws
from marginsym.problems.problem import ByClasses, ByPosteriors


def sources_of(problem: ByClasses | ByPosteriors, values: Mapping[Symbol, Expr]) -> tuple[Source, ...]:
    """The proved laws, with values for some parameters. Those of classes have their labels and priors."""
    if isinstance(problem, ByPosteriors):
        return with_proved_laws(sources(problem.laws, values, Source(S.One, ())))
    wholes = (Source(prior, (), label) for label, prior in enumerate(problem.priors_at(values)))
    pairs = zip(problem.classes, wholes, strict=True)
    return with_proved_laws([part for own, whole in pairs for part in sources(own, values, whole)])

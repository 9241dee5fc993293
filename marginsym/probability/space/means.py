"""A mean in several features, by the method that gives the plainest answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from sympy import Expr, Integral, Mul, Tuple, denom, exp, log

from marginsym.errors import Unsupported
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import depends, size, symbols_of
from marginsym.limits import OverBudget, within_budget
from marginsym.probability.attempts import first_answer, open_integrals
from marginsym.probability.distribution import Mean
from marginsym.probability.space.algebra.formulas import variables_of
from marginsym.probability.space.joint import as_gaussian, marginal
from marginsym.probability.space.plane import SourceMean, has_digits, mean_in_the_plane, plane_of
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.quadratic import mean_of_a_step_function
from marginsym.probability.space.regions.improper import ImproperDoubleIntegral
from marginsym.probability.space.regions.integrals import integral, total
from marginsym.probability.space.symmetry import View
from marginsym.probability.space.variables import views
from marginsym.steps import step

# The steps that a search for a plainer answer may take, when another method is sure to give one: about a second, and
# several where no normal density makes a closed form unlikely.
_BRIEF_SEARCH_STEPS, _SEARCH_STEPS, _HOPEFUL_SEARCH_STEPS = 2500, 10_000, 36_000
# Past this size, an iterated integral is neither easier to read than a double one nor quicker to evaluate.
_LONGEST_INTEGRAL = 600


def source_mean(mean: SourceMean, posed: PosedSpace) -> Mean:
    """The source's weight times the mean of the integrand under it.

    A step function of a normal quadratic form has its mean from the law of that form, unless a short search finds an
    iterated integral that is as plain. All else is integrated, in the first of the `views` that gives an answer.
    """
    source, layers, _ = mean

    def integrand(*values: Expr) -> Expr:
        return source.weight * mean.integrand(*values)

    def iterated(view: View) -> Mean:
        whole = total(integral(view.layers, integrand, domain) for domain in view.domains)
        return Mean(whole.value, whole.summands, view.steps)

    def by_the_views() -> Mean:
        return first_answer((partial(iterated, view) for view in options), lambda found: found.value)

    options = views(layers, source, posed)
    try:
        by_the_form = mean_of_a_step_function(layers, integrand, source, posed)
    except Unsupported:
        return by_the_views()
    with suppress(Unsupported):
        if all(len(domain.ranges) <= 2 for domain in options[0].domains):
            is_planar = len(variables_of(layers, posed.features)) <= 2
            # With parameters the search runs once for each case.
            is_brief = not is_planar and bool(symbols_of(by_the_form.value))
            found = within_budget(by_the_views, _BRIEF_SEARCH_STEPS if is_brief else _SEARCH_STEPS)
            # In the plane, one integral of Φ is what a lecturer writes.
            allowed = int(is_planar and bool(open_integrals(by_the_form.value)))
            if open_integrals(found.value) <= allowed and not _is_awkward(found.value):
                return found
    return by_the_form


def or_in_the_plane(
    iterate: Callable[[], Mean], terms: Sequence[SourceMean], posed: PosedSpace, bound: Callable[[], Expr | None]
) -> Mean:
    """What `iterate` gives for the sum of the terms or, if that is hard to find or to use, one double integral.

    `bound()` is at least the size of every integrand.
    """
    if (features := plane_of(terms, posed)) is None:
        return iterate()

    def in_the_plane() -> Mean:
        told = step("No feature can be integrated out in closed form, so a double integral remains.")
        return Mean(mean_in_the_plane(terms, features, bound()), steps=(told,))

    try:
        found = within_budget(iterate, _SEARCH_STEPS if any(map(_is_normal, terms)) else _HOPEFUL_SEARCH_STEPS)
    except OverBudget:
        return first_answer([in_the_plane, iterate])
    except Unsupported:
        with suppress(Unsupported):
            return in_the_plane()
        raise
    return first_answer([in_the_plane, lambda: found]) if _is_awkward(found.value) else found


def _is_normal(mean: SourceMean) -> bool:
    """Whether a feature that the mean depends on is normal under its source."""
    return any(map(as_gaussian, marginal(mean.source.blocks, symbols_of(Tuple(*mean.layers)))))


def _is_awkward(value: Expr) -> bool:
    """Whether it has integrals that are slow to evaluate, or in which poles cancel so that they have no digits."""
    integrals = value.atoms(Integral)
    if any(part.has(Inverse, ImproperDoubleIntegral) for part in integrals):
        return True
    # Where an exponent has a pole, huge and tiny factors meet.
    if any(depends(denom(power.exp), part.limits[0][0]) for part in integrals for power in part.function.atoms(exp)):
        return True
    if sum(map(size, integrals)) > _LONGEST_INTEGRAL:
        return True
    return any(_may_cancel(part) and not has_digits(part) for part in integrals)


def _may_cancel(part: Integral) -> bool:
    """Whether it holds a sum with a logarithm or a pole in it."""
    sums = (own for own in Mul.make_args(part.function) if own.is_Add)
    x = part.limits[0][0]
    return any(own.has(log) or any(depends(denom(term), x) for term in own.args) for own in sums)

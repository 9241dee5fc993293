"""The rule that cuts an estimate of eta at the threshold: its excess risk, and three bounds on that.

Each field of the answer is a question of its own, so that a hard one neither delays nor spoils the others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sympy import Expr, S, sqrt

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.calculus import derivative, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, is_infinite, sign
from marginsym.exact.solving.pieces import Undefined, is_entire
from marginsym.narration.means import mean_is
from marginsym.probability.distribution import Condition, Extreme, Mean, Region
from marginsym.probability.table.distribution import TableDistribution, Tabulated
from marginsym.problems.instance import Instance
from marginsym.questions import risks
from marginsym.questions.question import Question, question
from marginsym.questions.worst_case import ERROR, bound_name, for_one_error, pointwise_bound
from marginsym.steps import Block, Evaluated, Fields, Heading, Maths, Table, Worked, maths, step
from marginsym.steps.phrases import chain, times

# A longer derivative, or more candidates for an extreme, tell a reader nothing.
_LONGEST_SLOPE, _MOST_EXTREMES = 30, 12


def _rule(instance: Instance, estimate: Expr) -> Condition:
    return build.relation(estimate, ">=", instance.geometry.cut.threshold)


def _slope(instance: Instance) -> Expr:
    """The sum of the two costs, which is 2 by default."""
    return instance.geometry.cut.slope / instance.margin_scale


def _scaled_error(instance: Instance, estimate: Expr) -> Expr:
    """The error times the total weight. It is linear in the class weights, which integrate better than eta does."""
    return estimate * instance.population.total - instance.population.weights[1]


def _mean(instance: Instance, estimate: Expr, scaled: Expr, power: int, *where: Condition) -> Mean:
    """The mean of a power of a scaled error. It is bounded if the estimate is."""
    population = instance.population
    bounded = estimate.has(Tabulated) or span_over(estimate, {}).is_finite()
    return population.expect((scaled / population.total) ** power, *where, bounded=bounded)


def _introduction(instance: Instance, estimate: Expr) -> Iterator[Block]:
    distribution, level = instance.population.distribution, instance.geometry.cut.threshold
    if isinstance(distribution, TableDistribution):
        yield step("The table compares an estimate $η̂$ with $η$.")
        eta = instance.population.posterior(1)
        rows = zip(distribution.extremes(estimate), distribution.extremes(eta), strict=True)
        cells = [[own.point, own.value, tidy(true.value), tidy(own.value - true.value)] for own, true in rows]
        yield Table(["point", "$η̂$", "$η$", "$η̂ − η$"], cells)
    else:
        yield step("We estimate $η$ by", "η̂({x}) = {estimate}.", x=list(distribution.features), estimate=estimate)
    yield step("The plug-in rule $g$ predicts $⊕$ where $η̂ ≥ {level}$.", level=level)


@question("the estimate", None)
def check_estimate(instance: Instance, estimate: Expr) -> Worked[None]:
    """What is wrong with the model or the estimate is said at once, and not when a field is read."""
    rule = _rule(instance, estimate)
    if not is_entire(estimate):
        try:
            instance.population.distribution.region(rule)
        except Undefined as gap:
            raise InvalidInput(f"the estimate must be defined on the support, but at {gap.witness()} {gap}") from None
        except Unsupported:  # the other fields may still be found
            pass
    return Worked(None, lambda: _introduction(instance, estimate))


@question("the support", None)
def support(instance: Instance) -> Worked[Region]:
    return Worked(instance.geometry.support())


@question("the region of the plug-in rule", "{{g = ⊕}} = {result}")
def region(instance: Instance, estimate: Expr) -> Worked[Region]:
    found = instance.population.distribution.region(_rule(instance, estimate))
    told = step("Within the support, that is on ${found}$.", found=found)
    return Worked(found, lambda: (*_introduction(instance, estimate), told))


@question("the excess risk", "R(g) − R(g^*) = {result}")
def excess_risk(instance: Instance, estimate: Expr) -> Worked[Expr]:
    worked = risks.excess_risk(instance, _rule(instance, estimate))
    return Worked(worked.result, lambda: (*_introduction(instance, estimate), *worked.steps()))


def _l1_name(instance: Instance) -> object:
    return times(_slope(instance), maths("E[|η̂ − η|]"))


def _l2_name(instance: Instance) -> object:
    return times(_slope(instance), maths("√(E[(η̂ − η)²])"))


def _stated(name: Callable[[Instance], object]) -> Callable[..., Maths]:
    return lambda result, instance, **_: maths("{name} = {result}", name=name(instance), result=result)


def _bound_is(name: object, value: Expr) -> Block:
    return step("so that", "R(g) − R(g^*) ≤ {bound}.", bound=chain(name, value))


@question("the L¹ bound", _stated(_l1_name))
def l1_bound(instance: Instance, estimate: Expr) -> Worked[Expr]:
    error = _scaled_error(instance, estimate)
    sides = [_mean(instance, estimate, own, 1, build.relation(own, ">", S.Zero)) for own in (error, -error)]
    mean = next((side for side in sides if is_infinite(side.value)), None) or Mean.added(sides)
    value = mean.value if is_infinite(mean.value) else tidy(_slope(instance) * mean.value)

    def steps() -> Iterator[Block]:
        yield from _introduction(instance, estimate)
        yield pointwise_bound(instance)
        lead = "Taking means bounds the excess risk by ${bound}$. Here"
        yield from mean_is(lead, maths("E[|η̂ − η|]"), mean, end=",", bound=_l1_name(instance))
        yield _bound_is(_l1_name(instance), value)

    return Worked(value, steps)


@question("the L² bound", _stated(_l2_name))
def l2_bound(instance: Instance, estimate: Expr) -> Worked[Expr]:
    mean = _mean(instance, estimate, _scaled_error(instance, estimate), 2)
    value = mean.value if is_infinite(mean.value) else tidy(_slope(instance) * sqrt(mean.value))

    def steps() -> Iterator[Block]:
        yield from _introduction(instance, estimate)
        yield pointwise_bound(instance)
        lead = "By the Cauchy–Schwarz inequality, $E[|η̂ − η|]$ is at most the root of"
        yield from mean_is(lead, maths("E[(η̂ − η)²]"), mean, end=",")
        yield _bound_is(_l2_name(instance), value)

    return Worked(value, steps)


@question(
    "the largest error", lambda result, *_, **__: maths("{e} = {result}", e=ERROR, result=result), supremum="sup_error"
)
def sup_error(instance: Instance, estimate: Expr) -> Worked[Expr]:
    population = instance.population
    error = estimate - population.posterior(1)
    extremes = list(dict.fromkeys(population.distribution.extremes(error)))
    sizes = dict.fromkeys(sign(extreme.value) * extreme.value for extreme in extremes)
    value = tidy(max(sizes, key=by_value, default=S.Zero))

    def steps() -> Iterator[Block]:
        yield from _introduction(instance, estimate)
        yield from _candidates(instance, estimate, extremes)
        yield step("So the largest error is", "{value}.", value=chain(ERROR, maths("ess sup |η̂ − η|"), value))

    return Worked(value, steps)


def _candidates(instance: Instance, estimate: Expr, extremes: Sequence[Extreme]) -> Iterator[Block]:
    population = instance.population
    distribution, values = population.distribution, list(dict.fromkeys(extreme.value for extreme in extremes))
    if isinstance(distribution, TableDistribution):
        yield step("The last column of the table gives the error at each point.")
    elif len(values) <= 1:
        yield step("The error $η̂ − η$ is ${value}$ throughout.", value=values[0] if values else 0)
    elif any(extreme.point is None for extreme in extremes):
        listing = " That leaves the values or limits {values}." * (len(values) <= _MOST_EXTREMES)
        yield step(
            "In each variable in turn, $η̂ − η$ is extreme at an end of a smooth piece, or where its derivative "
            f"vanishes.{listing}",
            values=values,
        )
    else:
        [x] = distribution.features
        error = None if population.formulas is None else estimate - population.formulas[1]
        slope = None if error is None or not is_entire(error) else tidy(expand(derivative(error, x)))
        is_short = slope is not None and size(slope) <= _LONGEST_SLOPE and symbols_of(slope)
        yield step(
            f"The error $η̂ − η$ is monotone between the ends of its smooth pieces and the zeros of its derivative"
            f"{' ${slope}$' if is_short else ''}. So only its values or limits at these points need be compared.",
            slope=slope,
        )
        yield Table([x, "$η̂ − η$"], [[extreme.point, Evaluated(extreme.value)] for extreme in extremes])


@question("the margin bound", _stated(lambda instance: bound_name(instance, ERROR)))
def margin_bound(instance: Instance, estimate: Expr) -> Worked[Expr]:
    error = sup_error(instance, estimate)
    bound = for_one_error(instance, error.result)

    def steps() -> Iterator[Block]:
        yield from error.steps()
        yield pointwise_bound(instance)
        yield step("Hence the excess risk is at most ${name}$.", name=bound_name(instance, ERROR))
        yield from bound.steps()

    return Worked(bound.result, steps)


def at_an_error(for_all: Worked[Expr], error: Worked[Expr]) -> Worked[Expr]:
    """The margin bound from its formula in ERROR, where the largest error has none."""
    return Worked(substitute(for_all.result, ERROR, error.result), lambda: (*error.steps(), *for_all.steps()))


FIELDS: dict[str, Question[..., Any]] = {
    own.work.__name__: own for own in (region, excess_risk, l1_bound, l2_bound, sup_error, margin_bound)
}
_PARTS = {
    "The plug-in rule and its excess risk": [excess_risk],
    "Bounds by the mean error": [l1_bound, l2_bound],
    "The bound by the margin": [margin_bound],
}


def steps(ask: Callable[[Question[..., Any]], Worked[Any]]) -> Iterator[Block]:
    """Those of each field that is not refused."""
    yield from ask(check_estimate).steps()
    for title, questions in _PARTS.items():
        yield Heading(title)
        for own in questions:
            try:
                yield from list(ask(own).steps())
            except Unsupported as refusal:
                if own is excess_risk:
                    raise
                yield step(f"No value of {own.noun} could be proved: {{reason}}.", reason=brief(refusal))


def _on_demand(name: str, meaning: str) -> Any:
    return property(lambda self: self.answer(name), doc=meaning)


@dataclass(frozen=True, repr=False)
class PlugIn(Fields):
    """A plug-in rule. Each field is worked out when it is first read. With costs, their sum stands for each 2."""

    answer: Callable[[str], Any] = field(repr=False)

    region = _on_demand("region", "Where the rule predicts the second label, within the support.")
    excess_risk = _on_demand("excess_risk", "Its risk less the Bayes risk.")
    l1_bound = _on_demand("l1_bound", "2 E|estimate - eta|.")
    l2_bound = _on_demand("l2_bound", "2 sqrt(E (estimate - eta)**2).")
    sup_error = _on_demand("sup_error", "The essential supremum of |estimate - eta|.")
    margin_bound = _on_demand("margin_bound", "`worst_excess_risk(sup_error)`.")

    @classmethod
    def field_names(cls) -> tuple[str, ...]:
        return tuple(FIELDS)

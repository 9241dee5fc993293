"""The slips that students make. Each gives the right values that would follow, were it no slip."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from sympy import Complement, Expr, FiniteSet, Piecewise, S, Union

from marginsym.answering import worked_by
from marginsym.errors import InvalidInput, Unsupported
from marginsym.grading import altered
from marginsym.grading.compare.values import with_values
from marginsym.grading.support import support
from marginsym.grading.task import Task, is_a_set
from marginsym.posing.arguments import read_argument
from marginsym.probability.statistic import Loss
from marginsym.problems.instance import Instance
from marginsym.questions.families.family import Family
from marginsym.questions.pointwise import conditional_regret, conditional_risk
from marginsym.questions.question import question
from marginsym.questions.risks import cost_of_the_prediction
from marginsym.steps import Worked, maths

_OF_THE_MARGIN = ("margin_cdf", "margin_asymptotic", "margin_exponent")
_RISKS = ("bayes_risk", "risk", "excess_risk", "disagreement")
_ERROR_RATES = ("false_positive_rate", "false_negative_rate")


class Slip(NamedTuple):
    name: str
    clause: str
    values: Callable[[Task], Iterator[Any]]


def _ask(task: Task, name: str = "", **changes: object) -> Any:
    """The same question with other arguments, or another question with the same ones."""
    return worked_by(getattr(task.model, name or task.name), (), {**task.arguments, **changes}).result


def _half_margin(task: Task) -> Iterator[Any]:
    if task.model is not None and (task.family.margin_scale != 1 or not task.family.losses.cut):
        return
    scale = task.costs.slope
    if task.name == "margin_cdf":
        yield _ask(task, t=scale * task.arguments["t"])
    elif task.name == "margin_asymptotic" and task.level is not None:
        yield with_values(task.right, {task.level: scale * task.level})
    elif task.name == "tsybakov_constant":
        yield scale ** task.arguments["alpha"] * task.right
    elif task.name in ("margin_gap", "excess_risk", "least_excess_risk", "conditional_regret"):
        yield task.right / scale
    elif task.name == "risk":
        yield task.right - _ask(task, "excess_risk") * (1 - 1 / scale)
    elif task.name == "bayes_risk" and scale == 2:
        yield (1 + 2 * task.right) / 4


def _complement(task: Task) -> Iterator[Any]:
    is_a_rate = task.name in ("probability", "confusion", "roc", *_ERROR_RATES) or task.part == "power"
    if is_a_rate or (task.name in ("bayes_risk", "risk") and task.family.losses.is_zero_one):
        yield 1 - task.right


def _disagreement_for_regret(task: Task) -> Iterator[Any]:
    if task.name == "excess_risk":
        yield _ask(task, "disagreement")
    elif task.name == "risk":
        yield task.right - _ask(task, "excess_risk") + _ask(task, "disagreement")
    elif task.name == "least_excess_risk":
        yield task.arguments["p"]
    elif task.name == "conditional_regret" and task.right.is_number and task.right != 0:
        yield S.One


def _ties(task: Task) -> Iterator[Any]:
    model = task.model
    if model is not None and "ties" in task.arguments:
        if model.tie_mass() != 0:
            yield _ask(task, ties=not task.arguments["ties"])
    elif model is not None and task.name == "margin_gap" and model.tie_mass().is_positive:
        yield S.Zero


def _less(whole: Any, part: Any) -> Any:
    if isinstance(whole, Piecewise) or isinstance(part, Piecewise):
        raise Unsupported("the sets depend on a parameter")
    return whole - part if isinstance(whole, frozenset) else Complement(whole, part, evaluate=False)


def _other_risk(pairs: dict[str, str]) -> Callable[[Task], Iterator[Any]]:
    pointwise = {function.__name__: function for function in (conditional_risk, conditional_regret)}

    def values(task: Task) -> Iterator[Any]:
        if other := pairs.get(task.name):
            if other not in pointwise:
                yield _ask(task, other)
            elif task.model is None:
                yield pointwise[other](**task.arguments)

    return values


def _labels_swapped(task: Task) -> Iterator[Any]:
    model, arguments = task.model, task.arguments
    if model is not None and not len(model.labels) == len(model.actions) == 2:
        return
    if task.name == "bayes_decision" and (model is None or model.actions == (0, 1)):
        yield 1 - task.right
    elif task.name in ("conditional_risk", "conditional_regret") and model is None:
        yield (conditional_risk if task.name == "conditional_risk" else conditional_regret)(
            1 - arguments["eta"], arguments["label"]
        )
    elif task.name in _ERROR_RATES:
        yield _ask(task, _ERROR_RATES[task.name == _ERROR_RATES[0]])
    elif task.name in ("disagreement", "posterior", "auc") or (
        task.name in ("bayes_risk", "risk") and task.costs.is_plain
    ):
        yield 1 - task.right
    elif model is not None and task.name == "bayes_region":
        yield _less(task.family.ask(support).result, task.right)
    elif model is not None and task.name in _RISKS:
        rule = {"rule": read_argument(task.family, "rule", arguments["rule"])} if arguments else {}
        opposite = task.family.ask(_risk_of_the_opposite, **rule).result
        yield opposite - model.bayes_risk() if task.name == "excess_risk" else opposite
    yield from _asked_of(altered.with_priors_swapped, task)


@question("the risk of the opposite rule")
def _risk_of_the_opposite(instance: Instance, rule: object = None) -> Worked[Expr]:
    paid = cost_of_the_prediction(instance)
    return instance.geometry.expectation(Loss(lambda side, label: paid(side, 1 - label)), maths("R"), rule)


def _tangency_as_crossing(task: Task) -> Iterator[Any]:
    if task.model is not None and task.name == "decision_boundary":
        touching = [contact.location for contact in task.model.contacts() if contact.kind == "tangency"]
        if touching and is_a_set(task.right) and not isinstance(task.right, Piecewise):
            parts = [place if is_a_set(place) else FiniteSet(place) for place in touching]
            yield Union(task.right, *parts, evaluate=False)
    elif isinstance(task.right, list):
        yield [replace(c, kind="crossing") if c.kind == "tangency" else c for c in task.right]
    elif task.right == "tangency":
        yield "crossing"


def _one_side(task: Task) -> Iterator[Any]:
    if isinstance(task.right, list):
        for side in ("left", "right"):
            yield [replace(c, order=(getattr(c, side) or c).order) for c in task.right]
    elif task.name in _OF_THE_MARGIN and len(task.features) == 1:
        yield from _on_the_line((), (altered.left_sides, altered.right_sides), task)
    elif task.name in ("margin_cdf", "margin_asymptotic") and task.features:
        yield task.right / 2


def _on_the_line(names: tuple[str, ...], changes: tuple[altered.Alteration, ...], task: Task) -> Iterator[Any]:
    for change in changes if task.name in (*_OF_THE_MARGIN, *names) and len(task.features) == 1 else ():
        with suppress(InvalidInput, Unsupported):
            yield task.about(altered.with_monotone_parts(task.family, change)).solved()


_tails_ignored = partial(_on_the_line, ("margin_gap",), (altered.without_tails,))
_density_left_out = partial(_on_the_line, (*_RISKS, "tie_mass"), (altered.without_density, altered.without_constant))


def _order_for_exponent(task: Task) -> Iterator[Any]:
    if task.name == "margin_exponent" and task.model is not None:
        yield from (contact.order for contact in task.model.contacts() if contact.order * task.right == 1)


def _asked_of(variants: Callable[[Family], Iterator[Family]], task: Task) -> Iterator[Any]:
    for family in variants(task.family) if task.model is not None and not task.is_an_entry else ():
        with suppress(InvalidInput, Unsupported):
            yield task.about(family).solved()


SLIPS = (
    Slip("half-margin", "it takes the distance of η from its threshold for the margin", _half_margin),
    Slip(
        "disagreement-for-regret",
        "it charges 1 for a disagreement with the Bayes rule, where the regret is the margin",
        _disagreement_for_regret,
    ),
    Slip("ties", "it follows the other convention for ties", _ties),
    Slip(
        "risk-for-excess-risk",
        "it is the whole risk, from which that of the Bayes rule must still be taken",
        _other_risk({"excess_risk": "risk", "conditional_regret": "conditional_risk"}),
    ),
    Slip(
        "excess-risk-for-risk",
        "it is only the excess over the risk of the Bayes rule",
        _other_risk({"risk": "excess_risk", "conditional_risk": "conditional_regret"}),
    ),
    Slip(
        "regret-for-disagreement",
        "it weights each disagreement by the margin, which gives the excess risk",
        _other_risk({"disagreement": "excess_risk"}),
    ),
    Slip("tangency-as-crossing", "it takes a contact where η keeps to one side for a crossing", _tangency_as_crossing),
    Slip("order-for-exponent", "it is the order of a contact, and not the power of t", _order_for_exponent),
    Slip("labels-swapped", "it has the two labels the wrong way round", _labels_swapped),
    Slip("complement", "it is the probability of the opposite event", _complement),
    Slip(
        "full-margin",
        "it takes |2η − 1| for the margin, which is half of that here",
        partial(_asked_of, altered.with_the_full_margin),
    ),
    Slip("tails-ignored", "it leaves out the tails, where the margin is small too", _tails_ignored),
    Slip("one-side", "it counts only one side of a contact", _one_side),
    Slip("density-left-out", "it leaves out the density of X, or its constant factor", _density_left_out),
    Slip(
        "variance-for-deviation",
        "it confuses the variance of a normal law with its standard deviation",
        partial(_asked_of, altered.with_other_deviations),
    ),
    Slip("prior-ignored", "it takes the classes to be equally likely", partial(_asked_of, altered.with_even_priors)),
    Slip("costs-swapped", "it has the two costs the wrong way round", partial(_asked_of, altered.with_costs_swapped)),
    Slip("costs-ignored", "it takes both errors to cost 1", partial(_asked_of, altered.without_costs)),
)

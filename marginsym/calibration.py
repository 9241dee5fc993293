"""Questions about a surrogate loss alone, which need no model."""

from __future__ import annotations

from collections.abc import Callable

from sympy import Expr, Symbol

from marginsym.answering import explainable
from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact_expression
from marginsym.exact.signs.sign import known_sign, sign
from marginsym.posing.arguments import renamed
from marginsym.posing.losses import read_loss
from marginsym.posing.text import Texts
from marginsym.questions import scores
from marginsym.questions.families.family import for_all_values
from marginsym.questions.losses import ConvexLoss, convex_loss
from marginsym.steps import Worked

_T = Symbol("t")


@explainable
def surrogate_minimiser(loss: object, eta: object) -> Worked[Expr]:
    """The score f with the least eta phi(f) + (1 - eta) phi(-f), for 0 < eta < 1. Of several, the one nearest 0.

    A loss is "hinge", "exponential", "logistic", "squared", or a convex formula. Beside parameters, its variable is z.

    >>> surrogate_minimiser("logistic", 0.75), surrogate_minimiser("squared", symbols("p"))
    (log(3), 2*p - 1)
    """
    return _ask(scores.best_score, "the best score", loss, _between_the_labels(eta))


@explainable
def conditional_surrogate_risk(loss: object, eta: object) -> Worked[Expr]:
    """H(eta), which is what the best score pays, for 0 < eta < 1.

    >>> conditional_surrogate_risk("hinge", 0.75), conditional_surrogate_risk("exponential", symbols("p"))
    (1/2, 2*sqrt(p*(1 - p)))
    """
    return _ask(scores.least_mean_loss, "the least mean loss", loss, _between_the_labels(eta))


@explainable
def psi_transform(loss: object, t: object = _T) -> Worked[Expr]:
    """psi(t), for 0 <= t <= 1: an excess risk of t means an excess phi-risk of at least psi(t).

    The loss is as for `surrogate_minimiser`, and must fall at 0.

    >>> psi_transform("hinge", t), psi_transform(exp(-x), t), psi_transform("squared", 0.5)
    (t, 1 - sqrt(1 - t**2), 1/4)
    """
    return _ask(scores.psi, "the transform", loss, exact_expression(Texts().value(t), "t"))


def _between_the_labels(eta: object) -> Expr:
    """A symbol gets the benefit of the doubt."""
    value = exact_expression(Texts().value(eta), "eta")
    decide = known_sign if symbols_of(value) else sign
    if {decide(value), decide(1 - value)} & {-1, 0}:
        raise InvalidInput(f"eta must lie strictly between 0 and 1, but it is {brief(value)}")
    return value


def _ask(work: Callable[[ConvexLoss, Expr], Worked[Expr]], noun: str, loss: object, at: Expr) -> Worked[Expr]:
    phi = read_loss(loss, symbols_of(at))
    if at.is_Symbol and at.name in map(str, symbols_of(phi)):
        raise InvalidInput(f"{at} is a parameter of the loss, so it cannot be the variable too; use another symbol")
    at = renamed(at, {symbol.name: symbol for symbol in symbols_of(phi)})
    if not symbols_of(phi):
        return work(convex_loss(phi), at)
    return for_all_values(symbols_of(phi), lambda cell: work(convex_loss(cell.apply(phi)), at), noun)

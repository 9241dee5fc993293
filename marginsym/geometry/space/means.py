"""Mean losses as multiple integrals."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sympy import Basic, Expr, S
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput
from marginsym.exact.calculus import depends, derivative, involves, substitute, symbols_of
from marginsym.exact.solving.pieces import Undefined
from marginsym.probability.attempts import first_answer
from marginsym.probability.indicators import label_of
from marginsym.probability.space.posed import Posed
from marginsym.probability.space.regions.integrals import Integration, integral, total
from marginsym.probability.space.symmetry import View
from marginsym.probability.space.variables import views
from marginsym.probability.statistic import ETA, Loss, at_constant
from marginsym.steps import Block


class Mean(NamedTuple):
    integration: Integration
    steps: tuple[Block, ...] = ()


def mean_loss(posed: Posed, loss: Loss, bayes: Boolean, rule: Basic | None) -> Mean:
    """`bayes` is the condition for the Bayes label 1. In a class, a loss that is linear in eta is a constant."""
    posed = posed if rule is None else replace(posed, taken=posed.taken | set(map(str, symbols_of(rule))))
    table = {(b, label): loss(b, b if rule is None else label) for b in (0, 1) for label in (0, 1)}
    if all(table[0, label] == table[1, label] for label in (0, 1)):
        bayes = S.true
    needs_eta = any(depends(paid, ETA) for paid in table.values())
    by_label = posed.by_classes and not any(depends(derivative(paid, ETA), ETA) for paid in table.values())
    means = []
    for source in posed.sources:
        eta = S.Zero if not needs_eta else S(source.label) if by_label else posed.eta
        options = views([bayes, S.true if rule is None else rule, eta], source, posed)
        try:
            attempts = (partial(_mean, view, table, source.weight) for view in options)
            means.append(first_answer(attempts, lambda mean: mean.integration.value))
        except Undefined as gap:
            raise InvalidInput(f"the rule must be defined on the support, but {gap}") from None
    return Mean(total(mean.integration for mean in means), tuple(block for mean in means for block in mean.steps))


def _mean(view: View, table: Mapping[tuple[int, int], Expr], weight: Expr) -> Mean:
    """The `table` has the loss for each Bayes label and each label of the rule."""

    def integrand(holds: Boolean, label: Basic, eta: Expr) -> Expr:
        paid = table[int(bool(holds)), label_of(label, lambda: "on part of the support")]
        if paid.is_polynomial(ETA) or involves(eta, view.domains[0].ranges):
            return weight * substitute(paid, ETA, eta)
        return weight * at_constant(paid, eta)

    return Mean(total(integral(view.layers, integrand, domain) for domain in view.domains), view.steps)

"""Mean losses as multiple integrals."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from sympy import Basic, Expr, S
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import depends, derivative, substitute, symbols_of
from marginsym.exact.solving.pieces import Undefined
from marginsym.probability.indicators import label_of
from marginsym.probability.space.means import Integrated, source_mean
from marginsym.probability.space.posed import Posed
from marginsym.probability.space.quadratic import ODDS, mean_in_the_odds
from marginsym.probability.space.regions.integrals import Integration, total
from marginsym.probability.statistic import ETA, Loss, at_constant


def mean_loss(posed: Posed, loss: Loss, bayes: Boolean, rule: Basic | None) -> Integrated:
    """`bayes` is the condition for the Bayes label 1. In a class, a loss that is linear in eta is a constant."""
    posed = posed if rule is None else replace(posed, taken=posed.taken | set(map(str, symbols_of(rule))))
    table = {(b, label): loss(b, b if rule is None else label) for b in (0, 1) for label in (0, 1)}
    if all(table[0, label] == table[1, label] for label in (0, 1)):
        bayes = S.true
    needs_eta = any(depends(paid, ETA) for paid in table.values())
    by_label = posed.by_classes and not any(depends(derivative(paid, ETA), ETA) for paid in table.values())
    if posed.by_classes and not by_label and len(set(table.values())) == 1:
        with suppress(Unsupported):  # other class laws need the features
            mean = mean_in_the_odds(substitute(table[0, 0], ETA, ODDS / (1 + ODDS)), posed)
            return Integrated(Integration(mean.value), mean.steps)

    def paid(weight: Expr, holds: Boolean, label: Basic, eta: Expr) -> Expr:
        formula = table[int(bool(holds)), label_of(label, lambda: "on part of the support")]
        if formula.is_polynomial(ETA) or not symbols_of(eta) <= symbols_of(posed.eta).difference(posed.features):
            return weight * substitute(formula, ETA, eta)
        return weight * at_constant(formula, eta)

    means = []
    for source in posed.sources:
        eta = S.Zero if not needs_eta else S(source.label) if by_label else posed.eta
        layers = [bayes, S.true if rule is None else rule, eta]
        try:
            means.append(source_mean(layers, partial(paid, source.weight), source, posed))
        except Undefined as gap:
            raise InvalidInput(f"the rule must be defined on the support, but {gap}") from None
    return Integrated(total(mean.integration for mean in means), tuple(block for mean in means for block in mean.steps))

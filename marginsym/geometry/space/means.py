"""Mean losses as multiple integrals."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from sympy import Add, Basic, Expr, S
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import depends, derivative, substitute, symbols_of
from marginsym.exact.solving.monotone import branches
from marginsym.exact.solving.pieces import Undefined, pieces
from marginsym.probability.distribution import Mean
from marginsym.probability.indicators import label_of
from marginsym.probability.space.means import or_in_the_plane, source_mean
from marginsym.probability.space.plane import SourceMean, bound_on
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.quadratic import ODDS, mean_in_the_odds
from marginsym.probability.space.regions.settling import settled
from marginsym.probability.statistic import ETA, Loss, at_constant


def mean_loss(posed: PosedSpace, loss: Loss, bayes: Boolean, rule: Basic | None) -> Mean:
    """`bayes` is the condition for the Bayes label 1. In a class, a loss that is linear in eta is a constant."""
    posed = posed if rule is None else replace(posed, taken=posed.taken | set(map(str, symbols_of(rule))))
    table = {(b, label): loss(b, b if rule is None else label) for b in (0, 1) for label in (0, 1)}
    if all(table[0, label] == table[1, label] for label in (0, 1)):
        bayes = S.true
    needs_eta = any(depends(paid, ETA) for paid in table.values())
    by_label = posed.by_classes and not any(depends(derivative(paid, ETA), ETA) for paid in table.values())
    if posed.by_classes and not by_label and len(set(table.values())) == 1:
        with suppress(Unsupported):  # other class laws need the features
            return mean_in_the_odds(substitute(table[0, 0], ETA, ODDS / (1 + ODDS)), posed)

    def paid(holds: Boolean, label: Basic, eta: Expr) -> Expr:
        formula = table[int(bool(holds)), label_of(label, lambda: "on part of the support")]
        if formula.is_polynomial(ETA) or not symbols_of(eta) <= symbols_of(posed.eta).difference(posed.features):
            return substitute(formula, ETA, eta)
        return at_constant(formula, eta)

    def iterate() -> Mean:
        whole = Mean.added([source_mean(term, posed) for term in terms])
        return replace(whole, value=settled(whole.value))

    terms = []
    for source in posed.sources:
        eta = S.Zero if not needs_eta else S(source.label) if by_label else posed.eta
        terms.append(SourceMean(source, [bayes, S.true if rule is None else rule, eta], paid))
    try:
        return or_in_the_plane(iterate, terms, posed, lambda: Add(*map(_largest, set(table.values()))))
    except Undefined as gap:
        raise InvalidInput(f"the rule must be defined on the support, but {gap}") from None


def _largest(loss: Expr) -> Expr:
    """A bound on the size of a loss for all eta. Intervals show none for eta·log(eta)."""
    if (bound := bound_on(loss, {ETA: (S.Zero, S.One)})) is not None:
        return bound
    runs = (run for low, high, part in pieces(loss, ETA, S.Zero, S.One) for run in branches(part, ETA, low, high))
    return Add(*map(abs, {value for run in runs for value in (run.start, run.stop)}))

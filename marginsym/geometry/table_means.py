"""The mean of a loss over the rows of a table. Rows that pay the same are charged together."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from sympy import Add, Expr, Mul, S

from marginsym.decision.rows import Row
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, compare
from marginsym.exact.solving.pieces import pieces
from marginsym.probability.statistic import ETA, Loss, at_constant
from marginsym.probability.table.distribution import MOST_TIDIED
from marginsym.probability.table.evaluate import Value, compiled, packed, total, unpacked
from marginsym.sympy_internals import side_by_side


class MeanLoss:
    """`labels` has the Bayes label and the rule's label in each row."""

    def __init__(self, loss: Loss, rows: Sequence[Row], labels: Sequence[tuple[int, int]]) -> None:
        self._rows = list(zip(labels, rows, strict=True))
        masses: dict[tuple[tuple[int, int], Expr], list[Expr]] = defaultdict(list)
        for pair, row in self._rows:
            masses[pair, row.eta].append(row.mass)
        is_long = len(masses) > MOST_TIDIED
        self._prices = {pair: _price(loss(*pair), is_long) for pair in dict.fromkeys(labels)}
        self.value = _mean([(own, self._prices[pair](eta)) for (pair, eta), own in masses.items()], is_long)

    def by_row(self) -> Iterator[tuple[Expr, Expr]]:
        """The probability of each row, and the loss there."""
        return ((row.mass, unpacked(self._prices[pair](row.eta))) for pair, row in self._rows)


def _price(loss: Expr, is_long: bool) -> Callable[[Expr], Value]:
    """A loss as a function of eta, with a packed value."""
    if loss.is_polynomial(ETA):
        polynomial = compiled(loss, [ETA], verbatim=is_long)
        return lambda eta: polynomial([packed(eta)])
    if not is_long or symbols_of(loss) != {ETA}:
        return lambda eta: packed(at_constant(loss, eta))
    parts = pieces(loss, ETA, S.Zero, S.One)
    starts, formulas = [by_value(part.low) for part in parts], [compiled(part.value, [ETA], True) for part in parts]

    def price(eta: Expr) -> Value:
        index = bisect_right(starts, by_value(eta)) - 1
        if not (compare(eta, parts[index].low) and compare(eta, S.One)):
            return packed(at_constant(loss, eta))
        return formulas[index]([packed(eta)])

    return price


def _mean(charges: Sequence[tuple[list[Expr], Value]], is_long: bool) -> Expr:
    """The sum of each price times the masses that pay it."""
    rationals, others = [], []
    for masses, price in charges:
        mass = masses[0] if len(masses) == 1 else total(map(packed, masses))
        if mass.is_Rational and not isinstance(price, Expr):
            rationals.append(packed(mass) * price)
        else:
            others.append(side_by_side(Mul, [mass, unpacked(price)]) if is_long else mass * unpacked(price))
    if is_long:
        return side_by_side(Add, [term for term in (total(rationals), *others) if term is not S.Zero])
    return tidy(Add(total(rationals), *others))

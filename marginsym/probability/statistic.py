"""A statistic with values in [0, 1], such as eta: formulas in its value, and its law near a cut."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum, auto

from sympy import Expr, S

from marginsym.exact.series import Term, limit
from marginsym.exact.signs.sign import compare
from marginsym.exact.solving.pieces import Undefined, pieces, value_at
from marginsym.steps import Letter

# The value of eta, in a loss.
ETA = Letter("eta")


class Paid(Enum):
    """What the mean of a loss is."""

    RISK = auto()
    COST = auto()  # A risk that is what the rule's own predictions cost.
    REGRET = auto()
    DISAGREEMENT = auto()


@dataclass(frozen=True)
class Loss:
    """What is paid at a point, as a formula in ETA, given the side of the cut and a rule's label there (0 or 1)."""

    formula: Callable[[int, int], Expr]
    kind: Paid = Paid.RISK
    # For a regret: the loss whose two means it is the difference of.
    of: Loss | None = None

    def __call__(self, side: int, label: int) -> Expr:
        return self.formula(side, label)


# Set while a geometry is built for parameter values that are proved valid. A second proof would only add cases.
known_valid: ContextVar[bool] = ContextVar("marginsym known valid", default=False)


def at_constant(loss: Expr, eta: Expr) -> Expr:
    """A continuous loss at one value of eta, where its formula may need a limit, as 0 log 0 does."""
    try:
        return value_at(loss, ETA, eta)
    except Undefined:
        side = 1 if compare(eta, S.One) < 0 else -1
        beside = pieces(loss, ETA, eta, S.One)[0] if side > 0 else pieces(loss, ETA, S.Zero, eta)[-1]
        return limit(beside.value, ETA, eta, side)


@dataclass(frozen=True)
class SmallMargins:
    """The first terms of P(0 < M <= t) as t falls to 0; none if there is a gap.

    If they are not `sharp`, as for some step functions, only the order of the first one is right.
    """

    terms: tuple[Term, ...]
    sharp: bool = True

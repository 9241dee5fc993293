"""What a rule predicts."""

from __future__ import annotations

from collections.abc import Callable

from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import compare

# Every way to write a prediction, and the label 0 or 1 that it means.
LABELS = {S.true: 1, S.One: 1, S.false: 0, S.Zero: 0, S.NegativeOne: 0}


def checked_rule(rule: object, x: Symbol) -> Basic:
    """A rule that is no set must be a condition, or a formula whose values are labels. `x` is one of the features."""
    if not isinstance(rule, Boolean | Expr):
        raise InvalidInput(
            f"a rule is a condition such as {x} >= 0, a set, or a formula for the label, not {brief(rule)}"
        )
    return rule


def label_of(value: Basic, where: Callable[[], str], is_constant: bool = False) -> int:
    """The label, 0 or 1, that a rule means by one of its values. `where` names the place, if it means none.

    A value with symbols in it is compared with the labels only if the caller knows that it `is_constant`.
    """
    if value in LABELS:
        return LABELS[value]
    for number in (S.One, S.Zero, S.NegativeOne) if is_constant or not symbols_of(value) else ():
        if compare(value, number) == 0:
            return LABELS[number]
    raise no_label(brief(value), where())


def no_label(value: str, where: str) -> InvalidInput:
    return InvalidInput(f"a rule takes the values 0 and 1, or -1 and 1, but {where} it is {value}")

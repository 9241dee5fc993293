"""Numbers that were typed as decimals, or worked out from decimals."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from sympy import Basic, Expr, Rational, S

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import by_value, is_infinite, sign
from marginsym.grading.answers import Answer
from marginsym.grading.compare.values import order_of
from marginsym.grading.standard import Standard
from marginsym.reading import Decimal

# Each decimal costs two more readings of the answer.
_MOST_DECIMALS = 12


def lies_between(low: Expr, value: Expr, high: Expr) -> bool:
    return order_of(low, value) in (-1, 0) and order_of(value, high) in (-1, 0)


class Numbers:
    """The numbers that `numbers_in` finds in an answer: its value, or the edges of its set."""

    def __init__(self, answer: Answer, standard: Standard, numbers_in: Callable[[Basic], list[Expr]]) -> None:
        self.answer, self.standard, self.numbers_in = answer, standard, numbers_in
        self.values = numbers_in(answer.value)
        self.long = [typed for typed in answer.decimals if standard.is_long(typed)]
        self._moved: dict[tuple[Decimal, int], list[Expr]] = {}

    def stands_for(self, index: int, exact: Expr) -> bool:
        """Whether one of the numbers is within the tolerance of `exact`, or a rounding of it."""
        value = self.values[index]
        if symbols_of(value) or symbols_of(exact) or is_infinite(value) or is_infinite(exact):
            return False
        if self.standard.tolerance and _is_within_share(value, exact, self.standard.tolerance):
            return True
        if alone := [typed for typed in self.answer.decimals if typed.value == abs(value)]:
            return any(_is_within(value, exact, typed.unit / 2) for typed in alone if typed in self.long)
        return bool(self.long) and self._follows_from_decimals(index, exact)

    def _follows_from_decimals(self, index: int, exact: Expr) -> bool:
        """Beside 0.3085, a decimal such as 0.25 is likely exact, so the finest decimals set the accuracy."""
        value, unit = self.values[index], min(typed.unit for typed in self.long)
        # A value that is 0 to these places says nothing. A flat function would hide a wrong argument.
        is_seen = not _is_within(value, S.Zero, unit / 2) and _is_within(value, exact, unit / 2)
        if is_seen and (value.is_Rational or self._can_reach(index, exact, self.long)):
            return True
        # The last place may be off, as in 2·0.8413 − 1, but not the first digits.
        digits = max(typed.digits for typed in self.long)
        finest = [typed for typed in self.long if typed.unit == unit or typed.digits == digits]
        share = 5 * Rational(10) ** -max(self.standard.digits, 1)
        return _is_within_share(value, exact, share) and self._can_reach(index, exact, finest)

    def _can_reach(self, index: int, exact: Expr, decimals: Sequence[Decimal]) -> bool:
        """Whether the errors that the rounding of each decimal can cause add up to as much as the number is off."""
        value, error = self.values[index], S.Zero
        with suppress(InvalidInput, Unsupported):
            for typed in dict.fromkeys(decimals) if len(decimals) <= _MOST_DECIMALS else ():
                moves = [self._with(typed, way)[index] - value for way in (-1, 1)]
                error += max((sign(move) * move for move in moves), key=by_value)
            return _is_within(value, exact, error)
        return False

    def _with(self, typed: Decimal, way: int) -> list[Expr]:
        if (typed, way) not in self._moved:
            values = [one.value + way * one.unit / 2 * int(one == typed) for one in self.answer.decimals]
            self._moved[typed, way] = self.numbers_in(self.answer.with_decimals(values))
        if len(found := self._moved[typed, way]) != len(self.values):
            raise Unsupported("the rounding of a decimal changes the shape of the answer")
        return found


def _is_within(value: Expr, exact: Expr, error: Expr) -> bool:
    return lies_between(value - error, exact, value + error)


def _is_within_share(value: Expr, exact: Expr, share: Rational) -> bool:
    low, high = (1 - share) * exact, (1 + share) * exact
    return lies_between(low, value, high) or lies_between(high, value, low)

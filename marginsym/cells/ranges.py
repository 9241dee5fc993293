"""The constant bounds of one parameter."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from sympy import Expr, S, Symbol

from marginsym.cells.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Fact, Signs, only
from marginsym.exact.calculus import CACHE_SIZE
from marginsym.exact.signs.sign import compare, floor_of, is_infinite


class ValueRange(NamedTuple):
    """An interval, with whether it holds each end. By default it is the whole line."""

    low: Expr = S.NegativeInfinity
    high: Expr = S.Infinity
    holds_low: bool = False
    holds_high: bool = False

    def signs_against(self, value: Expr) -> Signs:
        """The signs that x - value takes."""
        below, above = compare(self.low, value), compare(self.high, value)
        if below == 0:
            return NONNEGATIVE if self.holds_low else POSITIVE
        if above == 0:
            return NONPOSITIVE if self.holds_high else NEGATIVE
        return only(below) if below == above else ANY

    def holds(self, value: Expr) -> bool:
        return compare(value, self.low) >= (not self.holds_low) and compare(self.high, value) >= (not self.holds_high)

    def cut(self, value: Expr, signs: Signs) -> ValueRange:
        """The part where x - value has the given signs, for a value within the closed range."""
        low, holds_low = (self.low, self.holds_low) if -1 in signs else (value, 0 in signs)
        high, holds_high = (self.high, self.holds_high) if 1 in signs else (value, 0 in signs)
        return ValueRange(low, high, holds_low, holds_high)

    def for_integers(self, parity: int | None) -> ValueRange:
        """The least closed range with the same integers, or the same ones of a parity."""
        low, high = _first(self.low, self.holds_low, parity), -_first(-self.high, self.holds_high, parity)
        return ValueRange(low, high, not is_infinite(low), not is_infinite(high))

    def facts(self, x: Expr) -> list[Fact]:
        """The inequalities which say that `x` lies in the range."""
        lower = (self.low, NONNEGATIVE if self.holds_low else POSITIVE)
        upper = (self.high, NONPOSITIVE if self.holds_high else NEGATIVE)
        return [(x - end, signs) for end, signs in (lower, upper) if not is_infinite(end)]


def _first(end: Expr, held: bool, parity: int | None) -> Expr:
    """The least integer above a lower end, or at it if it is `held`, with the parity if one is given."""
    if is_infinite(end):
        return end
    first = -floor_of(-end) if held else floor_of(end) + 1
    return first if parity in (None, first.p % 2) else first + 1


@lru_cache(CACHE_SIZE)
def own_range(x: Symbol) -> ValueRange:
    """What the assumptions of a symbol say."""
    found = ValueRange()
    if x.is_extended_nonnegative:
        found = found.cut(S.Zero, POSITIVE if x.is_extended_positive else NONNEGATIVE)
    elif x.is_extended_nonpositive:
        found = found.cut(S.Zero, NEGATIVE if x.is_extended_negative else NONPOSITIVE)
    return found.for_integers(own_parity(x)) if x.is_integer else found


def own_parity(x: Symbol) -> int | None:
    """The remainder on division by 2, if the symbol's assumptions give it."""
    return 1 if x.is_odd else 0 if x.is_even else None

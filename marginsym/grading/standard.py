"""How strictly answers are judged: the options of `check`."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral

from sympy import Expr, Rational, S

from marginsym.errors import InvalidInput, brief
from marginsym.exact.given import exact
from marginsym.reading import Decimal, read_number

# With one digit, nine guesses would cover every number of a known size.
DEFAULT_DIGITS = 2


@dataclass(frozen=True)
class Standard:
    digits: int = DEFAULT_DIGITS
    tolerance: Rational = S.Zero
    whole: bool = False

    def is_long(self, typed: Decimal) -> bool:
        """Whether a decimal has the digits to be read as rounded."""
        return typed.digits >= self.digits

    def reach(self, typed: Decimal) -> tuple[Expr, Expr]:
        """The least and the greatest number that a decimal may stand for. A half may have gone either way."""
        half = typed.unit / 2 if self.is_long(typed) else S.Zero
        low, high = typed.value / (1 + self.tolerance), typed.value / (1 - self.tolerance)
        return min(low, typed.value - half), max(high, typed.value + half)


def standard_of(digits: object, tolerance: object, whole: object) -> Standard:
    if isinstance(digits, bool) or not isinstance(digits, Integral) or digits < 1:
        raise InvalidInput(f"digits must be a whole number of at least 1, but it is {brief(digits)}")
    if not isinstance(whole, bool):
        raise InvalidInput(f"whole must be true or false, but it is {brief(whole)}")
    if isinstance(tolerance, str):
        tolerance = read_number(tolerance)
    share = S.Zero if tolerance is None else exact(tolerance, "tolerance")
    if not (share.is_Rational and 0 <= share < 1):
        raise InvalidInput(f"tolerance is relative, and must be a fraction in [0, 1), but it is {brief(tolerance)}")
    return Standard(int(digits), share, whole)

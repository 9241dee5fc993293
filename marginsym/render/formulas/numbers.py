"""Whole numbers and decimals as boxes."""

from __future__ import annotations

from functools import partial

from flint import fmpz
from mpmath import isnormal, nstr
from mpmath.libmp import dps_to_prec
from sympy import Expr

from marginsym.errors import Unsupported
from marginsym.exact.balls.nodes import approximate
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.sign import is_infinite
from marginsym.limits import within_budget
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import Elements, Glyph, number, scripted

_DIGITS, _MOST_DIGITS, _GUARD_DIGITS = 4, 10, 5
# A number of more digits would fill over three lines, so only its ends are printed.
_LONGEST_WHOLE, _DIGITS_AT_AN_END = 200, 6
ABOUT = boxes.relation("≈")
# In the steps of `limits.spend`. A derivation does without a decimal that would take more than a few seconds.
_STEPS = 60_000


def whole(value: int) -> Elements:
    """A whole number, with a long run of final zeros as a power of ten, and a very long one cut short."""
    digits = str(fmpz(value))  # Python's own `str` refuses a long number.
    leading = digits.rstrip("0")
    if len(digits) - len(leading) < 6 or len(leading) > 3:
        return number(digits) if len(digits) <= _LONGEST_WHOLE else _cut_short(digits)
    power = scripted(number(10), above=number(len(digits) - len(leading)))
    return power if leading == "1" else (*number(leading), boxes.TIMES, *power)


def _cut_short(digits: str) -> Elements:
    ends = (*number(digits[:_DIGITS_AT_AN_END]), boxes.DOTS, *number(digits[-_DIGITS_AT_AN_END:]))
    return (boxes.Fenced("⟨", (*ends, *boxes.words(f" ({len(digits)} digits)")), "⟩"),)


def decimal(text: str, trim: bool = False) -> Elements:
    """A decimal such as -1.25e-7."""
    mantissa, _, exponent = text.lstrip("-").partition("e")
    row = number((mantissa.rstrip("0") if trim and "." in mantissa else mantissa).rstrip(".") or "0")
    if exponent:
        power = (boxes.NEGATIVE,) * exponent.startswith("-") + number(exponent.lstrip("+-"))
        row += (Glyph("×", "times"), *scripted(number(10), above=power))
    return (boxes.NEGATIVE,) * text.startswith("-") + row


def is_opaque(value: object) -> bool:
    """Whether this is a constant whose size a reader cannot tell at a glance."""
    if not isinstance(value, Expr) or symbols_of(value) or value.is_Float or is_infinite(value):
        return False
    return not value.is_Rational or not (value.q <= 100 or value.q in (10**3, 10**4, 10**5, 10**6) or abs(value.p) == 1)


def rounded(value: Expr) -> Elements:
    """Four digits from an enclosure, or more where those would look whole: 0.99997 is not 1.000. Empty if unknown."""
    for digits in range(_DIGITS, _MOST_DIGITS + 1):
        try:
            close = within_budget(partial(approximate, value, {}, dps_to_prec(digits + _GUARD_DIGITS)), _STEPS)
        except Unsupported:
            return ()
        if not isnormal(close):
            return ()
        text = nstr(close, digits, strip_zeros=False, min_fixed=-5, max_fixed=_MOST_DIGITS)
        if "e" in text or not text.rstrip("0").endswith("."):
            break
    return decimal(text)


def approximately(value: object) -> Elements:
    """The sign ≈ and a decimal, for a constant whose size a reader cannot tell. Otherwise nothing."""
    digits = rounded(value) if is_opaque(value) else ()
    return digits and (ABOUT, *digits)

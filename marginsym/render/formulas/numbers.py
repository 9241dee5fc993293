"""Whole numbers and decimals as boxes."""

from __future__ import annotations

from flint import fmpz
from mpmath import nstr
from sympy import Expr, N
from sympy.core.evalf import PrecisionExhausted

from marginsym.errors import Unsupported
from marginsym.exact.signs.sign import is_infinite
from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import (
    Glyph,
    Row,
    number,
    scripted,
)

_DIGITS, _MOST_DIGITS, _GUARD_DIGITS = 4, 10, 5
ABOUT = boxes.relation("≈")


def whole(value: int) -> Row:
    """A whole number, with a long run of final zeros as a power of ten."""
    digits = str(fmpz(value))
    leading = digits.rstrip("0")
    if len(digits) - len(leading) < 6 or len(leading) > 3:
        return number(digits)
    power = scripted(number(10), above=number(len(digits) - len(leading)))
    return power if leading == "1" else (*number(leading), boxes.TIMES, *power)


def decimal(text: str, trim: bool = False) -> Row:
    """A decimal such as -1.25e-7."""
    mantissa, _, exponent = text.lstrip("-").partition("e")
    row = number((mantissa.rstrip("0") if trim and "." in mantissa else mantissa).rstrip(".") or "0")
    if exponent:
        power = (boxes.NEGATIVE,) * exponent.startswith("-") + number(exponent.lstrip("+-"))
        row += (Glyph("×", "times"), *scripted(number(10), above=power))
    return (boxes.NEGATIVE,) * text.startswith("-") + row


def is_opaque(value: object) -> bool:
    """Whether this is a constant whose size a reader cannot tell at a glance."""
    if not isinstance(value, Expr) or value.free_symbols or value.is_Float or is_infinite(value):
        return False
    return not value.is_Rational or not (value.q <= 100 or value.q in (10**3, 10**4, 10**5, 10**6) or abs(value.p) == 1)


def rounded(value: Expr) -> Row:
    """Four digits, or more where those would look like a whole number: 0.99997 is not 1.000. Empty if unknown."""
    for digits in range(_DIGITS, _MOST_DIGITS + 1):
        try:
            close = N(value, digits + _GUARD_DIGITS, maxn=2000, strict=True)
        except (PrecisionExhausted, Unsupported):
            return ()
        if not close.is_Float:
            return ()
        text = nstr(close.num, digits, strip_zeros=False, min_fixed=-5, max_fixed=_MOST_DIGITS)
        if "e" in text or not text.rstrip("0").endswith("."):
            break
    return decimal(text)


def approximately(value: object) -> Row:
    """The sign ≈ and a decimal, for a constant whose size a reader cannot tell. Otherwise nothing."""
    digits = rounded(value) if is_opaque(value) else ()
    return digits and (ABOUT, *digits)

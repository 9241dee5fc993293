"""Typed numbers. Each is exact, and a decimal also claims a number of places, by which a rounding is judged."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from flint import fmpz
from sympy import Expr, Integer, Rational

from marginsym.exact.balls.large import LongRational
from marginsym.limits import MAX_DIGITS
from marginsym.reading import arithmetic
from marginsym.reading.syntax.trees import Node, kind, leaves, unsigned


@dataclass(frozen=True)
class Decimal:
    """A decimal as it was typed, without its sign. Both `0.1587` and `15.87%` are 1587/10000, to 4 places."""

    value: Rational
    places: int
    offset: int = field(default=0, compare=False, repr=False)

    @property
    def unit(self) -> Rational:
        """One in the last place."""
        return Rational(10) ** -self.places

    @property
    def digits(self) -> int:
        """The significant ones. Zeros alone have none."""
        return len(str(int(self.value / self.unit)).lstrip("0"))


class Numerals:
    """Gives each numeral its value, and notes the decimals by their offsets in the text.

    The numeral at each offset in `factors` is multiplied by that factor, which undoes a rounding.
    """

    def __init__(self, factors: Mapping[int, Expr] | None = None) -> None:
        self.factors = factors or {}
        self._decimals: dict[int, Decimal] = {}

    def value(self, token: Node) -> Expr:
        """The exact value of a numeral. One that is no plain integer is noted as a decimal."""
        if len(token) > MAX_DIGITS and token.isdigit() and token[0] != "0":
            return LongRational(int(fmpz(str(token))), 1)
        typed = _typed(token)
        if not token.isdigit():
            self._decimals[typed.offset] = typed
        return typed.value * self.factors[typed.offset] if typed.offset in self.factors else typed.value

    def rescale(self, node: Node, exponent: int) -> None:
        """Note that a typed number stands before a per cent sign or a power of ten."""
        node = unsigned(node)
        if kind(node) == "NUMBER":
            typed = self._decimals.get(node.start_pos) or _typed(node)
            scaled = Decimal(typed.value * Integer(10) ** exponent, typed.places - exponent, typed.offset)
            self._decimals[typed.offset] = scaled

    def within(self, node: Node) -> tuple[Decimal, ...]:
        """The decimals in a node, from left to right."""
        offsets = dict.fromkeys(leaf.start_pos for leaf in leaves(node))
        return tuple(self._decimals[offset] for offset in offsets if offset in self._decimals)

    def forget(self, node: Node) -> None:
        """For a part of the text that does not make its value."""
        for typed in self.within(node):
            del self._decimals[typed.offset]

    @property
    def decimals(self) -> tuple[Decimal, ...]:
        return tuple(self._decimals[offset] for offset in sorted(self._decimals))


def _typed(token: Node) -> Decimal:
    """A numeral such as `1.50e-3`, with the places that it claims."""
    mantissa, _, exponent = token.lower().partition("e")
    if len(token) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
        raise ValueError(arithmetic.TOO_LARGE)
    places = len(mantissa.partition(".")[2]) - int(exponent or 0)
    return Decimal(Rational(*Fraction(token).as_integer_ratio()), places, token.start_pos)

"""Typed numbers. Each is exact, and a decimal also claims a number of places, by which a rounding is judged."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from sympy import (
    Integer,
    Rational,
)

from marginsym.limits import MAX_DIGITS
from marginsym.reading import arithmetic
from marginsym.reading.syntax.trees import (
    Node,
    kind,
    leaves,
    unsigned,
)


@dataclass(frozen=True)
class Decimal:
    """A decimal as it was typed, without its sign. Both `0.1587` and `15.87%` are 1587/10000, to 4 places."""

    value: Rational
    places: int


class Numerals:
    """Gives each numeral its value, and notes the decimals by their offsets in the text."""

    def __init__(self) -> None:
        self._decimals: dict[int, Decimal] = {}

    def value(self, token: Node) -> Rational:
        mantissa, _, exponent = token.lower().partition("e")
        if len(token) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
            raise ValueError(arithmetic.TOO_LARGE)
        value = Rational(*Fraction(token).as_integer_ratio())
        if not token.isdigit():
            self._decimals[token.start_pos] = Decimal(value, len(mantissa.partition(".")[2]) - int(exponent or 0))
        return value

    def rescale(self, node: Node, exponent: int) -> None:
        """Note that a typed number stands before a per cent sign or a power of ten."""
        node = unsigned(node)
        if kind(node) == "NUMBER":
            typed = self._decimals.get(node.start_pos) or Decimal(self.value(node), 0)
            self._decimals[node.start_pos] = Decimal(typed.value * Integer(10) ** exponent, typed.places - exponent)

    def take(self, node: Node) -> tuple[Decimal, ...]:
        """The decimals in a node from left to right, which are then forgotten."""
        offsets = dict.fromkeys(leaf.start_pos for leaf in leaves(node))
        return tuple(self._decimals.pop(offset) for offset in offsets if offset in self._decimals)

"""Working that is written as a chain, such as `1/4 + 1/25 = 0.29` or `Φ(−1) ≈ 0.159`. It stands for its first side."""

from __future__ import annotations

from contextlib import suppress

from sympy import Expr, Rational

from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import symbols_of
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import compare, is_infinite
from marginsym.reading.meaning.formulas import Formulas
from marginsym.reading.meaning.numerals import Decimal
from marginsym.reading.syntax.trees import Node, Unreadable


def first_side(builder: Formulas, chain: Node) -> Expr:
    """Each later side must be proved equal to it, or be a decimal that is right to one unit in its last place."""
    value = builder.formula(chain.children[0])
    for sign, node in zip(chain.children[1::2], chain.children[2::2], strict=True):
        other = builder.formula(node)
        if not _agree(value, other, builder.numerals.take(node)):
            raise Unreadable(sign, "the two sides are not seen to agree; give one side only")
    return value


def _agree(value: Expr, other: Expr, decimals: tuple[Decimal, ...]) -> bool:
    if value == other or is_infinite(value) or is_infinite(other):
        return value == other
    if symbols_of(value) or symbols_of(other):
        return vanishes(value - other)
    units = [Rational(10) ** -typed.places for typed in decimals if typed.value == abs(other)]
    with suppress(InvalidInput, Unsupported):
        if units:
            return compare(other - units[0], value) < 0 < compare(other + units[0], value)
        return compare(value, other) == 0
    return False

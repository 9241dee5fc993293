"""Values and pieces of a partial function: one that, unlike a model, need not be defined everywhere."""

from __future__ import annotations

from sympy import Basic, Dummy, Expr, S, Symbol

from marginsym.exact.algebra.kinds import has_no_value
from marginsym.exact.signs.sign import compare
from marginsym.exact.solving.pieces import Piece, Undefined, pieces, value_at

# Stands for the variable of what has none.
NO_VARIABLE = Dummy("t")


def value_of(expr: Basic, x: Symbol = NO_VARIABLE, point: Expr = S.Zero) -> Expr | None:
    """The real value at a point, or the truth of a condition. None if there is none."""
    try:
        return if_real(value_at(expr, x, point))
    except Undefined:
        return None


def partial_pieces(expr: Basic, x: Symbol, low: Expr, high: Expr) -> list[Piece[Expr | None]]:
    """The analytic pieces of an open interval from left to right, with None where there is no real value."""
    try:
        return [Piece(a, b, if_real(value)) for a, b, value in pieces(expr, x, low, high)]
    except Undefined as gap:
        before = partial_pieces(expr, x, low, gap.low) if compare(low, gap.low) else []
        after = partial_pieces(expr, x, gap.high, high) if compare(gap.high, high) else []
        return [*before, Piece(gap.low, gap.high, None), *after]


def if_real(value: Expr) -> Expr | None:
    return None if has_no_value(value) else value

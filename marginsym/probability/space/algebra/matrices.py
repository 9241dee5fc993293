"""Small matrices as rows of expressions, without the cost of SymPy's where the entries are numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from flint import fmpq_mat
from sympy import Add, Expr, Matrix, S, cancel

from marginsym.exact.algebra.polynomials import from_fmpq, to_fmpq

Rows = tuple[tuple[Expr, ...], ...]


def dot(left: Iterable[Expr], right: Iterable[Expr]) -> Expr:
    pairs = [(a, b) for a, b in zip(left, right, strict=True) if a is not S.Zero and b is not S.Zero]
    if all(a.is_Rational and b.is_Rational for a, b in pairs):
        return from_fmpq(sum((to_fmpq(a) * to_fmpq(b) for a, b in pairs), to_fmpq(S.Zero)))
    return Add(*(a * b for a, b in pairs))


@lru_cache(16)
def inverted(rows: Rows) -> tuple[Rows, Expr]:
    """The inverse of a regular matrix, and its determinant."""
    if all(entry.is_Rational for row in rows for entry in row):
        numbers = fmpq_mat([[to_fmpq(entry) for entry in row] for row in rows])
        return tuple(tuple(map(from_fmpq, row)) for row in numbers.inv().tolist()), from_fmpq(numbers.det())
    matrix = Matrix(rows)
    determinant = cancel(matrix.det())
    return tuple(tuple(cancel(e / determinant) for e in row) for row in matrix.adjugate().tolist()), determinant


def determinant(rows: Sequence[Sequence[Expr]]) -> Expr:
    if not rows:
        return S.One
    minors = ((j, entry, [[*row[:j], *row[j + 1 :]] for row in rows[1:]]) for j, entry in enumerate(rows[0]))
    return Add(*((-1) ** j * entry * determinant(minor) for j, entry, minor in minors if entry != 0))

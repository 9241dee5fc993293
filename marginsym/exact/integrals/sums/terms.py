"""Sums that are short enough to take term by term."""

from __future__ import annotations

from sympy import Add, Expr, Symbol

from marginsym.exact.calculus import substitute

# Up to so many terms are written out, and up to so many are added up if that leaves a short number.
WRITTEN_OUT = 12
ADDED_UP = 200


def written_out(f: Expr, j: Symbol, low: Expr, count: int) -> Expr:
    return Add(*(substitute(f, j, low + step) for step in range(count)))

"""Balls that are proved to hold an integral."""

from __future__ import annotations

from collections.abc import Mapping

from flint import arb
from sympy import Expr, Symbol

from marginsym.exact.enclose import UNKNOWN


def enclose_integral(f: Expr, x: Symbol, low: Expr, high: Expr, at: Mapping[Symbol, arb]) -> arb:
    return UNKNOWN

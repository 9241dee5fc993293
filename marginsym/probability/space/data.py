"""A model with several continuous features, as plain data."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr, Symbol

from marginsym.probability.cut import Cut


@dataclass(frozen=True)
class Patch:
    """The set {g > 0 for every g in `constraints`}, on which eta and the density are analytic.

    With no constraints it is the whole space.
    """

    constraints: tuple[Expr, ...]
    eta: Expr
    density: Expr


@dataclass(frozen=True)
class Field:
    """Patches that are disjoint and cover the support, up to null sets."""

    features: tuple[Symbol, ...]
    patches: tuple[Patch, ...]
    cut: Cut

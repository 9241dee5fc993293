"""The law of one feature as plain data: densities on intervals, single atoms, and atoms on runs of integers."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean


@dataclass(frozen=True)
class Spread:
    """A density between two ends, which may be infinite. It may hold `Abs`, `Piecewise` and the like."""

    low: Expr
    high: Expr
    density: Expr


@dataclass(frozen=True)
class Atom:
    point: Expr
    mass: Expr


@dataclass(frozen=True)
class Lattice:
    """An atom at each integer from `low` to `high`, which may be infinite. `mass` is smooth and positive between."""

    low: Expr
    high: Expr
    mass: Expr


@dataclass(frozen=True)
class LineLaw:
    """The sum of its parts, which may overlap, written in the plain symbol `feature`."""

    feature: Symbol
    spreads: tuple[Spread, ...] = ()
    atoms: tuple[Atom, ...] = ()
    lattices: tuple[Lattice, ...] = ()
    # The name and arguments of a named law, such as ("Normal", (0, 1)). Such a law is trusted.
    name: tuple[str, tuple[Expr, ...]] | None = None
    # The laws that the user wrote out, of those in this one. Each must be proved nonnegative, with mass 1.
    unproved: tuple[LineLaw, ...] = ()
    # What the law needs of its parameters.
    conditions: tuple[Boolean, ...] = ()

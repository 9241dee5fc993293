"""The law of one feature as plain data: densities on intervals, single atoms, and atoms on runs of integers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from sympy import And, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.exact.forms import build
from marginsym.exact.signs.sign import compare, is_infinite


@dataclass(frozen=True)
class Spread:
    """A density between two ends, which may be infinite. It may hold `Abs`, `Piecewise` and the like."""

    low: Expr
    high: Expr
    density: Expr
    # Whether an end is left out. That matters only for the value of a class density there, which `joins` settles.
    low_open: bool = field(default=False, repr=False)
    high_open: bool = field(default=False, repr=False)

    def holds(self, point: Expr) -> bool:
        return compare(point, self.low) >= self.low_open and compare(self.high, point) >= self.high_open

    def condition(self, x: Symbol) -> Boolean:
        """That `x` lies between the ends."""
        ends = (">" if self.low_open else ">=", self.low), ("<" if self.high_open else "<=", self.high)
        return build.connected(And, (build.relation(x, *end) for end in ends if not is_infinite(end[1])))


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
    # The (weight, law) pairs that this law is the sum of, if it was made by mixing or weighting others.
    components: tuple[tuple[Expr, LineLaw], ...] = ()
    # For a categorical feature: its labels, each of which is an atom at its position among them.
    categories: tuple[Hashable, ...] = ()


LawPart = Spread | Atom | Lattice


def sorted_out(parts: Iterable[LawPart]) -> tuple[tuple[Spread, ...], tuple[Atom, ...], tuple[Lattice, ...]]:
    """The parts by kind, with atoms at one point merged, and without those that are plainly empty."""
    spreads, lattices = [], []
    masses: dict[Expr, Expr] = {}
    for part in parts:
        if isinstance(part, Spread):
            if part.low != part.high and part.density is not S.Zero:
                spreads.append(part)
        elif isinstance(part, Lattice):
            if part.mass is not S.Zero:
                lattices.append(part)
        else:
            masses[part.point] = masses[part.point] + part.mass if part.point in masses else part.mass
    atoms = tuple(Atom(point, mass) for point, mass in masses.items() if mass is not S.Zero)
    return tuple(spreads), atoms, tuple(lattices)

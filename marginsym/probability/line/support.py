"""Lay the support out as segments on which eta and the density are analytic."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from sympy import Add, Expr, S, Symbol, Tuple

from marginsym.errors import InvalidInput
from marginsym.exact.arithmetic import added
from marginsym.exact.calculus import substitute
from marginsym.exact.signs.sign import ascending, by_value, compare, inside, is_infinite, sign
from marginsym.exact.solving.monotone import is_zero_throughout, sign_chart
from marginsym.exact.solving.periods import period_of
from marginsym.exact.solving.pieces import Piece, Undefined, overlaid, pieces
from marginsym.exact.solving.witness import negative_parts
from marginsym.laws.data import LineLaw, Spread
from marginsym.probability.line.joint import PosedLine, Regression
from marginsym.probability.line.periodic import periodic_parts, residue_classes
from marginsym.probability.line.segment import POINT, Counting, Segment, is_short

# A run of integers up to this long is taken atom by atom, so that eta need not be analytic between them.
_SHORT_RUN = 300


def stretches(posed: PosedLine, threshold: Expr) -> list[Segment]:
    """The continuous segments from left to right, and then the discrete ones. None has its sign yet."""
    atoms = ascending(atom.point for law in posed.laws for atom in law.atoms)
    try:
        return [*_continuous(posed, threshold, atoms), *_discrete(posed, atoms)]
    except Undefined as gap:
        raise InvalidInput(
            f"eta must be real and defined on the whole support, but at {posed.x} = {gap.witness()} {gap}"
        ) from None


def density_pieces(law: LineLaw, spread: Spread) -> list[Piece[Expr]]:
    """The analytic pieces of a density. One that the user wrote is proved nonnegative."""
    x = law.feature
    try:
        parts = pieces(spread.density, x, spread.low, spread.high)
    except Undefined as gap:
        raise InvalidInput(f"the density must be real and defined, but at {x} = {gap.witness()} {gap}") from None
    if not law.unproved:
        return parts
    for low, high, density in parts:
        for a, b in negative_parts(density, x, low, high):
            point = a if a == b else inside(a, b)
            raise InvalidInput(
                f"a density cannot be negative, but at {x} = {point} it is {substitute(density, x, point)}"
            )
    return [Piece(a, b, S.Zero if is_zero_throughout(density, x, a, b) else density) for a, b, density in parts]


def _continuous(posed: PosedLine, threshold: Expr, atoms: list[Expr]) -> Iterator[Segment]:
    """The stretches of the densities, which are cut at the atoms too."""
    owners = [index for index, law in enumerate(posed.laws) for _ in law.spreads]
    layers = [density_pieces(law, spread) for law in posed.laws for spread in law.spreads]
    if not layers:
        return
    if len(layers) > 1 or atoms:
        layers = [
            *map(_on_the_whole_line, layers),
            [Piece(a, b, S.Zero) for a, b in pairwise([-S.Infinity, *atoms, S.Infinity])],
        ]
    for low, high, values in overlaid(layers):
        densities = [
            added(*(v for v, o in zip(values, owners, strict=False) if o == n)) for n in range(len(posed.laws))
        ]
        if any(density is not S.Zero for density in densities):
            for part, a, b, measure in periodic_parts(posed, threshold, low, high):
                yield from (
                    Segment(posed.x, c, d, formulas, measure) for c, d, formulas in part.formulas_on(a, b, densities)
                )


def _on_the_whole_line(parts: list[Piece[Expr]]) -> list[Piece[Expr]]:
    before = [] if is_infinite(parts[0].low) else [Piece(-S.Infinity, parts[0].low, S.Zero)]
    after = [] if is_infinite(parts[-1].high) else [Piece(parts[-1].high, S.Infinity, S.Zero)]
    return [*before, *parts, *after]


def _discrete(posed: PosedLine, atoms: list[Expr]) -> Iterator[Segment]:
    lattices = [lattice for law in posed.laws for lattice in law.lattices]
    written = any(own.lattices for law in posed.laws for own in law.unproved)
    singles = list(atoms)
    edges = [edge for lattice in lattices for edge in (lattice.low - S.Half, lattice.high + S.Half)]
    for low, high in pairwise(ascending([*edges, *atoms]) if lattices else ()):
        for part, masses, measure in _cycles(posed, [_lattice_mass(law, low, high) for law in posed.laws]):
            # A named law has mass at each of its integers, but a written one may skip some.
            cuts = _zeros_among(masses, posed.x, low, high, measure) if written else []
            singles += cuts
            for a, b in pairwise([low, *cuts, high]):
                yield from _runs(part, a, b, masses, measure, singles)
    points = ascending(singles)
    for point, *masses in zip(points, *(_masses_at(law, points) for law in posed.laws), strict=True):
        if not written or any(map(sign, masses)):
            yield Segment(posed.x, point, point, posed.atom(point, masses), POINT)


def _cycles(posed: PosedLine, masses: list[Expr]) -> Iterator[tuple[PosedLine, list[Expr], Counting]]:
    """The model and its masses on each class of integers that has any mass."""
    eta = posed.eta if isinstance(posed, Regression) else S.Zero
    for (own, *own_masses), measure in residue_classes(Tuple(eta, *masses), posed.x, Counting()):
        # A mass without a cycle keeps its formula.
        kept = [old if period_of(old, posed.x) is None else new for old, new in zip(masses, own_masses, strict=True)]
        if any(mass is not S.Zero for mass in kept):
            yield replace(posed, eta=own) if isinstance(posed, Regression) else posed, kept, measure


def _zeros_among(masses: list[Expr], x: Symbol, low: Expr, high: Expr, measure: Counting) -> list[Expr]:
    """The atoms at which one of the masses is 0."""
    charts = (sign_chart(mass, x, low, high) for mass in masses)
    return ascending(point for chart in charts for point, _, _ in chart[1:] if measure.has_atom(point))


def _runs(
    posed: PosedLine, low: Expr, high: Expr, masses: Sequence[Expr], measure: Counting, singles: list[Expr]
) -> Iterator[Segment]:
    """The long runs of integers on which eta is analytic. The integers between them are added to `singles`."""
    first, last = measure.indices(low, high)
    if is_short(first, last, _SHORT_RUN):
        singles += [measure.place(S(index)) for index in range(first, last + 1)]
        return
    try:
        parts = posed.formulas_on(low, high, masses)
    except Undefined as gap:
        if measure.meets(gap.low, gap.high):
            point = measure.member(gap.low, gap.high)
            raise Undefined(gap.reason, point, point) from None
        singles += [end for end in (gap.low, gap.high) if end not in (low, high) and measure.has_atom(end)]
        for a, b in ((low, gap.low), (gap.high, high)):
            if a != b:
                yield from _runs(posed, a, b, masses, measure, singles)
        return
    singles += [a for a, _, _ in parts[1:] if measure.has_atom(a)]
    yield from (Segment(posed.x, a, b, formulas, measure) for a, b, formulas in parts if measure.meets(a, b))


def _lattice_mass(law: LineLaw, low: Expr, high: Expr) -> Expr:
    covering = (run for run in law.lattices if compare(run.low - S.Half, low) <= 0 <= compare(run.high + S.Half, high))
    return Add(*(run.mass for run in covering))


def _masses_at(law: LineLaw, points: list[Expr]) -> list[Expr]:
    """The mass at each of some points in order, among which are all the law's single atoms."""
    on_lattice = (law.lattices and Counting().has_atom(point) for point in points)
    masses = [
        substitute(_lattice_mass(law, point, point), law.feature, point) if found else S.Zero
        for point, found in zip(points, on_lattice, strict=True)
    ]
    for atom in law.atoms:
        masses[bisect_left(points, by_value(atom.point), key=by_value)] += atom.mass
    return masses

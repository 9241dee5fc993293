"""The laws whose density or masses the user wrote out: `ContinuousRV`, `DiscreteRV` and `FiniteRV`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from sympy import Abs, Dict, Expr, FiniteSet, Interval, Lambda, Max, Min, Piecewise, Range, S, Set, Symbol, Union, oo
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.calculus import has_parameters, substitute, symbols_of
from marginsym.exact.given import exact_expression
from marginsym.exact.signs.sign import by_value, compare, floor_of, is_infinite, sign
from marginsym.exact.solving.pieces import Undefined, pieces, value_at
from marginsym.laws.data import Atom, Lattice, LawPart, LineLaw, Spread, sorted_out
from marginsym.laws.discrete import check_numeric, run
from marginsym.laws.needs import at_most, below, check_finite, still_open, unit_total
from marginsym.laws.variables import argument_of, plainly
from marginsym.limits import MAX_PIECES

_ENDS = {S.Integers: (-oo, oo), S.Naturals0: (S.Zero, oo), S.Naturals: (S.One, oo)}
# The search must end, also for a mass that is 0 throughout.
_MOST_LEADING_ZEROS = 20


def written(x: Symbol, parts: Iterable[LawPart], conditions: tuple[Boolean, ...] = ()) -> LineLaw:
    law = LineLaw(x, *sorted_out(parts), conditions=conditions)
    return replace(law, unproved=(law,))


def from_density(x: Symbol, pdf: Lambda, support: Set) -> LineLaw:
    density = _formula(x, pdf, support, f"the density of {x}")
    subject = f"the set of {x}"
    members = support.args if isinstance(support, Union) else (support,)
    members = [member for member in members if not (isinstance(member, FiniteSet) or member is S.EmptySet)]
    if not members:
        raise InvalidInput(f"{subject} must have positive length, but it is {brief(support)}")
    if density is S.Zero:
        raise InvalidInput(f"the density of {x} must integrate to 1, but it is 0")
    # Intervals with parameters may overlap, and then only the condition says what the set is.
    if not all(isinstance(member, Interval) for member in members) or (len(members) > 1 and symbols_of(support)):
        region = argument_of(support, (x,), subject).as_relational(x)
        return written(x, [Spread(-oo, oo, Piecewise((density, region), (0, True)))])
    ends = [tuple(argument_of(end, (x,), subject) for end in (member.start, member.end)) for member in members]
    ends.sort(key=lambda pair: by_value(pair[0]))
    needs = [below(low, high) for low, high in ends if not (is_infinite(low) or is_infinite(high))]
    return written(
        x, [Spread(low, high, density) for low, high in ends], still_open(needs, lambda: f"{subject} is empty")
    )


def from_masses(x: Symbol, pdf: Lambda, support: Set) -> LineLaw:
    mass = _formula(x, pdf, support, f"the mass function of {x}")
    subject = f"the set of {x}"
    if isinstance(support, FiniteSet):
        check_numeric(support.args, x)
        points = [argument_of(point, (x,), subject) for point in support.args]
    elif isinstance(support, Range) and abs(support.step) != 1 and _is_listable(support):
        points = list(support)
    elif support is S.EmptySet or support == Range(0):
        points = []
    else:
        low, high = (argument_of(end, (x,), subject) for end in _ends(x, support))
        parts = run(x, low, high, lambda k: substitute(mass, x, k))
        if isinstance(parts[0], Lattice):
            needs = [] if is_infinite(low) or is_infinite(high) else [at_most(low, high)]
            return written(x, _smooth_parts(x, _trimmed(x, parts[0])), still_open(needs, lambda: f"{subject} is empty"))
        return from_atoms(x, [part for part in parts if isinstance(part, Atom)])
    return from_atoms(x, [Atom(point, substitute(mass, x, point)) for point in points])


def from_table(x: Symbol, table: Dict) -> LineLaw:
    if not isinstance(table, Dict):
        raise InvalidInput(f"the law of {x} needs a dict of probabilities, as in FiniteRV(x, {{0: 0.3, 1: 0.7}})")
    check_numeric([row[0] for row in table.args], x)
    return from_atoms(x, [Atom(*(argument_of(cell, (x,), f"the law of {x}") for cell in row)) for row in table.args])


def from_atoms(x: Symbol, atoms: list[Atom]) -> LineLaw:
    for atom in atoms:
        check_finite(atom.point, f"each value of {x}")
        if atom.mass.has(S.ComplexInfinity):
            raise InvalidInput(f"the probability of {x} = {atom.point} is not defined")
        check_finite(atom.mass, f"each probability of {x}")
    conditions = unit_total([atom.mass for atom in atoms], f"the probabilities of {x}")
    if not any(symbols_of(atom.point) for atom in atoms):
        atoms.sort(key=lambda atom: by_value(atom.point))
    return written(x, [atom for atom in atoms if symbols_of(atom.mass) or sign(atom.mass)], conditions)


def _formula(x: Symbol, pdf: Lambda, support: Set, subject: str) -> Expr:
    """What the user wrote, without the case that SymPy adds for the outside of the set."""
    (variable,), formula = pdf.variables, pdf.expr
    # A symbol's assumptions may have made that case vanish, and then any cases that remain are the user's.
    plain = variable == x or support.as_relational(variable) is not S.true
    if plain and isinstance(formula, Piecewise) and len(formula.args) == 2 and formula.args[1].expr is S.Zero:
        formula = formula.args[0].expr
    return exact_expression(plainly(formula, (x,), subject), subject)


def _is_listable(support: Range) -> bool:
    return all(end.is_Integer for end in support.args) and support.size <= MAX_PIECES


def _ends(x: Symbol, support: Set) -> tuple[Expr, Expr]:
    if support in _ENDS:
        return _ENDS[support]
    if isinstance(support, Range) and abs(support.step) == 1:
        start, stop, step = support.args
        return (start, stop - 1) if step == 1 else (stop + 1, start)
    raise Unsupported(f"the set of {x} must be finite or a Range of consecutive integers, not {brief(support)}")


def _trimmed(x: Symbol, lattice: Lattice) -> Lattice:
    """Without the first integers if they have no mass, as 0 has none under k/2^(k + 1)."""
    low = lattice.low
    for _ in range(_MOST_LEADING_ZEROS):
        if not low.is_Integer or symbols_of(lattice.high) or substitute(lattice.mass, x, low) is not S.Zero:
            break
        low += 1
    return replace(lattice, low=low)


def _smooth_parts(x: Symbol, lattice: Lattice) -> list[LawPart]:
    """Cut where a mass such as 2^(−|k|)/3 changes its formula."""
    mass, low, high = lattice.mass, lattice.low, lattice.high
    if not mass.has(Abs, Max, Min, Piecewise) or has_parameters(mass, x, low, high):
        return [lattice]
    try:
        parts = pieces(mass, x, low, high)
        ends = dict.fromkeys(end for part in parts for end in part[:2] if not is_infinite(end))
        atoms = [Atom(floor_of(end), value_at(mass, x, end)) for end in ends if compare(floor_of(end), end) == 0]
    except Undefined as gap:
        raise Unsupported(f"the mass function of {x} must have a value between its integers too, but {gap}") from None
    found: list[LawPart] = [*atoms]
    for a, b, formula in parts:
        first, last = a if is_infinite(a) else floor_of(a) + 1, b if is_infinite(b) else -floor_of(-b) - 1
        found += run(x, first, last, partial(substitute, formula, x))
    for part in found:
        if isinstance(part, Atom) and sign(part.mass) < 0:
            raise InvalidInput(f"a probability cannot be negative, but it is at {x} = {part.point}")
    return [part for part in found if not isinstance(part, Atom) or sign(part.mass)]

"""The law of one feature, given a condition."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sympy import Add, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import integrate, summation
from marginsym.exact.signs.sign import compare, floor_of, is_infinite, sign
from marginsym.exact.solving.pieces import pieces, value_at, where
from marginsym.laws.combine import mixed
from marginsym.laws.data import Atom, Lattice, LawPart, LineLaw, Spread, sorted_out
from marginsym.laws.discrete import run


def truncated(law: LineLaw, condition: Boolean) -> LineLaw:
    """It depends on the current scope, since the condition may cut the law at a parameter."""
    x = law.feature
    for need in law.conditions:
        if not value_at(need, x, S.Zero):
            raise InvalidInput(f"the law of {x} needs {need}")
    parts: list[LawPart] = [atom for atom in law.atoms if value_at(condition, x, atom.point)]
    parts += [Spread(a, b, own.density) for own in law.spreads for a, b in where(condition, x, own.low, own.high)]
    parts += [part for lattice in law.lattices for part in _integers_where(condition, x, lattice)]
    mass = tidy(Add(*(_mass(part, x) for part in parts)))
    if sign(mass) <= 0:
        raise InvalidInput(
            f"a truncated law needs a condition of positive probability, which {brief(condition)} is not"
        )
    kept = LineLaw(x, *sorted_out(parts), unproved=law.unproved, conditions=law.conditions, categories=law.categories)
    return replace(mixed([(1 / mass, kept)]), components=())


def _integers_where(condition: Boolean, x: Symbol, lattice: Lattice) -> Iterator[LawPart]:
    chart = pieces(condition, x, lattice.low - S.Half, lattice.high + S.Half)
    for low, high, holds in chart:
        first = low if is_infinite(low) else floor_of(low) + 1
        last = high if is_infinite(high) else -floor_of(-high) - 1
        if holds and compare(first, last) <= 0:
            yield from run(x, first, last, partial(substitute, lattice.mass, x))
        if not is_infinite(high) and compare(last + 1, high) == 0 and value_at(condition, x, high):
            yield Atom(last + 1, substitute(lattice.mass, x, last + 1))


def _mass(part: LawPart, x: Symbol) -> Expr:
    if isinstance(part, Spread):
        return Add(*(integrate(density, x, a, b) for a, b, density in pieces(part.density, x, part.low, part.high)))
    return summation(part.mass, x, part.low, part.high) if isinstance(part, Lattice) else part.mass

"""The pieces of the threshold set, each with its order and the coefficient on each side."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from sympy import And, Expr, FiniteSet, Mul, Or, S, Set, Tuple
from sympy.logic.boolalg import Boolean

from marginsym.cells.signs import NEGATIVE, NONNEGATIVE, ZERO, only
from marginsym.decision.boundary.germs import Germ, germ_at
from marginsym.decision.boundary.loci import coefficient
from marginsym.decision.boundary.part import SignedPatch, parts_of
from marginsym.decision.boundary.surface import cofactors, smooth_point
from marginsym.decision.contact import Contact, Side, UnlistableContacts
from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import involves
from marginsym.exact.forms import build
from marginsym.exact.signs.sign import by_value, compare, sign
from marginsym.narration import boundary as narration
from marginsym.probability.space.algebra.formulas import Point, at, comparison
from marginsym.probability.space.data import Field
from marginsym.probability.space.regions.domains import WHOLE_LINE
from marginsym.probability.space.regions.positivity import find_point, is_empty
from marginsym.probability.space.regions.zeros import distinct
from marginsym.probability.space.sets import points_where
from marginsym.steps import Worked


class _OneSide(NamedTuple):
    """One side of a stretch of a piece, within one patch."""

    part: SignedPatch
    way: int
    order: Expr
    coefficient: Expr
    edges: tuple[Expr, ...]


def contacts(field: Field) -> Worked[list[Contact]]:
    """One for each piece g = 0 and each isolated point. The left side is where g is negative.

    >>> from sympy import S, symbols
    >>> from marginsym.probability.cut import Cut
    >>> from marginsym.probability.space.data import Field, Patch
    >>> x, y = symbols("x y")
    >>> disc = Patch((4 - x**2 - y**2,), S(1)/2 + (3 + x)*(x**2 + y**2 - 1)**3/400, 1/(4*S.Pi))
    >>> [contact] = contacts(Field((x, y), (disc,), Cut())).result
    >>> contact.order, contact.kind, contact.right.coefficient
    (3, 'crossing', x/50 + 3/50)
    """
    parts = parts_of(field)
    if len(parts) < len(field.patches):
        raise Unsupported("eta stays at the threshold on a part of the support, which is no contact; try tie_mass()")
    found: list[tuple[Expr | Germ, Contact]] = []
    thin: list[tuple[SignedPatch, Point]] = []
    for core in dict.fromkeys(core for part in parts for core in part.pieces):
        banks = list(_one_sided(field, parts, core))
        if any(sign(bank.order) > 0 for bank in banks):
            found.append((core, _piece(field, core, banks)))
        for part in (part for part in parts if core in part.pieces):
            inside = any(bank.part is part for bank in banks)
            points = part.degenerate_points((core,)) if inside else part.touching_points((core,))
            thin += [(part, point) for point in points if not (inside and germ_at(part, point).branches)]
    pieces = [core for core, _ in found]
    for point in distinct(point for _, point in thin):
        germs = [
            germ_at(part, point) for part in dict.fromkeys(p for p, other in thin if len(distinct([point, other])) == 1)
        ]
        if not any(core in germ.jets and (germ.branches or germ.cone) for germ in germs for core in pieces):
            found.append((germs[0], _isolated(field, germs)))
    return Worked([contact for _, contact in found], lambda: narration.contacts(field, parts, found))


def _one_sided(field: Field, parts: Sequence[SignedPatch], core: Expr) -> Iterator[_OneSide]:
    for part, way in product(parts, (-1, 1)):
        if any(core in whole.orders for whole in (part.margin, *part.edges)) and part.meets((core,)):
            side = cofactors(part, {core: S(way)})
            if smooth_point(core, side, part.box) is not None:
                edges = tuple(edge for edge in side.edges if involves(edge, part.box))
                yield _OneSide(part, way, part.margin.order(core), coefficient(part, core, way, field.cut), edges)


def _piece(field: Field, core: Expr, banks: list[_OneSide]) -> Contact:
    left, right = ([bank for bank in banks if bank.way == way] for way in (-1, 1))
    kinds = {kind for pair in product(left, right) for kind in _kinds(field, core, *pair)}
    if len(kinds) > 1 or any(compare(bank.order, same[0].order) for same in (left, right) for bank in same):
        raise Unsupported(f"the order or the kind of the contact changes along {brief(core)} = 0; try threshold_set()")
    kind = kinds.pop() if kinds else "endpoint"
    stretches = Or(*(_stretch(field, core, bank) for bank in banks if sign(bank.order) > 0))
    location = points_where(And(comparison(core, "==", field.features), stretches), field.features)
    order = max((bank.order for bank in banks), key=by_value)
    return Contact(location, _side(field, core, left), _side(field, core, right), order, kind, S(kind == "crossing"))


def _never(field: Field, core: Expr, facts: list) -> bool:
    return is_empty([(core, ZERO), *facts], dict.fromkeys(field.features, WHOLE_LINE))


def _stretch(field: Field, core: Expr, bank: _OneSide) -> Boolean:
    cutting = (edge for edge in bank.edges if not _never(field, core, [(edge, NEGATIVE)]))
    return And(*(comparison(edge, ">=", field.features) for edge in cutting))


def _kinds(field: Field, core: Expr, left: _OneSide, right: _OneSide) -> Iterator[str]:
    """Those that the signs may give where the two banks face each other."""
    if left.part is right.part:
        yield "crossing" if left.order % 2 else "tangency"
        return
    facing = cofactors(left.part, {core: S.NegativeOne})._replace(edges=(*left.edges, *right.edges))
    if smooth_point(core, facing, left.part.box) is not None:
        ratio = expand(left.coefficient / right.coefficient)
        for way, kind in ((-1, "crossing"), (1, "tangency")):
            if not involves(ratio, field.features):
                yield from [kind] * (sign(ratio) == way)
            elif not _never(field, core, [*((e, NONNEGATIVE) for e in facing.edges), (ratio, only(way))]):
                yield kind


def _side(field: Field, core: Expr, banks: list[_OneSide]) -> Side | None:
    if not banks:
        return None
    alike = len({bank.coefficient for bank in banks}) == 1
    rows = [(bank.coefficient, S.true if alike else _stretch(field, core, bank)) for bank in banks]
    return Side(banks[0].order, build.cases(rows[:1] if alike else rows))


def _isolated(field: Field, germs: list[Germ]) -> Contact:
    """Where the order depends on the direction, that of the point is the largest."""
    first = germs[0]
    order = first.orders[-1]
    [core, *others] = [core for core in first.jets if core in first.part.margin.orders]
    if first.cone and len(germs) == 1 and not others and min(map(sum, first.jets[core])) == 1:
        # A smooth piece that touches the support from outside.
        order = first.part.margin.order(core)
    elif any(g.branches or (g.cone and set(g.weights) != {1}) or compare(g.orders[-1], order) for g in germs):
        reason = "the threshold set has a thin part, where the order of contact depends on the direction"
        raise UnlistableContacts(reason, lambda: narration.thin_contact(field, first))
    sides = [germ.side() for germ in germs]
    samples = [find_point(field.features, [*side.edges, Mul(*(x**2 for x in first.point))]) for side in sides]
    ways = {sign(at(side.margin, sample)) for side, sample in zip(sides, samples, strict=True) if sample is not None}
    cones = {expand(edge) for germ in germs for edge in germ.cone}
    kind = "endpoint" if any(-edge not in cones for edge in cones) else "tangency" if len(ways) == 1 else "crossing"
    side = Side(order, None)
    left = None if kind == "endpoint" else side
    return Contact(_location(field, first), left, side, order, kind, S(kind == "crossing"))


def _location(field: Field, germ: Germ) -> Set:
    if len(germ.point) == len(field.features):
        return FiniteSet(Tuple(*(germ.point[x] for x in field.features)))
    edges = [at(edge, germ.point) for edge in germ.part.patch.constraints]
    limits = [comparison(edge, ">=", field.features) for edge in edges if involves(edge, field.features)]
    return points_where(And(*(build.relation(x, "==", v) for x, v in germ.point.items()), *limits), field.features)

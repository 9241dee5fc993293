"""Prove that eta is a probability and that a written law is one, or give a point at which it is not."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from sympy import Expr, S, Symbol

from marginsym.cells.functions import smoothness
from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.kinds import has_no_value, is_polynomial
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import by_value, compare, inside, is_infinite, sign
from marginsym.exact.solving.monotone import sign_chart
from marginsym.exact.solving.pieces import Piece, Undefined, pieces, value_at
from marginsym.laws.data import LineLaw
from marginsym.probability.line.validity import prove_law
from marginsym.probability.space.algebra.formulas import Point, at, gradient, is_meromorphic, polynomial_terms
from marginsym.probability.space.joint import BlockLaw, Source, Written, domains, ellipsoid, mixed_domains
from marginsym.probability.space.patches import analytic
from marginsym.probability.space.posed import PosedSpace
from marginsym.probability.space.regions.domains import Domain, edges_of
from marginsym.probability.space.regions.integrals import cylinders, mass_of, point_where, total
from marginsym.probability.space.regions.positivity import find_negative
from marginsym.probability.space.regions.zeros import common_zeros
from marginsym.probability.space.symmetry import View, with_symmetries

# Corners are only a quick search for a witness, and a box in d features has 2**d of them.
_MOST_CORNERS = 16


def with_proved_laws(sources: Sequence[Source]) -> tuple[Source, ...]:
    """Each uniform law gets its density."""
    proved = {block: _proved(block) for block in dict.fromkeys(block for part in sources for block in part.blocks)}
    return tuple(replace(part, blocks=tuple(proved[block] for block in part.blocks)) for part in sources)


def _proved(block: BlockLaw) -> BlockLaw:
    if isinstance(block, LineLaw):
        prove_law(block)
    if not isinstance(block, Written):
        return block
    [domain] = domains([block])
    if block.density is None:
        return replace(block, density=1 / _volume(domain, block))
    if not block.is_scaled:
        view = with_symmetries(View([], [domain]), block.features, levels=False)
        if not sign(mass := total(map(mass_of, view.domains)).value):
            raise InvalidInput(f"a truncated law needs a condition of positive probability, not {brief(block.region)}")
        return Written(block.features, block.region, block.density / mass)
    if (point := _breach(block.density, lambda q: [q], domain)) is not None:
        raise InvalidInput(f"a density must be real and never negative, but {_told(block.density, point)}")
    mass = mass_of(domain).value
    if compare(mass, S.One):
        raise InvalidInput(f"the density must integrate to 1, but the total is {brief(mass)}")
    return block


def _volume(domain: Domain, block: Written) -> Expr:
    if (form := ellipsoid(block)) is not None:
        return tidy(form.unit * (-form.extreme) ** (S(len(block.features)) / 2))
    if not (parts := cylinders(domain)):
        raise InvalidInput(f"a uniform law needs a region of positive volume, which {brief(block.region)} is not")
    if any(is_infinite(end) for cylinder in parts for _, *ends in cylinder.limits for end in ends):
        raise InvalidInput(f"a uniform law needs a bounded region, which {brief(block.region)} is not")
    return mass_of(domain).value


def check_corners(posed: PosedSpace) -> None:
    """Most models that leave [0, 1] do so at a corner of their box, or far out, and that is the plainest witness."""
    if symbols_of(posed.eta) <= set(posed.features) and not any(symbols_of(part.weight) for part in posed.sources):
        for domain in mixed_domains(posed.about().sources):
            ends = [
                (
                    inside(low, high) + 10 if is_infinite(high) else high,
                    inside(low, high) - 10 if is_infinite(low) else low,
                )
                for low, high in domain.ranges.values()
            ]
            corners = islice(product(*ends), _MOST_CORNERS) if _is_plain(posed.eta, domain) else ()
            _check(posed, (dict(zip(domain.ranges, corner, strict=True)) for corner in corners))


def _is_plain(eta: Expr, domain: Domain) -> bool:
    ends = (end for span in domain.ranges.values() for end in span)
    return not (domain.conditions or any(map(symbols_of, ends))) and all(
        is_meromorphic(f, False) for f in (eta, domain.density)
    )


def prove_range(posed: PosedSpace) -> None:
    for whole in mixed_domains(posed.about().sources):
        for domain, (density,) in analytic([whole.density], whole):
            if density is S.Zero:
                continue
            if (extremes := _extremes(posed, domain)) is not None:
                _check(posed, extremes)
            elif (point := _breach(posed.eta, lambda eta: [1 - eta, eta], domain)) is not None:
                raise _out_of_range(posed, point)


def _check(posed: PosedSpace, points: Iterable[Point]) -> None:
    for point in points:
        if sign(value := expand(at(posed.eta, point))) < 0 or compare(value, S.One) > 0:
            raise _out_of_range(posed, point)


def _extremes(posed: PosedSpace, domain: Domain) -> list[Point] | None:
    """Where eta is least and greatest on a box, if its parameters only shift and scale a polynomial."""
    box, found = domain.ranges, posed.statistic
    if found is None or symbols_of(posed.eta) <= set(box) or polynomial_terms(found.outer, [found.symbol], 1) is None:
        return None
    if not (_is_plain(posed.eta, domain) and is_polynomial(found.inner, box) and symbols_of(found.inner) <= set(box)):
        return None
    if any(is_infinite(end) for span in box.values() for end in span) or 2 ** len(box) > _MOST_CORNERS:
        return None
    points = []
    for ends in product(*((*span, None) for span in box.values())):
        face = {x: end for x, end in zip(box, ends, strict=True) if end is not None}
        free, height = {x: box[x] for x in box if x not in face}, expand(at(found.inner, face))
        try:
            # What is constant along a feature takes the same values on a smaller face.
            still = common_zeros(gradient(height, free), free) if all(depends(height, x) for x in free) else []
        except Unsupported:  # the stationary points are not isolated
            return None
        points += [
            face | p for p in still if all(compare(box[x][0], v) < 0 < compare(box[x][1], v) for x, v in p.items())
        ]
    return [pick(points, key=lambda point: by_value(at(found.inner, point))) for pick in (min, max)]


def _out_of_range(posed: PosedSpace, point: Point) -> InvalidInput:
    ordered = {x: point[x] for x in posed.features if x in point}
    return InvalidInput(f"eta must be real and lie in [0, 1] on the support, but {_told(posed.eta, ordered)}")


def _told(expr: Expr, point: Point) -> str:
    place = brief(", ".join(f"{x} = {value}" for x, value in point.items()))
    *outer, x = point
    try:
        value = value_at(expr.xreplace({y: point[y] for y in outer}), x, point[x])
    except (Undefined, Unsupported, TypeError):  # SymPy cannot compare what is not real
        value = S.NaN
    unreal = has_no_value(value)
    return f"at {place} it has no real value" if unreal else f"at {place} it is {brief(value)}"


def _breach(expr: Expr, rooms: Callable[[Expr], list[Expr]], domain: Domain) -> Point | None:
    """A point at which `expr` is undefined, or one of its `rooms` is negative. None proves that there is none."""
    try:
        return _by_bounds(expr, rooms, domain)
    except Unsupported:  # parameters or singular points, which the decomposition can bear
        pass

    def split(x: Symbol, low: Expr, high: Expr) -> Iterator[Piece[Expr]]:
        try:
            parts = pieces(expr, x, low, high)
        except Undefined as gap:
            yield Piece(gap.low, gap.high, S.One)
            return
        for a, b, formula in parts:
            yield from (
                Piece(c, d, S.One) for room in rooms(formula) for c, d, way in sign_chart(room, x, a, b) if way < 0
            )

    return point_where(domain, split, [build.relation(room, "<", S.Zero) for room in rooms(expr)])


def _by_bounds(expr: Expr, rooms: Callable[[Expr], list[Expr]], whole: Domain) -> Point | None:
    features = tuple(whole.ranges)
    for domain, (formula, *held) in analytic([expr, *whole.conditions], whole):
        constraints = edges_of(domain)
        needs = None if formula.has(S.NaN) else smoothness(formula)
        if needs is None or not all(symbols_of(part) <= set(features) for part in (formula, *constraints)):
            raise Unsupported(f"cannot bound {brief(formula)}")
        # What stands under a root or a logarithm comes first, from the inside out.
        radicands = sorted((part for part, signs in needs if -1 not in signs), key=size)
        for room in (*radicands, *rooms(formula)) if all(held) else ():
            if (point := find_negative(room, features, constraints)) is not None:
                return point
    return None

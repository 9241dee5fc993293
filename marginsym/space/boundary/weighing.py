"""The integral of q·|h|^(−λ) over the common zeros of some cores, against the area element over their gradients."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

from sympy import Abs, Add, Dummy, Expr, Mul, Pow, S, Symbol, besseli, cos, exp, pi, sin, sqrt

from marginsym.cells.signs import NEGATIVE, ZERO
from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factors, monomials
from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.calculus import derivative, separate, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import DefiniteIntegral, integrate
from marginsym.exact.integrals.exponential import harmonics
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.exact.solving.pieces import is_entire
from marginsym.exact.solving.roots import zeros
from marginsym.space.bisection import Box, Point, at, spans_of
from marginsym.space.boundary.charts import WHOLE_LINE, Chart, atlases
from marginsym.space.boundary.factoring import gradient, split_exponential
from marginsym.space.boundary.part import Part, refusal
from marginsym.space.boundary.points import variables_of
from marginsym.space.iterated import (
    Cylinder,
    Domain,
    Swept,
    analytic_integral,
    integral,
    open_integrals,
    point_where,
    total,
)
from marginsym.space.joint import narrowed
from marginsym.space.positivity import find_point, is_empty

Result = TypeVar("Result")


class Side(NamedTuple):
    """What is left of the signed margin, the density and the edges beside the zeros, on one side of each core."""

    margin: Expr
    density: Expr
    edges: tuple[Expr, ...]

    def at(self, point: Point) -> Side:
        return Side(at(self.margin, point), at(self.density, point), tuple(at(edge, point) for edge in self.edges))

    def is_outside(self, box: Box) -> bool:
        return any(sign(edge) < 0 for edge in self.edges if not variables_of([edge], box))


class Weight(NamedTuple):
    """`sides` times the integral over the charts."""

    sides: int
    charts: tuple[Chart, ...]
    swept: Swept


def side_of(part: Part, values: dict[Expr, Expr]) -> Side:
    edges = tuple(edge.near(values) for edge in part.edges)
    return Side(part.margin.near(values), part.density.near(values), edges)


def sides_of(part: Part, cores: Sequence[Expr]) -> list[Side]:
    every = (dict(zip(cores, ways, strict=True)) for ways in product((S.One, S.NegativeOne), repeat=len(cores)))
    return [side_of(part, ways) for ways in every]


def weigh(
    cores: Sequence[Expr], sides: Sequence[Side], exponent: Expr, box: Box, charts: list[Chart] | None = None
) -> list[Weight]:
    """The integrals that are not 0. Sides that differ only in the sign of the margin are taken together."""
    inside = (side for side in sides if not side.is_outside(box))
    counted = Counter(s._replace(margin=-s.margin if s.margin.could_extract_minus_sign() else s.margin) for s in inside)
    found = []
    for side, count in counted.items():

        def attempt(atlas: list[Chart], side: Side = side) -> tuple[tuple[Chart, ...], Swept]:
            parts = [(chart, _integral(chart, cores, side, exponent, box)) for chart in atlas]
            return tuple(chart for chart, swept in parts if swept.cylinders), total(swept for _, swept in parts)

        used, swept = _by_some_atlas(attempt, cores, side, box) if charts is None else attempt(charts)
        if used:
            found.append(Weight(count, used, swept))
    return found


def _by_some_atlas(attempt: Callable[[list[Chart]], Result], cores: Sequence[Expr], side: Side, box: Box) -> Result:
    # Over the rationals, an edge cannot hold one branch of an irreducible core without holding them all.
    slanted = [edge for edge in side.edges if len(variables_of([edge], box)) > 1]
    rational = all(_is_rational(expr, box) for expr in (*slanted, *cores))
    refused = Unsupported(f"cannot parametrise the set where {brief(', '.join(map(str, cores)))} vanishes")
    every = list(atlases(cores, box, rational or not slanted))
    # Of several axes, the one about which everything is symmetric is the best.
    turning = [atlas for atlas in every if atlas and atlas[0].angle is not None]
    ranked = iter(sorted(turning, key=lambda atlas: _asymmetry(atlas[0], side)) if len(turning) > 1 else turning)
    for atlas in (next(ranked) if atlas in turning else atlas for atlas in every):
        try:
            return attempt(atlas)
        except Unsupported as error:
            refused = error
    raise refused


def _asymmetry(chart: Chart, side: Side) -> tuple[int, int]:
    def count(*exprs: Expr) -> int:
        return sum(chart.angle in symbols_of(chart.pulled(expr)) for expr in exprs)

    return count(side.margin, side.density), count(*side.edges)


def _is_rational(expr: Expr, box: Box) -> bool:
    return expr.is_polynomial(*box) and all(c.is_Rational for c in monomials(expr, box).values())


def _domain(chart: Chart, cores: Sequence[Expr], side: Side, box: Box) -> Domain | None:
    """The part of the chart that lies in the support, or None if there plainly is none."""
    ranges = {**{x: WHOLE_LINE for x in box if x not in chart.images}, **chart.ranges}
    kept = list(chart.conditions)
    for edge in side.edges:
        pulled = chart.pulled(edge)
        if vanishes(pulled) if variables_of([pulled], ranges) else not sign(pulled):
            raise refusal(f"the edge {brief(edge)} = 0 of the support to be a piece of the threshold set, or to cut it")
        curved = (chart.angle is not None or chart.conditions) and variables_of([edge], list(chart.images))
        facts = [*((core, ZERO) for core in cores), (edge, NEGATIVE)]
        if not (curved and is_empty(facts, dict.fromkeys(box, WHOLE_LINE))):
            kept.append(pulled)
    if any(sign(edge) <= 0 for edge in kept if not variables_of([edge], ranges)):
        return None
    moving = [build.relation(edge, ">", S.Zero) for edge in kept if variables_of([edge], ranges)]
    return narrowed(Domain(ranges), moving)


def _integral(chart: Chart, cores: Sequence[Expr], side: Side, exponent: Expr, box: Box) -> Swept:
    domain = _domain(chart, cores, side, box)
    density = S.Zero if domain is None else chart.pulled(side.density)
    if domain is None or (vanishes(density) if variables_of([density], domain.ranges) else not sign(density)):
        return Swept(S.Zero)
    margin = chart.pulled(side.margin)
    if margin.has(S.NaN, S.ComplexInfinity) or density.has(S.NaN, S.ComplexInfinity) or vanishes(margin):
        raise refusal("the pieces of the threshold set to cross normally")
    integrand = density * chart.weight * magnitude(margin, -exponent, domain.ranges)
    if not domain.ranges:
        return Swept(tidy(integrand), (Cylinder(integrand),))
    if list(domain.ranges) == [chart.angle] and not domain.conditions:
        value = _around(integrand, chart.angle)
        if value is not None:
            return Swept(value, (Cylinder(integrand, ((chart.angle, S.Zero, 2 * pi),)),))
    entire = chart.angle is not None and is_entire(side.margin) and is_entire(side.density)
    if entire and len(domain.ranges) > 1 and (way := span_over(side.margin, spans_of(box)).sign()):
        swept = analytic_integral(density * chart.weight * (way * margin) ** -exponent, domain)
    else:
        swept = integral([], lambda: integrand, domain)
    return swept._replace(value=tidy(transformed(swept.value, _from_zero)))


def _from_zero(node: Expr) -> Expr:
    """An open integral with an end moved to 0, where a beta function may show, and mirror images become equal."""
    if not isinstance(node, DefiniteIntegral) or symbols_of(node) or open_integrals(node) > 1:
        return node
    x, low, high = node.variable, node.low, node.high
    if sign(high) <= 0 or (is_infinite(low) and not is_infinite(high)):
        return _from_zero(DefiniteIntegral(substitute(node.function, x, -x), (x, -high, -low)))
    if high is S.Infinity and not is_infinite(low) and low != 0:
        moved = integrate(substitute(node.function, x, x + low), x, S.Zero, high)
        if not open_integrals(moved):
            return moved
    constant, f = separate(min(transformed(node.function, _expanded), node.function, key=size), x, Mul)
    return constant * DefiniteIntegral(f, (x, low, high))


def _expanded(node: Expr) -> Expr:
    if node.is_Pow and node.base.is_Mul:
        return expand(node.base) ** node.exp
    return expand(node) if node.is_Add else node


def magnitude(expr: Expr, power: Expr, variables: Box) -> Expr:
    """|expr| to a power, factor by factor, so that each kink is that of one factor."""
    constant, parts = factors(expr)
    found = []
    for part, count in parts:
        base, inner = part.as_base_exp() if part.is_Pow else (part, S.One)
        if not variables_of([part], variables):
            constant *= part**count
        elif isinstance(part, exp):
            found.append(exp(part.args[0] * count * power))
        else:
            found.append(Pow(base if part.is_Pow else Abs(base, evaluate=False), inner * count * power))
    return Mul((sign(constant) * constant) ** power, *found)


def _around(integrand: Expr, angle: Symbol) -> Expr | None:
    """The integral over a whole turn of waves times exp(a·cos nθ + b·sin nθ), which is a sum of Bessel functions."""
    if not any(angle in symbols_of(split_exponential(node)[1]) for node in integrand.atoms(exp, Pow)):
        return None
    found = []
    for term in Add.make_args(expand(integrand)):
        outside, inside = (_fourier(part, angle) for part in split_exponential(term))
        if outside is None or inside is None:
            return None
        level = inside.pop(S.Zero, (S.Zero, S.Zero))[0]
        (speed, (a, b)), *others = inside.items() or [(S.One, (S.Zero, S.Zero))]
        if others:
            return None
        radius = tidy(sqrt(a**2 + b**2))
        for frequency, (c, s) in outside.items():
            if (n := frequency / speed).is_Integer and (radius != 0 or n == 0):
                # cos nφ and sin nφ of the phase φ, by the addition formulas.
                real, imaginary = S.One, S.Zero
                for _ in range(n):
                    real, imaginary = (real * a - imaginary * b) / radius, (real * b + imaginary * a) / radius
                found.append(2 * pi * exp(level) * expand(c * real + s * imaginary) * besseli(n, radius))
    return tidy(Add(*found))


def _fourier(expr: Expr, angle: Symbol) -> dict[Expr, tuple[Expr, Expr]] | None:
    """The coefficients of the cosine and the sine at each frequency."""
    found: dict[Expr, tuple[Expr, Expr]] = {}
    for term, scale in monomials(expr, [angle]).items():
        powers = [factor.as_base_exp() for factor in Mul.make_args(term) if factor is not S.One]
        if not all(base in (cos(angle), sin(angle)) and n.is_Integer and n > 0 for base, n in powers):
            return None
        for phase, (c, s) in harmonics([base for base, n in powers for _ in range(n)], angle).items():
            old = found.get(frequency := derivative(phase, angle), (S.Zero, S.Zero))
            found[frequency] = expand(old[0] + scale * c), expand(old[1] + scale * s) if frequency else S.Zero
    return {frequency: pair for frequency, pair in found.items() if any(pair)}


def witness(core: Expr, side: Side, box: Box) -> Point | None:
    """A smooth point of the zeros of a core, with the support beside it. None proves that they make up a null set."""

    def attempt(atlas: list[Chart]) -> Point | None:
        for chart in atlas:
            domain = _domain(chart, [core], side, box)
            if domain is not None and (point := point_where(domain) if domain.ranges else {}) is not None:
                return {x: at(chart.images.get(x, x), point) for x in box}
        return None

    if side.is_outside(box):
        return None
    try:
        return _by_some_atlas(attempt, [core], side, box)
    except Unsupported:
        # A segment between the two signs may hit a singular point or leave the support, so a few are tried.
        slant = Add(*(x / (index + 3) for index, x in enumerate(box))) - S.One / 97
        for halves in ((), (slant,), (-slant,)):
            start, stop = (find_point(list(box), [*side.edges, *halves, way * core]) for way in (-1, 1))
            if (start is None or stop is None) and not halves:
                return None
            for point in _between(core, start, stop) if start and stop else ():
                smooth = any(sign(at(slope, point)) for slope in gradient(core, box))
                if smooth and all(sign(at(edge, point)) > 0 for edge in side.edges):
                    return point
        raise


def _between(core: Expr, start: Point, stop: Point) -> Iterator[Point]:
    share = Dummy()
    line = {x: start[x] + share * (stop[x] - start[x]) for x in start}
    for root in zeros(expand(at(core, line)), share, S.Zero, S.One):
        yield {x: at(value, {share: root}) for x, value in line.items()}

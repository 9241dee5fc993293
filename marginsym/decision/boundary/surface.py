"""The integral of q·|h|^(−λ) over the common zeros of some cores, against the area element over their gradients."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from sympy import Abs, Add, Dummy, Expr, Mul, Pow, S, exp, pi

from marginsym.cells.signs import NEGATIVE, ZERO
from marginsym.decision.boundary.charts import Chart, atlases
from marginsym.decision.boundary.part import SignedPatch, refusal
from marginsym.decision.boundary.turns import by_bessel_functions
from marginsym.errors import Unsupported, brief
from marginsym.exact.algebra.factoring import factored, factors, monomials
from marginsym.exact.algebra.rewrite import transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.balls.intervals import span_over
from marginsym.exact.calculus import involves, separate, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import DefiniteIntegral
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite, sign
from marginsym.exact.solving.pieces import is_entire
from marginsym.exact.solving.roots import zeros
from marginsym.probability.attempts import Result, open_integrals
from marginsym.probability.distribution import Mean, Summand
from marginsym.probability.space.algebra.exponentials import one_exponential
from marginsym.probability.space.algebra.formulas import Point, at, fresh_symbol, gradient, variables_of
from marginsym.probability.space.regions.domains import WHOLE_LINE, Box, Domain, narrowed, positive, spans_of
from marginsym.probability.space.regions.integrals import analytic_integral, integral, point_where, total
from marginsym.probability.space.regions.positivity import find_point, is_empty


class Cofactors(NamedTuple):
    """What is left of the signed margin, the density and the edges beside the zeros, on one side of each core."""

    margin: Expr
    density: Expr
    edges: tuple[Expr, ...]

    def at(self, point: Point) -> Cofactors:
        return Cofactors(at(self.margin, point), at(self.density, point), tuple(at(edge, point) for edge in self.edges))

    def is_outside(self, box: Box) -> bool:
        return any(sign(edge) < 0 for edge in self.edges if not involves(edge, box))


class Weight(NamedTuple):
    """`sides` times the integral over the charts."""

    sides: int
    charts: tuple[Chart, ...]
    integration: Mean


def cofactors(part: SignedPatch, values: dict[Expr, Expr]) -> Cofactors:
    """With the `values` for some cores, near their common zeros."""
    edges = tuple(edge.near(values) for edge in part.edges)
    return Cofactors(part.margin.near(values), part.density.near(values), edges)


def cofactors_on_each_side(part: SignedPatch, cores: Sequence[Expr]) -> list[Cofactors]:
    every = (dict(zip(cores, ways, strict=True)) for ways in product((S.One, S.NegativeOne), repeat=len(cores)))
    return [cofactors(part, ways) for ways in every]


def weigh(
    cores: Sequence[Expr], sides: Sequence[Cofactors], exponent: Expr, box: Box, charts: list[Chart] | None = None
) -> list[Weight]:
    """The integrals that are not 0. Sides that differ only in the sign of the margin are taken together."""
    inside = (side for side in sides if not side.is_outside(box))
    counted = Counter(s._replace(margin=-s.margin if s.margin.could_extract_minus_sign() else s.margin) for s in inside)
    found = []
    for side, count in counted.items():

        def attempt(atlas: list[Chart], side: Cofactors = side) -> tuple[tuple[Chart, ...], Mean]:
            parts = [(chart, _integral(chart, cores, side, exponent, box)) for chart in atlas]
            return tuple(chart for chart, integration in parts if integration.summands), total(
                integration for _, integration in parts
            )

        used, integration = _by_some_atlas(attempt, cores, side, box, exponent) if charts is None else attempt(charts)
        if used:
            found.append(Weight(count, used, integration))
    return found


def _by_some_atlas(
    attempt: Callable[[list[Chart]], Result], cores: Sequence[Expr], side: Cofactors, box: Box, exponent: Expr = S.One
) -> Result:
    """The result for the first atlas of the common zeros with which the attempt is not refused."""
    # Over the rationals, an edge cannot hold one branch of an irreducible core without holding them all.
    slanted = [edge for edge in side.edges if len(variables_of([edge], box)) > 1]
    rational = all(_is_rational(expr, box) for expr in (*slanted, *cores))
    refused = Unsupported(f"cannot parametrise the set where {brief(', '.join(map(str, cores)))} vanishes")
    taken = set(box).union(*map(symbols_of, (*cores, side.margin, side.density, *side.edges, exponent)))
    every = list(atlases(cores, box, fresh_symbol("theta", taken), rational or not slanted))
    # Of several axes, the one about which everything is symmetric is the best.
    turning = [atlas for atlas in every if atlas and atlas[0].angle is not None]
    ranked = iter(sorted(turning, key=lambda atlas: _asymmetry(atlas[0], side)) if len(turning) > 1 else turning)
    for atlas in (next(ranked) if atlas in turning else atlas for atlas in every):
        try:
            return attempt(atlas)
        except Unsupported as error:
            refused = error
    raise refused


def _asymmetry(chart: Chart, side: Cofactors) -> tuple[int, int]:
    def count(*exprs: Expr) -> int:
        return sum(chart.angle in symbols_of(chart.pulled(expr)) for expr in exprs)

    return count(side.margin, side.density), count(*side.edges)


def _is_rational(expr: Expr, box: Box) -> bool:
    return expr.is_polynomial(*box) and all(c.is_Rational for c in monomials(expr, box).values())


def _domain(chart: Chart, cores: Sequence[Expr], side: Cofactors, box: Box) -> Domain | None:
    """The part of the chart that lies in the support, or None if there plainly is none."""
    ranges = {**{x: WHOLE_LINE for x in box if x not in chart.images}, **chart.ranges}
    kept = list(chart.conditions)
    for edge in side.edges:
        pulled = chart.pulled(edge)
        if vanishes(pulled) if involves(pulled, ranges) else not sign(pulled):
            raise refusal(f"the edge {brief(edge)} = 0 of the support to be a piece of the threshold set, or to cut it")
        curved = (chart.angle is not None or chart.conditions) and involves(edge, chart.images)
        facts = [*((core, ZERO) for core in cores), (edge, NEGATIVE)]
        if not (curved and is_empty(facts, dict.fromkeys(box, WHOLE_LINE))):
            kept.append(pulled)
    if any(sign(edge) <= 0 for edge in kept if not involves(edge, ranges)):
        return None
    return narrowed(Domain(ranges), positive(edge for edge in kept if involves(edge, ranges)))


def _integral(chart: Chart, cores: Sequence[Expr], side: Cofactors, exponent: Expr, box: Box) -> Mean:
    domain = _domain(chart, cores, side, box)
    density = S.Zero if domain is None else chart.pulled(side.density)
    if domain is None or (vanishes(density) if involves(density, domain.ranges) else not sign(density)):
        return Mean(S.Zero)
    margin = chart.pulled(side.margin)
    if margin.has(S.NaN, S.ComplexInfinity) or density.has(S.NaN, S.ComplexInfinity) or vanishes(margin):
        raise refusal("the pieces of the threshold set to cross normally")
    integrand = density * chart.weight * _magnitude(margin, -exponent, domain.ranges)
    if not domain.ranges:
        return Mean(tidy(integrand), (Summand(integrand),))
    if list(domain.ranges) == [chart.angle] and not domain.conditions:
        value = by_bessel_functions(integrand, chart.angle)
        if value is not None:
            return Mean(value, (Summand(integrand, ((chart.angle, S.Zero, 2 * pi),)),))
    entire = chart.angle is not None and is_entire(side.margin) and is_entire(side.density)
    if entire and len(domain.ranges) > 1 and (way := span_over(side.margin, spans_of(box)).sign()):
        integration = analytic_integral(density * chart.weight * (way * margin) ** -exponent, domain)
    else:
        integration = integral([], lambda: integrand, domain)
    return Mean(tidy(transformed(integration.value, _reflected)), integration.summands)


def _reflected(node: Expr) -> Expr:
    """An open integral over positive values, if a reflection gives that, so that mirror images become equal."""
    if not isinstance(node, DefiniteIntegral) or symbols_of(node) or open_integrals(node) > 1:
        return node
    x, low, high = node.variable, node.low, node.high
    if sign(high) <= 0 or (is_infinite(low) and not is_infinite(high)):
        return _reflected(DefiniteIntegral(substitute(node.function, x, -x), (x, -high, -low)))
    forms = transformed(node.function, _expanded), node.function, one_exponential(factored(node.function))
    constant, f = separate(min(forms, key=size), x, Mul)
    return constant * DefiniteIntegral(f, (x, low, high))


def _expanded(node: Expr) -> Expr:
    if node.is_Pow and node.base.is_Mul:
        return expand(node.base) ** node.exp
    return expand(node) if node.is_Add else node


def _magnitude(expr: Expr, power: Expr, variables: Box) -> Expr:
    """|expr| to a power, factor by factor, so that each kink is that of one factor."""
    constant, parts = factors(expr)
    found = []
    for part, count in parts:
        base, inner = part.as_base_exp() if part.is_Pow else (part, S.One)
        if not involves(part, variables):
            constant *= part**count
        elif isinstance(part, exp):
            found.append(exp(part.args[0] * count * power))
        else:
            found.append(Pow(base if part.is_Pow else Abs(base, evaluate=False), inner * count * power))
    return Mul((sign(constant) * constant) ** power, *found)


def smooth_point(core: Expr, side: Cofactors, box: Box) -> Point | None:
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

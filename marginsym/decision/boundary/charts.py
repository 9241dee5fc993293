"""Coordinates on the common zeros of some cores: graphs, ellipses, and branches in radicals or logarithms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from sympy import Abs, Add, Expr, S, Symbol, cos, exp, log, oo, pi, sin, sqrt

from marginsym.exact.algebra.factoring import coefficients, factored, factors
from marginsym.exact.algebra.rewrite import transformed, without_squares
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import derivative, involves, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import sign, sign_at
from marginsym.exact.solving.roots import zeros
from marginsym.probability.space.algebra.exponentials import split_exponential, with_exponentials_joined
from marginsym.probability.space.algebra.formulas import Point, at, graph_of, is_graph, linear_form, variables_of
from marginsym.probability.space.algebra.quadrics import completed_squares
from marginsym.probability.space.regions.domains import Box


class Chart(NamedTuple):
    """Some features as `images` of the others and of new `ranges`, where all of `conditions` are positive.

    `weight` is the area element, over the length of the gradient of the core or the volume that several gradients span.
    """

    images: Point
    weight: Expr
    ranges: Mapping[Symbol, tuple[Expr, Expr]] = {}
    conditions: tuple[Expr, ...] = ()
    angle: Symbol | None = None

    def pulled(self, expr: Expr) -> Expr:
        found = at(with_exponentials_joined(expr), self.images)
        return transformed(found, self._simpler) if self.images else found

    def _simpler(self, node: Expr) -> Expr:
        if not node.is_Add:
            return node
        forms = [node, expand(node)]
        if self.angle is not None and self.angle in symbols_of(node):
            pair = cos(self.angle), sin(self.angle)
            forms += [expand(without_squares(forms[1], a, 1 - b**2)) for a, b in (pair[::-1], pair)]
        return min(forms, key=size)


def atlases(cores: Sequence[Expr], box: Box, angle: Symbol, radicals: bool) -> Iterator[list[Chart]]:
    """Lists of charts, each of which covers the common zeros once, but for a null set. The simplest come first.

    An ellipse is run through by the `angle`. Without `radicals`, no chart has conditions.
    """
    if not cores:
        yield [Chart({}, S.One)]
        return
    latest = list(box)[::-1]
    for core, x in ((core, x) for core in cores for x in latest if is_graph(core, x, box)):
        (image, slope), smaller = graph_of(core, x), {y: box[y] for y in box if y != x}
        for rest in atlases([expand(substitute(c, x, image)) for c in cores if c != core], smaller, angle, radicals):
            yield [c._replace(images={x: c.pulled(image), **c.images}, weight=c.weight / Abs(slope)) for c in rest]
    used = variables_of(cores, box)
    if len(cores) > 1 or not used:
        if not used and any(map(sign, cores)):
            yield []
        return
    [core] = cores
    if len(used) == 1:
        [x] = used
        roots = zeros(core, x, box[x][0] - 1, box[x][1] + 1)
        slopes = [tidy(substitute(derivative(core, x), x, root)) for root in roots]
        if all(map(sign, slopes)):
            yield [Chart({x: root}, sign(slope) / slope) for root, slope in zip(roots, slopes, strict=True)]
        return
    for pair in combinations(used, 2):
        if (found := _ellipses(core, pair, box, angle)) is not None and (
            radicals or not any(c.conditions for c in found)
        ):
            yield found
    if core.is_polynomial(*used):
        options = [found for x in used[::-1] if not is_graph(core, x, box) and (found := _branches(core, x, box))]
        yield from sorted((found for found in options if radicals or not found[0].conditions), key=len)
    elif len(used) == 2 and radicals:
        yield from _logarithms(core, used, angle)


def _logarithms(core: Expr, pair: Sequence[Symbol], spare: Symbol) -> Iterator[list[Chart]]:
    """A sum of exponentials, solved along each direction in which they grow at two rates only."""
    terms = [split_exponential(term) for term in Add.make_args(expand(core))]
    forms = [linear_form(exponent, pair) for _, exponent in terms]
    if None in forms or any(involves(factor, pair) for factor, _ in terms):
        return
    x, y = pair
    rates = [(form.get(x, S.Zero), form.get(y, S.Zero)) for form in forms if form]
    if not all(rate.is_Rational for own in rates for rate in own):
        return
    slants = {(d - b) / (a - c) for (a, b), (c, d) in combinations(rates, 2) if a != c} - {S.Zero}
    for free, solved, slant in [(x, y, S.Zero), (y, x, S.Zero), *((x, y, slant) for slant in sorted(slants))]:
        u = spare if slant else free
        groups: defaultdict[Expr, Expr] = defaultdict(int)
        for factor, exponent in terms:
            along = substitute(exponent, free, u + slant * solved)
            groups[expand(derivative(along, solved))] += factor * exp(substitute(along, solved, S.Zero))
        if len(groups) != 2:
            continue
        (slow, first), (fast, second) = sorted(groups.items())
        if all(sign_at(second, u, root) for root in zeros(first, u, -oo, oo)):
            ratio = -first / second
            height = log(ratio) / (fast - slow)
            images = {free: u + slant * height, solved: height} if slant else {solved: height}
            weight = ratio ** (slow / (slow - fast)) / ((fast - slow) * Abs(first, evaluate=False))
            yield [Chart(images, weight, {u: (-oo, oo)} if slant else {}, (-first * second,))]


def _ellipses(core: Expr, pair: tuple[Symbol, ...], box: Box, angle: Symbol) -> list[Chart] | None:
    """An angle around each section, if those are ellipses in a pair of features. The weight is then constant."""
    found = completed_squares(core, pair[::-1]) or completed_squares(-core, pair[::-1])
    if found is None or variables_of([c for c, _ in found[0]], box):
        return None
    ((second, slant), (first, shift)), rest = found
    needs = (-rest,) if involves(rest, box) else ()
    if not needs and sign(rest) >= 0:
        return []
    x = tidy(sqrt(-rest / first)) * cos(angle) - shift
    y = tidy(sqrt(-rest / second)) * sin(angle) - substitute(slant, pair[0], x)
    weight = tidy(1 / (2 * sqrt(first * second)))
    return [Chart(dict(zip(pair, (x, y), strict=True)), weight, {angle: (S.Zero, 2 * pi)}, needs, angle)]


def _branches(core: Expr, x: Symbol, box: Box) -> list[Chart]:
    """The solutions of an irreducible polynomial that has degree 1 or 2 in a power of x."""
    terms = coefficients(core, x) or []
    degree = len(terms) - 1
    step = degree if not any(terms[1:-1]) else degree // 2
    if degree not in (step, 2 * step) or any(term for power, term in enumerate(terms) if power % step):
        return []
    if step == degree:
        levels = [(factored(-terms[0] / terms[-1]), 1 / Abs(terms[-1]), ())]
    else:
        c, b, a = terms[::step]
        square = expand(b * b - 4 * a * c)
        if not any(power % 2 for part, power in factors(square)[1] if involves(part, box)):
            return []
        root = tidy(sqrt(square))
        levels = [(Add(-b, way * root) / (2 * a), 1 / root, (square,)) for way in (-1, 1)]
    if step == 1:
        return [Chart({x: level}, weight, {}, needs) for level, weight, needs in levels]
    return [
        Chart({x: way * base ** (S.One / step)}, weight * base ** (S.One / step - 1) / step, {}, (*needs, base))
        for level, weight, needs in levels
        for way in (-1, 1)
        for base in [way**step * level]
    ]

"""A formula in the weights of several laws on the line, as analytic pieces in the feature alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from sympy import Add, Basic, Expr, S, Symbol, preorder_traversal

from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import shortest
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import compare, is_infinite, known_sign, sign
from marginsym.exact.solving.monotone import sign_chart
from marginsym.exact.solving.pieces import Piece, Undefined, overlaid, pieces, value_at
from marginsym.laws.data import LineLaw
from marginsym.laws.joins import counted_once
from marginsym.probability.distribution import outside_the_support, weight
from marginsym.probability.least import ArgMin, Lead
from marginsym.probability.line.joint import cancelled_ratio
from marginsym.probability.line.segment import POINT, Formulas, Segment
from marginsym.probability.line.support import stretches


class Weights:
    """The weight of each part on one interval, where they are analytic in `x`, or at one point."""

    def __init__(self, x: Symbol, weights: Sequence[Expr]) -> None:
        self.x = x
        self.by_symbol = {weight(part): formula for part, formula in enumerate(weights)}
        self._ratios: dict[tuple[Symbol, Symbol], Expr] = {}
        self._envelopes: dict[tuple[Sequence[Expr], Expr, Expr], list[Piece[int]]] = {}

    def in_ratios(self, formula: Basic) -> Basic:
        """With each weight as a multiple of one of them, so that the factors that they share are gone."""
        own = {symbol: self.by_symbol[symbol] for symbol in symbols_of(formula) if symbol in self.by_symbol}
        present = sorted((symbol for symbol in own if own[symbol] is not S.Zero), key=lambda symbol: symbol.name)
        return formula.xreplace(own | {symbol: self._ratio(symbol, present[0]) for symbol in present})

    def _ratio(self, above: Symbol, below: Symbol) -> Expr:
        if (above, below) not in self._ratios:
            self._ratios[above, below] = cancelled_ratio(self.by_symbol[above] / self.by_symbol[below], self.x)
        return self._ratios[above, below]

    def decided(self, formula: Basic, low: Expr, high: Expr) -> Iterator[Piece[Basic]]:
        """The formula without `ArgMin` and `Lead`, on each interval on which those are plain. The ends may be equal."""
        node = next((node for node in preorder_traversal(formula) if isinstance(node, ArgMin | Lead)), None)
        if node is None:
            yield Piece(low, high, formula)
            return
        for a, b, first in self.envelope(node.args, low, high):
            if isinstance(node, ArgMin):
                yield from self.decided(formula.xreplace({node: S(first)}), a, b)
                continue
            others = node.args[:first] + node.args[first + 1 :]
            for c, d, second in self.envelope(others, a, b):
                yield from self.decided(formula.xreplace({node: others[second] - node.args[first]}), c, d)

    def envelope(self, formulas: Sequence[Expr], low: Expr, high: Expr) -> list[Piece[int]]:
        """The lower envelope, by divide and conquer: the position of the least formula, the last of equal ones.

        A point at which another formula only touches the least stays a cut.
        """
        if (formulas, low, high) not in self._envelopes:
            self._envelopes[formulas, low, high] = self._lowest(formulas, range(len(formulas)), low, high)
        return self._envelopes[formulas, low, high]

    def _lowest(self, formulas: Sequence[Expr], among: range, low: Expr, high: Expr) -> list[Piece[int]]:
        if len(among) == 1:
            return [Piece(low, high, among[0])]
        half = len(among) // 2
        layers = [self._lowest(formulas, part, low, high) for part in (among[:half], among[half:])]
        touches = {after.low for layer in layers for before, after in pairwise(layer) if before.value == after.value}
        found: list[Piece[int]] = []
        for a, b, (earlier, later) in overlaid(layers):
            excess = self.in_ratios(expand(formulas[earlier] - formulas[later]))
            own = [Piece(c, d, earlier if way < 0 else later) for c, d, way in self._signs(excess, a, b)]
            if found and found[-1].value == own[0].value and a not in touches and self._is_nonzero(excess, a):
                own[0] = own[0]._replace(low=found.pop().low)
            found += own
        return found

    def _signs(self, f: Expr, low: Expr, high: Expr) -> list[tuple[Expr, Expr, int]]:
        if low == high:
            return [(low, high, sign(value_at(f, self.x, low)))]
        return [part for a, b, analytic in pieces(f, self.x, low, high) for part in sign_chart(analytic, self.x, a, b)]

    def _is_nonzero(self, f: Expr, point: Expr) -> bool:
        try:
            return bool(known_sign(value_at(f, self.x, point)))
        except Undefined:
            return False

    def pieces(self, formula: Basic, low: Expr, high: Expr) -> list[Piece[Expr]]:
        """The analytic pieces of a formula in the weights."""
        charts = (pieces(self.in_ratios(plain), self.x, a, b) for a, b, plain in self.decided(formula, low, high))
        return [piece for chart in charts for piece in chart]

    def at(self, formula: Basic, point: Expr) -> Basic:
        [(_, _, plain)] = self.decided(formula, point, point)
        return value_at(self.in_ratios(plain), self.x, point)


@dataclass(frozen=True)
class WeightedLaws:
    """Laws of one feature, each with its probability. It remembers what has been worked out on their weights."""

    laws: tuple[LineLaw, ...]
    probabilities: tuple[Expr, ...]
    _known: dict[tuple[Expr, ...], Weights] = field(default_factory=dict, compare=False)

    @property
    def x(self) -> Symbol:
        return self.laws[0].feature

    def weighted(self, densities: Sequence[Expr]) -> tuple[Expr, ...]:
        return tuple(probability * density for probability, density in zip(self.probabilities, densities, strict=True))

    def weights(self, formulas: tuple[Expr, ...]) -> Weights:
        if formulas not in self._known:
            self._known[formulas] = Weights(self.x, formulas)
        return self._known[formulas]

    @cached_property
    def stretches(self) -> list[Segment]:
        """The parts of the support on which every weight is analytic."""
        return stretches(OfTheParts(self, S.Zero), S.Zero)

    def weights_on(self, segment: Segment) -> Weights:
        assert segment.weights is not None
        return self.weights(segment.weights)

    def value(self, formula: Basic, point: Expr) -> Expr:
        """At a point of the support. Where the formula has no value, its limit from the right, or else the left."""
        for stretch in self.stretches:
            if not stretch.is_continuous and _has_atom_at(stretch, point):
                return self.weights_on(stretch.atom(point)).at(formula, point)
        sides = [(stretch, side) for side in (1, -1) for stretch in self.stretches if _reaches(stretch, point, side)]
        if not sides:
            raise outside_the_support(point)
        try:
            return self._by_densities(formula, point)
        except Undefined:
            stretch, side = sides[0]
        chart = self.weights_on(stretch).pieces(formula, *((point, stretch.high) if side > 0 else (stretch.low, point)))
        return limit(chart[0 if side > 0 else -1].value, self.x, point, side)

    @cached_property
    def _without_overlaps(self) -> tuple[LineLaw, ...]:
        """The laws, with a point at which two pieces of a density meet given to just one of them."""
        return counted_once(self.laws)

    def _by_densities(self, formula: Basic, point: Expr) -> Basic:
        """The formula at a point without mass, where each weight is a law's probability times its density.

        It raises `Undefined` if the densities have no ratio there: one is infinite, or all are 0.
        """
        around = ([spread for spread in law.spreads if spread.holds(point)] for law in self._without_overlaps)
        densities = [Add(*(value_at(spread.density, self.x, point) for spread in spreads)) for spreads in around]
        if len(densities) > 1 and (any(map(is_infinite, densities)) or not any(map(sign, densities))):
            raise Undefined("the densities have no ratio", point, point)
        return self.weights(self.weighted([q if sign(q) else S.Zero for q in densities])).at(formula, point)


def _has_atom_at(stretch: Segment, point: Expr) -> bool:
    if stretch.measure is POINT:
        return compare(stretch.low, point) == 0
    return compare(stretch.low, point) < 0 < compare(stretch.high, point) and stretch.measure.has_atom(point)


def _reaches(stretch: Segment, point: Expr, side: int) -> bool:
    """Whether a density covers the points just on one side of the point."""
    if not stretch.is_continuous or is_infinite(point):
        return False
    before, after = compare(stretch.low, point), compare(stretch.high, point)
    return before < 0 <= after if side < 0 else before <= 0 < after


@dataclass(frozen=True)
class OfTheParts:
    """A statistic that is a `formula` in the weights of the parts."""

    parts: WeightedLaws
    formula: Expr

    @property
    def x(self) -> Symbol:
        return self.parts.x

    @property
    def laws(self) -> tuple[LineLaw, ...]:
        return self.parts.laws

    def formulas_on(self, low: Expr, high: Expr, densities: Sequence[Expr]) -> list[Piece[Formulas]]:
        own = self.parts.weighted(densities)
        chart = self.parts.weights(own).pieces(self.formula, low, high)
        return [Piece(a, b, Formulas(shortest(value), Add(*own), own)) for a, b, value in chart]

    def atom(self, point: Expr, masses: Sequence[Expr]) -> Formulas:
        own = self.parts.weighted(masses)
        return Formulas(self.parts.weights(own).at(self.formula, point), Add(*own), own)

    def eta_at(self, point: Expr) -> Expr:
        return self.parts.value(self.formula, point)

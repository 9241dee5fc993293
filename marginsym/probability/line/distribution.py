"""The distribution of one real feature."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import And, Basic, Expr, S, Set, Tuple

from marginsym.errors import InvalidInput, Unsupported, brief
from marginsym.exact.algebra.rewrite import nodes, split_products
from marginsym.exact.calculus import involves, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import inside, known_sign
from marginsym.exact.solving.periods import period_of, repeats
from marginsym.exact.solving.pieces import Piece, Undefined, is_entire, pieces, value_at
from marginsym.exact.solving.roots import EndlessZeros
from marginsym.laws.data import LineLaw
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import (
    Condition,
    Distribution,
    Extreme,
    Mean,
    linear_in_weights,
    sum_of_means,
    total_weight,
)
from marginsym.probability.least import in_comparisons
from marginsym.probability.line import sets
from marginsym.probability.line.divergence import infinities
from marginsym.probability.line.extremes import extremes_on
from marginsym.probability.line.joint import PosedLine, Regression
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.means import LossTerm, by_periods, joined_terms, labelled, total_of, with_atoms_joined
from marginsym.probability.line.parts import OfTheParts, WeightedLaws
from marginsym.probability.line.periodic import residue_classes
from marginsym.probability.line.rounding import rounding_in
from marginsym.probability.line.segment import POINT, Counting, Formulas, Segment


class LineDistribution(Distribution):
    """Each of the `laws`, which must be proved valid, with its probability."""

    def __init__(self, laws: Sequence[LineLaw], probabilities: Sequence[Expr] = (S.One,)) -> None:
        self.laws, self.probabilities = tuple(laws), tuple(probabilities)
        self._parts = WeightedLaws(self.laws, self.probabilities)
        self.x, self.features, self.parts = self._parts.x, (self._parts.x,), len(laws)

    @property
    def stretches(self) -> list[Segment]:
        """The parts of the support, each with an analytic weight for each law."""
        return self._parts.stretches

    def statistic(self, formula: Expr) -> PosedLine:
        """A formula, in the form that a `Layout` cuts up. Only that of a single law may be periodic."""
        if self.parts == 1 and period_of(formula, self.x) is not None:
            return Regression(in_comparisons(formula), self._parts.laws[0])
        return OfTheParts(self._parts, formula)

    def expect(self, f: Expr, *where: Condition, bounded: bool = False) -> Mean:
        try:
            terms = joined_terms(self._terms(f, build.connected(And, where)))
        except Undefined as gap:
            place = f"{self.x} = {gap.witness()}"
            raise InvalidInput(f"{brief(f)} must be real and defined on the support, but at {place} {gap}") from None
        except Unsupported as refusal:
            return self._by_the_integer_part(f, where, bounded, refusal)
        if not bounded and (infinite := [end for term in terms for end in infinities(term.segment, term.integrand)]):
            return Mean(sum_of_means(infinite, f), tuple(term.summand(converges=False) for term in terms))
        summands = tuple(term.summand() for term in with_atoms_joined(terms))
        return Mean(total_of(terms), summands)

    def _terms(self, f: Expr, condition: Basic) -> Iterator[LossTerm]:
        both = Tuple(f, condition)
        for stretch in self._parts.stretches:
            chart = list(self._parts.weights_on(stretch).decided(both, stretch.low, stretch.high))
            for segment, decided in stretch.split(chart):
                weights = self._parts.weights_on(segment)
                own, holds = decided or next(weights.decided(both, segment.low, segment.low)).value
                if holds is not S.false:
                    for density, factor in self._products(segment, own):
                        weighted = replace(segment, formulas=Formulas(S.Zero, density))
                        yield from _terms_on(weighted, factor, weights.in_ratios(holds))

    def _products(self, segment: Segment, f: Expr) -> Iterator[tuple[Expr, Expr]]:
        """The density times `f`, as a sum of products. Each is an analytic density, and a formula in the feature."""
        weights, whole = self._parts.weights_on(segment), f * total_weight(self.parts)
        if not involves(f, weights.by_symbol):
            yield segment.density, f
        elif (multiples := linear_in_weights(f, self.parts)) is not None:
            pairs = zip(weights.by_symbol.values(), multiples, strict=True)
            yield from (pair for pair in pairs if S.Zero not in pair)
        elif not any(node.is_Add and involves(node, weights.by_symbol) for node in nodes(whole)):
            # A product of powers of the weights, as in Chernoff's bound, is again an exponential or a power.
            point = inside(segment.low, segment.high) if segment.measure is not POINT else segment.low
            product = whole.xreplace(weights.by_symbol)
            yield tidy(split_products(product, lambda factor: known_sign(substitute(factor, self.x, point)))), S.One
        else:
            yield segment.density, weights.in_ratios(f)

    def _by_the_integer_part(self, f: Expr, where: Sequence[Condition], bounded: bool, refusal: Exception) -> Mean:
        """For a formula in a floor or a ceiling alone, which has endless steps."""
        whole = Tuple(f, *where)
        rounding = rounding_in(whole, self.x, symbols_of(whole) - {self.x}) if self.parts == 1 else None
        if rounding is None and not isinstance(refusal, EndlessZeros):
            raise refusal
        if rounding is None:
            raise Unsupported(f"{brief(f)} has endless pieces that follow no period; try a bounded support")
        index = rounding.model(self._parts.stretches)
        return LineDistribution([index.law]).expect(*index.eta, bounded=bounded)

    def layout(self, *where: Condition) -> Layout:
        """The support, cut wherever the conditions change. The segments on which they hold have the sign 1."""
        return Layout(self.statistic(build.cases([(S.One, build.connected(And, where)), (S.Zero, S.true)])), Cut())

    def region(self, *where: Condition) -> Set:
        return sets.where_sign(self.layout(*where), ">=")

    def boundary(self, choice: Expr) -> Set:
        junctions = Layout(OfTheParts(self._parts, choice), Cut()).junctions
        return sets.as_set(self.x, [], [j for j in junctions if j.left and j.right and j.left.eta != j.right.eta])

    def extremes(self, f: Expr) -> list[Extreme]:
        try:
            stretches = Layout(self.statistic(f), Cut.of_a_margin(S.Infinity)).stretches
            return [extreme for stretch in stretches for extreme in extremes_on(stretch)]
        except EndlessZeros:
            raise Unsupported(f"{brief(f)} rises and falls without end; try a bounded support") from None

    @property
    def dimension(self) -> int:
        return int(any(stretch.is_continuous for stretch in self._parts.stretches))

    def value(self, f: Expr, point: tuple[Expr, ...]) -> Expr:
        return self._parts.value(f, *point)


def _terms_on(segment: Segment, f: Expr, condition: Basic) -> Iterator[LossTerm]:
    if period_of(condition, segment.x) is None:
        chosen = [part for part, holds in labelled([segment], condition) if holds]
        yield from (term for part in chosen for term in _analytic_terms(part, f))
        return
    # A periodic condition makes endless pieces, so it comes last, and one formula holds on all of them.
    for term in _analytic_terms(segment, f):
        for part in (part for part, holds in labelled([term.segment], condition) if holds):
            own = substitute(term.integrand, part.x, part.low) if part.measure is POINT else term.integrand
            yield replace(term, segment=part, integrand=own)


def _analytic_terms(segment: Segment, f: Expr) -> Iterator[LossTerm]:
    x = segment.x
    if segment.measure is POINT:
        yield LossTerm(segment, value_at(f, x, segment.low) * segment.density)
        return
    for part, chart in _charts(segment, f):
        for piece, value in part.split(chart):
            if (value := value_at(f, x, piece.low) if value is None else value) is not S.Zero:
                yield LossTerm(piece, value * piece.density)


def _charts(segment: Segment, f: Expr) -> Iterator[tuple[Segment, list[Piece[Expr]]]]:
    """The analytic pieces of `f`: on each residue class of a run of integers, or on one period of an endless wave."""
    x = segment.x
    if isinstance(segment.measure, Counting):
        first, last = segment.hull()
        for own, measure in residue_classes(f, x, segment.measure):
            # The formula need have no value between the outer atoms and the ends.
            ends = [] if is_entire(own) else [end for end in dict.fromkeys((first, last)) if measure.has_atom(end)]
            yield from ((segment.atom(end), [Piece(end, end, value_at(f, x, end))]) for end in ends)
            low, high = (first if first in ends else segment.low), (last if last in ends else segment.high)
            if measure.meets(low, high):
                yield replace(segment, measure=measure), pieces(own, x, low, high)
        return
    try:
        yield segment, pieces(f, x, segment.low, segment.high)
    except EndlessZeros:
        if (period := period_of(f, x)) is None or not repeats(f, x, period):
            raise
        first_period = by_periods(segment, period, damped=False)
        yield first_period, pieces(f, x, first_period.low, first_period.high)

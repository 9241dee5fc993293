"""Where the margin tends to 0, and the mass that is found there."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from sympy import CRootOf, Expr, LambertW, Mul, S, Tuple, log

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.rewrite import split_products
from marginsym.exact.balls.implicit import Root
from marginsym.exact.calculus import depends, has_parameters, size, substitute, symbols_of, without
from marginsym.exact.integrals import ExactSum
from marginsym.exact.series import End, Term, compare_terms, dominant, limit, small_mass
from marginsym.exact.signs.sign import compare, inside, is_infinite, known_sign, sign
from marginsym.exact.solving.periods import repeats
from marginsym.limits import within_budget
from marginsym.probability.cut import Cut
from marginsym.probability.line.crossings import terms_at_crossings
from marginsym.probability.line.damped import wave_and_envelope
from marginsym.probability.line.joint import Classes
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.segment import LENGTH, Counting, Repeated, Segment
from marginsym.probability.margin_law import LEVEL, MarginLaw
from marginsym.probability.statistic import SmallMargins

# The root of a quadratic with a logarithm in it is shorter than this, and that of a cubic is longer.
_LONGEST_POINT = 24
# In the steps of `limits.spend`. A series that takes longer has longer coefficients than derivatives give.
_SERIES_STEPS = 4000


class VanishingEnd(NamedTuple):
    """An end of a segment at which the margin tends to 0. The segment lies on `side` of it."""

    segment: Segment
    margin: Expr
    point: Expr
    side: int
    # Shorter formulas, whose mass has the same first term.
    stand_in: End | None = None
    # Whether the point is inside a stretch, so that eta and the density are analytic there.
    is_inner: bool = False

    def formulas(self, terms: int = 1) -> End:
        """A margin and a density that give that many terms of the mass here."""
        segment, measure = self.segment, self.segment.measure
        if terms == 1 and self.stand_in is not None:
            return self.stand_in
        if self.stand_in is not None and segment.weights is not None:
            # As one class weight over its share, the density holds one exponential where it had two.
            shares = zip(segment.weights, (1 - segment.eta, segment.eta), strict=True)
            weight, share = min(shares, key=lambda pair: size(pair[0]))
            density = weight * factored(1 / share)
        elif isinstance(measure, Repeated):
            density = self._folded_density(measure, terms)
        else:
            density = segment.density / measure.step if isinstance(measure, Counting) else segment.density
        return End(self.margin, density, segment.x, self.point, self.side)

    def _folded_density(self, measure: Repeated, terms: int) -> Expr:
        if measure.damped:
            raise Unsupported("cannot add up the small margins of a damped wave; try a bounded support")
        x, density = self.segment.x, self.segment.density
        folded = measure.folded(density, x)
        if not folded.has(ExactSum):
            return folded
        if terms > 1:
            raise Unsupported("cannot expand the sum of the density over all periods beyond one term; try terms=1")
        # The density is analytic at each shift of the point, so a pole at the point itself outweighs them all.
        if is_infinite(limit(density, x, self.point, self.side)):
            return density
        # The value of a sum decides the leading term only if it is not 0, so what repeats is kept out of it.
        wave = Mul(
            *(factor for factor in Mul.make_args(density) if depends(factor, x) and repeats(factor, x, measure.period))
        )
        value = substitute(measure.folded(without(density, wave), x), x, self.point)
        if not sign(value):
            raise Unsupported(f"cannot expand the density at {x} = {self.point}, since it is 0 there in each period")
        return wave * value


def vanishing_ends(layout: Layout) -> list[VanishingEnd]:
    """Every place at which positive margins tend to 0. There is a gap exactly if there is none."""
    found: list[VanishingEnd] = []
    for part in layout.parts:
        for segment in part:
            if segment.sign:
                found += _ends_of(layout, segment, part)
    return found


def _ends_of(layout: Layout, segment: Segment, part: list[Segment]) -> Iterator[VanishingEnd]:
    """Those of one segment, which is among the `part` that its stretch was cut into."""
    cut = layout.cut
    for side, outer in ((1, part[0]), (-1, part[-1])):
        point = segment.end(side)
        if segment.is_continuous and segment is not outer:
            end = VanishingEnd(segment, segment.margin(cut), point, side, is_inner=True)
            yield end._replace(stand_in=_stand_in(end, cut)) if isinstance(layout.posed, Classes) else end
        elif (segment.is_continuous or is_infinite(point)) and not compare(
            layout.eta_beside(segment, side), cut.threshold
        ):
            yield VanishingEnd(segment, segment.margin(cut), point, side)
        if segment.is_damped and segment.measure.runs_on(-side):
            far, envelope = -side * S.Infinity, wave_and_envelope(segment, cut.threshold)[1]
            if not sign(limit(envelope, segment.x, far, side)):
                yield VanishingEnd(segment, segment.margin(cut), far, side)


def _stand_in(end: VanishingEnd, cut: Cut) -> End | None:
    """At a zero between class laws with parameters, whose exponentials would not cancel by themselves.

    Each class has a fixed share of the density there, and the margin is proportional to the log odds.
    """
    segment, level = end.segment, cut.threshold
    x, weights = segment.x, segment.weights
    if weights is None or segment.measure is not LENGTH or not symbols_of(segment.eta - level) - {x}:
        return None
    margin, odds = end.margin, 1 / segment.eta - 1
    if not odds.is_Add and not odds.is_rational_function(x):
        point = inside(segment.low, segment.high)
        ratio = log(odds * cut.at_zero / cut.at_one, evaluate=False)
        logarithm = split_products(ratio, lambda factor: known_sign(substitute(factor, x, point)))
        margin = -segment.sign * cut.at_one * level * logarithm
    density = min(weights[1] / level, weights[0] / (1 - level), key=size)
    return End(margin, density, x, end.point, end.side)


def small_margins(ends: list[VanishingEnd], cut: Cut, terms: int, law: Callable[[], MarginLaw]) -> SmallMargins:
    """A tail of atoms has the order of the same tail with a density, and its leading term too if it thins slowly."""
    formulas = [end.formulas(terms) for end in ends]
    if all(end.is_inner and end.segment.measure is LENGTH for end in ends):
        if not any(map(_is_long, ends)):
            with suppress(Unsupported):
                return SmallMargins(tuple(within_budget(lambda: small_mass(formulas, terms), _SERIES_STEPS)))
        found = terms_at_crossings([(end.segment, end.point) for end in ends if end.side > 0], cut, terms)
        if found is not None:
            return SmallMargins(found)
    stepped = [end.formulas() for end in ends if not end.segment.is_continuous]
    if not stepped:
        return SmallMargins(tuple(_with_a_known_sum(formulas, terms, law)))
    if terms > 1:
        raise Unsupported("P(M <= t) is a step function near 0, so it has no second term; try terms=1")
    first = small_mass(formulas)[0]
    rough = dominant(small_mass([end])[0] for end in stepped if compare(outward_ratio(end.density, end), S.One))
    return SmallMargins((first,), sharp=rough is None or compare_terms(rough, first) < 0)


def _is_long(end: VanishingEnd) -> bool:
    """Whether it is a zero without parameters that has no short closed form."""
    is_long = end.point.has(Root, CRootOf, LambertW) or size(end.point) > _LONGEST_POINT
    return is_long and not has_parameters(Tuple(end.margin, end.segment.density), end.segment.x, end.point)


def _with_a_known_sum(ends: list[End], terms: int, law: Callable[[], MarginLaw]) -> list[Term]:
    try:
        return small_mass(ends, terms)
    except Unsupported:
        if terms == 1:
            raise
    # The series may stop before that many terms, which only its closed form can show.
    return small_mass(ends, terms, exact=(law().cases[0].formula, LEVEL))


def outward_ratio(f: Expr, end: End) -> Expr:
    """The limit, on a tail of integers, of the next value of `f` over the present one."""
    return limit(substitute(f, end.x, end.x - end.side) / f, end.x, end.point, end.side)

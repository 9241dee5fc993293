"""Where the margin tends to 0, and the mass that is found there."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sympy import Expr, S, log

from marginsym.errors import Unsupported
from marginsym.exact.algebra.rewrite import split_products
from marginsym.exact.calculus import size, substitute, symbols_of
from marginsym.exact.integrals import ExactSum
from marginsym.exact.series import End, Term, compare_terms, dominant, limit, small_mass
from marginsym.exact.signs.sign import compare, inside, is_infinite, known_sign
from marginsym.geometry.base import SmallMargins
from marginsym.geometry.costs import Costs
from marginsym.geometry.margin_law import LEVEL, MarginLaw
from marginsym.line.layout import Layout
from marginsym.line.segment import LENGTH, Counting, Repeated, Segment


class Source(NamedTuple):
    """An end of a segment at which the margin tends to 0. The segment lies on `side` of it."""

    segment: Segment
    margin: Expr
    point: Expr
    side: int
    # An end with shorter formulas, whose mass has the same first term.
    stand_in: End | None = None

    @property
    def leading_end(self) -> End:
        return self.stand_in or self.end

    @property
    def end(self) -> End:
        measure, density, x = self.segment.measure, self.segment.site.density, self.segment.x
        if isinstance(measure, Repeated):
            if measure.damped:
                raise Unsupported("cannot add up the small margins of a damped wave; try a bounded support")
            density = measure.folded(density, x)
            if density.has(ExactSum):
                # It is continuous and positive, so its value decides the leading term.
                density = substitute(density, x, self.point)
        return End(
            self.margin, density / measure.step if isinstance(measure, Counting) else density, x, self.point, self.side
        )


def vanishing_ends(layout: Layout) -> list[Source]:
    found = []
    for part in layout.parts:
        for segment in part:
            for side, point, outer in ((1, segment.low, part[0]), (-1, segment.high, part[-1])):
                if not segment.sign or not (segment.is_continuous or is_infinite(point)):
                    continue
                at_a_zero = segment.is_continuous and segment is not outer
                if at_a_zero or compare(layout.eta_beside(segment, side), layout.costs.threshold) == 0:
                    margin = segment.sign * layout.costs.signed_margin(segment.site.eta)
                    source = Source(segment, margin, point, side)
                    found.append(source._replace(stand_in=_stand_in(source, layout.costs)) if at_a_zero else source)
    return found


def _stand_in(source: Source, costs: Costs) -> End | None:
    """At a zero between class laws with parameters, whose exponentials would not cancel by themselves.

    Each class has a fixed share of the density there, and the margin is proportional to the log odds.
    """
    segment, level = source.segment, costs.threshold
    x, weights = segment.x, segment.site.weights
    if weights is None or segment.measure is not LENGTH or not symbols_of(segment.site.eta - level) - {x}:
        return None
    margin, odds = source.margin, 1 / segment.site.eta - 1
    if not odds.is_Add and not odds.is_rational_function(x):
        point = inside(segment.low, segment.high)
        ratio = log(odds * costs.false_positive / costs.false_negative, evaluate=False)
        logarithm = split_products(ratio, lambda factor: known_sign(substitute(factor, x, point)))
        margin = -segment.sign * costs.false_negative * level * logarithm
    density = min(weights[1] / level, weights[0] / (1 - level), key=size)
    return End(margin, density, x, source.point, source.side)


def small_margins(sources: list[Source], terms: int, law: Callable[[], MarginLaw]) -> SmallMargins:
    """A tail of atoms has the order of the same tail with a density, and its leading term too if it thins slowly."""
    ends = [source.leading_end if terms == 1 else source.end for source in sources]
    if terms > 1 and any(end.density.has(ExactSum) for end in ends):
        raise Unsupported("cannot expand the sum of the density over all periods beyond one term; try terms=1")
    if all(source.segment.is_continuous for source in sources):
        return SmallMargins(tuple(_with_a_known_sum(ends, terms, law)))
    if terms > 1:
        raise Unsupported("P(M <= t) is a step function near 0, so it has no second term; try terms=1")
    first = small_mass(ends)[0]
    stepped = [source.end for source in sources if not source.segment.is_continuous]
    rough = dominant(small_mass([end])[0] for end in stepped if not _thins_slowly(end))
    return SmallMargins((first,), sharp=rough is None or compare_terms(rough, first) < 0)


def _with_a_known_sum(ends: list[End], terms: int, law: Callable[[], MarginLaw]) -> list[Term]:
    try:
        return small_mass(ends, terms)
    except Unsupported:
        if terms == 1:
            raise
    # The series may stop before that many terms, which only its closed form can show.
    return small_mass(ends, terms, exact=(law().cases[0].formula, LEVEL))


def _thins_slowly(end: End) -> bool:
    ratio = substitute(end.density, end.x, end.x + 1) / end.density
    return compare(limit(ratio, end.x, end.point, end.side), S.One) == 0

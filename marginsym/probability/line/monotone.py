"""Cut the segments where the margin turns, and find what each part adds to P(M <= t)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from flint import arb
from sympy import Dummy, Expr, S, ceiling, floor

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factored
from marginsym.exact.algebra.polynomials import rational_function
from marginsym.exact.arithmetic import multiplied, quotient
from marginsym.exact.balls.enclose import enclose
from marginsym.exact.balls.implicit import Inverse, Root
from marginsym.exact.calculus import depends, derivative, size, substitute, symbols_of
from marginsym.exact.forms.logarithms import in_logarithms
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import WorkedIntegral, summation, worked_integral_between
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import is_infinite
from marginsym.exact.solving.monotone import Branch, branches, inverses
from marginsym.exact.solving.pieces import Piece, overlaid
from marginsym.probability.cut import Cut
from marginsym.probability.level_forms import in_artanh, with_artanh_undone
from marginsym.probability.line.layout import Layout
from marginsym.probability.line.segment import Counting, Formulas, Repeated, Segment, is_short
from marginsym.probability.margin_law import LEVEL, MarginComponent, MonotoneBranch, StepIndex, unordered_steps

# Up to this many atoms, a list gives a plainer answer than a formula with an integer part.
_LISTED_ATOMS = 40


@dataclass(frozen=True)
class MonotonePart:
    """A segment on which the margin is constant or strictly monotone. `branch` describes the margin there."""

    segment: Segment
    branch: Branch
    # The point at which M = LEVEL, once `solved` has found it. There is none if the margin is constant.
    crossing: Expr | None = None

    @classmethod
    def flat(cls, segment: Segment, margin: Expr) -> MonotonePart:
        value = tidy(margin)
        return cls(segment, Branch(value, segment.x, segment.low, segment.high, value, value, 0))

    @property
    def lowest_end(self) -> Expr:
        """The end, or the atom, at which the margin is least."""
        segment = self.segment
        low, high = (segment.low, segment.high) if segment.is_continuous else segment.hull()
        return low if self.branch.direction > 0 else high

    @cached_property
    def extremes(self) -> tuple[Expr, Expr]:
        """The least and the greatest margin, or their limits."""
        branch = self.branch
        start, stop = branch.start, branch.stop
        if self.segment.is_lattice and branch.direction:
            start, stop = (
                value if is_infinite(atom) else tidy(substitute(branch.function, branch.x, atom))
                for value, atom in zip((start, stop), self.segment.hull(), strict=True)
            )
        return (start, stop) if branch.direction >= 0 else (stop, start)

    @cached_property
    def component(self) -> MarginComponent:
        """What a solved part adds to the law of M."""
        if self.crossing is None:
            return MarginComponent.atom(self.branch.start, self.segment.mass())
        if isinstance(self.segment.measure, Counting):
            return _component_of_atoms(self, self.crossing, self.segment.measure)
        return _component_of_density(self, self.crossing)

    def with_density(self, density: Expr) -> MonotonePart:
        return replace(self, segment=replace(self.segment, formulas=Formulas(self.segment.eta, density)))


def monotone_parts(layout: Layout) -> list[MonotonePart]:
    found: list[MonotonePart] = []
    for stretch, segments in zip(layout.stretches, layout.parts, strict=True):
        if stretch.is_damped:
            raise Unsupported(
                f"the margin of eta = {stretch.eta} has infinitely many different peaks, so P(M <= t) has "
                "infinitely many cases; ask margin_cdf for one number t, or try a bounded support"
            )
        if stretch.is_continuous:
            signed = layout.cut.signed_margin(stretch.eta)
            found += _on_an_interval(segments, branches(signed, layout.x, stretch.low, stretch.high))
        else:
            found += (part for segment in segments for part in _on_integers(segment, layout.cut))
    return found


def _on_an_interval(segments: list[Segment], signed: list[Branch]) -> Iterator[MonotonePart]:
    """The parts of one stretch, from its signed segments and the branches of the signed margin."""
    layers: list[list[Piece[Segment | Branch]]] = [
        [Piece(p.low, p.high, p) for p in parts] for parts in (segments, signed)
    ]
    for low, high, (segment, branch) in overlaid(layers):
        assert isinstance(segment, Segment) and isinstance(branch, Branch)
        way = segment.sign
        start = S.Zero if low == segment.low and segment is not segments[0] else tidy(multiplied(S(way), branch.start))
        stop = S.Zero if high == segment.high and segment is not segments[-1] else tidy(multiplied(S(way), branch.stop))
        margin = Branch(multiplied(S(way), branch.function), branch.x, low, high, start, stop, way * branch.direction)
        yield MonotonePart(segment.between(low, high), margin)


def _on_integers(segment: Segment, cut: Cut) -> Iterator[MonotonePart]:
    margin, measure = segment.margin(cut), segment.measure
    if not isinstance(measure, Counting):
        yield MonotonePart.flat(segment, margin)
        return
    for part, branch in segment.split(
        (b.low, b.high, b) for b in branches(margin, segment.x, segment.low, segment.high)
    ):
        first, last = measure.indices(part.low, part.high)
        if branch is None:
            yield from _on_integers(part, cut)
        elif branch.direction and is_short(first, last, _LISTED_ATOMS):
            for index in range(first, last + 1):
                yield from _on_integers(part.atom(measure.place(S(index))), cut)
        else:
            yield MonotonePart(part, branch)


def solved(unsolved: list[MonotonePart], with_artanh: bool = True) -> list[MonotonePart]:
    """The parts with their crossings, cut again wherever the formula for that changes."""
    found: list[MonotonePart] = []
    named = _NamedInverses()
    # From the right, so that of two mirror images the positive one has the name.
    for part in reversed(unsolved):
        if part.branch.direction == 0:
            found.append(part)
            continue
        chart = [(b.low, b.high, (b, crossing)) for b, crossing in inverses(part.branch, LEVEL)]
        for segment, solution in reversed(list(part.segment.split(chart))):
            if solution is None:
                found.append(MonotonePart.flat(segment, substitute(part.branch.function, segment.x, segment.low)))
            else:
                branch, crossing = solution
                crossing = in_artanh(crossing, LEVEL) if with_artanh and segment.is_continuous else crossing
                found.append(MonotonePart(segment, branch, named.written(crossing)))
    return found[::-1]


class _NamedInverses:
    """The inverses without a closed form that are in use, each with a ball around the length of its branch."""

    def __init__(self) -> None:
        self._lengths: dict[Inverse, arb | None] = {}

    def written(self, crossing: Expr) -> Expr:
        """A crossing, in terms of an earlier one if it is its mirror image or its shift."""
        if not isinstance(crossing, Inverse):
            return crossing
        unknown = any(symbols_of(end) or is_infinite(end) for end in (crossing.low, crossing.high))
        length = None if unknown else enclose(crossing.high) - enclose(crossing.low)
        for twin, other in self._lengths.items():
            if length is None or other is None or length.overlaps(other):
                for way in (-1, 1):
                    if (shift := _shift(crossing, twin, way)) is not None:
                        return shift + way * twin
        self._lengths[crossing] = length
        return crossing


def _shift(branch: Inverse, twin: Inverse, way: int) -> Expr | None:
    """The c for which x -> c + way * x takes the twin to the branch."""
    pairs = list(zip((branch.low, branch.high), (twin.low, twin.high)[::way], strict=True))
    finite = [a - way * b for a, b in pairs if not (is_infinite(a) or is_infinite(b))]
    if not finite or any(a != way * b for a, b in pairs if is_infinite(a) or is_infinite(b)):
        return None
    shift = min(finite, key=size)
    if shift.has(Root) or not vanishes(finite[0] - finite[-1]):
        return None
    moved = substitute(branch.function, branch.variable, shift + way * twin.variable)
    return shift if vanishes(moved - twin.function) else None


def _component_of_density(part: MonotonePart, crossing: Expr) -> MarginComponent:
    segment, margin, way = part.segment, part.branch.function, part.branch.direction
    x, density, span = segment.x, segment.density, (segment.low, segment.high)
    ends = (segment.low, crossing) if way > 0 else (crossing, segment.high)
    if isinstance(segment.measure, Repeated):
        return MarginComponent(*part.extremes, segment.mass(), segment.measure.mass(density, x, span, ends))
    # Where the margin is the CDF of the feature, up to scale, it is uniform, whatever its inverse may be.
    rate = None if rational_function(margin, x) else factored(quotient(density, derivative(margin, x)))
    if rate is not None and not depends(rate, x):
        below = WorkedIntegral(way * rate * (LEVEL - part.extremes[0]))
    else:
        below = worked_integral_between(density, x, *span, *ends)
    branch = MonotoneBranch(
        x, segment.end(way), segment.end(-way), way, margin, density, multiplied(margin, density), crossing
    )
    formula = with_artanh_undone(below.value, LEVEL)
    return MarginComponent(*part.extremes, segment.mass(), formula, branch=branch, antiderivative=below.antiderivative)


def _component_of_atoms(part: MonotonePart, crossing: Expr, measure: Counting) -> MarginComponent:
    """The formulas are written in the index of the atoms, which takes the name of the feature."""
    segment, way = part.segment, part.branch.direction
    x, (first, last) = segment.x, measure.indices(segment.low, segment.high)
    if symbols_of(first) or symbols_of(last):
        raise unordered_steps()
    mass, margin = (substitute(f, x, measure.place(x)) for f in (segment.density, part.branch.function))
    rounded = floor if way > 0 else ceiling
    step = rounded(in_logarithms(tidy((crossing - measure.offset) / measure.step)), evaluate=False)
    index = Dummy("j", integer=True)
    up_to = summation(mass, x, *((first, index) if way > 0 else (index, last)))
    nearest, farthest = (first, last)[::way]
    branch = MonotoneBranch(x, nearest, farthest, way, margin, mass, margin * mass, step, substitute(up_to, index, x))
    at_least = S.Zero if is_infinite(nearest) else substitute(mass, x, nearest)
    stairs = StepIndex(step, x, margin, first, last)
    return MarginComponent(*part.extremes, segment.mass(), substitute(up_to, index, step), at_least, stairs, branch)

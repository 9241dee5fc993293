"""The support cut where eta meets the threshold: signed segments, and the points at which they meet."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from sympy import Expr

from marginsym.exact.arithmetic import difference
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import compare, is_infinite, sign_at
from marginsym.exact.solving.monotone import is_zero_throughout, sign_chart
from marginsym.exact.solving.pieces import Undefined, is_entire
from marginsym.probability.cut import Cut
from marginsym.probability.line.joint import PosedLine, Regression
from marginsym.probability.line.segment import LENGTH, POINT, Measure, Repeated, Segment
from marginsym.probability.line.support import stretches
from marginsym.probability.line.validity import prove_law, prove_range
from marginsym.probability.statistic import known_valid


@dataclass(frozen=True)
class Junction:
    """An end of a continuous segment. `sign` is that of eta minus the threshold there, or None if eta has no value."""

    point: Expr
    left: Segment | None
    right: Segment | None
    sign: int | None
    # `Repeated` if the point stands for all its shifts.
    measure: Measure = LENGTH

    @property
    def changes_decision(self) -> bool:
        return self.left is not None and self.right is not None and self.left.bayes != self.right.bayes


class Layout:
    """The `stretches` of a model, which the constructor proves valid, and their signed `segments`."""

    def __init__(self, posed: PosedLine, cut: Cut) -> None:
        self.posed, self.cut, self.x = posed, cut, posed.x
        for law in posed.laws:
            prove_law(law)
        self.stretches = stretches(posed, cut.threshold)
        if isinstance(posed, Regression) and cut.bound is None and not known_valid.get():
            prove_range(posed.eta, self.stretches, cut.threshold)

    @cached_property
    def parts(self) -> list[list[Segment]]:
        """For each stretch, its signed segments."""
        return [list(self._signed(stretch)) for stretch in self.stretches]

    @cached_property
    def segments(self) -> list[Segment]:
        return [segment for part in self.parts for segment in part]

    def with_segments(self, segments: list[Segment]) -> Layout:
        """A copy with other signed segments, of which nothing is proved."""
        other = copy(self)
        other.stretches, other.segments, other.parts = segments, segments, [[segment] for segment in segments]
        vars(other).pop("junctions", None)
        return other

    def ties(self) -> list[Segment]:
        """The segments on which eta is at the threshold. Isolated zeros have no mass, however many they are."""
        found: list[Segment] = []
        for stretch in self.stretches:
            if not stretch.is_continuous:
                found += (segment for segment in self._signed(stretch) if segment.sign == 0)
            elif is_zero_throughout(stretch.eta - self.cut.threshold, self.x, stretch.low, stretch.high):
                found.append(stretch)
        return found

    def _signed(self, stretch: Segment) -> Iterator[Segment]:
        chart = sign_chart(difference(stretch.eta, self.cut.threshold), self.x, stretch.low, stretch.high)
        return (segment.with_sign(way or 0) for segment, way in stretch.split(chart))

    @cached_property
    def junctions(self) -> list[Junction]:
        return self.junctions_of(self.parts)

    def junctions_of(self, parts: list[list[Segment]]) -> list[Junction]:
        """From left to right. A period that repeats has its own, among them the one where it meets its next copy."""
        atoms = {segment.low: segment.sign for part in parts for segment in part if segment.measure is POINT}
        continuous = [part for part in parts if part and part[0].is_continuous]
        found: list[Junction] = []
        before: Segment | None = None
        for measure, group in groupby(continuous, key=lambda part: part[0].measure):
            own = list(group)
            for part in own:
                found += self._between(before, part[0], atoms)
                found += [Junction(b.low, a, b, 0, measure) for a, b in pairwise(part)]
                before = part[-1]
            if isinstance(measure, Repeated):
                first, last = own[0][0], own[-1][-1]
                point = first.low if measure.runs_on(-1) else last.high
                found.append(self._junction(point, last, first, atoms, measure))
        return [*found, *self._between(before, None, atoms)]

    def _between(self, left: Segment | None, right: Segment | None, atoms: dict[Expr, int]) -> Iterator[Junction]:
        """The junction of two neighbouring stretches or, if they do not touch, the ends that face each other."""
        if left and right and compare(left.high, right.low) == 0:
            if left.measure == right.measure:
                yield self._junction(right.low, left, right, atoms, right.measure)
            elif not right.measure.runs_on(-1):
                yield self._junction(right.low, left, right, atoms)
            return
        if left and not is_infinite(left.high) and not left.measure.runs_on(1):
            yield self._junction(left.high, left, None, atoms)
        if right and not is_infinite(right.low) and not right.measure.runs_on(-1):
            yield self._junction(right.low, None, right, atoms)

    def _junction(
        self,
        point: Expr,
        left: Segment | None,
        right: Segment | None,
        atoms: dict[Expr, int],
        measure: Measure = LENGTH,
    ) -> Junction:
        if point in atoms:
            return Junction(point, left, right, atoms[point], measure)
        if isinstance(self.posed, Regression) and is_entire(self.posed.eta):
            excess = difference(self.posed.eta, self.cut.threshold)
            return Junction(point, left, right, sign_at(excess, self.x, point), measure)
        eta = self.eta_at(point)
        if eta is None:
            # A removable singularity is filled in.
            limits = [self.eta_beside(side, way) for side, way in ((left, -1), (right, 1)) if side is not None]
            eta = limits[0] if compare(limits[0], limits[-1]) == 0 else None
        return Junction(point, left, right, None if eta is None else compare(eta, self.cut.threshold), measure)

    def eta_at(self, point: Expr) -> Expr | None:
        """Eta at a point without mass, or None if its formula has no value there."""
        try:
            return self.posed.eta_at(point)
        except Undefined:
            return None

    def eta_beside(self, segment: Segment, side: int) -> Expr:
        """The limit of eta at the left end of a segment, which lies on side 1 of it, or at the right end."""
        return limit(segment.eta, self.x, segment.end(side), side)

"""The support cut where eta meets the threshold: signed segments, and the points at which they meet."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr

from marginsym.exact.series import limit
from marginsym.exact.signs.sign import compare, is_infinite
from marginsym.exact.solving.monotone import is_zero_throughout, sign_chart
from marginsym.exact.solving.pieces import Undefined
from marginsym.geometry.base import known_valid
from marginsym.geometry.costs import Costs
from marginsym.line.problems import Posed, Regression
from marginsym.line.segment import LENGTH, POINT, Measure, Repeated, Segment
from marginsym.line.support import stretches
from marginsym.line.validity import check_value, prove_law, prove_range


@dataclass(frozen=True)
class Junction:
    """An end of a continuous segment. `sign` is that of eta minus the threshold there, or None if eta has no value."""

    point: Expr
    left: Segment | None
    right: Segment | None
    sign: int | None
    # `Repeated` if the point stands for all its shifts.
    measure: Measure = LENGTH


class Layout:
    """The constructor proves that the model is valid."""

    def __init__(self, posed: Posed, costs: Costs) -> None:
        self.posed, self.costs, self.x = posed, costs, posed.x
        for law in posed.laws:
            prove_law(law)
        self.stretches = stretches(posed, costs.threshold)
        if isinstance(posed, Regression) and not known_valid.get():
            for stretch in self.stretches:
                prove_range(stretch)
            self._prove_range_between_stretches(posed)

    def _prove_range_between_stretches(self, posed: Regression) -> None:
        continuous = [stretch for stretch in self.stretches if stretch.is_continuous]
        if all(stretch.site.eta == posed.eta for stretch in continuous):
            return
        for point in dict.fromkeys(end for stretch in continuous for end in (stretch.low, stretch.high)):
            if not is_infinite(point) and (eta := self.eta_at(point)) is not None:
                check_value(eta, point)

    @cached_property
    def parts(self) -> list[list[Segment]]:
        """For each stretch, its signed segments."""
        return [list(self._signed(stretch)) for stretch in self.stretches]

    @cached_property
    def segments(self) -> list[Segment]:
        return [segment for part in self.parts for segment in part]

    def ties(self) -> list[Segment]:
        """The segments on which eta is at the threshold. Isolated zeros have no mass, however many they are."""
        found: list[Segment] = []
        for stretch in self.stretches:
            if not stretch.is_continuous:
                found += (segment for segment in self._signed(stretch) if segment.sign == 0)
            elif is_zero_throughout(stretch.site.eta - self.costs.threshold, self.x, stretch.low, stretch.high):
                found.append(stretch)
        return found

    def _signed(self, stretch: Segment) -> Iterator[Segment]:
        chart = sign_chart(stretch.site.eta - self.costs.threshold, self.x, stretch.low, stretch.high)
        return (replace(segment, sign=way or 0) for segment, way in stretch.cut(chart))

    @cached_property
    def junctions(self) -> list[Junction]:
        return self.junctions_of(self.parts)

    def junctions_of(self, parts: list[list[Segment]]) -> list[Junction]:
        """From left to right. A period that repeats has its own, among them the one where it meets its next copy."""
        atoms = {segment.low: segment.sign for part in parts for segment in part if segment.measure is POINT}
        parts = [part for part in parts if part and part[0].is_continuous]
        found = []
        for index, part in enumerate(parts):
            first, last, measure = part[0], part[-1], part[0].measure
            before = parts[index - 1][-1] if index else None
            joins = before is not None and compare(before.high, first.low) == 0
            endless = isinstance(measure, Repeated)
            if before is not None and not joins and not _runs_on(before, 1):
                found.append(self._junction(before.high, before, None, atoms))
            inner = joins and before is not None and before.measure == measure
            if not is_infinite(first.low) and (inner or not _runs_on(first, -1)):
                found.append(
                    self._junction(first.low, before if joins else None, first, atoms, measure if inner else LENGTH)
                )
            found += [Junction(b.low, a, b, 0, measure) for a, b in itertools.pairwise(part)]
            if endless and (index + 1 == len(parts) or parts[index + 1][0].measure != measure):
                opening = next(other[0] for other in parts if other[0].measure == measure)
                point = last.high if _runs_on(last, 1) and not _runs_on(last, -1) else opening.low
                found.append(self._junction(point, last, opening, atoms, measure))
        if parts and not is_infinite(parts[-1][-1].high) and not _runs_on(parts[-1][-1], 1):
            found.append(self._junction(parts[-1][-1].high, parts[-1][-1], None, atoms))
        return found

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
        eta = self.eta_at(point)
        if eta is None:
            # A removable singularity is filled in.
            limits = [self.eta_beside(side, way) for side, way in ((left, -1), (right, 1)) if side is not None]
            eta = limits[0] if compare(limits[0], limits[-1]) == 0 else None
        return Junction(point, left, right, None if eta is None else compare(eta, self.costs.threshold), measure)

    def eta_at(self, point: Expr) -> Expr | None:
        try:
            return self.posed.eta_at(point)
        except Undefined:
            return None

    def eta_beside(self, segment: Segment, side: int) -> Expr:
        """The limit of eta at the left end of a segment, which lies on side 1 of it, or at the right end."""
        return limit(segment.site.eta, self.x, segment.low if side > 0 else segment.high, side)


def _runs_on(segment: Segment, way: int) -> bool:
    """Whether copies of the segment follow without end in that direction."""
    measure = segment.measure
    return isinstance(measure, Repeated) and is_infinite(measure.last if way > 0 else measure.first)

"""The support of a model, within which sets are compared. `Geometry` has no such question, so each kind is asked."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from sympy import Basic, Complement, Dummy, ImageSet, Lambda, Range, S, Set, Union

from marginsym.errors import Unsupported
from marginsym.exact.forms import build
from marginsym.geometry.base import Geometry
from marginsym.line.geometry import LineGeometry
from marginsym.line.problems import Classes
from marginsym.line.segment import Counting, Repeated, Segment
from marginsym.steps import Worked
from marginsym.table.geometry import TableGeometry


def support(geometry: Geometry) -> Worked[Any]:
    """A question for a model of any kind."""
    if isinstance(geometry, LineGeometry):
        return Worked(Basic.__new__(Union, *map(_closure, geometry.layout.stretches)))
    if isinstance(geometry, TableGeometry):
        return Worked(geometry.points.as_set([row.value for row in geometry.rows]))
    # A model with several features has loaded these already, and no other needs them.
    from marginsym.space.geometry import SpaceGeometry
    from marginsym.space.sets import in_support
    from marginsym.space.strata import Strata

    if isinstance(geometry, Strata):
        return Worked(geometry._union([support(stratum.geometry).result for stratum in geometry.strata]))
    assert isinstance(geometry, SpaceGeometry)
    return Worked(in_support(S.true, geometry.posed))


def decided_support(geometry: Geometry) -> Worked[Any]:
    """Without the points at which the Bayes decision is a convention: eta has no value, or a class density jumps."""
    whole = support(geometry)
    if not isinstance(geometry, LineGeometry):
        return whole
    layout, points = geometry.layout, []
    atoms = [stretch for stretch in layout.stretches if not stretch.is_continuous]
    with suppress(Unsupported):
        for junction in layout.junctions:
            left, right = junction.left, junction.right
            jumps = isinstance(layout.posed, Classes) and left and right and left.bayes != right.bayes and junction.sign
            if junction.sign is None or (jumps and not atoms):
                points.append(junction.point)
    return Worked(Complement(whole.result, build.points(points), evaluate=False)) if points else whole


def _closure(stretch: Segment) -> Set:
    low, high, measure = stretch.low, stretch.high, stretch.measure
    if isinstance(measure, Counting):
        first, last = measure.indices(low, high)
        index = Dummy("j", integer=True)
        return ImageSet(Lambda(index, measure.place(index)), Range(first, last + 1))
    if isinstance(measure, Repeated):
        low, high = low + measure.first * measure.period, high + measure.last * measure.period
    return build.points([low]) if low == high else build.interval(low, high)

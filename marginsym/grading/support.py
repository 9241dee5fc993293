"""The support of a model, within which sets are compared."""

from __future__ import annotations

from sympy import Complement

from marginsym.exact.forms import build
from marginsym.geometry.base import Geometry, Region
from marginsym.questions.question import question
from marginsym.steps import Worked


@question("the support")
def support(geometry: Geometry) -> Worked[Region]:
    return Worked(geometry.support())


@question("the support")
def decided_support(geometry: Geometry) -> Worked[Region]:
    """Without the points at which the Bayes decision is a convention."""
    whole, points = geometry.support(), geometry.undecided_points()
    return Worked(Complement(whole, build.points(points), evaluate=False) if points else whole)

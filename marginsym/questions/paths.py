"""A band as a curve in the plane: the level and F(t) = P(M <= t), both as explicit formulas in one variable."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from sympy import Add, Expr, Symbol, exp, log

from marginsym.errors import Unsupported
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import depends, derivative, size, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import integral_between
from marginsym.exact.signs.sign import compare
from marginsym.probability.margin_law import LEVEL
from marginsym.questions.bands import Band, ContinuousComponent


class Path(NamedTuple):
    """The curve (t, F(t)) over a band, with the `level` t and the `mass` F as formulas in `x`.

    `x` runs from `low` to `high`. The level and F rise with it if `way` is 1, and fall if it is -1.
    """

    x: Symbol
    low: Expr
    high: Expr
    way: int
    level: Expr
    mass: Expr

    @property
    def size(self) -> int:
        return size(self.mass) + size(self.level)

    def ratio_slope(self, alpha: Expr) -> Expr:
        """A positive multiple of the derivative of F / level**alpha in x."""
        return derivative(self.mass, self.x) * self.level - alpha * self.mass * derivative(self.level, self.x)


def is_closed(formula: Expr, x: Symbol) -> bool:
    """Whether it is free of implicit roots and unevaluated integrals in x."""
    return not any(hasattr(node, "enclosure") and depends(node, x) for node in nodes(formula))


def implicit_branches(band: Band) -> set[Inverse]:
    return {node for node in band.formula.atoms(Inverse) if depends(node, LEVEL)}


def paths(band: Band) -> list[Path]:
    """Those with closed forms, the shortest first."""
    found = [path_of(band)]
    if found[0] is None or not found[0].mass.is_polynomial(found[0].x):
        with suppress(Unsupported):
            found.append(_along_the_feature(band))
    return sorted((path for path in found if path and is_closed(path.mass, path.x)), key=lambda path: path.size)


def path_of(band: Band) -> Path | None:
    """Along the levels, the band's one implicit branch, or its one run of atoms, whose index is then taken as real."""
    if band.runs:
        return _along_the_run(band)
    implicit = implicit_branches(band)
    if not implicit:
        return Path(LEVEL, band.low, band.high, 1, LEVEL, band.formula)
    branch = implicit.pop()
    mass = band.formula.xreplace({branch: branch.variable})
    if depends(mass, LEVEL) or branch.level != LEVEL or mass.has(Inverse):
        return None
    way = compare(branch.stop, branch.start)
    low, high = (substitute(branch, LEVEL, end) for end in (band.low, band.high)[::way])
    return Path(branch.variable, low, high, way, branch.function, mass)


def _along_the_run(band: Band) -> Path | None:
    (run, *others), branch = band.runs, band.runs[0].branch
    if others or band.curves or branch.up_to is None or not all(map(_is_elementary, nodes(branch.up_to))):
        return None
    low, high = (branch.way * run.first, branch.way * run.last)[:: branch.way]
    return Path(branch.x, low, high, branch.way, branch.margin, band.settled + branch.up_to)


def _is_elementary(node: Expr) -> bool:
    if node.is_Pow:
        return node.exp.is_Integer or not node.base.is_negative
    return not node.args or node.is_Add or node.is_Mul or isinstance(node, (exp, log))


def _along_the_feature(band: Band) -> Path | None:
    """Along the feature on the band's last curve. That takes one root or inverse function out of the formula."""
    if band.runs or not all(is_closed(curve.component.below, LEVEL) for curve in band.curves):
        return None
    guide, branch = band.curves[-1], band.curves[-1].branch
    if branch.x == LEVEL:
        return None
    low, high = (tidy(guide.point(level)) for level in (band.low, band.high)[:: branch.way])
    mass = tidy(Add(band.settled, *(_mass_along(guide, curve) for curve in band.curves)))
    return Path(branch.x, low, high, branch.way, branch.margin, mass)


def _mass_along(guide: ContinuousComponent, curve: ContinuousComponent) -> Expr:
    """The mass that a curve adds up to the level which the guide has at x."""
    x, level = guide.branch.x, guide.branch.margin
    if curve.component.below == guide.component.below:
        return _mass_up_to(guide, x)
    point = tidy(substitute(curve.branch.crossing, LEVEL, level))
    return _mass_up_to(curve, point) if point.is_polynomial(x) else substitute(curve.component.below, LEVEL, level)


def _mass_up_to(curve: ContinuousComponent, point: Expr) -> Expr:
    branch = curve.branch
    ends, limits = (branch.near, branch.far)[:: branch.way], (branch.near, point)[:: branch.way]
    return curve.component.at_least + integral_between(branch.density, branch.x, *ends, *limits)

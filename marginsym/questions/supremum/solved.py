"""The peaks inside a band whose formula is short enough to be solved exactly, also with symbols."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from sympy import Add, Expr, Mul, S, Symbol, exp, floor, log

from marginsym.exact.algebra.factoring import in_one_generator
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.calculus import depends, derivative, separate, size, substitute, symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.series import limit
from marginsym.exact.signs.sign import compare, floor_of, is_infinite, known_sign
from marginsym.exact.solving.monotone import branches, inverses, sign_chart
from marginsym.geometry.margin_law import LEVEL
from marginsym.questions.bands import Band
from marginsym.questions.supremum.effort import is_closed, is_solvable
from marginsym.questions.supremum.peaks import Peak

_LONGEST = 45


class Path(NamedTuple):
    """The level and F as formulas in `x`, which runs from `low` to `high`."""

    x: Symbol
    low: Expr
    high: Expr
    level: Expr
    mass: Expr

    def slope(self, alpha: Expr) -> Expr:
        """This has the sign of the ratio's derivative in x."""
        return derivative(self.mass, self.x) * self.level - alpha * self.mass * derivative(self.level, self.x)

    def peak(self, point: Expr, is_stationary: bool = False) -> Peak:
        level, mass = (tidy(substitute(f, self.x, point)) for f in (self.level, self.mass))
        return Peak(level, mass, is_stationary)


def path_of(band: Band) -> Path | None:
    """The band without implicit functions: along the levels, the one branch that is left, or the one run of atoms."""
    if band.runs:
        (run, *others), course = band.runs, band.runs[0].course
        if others or band.curves or course.up_to is None or not all(map(_is_elementary, nodes(course.up_to))):
            return None
        low, high = (course.way * run.first, course.way * run.last)[:: course.way]
        return Path(course.x, low, high, course.margin, band.settled + course.up_to)
    implicit = {node for node in band.formula.atoms(Inverse) if depends(node, LEVEL)}
    if not implicit:
        return Path(LEVEL, band.low, band.high, LEVEL, band.formula)
    branch = implicit.pop()
    mass = band.formula.xreplace({branch: branch.variable})
    if depends(mass, LEVEL) or branch.level != LEVEL or mass.has(Inverse):
        return None
    low, high = (substitute(branch, LEVEL, end) for end in (band.low, band.high)[:: compare(branch.stop, branch.start)])
    return Path(branch.variable, low, high, branch.function, mass)


def _is_elementary(node: Expr) -> bool:
    if node.is_Pow:
        return node.exp.is_Integer or not node.base.is_negative
    return node.is_Atom or node.is_Add or node.is_Mul or isinstance(node, (exp, log))


def has_no_inner_peak(band: Band) -> bool:
    """A sum of positive multiples of powers of t is convex in log t, and stays so when divided by a power."""
    return band.is_flat or (not band.runs and all(map(_is_a_positive_power, Add.make_args(band.formula))))


def _is_a_positive_power(term: Expr) -> bool:
    for factor in Mul.make_args(separate(term, LEVEL, Mul)[1]) if depends(term, LEVEL) else ():
        base, power = factor.as_base_exp()
        if depends(power, LEVEL) or separate(base, LEVEL, Mul)[1] != LEVEL:
            return False
    return known_sign(substitute(term, LEVEL, S.One)) == 1


def is_quick(path: Path, alpha: Expr) -> bool:
    """Whether the stationary points are the zeros of a polynomial."""
    return _is_short(path) and in_one_generator(path.slope(alpha), path.x) is not None


def _is_short(path: Path) -> bool:
    return size(path.mass) + size(path.level) <= _LONGEST and is_closed(path.mass, path.x)


def solved_peaks(band: Band, path: Path, alpha: Expr) -> list[Peak] | None:
    """None if the equation for them is too long."""
    if not _is_short(path):
        return None
    is_free = symbols_of(alpha) - symbols_of(path.mass) - symbols_of(path.level)
    points = {} if path.low == path.high else (_by_elasticity if is_free else _by_signs)(path, alpha)
    if points is None:
        return None
    if not band.runs:
        ends = (band.low, band.high)
        return [path.peak(point, True)._replace(towers_over=ends * is_alone) for point, is_alone in points.items()]
    indices = [end for end in (path.low, path.high) if not is_infinite(end)]
    for point in points:
        below = floor(point, evaluate=False) if symbols_of(point) else floor_of(point)
        indices += [below, below + 1]
    peaks = [path.peak(index) for index in dict.fromkeys(indices)]
    if band.low is S.Zero:
        course = band.runs[0].course
        peaks.append(Peak(S.Zero, tidy(limit(path.mass / path.level**alpha, path.x, course.near, course.way))))
    return peaks


def _by_signs(path: Path, alpha: Expr) -> dict[Expr, bool] | None:
    """Each local maximum, and whether it is the only stationary point."""
    if not is_solvable(path.slope(alpha), path.x):
        return None
    chart = sign_chart(path.slope(alpha), path.x, path.low, path.high)
    return {point: len(chart) == 2 for (_, point, before), (_, _, after) in pairwise(chart) if before > 0 > after}


def _by_elasticity(path: Path, alpha: Expr) -> dict[Expr, bool] | None:
    """The ratio peaks where d log F / d log t, which is free of alpha, falls through alpha as t rises."""
    x, found = path.x, {}
    elasticity = tidy(derivative(path.mass, x) * path.level / (path.mass * derivative(path.level, x)))
    if not depends(elasticity, x):
        return {}
    if not is_solvable(derivative(elasticity, x), x):
        return None
    way = sign_chart(derivative(path.level, x), x, path.low, path.high)[0][2]
    chart = branches(elasticity, x, path.low, path.high)
    for branch in chart:
        if branch.direction == -way and compare(branch.start, alpha) * compare(branch.stop, alpha) < 0:
            for part, point in inverses(branch, LEVEL):
                sides = compare(part.start, alpha), compare(part.stop, alpha)
                if sides[0] == 0 or sides[0] * sides[1] < 0:
                    found[substitute(point, LEVEL, alpha) if sides[0] else part.low] = len(chart) == 1
    return found
